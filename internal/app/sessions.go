package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	// DefaultSession is the session of a call that names none.
	DefaultSession = "default"
	maxOpen        = 8
	// maxCalls, in all sessions, leaves some of the stdio transport's workers free for jev_stop.
	maxCalls = 90
	// maxKnown is how many sessions are remembered, with why their browsers closed.
	maxKnown = 64
)

// Sessions holds a server's sessions by name. It is safe for concurrent use.
type Sessions struct {
	// Redactor is shared, since a page of one session may show what was typed in another.
	Redactor *redact.Redactor
	// IdleLimit is how long a session's browser stays open with no call.
	IdleLimit time.Duration
	View      *View

	log      *slog.Logger
	browsers *Browsers
	mu       sync.Mutex
	// known is in order of first use.
	known  []*Session
	closed bool
}

// NewSessions starts nothing and writes nothing. Close it when done.
func NewSessions(log *slog.Logger) *Sessions {
	all := &Sessions{Redactor: redact.New(), IdleLimit: 30 * time.Minute, log: log, browsers: NewBrowsers()}
	all.View = &View{sessions: all.viewable}
	return all
}

// Arrival is a call that wants a session.
type Arrival struct {
	Tool, Session string
	// Token is that of a stopped run. It finds its session, if none is named.
	Token string
}

// Join puts a call in its session's queue, and does not wait. The context that
// it returns ends if the session is stopped.
func (all *Sessions) Join(ctx context.Context, a Arrival) (context.Context, *Session, *Turn, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s, err := all.find(a)
	if err != nil {
		return nil, nil, nil, err
	}
	calls := 0
	for _, other := range all.known {
		calls += other.queue.length()
	}
	if calls >= maxCalls {
		return nil, nil, nil, fmt.Errorf("the server already has %d calls waiting; wait for those, or end them with jev_stop", maxCalls)
	}
	ctx, turn, err := s.queue.join(ctx, a.Tool, a.Token)
	return ctx, s, turn, err
}

// Stop cancels a session's calls with cause, and puts the caller first in its queue.
func (all *Sessions) Stop(name string, cause error) (*Session, *Turn, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s, err := all.find(Arrival{Session: name})
	if err != nil {
		return nil, nil, err
	}
	return s, s.queue.take(cause), nil
}

func (all *Sessions) find(a Arrival) (*Session, error) {
	name := strings.TrimSpace(a.Session)
	switch {
	case all.closed:
		return nil, errShutdown
	case name != "" && !textkit.IsName(name):
		return nil, fmt.Errorf("session: %.70q %s; %s", name, textkit.NameRule, all.listOpen())
	}
	for _, s := range all.known {
		_, its := s.Stopped.fate(a.Token)
		if its && name != "" && name != s.Name {
			return nil, fmt.Errorf("resume: the token belongs to the session %s, not %s", s.Name, name)
		}
		if its {
			return s, nil
		}
	}
	name = cmp.Or(name, DefaultSession)
	if i := slices.IndexFunc(all.known, func(s *Session) bool { return s.Name == name }); i >= 0 {
		return all.known[i], nil
	}
	unused := slices.IndexFunc(all.known, func(s *Session) bool { return s.queue.length() == 0 && s.Browser() == nil })
	if len(all.known) >= maxKnown && unused >= 0 {
		all.known = slices.Delete(all.known, unused, unused+1)
	}
	s := &Session{Workspace: NewWorkspace(all.browsers, all.Redactor, nil), Name: name, all: all}
	all.known = append(all.known, s)
	return s, nil
}

// admit reserves a place for a session's browser, until the function that it returns is called.
func (all *Sessions) admit(s *Session) (opened func(), _ error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.open()) >= maxOpen {
		return nil, fmt.Errorf("session: %s cannot be opened, as the most is %d; %s. Use one of those, or end one with jev_stop", s.Name, maxOpen, all.listOpen())
	}
	s.opening = true
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		s.opening = false
	}, nil
}

// Open returns the names of the sessions that have a browser.
func (all *Sessions) Open() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.open()
}

func (all *Sessions) open() (names []string) {
	for _, s := range all.known {
		if b := s.Browser(); s.opening || b != nil && b.Err() == nil {
			names = append(names, s.Name)
		}
	}
	return names
}

func (all *Sessions) listOpen() string {
	return "open sessions: " + cmp.Or(strings.Join(all.open(), ", "), "none")
}

var errShutdown = errors.New("the server is shutting down")

// Close ends every call, finishes the videos and closes the browsers.
func (all *Sessions) Close() {
	all.mu.Lock()
	all.closed = true
	all.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range all.known {
		closing.Go(func() {
			turn := s.queue.take(errShutdown)
			defer turn.Leave()
			turn.Await()
			s.Shut(errShutdown.Error())
		})
	}
	closing.Wait()
	all.View.Stop()
	all.browsers.Close()
}
