package transport

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// browser is an open session and its folder of files.
type browser struct {
	*session.Session
	folder *files.Folder
	// settings are those that it was opened with.
	settings config.Settings
	redact   func(string) string
	// told is the last log entry that a result has accounted for.
	told int
}

const openOnly = `{"plan":[{"type":"navigate","url":"https://…"}]}`

var errNoBrowser = errors.New("no browser is open; start one with jev_run, as in " + openOnly)

// drive takes the gate for a call that uses the browser, and reads the
// settings. A browser that can no longer be used is closed first.
func (s *toolServer) drive(ctx context.Context, c *call) (_ context.Context, done func(), _ error) {
	ctx, leave, err := s.gate.enter(ctx, c.request.Params.Name)
	if err != nil {
		return nil, nil, err
	}
	if err := s.configure(c); err != nil {
		leave()
		return nil, nil, err
	}
	switch b := s.browser.Load(); {
	case b == nil:
	case b.Err() != nil:
		s.gone = "the browser was lost"
		s.shut(s.gone)
	case !sameGuards(b.settings, c.settings):
		s.gone = "the browser was closed because its settings changed"
		s.shut(s.gone)
	}
	return ctx, func() { s.restartIdle(); leave() }, nil
}

// sameGuards reports whether a browser opened under a may go on under b.
func sameGuards(a, b config.Settings) bool {
	return reflect.DeepEqual([]any{a.AllowedOrigins, a.ResourceOrigins, a.Browser}, []any{b.AllowedOrigins, b.ResourceOrigins, b.Browser})
}

// opened returns the open browser, or says why there is none.
func (s *toolServer) opened() (*browser, error) {
	if b := s.browser.Load(); b != nil {
		return b, nil
	}
	if s.gone != "" {
		return nil, fmt.Errorf("%s, with its pages and cookies; %w", s.gone, errNoBrowser)
	}
	return nil, errNoBrowser
}

// open returns the open browser, or starts one. The error wraps
// browserfind.ErrPending if the call's time ran out while one was being fetched.
func (s *toolServer) open(ctx context.Context, c *call, settings config.Settings) (*browser, error) {
	if b := s.browser.Load(); b != nil {
		return b, nil
	}
	opts := settings.SessionOptions()
	opts.Redact = s.redactor.String
	if opts.Browser.CDPURL == "" {
		wait, cancel := context.WithDeadline(ctx, c.pauseAt())
		defer cancel()
		var err error
		opts.Browser.Path, err = s.finder.Find(wait, settings.BrowserRequest(), func(p browserfind.Progress) { c.report(p.String()) })
		if err != nil {
			return nil, err
		}
	}
	b := &browser{folder: files.NewFolder(settings.OutputDir), settings: settings, redact: s.redactor.String}
	var err error
	if settings.RecordVideo {
		opts.VideoDir, err = b.folder.VideoDir()
		c.unsaved(err)
	}
	// Starting may outlast a small budget: a start cut short would never end.
	start, cancel := context.WithTimeout(ctx, 45*time.Second)
	defer cancel()
	if b.Session, err = session.Open(start, opts); err != nil {
		return nil, errors.Join(err, b.folder.Close())
	}
	s.browser.Store(b)
	if s.gone != "" {
		c.notes = append(c.notes, fmt.Sprintf("This is a new browser: %s, with its pages and cookies.", s.gone))
		s.gone = ""
	}
	s.viewer.attach(c, b, s.redactor)
	return b, nil
}

// shut voids the stopped run, and closes and returns the browser, if any.
func (s *toolServer) shut(why string) *browser {
	s.void(why)
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
	b := s.browser.Swap(nil)
	if b == nil {
		return nil
	}
	s.viewer.detach()
	if err := errors.Join(b.Close(), b.folder.Close()); err != nil {
		s.log.Warn("closing the browser", "error", s.redactor.String(err.Error()))
	}
	return b
}

// restartIdle closes the browser if no other call uses it in time.
func (s *toolServer) restartIdle() {
	if s.idle != nil {
		s.idle.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(s.idleLimit, func() {
		leave := s.gate.tidy()
		defer leave()
		if why := fmt.Sprintf("the browser was closed after %g idle minutes", s.idleLimit.Minutes()); s.idle == timer && s.shut(why) != nil {
			s.gone = why
		}
	})
	s.idle = timer
}

// unsaved notes, once, that a file could not be written. That never fails a call.
func (c *call) unsaved(err error) {
	if c.saveErr == nil {
		c.saveErr = err
	}
}

// remarks returns all that a result should mention beside its own notes.
func (c *call) remarks(b *browser, notes []string) []string {
	all := c.notes
	if c.saveErr != nil {
		all = append(all, "Files were not saved: "+c.saveErr.Error())
	}
	if problems := b.problems(); problems != "" {
		all = append(all, problems)
	}
	return append(all, notes...)
}
