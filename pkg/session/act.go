package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// idleWait is the longest that a wait with no duration lasts on a still page.
const idleWait = time.Second

// act is one action in progress.
type act struct {
	action.Action
	s   *Session
	tab *tab
	// doc is the document that gets the input.
	doc *page.Document
	// sent is set once the action may have taken effect.
	sent    bool
	outcome action.Outcome
	// after, if set, runs once the page has settled.
	after func(context.Context) error
}

func (a *act) note(format string, args ...any) {
	a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf(format, args...))
}

// Act does one action on the active tab, once, and returns when the work that
// it caused has settled or three seconds have passed.
func (s *Session) Act(ctx context.Context, do action.Action) (action.Outcome, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	t, err := s.ready(ctx)
	if err != nil || do.Type == action.Screenshot {
		return action.Outcome{}, err
	}
	a := &act{Action: do, s: s, tab: t}
	// A dialog, a new document or a closing tab is what an action may bring about.
	err = a.perform(ctx)
	switch expected := errors.Is(err, errDialog) || errors.Is(err, page.ErrReplaced) || errors.Is(err, errClosed); {
	case expected && !a.sent && errors.Is(err, errDialog):
		return a.outcome, fmt.Errorf("%w: %s; answer it first", action.ErrRefused, a.tab.describeDialog())
	case expected && !a.sent:
		return a.outcome, fmt.Errorf("%w: the page was replaced", action.ErrStale)
	case !expected && err != nil:
		return a.outcome, s.mend(ctx, a.tab, err)
	}
	note, err := s.settle(ctx, a.doc)
	if note != "" {
		a.note("%s", note)
	}
	if err == nil && a.after != nil {
		err = a.after(ctx)
	}
	s.locked(func() { s.seen = s.active })
	return a.outcome, err
}

func (a *act) perform(ctx context.Context) error {
	switch a.Type {
	case action.Navigate, action.Back, action.Forward, action.Reload:
		return a.navigate(ctx)
	case action.Tab:
		return a.s.switchTab(deref(a.Index))
	case action.Dialog:
		return a.answerDialog(ctx)
	case action.Wait:
		return a.wait(ctx)
	case action.Viewport:
		return a.setViewport(ctx)
	default:
	}
	if a.s.seen != a.tab {
		a.s.seen = a.tab
		return fmt.Errorf("%w: another tab is active now, so nothing was done", action.ErrStale)
	}
	switch a.Type {
	case action.Click, action.DoubleClick, action.Move:
		return a.click(ctx)
	case action.Drag:
		return a.drag(ctx)
	case action.Scroll:
		return a.scroll(ctx)
	case action.Type:
		return a.typeText(ctx)
	case action.Keypress:
		return a.keypress(ctx)
	case action.Select:
		return a.selectOption(ctx)
	case action.Upload:
		return a.upload(ctx)
	default:
		return fmt.Errorf("%w: unknown action type %q", action.ErrRefused, a.Type)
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
	if a.doc, err = a.s.document(ctx, a.tab); err != nil {
		return err
	}
	a.s.arm(a.tab, a.doc)
	_, err = a.tab.call(ctx, a.doc, "arm")
	return err
}

// onTarget starts an action by running a page script on the element with an id,
// and returns the index of its frame among the session's parts. If the page
// changed since it was observed, it is read again first, and a control that is
// no longer the same is refused.
func (a *act) onTarget(ctx context.Context, id, script string, args ...any) (page.Result, int, error) {
	s := a.s
	stale := fmt.Errorf("%w: %s is gone or has changed", action.ErrStale, id)
	if _, err := s.document(ctx, a.tab); err != nil {
		return page.Result{}, 0, err
	}
	for verified := false; ; verified = true {
		var local int
		at := slices.IndexFunc(s.parts, func(p part) (found bool) {
			local, found = p.doc.Local(id)
			return found
		})
		if at < 0 {
			return page.Result{}, 0, stale
		}
		a.doc = s.parts[at].doc
		s.arm(a.tab, a.doc)
		r, err := a.tab.call(ctx, a.doc, script, append([]any{local, verified}, args...)...)
		if err != nil || !r.Changed {
			return r, at, verdict(r, err)
		}
		now, err := s.readTab(ctx, a.tab)
		if err != nil {
			return r, at, err
		}
		if was := s.shown.Control(id); was != nil {
			if is := now.Control(id); is == nil || is.Name != was.Name || is.Href != was.Href {
				return r, at, stale
			}
		} else if a.Phrase != "" && !shows(now, id, a.Phrase) {
			return r, at, stale
		}
	}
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
	case r.Refused != "":
		return fmt.Errorf("%w: %s", action.ErrRefused, r.Refused)
	}
	return nil
}

func (a *act) wait(ctx context.Context) error {
	a.sent = true
	if a.MS != nil {
		_, err := a.s.await(ctx, time.Now().Add(time.Duration(*a.MS)*time.Millisecond), func() bool { return false })
		if err == nil {
			// What was too slow for the last action is not waited for again.
			err = a.armPage(ctx)
		}
		return err
	}
	doc, err := a.s.document(ctx, a.tab)
	if err != nil {
		return err
	}
	waiting, done := a.tab.bound(ctx, idleWait+frameTimeout)
	defer done()
	if _, err = doc.Call(waiting, "awaitChange", idleWait.Milliseconds()); errors.Is(err, errHung) {
		return nil // Settling tells a hung page from one that runs no timers.
	}
	return err
}
