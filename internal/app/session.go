package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

// Session is a workspace that a server keeps between calls. Its methods are for
// the call whose turn it is, unless they say otherwise.
type Session struct {
	*Workspace
	Name    string
	Stopped Stopped
	// Told says which effects the results have accounted for.
	Told receipt.Cursor
	// LastFiles are those of the last run or batch. Any call may load them.
	LastFiles atomic.Pointer[LastFiles]
	// Login names the saved login that the open browser started from, if any.
	Login string
	// LastRead is the last page that was rendered, to be paged through.
	LastRead outline.Cache
	// Feed holds its runs for the live view.
	Feed stream.Feed

	all    *Sessions
	queue  queue
	memory run.Memory
	// source is what the live view shows of it. It is nil until it has had a browser.
	source atomic.Pointer[stream.Source]
	// batches is the trace of the batches since the last run, if there were any.
	batches *Trace
	// shown holds what each client has been shown of the page.
	shown map[string]*outline.Shown
	// guards are the settings that a browser cannot change once it is open.
	guards []any
	// gone says why the last browser went away, until a caller is told.
	gone string
	idle *time.Timer

	// These are guarded by the lock of all. drives counts the calls that drove the
	// session, and seen holds that count as of each client's last call.
	opening bool
	drives  int
	seen    map[string]int
}

// LastFiles holds paths, each of which may be empty.
type LastFiles struct{ TracePath, PlanPath, ArtifactPath string }

// Shown returns what a client has been shown of the page. One that is forgotten is shown it whole.
func (s *Session) Shown(client string) *outline.Shown {
	const mostClients = 8
	if s.shown[client] == nil {
		if s.shown == nil || len(s.shown) == mostClients {
			s.shown = map[string]*outline.Shown{}
		}
		s.shown[client] = new(outline.Shown)
	}
	return s.shown[client]
}

// Visit notes a client's call, at any time, and reports whether another client has
// driven the session since this one's last. A newcomer hears only of an open browser.
func (s *Session) Visit(client string, drives bool) (surprised bool) {
	const mostClients = 1000
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	seen, known := s.seen[client]
	surprised = seen < s.drives && (known || s.Browser() != nil)
	if drives {
		s.drives++
	}
	if s.seen == nil || len(s.seen) == mostClients {
		s.seen = map[string]int{}
	}
	s.seen[client] = s.drives
	return surprised
}

// Refresh closes a browser that was lost, or that may not go on under the settings.
func (s *Session) Refresh(settings config.Settings) {
	guards := []any{settings.AllowedOrigins, settings.ResourceOrigins, settings.OwnOrigins(), settings.Browser}
	switch b := s.Browser(); {
	case b == nil:
	case b.Err() != nil:
		s.lose("the browser was lost")
	case !reflect.DeepEqual(guards, s.guards):
		s.lose("the browser was closed because its settings changed")
	}
	s.guards = guards
}

func (s *Session) lose(why string) {
	if s.Shut(why) != nil {
		s.gone = why
	}
}

// Gone says why the session's last browser went away unasked, or returns "".
func (s *Session) Gone() string { return s.gone }

// Start opens the session's browser, and returns what the caller should hear of
// that. A download is waited for until pauseAt, after which the error wraps
// browserfind.ErrPending.
func (s *Session) Start(ctx context.Context, settings config.Settings, pauseAt time.Time, report func(string)) (notes []string, _ error) {
	opened, err := s.all.admit(s)
	if err != nil {
		return nil, err
	}
	defer opened()
	finding, cancel := context.WithDeadline(ctx, pauseAt)
	defer cancel()
	opts, err := s.browsers.Options(finding, settings, func(p browserfind.Progress) { report(p.String()) })
	if err != nil {
		return nil, err
	}
	s.Folder = files.NewFolder(settings.OutputDir)
	if settings.RecordVideo {
		opts.VideoDir, err = s.Folder.VideoDir()
	}
	if err != nil {
		notes = append(notes, Unsaved(err))
	}
	// Starting may outlast a small budget: a start cut short would never end.
	ctx, cancel = context.WithTimeout(ctx, 45*time.Second)
	defer cancel()
	if err := s.Open(ctx, opts); err != nil {
		return nil, errors.Join(err, s.Folder.Close())
	}
	if s.gone != "" {
		notes = append(notes, fmt.Sprintf("This is a new browser: %s, with its pages and cookies.", s.gone))
	}
	s.gone = ""
	s.show(s.Browser())
	view := s.all.View
	view.prefer(settings.Stream.IntervalMS)
	if !settings.Stream.Enabled {
		return notes, nil
	}
	if err := view.Start(); err != nil {
		return append(notes, "The live view did not start: "+err.Error()), nil
	}
	return append(notes, "Live view: "+view.URL(s.Name)), nil
}

// Unsaved is the note for a file that could not be written, which never fails a call.
func Unsaved(err error) string { return "Files were not saved: " + err.Error() }

// RunOptions are what the session's runs and batches have in common.
func (s *Session) RunOptions(settings config.Settings) run.Options {
	opts := run.Options{
		NoReview: !settings.Review, Secrets: settings.RunSecrets(), Allowed: settings.AllowedOrigins,
		Redactor: s.Redactor, Memory: &s.memory,
	}
	if settings.StepPictures {
		opts.SaveFrame = s.Folder.SaveFrame
	}
	return opts
}

// Shut voids the stopped run, and closes and returns the browser, if any.
func (s *Session) Shut(why string) *session.Session {
	s.Stopped.Void(why)
	s.endBatches()
	s.stopIdle()
	s.gone, s.Login, s.Told, s.LastRead, s.shown = "", "", receipt.Cursor{}, outline.Cache{}, nil
	s.LastFiles.Store(nil)
	b := s.Browser()
	if b == nil {
		return nil
	}
	s.showClosed(b, why)
	if err := errors.Join(s.Close(), s.Folder.Close()); err != nil {
		s.all.log.Warn("closing the browser", "error", s.Redactor.String(err.Error()))
	}
	return b
}

// Rest begins the idle time, after which the browser is closed unless another call has used it.
func (s *Session) Rest() {
	s.stopIdle()
	if s.Browser() == nil && s.Stopped.Job() == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(s.all.IdleLimit, func() {
		turn := s.queue.take(nil)
		defer turn.Leave()
		turn.Await()
		if s.idle == timer {
			s.lose(fmt.Sprintf("the browser was closed after %g idle minutes", s.all.IdleLimit.Minutes()))
		}
	})
	s.idle = timer
}

func (s *Session) stopIdle() {
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
}
