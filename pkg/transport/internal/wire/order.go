package wire

import (
	"bufio"
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

// placeLimit bounds the wait for a call that mcp-go turns away without a word to us.
const placeLimit = 5 * time.Second

// turnstile keeps a client's tool calls in order. mcp-go starts each on a
// goroutine of its own, so the next is let in only once the last has its place.
type turnstile struct {
	// placed has room for the one call that is on its way.
	placed chan struct{}
	// refused has the id of a request that was answered with an error.
	refused chan string
}

type turnstileKey struct{}

func withTurnstile(ctx context.Context) (context.Context, turnstile) {
	t := turnstile{make(chan struct{}, 1), make(chan string, 1)}
	return context.WithValue(ctx, turnstileKey{}, t), t
}

// Placed says that the call of ctx has its place in a queue, or needs none.
// Every tool call must say so once, before it waits for anything.
func Placed(ctx context.Context) {
	t, _ := ctx.Value(turnstileKey{}).(turnstile)
	select {
	case t.placed <- struct{}{}:
	default:
	}
}

// sent takes note of a message to the client, which may refuse a call that reached no tool.
func (t turnstile) sent(message []byte) {
	if !gjson.GetBytes(message, "error").Exists() {
		return
	}
	select {
	case t.refused <- gjson.GetBytes(message, "id").String():
	default:
	}
}

// reset forgets any late word of earlier calls, which must not stand for the next one's.
func (t turnstile) reset() {
	for len(t.placed) > 0 {
		<-t.placed
	}
	for len(t.refused) > 0 {
		<-t.refused
	}
}

// await waits until a message that was let in has its place, if it is a tool call.
func (t turnstile) await(ended <-chan struct{}, message []byte) {
	id := gjson.GetBytes(message, "id")
	isCall := gjson.GetBytes(message, "method").Str == string(mcp.MethodToolsCall) && (id.Type == gjson.Number || id.Type == gjson.String)
	limit := time.After(placeLimit)
	for waiting := isCall && gjson.ValidBytes(message); waiting; {
		select {
		case refused := <-t.refused:
			waiting = refused != id.String()
		case <-t.placed:
			return
		case <-ended:
			return
		case <-limit:
			return
		}
	}
}

// OnError is the server's hook for a call that reached no tool. SSE, whose replies we do not see, needs it.
func OnError(ctx context.Context, _ any, method mcp.MCPMethod, _ any, _ error) {
	if method == mcp.MethodToolsCall {
		Placed(ctx)
	}
}

// lineReader lets a client's lines through a turnstile, one at a time.
type lineReader struct {
	in    *bufio.Reader
	calls turnstile
	ended <-chan struct{}
	// line is the last that was let in, and rest is what has yet to be read of it.
	line, rest []byte
}

func (r *lineReader) Read(p []byte) (n int, err error) {
	if len(r.rest) == 0 {
		r.calls.await(r.ended, r.line)
		r.line, err = r.in.ReadBytes('\n')
		r.rest = r.line
		r.calls.reset()
	}
	if len(r.rest) == 0 {
		return 0, err
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
