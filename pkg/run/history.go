package run

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	historyLength = 10
	goalsKept     = 64
)

// Memory remembers the last ten actions of recent goals, so that a second run
// at a goal does not repeat the first. The zero value is ready, and it is safe
// for concurrent use.
type Memory struct {
	mu    sync.Mutex
	goals []remembered // oldest first
}

type remembered struct {
	goal    string
	history []string
}

func (m *Memory) recall(goal string) []string {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.goals, func(r remembered) bool { return r.goal == goal }); i >= 0 {
		return slices.Clone(m.goals[i].history)
	}
	return nil
}

func (m *Memory) keep(goal string, history []string) {
	if m == nil || goal == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.goals = slices.DeleteFunc(m.goals, func(r remembered) bool { return r.goal == goal })
	m.goals = last(append(m.goals, remembered{goal, slices.Clone(history)}), goalsKept)
}

// recalled returns the goal's history. If the run opens its page afresh, what
// earlier runs did may be undone, and a chooser must not take it for progress.
func recalled(m *Memory, t Task) []string {
	const mark = "(before the page was opened again) "
	history := m.recall(t.Goal)
	for i := range history {
		if t.URL != "" && !strings.HasPrefix(history[i], mark) {
			history[i] = mark + history[i]
		}
	}
	return history
}

func last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

func (r *Run) remember(entry string) {
	r.history = last(append(r.history, r.clean(entry, 400)), historyLength)
	r.opts.Memory.keep(r.task.Goal, r.history)
}

const noChange = "nothing changed"

// describeChange says what a move did to the page. A chooser cannot compare two
// pages itself, and repeats an action whose effect it is not told.
func (r *Run) describeChange(m *move, before *match.Page, outcome action.Outcome) string {
	after := r.page
	var facts []string
	switch {
	case after.Dialog != nil:
		facts = append(facts, "the "+r.describeDialog(after.Dialog)+" opened")
	case before == nil || address(before.URL) != address(after.URL):
		facts = append(facts, `now on "`+r.clean(cmp.Or(after.Title, after.URL), 80)+`"`)
	case before.Dialog != nil:
		facts = append(facts, "the dialog closed")
	default:
		facts = r.differences(m, before, after)
	}
	if facts == nil {
		facts = append(facts, noChange)
	}
	return strings.Join(slices.Concat(facts, outcome.Notes, after.Events), "; ")
}

func (r *Run) differences(m *move, before, after *match.Page) (facts []string) {
	if before.URL != after.URL {
		facts = append(facts, "the address now ends in "+r.clean(strings.TrimPrefix(after.URL, address(after.URL)), 60))
	}
	if was := m.target.Control; was != nil {
		switch now := after.Control(was.ID); {
		case now == nil:
			facts = append(facts, "it is gone")
		case now.Name != was.Name:
			facts = append(facts, `it now reads "`+r.clean(now.Name, 60)+`"`)
		case !slices.Equal(now.States, was.States) && len(now.States) > 0:
			facts = append(facts, "it is now "+r.clean(strings.Join(now.States, ", "), 100))
		case now.Value != was.Value:
			facts = append(facts, `its value is now "`+r.clean(now.Value, 60)+`"`)
		case now.Password && m.Type == action.Type:
			facts = append(facts, "it is filled")
		}
	}
	for _, c := range last(changedFields(before.Observation, after.Observation), 2) {
		if c.ID != m.target.ID {
			facts = append(facts, "now "+match.Describe(c, r.vault.hide))
		}
	}
	texts, textsGone := difference(before.Passages, after.Passages, func(p *observe.Passage) string { return p.Text })
	if len(texts) > 0 {
		var shown []string
		for _, p := range texts[:min(len(texts), 4)] {
			shown = append(shown, p.Text)
		}
		facts = append(facts, `new text "`+r.clean(strings.Join(shown, " | "), 120)+`"`)
	} else if textsGone > 0 {
		facts = append(facts, fmt.Sprintf("lines of text removed: %d", textsGone))
	}
	controls, _ := difference(before.Controls, after.Controls, func(c *observe.Control) string { return c.Name })
	if len(controls) > 0 {
		facts = append(facts, fmt.Sprintf("new controls: %d", len(controls)))
	}
	switch {
	case facts != nil || fingerprint(before.Observation) == fingerprint(after.Observation):
	case before.Text() != after.Text():
		facts = append(facts, "the text is in a new order")
	case before.ViewText() != after.ViewText():
		facts = append(facts, "the view moved")
	default:
		facts = append(facts, "other controls changed")
	}
	return facts
}

// changedFields returns the controls whose value or tick is not what it was.
func changedFields(before, after *observe.Observation) (changed []*observe.Control) {
	known := map[string]*observe.Control{}
	for i := range before.Controls {
		if c := &before.Controls[i]; c.Href == "" {
			known[c.ID] = c
		}
	}
	for i := range after.Controls {
		c := &after.Controls[i]
		if was := known[c.ID]; was != nil && (was.Value != c.Value || isChecked(was) != isChecked(c)) {
			changed = append(changed, c)
		}
	}
	return changed
}

func isChecked(c *observe.Control) bool { return slices.Contains(c.States, "checked") }

// difference returns the items that only after has, and counts those that only before has.
func difference[T any](before, after []T, key func(*T) string) (added []*T, removed int) {
	// Most of a page stays as it was, and need not be counted.
	for len(before) > 0 && len(after) > 0 && key(&before[0]) == key(&after[0]) {
		before, after = before[1:], after[1:]
	}
	counts := make(map[string]int, len(before))
	for i := range before {
		counts[key(&before[i])]++
	}
	for i := range after {
		if k := key(&after[i]); counts[k] > 0 {
			counts[k]--
		} else {
			added = append(added, &after[i])
		}
	}
	return added, len(before) - (len(after) - len(added))
}

// The progress guard trips after stallLimit actions in a row that each end in
// one of the last statesKept states. A sweep through new pages never does.
const (
	stallLimit = 3
	statesKept = 12
)

type progress struct {
	states        []uint64
	returns, idle int
}

func (p *progress) record(before, after *observe.Observation) {
	from, to := fingerprint(before), fingerprint(after)
	if len(p.states) == 0 || p.states[len(p.states)-1] != from {
		p.states = append(p.states, from)
	}
	if p.returns++; !slices.Contains(last(p.states, statesKept), to) {
		p.returns = 0
	}
	if p.idle++; from != to {
		p.idle, p.states = 0, last(append(p.states, to), statesKept)
	}
}

// stalled says how the run is getting nowhere, or returns "".
func (p *progress) stalled() string {
	switch {
	case p.idle >= stallLimit:
		return "No progress: three actions in a row changed nothing."
	case p.returns >= stallLimit:
		return "Going in circles: three actions in a row led back to a state already seen."
	}
	return ""
}

func (p *progress) forgive() { p.returns, p.idle = 0, 0 }

var fingerprintSeed = maphash.MakeSeed()

// fingerprint sums up what a person would see. It leaves out ids, which a reload changes.
func fingerprint(obs *observe.Observation) uint64 {
	var h maphash.Hash
	h.SetSeed(fingerprintSeed)
	add := func(parts ...string) {
		for _, s := range parts {
			_, _ = h.WriteString(s) // A hash never fails.
			_ = h.WriteByte(0)
		}
	}
	add(obs.URL, obs.Title)
	if obs.Dialog != nil {
		add(obs.Dialog.Kind, obs.Dialog.Message)
	}
	for i := range obs.Passages {
		add(obs.Passages[i].Text, obs.Passages[i].Shown)
	}
	for i := range obs.Controls {
		c := &obs.Controls[i]
		add(c.Role, c.Name, c.Value, c.CoveredBy, strconv.FormatBool(c.InView), strconv.FormatBool(c.Disabled))
		add(c.States...)
	}
	return h.Sum64()
}
