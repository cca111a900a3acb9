// Package wire carries an MCP server over stdio, SSE and streamable HTTP,
// and evens out their differences: on each of them sampling works, progress
// arrives before the result, calls keep their order, an idle client stays connected, and
// one that goes away cancels its call.
package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"syscall"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// stdioWorkers is how many calls run at once. It is the most that mcp-go takes, since a call
// that waits for a worker could be the jev_stop that would free one.
const stdioWorkers = 100

// Stdio serves one client until its input ends, its output breaks or ctx ends.
func Stdio(ctx context.Context, srv *server.MCPServer, in io.Reader, out io.Writer, log *slog.Logger) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx, calls := withTurnstile(ctx)
	w := &lineWriter{out: out, calls: calls, broken: cancel}
	stdio := server.NewStdioServer(srv)
	stdio.SetErrorLogger(slog.NewLogLogger(log.Handler(), slog.LevelWarn))
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	ctx = withSender(ctx, func(message any) error { return json.NewEncoder(w).Encode(message) })
	lines := &lineReader{in: bufio.NewReader(in), calls: calls, ended: ctx.Done()}
	err := stdio.Listen(ctx, lines, w)
	if errors.Is(err, context.Canceled) || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// lineWriter keeps messages whole, and reports a client that no longer reads.
type lineWriter struct {
	mu     sync.Mutex
	out    io.Writer
	calls  turnstile
	broken func()
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls.sent(p)
	n, err := w.out.Write(p)
	if err != nil {
		w.broken()
	}
	return n, err
}

type senderKey struct{}

func withSender(ctx context.Context, send func(message any) error) context.Context {
	return context.WithValue(ctx, senderKey{}, send)
}

// Notify sends a notification to the client of the call that ctx belongs to.
// It arrives before that call's result: mcp-go's own queue can be overtaken on
// stdio and SSE, and clients report progress for a finished call as an error.
func Notify(ctx context.Context, method string, params map[string]any) error {
	send, ok := ctx.Value(senderKey{}).(func(any) error)
	if !ok {
		return server.ServerFromContext(ctx).SendNotificationToClient(ctx, method, params)
	}
	return send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "method": method, "params": params})
}
