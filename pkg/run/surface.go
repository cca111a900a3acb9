package run

import (
	"context"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Surface is what a run drives: a browser session, a native window, or your
// own. A run calls one method at a time.
//
// A surface that also has the method
//
//	Matches(ctx context.Context, selector string) (bool, error)
//
// supports selector checks, and targets of the form "css:SELECTOR" if it also has
//
//	ObserveMatching(ctx context.Context, selectors ...string) (*observe.Observation, error)
//
// One that has
//
//	Screenshot(ctx context.Context) (png []byte, err error)
//
// gets pictures in its trace. Screenshot may be called beside the other methods. One that has
//
//	Effects(afterID int) (effects []observe.Effect, lastID int)
//	AwaitEffects(ctx context.Context, ids []int, deadline time.Time) error
//
// gets receipts, request and no-errors checks, and verdicts that wait for its writes. One that has
//
//	Seek(ctx context.Context, deadline time.Time, found func(*observe.Observation) bool) (limit string, err error)
//
// is asked to scroll to a target that it has not drawn. One that has
//
//	Film() (stop func())
//	ConsoleLines(afterID int) []observe.Effect
//
// gets a picture and the console's lines with each step of its trace. With
//
//	LastFrame() <-chan action.Frame
//
// as well, a run whose options leave out the final screenshot ends its trace on that frame.
// One that is a [verify.Scripter] supports js checks.
type Surface interface {
	// Observe reads the whole surface as it is now.
	Observe(ctx context.Context) (*observe.Observation, error)
	// Act does a once, and returns when the work that it caused has settled.
	// A wait with no duration lasts until the surface changes, or about a second.
	Act(ctx context.Context, a action.Action) (action.Outcome, error)
}
