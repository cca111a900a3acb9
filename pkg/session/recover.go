package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// probeTimeout is how long a page has to answer after its script was stopped.
const probeTimeout = 2 * time.Second

// ready returns the active tab, replacing one that crashed or closed.
func (s *Session) ready(ctx context.Context) (*tab, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var t *tab
	s.locked(func() {
		if t = s.active; t != nil && t.gone != nil {
			s.tell("%v at %s; a blank tab took its place", t.gone, s.logs.cleanTo(t.main.url, 200))
		}
	})
	if t == nil || t.failed() {
		return s.replace(ctx, t)
	}
	return t, nil
}

func (t *tab) failed() (gone bool) {
	t.s.locked(func() { gone = t.gone != nil })
	return gone
}

// replace closes a tab, which may be nil, and opens a blank one. Cookies and
// storage are kept.
func (s *Session) replace(ctx context.Context, old *tab) (*tab, error) {
	// A browser that does not answer, or cannot open a tab, is of no more use.
	giveUp := func(err error) (*tab, error) {
		if ctx.Err() != nil {
			return nil, err
		}
		s.b.conn.Close()
		return nil, s.Err()
	}
	probe, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if _, err := devtools.Call(probe, s.b.root, browser.GetVersion, cdp.Empty{}); err != nil {
		return giveUp(err)
	}
	if old != nil {
		var stopVideo func()
		if s.locked(func() { stopVideo = old.stopVideo }); stopVideo != nil {
			stopVideo()
		}
		// Its place is freed first, but it is closed last: a browser may exit with its last window.
		s.locked(func() { s.forget(old) })
		defer s.locked(func() { s.closeTab(old) })
	}
	t, err := s.openTab(ctx)
	if err != nil {
		return giveUp(err)
	}
	return t, nil
}

// document waits until the tab has a document that is not being replaced.
func (s *Session) document(ctx context.Context, t *tab) (*page.Document, error) {
	var doc *page.Document
	var cut error
	var navigating bool
	arrived, err := s.await(ctx, time.Now().Add(navigationTimeout), func() bool {
		if cut = t.gone; cut == nil && t.dialog != nil {
			cut = errDialog
		}
		doc, navigating = t.main.doc, t.main.navigating
		return cut != nil || doc != nil && !navigating
	})
	if !arrived && navigating {
		// The page answers nothing until the navigation ends.
		devtools.Post(t.target, cdppage.StopLoading, cdp.Empty{})
	}
	switch {
	case err != nil:
		return nil, err
	case arrived:
		return doc, cut
	case navigating:
		return nil, fmt.Errorf("%w: the server did not answer in %v, so the navigation was stopped", action.ErrTimeout, navigationTimeout)
	default:
		return nil, errHung
	}
}

// mend recovers from what cut a call to t short, and returns the error to report.
func (s *Session) mend(ctx context.Context, t *tab, err error) error {
	switch {
	case err == nil:
		return nil
	case s.Err() != nil:
		return s.Err()
	case errors.Is(err, errCrashed):
		return fmt.Errorf("%w: %w, and what was on it is gone", action.ErrLost, err)
	case errors.Is(err, errClosed):
		return fmt.Errorf("%w: %w", action.ErrLost, err)
	case errors.Is(err, page.ErrReplaced):
		return fmt.Errorf("%w: %w", action.ErrNavigation, page.ErrReplaced)
	case !errors.Is(err, errHung):
		return err
	}
	var doc *page.Document
	var again bool
	s.locked(func() {
		doc = t.main.doc
		again, t.hung = t.hung == doc, doc
	})
	// Stopping the script keeps the page. If a timer starts it again, or it
	// cannot be stopped, only closing the tab frees the processor.
	if doc != nil && !again {
		devtools.Post(t.target, runtime.TerminateExecution, cdp.Empty{})
		probe, done := t.bound(ctx, probeTimeout)
		defer done()
		if _, err := doc.Call(probe, "pause", 300); err == nil {
			return fmt.Errorf("%w: the page did not answer for %v, so its running script was stopped", action.ErrTimeout, answerTimeout)
		}
	}
	if _, err := s.replace(ctx, t); err != nil {
		return err
	}
	return fmt.Errorf("%w: the page did not answer for %v, so its tab was closed and a blank one opened; what was on it is gone", action.ErrTimeout, answerTimeout)
}
