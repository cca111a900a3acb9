package session

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// decoded calls handle with an event's parameters.
func decoded[E any](msg *cdproto.Message, handle func(*E)) {
	event := new(E)
	if devtools.Decode(msg.Params, event) == nil {
		handle(event)
	}
}

// route passes the browser's own events to the sessions. It takes no session's
// lock, so a busy session holds up no other.
func (b *Browser) route(msg *cdproto.Message) {
	switch msg.Method {
	case "Target.attachedToTarget":
		decoded(msg, func(e *target.EventAttachedToTarget) {
			s := b.owner(e.TargetInfo)
			isTab := e.TargetInfo.Type == "page" && e.TargetInfo.Subtype == ""
			if s == nil || !isTab && !isWorker(e.TargetInfo) {
				b.letGo(b.conn.Root(), e.SessionID) // It may be someone else's, in a shared browser.
				return
			}
			s.lane.Deliver(msg)
		})
	case "Fetch.requestPaused":
		decoded(msg, b.routeRequest)
	case "Target.detachedFromTarget", "Target.targetInfoChanged", "Browser.downloadWillBegin", "Browser.downloadProgress":
		// Only a session knows its frames, and it ignores those of others.
		for _, s := range b.open() {
			s.lane.Deliver(msg)
		}
	}
}

// owner returns the session in whose context a target is, or nil.
func (b *Browser) owner(info *target.Info) *Session {
	for _, s := range b.open() {
		if s.tabs.contextID == "" || s.tabs.contextID == info.BrowserContextID {
			return s
		}
	}
	return nil
}

// letGo lets a new target run with nobody attached. A shared worker that is left before it has answered never starts.
func (b *Browser) letGo(parent devtools.Target, session target.SessionID) {
	running := devtools.Send(parent.Child(session), runtime.RunIfWaitingForDebugger, cdp.Empty{})
	detach := func(patience time.Duration) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_, _ = running.Wait(ctx) // It may have ended already.
		devtools.Post(parent, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: session})
	}
	waits := b.strays.TryGo(func() error {
		detach(answerTimeout)
		return nil
	})
	if !waits {
		detach(0)
	}
}

// routeRequest has a held request judged by the one session whose frame made it.
func (b *Browser) routeRequest(e *pausedRequest) {
	sessions := b.open()
	var toAsk atomic.Int64
	disown := func() {
		if toAsk.Add(-1) > 0 {
			return
		}
		traced := b.strays.TryGo(func() error {
			b.judgeStray(e, b.trace(e))
			return nil
		})
		if !traced {
			b.judgeStray(e, nil)
		}
	}
	toAsk.Store(int64(len(sessions)) + 1)
	for _, s := range sessions {
		s.lane.Do(func() {
			var t *tab
			s.locked(func() {
				t, _ = s.tabs.frame(e.FrameID)
				if t != nil {
					s.tabs.judge(e)
				}
			})
			if t == nil {
				disown()
			}
		})
	}
	disown()
}

// trace finds the session of a request whose frame none knew, or returns nil. The
// frame may be a target of its own, or be in one that ran before we were attached.
func (b *Browser) trace(e *pausedRequest) *Session {
	if e.FrameID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	found, err := devtools.Call(ctx, b.conn.Root(), target.GetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(e.FrameID)})
	if err == nil {
		return b.owner(found.TargetInfo)
	}
	var owner atomic.Pointer[Session]
	var waiting sync.WaitGroup
	for _, s := range b.open() {
		waiting.Go(func() {
			known, _ := s.await(ctx, time.Now().Add(strayWait), func() bool {
				t, _ := s.tabs.frame(e.FrameID)
				return t != nil
			})
			if known {
				owner.Store(s)
				cancel()
			}
		})
	}
	waiting.Wait()
	return owner.Load()
}

// judgeStray has a traced request judged by its owner. One with none could be any
// session's, so it goes on only if all would let it, unless the browser has other users.
func (b *Browser) judgeStray(e *pausedRequest, owner *Session) {
	if owner != nil {
		owner.locked(func() { owner.tabs.judge(e) })
		return
	}
	forbids := func(s *Session) bool {
		g := s.tabs.guard
		return e.Kind == "Document" && !g.opens(e.Request.URL) || e.isServiceWorker() && !g.isDev(e.Request.URL)
	}
	e.answer(b.conn.Root(), b.profile == nil || !slices.ContainsFunc(b.open(), forbids))
}

// onEvent handles the events of the session's lane.
func (ts *tabSet) onEvent(msg *cdproto.Message) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	from := ts.root.Child(msg.SessionID)
	switch msg.Method {
	case "Target.attachedToTarget":
		decoded(msg, func(e *target.EventAttachedToTarget) { ts.onAttached(from, e) })
	case "Target.detachedFromTarget":
		decoded(msg, func(e *target.EventDetachedFromTarget) {
			if t := ts.byTarget[e.SessionID]; t != nil {
				t.onDetached(from.Child(e.SessionID))
			} else if ts.workers[e.SessionID] != nil {
				ts.dropWorker(from.Child(e.SessionID))
			}
		})
	case "Target.targetInfoChanged":
		decoded(msg, func(e *target.EventTargetInfoChanged) {
			if t, f := ts.frame(cdp.FrameID(e.TargetInfo.TargetID)); t != nil && f == t.main {
				t.title = e.TargetInfo.Title
			}
		})
	case "Browser.downloadWillBegin":
		decoded(msg, ts.onDownload)
	case "Browser.downloadProgress":
		decoded(msg, ts.onDownloadProgress)
	default:
		if t := ts.byTarget[msg.SessionID]; t != nil {
			t.onEvent(from, msg)
		} else if w := ts.workers[msg.SessionID]; w != nil {
			ts.onWorkerEvent(from, w, msg)
		}
	}
}

func (ts *tabSet) onAttached(from devtools.Target, e *target.EventAttachedToTarget) {
	t, info := ts.byTarget[from.Session], e.TargetInfo
	if ts.adoptWorker(e) || ts.adoptScreencast(e) {
		return
	}
	if isWorker(info) || from != ts.root && (t == nil || info.Type != "iframe") {
		ts.browser.letGo(from, e.SessionID)
		return
	}
	to := ts.lane.Claim(e.SessionID)
	if from == ts.root {
		t = ts.adopt(to, info)
	} else {
		t.frame(cdp.FrameID(info.TargetID), info.ParentFrameID)
		t.prepare(to)
	}
	ts.byTarget[e.SessionID] = t
	devtools.Post(to, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}
