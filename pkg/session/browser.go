package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Browser is one Chromium, which can hold several isolated sessions.
type Browser struct {
	opts    BrowserOptions
	conn    *devtools.Conn
	root    devtools.Target
	process *devtools.Process // nil for a browser that we only attached to
	profile *profile
	closing sync.Once

	// mu guards the state of the browser and of all its sessions. Events are
	// handled under it, one at a time.
	mu       sync.Mutex
	sessions []*Session
	// tabs finds the tab of a tab's or a frame's protocol session.
	tabs map[target.SessionID]*tab
}

// Launch starts a browser, or attaches to the one at opts.CDPURL. ctx bounds
// only the start.
func Launch(ctx context.Context, opts BrowserOptions) (*Browser, error) {
	b := new(Browser)
	if err := b.launch(ctx, opts); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Browser) launch(ctx context.Context, opts BrowserOptions) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: no answer in %v", action.ErrTimeout, startTimeout))
	defer cancel()
	b.opts, b.tabs = opts, map[target.SessionID]*tab{}
	var transport chromedp.Transport
	var err error
	if opts.CDPURL != "" {
		transport, err = devtools.Dial(ctx, opts.CDPURL)
	} else if b.process, b.profile, err = startProcess(opts); err == nil {
		transport = b.process.Transport
	}
	if err != nil {
		return err
	}
	b.conn = devtools.NewConn(transport)
	b.root = b.conn.Target("")
	b.conn.Serve(b.onEvent)

	// New tabs wait for us, so that their guards and scripts come first.
	attach := devtools.Send(b.root, target.SetAutoAttach, autoAttach("page"))
	devtools.Post(b.root, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: target.Filter{{Type: "page"}}})
	_, err = devtools.Call(ctx, b.root, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{
		{ResourceType: network.ResourceTypeDocument},
		{ResourceType: network.ResourceTypeOther}, // A service worker's script is one.
	}})
	if _, attachErr := attach.Wait(ctx); err == nil {
		err = attachErr
	}
	if err != nil {
		if b.process != nil && errors.Is(err, devtools.ErrClosed) {
			b.process.Stop(true) // Its last words explain the failure.
			err = startFailure(b.process.Output(), opts)
		}
		return errors.Join(fmt.Errorf("starting the browser: %w", err), b.Close())
	}
	return nil
}

// autoAttach makes new targets of a kind wait for us. Workers then wait as well,
// whatever the filter says, so they are attached in order to be let go.
func autoAttach(kind string) target.SetAutoAttachParams {
	filter := target.Filter{{Type: kind}, {Type: "worker"}, {Type: "worklet"}}
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter}
}

// Close closes the sessions and ends the browser, unless we only attached to it.
func (b *Browser) Close() (err error) {
	b.mu.Lock()
	sessions := slices.Clone(b.sessions)
	b.mu.Unlock()
	for _, s := range sessions {
		s.closeContext()
	}
	b.closing.Do(func() {
		if b.opts.ProfileDir != "" && b.process != nil {
			ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
			defer cancel()
			_, _ = devtools.Call(ctx, b.root, browser.Close, cdp.Empty{}) // It may hang up before it answers.
		}
		b.conn.Close()
		if b.process != nil {
			b.process.Stop(b.opts.ProfileDir != "")
			err = b.profile.release()
		}
	})
	return err
}

// decoded calls handle with an event's parameters.
func decoded[E any](msg *cdproto.Message, handle func(*E)) {
	event := new(E)
	if devtools.Decode(msg.Params, event) == nil {
		handle(event)
	}
}

func (b *Browser) onEvent(msg *cdproto.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch msg.Method {
	case "Target.attachedToTarget":
		decoded(msg, func(e *target.EventAttachedToTarget) { b.onAttached(b.conn.Target(msg.SessionID), e) })
	case "Target.detachedFromTarget":
		decoded(msg, func(e *target.EventDetachedFromTarget) {
			if t := b.tabs[e.SessionID]; t != nil {
				delete(b.tabs, e.SessionID)
				t.onDetached(b.conn.Target(e.SessionID))
			}
		})
	case "Target.targetInfoChanged":
		decoded(msg, func(e *target.EventTargetInfoChanged) {
			if t, f := b.frame(cdp.FrameID(e.TargetInfo.TargetID)); t != nil && f == t.main {
				t.title = e.TargetInfo.Title
			}
		})
	case "Fetch.requestPaused":
		decoded(msg, b.onRequestPaused)
	case "Security.certificateError":
		if t := b.tabs[msg.SessionID]; t != nil {
			decoded(msg, func(e *certificateEvent) { t.s.onCertificateError(b.conn.Target(msg.SessionID), e) })
		}
	case "Browser.downloadWillBegin":
		decoded(msg, b.onDownload)
	case "Browser.downloadProgress":
		decoded(msg, b.onDownloadProgress)
	default:
		if t := b.tabs[msg.SessionID]; t != nil {
			t.onEvent(b.conn.Target(msg.SessionID), msg)
		}
	}
}

func (b *Browser) onAttached(from devtools.Target, e *target.EventAttachedToTarget) {
	parent, to, info := b.tabs[from.Session], b.conn.Target(e.SessionID), e.TargetInfo
	owner := slices.IndexFunc(b.sessions, func(s *Session) bool { return s.contextID == "" || s.contextID == info.BrowserContextID })
	switch {
	case parent != nil && info.Type == "iframe":
		b.tabs[e.SessionID] = parent
		parent.frame(cdp.FrameID(info.TargetID), info.ParentFrameID)
		parent.prepare(to)
	case owner >= 0 && info.Type == "page" && info.Subtype == "":
		b.sessions[owner].adopt(to, info)
	default: // A worker, or someone else's tab in a shared browser.
		defer devtools.Post(from, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: e.SessionID})
	}
	devtools.Post(to, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// frame finds a frame in any session.
func (b *Browser) frame(id cdp.FrameID) (*tab, *frame) {
	for _, t := range b.tabs {
		if f := t.frames[id]; f != nil {
			return t, f
		}
	}
	return nil, nil
}
