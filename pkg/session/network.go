package session

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const (
	// pollAfter is how many like requests after one action make the next a poll.
	pollAfter = 3
	// maxBodyReads is how many bodies of failed requests are fetched at a time.
	maxBodyReads = 8
)

// traffic tracks a tab's requests, and tells those that the last action caused
// from those that would have been made anyway.
type traffic struct {
	open map[string]*request
	// repeats counts requests by likeness since the action began.
	repeats map[string]int
	// direct is set from an action's input until the next frame. What starts
	// then is the action's doing, even if it looks like a poll.
	direct bool
	// awaitsCode is set while an evaluate runs, whose writes may come after any number of timers.
	awaitsCode bool
	// stirred is set when a request that the action caused ends, or a document begins.
	stirred   bool
	bodyReads int
	// traced has, by their texts, the errors since the action or the page began, and lookups counts those still being traced.
	traced  map[string]*tracedError
	lookups int
	// touched says that the page has had input, and habits marks by likeness what it has sent without.
	touched bool
	habits  map[string]bool
	// submitted says that a form is being sent, whose reply will replace the page.
	submitted bool
}

type request struct {
	method, url, kind, likeness string
	frame                       cdp.FrameID
	loader                      string
	caused, routine             bool
	effect                      *observe.Effect
	// entry is the log entry of a 4xx or 5xx reply.
	entry    int
	exchange *exchange
	headSize float64
	// by is the origin of the frame or worker that sent it.
	by string
	// relays is the page's request that this one of a service worker passes on, and relayedCause why that failed.
	relays       *request
	relayedCause string
}

type networkEvent struct {
	ID      string      `json:"requestId"`
	Loader  string      `json:"loaderId"`
	FrameID cdp.FrameID `json:"frameId"`
	Kind    string      `json:"type"`
	Time    float64     `json:"timestamp"`
	Request struct {
		URL     string       `json:"url"`
		Method  string       `json:"method"`
		Headers devtools.Raw `json:"headers"`
		Body    string       `json:"postData"`
		HasBody bool         `json:"hasPostData"`
	} `json:"request"`
	Response reply `json:"response"`
	Redirect reply `json:"redirectResponse"`
	// Length is that of a piece of the body, once it is unpacked.
	Length int64 `json:"dataLength"`
	// OnWire counts the bytes of the whole reply.
	OnWire    float64 `json:"encodedDataLength"`
	Initiator struct {
		Stack struct {
			Frames []stackFrame `json:"callFrames"`
		} `json:"stack"`
	} `json:"initiator"`
	Error    string `json:"errorText"`
	Canceled bool   `json:"canceled"`
	Cors     struct {
		Error string `json:"corsError"`
		Value string `json:"failedParameter"`
	} `json:"corsErrorStatus"`
	BlockedBy string `json:"blockedReason"`
}

type reply struct {
	Status     int          `json:"status"`
	MIME       string       `json:"mimeType"`
	Headers    devtools.Raw `json:"headers"`
	FromWorker bool         `json:"fromServiceWorker"`
	FromCache  bool         `json:"fromDiskCache"`
	// OnWire counts the bytes of its head.
	OnWire float64 `json:"encodedDataLength"`
}

type stackFrame struct {
	Name string `json:"functionName"`
}

var digits = regexp.MustCompile(`\d+`)

func watchNetwork(to devtools.Target) {
	devtools.Post(to, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(maxBodies)), MaxResourceBufferSize: new(int64(2 * maxBody)), MaxPostDataSize: new(int64(8 << 10)),
	})
}

// arm marks the start of an action. What is open now is background, and so is
// whatever repeats it.
func (tr *traffic) arm() {
	tr.repeats, tr.direct, tr.traced = map[string]int{}, true, nil
	for _, r := range tr.open {
		r.caused, tr.repeats[r.likeness] = false, pollAfter
	}
}

func (tr *traffic) end(id string) {
	tr.stirred = tr.stirred || tr.open[id].caused
	tr.open[id].effect.Open = false
	delete(tr.open, id)
}

// abandon ends a request that will get no reply. What a form's own sending cuts off,
// such as a draft's lock, was not the step's purpose.
func (tr *traffic) abandon(r *request) {
	r.effect.Open = false
	if tr.submitted && r.effect.Status == 0 && !r.effect.Page {
		r.effect.Aside, r.effect.Write = true, false
	}
}

// forget drops the requests of a document that was replaced.
func (tr *traffic) forget(frame cdp.FrameID, all bool, keepLoader string) {
	for id, r := range tr.open {
		if (all || r.frame == frame) && r.loader != keepLoader && r.loader != "" { // A worker may outlive the page.
			tr.abandon(r)
			delete(tr.open, id)
		}
	}
	if all {
		tr.repeats, tr.direct, tr.traced = nil, true, nil
		tr.habits, tr.touched, tr.submitted = nil, false, false
	}
}

// pending names a request that the action is still waiting for, or "".
func (t *tab) pending() string {
	for _, r := range t.traffic.open {
		if r.caused && t.frames[r.frame] != nil {
			return r.method + " " + t.logs.cleanTo(r.url, 120)
		}
	}
	if t.traffic.bodyReads > 0 {
		return "a failed request"
	}
	if t.traffic.lookups > 0 {
		return "an error's source map"
	}
	return ""
}

func (t *tab) onNetworkEvent(from devtools.Target, method cdproto.MethodType, e *networkEvent) {
	tr := &t.traffic
	if method == "Network.requestWillBeSent" {
		t.onRequest(from, e)
		return
	}
	r := tr.open[e.ID]
	if r == nil {
		return
	}
	if t.set.mocks.answered[e.ID] {
		delete(t.set.mocks.answered, e.ID)
		r.effect.Mocked = true
		cmp.Or(r.relays, r).effect.Mocked = true
	}
	switch method {
	case "Network.responseReceived":
		t.onResponse(r, e)
	case "Network.dataReceived":
		r.exchange.size += e.Length
	case "Network.loadingFinished":
		r.exchange.ended = e.Time
		// The browser counts no pieces of a body that is read as a blob.
		r.exchange.size = cmp.Or(r.exchange.size, max(int64(e.OnWire-r.headSize), 0))
		tr.end(e.ID)
		t.logBody(from, e.ID, r)
	case "Network.loadingFailed":
		r.exchange.ended = e.Time
		tr.end(e.ID)
		t.onFailure(r, e)
	}
}

func (t *tab) onRequest(from devtools.Target, e *networkEvent) {
	tr := &t.traffic
	if f := t.frames[e.FrameID]; f != nil && e.Kind == "Document" {
		f.navigating, f.expectedUntil, f.failure = true, time.Time{}, ""
	}
	if r := tr.open[e.ID]; r != nil { // A redirect.
		r.method, r.url = e.Request.Method, e.Request.URL
		t.recordRedirect(r, e.Redirect.Status)
		t.beginExchange(from, r, e)
		return
	}
	w := t.set.workers[from.Session]
	// A worker's script has no loader, and its end is told only to the worker.
	if e.Loader == "" && w == nil || e.Kind == "Preflight" && w != nil || t.isScratch || len(tr.open) >= maxRequests || strings.HasPrefix(e.Request.URL, "data:") {
		return
	}
	path, query, _ := strings.Cut(e.Request.URL, "?")
	r := &request{
		method: e.Request.Method, url: e.Request.URL, kind: e.Kind, frame: e.FrameID, loader: e.Loader,
		likeness: e.Request.Method + path + digits.ReplaceAllString(query+e.Request.Body, ""),
	}
	mayBeOfCode := tr.awaitsCode && !isSafe(r.method) && !tr.habits[r.likeness]
	r.routine = e.isReport() || e.isSentBy(routineFrame) && !mayBeOfCode
	if tr.open == nil {
		tr.open = map[string]*request{}
	}
	if w != nil {
		t.onWorkerRequest(from, w, r, e)
		tr.open[e.ID] = r
		return
	}
	if f := t.frames[e.FrameID]; f != nil {
		r.by = f.origin
	}
	if tr.repeats == nil || len(tr.repeats) > maxRequests {
		tr.repeats = map[string]int{}
	}
	switch e.Kind {
	case "Fetch", "XHR", "Script", "Stylesheet":
		// A timer's first GET may be how the page gets its content.
		ignored := r.routine && (tr.habits[r.likeness] || !isSafe(r.method))
		r.caused = !ignored && (tr.direct || tr.repeats[r.likeness] < pollAfter)
		r.routine = r.routine || !r.caused && isSafe(r.method)
		tr.repeats[r.likeness]++
	}
	r.effect = t.recordRequest(r, e)
	t.beginExchange(from, r, e)
	tr.open[e.ID] = r
}

func (t *tab) onResponse(r *request, e *networkEvent) {
	if e.Response.MIME == "text/event-stream" {
		r.caused = false
	}
	r.effect.Status, r.effect.Failed = e.Response.Status, e.Response.Status >= 400
	r.headSize = e.Response.OnWire
	r.exchange.isMisfit = r.exchange.isFile() && e.Response.Status == http.StatusOK && e.Response.MIME == "text/html"
	t.keepReplyHeaders(r.exchange, e.Response.Headers)
	if e.Response.FromWorker {
		r.exchange.via = "answered by the service worker"
	} else if e.Response.FromCache {
		r.exchange.via = "from the cache"
	}
	// The page may only learn from the body how a write went.
	r.effect.Open = r.effect.Write && r.kind != "Document" && e.Response.MIME != "text/event-stream"
	if f := t.frames[r.frame]; f != nil && r.kind == "Document" {
		f.answer = answer{r.loader, r.method, e.Response.Status}
	}
	if status := e.Response.Status; status >= 400 && !r.isFavicon() && r.relays == nil {
		r.entry = t.logs.add("response", "error", fmt.Sprintf("%s %s %d", r.method, t.logs.cleanTo(r.url, 300), status), r.url).ID
	}
}

func (t *tab) onFailure(r *request, e *networkEvent) {
	why := t.set.causeOf(r, e)
	if r.relays != nil {
		r.relays.relayedCause = why
	}
	if f := t.frames[r.frame]; f != nil && r.kind == "Document" {
		f.failure = why
	}
	if e.Canceled {
		t.traffic.abandon(r)
	} else if r.effect.Status == 0 {
		r.effect.Failed, r.effect.Text = true, why
	}
	if !e.Canceled && r.entry == 0 && !r.isFavicon() && r.relays == nil {
		t.logs.add("requestfailed", "error", fmt.Sprintf("%s %s failed: %s", r.method, t.logs.cleanTo(r.url, 300), why), r.url)
	}
}

// logBody adds the start of a failed request's reply to its log entry.
func (t *tab) logBody(from devtools.Target, id string, r *request) {
	if r.entry == 0 || r.kind == "Image" || t.traffic.bodyReads >= maxBodyReads {
		return
	}
	t.traffic.bodyReads++
	hider := t.hiderOf(r.exchange)
	t.work(func() {
		ctx, cancel := context.WithTimeout(t.life, settleCap)
		defer cancel()
		res, _ := devtools.Call(ctx, from, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(id)}) // With none, the status must do.
		var body string
		if utf8.Valid(res.Body) {
			body = textkit.Squeeze(t.logs.cleanTo(hider.scrub(string(res.Body)), maxLogBody))
		}
		if body != "" {
			t.logs.rewrite(r.entry, func(text string) string { return text + ": " + body })
		}
		t.locked(func() {
			r.effect.Text = body
			t.traffic.bodyReads--
			t.notify()
		})
	})
}
