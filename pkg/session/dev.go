package session

import (
	"fmt"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// isDev reports whether an address or a document's origin is one of the user's own.
// A document with no origin, such as a sandboxed frame's, never is.
func (g *guard) isDev(address string) bool {
	return g.dev != nil && origin.Of(address) != "" && g.dev.Allows(address)
}

// isLocal reports whether an address is the user's own, or on their machine.
func (g *guard) isLocal(address string) bool { return g.isDev(address) || origin.IsLoopback(address) }

// needDev refuses what works only on the user's own origins, unless at is one.
func (g *guard) needDev(what, at string) error {
	if g.isDev(at) {
		return nil
	}
	return fmt.Errorf("%w: %s", action.ErrRefused, notDev(what, at))
}

func notDev(what, at string) string {
	place := origin.Of(at)
	if place == "" {
		place = "a page with no origin"
	}
	return what + " works only on the origins in the setting devOrigins, and " + place + " is not one"
}
