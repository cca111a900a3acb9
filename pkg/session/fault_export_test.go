package session

import (
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Backstage lets a test bring about faults behind the session's back: it
// returns the browser's and the active tab's targets, and the profile folder.
func (s *Session) Backstage() (root, tab devtools.Target, profile string) {
	s.locked(func() { tab = s.tabs.active.target })
	if s.browser.profile != nil {
		profile = s.browser.profile.dir
	}
	return s.browser.conn.Root(), tab, profile
}

// TabLost reports whether the session has learnt that its tab crashed or closed.
func (s *Session) TabLost() (lost bool) {
	s.locked(func() { lost = s.tabs.active == nil || s.tabs.active.gone != nil })
	return lost
}

// Performs reports whether there is code for a type of action.
func Performs(kind string) bool { return performers[action.Kind(kind)].do != nil }

// Freeze keeps the session from handling any event, until thaw is called.
func (s *Session) Freeze() (thaw func()) {
	s.mu.Lock()
	return s.mu.Unlock
}
