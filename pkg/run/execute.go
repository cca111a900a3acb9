package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

// executor does actions, written or picked, for a run or a batch.
type executor struct {
	vault              *vault.Vault
	reader             *reader
	journal            *journal
	budget             *budget
	dryRun, wholeNames bool
	render             renderer
	// leaving is a navigation that may yet be held back by the page before.
	leaving *deed
	// firstInput is the first deed that was more than a navigation or a wait.
	firstInput *deed
	// done hears of each move that was made, once the page has been read again.
	// before is the page that it was made on, if that was read.
	done func(ctx context.Context, m *move, before *match.Page)
}

// attempt does a written step, or says why it cannot be done as the page is.
// A gated step stops at a human check.
func (e *executor) attempt(ctx context.Context, s *step, gated bool) (*trouble, *ending) {
	ref := e.journal.ref
	t, end := e.try(ctx, s, gated)
	switch isRecorded := e.journal.ref > ref; {
	case isRecorded && t != nil:
		s.missed = t.reason
	case isRecorded && end != nil:
		s.missed = end.message
	case t != nil:
		e.journal.notDone(s, statusMissed, t.reason)
	case end != nil && end.thrown != "":
		s.missed = "" // It was waited for anew.
		e.journal.notDone(s, statusMissed, end.thrown)
	}
	return t, end
}

func (e *executor) try(ctx context.Context, s *step, gated bool) (*trouble, *ending) {
	const readings = 3 // A stale target took no input, so it can be looked for again.
	// All that a chooser may do for a developer's tool is to answer a dialog that is in its way.
	isFinal := func() bool { return catalog.ActionOf(s.Type).Tool && e.reader.Page.Dialog == nil }
	e.reader.lookFor(selectorsOf(s.Action))
	defer e.reader.lookFor(nil)
	for reading := 1; ; reading++ {
		m, t, end := e.prepare(ctx, s, gated)
		if t != nil {
			t.final = t.final || isFinal()
		}
		if t != nil || end != nil {
			return t, end
		}
		end, refusal := e.perform(ctx, m)
		noOption, isOption := errors.AsType[*match.OptionError](refusal)
		switch stale := errors.Is(refusal, action.ErrStale); {
		case refusal == nil || end != nil:
			return nil, end
		case isOption:
			t = e.resolver().noOption(m, noOption)
			t.searched = true
			return t, nil
		case stale && reading < readings:
			continue
		case stale:
			refusal = fmt.Errorf("its target keeps being replaced (%w)", refusal)
		}
		return &trouble{reason: e.vault.Clean(refusal.Error(), 300), rivals: []match.Target{m.target}, page: e.reader.Page, final: isFinal()}, nil
	}
}

func (e *executor) resolver() resolver {
	return resolver{e.reader.Page, e.vault, e.wholeNames, e.render}
}

// prepare finds a step's targets, and does the waiting if it is a wait.
func (e *executor) prepare(ctx context.Context, s *step, gated bool) (m *move, t *trouble, end *ending) {
	if !catalog.ActionOf(s.Type).Blind && s.Before == "" {
		end = e.reader.look(ctx, stageObservation)
	}
	if end == nil && (s.Type == action.Read || s.Type == action.Inspect) {
		end = e.awaitContent(ctx)
	}
	if end != nil {
		return nil, nil, end
	}
	ready := func() bool {
		if gated {
			end = e.reader.gate()
		}
		m, t = e.resolver().resolve(s)
		return end != nil || t == nil || len(t.rivals) > 0 || s.trouble != nil
	}
	var limit string
	failed := e.linger(ctx, ready)
	if failed == nil && t != nil && t.absent && e.namesHidden(ctx, s) {
		return hiddenMove(s), nil, nil
	}
	if failed == nil && end == nil && t != nil && t.absent && s.trouble == nil {
		limit, failed = e.seek(ctx, s)
		ready()
	}
	if failed != nil || end != nil {
		return nil, nil, cmp.Or(failed, end)
	}
	if t != nil && limit != "" {
		t.reason += ", after " + limit + ", which is the limit; filter the list or scroll nearer first"
	}
	if t == nil && s.Type == action.Wait && !e.dryRun {
		t, end = e.wait(ctx, s, m)
	}
	return m, t, end
}

// namesHidden reports whether a step that may act on any element has a selector that matches a hidden one.
func (e *executor) namesHidden(ctx context.Context, s *step) bool {
	selector, isSelector := match.Selector(s.Target)
	surface, hasSelectors := e.reader.surface.(matcher)
	if !isSelector || !hasSelectors || s.Within != "" || catalog.ActionOf(s.Type).Aim != catalog.AimElement {
		return false
	}
	found, _ := surface.Matches(ctx, selector) // The step then fails as one that matches nothing.
	return found
}

// perform sends a move to the surface, at most once, reads what came of it, and
// records both. After a refusal the move has had no effect.
func (e *executor) perform(ctx context.Context, m *move) (end *ending, refusal error) {
	typed := m.Type == action.Type
	password := typed && m.target.Control != nil && m.target.Control.Password
	if password {
		e.vault.Protect(*m.Text, e.reader.Page.Observation)
	}
	if e.dryRun {
		return &ending{status: DryRun, message: "Dry run: the first action would be " + m.record(e.vault).Deed() + "."}, nil
	}
	a, refusal := e.forSurface(m)
	if refusal != nil {
		return nil, refusal
	}
	e.journal.camera.collect(ctx)
	if ctx.Err() != nil {
		return interrupted(ctx, stageAction, fmt.Errorf("%w before any input was sent", ctx.Err())), nil
	}
	var before *match.Page
	if e.reader.fresh {
		before = e.reader.Page
	}
	record := m.record(e.vault)
	record.Status = statusAttempted
	e.journal.acted(*record, e.reader.Page, nil)

	started := time.Now()
	d, outcome, err := e.send(ctx, m, a, before)
	if password || typed && outcome.Password {
		placeholder := e.vault.Protect(*m.Text, e.reader.Page.Observation)
		record = m.record(e.vault) // It now shows the password by its name.
		m.Text = &placeholder
	}
	if err != nil {
		record.Status, record.Reason, record.LatencyMS = statusFailed, err.Error(), time.Since(started).Milliseconds()
		record.Refused = isRefusal(err)
		e.journal.acted(*record, e.reader.Page, d)
		if record.Refused {
			return e.reader.look(ctx, stageObservation), err
		}
		return e.failed(ctx, record.Aim(), m.URL, err), nil
	}
	e.journal.note(outcome.Notes...)
	e.journal.save(m, before)
	e.keepReturn(ctx, m, outcome)

	if m.Before == "" { // The page that is about to be left is no part of the run.
		end = e.reader.look(ctx, stageAfterAction)
	}
	record.Status, record.Note = statusExecuted, "its effect is unknown"
	if e.reader.fresh {
		change := evidence.Change{Before: before, After: e.reader.Page, Target: m.target.Control, Typed: typed}
		// What a chooser waits for may arrive as it answers.
		if m.pick != nil && m.Type == action.Wait {
			change.Before = m.pick.offer.Page
		}
		record.Note = change.Describe(e.vault, outcome.Notes)
	}
	if e.reader.fresh && d != nil {
		d.saw(m, e.reader.Page, record.Note, outcome.Notes, e.vault)
	}
	if m.output != nil {
		record.Note = "it read " + textkit.Count(len(m.output.Value), "byte")
	}
	e.journal.camera.afterStep(ctx, e.journal.executed+1, e.reader.Page)
	record.LatencyMS = time.Since(started).Milliseconds()
	e.journal.acted(*record, e.reader.Page, d)
	if end == nil {
		e.done(ctx, m, before)
	} else if end.failure != nil {
		end.message = record.Deed() + " was done, but the page could not be read afterwards."
	}
	return end, nil
}

// keepReturn keeps the data or the picture that a move returned.
func (e *executor) keepReturn(ctx context.Context, m *move, outcome action.Outcome) {
	step := e.journal.executed + 1
	if outcome.Value != "" {
		m.output = &Output{Type: m.Type, Target: e.vault.Clean(m.step.Target, 120), Value: e.vault.Hide(outcome.Value), cut: outcome.Cut}
	}
	if m.step != nil && m.step.line > 0 {
		m.step.output = m.output
	} else if m.output != nil {
		m.output.Step, m.output.Target = step, m.output.Target+m.among
		e.journal.outputs = append(e.journal.outputs, *m.output)
	}
	if m.Type == action.Screenshot {
		e.journal.camera.keep(ctx, step, outcome.Picture, e.reader.Page)
	}
}

// send gives the surface a move's action. The deed is nil if the page got no input.
func (e *executor) send(ctx context.Context, m *move, a action.Action, before *match.Page) (*deed, action.Outcome, error) {
	if m.idle {
		return nil, action.Outcome{}, nil
	}
	if catalog.ActionOf(m.Type).Inert {
		outcome, err := e.reader.act(ctx, a)
		return nil, outcome, err
	}
	isFirst := e.firstInput == nil && !catalog.ActionOf(m.Type).Ungated && before != nil
	passed := isFirst && e.reader.passes(ctx)
	d := e.journal.begin(m.deed(e.journal.executed+1, a.URL, e.vault))
	outcome, err := e.reader.act(ctx, a)
	e.journal.keepFrame(outcome.Frame)
	if isRefusal(err) {
		e.journal.retract()
		return nil, outcome, err
	}
	e.journal.ledger.confirm(d, before)
	if isFirst {
		e.firstInput, e.reader.passedBefore = d, passed
	}
	if m.Type == action.Type {
		e.vault.HideRemains(*m.Text, outcome.Kept)
	}
	switch {
	case m.Type == action.Navigate:
		e.leaving = d
	case m.Type == action.Dialog && m.step != nil && m.step.opening && e.leaving != nil && e.leaving.number > 0:
		e.leaving = nil // The plan says itself what is to happen.
	}
	return d, outcome, err
}

func isRefusal(err error) bool {
	return errors.Is(err, action.ErrStale) || errors.Is(err, action.ErrRefused)
}

// forSurface fills in a move's text or address. A secret is refused here if the field's
// origin is known to be wrong, and again by the surface as it types.
func (e *executor) forSurface(m *move) (a action.Action, err error) {
	a = m.Action
	a.Within, a.Check, a.Phrase = "", "", m.target.Phrase
	if a.Type == action.Navigate {
		a.URL, err = e.vault.Open(a.URL)
	}
	if a.Text == nil || catalog.ActionOf(a.Type).Text == catalog.TextPlain {
		return a, err
	}
	text, allows := e.vault.Fill(*a.Text)
	a.Text, a.Origin = &text, allows
	if c := m.target.Control; allows != nil && c != nil && !allows(c.Origin) {
		return a, fmt.Errorf("%w: the secret is not allowed on the origin %s", action.ErrRefused, c.Origin)
	}
	return a, nil
}

// failed ends the run after an error that leaves the action's effect in doubt.
func (e *executor) failed(ctx context.Context, what, url string, err error) *ending {
	if errors.Is(err, action.ErrBlocked) {
		return e.journal.offLimits(url, what+" was stopped: "+err.Error())
	}
	if errors.Is(err, action.ErrScript) && ctx.Err() == nil {
		e.reader.lookAgain(ctx)
		return &ending{status: Blocked, message: fmt.Sprintf("Step %d (evaluate): %v", e.journal.executed+1, err), thrown: err.Error()}
	}
	end := interrupted(ctx, stageAction, err)
	end.gist = what + " failed, and may have taken effect."
	end.message = end.gist + " It was not tried again; look at the page before repeating it."
	if errors.Is(err, action.ErrNavigation) && ctx.Err() == nil {
		end.thrown = err.Error()
	}
	return end
}
