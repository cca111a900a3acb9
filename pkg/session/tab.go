package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// Why a call to a tab can be cut short.
var (
	errDialog  = errors.New("a dialog is open")
	errHung    = errors.New("the page does not answer")
	errCrashed = errors.New("the page crashed")
	errClosed  = errors.New("the tab was closed")
)

// tab is one page. Its fields are guarded by the monitor's lock.
type tab struct {
	*monitor
	set    *tabSet
	target devtools.Target
	opener *tab
	main   *frame
	frames map[cdp.FrameID]*frame
	title  string
	dialog *observe.Dialog
	// prompted is a prompt dialog's suggested answer.
	prompted string
	// gone is errCrashed or errClosed once the tab is beyond use.
	gone error
	// hung is the document whose script had to be stopped, if any.
	hung *page.Document
	// calls holds the means to cut short each call in progress.
	calls     map[*context.CancelCauseFunc]bool
	traffic   traffic
	exchanges exchanges
	sources   sources
	// isScratch says that it only visits origins for their storage: no server is asked, and nobody sees it.
	isScratch bool
	// ordered says that a navigate action is under way, or has yet to be told of its download.
	ordered bool
	// lostMouse says that its pages' styles see no mouse, since it stopped being a touch device.
	lostMouse bool
	// marked is the last document that was given the cursor or a click mark.
	marked *page.Document
	// dragged is the data of a native drag that the page began.
	dragged *dragData
	// fileRequest is where an upload that is waiting wants the page's request for a file.
	fileRequest *fileRequest
	// stopVideo finishes the tab's recording, if it has one.
	stopVideo func()
	cast      screencast
	// stirredAt is when an action last began to change the page, and settledAt when it had done so.
	stirredAt, settledAt time.Time
}

// prepare sets up the tab's own target, or that of one of its frames.
func (t *tab) prepare(to devtools.Target) {
	devtools.Post(to, cdppage.Enable, cdppage.EnableParams{})
	devtools.Post(to, runtime.Enable, cdp.Empty{})
	watchNetwork(to)
	page.Install(to)
	refuseFiles(to, true)
	devtools.Post(to, target.SetAutoAttach, autoAttach("iframe"))
	t.set.guard.prepare(to)
	if t.isScratch {
		devtools.Post(to, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
		return
	}
	t.set.intercept(to)
	t.set.emulation.apply(to, to == t.target)
}

func (t *tab) resize() {
	devtools.Post(t.target, emulation.SetDeviceMetricsOverride, t.set.metrics())
}

func (t *tab) onDetached(from devtools.Target) {
	delete(t.set.byTarget, from.Session)
	t.lane.Release(from.Session)
	if from != t.target {
		from.Abort(page.ErrReplaced)
		t.dropDocuments(from)
		return
	}
	from.Abort(errClosed)
	t.set.onClosed(t)
}

// fail ends the tab's calls, which it will never answer.
func (t *tab) fail(why error) {
	if t.gone == nil {
		t.gone = why
	}
	t.interrupt(why)
}

func (t *tab) interrupt(why error) {
	for cancel := range t.calls {
		(*cancel)(why)
	}
	t.notify()
}

// bound returns a context for calls to the tab. It ends after limit, or when a
// dialog opens or the tab goes, since the page answers nothing then.
func (t *tab) bound(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, stop := context.WithTimeoutCause(ctx, limit, errHung)
	ctx, cancel := context.WithCancelCause(ctx)
	t.locked(func() {
		t.calls[&cancel] = true
		if t.gone != nil {
			cancel(t.gone)
		} else if t.dialog != nil {
			cancel(errDialog)
		}
	})
	return ctx, func() {
		t.locked(func() { delete(t.calls, &cancel) })
		cancel(nil)
		stop()
	}
}

// call calls a page script in one of the tab's documents.
func (t *tab) call(ctx context.Context, doc *page.Document, name string, args ...any) (page.Result, error) {
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	if ctx.Err() != nil {
		// A script that was sent now would run whenever the dialog is answered.
		return page.Result{}, context.Cause(ctx)
	}
	return doc.Call(ctx, name, args...)
}

// document waits until the tab has a document that is not being replaced.
func (t *tab) document(ctx context.Context) (*page.Document, error) {
	var doc *page.Document
	var cut error
	var navigating bool
	arrived, err := t.await(ctx, time.Now().Add(navigationTimeout), func() bool {
		cut = t.gone
		if cut == nil && t.dialog != nil {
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
