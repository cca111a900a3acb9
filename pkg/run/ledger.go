package run

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/verdict"
)

// ledger follows what a run's or a batch's actions cause.
type ledger struct {
	// witness is nil for a surface that keeps no effects.
	witness receipt.Witness
	console consoleKeeper
	// start is the id of the last effect before the run.
	start int
	deeds []*deed
	// told counts the deeds whose receipts were given.
	told int
	// lead is the action that led to the page, and its effects have ids above leadAfter.
	lead      verdict.Step
	leadAfter int
}

func newLedger(s Surface) *ledger {
	l := &ledger{}
	l.witness, _ = s.(receipt.Witness)
	l.console, _ = s.(consoleKeeper)
	l.start = l.now()
	return l
}

// now returns the id of the newest effect.
func (l *ledger) now() int {
	if l.witness == nil {
		return 0
	}
	return receipt.Newest(l.witness)
}

func (l *ledger) since(id int) []observe.Effect {
	if l.witness == nil {
		return nil
	}
	effects, _ := l.witness.Effects(id)
	return effects
}

// Caused returns the effects of the whole run.
func (l *ledger) Caused() []observe.Effect { return l.since(l.start) }

// begin adds a deed that is about to be done, and lays all that comes from now on to it.
func (l *ledger) begin(d *deed) {
	d.after = l.close()
	l.deeds = append(l.deeds, d)
}

// confirm notes that the last deed was done.
func (l *ledger) confirm(d *deed, before *match.Page) {
	row := catalog.ActionOf(d.kind)
	onlySetsUp := row.Tool && row.Ungated
	if d.kind == action.Wait || onlySetsUp {
		return
	}
	l.lead, l.leadAfter = verdict.Step{Name: d.name, URL: d.url}, d.after
	if before != nil {
		l.lead.Before = before.Observation
	}
}

// lastLead returns the last action but for waits and set-up, with all that has happened since.
func (l *ledger) lastLead() verdict.Step {
	step := l.lead
	step.Effects = l.since(l.leadAfter)
	return step
}

// retract forgets the last deed, which sent no input.
func (l *ledger) retract() {
	l.deeds = l.deeds[:len(l.deeds)-1]
	if n := len(l.deeds); n > l.told {
		l.deeds[n-1].closed = false
	}
}

func (l *ledger) close() (now int) {
	now = l.now()
	if n := len(l.deeds); n > 0 && !l.deeds[n-1].closed {
		l.deeds[n-1].until, l.deeds[n-1].closed = now, true
	}
	return now
}

func (l *ledger) effectsOf(d *deed) []observe.Effect {
	return slices.DeleteFunc(l.since(d.after), d.isOverBy)
}

// siblings returns the effects of the step that caused one.
func (l *ledger) siblings(e observe.Effect) []observe.Effect {
	for _, d := range slices.Backward(l.deeds) {
		if d.after < e.ID {
			return l.effectsOf(d)
		}
	}
	return nil
}

// receipts returns those of the deeds since it was last called. page is where they led, or nil.
func (l *ledger) receipts(v *vault.Vault, page *match.Page) (receipts []Receipt) {
	l.close()
	finalURL := ""
	if page != nil {
		finalURL = page.URL
	}
	for _, d := range l.deeds[l.told:] {
		r := d.receipt(l.effectsOf(d), v, finalURL)
		if r.Facts != nil || d.picked {
			receipts = append(receipts, r)
		}
	}
	l.told = len(l.deeds)
	return receipts
}
