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
}

type turnstileKey struct{}

func withTurnstile(ctx context.Context) (context.Context, turnstile) {
	t := turnstile{make(chan struct{}, 1)}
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

// OnError is the server's hook for a call that reached no tool.
func OnError(ctx context.Context, _ any, method mcp.MCPMethod, _ any, _ error) {
	if method == mcp.MethodToolsCall {
		Placed(ctx)
	}
}

// await waits until a message that was let in has its place, if it is a tool call.
func (t turnstile) await(ended <-chan struct{}, message []byte) {
	isCall := gjson.GetBytes(message, "method").Str == string(mcp.MethodToolsCall) && gjson.GetBytes(message, "id").Exists()
	if !isCall || !gjson.ValidBytes(message) {
		return
	}
	select {
	case <-t.placed:
	case <-ended:
	case <-time.After(placeLimit):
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
		select {
		case <-r.calls.placed: // A late word from an earlier call must not stand for this one's.
		default:
		}
	}
	if len(r.rest) == 0 {
		return 0, err
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
