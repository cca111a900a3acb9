package desktop

import (
	"context"
	"errors"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

const (
	// quietTime outlasts the 100 ms for which toolkits show a key as pressed.
	quietTime   = 150 * time.Millisecond
	settleLimit = 3 * time.Second
	// changeLimit is how long a wait with no duration lasts if nothing happens.
	changeLimit = time.Second
)

// settle waits until the application answers and has sent no event for
// quietTime. It reports false if the events did not stop within settleLimit.
func (b *busBackend) settle(ctx context.Context) (bool, error) {
	// A toolkit replies to an action before it carries it out.
	if err := b.catchUp(ctx); err != nil {
		return false, err
	}
	for limit := time.Now().Add(settleLimit); time.Now().Before(limit); {
		changed, err := wait(ctx, b.bus.events, quietTime)
		if err != nil {
			return false, err
		}
		if changed {
			continue
		}
		// An application that is busy is silent too.
		if err := b.catchUp(ctx); err != nil {
			return false, err
		}
		if len(b.bus.events) == 0 {
			return true, nil
		}
	}
	return false, nil
}

// catchUp returns once the application's main loop has done what was due. That
// takes two calls, as the first may be served ahead of a timer in the same turn.
func (b *busBackend) catchUp(ctx context.Context) error {
	for range 2 {
		if _, err := call[role](ctx, b.bus, b.root, "Accessible.GetRole"); err != nil {
			return err
		}
	}
	return nil
}

// wait lasts for limit or until an event, which it reports. Nil has no events.
func wait(ctx context.Context, e events, limit time.Duration) (bool, error) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-e:
		return true, nil
	case <-timer.C:
		return false, nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return false, errors.Join(action.ErrTimeout, ctx.Err())
		}
		return false, ctx.Err()
	}
}
