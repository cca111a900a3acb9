package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// tab is one page. Its fields are guarded by the browser's mu.
type tab struct {
	s      *Session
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
	calls   map[*context.CancelCauseFunc]bool
	traffic traffic
	// dragged is the data of a native drag that the page began.
	dragged *dragData
	// stopVideo finishes the tab's recording, if it has one.
	stopVideo func()
}

// adopt takes in a new tab, which waits until it is prepared. It becomes the
// active one.
func (s *Session) adopt(to devtools.Target, info *target.Info) {
	id := cdp.FrameID(info.TargetID)
	t := &tab{s: s, target: to, frames: map[cdp.FrameID]*frame{}, calls: map[*context.CancelCauseFunc]bool{}}
	t.main = t.frame(id, "")
	s.b.tabs[to.Session] = t
	if len(s.tabs) >= maxTabs {
		s.tell("a new tab was closed at once, as %d are open", maxTabs)
		s.closeTab(t)
		return
	}
	if t.opener, _ = s.b.frame(cdp.FrameID(info.OpenerID)); t.opener == nil && time.Now().Before(s.popupDue) {
		t.opener = s.active
	}
	if t.opener != nil {
		t.main.expectedUntil, s.popupDue = s.popupDue, time.Time{}
		s.tell("a new tab opened, and is now the active one (tab %d)", len(s.tabs))
	}
	s.tabs = append(s.tabs, t)
	t.prepare(to)
	t.resize()
	devtools.Post(to, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	s.activate(t)
	s.record(t)
}

// prepare sets up the tab's own target, or that of one of its frames.
func (t *tab) prepare(to devtools.Target) {
	devtools.Post(to, cdppage.Enable, cdppage.EnableParams{})
	devtools.Post(to, runtime.Enable, cdp.Empty{})
	devtools.Post(to, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(8 << 20)), MaxResourceBufferSize: new(int64(512 << 10)), MaxPostDataSize: new(int64(1024)),
	})
	page.Install(to)
	devtools.Post(to, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true, Cancel: new(true)})
	devtools.Post(to, target.SetAutoAttach, autoAttach("iframe"))
	t.s.guard.prepare(to)
}

func (t *tab) resize() {
	devtools.Post(t.target, emulation.SetDeviceMetricsOverride, t.s.metrics())
}

func (s *Session) metrics() emulation.SetDeviceMetricsOverrideParams {
	return emulation.SetDeviceMetricsOverrideParams{Width: int64(s.width), Height: int64(s.height), DeviceScaleFactor: 1}
}

// activate makes t, which may be nil, the tab that is read and acted on.
func (s *Session) activate(t *tab) {
	if s.active = t; t != nil && len(s.tabs) > 1 {
		devtools.Post(t.target, cdppage.BringToFront, cdp.Empty{})
	}
	s.notify()
}

// closeTab closes a tab of ours. The lock must be held.
func (s *Session) closeTab(t *tab) {
	devtools.Post(s.b.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.main.id)})
	s.forget(t)
}

// forget takes a tab out of use. Its opener, or else the newest tab, takes over.
func (s *Session) forget(t *tab) {
	t.fail(errClosed)
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
	if s.active != t {
		return
	}
	next := t.opener
	if next == nil || !slices.Contains(s.tabs, next) {
		if next = nil; len(s.tabs) > 0 {
			next = s.tabs[len(s.tabs)-1]
		}
	}
	s.activate(next)
}

func (t *tab) onDetached(from devtools.Target) {
	if from != t.target {
		from.Abort(page.ErrReplaced)
		t.dropDocuments(from)
		return
	}
	s := t.s
	from.Abort(errClosed)
	wasActive := s.active == t
	s.forget(t)
	if wasActive && s.active != nil {
		s.tell("the tab closed; back on tab %d, %s", slices.Index(s.tabs, s.active), s.active.main.url)
	} else if wasActive {
		s.tell("the last tab was closed, and its page is lost; a blank one took its place")
	}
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
	t.s.notify()
}

// bound returns a context for calls to the tab. It ends after limit, or when a
// dialog opens or the tab goes, since the page answers nothing then.
func (t *tab) bound(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, stop := context.WithTimeoutCause(ctx, limit, errHung)
	ctx, cancel := context.WithCancelCause(ctx)
	t.s.locked(func() {
		t.calls[&cancel] = true
		if t.gone != nil {
			cancel(t.gone)
		} else if t.dialog != nil {
			cancel(errDialog)
		}
	})
	return ctx, func() {
		t.s.locked(func() { delete(t.calls, &cancel) })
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

// openTab opens a blank tab and waits for its document. Chrome's renderer can
// crash if a navigation commits while the tab is still being prepared.
func (s *Session) openTab(ctx context.Context) (*tab, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: the browser opened no tab", action.ErrTimeout))
	defer cancel()
	params := target.CreateTargetParams{URL: "about:blank", BrowserContextID: s.contextID, NewWindow: new(true)}
	s.locked(func() { params.Width, params.Height = int64(s.width), int64(s.height) })
	made, err := devtools.Call(ctx, s.b.root, target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	var t *tab
	_, err = s.await(ctx, time.Now().Add(2*startTimeout), func() bool {
		t, _ = s.b.frame(cdp.FrameID(made.TargetID))
		return t != nil && (t.main.doc != nil || t.gone != nil)
	})
	return t, err
}

func (s *Session) switchTab(index int) error {
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	if index < 0 || index >= len(s.tabs) {
		return fmt.Errorf("%w: there is no tab %d; the tabs are 0 to %d", action.ErrRefused, index, len(s.tabs)-1)
	}
	s.activate(s.tabs[index])
	return nil
}
