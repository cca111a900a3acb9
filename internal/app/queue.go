package app

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// maxQueued is how many calls a session holds, the one at work included.
	maxQueued = 32
	// maxParked is how long a turn is kept for a call that is to come back.
	maxParked = 30 * time.Second
)

// queue gives a session to one call at a time, in order of arrival.
type queue struct {
	mu sync.Mutex
	// turns has the one at work first.
	turns []*Turn
}

// Turn is a place in a session's queue. Leave it, whether or not it came.
type Turn struct {
	queue *queue
	tool  string
	// cancel is nil for housekeeping, which is brief and always runs.
	cancel  context.CancelCauseFunc
	stopped bool
	ready   chan struct{}
	// key and parked are set while the turn is kept for a call that is to come back.
	key    string
	parked *time.Timer
}

// join puts a call at the back or, if a turn is parked under key, in its place.
// The context that it returns ends if the session is stopped.
func (q *queue) join(ctx context.Context, tool, key string) (context.Context, *Turn, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	back := key != "" && len(q.turns) > 0 && q.turns[0].key == key
	if len(q.turns) >= maxQueued && !back {
		return nil, nil, fmt.Errorf("the session already has %d calls waiting; wait for those, or end them with jev_stop", maxQueued)
	}
	t := &Turn{queue: q, tool: tool, ready: make(chan struct{})}
	ctx, t.cancel = context.WithCancelCause(ctx)
	if back {
		q.turns = slices.Insert(q.turns, 1, t)
		q.remove(q.turns[0])
	} else {
		q.add(t)
	}
	return ctx, t, nil
}

// take returns a turn for housekeeping. If cause is not nil, it first cancels
// every call in the queue with it.
func (q *queue) take(cause error) *Turn {
	t := &Turn{queue: q, tool: "closing its browser", ready: make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, other := range slices.Clone(q.turns) {
		switch {
		case cause == nil || other.cancel == nil:
		case other.parked != nil:
			q.remove(other)
		default:
			other.stopped = true
			other.cancel(cause)
		}
	}
	q.add(t)
	return t
}

func (q *queue) add(t *Turn) {
	q.turns = append(q.turns, t)
	if len(q.turns) == 1 {
		close(t.ready)
	}
}

func (q *queue) remove(t *Turn) {
	at := slices.Index(q.turns, t)
	if at < 0 {
		return
	}
	q.turns = slices.Delete(q.turns, at, at+1)
	if at == 0 && len(q.turns) > 0 {
		close(q.turns[0].ready)
	}
	if t.parked != nil {
		t.parked.Stop()
	}
	if t.cancel != nil {
		t.cancel(nil)
	}
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.turns)
}

// Wait waits for the turn until a deadline. If it does not come, busy names what is at work.
func (t *Turn) Wait(ctx context.Context, deadline time.Time) (busy string, err error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-t.ready:
	case <-ctx.Done():
	case <-timer.C:
	}
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	if first := t.queue.turns[0]; first != t {
		busy = first.tool
	}
	return busy, context.Cause(ctx)
}

// Await waits for a turn for housekeeping. It comes, as every call has a deadline.
func (t *Turn) Await() { <-t.ready }

// Leave gives up the turn.
func (t *Turn) Leave() {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.queue.remove(t)
}

// Park is Leave for a call that will come back under key. Others wait for it, for
// up to maxParked, since a client that gives up between rounds does not say so.
func (t *Turn) Park(key string) {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	if t.stopped {
		t.queue.remove(t)
		return
	}
	t.key, t.parked = key, time.AfterFunc(maxParked, t.Leave)
}
