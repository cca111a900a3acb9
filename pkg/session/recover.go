package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// probeTimeout is how long a page has to answer after its script was stopped.
const probeTimeout = 2 * time.Second

// ready returns the active tab, replacing one that crashed or closed.
func (ts *tabSet) ready(ctx context.Context) (*tab, error) {
	if err := ts.lost(); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var t *tab
	var usable bool
	ts.locked(func() {
		t = ts.active
		usable = t != nil && t.gone == nil
		if t != nil && !usable {
			ts.tell("%v at %s; a blank tab took its place", t.gone, ts.logs.cleanTo(t.main.url, 200))
		}
	})
	if !usable {
		return ts.replace(ctx, t)
	}
	return t, nil
}

// replace closes a tab, which may be nil, and opens a blank one. Cookies and
// storage are kept.
func (ts *tabSet) replace(ctx context.Context, old *tab) (*tab, error) {
	probe, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	// The reply takes no lane, so that a backlog of this session's does not condemn the browser.
	_, err := devtools.Call(probe, ts.browser.conn.Root(), browser.GetVersion, cdp.Empty{})
	if err != nil && ctx.Err() == nil {
		ts.browser.conn.Close(false) // One that does not answer is of no more use to any session.
	}
	if err != nil {
		return nil, cmp.Or(ts.lost(), err)
	}
	if old != nil {
		old.finishVideo()
		// Its place is freed first, but it is closed last: a browser may exit with its last window.
		ts.locked(func() { ts.forget(old) })
		defer ts.locked(func() { ts.close(old) })
	}
	t, err := ts.open(ctx)
	if err != nil && ctx.Err() == nil {
		ts.locked(ts.end) // A context that cannot have a tab is lost, though others may be well.
		return nil, fmt.Errorf("%w: no tab could be opened, so its pages and cookies are gone: %w", action.ErrLost, err)
	}
	return t, err
}

// mend recovers from what cut a call to t short, and returns the error to report.
func (ts *tabSet) mend(ctx context.Context, t *tab, err error) error {
	switch {
	case err == nil:
		return nil
	case ts.lost() != nil:
		return ts.lost()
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
	ts.locked(func() {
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
	if _, err := ts.replace(ctx, t); err != nil {
		return err
	}
	return fmt.Errorf("%w: the page did not answer for %v, so its tab was closed and a blank one opened; what was on it is gone", action.ErrTimeout, answerTimeout)
}
