package session

import "github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"

// Backstage lets a test bring about faults behind the session's back: it
// returns the browser's and the active tab's targets, and the profile folder.
func (s *Session) Backstage() (root, tab devtools.Target, profile string) {
	s.locked(func() { tab = s.active.target })
	if s.b.profile != nil {
		profile = s.b.profile.dir
	}
	return s.b.root, tab, profile
}

// TabLost reports whether the session has learnt that its tab crashed or closed.
func (s *Session) TabLost() (lost bool) {
	s.locked(func() { lost = s.active == nil || s.active.gone != nil })
	return lost
}
