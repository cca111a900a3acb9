package session

import (
	"maps"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// Setup returns the actions that would give a new session this one's emulation and viewport and, for a
// page at an address that they may answer, its mocks.
func (s *Session) Setup(address string) (actions []action.Action) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ts := s.tabs
	if len(ts.emulation.options) > 0 {
		actions = append(actions, action.Action{Type: action.Emulate, Options: maps.Clone(ts.emulation.options)})
	}
	if ts.resized.Width == ts.width && ts.resized.Height == ts.height {
		actions = append(actions, ts.resized)
	}
	if ts.guard.isDev(address) {
		for _, m := range ts.mocks.list {
			actions = append(actions, m.written)
		}
	}
	return actions
}
