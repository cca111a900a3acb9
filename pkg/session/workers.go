package session

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const maxWorkers = 50

// worker is one that an origin of the user's own runs. Its requests count as those of that origin's tab.
type worker struct {
	origin string
	// isService says that it stands between its origin's pages and the network.
	isService bool
}

func isWorker(info *target.Info) bool { return strings.HasSuffix(info.Type, "worker") }

// adoptWorker takes in a new worker if it is on one of the user's own origins, and reports whether it is.
func (ts *tabSet) adoptWorker(e *target.EventAttachedToTarget) bool {
	info := e.TargetInfo
	at := origin.Of(strings.TrimPrefix(info.URL, "blob:"))
	if !isWorker(info) || !ts.guard.isDev(at) || len(ts.workers) == maxWorkers {
		return false
	}
	to := ts.lane.Claim(e.SessionID)
	ts.workers[e.SessionID] = &worker{origin: at, isService: info.Type == "service_worker"}
	watchNetwork(to)
	if info.Type != "worker" { // A page hears of its own workers' messages and errors.
		devtools.Post(to, runtime.Enable, cdp.Empty{})
	}
	ts.intercept(to)
	ts.emulation.applyToWorker(to)
	devtools.Post(to, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	return true
}

// dropWorker forgets a worker that has ended, with the requests that it had open.
func (ts *tabSet) dropWorker(from devtools.Target) {
	delete(ts.workers, from.Session)
	ts.lane.Release(from.Session)
	from.Abort(errClosed)
	for _, t := range ts.list {
		for id, r := range t.traffic.open {
			if r.exchange.in == from {
				t.traffic.end(id)
			}
		}
	}
}

func (ts *tabSet) onWorkerEvent(from devtools.Target, w *worker, msg *cdproto.Message) {
	t := ts.tabOf(w)
	switch {
	case msg.Method == "Fetch.requestPaused":
		decoded(msg, func(e *pausedRequest) { ts.onHeld(from, w.origin, e) })
	case msg.Method == "Fetch.authRequired":
		decoded(msg, func(e *challenge) { ts.credentials.answer(from, e) })
	case t == nil:
	case strings.HasPrefix(string(msg.Method), "Network."), msg.Method == "Runtime.consoleAPICalled", msg.Method == "Runtime.exceptionThrown", msg.Method == "Debugger.scriptParsed":
		t.onEvent(from, msg)
	}
}

// tabOf returns the tab that a worker most likely works for, or nil.
func (ts *tabSet) tabOf(w *worker) *tab {
	i := slices.IndexFunc(ts.list, func(t *tab) bool { return t.main.origin == w.origin })
	if i < 0 || ts.active != nil && ts.active.main.origin == w.origin {
		return ts.active
	}
	return ts.list[i]
}

// onWorkerRequest records a request that a worker makes. One that passes on a page's own is no second effect.
func (t *tab) onWorkerRequest(from devtools.Target, w *worker, r *request, e *networkEvent) {
	r.by, r.routine, r.loader = w.origin, true, ""
	for _, other := range t.traffic.open {
		if w.isService && other.loader != "" && other.method == r.method && other.url == r.url {
			r.relays = other
		}
	}
	if r.relays != nil {
		r.effect = new(*r.relays.effect)
	} else {
		r.effect = t.recordRequest(r, e)
	}
	t.beginExchange(from, r, e)
	r.exchange.via = "sent by a worker"
	if w.isService {
		r.exchange.via = "sent by the service worker"
	}
}
