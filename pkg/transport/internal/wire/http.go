package wire

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// maxBody leaves room for an upload's base64.
	maxBody = 16 << 20
	// sessionIdle is how long a session is remembered once its client has no stream open.
	sessionIdle = 24 * time.Hour
	// pingInterval is that of the pings by which mcp-go counts an open stream as use of its session.
	pingInterval  = time.Minute
	headerTimeout = 10 * time.Second
	shutdownGrace = 3 * time.Second
)

// The paths that clients connect to.
const (
	HTTPPath = "/mcp"
	SSEPath  = "/sse"
)

// Listen opens address. Off loopback it insists on a token, and checks that
// before it binds, so the port is never open without one.
func Listen(ctx context.Context, address, token string) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%w; give HOST:PORT, such as 127.0.0.1:8931", err)
	}
	if token == "" && !isLoopback(host) {
		return nil, fmt.Errorf("%s is not a loopback address, so other machines could drive the browser; set JEV_MCP_TOKEN, or listen on 127.0.0.1", address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

// Streamable returns the handler of the streamable HTTP transport, which keeps its sessions until ctx ends.
func Streamable(ctx context.Context, srv *server.MCPServer, log *slog.Logger) http.Handler {
	streamable := server.NewStreamableHTTPServer(srv,
		server.WithStateful(true),
		server.WithSessionIdleTTL(sessionIdle),
		server.WithHeartbeatInterval(pingInterval),
		server.WithHTTPContextFunc(allowStream),
		server.WithMaxRequestBodyBytes(maxBody),
		server.WithDisableLocalhostProtection(true), // guard does it for both transports
		server.WithStreamableHTTPLogger(log),
	)
	context.AfterFunc(ctx, func() { _ = streamable.Shutdown(ctx) }) // It has no listener that could fail.
	mux := http.NewServeMux()
	mux.HandleFunc(HTTPPath, func(w http.ResponseWriter, r *http.Request) {
		// Without sessions, request ids are not unique among callers, and one
		// caller could cancel another's call. Closing the request cancels it.
		if r.Header.Get(server.HeaderKeySessionID) == "" && r.Header.Get(mcp.HeaderMethod) == string(mcp.MethodNotificationCancelled) {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		streamable.ServeHTTP(w, r)
	})
	return mux
}

// Serve serves h on ln until ctx ends, which also cancels every request.
func Serve(ctx context.Context, ln net.Listener, h http.Handler, token string, log *slog.Logger) error {
	srv := &http.Server{
		Handler:           guard(keepAlive(h), token),
		ReadHeaderTimeout: headerTimeout,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(ln) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := srv.Shutdown(grace); errors.Is(err, context.DeadlineExceeded) {
		return srv.Close()
	}
	return nil
}

// guard keeps out web pages, the driven browser's own included, and callers
// without the token.
func guard(next http.Handler, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case isForeign(r.Header.Get("Origin"), r.Host):
			http.Error(w, "Forbidden: requests from web pages are not accepted", http.StatusForbidden)
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			// A name that was rebound to 127.0.0.1 has an Origin that matches.
			http.Error(w, "Forbidden: the Host header must be a loopback address unless JEV_MCP_TOKEN is set", http.StatusForbidden)
		case token != "" && !hasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Unauthorized: send JEV_MCP_TOKEN as a bearer token", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isForeign(origin, host string) bool {
	if origin == "" {
		return false
	}
	u, err := url.Parse(origin)
	return err != nil || !strings.EqualFold(u.Host, host)
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

func hasToken(r *http.Request, token string) bool {
	scheme, got, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(got), []byte(token)) == 1
}
