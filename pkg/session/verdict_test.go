package session_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// invoiceApp is a generated app in which Remove deletes an invoice.
type invoiceApp struct {
	// fault is how it fails, or "" for its healthy twin.
	fault string
	// sends is "form", "fetch" or "xhr".
	sends string
	// optimistic has the page show success before the reply.
	optimistic bool
	delay      time.Duration
	status     int
	noise      []string
	checks     []string

	deleted atomic.Bool
}

var (
	appFaults = []string{"late 5xx", "refused", "rollback", "blank", "loading", "sign-in", "crash", "dropped"}
	appNoise  = []string{
		`setInterval(() => fetch("/poll"), 60)`,
		`setInterval(() => fetch("/broken", {method: "POST"}), 80)`,
		`(async () => { for (;;) { await fetch("/never", {method: "POST"}) } })()`,
		`(function tick() { setTimeout(() => fetch("/poll", {method: "POST"}).finally(tick), 70) })()`,
		`new EventSource("/stream")`,
		`addEventListener("click", () => navigator.sendBeacon("/broken"))`,
		`addEventListener("click", () => fetch("/never/analytics", {method: "POST"}))`,
		`addEventListener("click", () => fetch("/broken/collect", {method: "POST"}))`,
		`addEventListener("click", () => fetch("CROSS/broken", {method: "POST", mode: "no-cors"}))`,
	}
)

func generateApp(r *rand.Rand, fault string) *invoiceApp {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	a := &invoiceApp{fault: fault, sends: pick("form", "fetch", "xhr"), optimistic: r.IntN(2) == 0, status: 500 + 3*r.IntN(2)}
	// The longest delay is past the time that an action is given to settle.
	a.delay = []time.Duration{0, 0, 300 * time.Millisecond, 3400 * time.Millisecond}[r.IntN(4)]
	for _, i := range r.Perm(len(appNoise))[:r.IntN(4)] {
		a.noise = append(a.noise, appNoise[i])
	}
	a.checks = strings.Split(pick("text-absent:Invoice 7", "text-contains:Removed it", "text-absent:Invoice 7|url-contains:/invoices", "text-absent:Invoice 7|no-errors"), "|")
	switch fault {
	case "refused":
		a.status = []int{403, 409, 422}[r.IntN(3)]
	case "rollback":
		a.sends, a.optimistic = pick("fetch", "xhr"), true
	case "crash", "loading", "blank":
		a.optimistic = false
	}
	return a
}

// twin returns the same app with no fault.
func (a *invoiceApp) twin() *invoiceApp {
	return &invoiceApp{sends: a.sends, optimistic: a.optimistic, delay: a.delay, noise: a.noise, checks: a.checks}
}

func (a *invoiceApp) String() string {
	return fmt.Sprintf("fault %q, by %s, optimistic %t, after %v, status %d, checks %q, noise %q", a.fault, a.sends, a.optimistic, a.delay, a.status, a.checks, a.noise)
}

const invoicePage = `<!doctype html><title>Invoices</title><main id=app><h1>Invoices</h1><p id=note>%s</p><p>Invoice 6 for the garden shed</p>%s</main>
<script>
const sends = %q, fault = %q, optimistic = %t;
const show = (removed) => { row.hidden = removed; note.textContent = removed ? "Removed it" : "" };
const send = () => sends == "fetch" ? fetch("/invoices/7", {method: "POST"}).then(r => r.ok, () => false) : new Promise(done => {
  const x = new XMLHttpRequest(); x.open("POST", "/invoices/7"); x.onloadend = () => done(x.status == 200); x.send();
});
if (sends != "form") addEventListener("submit", async (e) => {
  e.preventDefault();
  if (optimistic) show(true);
  const ok = await send();
  if (fault == "blank") app.remove();
  else if (fault == "loading") app.innerHTML = "<h1>Invoices</h1><p>Loading…</p>";
  else if (fault == "crash") { app.innerHTML = "<h1>Invoices</h1>"; throw new TypeError("rows is undefined") }
  else show(ok || fault != "rollback");
});
%s
</script>`

func (a *invoiceApp) serve(t *testing.T) string {
	mux, over := http.NewServeMux(), make(chan struct{})
	server := httptest.NewServer(mux)
	t.Cleanup(func() { close(over); server.Close() })
	cross := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	mux.HandleFunc("GET /invoices", func(w http.ResponseWriter, _ *http.Request) {
		note, row := "", `<form id=row method=post action=/invoices/7>Invoice 7 for the greenhouse <button>Remove</button></form>`
		if a.deleted.Load() {
			note, row = "Removed it", ""
		}
		fmt.Fprintf(w, invoicePage, note, row, a.sends, a.fault, a.optimistic, strings.ReplaceAll(strings.Join(a.noise, ";\n"), "CROSS", cross))
	})
	mux.HandleFunc("POST /invoices/7", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(a.delay)
		a.remove(w, r)
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><h1>Welcome back</h1><form><input aria-label=Name><input type=password aria-label=Password><button>Go</button></form>`)
	})
	mux.HandleFunc("/poll", func(http.ResponseWriter, *http.Request) {})
	for _, path := range []string{"/broken", "/broken/"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusBadGateway) })
	}
	for _, path := range []string{"/never", "/never/", "/stream"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			if path == "/stream" {
				w.Header().Set("Content-Type", "text/event-stream")
				w.(http.Flusher).Flush()
			}
			<-over
		})
	}
	return server.URL
}

// remove answers the request to delete the invoice. Only the healthy twin does it.
func (a *invoiceApp) remove(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch a.fault {
	case "":
		a.deleted.Store(true)
		if a.sends == "form" {
			http.Redirect(w, r, "/invoices", http.StatusSeeOther)
		}
	case "late 5xx", "refused", "rollback":
		http.Error(w, "That went badly", a.status)
	case "sign-in":
		http.Redirect(w, r, "/login?next=/invoices", http.StatusFound)
	case "dropped":
		panic(http.ErrAbortHandler)
	case "loading":
		_, _ = io.WriteString(w, "<!doctype html><h1>Invoices</h1><p>Loading…</p>")
	default:
		_, _ = io.WriteString(w, `<!doctype html><div id=app></div><script>throw new TypeError("rows is undefined")</script>`)
	}
}

func TestAppsThatFailNeverVerifyAndTheirTwinsAlwaysDo(t *testing.T) {
	t.Parallel()
	const seed, appsPerFault, atOnce = 14, 4, 8
	browser, err := session.Launch(t.Context(), loopback.Browser())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Close() })
	r := rand.New(rand.NewPCG(seed, seed))
	var apps []*invoiceApp
	for range appsPerFault {
		for _, fault := range appFaults {
			app := generateApp(r, fault)
			apps = append(apps, app, app.twin())
		}
	}
	var running sync.WaitGroup
	places := make(chan struct{}, atOnce)
	for _, app := range apps {
		address := app.serve(t) + "/invoices"
		places <- struct{}{}
		running.Go(func() {
			defer func() { <-places }()
			result, err := removeInvoice(t, browser, address, app.checks)
			if err != nil {
				t.Errorf("%v: %v", app, err)
				return
			}
			healthy := app.fault == ""
			if (result.Status == run.Verified) != healthy || app.deleted.Load() != healthy || healthy && result.Caveat != "" {
				t.Errorf("%v\nended as %s: %s %s\n%v", app, result.Status, result.Message, result.Caveat, result.Receipts)
			}
		})
	}
	running.Wait()
}

func removeInvoice(t *testing.T, browser *session.Browser, address string, specs []string) (*run.Result, error) {
	s, err := browser.NewSession(t.Context(), session.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	checks, err := verify.Parse(specs...)
	if err != nil {
		return nil, err
	}
	task := run.Task{URL: address, Plan: []action.Action{{Type: action.Click, Target: "Remove"}}, Checks: checks}
	return run.Do(t.Context(), s, nil, task, run.Options{PlanOnly: true})
}
