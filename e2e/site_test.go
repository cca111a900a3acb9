package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const password = "c0rrect h0rse&<staple>"

// site is a small application that records what reached it.
type site struct {
	url string
	// stalled gets a value whenever a request for /stall arrives. It is never answered.
	stalled chan struct{}

	mu     sync.Mutex
	events []string
}

func newSite(t *testing.T) *site {
	s := &site{stalled: make(chan struct{}, 16)}
	over := make(chan struct{})
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata/site")))
	mux.HandleFunc("/step/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		s.record("step %d", n)
		fmt.Fprintf(w, `<!doctype html><title>Step %d</title><h1>This is step %d.</h1><a href="/step/%d">Next</a>`, n, n, n+1)
	})
	mux.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") != password {
			http.Error(w, "Wrong password", http.StatusForbidden)
			return
		}
		s.record("signed in %s", r.FormValue("email"))
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("email")})
		http.Redirect(w, r, r.FormValue("next")+"?"+url.Values{"debug": {password}}.Encode(), http.StatusSeeOther)
	})
	mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><p>You are %[1]s</p><a href="/meet?as=%[1]s">Meet</a><script>console.log("hello %[1]s")</script>`, userOf(r))
	})
	// A request for /meet is answered only while another is open.
	waiting, joining := make(chan string), make(chan string)
	mux.HandleFunc("/meet", func(w http.ResponseWriter, r *http.Request) {
		var other string
		select {
		case waiting <- userOf(r):
			other = <-joining
		case other = <-waiting:
			joining <- userOf(r)
		case <-r.Context().Done():
			return
		}
		s.record("%s met %s", userOf(r), other)
		fmt.Fprintf(w, "<!doctype html><p>%s met %s", userOf(r), other)
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>Hello %[1]s</title><p>Your password is %[1]s</p><a href="/step/1">Continue as %[1]s</a>
			<script>console.error(document.title)</script>`, html.EscapeString(r.FormValue("debug")))
	})
	mux.HandleFunc("POST /profile", func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("cv")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.record("profile %s, %s, %s=%s, width %s", r.FormValue("name"), r.FormValue("country"), header.Filename, must(io.ReadAll(file)), r.FormValue("width"))
	})
	mux.HandleFunc("/record", func(w http.ResponseWriter, r *http.Request) {
		s.record("%s", r.FormValue("what"))
		fmt.Fprint(w, "<!doctype html><title>Recorded</title><p>Recorded.")
	})
	mux.HandleFunc("POST /invalid", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"postcode":"must have five digits"}`, http.StatusUnprocessableEntity)
	})
	mux.HandleFunc("POST /stock", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":"no <b>stock</b> service"}`, http.StatusInternalServerError)
	})
	mux.HandleFunc("/huge", hugePage)
	mux.HandleFunc("/stall", func(_ http.ResponseWriter, r *http.Request) {
		s.stalled <- struct{}{}
		select {
		case <-r.Context().Done():
		case <-over:
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() { close(over); server.Close() })
	s.url = server.URL
	return s
}

func userOf(r *http.Request) string {
	cookie, err := r.Cookie("user")
	if err != nil {
		return "nobody"
	}
	return cookie.Value
}

// hugePage has a select of 1,000 options, a button, and 5,000 rows of seven
// elements each. One link has an address of 100 KB.
func hugePage(w http.ResponseWriter, _ *http.Request) {
	var b strings.Builder
	b.WriteString(`<!doctype html><title>Reports</title><form action="/record"><label>Product <select name="what">`)
	for i := range 1000 {
		fmt.Fprintf(&b, "<option>Product %d", i)
	}
	fmt.Fprintf(&b, `</select></label> <button>Continue</button></form><a href="/record?what=%s">Archive</a><table style="table-layout: fixed; width: 100%%">`, strings.Repeat("x", 100_000))
	for i := range 5000 {
		fmt.Fprintf(&b, `<tr><td><a href="/record?what=report+%d">Report %[1]d</a><td><b>Owner%[1]d</b><td><i>%d pages</i>`, i, i*3)
	}
	_, _ = io.WriteString(w, b.String())
}

func (s *site) record(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, fmt.Sprintf(format, args...))
}

// saw requires that exactly these things reached the site.
func (s *site) saw(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.events, want) {
		t.Errorf("the site saw %q, want %q", s.events, want)
	}
}

// open returns the arguments of a run that only opens a page.
func (s *site) open(path string) obj {
	return obj{"plan": []obj{{"type": "navigate", "url": s.url + path}}}
}

// walk returns the arguments of a run that takes n clicks on Next.
func (s *site) walk(n int) obj {
	return obj{"goal": "Click Next until the last step", "url": s.url + "/step/0", "verify": []string{fmt.Sprintf("text-contains:is step %d.", n)}, "maxSteps": 60}
}

func steps(last int) (events []string) {
	for n := range last + 1 {
		events = append(events, fmt.Sprint("step ", n))
	}
	return events
}

func click(target string) obj { return obj{"type": "click", "target": target} }

func fill(target string, text any) obj { return obj{"type": "type", "target": target, "text": text} }
