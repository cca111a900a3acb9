package run

import (
	"reflect"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// trail is an action whose evidence may still change. All that comes before the next action is laid
// to it, though that be in a later call.
type trail struct {
	// ref is that of its records, and its effects have ids above after.
	ref, after int
	next       *trail
	// chatter holds the newest of its console lines that are no errors, and heard counts them all.
	chatter []observe.Effect
	heard   int
	// lines are its evidence as last recorded.
	lines []trace.Line
}

// consoleKeeper is a surface that keeps the console lines that are no errors.
type consoleKeeper interface {
	ConsoleLines(afterID int) []observe.Effect
}

// begin enters a deed that is about to be done, and whose record is the newest.
func (j *journal) begin(d *deed) *deed {
	j.ledger.begin(d)
	if j.isKept() {
		t := &trail{ref: j.ref, after: d.after}
		j.lead(t)
		j.trails = append(j.trails, t)
	}
	return d
}

// retract forgets the last deed, which sent no input.
func (j *journal) retract() {
	j.ledger.retract()
	if j.isKept() {
		j.trails = j.trails[:len(j.trails)-1]
		j.lead(nil)
	}
}

// lead says what follows the newest trail.
func (r *recorder) lead(next *trail) {
	if n := len(r.trails); n > 0 {
		r.trails[n-1].next = next
	}
}

// recordEvidence records what the actions have caused, where that is news. An action is followed
// until a later one has begun and its own requests have ended.
func (j *journal) recordEvidence() {
	j.trails = slices.DeleteFunc(j.trails, func(t *trail) bool {
		effects := t.own(j.ledger.since(t.after))
		t.listen(j.ledger.console)
		e := &trace.Evidence{Ref: t.ref, Receipt: strings.Join(caused(effects, j.vault), "; ")}
		e.Lines, e.Omitted = linesOf(slices.Concat(effects, t.chatter), j.vault)
		e.Omitted += t.heard - len(t.chatter)
		if !reflect.DeepEqual(e.Lines, t.lines) {
			t.lines = e.Lines
			j.write(e)
		}
		return t.next != nil && !slices.ContainsFunc(effects, func(e observe.Effect) bool { return e.Open && !e.Aside })
	})
}

// own leaves out the effects of later actions.
func (t *trail) own(effects []observe.Effect) []observe.Effect {
	return slices.DeleteFunc(effects, func(e observe.Effect) bool { return t.next != nil && e.ID > t.next.after })
}

// listen takes in the console's new lines. The console, which may be nil, soon forgets them.
func (t *trail) listen(console consoleKeeper) {
	if console == nil {
		return
	}
	last := t.after
	if n := len(t.chatter); n > 0 {
		last = t.chatter[n-1].ID
	}
	newer := t.own(console.ConsoleLines(last))
	t.chatter, t.heard = textkit.Last(append(t.chatter, newer...), mostLines), t.heard+len(newer)
}

// takeOver has a batch's recorder go on from that of the batch before, if they share a trace.
func (m *Memory) takeOver(r *recorder) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if before := m.lastBatch; before != nil && r.trace != nil && before.trace == r.trace {
		r.ref, r.trails = before.ref, before.trails
	}
	m.lastBatch = nil
}

// handOver leaves the recorder of a batch that has ended for the next.
func (m *Memory) handOver(r *recorder) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastBatch = r
}
