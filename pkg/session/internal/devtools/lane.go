package devtools

import (
	"context"
	"maps"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"golang.org/x/sync/semaphore"
)

// A lane holds up to maxBacklog bytes, and counts overhead for each message.
const (
	maxBacklog = 64 << 20
	overhead   = 1 << 10
)

// Lane carries the events and replies of some targets, in order, on a goroutine
// of its own. Pages that flood one lane so do not hold up another.
type Lane struct {
	conn    *Conn
	onEvent func(*cdproto.Message)
	jobs    chan func()
	room    *semaphore.Weighted
	// chatter is the part of room that console messages may take.
	chatter *semaphore.Weighted
	dropped atomic.Int64
	tap     atomic.Pointer[tap]
	life    context.Context //nolint:containedctx // It is the lane's own lifetime.
	end     context.CancelFunc
	done    chan struct{}
}

// NewLane starts a lane. onEvent must not wait for a reply that comes by it.
func (c *Conn) NewLane(onEvent func(*cdproto.Message)) *Lane {
	l := &Lane{
		conn: c, onEvent: onEvent, jobs: make(chan func(), maxBacklog/overhead), done: make(chan struct{}),
		room: semaphore.NewWeighted(maxBacklog), chatter: semaphore.NewWeighted(maxBacklog / 2),
	}
	l.life, l.end = context.WithCancel(context.Background())
	go func() {
		defer close(l.done)
		for {
			select {
			case job := <-l.jobs:
				job()
			case <-l.life.Done():
				return
			}
		}
	}()
	return l
}

// Root returns the browser's own target, with its replies in this lane.
func (l *Lane) Root() Target { return Target{conn: l.conn, lane: l} }

// Claim sends a target's events down the lane, and returns the target.
func (l *Lane) Claim(session target.SessionID) Target {
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	l.conn.lanes[session] = l
	return l.Root().Child(session)
}

// Release forgets a target that has gone.
func (l *Lane) Release(session target.SessionID) {
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	delete(l.conn.lanes, session)
}

// Deliver queues a message. Console messages and page errors that come faster than
// they are handled are dropped, and any other waits for room.
func (l *Lane) Deliver(msg *cdproto.Message) {
	size := min(int64(len(msg.Params)+len(msg.Result)+overhead), maxBacklog/2)
	switch {
	case msg.ID != 0:
		l.queue(size, func() { l.conn.answer(msg) })
	case msg.Method != "Runtime.consoleAPICalled" && msg.Method != "Runtime.exceptionThrown":
		l.queue(size, func() {
			l.tap.Load().hear(msg)
			l.onEvent(msg)
		})
	case l.chatter.TryAcquire(size):
		l.queue(size, func() {
			l.onEvent(msg)
			l.chatter.Release(size)
		})
	default:
		l.dropped.Add(1)
	}
}

// Do runs job once the lane has handled all that came before.
func (l *Lane) Do(job func()) { l.queue(overhead, job) }

func (l *Lane) queue(size int64, job func()) {
	if l.room.Acquire(l.life, size) != nil {
		return
	}
	l.jobs <- func() {
		job()
		l.room.Release(size)
	}
}

// TakeDropped counts the console messages dropped since it was last called.
func (l *Lane) TakeDropped() int64 { return l.dropped.Swap(0) }

// ended is closed once the lane is. That of a nil lane never is.
func (l *Lane) ended() <-chan struct{} {
	if l == nil {
		return nil
	}
	return l.life.Done()
}

// Close ends the lane, and fails the calls that wait on it.
func (l *Lane) Close() {
	l.end()
	<-l.done
	l.conn.fail(ErrClosed, func(w *call) bool { return w.to.lane == l })
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	maps.DeleteFunc(l.conn.lanes, func(_ target.SessionID, claimant *Lane) bool { return claimant == l })
}
