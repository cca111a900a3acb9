package session_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// neighbours opens a session with each of the options, all in one browser.
func neighbours(t testing.TB, path string, home *site, options ...session.Options) (drivers []*driver) {
	t.Helper()
	browser := launch(t, path)
	for _, opts := range options {
		s, err := browser.NewSession(t.Context(), opts)
		noError(t, err)
		drivers = append(drivers, &driver{Session: s, t: t, site: home})
	}
	return drivers
}

func TestARequestIsJudgedOnlyByItsOwnSession(t *testing.T) {
	t.Parallel()
	eachBuild(t, func(t *testing.T, path string) {
		home := serve(t, map[string]string{
			"/": `<a href="/next" target=_blank rel=noopener>Popup</a> <iframe src="CROSS/next"></iframe>
				<script type=speculationrules>{"prerender":[{"urls":["/ahead"]}]}</script>
				<button onclick="navigator.serviceWorker.register('/worker.js').then(() => log('registered'), () => log('refused'))">Worker</button>`,
			"/next": `<p>Arrived`, "/ahead": `<p>Ahead`,
		})
		home.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, "0")
		})
		both := neighbours(t, path, home, session.Options{AllowedOrigins: []string{}}, session.Options{})
		strict, free := both[0], both[1]
		free.open(home.URL)
		has(t, free.look().Text(), "Arrived")
		free.click("Worker")
		var logged []string
		until(t, "the worker's fate", func() bool { logged = append(logged, home.take()...); return logged != nil })
		same(t, "the worker", logged, []string{"refused"})
		has(t, free.click("Popup").Page.URL, "/next")

		entries, _ := free.Logs(0)
		has(t, entries, "service worker refused")
		entries, _ = strict.Logs(0)
		same(t, "the other session's log", entries, nil)
		same(t, "the other session's events", strict.look().Events, nil)
	})
}

// A sandboxed srcdoc frame gets a process of its own, and runs before we are attached to it.
func TestAFrameThatAsksBeforeItIsKnownIsStillItsSessions(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{
		"/":      `<iframe sandbox=allow-scripts srcdoc="<iframe src='SAME/inner'></iframe><iframe src='CROSS/inner'></iframe>"></iframe>`,
		"/inner": `<p>Inner`,
	})
	both := neighbours(t, testkit.BrowserPath(), home, session.Options{AllowedOrigins: []string{}}, session.Options{AllowedOrigins: []string{home.URL}})
	strict, own := both[0], both[1]
	for range 5 {
		before, _ := own.Logs(0)
		own.open(home.URL)
		until(t, "the allowed frame", func() bool { return strings.Contains(own.look().Text(), "Inner") })
		until(t, "the block", func() bool {
			entries, _ := own.Logs(len(before))
			return strings.Contains(fmt.Sprint(entries), "frame outside the allowed origins: "+home.cross())
		})
	}
	entries, _ := strict.Logs(0)
	same(t, "the other session's log", entries, nil)
}

func TestAChainOfPopupsEnds(t *testing.T) {
	d := visit(t, `<a href="/pop" target=_blank>Start</a>`, "/pop", `<script>window.open("/pop")</script>`)
	notes := d.click("Start").Notes
	until(t, "the chain's end", func() bool {
		notes = append(notes, d.look().Events...)
		return strings.Contains(fmt.Sprint(notes), "closed at once")
	})
	same(t, "tabs", len(d.State().Tabs), 20)
}

// While a session handles no event, its page floods it with more than its lane holds.
func TestAFloodedSessionHoldsUpNoOther(t *testing.T) {
	home := serve(t, map[string]string{
		"/flood": `<script>fetch("/go").then(() => { for (let i = 0; i < 60; i++) console.log("x".repeat(1e6)); log("flooded") })</script>
			<button onclick="console.log('after')">After</button>`,
		"/": `<a href="/next">Next</a>`, "/next": `<button onclick="log('ok')">Fine</button>`,
	})
	frozen := make(chan struct{})
	home.HandleFunc("/go", func(http.ResponseWriter, *http.Request) { <-frozen })
	both := neighbours(t, testkit.BrowserPath(), home, session.Options{}, session.Options{})
	flooded, other := both[0], both[1]
	flooded.open(home.URL + "/flood")
	func() {
		defer flooded.Freeze()()
		close(frozen)
		until(t, "the flood", func() bool { return home.take() != nil })
		other.open(home.URL)
		other.click("Next", "Fine")
		other.wantLog("ok")
	}()
	flooded.click("After")
	entries, _ := flooded.Logs(0)
	has(t, fmt.Sprint(entries), "came too fast, and were left out", "after")
}

func TestAConsoleFloodIsStoppedAtItsSource(t *testing.T) {
	d := visit(t, `<button onclick="for (let i = 0; i < 1e6; i++) console.log(i); console.error('real')">Flood</button>
		<button onclick="console.log = (text) => log('own', text); console.log('method')">Patch</button>`)
	d.click("Flood", "Patch")
	d.wantLog("own method")
	entries, _ := d.Logs(0)
	has(t, fmt.Sprint(entries), "floods its console", "error real")
	if last := entries[len(entries)-1].ID; last < 10_000 || last > 20_000 {
		t.Errorf("%d messages came through, want the allowance of about 10,000", last)
	}
}

// BenchmarkNeighbour times a click and a navigation beside a session that is idle, hung or flooded.
func BenchmarkNeighbour(b *testing.B) {
	for _, other := range [][2]string{
		{"idle", ``},
		{"hung", `for (;;);`},
		{"flooding", `setInterval(() => { for (let i = 0; i < 1000; i++) console.log("line", i, "x".repeat(200)) })`},
	} {
		b.Run(other[0], func(b *testing.B) {
			home := serve(b, map[string]string{"/": `<a href="/">Again</a>`, "/other": `<script>fetch("/go").then(() => {` + other[1] + `})</script>`})
			opened := make(chan struct{})
			home.HandleFunc("/go", func(http.ResponseWriter, *http.Request) { <-opened })
			both := neighbours(b, testkit.BrowserPath(), home, session.Options{}, session.Options{})
			both[0].open(home.URL + "/other")
			both[1].open(home.URL)
			close(opened)
			for b.Loop() {
				both[1].click("Again")
			}
		})
	}
}
