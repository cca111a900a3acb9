package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// tabSet is the tabs of one browser context, and what applies to all of them.
// What changes is guarded by the monitor's lock.
type tabSet struct {
	*monitor
	root devtools.Target
	// contextID is empty for the default context of a kept profile.
	contextID   cdp.BrowserContextID
	guard       *guard
	downloads   downloads
	dropped     droppedFiles
	audience    audience
	credentials credentials
	mocks       mocks
	emulation   emulated
	// loginDir is where save_login writes, and visited has the origins whose storage it reads, newest last.
	loginDir string
	visited  []string
	// welcomed holds those of the user's own origins that have been given their rights.
	welcomed map[string]bool

	width, height int
	// resized is the last viewport action.
	resized action.Action
	// list has the open tabs, oldest first.
	list   []*tab
	active *tab
	// byTarget finds the tab of a tab's or a frame's protocol session.
	byTarget map[target.SessionID]*tab
	// workers has those that the user's own origins run, by their protocol sessions.
	workers map[target.SessionID]*worker
	// popupDue is when a tab that a page asked for stops being expected.
	popupDue time.Time
	// evicted counts the tabs that were closed to make room since the last action began.
	evicted int
	// wantsScratch is set while a scratch tab is being opened.
	wantsScratch bool
}

func init() { onBrowser((*act).changeTab, action.Tab) }

func (a *act) changeTab(ctx context.Context) error {
	ts := a.tab.set
	t := a.tab
	var count int
	ts.locked(func() {
		count = len(ts.list)
		if i := a.Index; i != nil && *i >= 0 && *i < count {
			t = ts.list[*i]
		}
	})
	switch index := deref(a.Index); {
	case index < 0 || index >= count:
		return fmt.Errorf("%w: there is no tab %d; the tabs are 0 to %d", action.ErrRefused, index, count-1)
	case a.Options["close"] != "true":
		ts.locked(func() { ts.activate(t) })
	case count == 1:
		a.note("that was the last tab, so a blank one took its place")
		_, err := ts.replace(ctx, t)
		return err
	default:
		ts.locked(func() { ts.retire(t) })
	}
	return nil
}

// current returns the active tab, or nil.
func (ts *tabSet) current() (t *tab) {
	ts.locked(func() { t = ts.active })
	return t
}

// frame finds a frame in any tab, even one that is being closed.
func (ts *tabSet) frame(id cdp.FrameID) (*tab, *frame) {
	for _, t := range ts.byTarget {
		if f := t.frames[id]; f != nil {
			return t, f
		}
	}
	return nil, nil
}

// adopt takes in a new tab, which waits until it is prepared. It becomes the
// active one.
func (ts *tabSet) adopt(to devtools.Target, info *target.Info) *tab {
	t := &tab{monitor: ts.monitor, set: ts, target: to, frames: map[cdp.FrameID]*frame{}, calls: map[*context.CancelCauseFunc]bool{}}
	t.main = t.frame(cdp.FrameID(info.TargetID), "")
	if ts.wantsScratch && info.OpenerID == "" {
		ts.wantsScratch, t.isScratch = false, true
		t.prepare(to)
		return t
	}
	t.opener, _ = ts.frame(cdp.FrameID(info.OpenerID))
	if t.opener == nil && time.Now().Before(ts.popupDue) {
		t.opener = ts.active
	}
	if len(ts.list) >= maxTabs && ts.evicted == maxEvictions {
		ts.tell("a new tab was closed at once, as %d are open", maxTabs)
		ts.close(t)
		return t
	}
	if len(ts.list) >= maxTabs {
		ts.evicted++
		oldest := ts.list[slices.IndexFunc(ts.list, func(other *tab) bool { return other != ts.active && other != t.opener })]
		ts.tell("%d tabs were open, so the oldest in the background was closed: %s", maxTabs, ts.logs.cleanTo(oldest.main.url, 200))
		ts.retire(oldest)
	}
	if t.opener != nil {
		t.main.expectedUntil, ts.popupDue = ts.popupDue, time.Time{}
		// Only the newest is the active one, and a flood must leave room for other news.
		const opened = "a new tab opened"
		ts.events = slices.DeleteFunc(ts.events, func(event string) bool { return strings.HasPrefix(event, opened) })
		ts.tell(opened+", and is now the active one (tab %d)", len(ts.list))
	}
	ts.list = append(ts.list, t)
	t.prepare(to)
	t.resize()
	devtools.Post(to, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	ts.activate(t)
	ts.audience.record(t)
	return t
}

func (ts *tabSet) metrics() emulation.SetDeviceMetricsOverrideParams {
	device := ts.emulation.device
	return emulation.SetDeviceMetricsOverrideParams{Width: int64(ts.width), Height: int64(ts.height), DeviceScaleFactor: cmp.Or(device.Scale, 1), Mobile: device.Mobile}
}

// activate makes t, which may be nil, the tab that is read and acted on.
func (ts *tabSet) activate(t *tab) {
	ts.active = t
	if t != nil && len(ts.list) > 1 {
		devtools.Post(t.target, cdppage.BringToFront, cdp.Empty{})
	}
	ts.tune()
	ts.notify()
}

// close closes a tab at once. The lock must be held.
func (ts *tabSet) close(t *tab) {
	devtools.Post(ts.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.main.id)})
	ts.forget(t)
}

// retire takes a tab out of use, and closes it once its recording is finished.
// The lock must be held.
func (ts *tabSet) retire(t *tab) {
	ts.forget(t)
	ts.work(func() {
		t.finishVideo()
		ts.locked(func() { ts.close(t) })
	})
}

// forget takes a tab out of use. Its opener, or else the newest tab, takes over.
func (ts *tabSet) forget(t *tab) {
	t.fail(errClosed)
	t.traffic.forget(t.main.id, true, "")
	ts.list = slices.DeleteFunc(ts.list, func(other *tab) bool { return other == t })
	switch {
	case ts.active != t:
	case slices.Contains(ts.list, t.opener):
		ts.activate(t.opener)
	default:
		ts.activate(cmp.Or(textkit.Last(ts.list, 1)...))
	}
}

// onClosed takes note of a tab that has gone.
func (ts *tabSet) onClosed(t *tab) {
	wasActive := ts.active == t
	ts.forget(t)
	t.opener = nil // A chain of openers would keep every closed tab's last reading.
	if wasActive && ts.active != nil {
		ts.tell("the tab closed; back on tab %d, %s", slices.Index(ts.list, ts.active), ts.active.main.url)
	} else if wasActive {
		ts.tell("the last tab was closed, and its page is lost; a blank one took its place")
	}
}

// open opens a blank tab and waits for its document. Chrome's renderer can
// crash if a navigation commits while the tab is still being prepared.
func (ts *tabSet) open(ctx context.Context) (*tab, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: the browser opened no tab", action.ErrTimeout))
	defer cancel()
	params := target.CreateTargetParams{URL: "about:blank", BrowserContextID: ts.contextID, NewWindow: new(true)}
	ts.locked(func() { params.Width, params.Height = int64(ts.width), int64(ts.height) })
	made, err := devtools.Call(ctx, ts.root, target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	var t *tab
	_, err = ts.await(ctx, time.Now().Add(2*startTimeout), func() bool {
		t, _ = ts.frame(cdp.FrameID(made.TargetID))
		return t != nil && (t.main.doc != nil || t.gone != nil)
	})
	return t, err
}
