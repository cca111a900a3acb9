package session

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/guardproxy"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/machine"
)

// proxyEverything is the bypass list that sends loopback through the proxy too.
const proxyEverything = "<-loopback>"

// guard decides what a session may load. Navigations are held in the browser;
// the proxy, where there is one, holds what the browser does not show us.
type guard struct {
	navigation, resources, insecure *origin.Set
	// dev is nil if no origin is the user's own.
	dev        *origin.Set
	allowFiles bool
	proxy      *guardproxy.Proxy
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
	g.resources = parse("resourceOrigins", opts.ResourceOrigins)
	if len(opts.InsecureOrigins) > 0 {
		g.insecure = parse("browser.insecureOrigins", opts.InsecureOrigins)
	}
	if len(opts.DevOrigins) > 0 {
		g.dev = parse("devOrigins", opts.DevOrigins)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if opts.Browser.CDPURL != "" {
		// A browser elsewhere cannot reach a proxy on our loopback.
		if g.resources != nil || opts.Proxy != "" {
			return nil, errors.New("resourceOrigins and browser.proxy cannot be enforced on the browser at browser.cdpUrl; remove them, or let jev-mcp start the browser")
		}
		return g, nil
	}
	upstream, err := guardproxy.Upstream(opts.Proxy, os.Getenv)
	if err == nil && (upstream != nil || !g.navigation.Everything()) {
		g.proxy, err = guardproxy.Start(guardproxy.Config{
			Navigation: g.navigation, Resources: g.resources, Upstream: upstream, BrowserArgs: opts.Browser.Args, OnBlock: onBlock,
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

// loads reports whether the proxy passes a page's request for an address.
func (g *guard) loads(address string) bool {
	return origin.Of(address) == "" || g.navigation.Allows(address) || g.resources.Allows(address)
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
		return code + ": " + certificateAdvice(code, origin.Of(address))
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
	return inWords(code)
}

// certificateAdvice says what is wrong with the certificate of an origin, and what to do.
func certificateAdvice(code, at string) string {
	way := "for a development server, add " + at + " to browser.insecureOrigins"
	switch {
	case strings.Contains(code, "COMMON_NAME_INVALID"):
		return "the certificate is for another host name; use that name or, " + way
	case strings.Contains(code, "DATE_INVALID"):
		return "the certificate has expired or is not valid yet; renew it or, " + way
	}
	return "the certificate is not trusted; " + way
}

// withTrustCommand adds to a failure how to trust mkcert, if that could mend it.
// It is for a step's own error: notes and receipts would cut the command short.
func withTrustCommand(cause string) string {
	if !strings.Contains(cause, "ERR_CERT_AUTHORITY_INVALID") {
		return cause
	}
	return cause + ". If it is mkcert's, the user can instead run `" + machine.TrustCommand() + "` and restart the browser"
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

// onCertificateError lets a request go on if its origin is listed.
func (t *tab) onCertificateError(from devtools.Target, e *certificateEvent) {
	g, verdict := t.set.guard, "continue"
	if g.insecure == nil || !g.insecure.Allows(e.URL) {
		verdict = "cancel"
		g.distrusted.Store(e)
		why := g.explain(e.URL, e.Code)
		t.logs.add("security", "blocked", why, e.URL)
		t.tell("a request was blocked: %s", why)
	}
	devtools.Post(from, handleCertificateError, map[string]any{"eventId": e.ID, "action": verdict})
}
