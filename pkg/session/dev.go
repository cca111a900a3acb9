package session

import (
	"fmt"
	"slices"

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

// welcome gives one of the user's own origins its downloads and permissions. The lock must be held.
func (ts *tabSet) welcome(address string) {
	const mostRemembered = 1000
	at := origin.Of(address)
	if !ts.guard.isDev(at) || ts.welcomed[at] {
		return
	}
	if len(ts.welcomed) == mostRemembered {
		clear(ts.welcomed)
	}
	ts.welcomed[at] = true
	ts.stageDownloads()
	ts.grant(at, slices.Concat(clipboard, ts.emulation.permissions))
}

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
