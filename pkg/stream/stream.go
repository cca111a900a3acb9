// Package stream serves a live view of a run to the user's own browser: the
// page as it moves, the goal, each step with its probability, and the logs.
//
// It does no work while nobody watches, and a slow viewer loses frames instead
// of slowing the run. It shows text as it is given, so redact that first.
package stream

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strconv"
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

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

//go:embed page
var page embed.FS

// Source is what a Viewer shows. Every field is required, and each function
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
}

// Viewer is a running live view.
type Viewer struct {
	src         Source
	port, token string
	interval    atomic.Int64
	camera      camera
	server      *http.Server
	cancel      context.CancelFunc

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Start serves the view on a free port of 127.0.0.1, behind a random token.
// Pictures and steps are sent as they come; the address and the logs are
// refreshed at each interval.
func Start(src Source, interval time.Duration) (*Viewer, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the live viewer: %w", err)
	}
	v := &Viewer{src: src, token: rand.Text(), cancel: cancel, camera: camera{watch: src.Watch}}
	_, v.port, _ = net.SplitHostPort(listener.Addr().String())
	v.SetInterval(interval)

	files, _ := fs.Sub(page, "page") // the name is valid
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("GET /events", v.events)
	routes.HandleFunc("GET /screenshot", v.screenshot)
	routes.HandleFunc("GET /logs", v.logs)
	v.server = &http.Server{
		Handler:           v.guard(http.StripPrefix("/"+v.token, routes)),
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

// SetInterval changes how often the address and the logs are refreshed, within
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

func (v *Viewer) screenshot(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), answerLimit)
	defer cancel()
	png, err := v.src.Screenshot(ctx)
	if err != nil {
		http.Error(w, "the page cannot be pictured just now", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(png)
}

func (v *Viewer) logs(w http.ResponseWriter, r *http.Request) {
	afterID, _ := strconv.Atoi(r.FormValue("afterId"))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct {
		Logs []session.LogEntry `json:"logs"`
	}{append([]session.LogEntry{}, v.src.Logs(afterID)...)})
}
