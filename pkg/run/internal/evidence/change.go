package evidence

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

// How the account of an action begins if it had no effect, or none that a person would see.
const (
	NoChange   = "nothing changed"
	OnlyMarkup = "no text or control changed, though the page's markup did"
)

// Change is what an action did to a page.
type Change struct {
	// Before is nil if the page was not read before the action.
	Before, After *match.Page
	// Target is the control that was acted on, if any, and Typed says that it was typed into.
	Target *observe.Control
	Typed  bool
}

// Describe puts the change in words, followed by the surface's notes. A chooser cannot
// compare two pages itself, and repeats an action whose effect it is not told.
func (ch Change) Describe(v *vault.Vault, notes []string) string {
	before, after := ch.Before, ch.After
	var facts []string
	switch {
	case after.Dialog != nil:
		facts = append(facts, "the "+v.DescribeDialog(after.Dialog)+" opened")
	case before == nil || Address(before.URL) != Address(after.URL):
		facts = append(facts, "now on "+v.Quote(cmp.Or(after.Title, after.URL), 80))
	case before.Dialog != nil:
		facts = append(facts, "the dialog closed")
	default:
		facts = ch.differences(v)
	}
	if facts == nil {
		facts = append(facts, NoChange)
	}
	return strings.Join(slices.Concat(facts, notes, after.Events), "; ")
}

func (ch Change) differences(v *vault.Vault) (facts []string) {
	before, after := ch.Before, ch.After
	if before.URL != after.URL {
		facts = append(facts, "the address now ends in "+v.Clean(strings.TrimPrefix(after.URL, Address(after.URL)), 60))
	}
	if before.Document != after.Document && before.URL == after.URL {
		facts = append(facts, "the page was loaded again")
	}
	if was := ch.Target; was != nil && (facts == nil || after.Control(was.ID) != nil) {
		switch now := after.Control(was.ID); {
		case now == nil && was.Role == "text": // What only waits for the pointer is no control while that is on it.
		case now == nil:
			facts = append(facts, "it is gone")
		case now.Name != was.Name:
			facts = append(facts, "it now reads "+v.Quote(now.Name, 60))
		case !slices.Equal(now.States, was.States) && len(now.States) > 0:
			facts = append(facts, "it is now "+v.Clean(strings.Join(now.States, ", "), 100))
		case now.Value != was.Value:
			facts = append(facts, "its value is now "+v.Quote(now.Value, 60))
		case !slices.Equal(now.States, was.States):
			facts = append(facts, "it is no longer "+v.Clean(strings.Join(was.States, ", "), 100))
		case now.Password && ch.Typed:
			facts = append(facts, "it is filled")
		case facts == nil && now.InView && was.InView && now.Style != was.Style:
			facts = append(facts, "its look changed"+restyled(v, was.Style, now.Style))
		}
	}
	for _, c := range textkit.Last(changedFields(before.Observation, after.Observation), 2) {
		if ch.Target == nil || c.ID != ch.Target.ID {
			facts = append(facts, "now "+v.Describe(c))
		}
	}
	texts, textsGone := newTexts(before.Passages, after.Passages)
	if len(texts) > 0 {
		var shown []string
		for _, p := range texts[:min(len(texts), 4)] {
			shown = append(shown, p.Text)
		}
		facts = append(facts, "new text "+v.Quote(strings.Join(shown, " | "), 120))
	} else if textsGone > 0 {
		facts = append(facts, fmt.Sprintf("lines of text removed: %d", textsGone))
	}
	controls, controlsGone := difference(before.Controls, after.Controls, func(c *observe.Control) string {
		if ch.Target != nil && c.ID == ch.Target.ID {
			return c.ID // Under a new name it is still no new control.
		}
		return c.Name
	})
	if len(controls) > 0 {
		facts = append(facts, fmt.Sprintf("new controls: %d", len(controls)))
	} else if controlsGone > 0 && len(facts) == 0 {
		facts = append(facts, fmt.Sprintf("controls removed: %d", controlsGone))
	}
	same := facts == nil && Fingerprint(before.Observation) == Fingerprint(after.Observation)
	switch {
	case same && before.Revision != after.Revision:
		facts = append(facts, OnlyMarkup)
	case facts != nil || same:
	case before.Text() != after.Text():
		facts = append(facts, "the text is in a new order")
	case before.ViewText() != after.ViewText():
		facts = append(facts, "the view moved")
	default:
		facts = append(facts, "other controls changed")
	}
	return facts
}

// newTexts returns the passages that only after has, and counts those that went. A box that
// opens or closes splits or joins the passages around it, and their words are not new.
func newTexts(before, after []observe.Passage) (added []*observe.Passage, removed int) {
	text := func(p *observe.Passage) string { return p.Text }
	added, removed = difference(before, after, text)
	if removed == 0 || len(added) == removed {
		return added, removed
	}
	gone, _ := difference(after, before, text)
	old := map[string]bool{}
	for _, p := range gone {
		for word := range strings.FieldsSeq(p.Text) {
			old[word] = true
		}
	}
	added = slices.DeleteFunc(added, func(p *observe.Passage) bool {
		return !slices.ContainsFunc(strings.Fields(p.Text), func(word string) bool { return !old[word] })
	})
	return added, max(len(before)-len(after), 0)
}

// restyled names a class that a control gained or lost, as that may be all that shows a tick.
func restyled(v *vault.Vault, was, now string) string {
	word := func(s *string) string { return *s }
	gained, _ := difference(strings.Fields(was), strings.Fields(now), word)
	lost, _ := difference(strings.Fields(now), strings.Fields(was), word)
	switch {
	case len(gained) > 0:
		return ": it gained " + v.Quote(*gained[0], 40)
	case len(lost) > 0:
		return ": it lost " + v.Quote(*lost[0], 40)
	}
	return ""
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

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint sums up what a person would see. It leaves out ids, which a reload changes.
func Fingerprint(obs *observe.Observation) uint64 {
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
		add(c.Role, c.Name, c.Value, c.Style, c.CoveredBy, strconv.FormatBool(c.InView), strconv.FormatBool(c.Disabled))
		add(c.States...)
	}
	return h.Sum64()
}

// Address returns a URL without its fragment.
func Address(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

// Revealed reports whether all that happened is that more controls appeared.
func Revealed(before, after *observe.Observation) bool {
	added, removed := difference(before.Controls, after.Controls, func(c *observe.Control) string { return c.ID })
	return len(added) > 0 && removed == 0
}
