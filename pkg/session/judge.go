package session

import (
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// pdfViewer is the extension that full Chromium shows a PDF in.
const pdfViewer = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/"

type pausedRequest struct {
	ID      fetch.RequestID `json:"requestId"`
	FrameID cdp.FrameID     `json:"frameId"`
	Kind    string          `json:"resourceType"`
	// NetworkID is the id that the request has in the network's events.
	NetworkID string `json:"networkId"`
	Request   struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
	} `json:"request"`
}

func (e *pausedRequest) header(name string) string {
	for written, value := range e.Request.Headers {
		if strings.EqualFold(written, name) {
			return value
		}
	}
	return ""
}

func (e *pausedRequest) isServiceWorker() bool { return e.header("Service-Worker") == "script" }

func (e *pausedRequest) isPreflight() bool {
	return e.Request.Method == "OPTIONS" && e.header("Access-Control-Request-Method") != ""
}

// answer sends the request or aborts it, which leaves the current page in place.
func (e *pausedRequest) answer(root devtools.Target, allowed bool) {
	if allowed {
		devtools.Post(root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.ID})
	} else {
		devtools.Post(root, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.ID, ErrorReason: network.ErrorReasonAborted})
	}
}

// judge decides on a navigation or a service worker before it is sent. The lock must be held.
func (ts *tabSet) judge(e *pausedRequest) {
	t, f := ts.frame(e.FrameID)
	switch address := e.Request.URL; {
	case t != nil && t.isScratch:
		devtools.Post(ts.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.ID, ResponseCode: 200, Body: []byte("<!doctype html><link rel=icon href=data:,>"),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
		})
	case e.isServiceWorker() && !ts.guard.isDev(address):
		ts.logs.add("security", "blocked", "service worker refused: "+address+"; one runs only on devOrigins", address)
		e.answer(ts.root, false)
	case e.Kind == "Document" && !ts.guard.opens(address):
		ts.block(e.FrameID, address)
		e.answer(ts.root, false)
	case e.isServiceWorker():
		devtools.Post(ts.root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.ID, Headers: ts.credentials.headersFor(e)})
	default:
		if e.Kind == "Document" && f != nil {
			// Its reply may be a download.
			f.asked, f.referrer = address, e.header("Referer")
			ts.welcome(address)
		}
		e.answer(ts.root, true)
	}
}

// block records a navigation that was stopped. The lock must be held.
func (ts *tabSet) block(in cdp.FrameID, address string) {
	defer ts.notify()
	t, f := ts.frame(in)
	if strings.HasPrefix(address, pdfViewer) && (t == nil || f != t.main) {
		return // The reading says that it is a PDF.
	}
	if t == nil || f != t.main {
		ts.logs.add("security", "blocked", "frame outside the allowed origins: "+address, address)
		ts.tell("a frame was blocked: %s", ts.logs.cleanTo(address, 200))
		return
	}
	ts.logs.add("security", "blocked", "navigation outside the allowed origins: "+address, address)
	ts.blocked = address
	if t.openedFor(f) {
		ts.close(t)
		ts.tell("the new tab was closed, as its page is not allowed")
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
	if !t.isScratch && !t.set.guard.shows(f.url, f == t.main) {
		t.set.block(f.id, f.url)
		if f == t.main {
			f.navigating, f.expectedUntil = true, time.Time{}
			devtools.Post(t.target, cdppage.Navigate, cdppage.NavigateParams{URL: "about:blank"})
		}
	}
}

func (m *monitor) onResourceBlocked(address, why string) {
	m.logs.add("security", "blocked", why+": "+address, address)
	m.locked(func() { m.tell("a request was blocked: %s", m.logs.cleanTo(address, 200)) })
}
