package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

// View is the live view of all a server's sessions. It has its own lock, so it answers during a run.
type View struct {
	sessions func() []stream.Session

	mu       sync.Mutex
	interval time.Duration
	live     *stream.Viewer
}

// SetInterval says how often the logs are refreshed.
func (v *View) SetInterval(ms int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.interval = time.Duration(ms) * time.Millisecond
	if v.live != nil {
		v.live.SetInterval(v.interval)
	}
}

// prefer is SetInterval for a view that is not being served.
func (v *View) prefer(ms int) {
	if v.URL(DefaultSession) == "" {
		v.SetInterval(ms)
	}
}

// Start serves the view, unless it is being served already.
func (v *View) Start() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.live == nil {
		v.live, err = stream.StartSessions(v.sessions, v.interval)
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

// URL returns the address of a session's view, or "" if the view is not being served.
// A session that has had no browser has no view of its own, and gets the first.
func (v *View) URL(session string) string {
	hasOwn := slices.ContainsFunc(v.sessions(), func(s stream.Session) bool { return s.Name == session })
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.live == nil:
		return ""
	case session == DefaultSession || !hasOwn:
		return v.live.URL()
	}
	return v.live.SessionURL(session)
}

// viewable lists the sessions that have had a browser, the default one first.
func (all *Sessions) viewable() (list []stream.Session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range all.known {
		src := s.source.Load()
		switch {
		case src == nil:
		case s.Name == DefaultSession:
			list = slices.Insert(list, 0, stream.Session{Name: s.Name, Source: src})
		default:
			list = append(list, stream.Session{Name: s.Name, Source: src})
		}
	}
	return list
}

// show has the live view follow the session's open browser.
func (s *Session) show(b *session.Session) {
	hide := s.Redactor.String
	s.source.Store(&stream.Source{
		Feed: &s.Feed, Redact: hide, Watch: b.Watch, Screenshot: b.Screenshot,
		Page: func() (url, title string) {
			state := b.State()
			return hide(state.URL), hide(state.Title)
		},
		Logs: func(afterID int) []session.LogEntry {
			entries, _ := b.Logs(afterID)
			return entries
		},
		Condition: func() (c stream.Condition) {
			switch state := b.State(); {
			case b.Err() != nil:
				c.Lost = "The browser was lost."
			case state.Crashed:
				c.Lost = "The page has crashed."
			case state.Dialog != nil:
				c.Dialog = fmt.Sprintf("%s: %s", state.Dialog.Kind, cmp.Or(textkit.Cut(hide(state.Dialog.Message), 1000), "(no message)"))
			}
			return c
		},
	})
}

// showClosed has the live view let go of the session's browser, which is about to be closed for a reason.
func (s *Session) showClosed(b *session.Session, why string) {
	c := stream.Condition{Closed: "The session has no browser, because " + why + "."}
	if b.Err() != nil {
		c.Lost = "The browser was lost."
	}
	gone := errors.New(why)
	s.source.Store(&stream.Source{
		Feed: &s.Feed, Redact: s.Redactor.String,
		Watch:      func(context.Context, func([]byte)) error { return gone },
		Screenshot: func(context.Context) ([]byte, error) { return nil, gone },
		Page:       func() (url, title string) { return "", "" },
		Logs:       func(int) []session.LogEntry { return nil },
		Condition:  func() stream.Condition { return c },
	})
}
