package session_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// site serves pages on loopback, and keeps what they report with log().
//
// /slow?ms=N answers after a time, /never does not, and /redirect?to=URL redirects.
type site struct {
	*http.ServeMux
	URL string

	mu      sync.Mutex
	entries []string
}

// The request is synchronous, so that an entry has arrived when its event is over.
const preamble = `<!doctype html><meta charset=utf-8><script>
function log(...parts) { const x = new XMLHttpRequest(); x.open("POST", "/log", false); x.send(parts.join(" ")) }
</script>`

// serve serves pages by path. In them SAME is the site's address and CROSS is
// that of the same server as another site.
func serve(t testing.TB, pages map[string]string) *site {
	t.Helper()
	s := &site{ServeMux: http.NewServeMux()}
	srv := httptest.NewServer(s)
	s.URL = srv.URL
	t.Cleanup(func() {
		srv.CloseClientConnections()
		srv.Close()
	})
	for path, html := range pages {
		if path == "/" {
			path = "/{$}"
		}
		html = strings.NewReplacer("SAME", s.URL, "CROSS", s.cross()).Replace(html)
		s.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			hold(r)
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, preamble+html)
		})
	}
	s.HandleFunc("/log", func(_ http.ResponseWriter, r *http.Request) {
		entry, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.entries = append(s.entries, string(entry))
	})
	s.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { hold(r) })
	s.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
	return s
}

// hold delays a reply by the request's ms parameter.
func hold(r *http.Request) {
	if delay, err := time.ParseDuration(r.URL.Query().Get("ms") + "ms"); err == nil {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	}
}

func (s *site) cross() string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }

// take returns what was logged since the last call.
func (s *site) take() (entries []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries, s.entries = s.entries, nil
	return entries
}

// driver drives a session, and fails its test on any error that was not asked for.
type driver struct {
	*session.Session
	t    testing.TB
	site *site
}

// start opens a session in a browser of its own.
func start(t testing.TB, opts session.Options) *driver {
	t.Helper()
	if opts.Browser.Path == "" {
		opts.Browser.Path = testkit.BrowserPath()
	}
	opts.Browser.Args = slices.Concat(testkit.BrowserArgs, opts.Browser.Args)
	s, err := session.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return &driver{Session: s, t: t}
}

// visit opens one page, with any others given as path and content in turn.
func visit(t testing.TB, html string, others ...string) *driver {
	t.Helper()
	pages := map[string]string{"/": html}
	for pair := range slices.Chunk(others, 2) {
		pages[pair[0]] = pair[1]
	}
	site := serve(t, pages)
	d := fresh(t, session.Options{})
	d.site = site
	d.open(site.URL)
	return d
}

func (d *driver) open(address string) {
	d.t.Helper()
	d.act(action.Action{Type: action.Navigate, URL: address})
}

func (d *driver) act(a action.Action) action.Outcome {
	d.t.Helper()
	outcome, err := d.Act(d.t.Context(), a)
	if err != nil {
		d.t.Fatalf("%s %s: %v", a.Type, a.Target, err)
	}
	return outcome
}

func (d *driver) look() *observe.Observation {
	d.t.Helper()
	o, err := d.Observe(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	return o
}

// try runs actions, written as the members of a JSON array, by their names.
func (d *driver) try(format string, args ...any) *run.BatchResult {
	d.t.Helper()
	var actions []action.Action
	if err := json.Unmarshal(fmt.Appendf(nil, "["+format+"]", args...), &actions); err != nil {
		d.t.Fatal(err)
	}
	result, err := run.Batch(d.t.Context(), d.Session, actions, run.Options{}, time.Time{})
	if err != nil {
		d.t.Fatal(err)
	}
	return result
}

// do is try for actions that must all run.
func (d *driver) do(format string, args ...any) *run.BatchResult {
	d.t.Helper()
	result := d.try(format, args...)
	if result.Stopped != "" {
		d.t.Fatalf("%s %v\ncontrols: %s", result.Stopped, result.Failure, strings.Join(describe(d.look()), "\n"))
	}
	return result
}

func (d *driver) click(names ...string) (result *run.BatchResult) {
	d.t.Helper()
	for _, name := range names {
		result = d.do(`{"type":"click","target":%q}`, name)
	}
	return result
}

// control returns the one control whose description holds a text.
func (d *driver) control(text string) observe.Control {
	d.t.Helper()
	o := d.look()
	found := slices.DeleteFunc(slices.Clone(o.Controls), func(c observe.Control) bool { return !strings.Contains(c.Describe(), text) })
	if len(found) != 1 {
		d.t.Fatalf("%d controls hold %s:\n%s", len(found), text, strings.Join(describe(o), "\n"))
	}
	return found[0]
}

func describe(o *observe.Observation) (lines []string) {
	for _, c := range o.Controls {
		lines = append(lines, c.Describe())
	}
	return lines
}

func (d *driver) wantControls(want ...string) {
	d.t.Helper()
	same(d.t, "controls", describe(d.look()), want)
}

// wantLog checks what the pages logged since the last check.
func (d *driver) wantLog(want ...string) {
	d.t.Helper()
	same(d.t, "log", d.site.take(), want)
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// has checks that got, as it prints, holds every part.
func has(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.2000s", part, text)
		}
	}
}

func lacks(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); strings.Contains(text, part) {
			t.Errorf("%q is in: %.2000s", part, text)
		}
	}
}
