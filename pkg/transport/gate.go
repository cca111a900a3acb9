package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// gate lets one call at a time drive the browser.
type gate struct {
	mu     sync.Mutex
	holder *turn
}

type turn struct {
	tool   string
	cancel context.CancelCauseFunc
	// ending is closed once the turn has been cancelled, and left once it is over.
	ending <-chan struct{}
	left   chan struct{}
}

var errStopped = errors.New("jev_stop was called")

// enter takes the gate, or refuses as busy. It waits for a holder that is
// already ending, so a call that follows a cancellation is never refused.
func (g *gate) enter(ctx context.Context, tool string) (_ context.Context, leave func(), _ error) {
	return g.take(ctx, tool, func(holder *turn) error {
		select {
		case <-holder.ending:
			return nil
		default:
			return fmt.Errorf("the browser is busy with %s; wait for that call, or end it with jev_stop", holder.tool)
		}
	})
}

// seize cancels the holder and takes the gate. Calls that come meanwhile wait.
func (g *gate) seize(ctx context.Context, cause error) (leave func(), _ error) {
	_, leave, err := g.take(ctx, "", func(holder *turn) error {
		holder.cancel(cause)
		return nil
	})
	return leave, err
}

// tidy takes the gate once it is free, which every call's own deadline ensures.
// Calls that come meanwhile wait.
func (g *gate) tidy() (leave func()) {
	_, leave, _ = g.take(context.Background(), "", func(*turn) error { return nil }) // Nothing here can refuse.
	return leave
}

// take waits for each holder that meet lets it wait for. A turn that belongs
// to no tool is housekeeping, and counts as ending from the start.
func (g *gate) take(ctx context.Context, tool string, meet func(holder *turn) error) (context.Context, func(), error) {
	ctx, cancel := context.WithCancelCause(ctx)
	mine := &turn{tool: tool, cancel: cancel, ending: ctx.Done(), left: make(chan struct{})}
	if tool == "" {
		closed := make(chan struct{})
		close(closed)
		mine.ending = closed
	}
	for holder := g.claim(mine); holder != nil; holder = g.claim(mine) {
		err := meet(holder)
		if err == nil {
			select {
			case <-holder.left:
			case <-ctx.Done():
				err = context.Cause(ctx)
			}
		}
		if err != nil {
			cancel(err)
			return nil, nil, err
		}
	}
	return ctx, func() {
		g.mu.Lock()
		g.holder = nil
		g.mu.Unlock()
		cancel(nil)
		close(mine.left)
	}, nil
}

// claim makes t the holder, or returns the one that there is.
func (g *gate) claim(t *turn) *turn {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holder != nil {
		return g.holder
	}
	g.holder = t
	return nil
}
