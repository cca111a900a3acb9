package app

import (
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

// View is a workspace's live view. It has its own lock, so it answers during a run.
type View struct {
	Feed stream.Feed

	mu sync.Mutex
	// source is nil while no browser is open.
	source   *stream.Source
	interval time.Duration
	live     *stream.Viewer
}

func (v *View) attach(s *session.Session, redactor *redact.Redactor) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.source = &stream.Source{
		Feed: &v.Feed, Watch: s.Watch, Screenshot: s.Screenshot,
		Page: func() (url, title string) {
			state := s.State()
			return redactor.String(state.URL), redactor.String(state.Title)
		},
		Logs: func(afterID int) []session.LogEntry {
			entries, _ := s.Logs(afterID)
			return entries
		},
	}
}

// detach ends the view, after which its browser may be closed.
func (v *View) detach() {
	v.mu.Lock()
	v.source = nil
	v.mu.Unlock()
	v.Stop()
}

// SetInterval says how often the address and the logs are refreshed.
func (v *View) SetInterval(ms int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.interval = time.Duration(ms) * time.Millisecond
	if v.live != nil {
		v.live.SetInterval(v.interval)
	}
}

// Start serves the view, if a browser is open and it is not being served already.
func (v *View) Start() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.live == nil && v.source != nil {
		v.live, err = stream.Start(*v.source, v.interval)
	}
	return err
}

// Stop disconnects every viewer.
func (v *View) Stop() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.live != nil {
		_ = v.live.Close() // Its listener is gone either way.
		v.live = nil
	}
}

// URL returns the view's address, or "" if it is not being served.
func (v *View) URL() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.live == nil {
		return ""
	}
	return v.live.URL()
}
