package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// performer does one type of action. Each registers itself from its own file.
type performer struct {
	do func(*act, context.Context) error
	// onPage says that it is meant for the page that the caller last saw.
	onPage bool
}

var performers = map[action.Kind]performer{}

// onPage registers an action that sends input to the page.
func onPage(do func(*act, context.Context) error, kinds ...action.Kind) {
	for _, kind := range kinds {
		performers[kind] = performer{do, true}
	}
}

// onBrowser registers an action that does not depend on what the caller last saw.
func onBrowser(do func(*act, context.Context) error, kinds ...action.Kind) {
	for _, kind := range kinds {
		performers[kind] = performer{do, false}
	}
}

// act is one action in progress.
type act struct {
	action.Action
	reader *reader
	tab    *tab
	// doc is the document that gets the input.
	doc *page.Document
	// sent is set once the action may have taken effect.
	sent    bool
	outcome action.Outcome
	// again says that the page has kept an earlier aim from becoming input.
	again bool
	// rewritten says that the page changed the text while it was typed.
	rewritten bool
	// seen is where its target last was, before any input.
	seen *sighting
	// after, if set, runs once the page has settled.
	after func(context.Context) error
}

func (a *act) note(format string, args ...any) {
	a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf(format, args...))
}

func (a *act) noteOf(r page.Result) {
	if r.Note != "" {
		a.note("%s", r.Note)
	}
}

// Act does one action on the active tab, once, and returns when the work that
// it caused has settled or three seconds have passed.
func (s *Session) Act(ctx context.Context, do action.Action) (action.Outcome, error) {
	defer s.takeTurn()()
	t, err := s.tabs.ready(ctx)
	if err != nil || do.Type == action.Read {
		return action.Outcome{}, err
	}
	s.locked(func() { s.tabs.evicted = 0 })
	a := &act{Action: do, reader: &s.reader, tab: t}
	if do.X != nil && do.Y != nil {
		a.seen = &sighting{box: page.Box{X: *do.X - 8, Y: *do.Y - 8, Width: 16, Height: 16}}
	}
	if do.Target == "" && do.Type != action.Wait && !catalog.ActionOf(do.Type).Inert {
		a.film()
	}
	err = a.run(ctx)
	return a.outcome, err
}

// run does the action as soon as its target can be reached. The page gets its input once.
func (a *act) run(ctx context.Context) error {
	began := time.Now()
	for aims := 1; ; aims++ {
		err := a.attempt(ctx)
		withheld := errors.Is(err, errWithheld)
		covered := errors.Is(err, errCovered) && !a.sent
		waited := time.Since(began)
		patient := waited < coverWait || withheld && aims < leastAims
		if !withheld && !covered || !patient {
			return err
		}
		a.sent, a.after, a.again = false, nil, a.again || withheld
		if covered {
			a.awaitUncovered(ctx, waited)
		}
	}
}

// isInterruption reports whether err is what an action may bring about: a dialog, a new document or a closing tab.
func isInterruption(err error) bool {
	return errors.Is(err, errDialog) || errors.Is(err, page.ErrReplaced) || errors.Is(err, errClosed)
}

func (a *act) attempt(ctx context.Context) error {
	tabs := a.reader.tabs
	err := a.perform(ctx)
	switch expected := isInterruption(err); {
	case expected && !a.sent && errors.Is(err, errDialog):
		return fmt.Errorf("%w: %s; answer it first", action.ErrRefused, a.tab.describeDialog())
	case expected && !a.sent:
		return fmt.Errorf("%w: the page was replaced", action.ErrStale)
	case !expected && err != nil:
		return tabs.mend(ctx, a.tab, err)
	case catalog.ActionOf(a.Type).Inert:
		return nil
	}
	if performers[a.Type].onPage {
		a.tab.locked(func() { a.tab.stirredAt = time.Now() })
	}
	note, err := tabs.settle(ctx, a.doc)
	if note != "" {
		a.note("%s", note)
	}
	if err == nil && a.after != nil {
		err = a.after(ctx)
	}
	a.reader.seen = tabs.current()
	return err
}

// doPart does one of the simple actions that make up this one.
func (a *act) doPart(ctx context.Context, do action.Action) error {
	part := &act{Action: do, reader: a.reader, tab: a.tab}
	err := part.run(ctx)
	a.sent = a.sent || part.sent
	if a.outcome.Frame == nil {
		a.outcome.Frame = part.outcome.Frame
	}
	if do.Type == action.Click {
		a.outcome.Notes = append(a.outcome.Notes, part.outcome.Notes...)
	}
	return err
}

// readAgain reads the page between two parts of an action. If the first has left the page, there is no second.
func (a *act) readAgain(ctx context.Context) error {
	if a.reader.tabs.current() != a.tab {
		return errClosed
	}
	now, err := a.reader.readTab(ctx, a.tab)
	if err != nil {
		return err
	}
	a.reader.shown = now
	if now.Dialog != nil {
		return errDialog
	}
	return nil
}

func (a *act) perform(ctx context.Context) error {
	switch p := performers[a.Type]; {
	case p.do == nil:
		return fmt.Errorf("%w: unknown action type %q", action.ErrRefused, a.Type)
	case p.onPage && a.reader.seen != a.tab:
		a.reader.seen = a.tab
		return fmt.Errorf("%w: another tab is active now, so nothing was done", action.ErrStale)
	default:
		a.tab.locked(func() { a.tab.traffic.touched = a.tab.traffic.touched || p.onPage || a.Type == action.Dialog })
		return p.do(a, ctx)
	}
}

func deref[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// armPage starts an action that has no target.
func (a *act) armPage(ctx context.Context) (err error) {
	if a.doc, err = a.tab.document(ctx); err != nil {
		return err
	}
	a.tab.arm(a.doc)
	_, err = a.tab.call(ctx, a.doc, "arm")
	return err
}

// onTarget starts an action by running a page script on the element with an id,
// and returns the index of its frame among the session's parts. If the page
// changed since it was observed, it is read again first, and a control that is
// no longer the same is refused.
func (a *act) onTarget(ctx context.Context, id, script string, args ...any) (page.Result, int, error) {
	stale := fmt.Errorf("%w: %s is gone or has changed", action.ErrStale, id)
	if _, err := a.tab.document(ctx); err != nil {
		return page.Result{}, 0, err
	}
	for verified := false; ; verified = true {
		var local int
		at := slices.IndexFunc(a.reader.parts, func(p part) (found bool) {
			local, found = p.doc.Local(id)
			return found
		})
		if at < 0 {
			return page.Result{}, 0, stale
		}
		a.doc = a.reader.parts[at].doc
		a.tab.arm(a.doc)
		r, err := a.tab.call(ctx, a.doc, script, append([]any{local, verified}, args...)...)
		if id == a.Target {
			a.sight(r, at)
		}
		if err != nil || !r.Changed {
			return r, at, verdict(r, err)
		}
		now, err := a.reader.readTab(ctx, a.tab)
		if err != nil {
			return r, at, err
		}
		if a.Means != nil && !a.sent && !a.Means(now) {
			return r, at, stale
		}
		if was := a.reader.shown.Control(id); was != nil {
			if is := now.Control(id); is == nil || renamed(was, is) || is.Href != was.Href {
				return r, at, stale
			}
		} else if a.Phrase != "" && !shows(now, id, a.Phrase) {
			return r, at, stale
		}
	}
}

// renamed reports whether a control now says that it does something else. A
// field's name may be a guess from its neighbours, or hold its value.
func renamed(was, is *observe.Control) bool {
	isField := was.Can.Has(observe.Type | observe.Select)
	nameMayDrift := isField && was.Guessed
	return is.Name != was.Name && !nameMayDrift && is.Value == was.Value
}

// shows reports whether the element with an id still holds a phrase.
func shows(o *observe.Observation, id, phrase string) bool {
	return slices.ContainsFunc(o.Passages, func(p observe.Passage) bool {
		return p.ID == id && strings.Contains(strings.ToLower(p.Text), strings.ToLower(phrase))
	})
}

// verdict turns a script's refusal into an error.
func verdict(r page.Result, err error) error {
	switch {
	case err != nil:
		return err
	case r.Stale:
		return fmt.Errorf("%w: it is gone or has changed", action.ErrStale)
	case r.Covered:
		return fmt.Errorf("%w: %s", errCovered, r.Refused)
	case r.Refused != "":
		return fmt.Errorf("%w: %s", action.ErrRefused, r.Refused)
	}
	return nil
}
