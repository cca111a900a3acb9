// Package stream serves a live view of runs to the user's own browser. The view shows the
// page as it moves, each step with what it caused, what the run waits for, and its status.
//
// Give a run's records to a [Feed], and call [Start] to serve the view on loopback.
// The package does no work while nobody watches, and a slow viewer loses frames instead
// of slowing the run.
package stream

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const (
	maxViewers = 16
	// answerLimit bounds one write to a viewer, and one screenshot.
	answerLimit = 10 * time.Second
	// farewellLimit is how long Close lets the viewers be told of it.
	farewellLimit = 200 * time.Millisecond

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// Source is what a Viewer shows. The fields up to Feed are required, and each function
// must be safe to call beside a run.
type Source struct {
	// Watch hands over each new picture of the page until ctx ends. It runs only
	// while someone watches, and is called again if it returns early.
	Watch      func(ctx context.Context, frame func(jpeg []byte)) error
	Screenshot func(ctx context.Context) (png []byte, err error)
	Page       func() (url, title string)
	// Logs returns the entries whose id is above afterID, oldest first.
	Logs func(afterID int) []session.LogEntry
	Feed *Feed
	// Redact is applied to the page's text each time that it is drawn, so that a secret is also
	// hidden in what came before it was known. Page and Logs must redact their own results.
	Redact    func(string) string
	Condition func() Condition
}

// Condition is how a browser is doing.
type Condition struct {
	// Closed says why it was closed, and Lost why it or its page went away unasked.
	Closed, Lost string
	// Dialog describes the native dialog that holds its page.
	Dialog string
}

func (s *Source) condition() Condition {
	if s.Condition == nil {
		return Condition{}
	}
	return s.Condition()
}

// Session is one of several that a Viewer can switch between. Give it another
// Source, with the same Feed, when its browser is closed or replaced.
type Session struct {
	Name   string
	Source *Source
}

// Viewer is a running live view.
type Viewer struct {
	sessions    func() []Session
	port, token string
	interval    atomic.Int64
	viewers     atomic.Int32
	cameras     cameras
	server      *http.Server
	cancel      context.CancelFunc

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Start serves the view on a free port of 127.0.0.1, behind a random token.
// Pictures and steps are sent as they come; the logs are refreshed at each interval.
func Start(src Source, interval time.Duration) (*Viewer, error) {
	return StartSessions(func() []Session { return []Session{{Source: &src}} }, interval)
}

// StartSessions is [Start] for sessions that come and go. The first that list returns is at the view's own address.
func StartSessions(list func() []Session, interval time.Duration) (*Viewer, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the live viewer: %w", err)
	}
	v := &Viewer{sessions: list, token: rand.Text(), cancel: cancel, cameras: cameras{bySource: map[*Source]*camera{}}}
	_, v.port, _ = net.SplitHostPort(listener.Addr().String())
	v.SetInterval(interval)

	v.server = &http.Server{
		Handler:           v.guard(http.StripPrefix("/"+v.token, v.routes())),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: answerLimit,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	v.running.Go(func() { _ = v.server.Serve(listener) })
	return v, nil
}

// URL is the view's address. Beneath it are events (server-sent), screenshot
// (PNG) and logs (JSON, with an optional afterId).
func (v *Viewer) URL() string { return "http://127.0.0.1:" + v.port + "/" + v.token + "/" }

// SessionURL is the address of one session's view, with the same routes beneath it.
func (v *Viewer) SessionURL(name string) string { return "http://127.0.0.1:" + v.port + v.pathOf(name) }

func (v *Viewer) pathOf(name string) string {
	return "/" + v.token + "/s/" + url.PathEscape(name) + "/"
}

// find returns the session with a name, or the first for "". Its Source is nil if there is none.
func (v *Viewer) find(name string) Session {
	for _, s := range v.sessions() {
		if name == "" || name == s.Name {
			return s
		}
	}
	return Session{}
}

// SetInterval changes how often the logs are refreshed, within
// a quarter of a second and ten seconds.
func (v *Viewer) SetInterval(d time.Duration) {
	v.interval.Store(int64(min(max(d, 250*time.Millisecond), 10*time.Second)))
}

// Close disconnects every viewer. Once it returns the Source is no longer used.
// It is safe to call twice.
func (v *Viewer) Close() error {
	v.mu.Lock()
	v.closed = true
	v.mu.Unlock()
	v.cancel()
	farewell, cancel := context.WithTimeout(context.Background(), farewellLimit)
	defer cancel()
	_ = v.server.Shutdown(farewell) // Close ends what this leaves.
	err := v.server.Close()
	v.running.Wait()
	return err
}

// guard admits only the token, and only under a loopback name: a site that
// points its own name at 127.0.0.1 gets nothing.
func (v *Viewer) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		// Any port will do, as an SSH tunnel may change it.
		host, _, _ := net.SplitHostPort(r.Host)
		token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case host != "127.0.0.1" && host != "localhost":
			http.Error(w, "forbidden host", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(v.token)) != 1:
			http.NotFound(w, r)
		case !slash:
			http.Redirect(w, r, "/"+v.token+"/", http.StatusFound)
		case v.enter():
			defer v.running.Done()
			next.ServeHTTP(w, r)
		}
	})
}

// enter makes Close wait for a request, unless it is too late.
func (v *Viewer) enter() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed {
		v.running.Add(1)
	}
	return !v.closed
}
