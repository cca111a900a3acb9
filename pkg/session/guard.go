package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/security"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/guardproxy"
)

// proxyEverything is the bypass list that sends loopback through the proxy too.
const proxyEverything = "<-loopback>"

// guard decides what a session may load. Navigations are held in the browser;
// the proxy, where there is one, holds what the browser does not show us.
type guard struct {
	navigation, insecure *origin.Set
	allowFiles           bool
	proxy                *guardproxy.Proxy
	// distrusted is the last certificate that was refused. The browser reports
	// that as no more than an aborted request.
	distrusted atomic.Pointer[certificateEvent]
}

func newGuard(opts Options, onBlock func(url, why string)) (*guard, error) {
	var errs []error
	parse := func(setting string, patterns []string) *origin.Set {
		if patterns == nil {
			return nil
		}
		set, err := origin.Parse(patterns)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", setting, err))
		}
		return set
	}
	g := &guard{navigation: parse("allowedOrigins", opts.AllowedOrigins), allowFiles: opts.AllowFiles}
	resources := parse("resourceOrigins", opts.ResourceOrigins)
	if len(opts.InsecureOrigins) > 0 {
		g.insecure = parse("browser.insecureOrigins", opts.InsecureOrigins)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if opts.Browser.CDPURL != "" {
		// A browser elsewhere cannot reach a proxy on our loopback.
		if resources != nil || opts.Proxy != "" {
			return nil, errors.New("resourceOrigins and browser.proxy cannot be enforced on the browser at browser.cdpUrl; remove them, or let jev-mcp start the browser")
		}
		return g, nil
	}
	upstream, err := guardproxy.Upstream(opts.Proxy, os.Getenv)
	if err == nil && (upstream != nil || !g.navigation.Everything()) {
		g.proxy, err = guardproxy.Start(guardproxy.Config{
			Navigation: g.navigation, Resources: resources, Upstream: upstream, BrowserArgs: opts.Browser.Args, OnBlock: onBlock,
		})
	}
	return g, err
}

func (g *guard) close() {
	if g.proxy != nil {
		g.proxy.Close()
	}
}

// opens reports whether a tab may be sent to an address.
func (g *guard) opens(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	return scheme == "file" && g.allowFiles || scheme != "ws" && scheme != "wss" && g.navigation.Allows(address)
}

// shows reports whether a frame may hold the document at an address. Besides
// what may be opened, that is whatever an admitted page made itself.
func (g *guard) shows(address string, top bool) bool {
	switch scheme, rest, _ := strings.Cut(address, ":"); scheme {
	case "about", "chrome-error", "":
		return true
	case "data":
		return !top
	case "blob":
		return g.opens(rest) || strings.HasPrefix(rest, "null/")
	default:
		return g.opens(address)
	}
}

// explain turns the browser's error for an address into one that says what to do.
func (g *guard) explain(address, code string) string {
	if e := g.distrusted.Load(); e != nil && strings.Contains(code, "ERR_ABORTED") && origin.Of(e.URL) == origin.Of(address) {
		code = e.Code
	}
	if strings.Contains(code, "ERR_CERT_") {
		return code + ": the certificate is not trusted; for a development server, add " + origin.Of(address) + " to browser.insecureOrigins"
	}
	if u, err := url.Parse(address); err == nil && g.proxy != nil {
		port := u.Port()
		if port == "" {
			port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
		}
		if cause := g.proxy.LastError(net.JoinHostPort(u.Hostname(), port)); cause != nil {
			return cause.Error()
		}
	}
	return code
}

// The protocol's per-request certificate commands are deprecated, so cdproto
// leaves them out. Their successor cannot tell one origin from another.
var (
	overrideCertificateErrors = cdp.Command[map[string]bool, cdp.Empty]{Method: "Security.setOverrideCertificateErrors"}
	handleCertificateError    = cdp.Command[map[string]any, cdp.Empty]{Method: "Security.handleCertificateError"}
)

type certificateEvent struct {
	ID   int    `json:"eventId"`
	Code string `json:"errorType"`
	URL  string `json:"requestURL"`
}

func (g *guard) prepare(to devtools.Target) {
	if g.insecure != nil {
		devtools.Post(to, security.Enable, cdp.Empty{})
		devtools.Post(to, overrideCertificateErrors, map[string]bool{"override": true})
	}
}

// onCertificateError lets a request go on if its origin is listed, and reports whether it was.
func (g *guard) onCertificateError(from devtools.Target, e *certificateEvent) bool {
	listed, verdict := g.insecure != nil && g.insecure.Allows(e.URL), "continue"
	if !listed {
		verdict = "cancel"
		g.distrusted.Store(e)
	}
	devtools.Post(from, handleCertificateError, map[string]any{"eventId": e.ID, "action": verdict})
	return listed
}

func (s *Session) onCertificateError(from devtools.Target, e *certificateEvent) {
	if !s.guard.onCertificateError(from, e) {
		why := s.guard.explain(e.URL, e.Code)
		s.logs.add("security", "blocked", why, e.URL)
		s.tell("a request was blocked: %s", why)
	}
}

type pausedRequest struct {
	ID      fetch.RequestID `json:"requestId"`
	FrameID cdp.FrameID     `json:"frameId"`
	Kind    string          `json:"resourceType"`
	Request struct {
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	} `json:"request"`
}

// onRequestPaused judges a navigation or a service worker before it is sent.
func (b *Browser) onRequestPaused(e *pausedRequest) {
	t, f := b.frame(e.FrameID)
	// A request from an unknown frame must suit every session, unless the browser
	// has other users.
	var judges []*Session
	if t != nil {
		judges = []*Session{t.s}
	} else if b.process != nil {
		judges = b.sessions
	}
	address, refused := e.Request.URL, false
	for _, s := range judges {
		switch {
		case s.seeding:
			devtools.Post(b.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
				RequestID: e.ID, ResponseCode: 200, Body: []byte("<!doctype html><link rel=icon href=data:,>"),
				ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
			})
			return
		case e.Request.Headers["Service-Worker"] == "script":
			s.logs.add("security", "blocked", "service worker refused: "+address, address)
			refused = true
		case e.Kind == "Document" && !s.guard.opens(address):
			s.block(t, f, address)
			refused = true
		}
	}
	if refused {
		// Aborting leaves the current page in place.
		devtools.Post(b.root, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.ID, ErrorReason: network.ErrorReasonAborted})
	} else {
		devtools.Post(b.root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.ID})
	}
}

// block records a navigation that was stopped. t and f are nil if it is not
// known whose it was. The lock must be held.
func (s *Session) block(t *tab, f *frame, address string) {
	defer s.notify()
	if t == nil || f != t.main {
		s.logs.add("security", "blocked", "frame outside the allowed origins: "+address, address)
		s.tell("a frame was blocked: %s", s.logs.cleanTo(address, 200))
		return
	}
	s.logs.add("security", "blocked", "navigation outside the allowed origins: "+address, address)
	s.blocked = address
	if t.openedFor(f) {
		s.closeTab(t)
		s.tell("the new tab was closed, as its page is not allowed")
	}
}

// openedFor reports whether a page opened the tab for f's navigation, so that
// without it the tab is empty.
func (t *tab) openedFor(f *frame) bool {
	return t.opener != nil && f == t.main && f.url == "about:blank"
}

// checkCommit catches a page that came with no request to hold, such as one
// that was prefetched. It is never read.
func (t *tab) checkCommit(f *frame) {
	if s := t.s; !s.seeding && !s.guard.shows(f.url, f == t.main) {
		s.block(t, f, f.url)
		if f == t.main {
			f.navigating, f.expectedUntil = true, time.Time{}
			devtools.Post(t.target, cdppage.Navigate, cdppage.NavigateParams{URL: "about:blank"})
		}
	}
}

func (s *Session) onResourceBlocked(address, why string) {
	s.logs.add("security", "blocked", why+": "+address, address)
	s.locked(func() { s.tell("a request was blocked: %s", s.logs.cleanTo(address, 200)) })
}

func (s *Session) setDownloads(ctx context.Context) error {
	params := browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: s.contextID, EventsEnabled: new(true)}
	if s.opts.DownloadDir != "" {
		dir, err := filepath.Abs(s.opts.DownloadDir)
		if err != nil {
			return err
		}
		params.Behavior, params.DownloadPath = "allow", dir
	}
	_, err := devtools.Call(ctx, s.b.root, browser.SetDownloadBehavior, params)
	return err
}

func (b *Browser) onDownload(e *browser.EventDownloadWillBegin) {
	t, f := b.frame(e.FrameID)
	if t == nil {
		return
	}
	s := t.s
	f.navigating, f.expectedUntil = false, time.Time{}
	if s.opts.DownloadDir == "" {
		s.logs.add("download", "blocked", "download refused: "+e.SuggestedFilename, e.URL)
		s.tell("a download was refused: %s", s.logs.cleanTo(e.SuggestedFilename, 200))
	} else if len(s.downloads) < maxRequests {
		s.downloads[e.GUID] = e.SuggestedFilename
	}
	if t.openedFor(f) {
		s.closeTab(t)
	}
	s.notify()
}

func (b *Browser) onDownloadProgress(e *browser.EventDownloadProgress) {
	for _, s := range b.sessions {
		if name, ours := s.downloads[e.GUID]; ours && e.State != "inProgress" {
			delete(s.downloads, e.GUID)
			s.logs.add("download", "info", fmt.Sprintf("download %s: %s", e.State, name), "")
			s.tell("download %s: %s", e.State, s.logs.cleanTo(name, 200))
			s.notify()
		}
	}
}
