package session_test

import (
	"errors"
	"log"
	"sync"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// shelf holds the running browsers that no test is using, by their path.
// Starting and ending a browser costs more than most tests do.
type shelf struct {
	mu       sync.Mutex
	browsers map[string][]*session.Browser
}

var spares = shelf{browsers: map[string][]*session.Browser{}}

func TestMain(m *testing.M) {
	m.Run()
	err := spares.close()
	if err != nil {
		log.Fatal(err)
	}
}

// take returns nil if no browser is spare.
func (s *shelf) take(path string) *session.Browser {
	s.mu.Lock()
	defer s.mu.Unlock()
	browsers := s.browsers[path]
	if len(browsers) == 0 {
		return nil
	}
	s.browsers[path] = browsers[1:]
	return browsers[0]
}

func (s *shelf) put(path string, b *session.Browser) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.browsers[path] = append(s.browsers[path], b)
}

func (s *shelf) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, browsers := range s.browsers {
		for _, b := range browsers {
			err = errors.Join(err, b.Close())
		}
	}
	return err
}

// borrow gives a test sole use of a browser, which earlier tests may have used.
// The test must close its sessions, as enter and join do.
func borrow(t testing.TB, path string) *session.Browser {
	t.Helper()
	path, err := browserfind.Find(path)
	noError(t, err)
	b := spares.take(path)
	if b == nil {
		b, err = session.Launch(t.Context(), session.BrowserOptions{Path: path, Args: testkit.BrowserArgs})
		noError(t, err)
	}
	t.Cleanup(func() {
		if t.Failed() || b.Err() != nil {
			noError(t, b.Close())
			return
		}
		spares.put(path, b)
	})
	return b
}

// join opens a session in b.
func join(t testing.TB, b *session.Browser, opts session.Options) *driver {
	t.Helper()
	s, err := b.NewSession(t.Context(), opts)
	noError(t, err)
	t.Cleanup(func() { noError(t, s.Close()) })
	return &driver{Session: s, t: t}
}

// fresh opens a session in a borrowed browser. A test of the browser's own
// options, profile or processes uses start.
func fresh(t testing.TB, opts session.Options) *driver {
	t.Helper()
	return join(t, borrow(t, testkit.BrowserPath()), opts)
}
