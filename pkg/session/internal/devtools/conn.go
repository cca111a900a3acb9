// Package devtools has chromedp launch a browser, and speaks the DevTools
// protocol to it.
//
// The speaking is not left to chromedp, as the guards could not work that way.
// Its dispatcher drops the messages of targets that it did not attach itself,
// which popups and cross-site frames are, so they could not be held until their
// guards are in place. It also keeps no order between events of different names,
// which settling reads. Conn runs on chromedp's transports, delivers every event
// in order, and lets commands be pipelined.
package devtools

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/browser"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// maxQueued is how many commands may wait for a browser that is not reading.
const maxQueued = 1 << 14

// ErrClosed means that the connection to the browser has ended.
var ErrClosed = errors.New("the browser closed or crashed")

// Conn is a connection to a browser.
type Conn struct {
	transport chromedp.Transport
	queue     chan *cdproto.Message
	done      chan struct{}
	end       sync.Once
	workers   sync.WaitGroup

	// owner is nil for a browser that we only attached to.
	owner *owner

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]*call
	// lanes has the lane of each target that one has claimed.
	lanes map[target.SessionID]*Lane

	trips atomic.Int64
	sent  atomic.Bool
}

type call struct {
	id     int64
	to     Target
	done   chan struct{}
	result jsonv2.Value
	err    error
}

// serve starts a connection. onEvent gets, in order, the events of the browser
// itself. It must not wait for a reply.
func serve(transport chromedp.Transport, onEvent func(*cdproto.Message)) *Conn {
	c := &Conn{
		transport: transport, queue: make(chan *cdproto.Message, maxQueued), done: make(chan struct{}),
		waiting: map[int64]*call{}, lanes: map[target.SessionID]*Lane{},
	}
	c.workers.Go(func() {
		defer c.shut()
		for {
			select {
			case <-c.done:
				return
			case msg := <-c.queue:
				if c.transport.Write(context.Background(), msg) != nil {
					return
				}
			}
		}
	})
	c.workers.Go(func() {
		defer c.shut()
		for {
			msg := new(cdproto.Message)
			if c.transport.Read(context.Background(), msg) != nil {
				return
			}
			lane := c.laneOf(msg)
			switch {
			case lane != nil:
				lane.Deliver(msg)
			case msg.ID != 0:
				c.answer(msg)
			case msg.SessionID == "":
				onEvent(msg)
			}
		}
	})
	return c
}

func (c *Conn) laneOf(msg *cdproto.Message) *Lane {
	c.mu.Lock()
	defer c.mu.Unlock()
	if w := c.waiting[msg.ID]; w != nil {
		return w.to.lane
	}
	return c.lanes[msg.SessionID]
}

func (c *Conn) answer(msg *cdproto.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if w := c.waiting[msg.ID]; w != nil {
		delete(c.waiting, msg.ID)
		w.result = msg.Result
		if msg.Error != nil {
			w.err = msg.Error
		}
		close(w.done)
	}
}

// fail ends the waiting calls that match.
func (c *Conn) fail(err error, match func(*call) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, w := range c.waiting {
		if match(w) {
			delete(c.waiting, id)
			w.err = err
			close(w.done)
		}
	}
}

func (c *Conn) shut() {
	c.end.Do(func() {
		close(c.done)
		_ = c.transport.Close() // The browser may have closed its end first.
		c.fail(ErrClosed, func(*call) bool { return true })
	})
}

// Close ends the connection, and the browser if we launched it. A graceful end
// lets it write its profile first.
func (c *Conn) Close(graceful bool) {
	if graceful && c.owner != nil {
		Post(c.Root(), browser.Close, cdp.Empty{})
		c.owner.awaitExit(exitGrace)
	}
	c.shut()
	if c.owner != nil {
		c.owner.awaitExit(0)
	}
	c.workers.Wait()
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Trips counts round trips so far. Commands sent before one wait count once.
func (c *Conn) Trips() int64 { return c.trips.Load() }

// Target is where commands go: the browser, a tab or an out-of-process frame.
type Target struct {
	conn *Conn
	// lane carries the replies, if it is not nil.
	lane    *Lane
	Session target.SessionID
}

// Root returns the browser's own target.
func (c *Conn) Root() Target { return Target{conn: c} }

// Child returns a target that was attached through t.
func (t Target) Child(session target.SessionID) Target { return Target{t.conn, t.lane, session} }

// Abort fails the target's waiting calls. A crashed or detached target would
// never answer them.
func (t Target) Abort(err error) {
	t.conn.fail(err, func(w *call) bool { return w.to == t })
}

func (t Target) send(method string, params any, await bool) *call {
	c := t.conn
	w := &call{to: t, done: make(chan struct{})}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	w.id = c.lastID
	select {
	case <-c.done:
		err = ErrClosed
	case <-t.lane.ended():
		err = ErrClosed
	default:
	}
	if err == nil {
		select {
		case c.queue <- &cdproto.Message{ID: w.id, SessionID: t.Session, Method: cdproto.MethodType(method), Params: encoded}:
		default:
			err = errors.New("the browser is not reading commands")
		}
	}
	if err != nil {
		w.err = err
		close(w.done)
	} else if await {
		c.waiting[w.id] = w
		c.sent.Store(true)
	}
	return w
}

// Reply is the answer to a command that was sent. The connection holds it until
// it comes, its target goes or Wait gives up.
type Reply[R any] struct {
	conn   *Conn
	method string
	call   *call
}

// Send sends a command without waiting. Commands leave in the order of sending.
func Send[P, R any](t Target, cmd cdp.Command[P, R], params P) Reply[R] {
	return Reply[R]{t.conn, cmd.Method, t.send(cmd.Method, params, true)}
}

// Post sends a command whose answer does not matter.
func Post[P, R any](t Target, cmd cdp.Command[P, R], params P) {
	t.send(cmd.Method, params, false)
}

// Call sends a command and waits for its answer.
func Call[P, R any](ctx context.Context, t Target, cmd cdp.Command[P, R], params P) (R, error) {
	return Send(t, cmd, params).Wait(ctx)
}

// Wait returns the answer, or the cause of ctx's end.
func (r Reply[R]) Wait(ctx context.Context) (R, error) {
	var result R
	if r.conn.sent.Swap(false) {
		r.conn.trips.Add(1)
	}
	select {
	case <-r.call.done:
	case <-ctx.Done():
		r.conn.mu.Lock()
		delete(r.conn.waiting, r.call.id)
		r.conn.mu.Unlock()
		return result, context.Cause(ctx)
	}
	if r.call.err != nil {
		return result, fmt.Errorf("%s: %w", r.method, r.call.err)
	}
	return result, Decode(r.call.result, &result)
}

// Decode reads protocol JSON. Half a surrogate pair becomes U+FFFD.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

// Raw is protocol JSON that is passed on or decoded later.
type Raw = jsonv2.Value
