package session_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// until waits for something that the browser does in its own time.
func until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// eachBuild runs a test with the path of the headless shell, and of the full browser.
func eachBuild(t *testing.T, test func(t *testing.T, path string)) {
	t.Helper()
	for name, find := range map[string]func(string) (string, error){"shell": browserfind.Find, "full": browserfind.FindWindowed} {
		t.Run(name, func(t *testing.T) {
			path, err := find("")
			noError(t, err)
			test(t, path)
		})
	}
}

// eachBrowser is eachBuild with a borrowed browser.
func eachBrowser(t *testing.T, test func(t *testing.T, b *session.Browser)) {
	t.Helper()
	eachBuild(t, func(t *testing.T, path string) {
		test(t, borrow(t, path))
	})
}

// launch starts a browser for several sessions.
func launch(t testing.TB, path string) *session.Browser {
	t.Helper()
	b, err := session.Launch(t.Context(), session.BrowserOptions{Path: path, Args: testkit.BrowserArgs})
	noError(t, err)
	t.Cleanup(func() { noError(t, b.Close()) })
	return b
}

// enter opens a session in b, on a site's first page.
func enter(t testing.TB, b *session.Browser, home *site, opts session.Options) *driver {
	t.Helper()
	d := join(t, b, opts)
	d.site = home
	d.open(home.URL)
	return d
}

// logged returns the entries of one level, or all, a line each.
func (d *driver) logged(level string) string {
	var lines []string
	entries, _ := d.Logs(0)
	for _, e := range entries {
		if level == "" || e.Level == level {
			lines = append(lines, e.Type+": "+e.Text+" at "+e.URL)
		}
	}
	return strings.Join(lines, "\n")
}

// witness is a server on another site that notes all that reaches it.
type witness struct {
	URL string

	mu          sync.Mutex
	requests    []string
	connections int
}

func newWitness(t testing.TB) *witness {
	t.Helper()
	w := &witness{}
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.requests = append(w.requests, r.URL.Path)
		reply.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(reply, "<h1>Outside</h1>")
	}))
	srv.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if state == http.StateNew {
			w.connections++
		}
	}
	srv.Start()
	t.Cleanup(srv.Close)
	w.URL = strings.Replace(srv.URL, "127.0.0.1", "localhost", 1)
	return w
}

func (w *witness) seen() (requests []string, connections int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests), w.connections
}

func (w *witness) got(path string) bool {
	requests, _ := w.seen()
	return slices.Contains(requests, path)
}

// in writes the witness's address into a page, in place of OUT.
func (w *witness) in(html string) string { return strings.ReplaceAll(html, "OUT", w.URL) }

// picker is a chooser that picks, in turn, the option whose label holds each
// text, and then says that it is done. After "=" comes the value to type.
type picker struct {
	picks []string
	asked []policy.Question
}

func (p *picker) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	p.asked = append(p.asked, q)
	if len(p.picks) == 0 {
		return policy.Answer{Choice: policy.Done}, nil
	}
	label, value, _ := strings.Cut(p.picks[0], "=")
	p.picks = p.picks[1:]
	for _, o := range q.Options {
		if strings.Contains(o.Label, label) {
			return policy.Answer{Choice: o.ID, Value: value}, nil
		}
	}
	return policy.Answer{}, fmt.Errorf("%s is not among %v", label, q.Options)
}

// taskOf makes a task from a plan, written as the members of a JSON array, and checks.
func taskOf(t testing.TB, plan string, checks ...string) run.Task {
	t.Helper()
	task := run.Task{Goal: "Do the job"}
	noError(t, json.Unmarshal([]byte("["+plan+"]"), &task.Plan))
	for _, spec := range checks {
		parsed, err := verify.ParseLenient(spec)
		noError(t, err)
		task.Checks = append(task.Checks, parsed...)
	}
	return task
}

func (d *driver) pursue(c policy.Chooser, task run.Task, opts run.Options) (*run.Run, *run.Result) {
	d.t.Helper()
	r, err := run.New(d.Session, task, opts)
	noError(d.t, err)
	return r, r.Drive(d.t.Context(), c, nil)
}

func wantStatus(t testing.TB, result *run.Result, want run.Status) {
	t.Helper()
	if result.Status != want {
		t.Fatalf("the run ended as %s, want %s: %s %+v %q", result.Status, want, result.Message, result.Failure, result.Notes)
	}
}
