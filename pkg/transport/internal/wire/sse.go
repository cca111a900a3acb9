package wire

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const messagePath = "/message"

// sseBridge adds what mcp-go's SSE transport lacks: sampling, and the end of a
// call when its client disconnects.
type sseBridge struct {
	sse   *server.SSEServer
	links sync.Map // session id to *sseLink
}

// sseLink is one client's event stream.
type sseLink struct {
	send func(message any) error
	// onClose runs a function when the stream ends, as context.AfterFunc does.
	onClose func(func()) (stop func() bool)
	waiting sync.Map // request id to chan sseReply
}

type sseReply struct {
	ID     string                   `json:"id"`
	Result *mcp.CreateMessageResult `json:"result"`
	Error  *mcp.JSONRPCErrorDetails `json:"error"`
}

// SSE returns the handler of the SSE transport.
func SSE(srv *server.MCPServer) http.Handler {
	b := new(sseBridge)
	b.sse = server.NewSSEServer(srv,
		server.WithSSEEndpoint(SSEPath),
		server.WithMessageEndpoint(messagePath),
		server.WithSessionIDGenerator(b.connect),
		server.WithSSEContextFunc(b.callContext),
		server.WithSSEMaxRequestBodyBytes(maxBody),
		server.WithSSEDisableLocalhostProtection(true), // guard does it for both transports
		// With no list at all, mcp-go would answer Access-Control-Allow-Origin: *.
		server.WithSSECORS(server.WithCORSAllowedOrigins("none")),
	)
	srv.Use(endWithLink)
	mux := http.NewServeMux()
	mux.Handle(SSEPath, b.sse)
	mux.HandleFunc("POST "+messagePath, b.message)
	return mux
}

func (b *sseBridge) connect(stream context.Context, _ *http.Request) (string, error) {
	id := rand.Text()
	link := &sseLink{
		send:    func(message any) error { return b.sse.SendEventToSession(id, message) },
		onClose: func(f func()) func() bool { return context.AfterFunc(stream, f) },
	}
	b.links.Store(id, link)
	link.onClose(func() { b.links.Delete(id) })
	return id, nil
}

func (b *sseBridge) link(r *http.Request) (*sseLink, bool) {
	value, _ := b.links.Load(r.URL.Query().Get("sessionId"))
	link, ok := value.(*sseLink)
	return link, ok
}

func (b *sseBridge) callContext(ctx context.Context, r *http.Request) context.Context {
	// Revision 2026-07-28 needs headers that SSE clients do not send.
	ctx = server.WithSupportedProtocolVersions(ctx, mcp.LegacyProtocolVersions())
	if link, ok := b.link(r); ok {
		ctx = server.WithInProcessSamplingHandler(withSender(ctx, link.send), link)
	}
	return ctx
}

// message hands a reply to the sampling request that waits for it, and
// everything else to mcp-go.
func (b *sseBridge) message(w http.ResponseWriter, r *http.Request) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "Content-Type must be application/json", http.StatusUnsupportedMediaType)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	link, known := b.link(r)
	if known && link.deliver(body) {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	ctx, calls := withTurnstile(r.Context())
	b.sse.ServeHTTP(w, r.WithContext(ctx))
	if known {
		calls.await(ctx.Done(), body) // The client hears that it was accepted only now.
	}
}

// deliver reports whether body is a reply to a sampling request. One that
// comes after its request gave up is dropped.
func (l *sseLink) deliver(body []byte) bool {
	var reply sseReply
	if json.Unmarshal(body, &reply) != nil || reply.Result == nil && reply.Error == nil {
		return false
	}
	value, _ := l.waiting.LoadAndDelete(reply.ID)
	if replies, ok := value.(chan sseReply); ok {
		replies <- reply
	}
	return true
}

// CreateMessage asks the client's model.
func (l *sseLink) CreateMessage(ctx context.Context, request mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	id, replies := rand.Text(), make(chan sseReply, 1)
	l.waiting.Store(id, replies)
	defer l.waiting.Delete(id)
	if err := l.send(mcp.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION,
		ID:      mcp.NewRequestId(id),
		Request: mcp.Request{Method: string(mcp.MethodSamplingCreateMessage)},
		Params:  request.CreateMessageParams,
	}); err != nil {
		return nil, fmt.Errorf("sending a sampling request: %w", err)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case reply := <-replies:
		if reply.Error != nil {
			return nil, errors.New(reply.Error.Message)
		}
		return reply.Result, nil
	}
}

func endWithLink(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if link, ok := server.InProcessSamplingHandlerFromContext(ctx).(*sseLink); ok {
			defer link.onClose(cancel)()
		}
		return next(ctx, request)
	}
}
