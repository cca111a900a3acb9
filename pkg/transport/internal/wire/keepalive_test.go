package wire

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// longestSilence is what the strictest hosts and proxies put up with.
const longestSilence = 60 * time.Second

// pipes is a network in memory, on which synctest's clock can run.
type pipes struct {
	incoming chan net.Conn
	closed   chan struct{}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.incoming:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error { close(p.closed); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.incoming <- far:
		return impatient{near}, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// impatient is a connection that fails after a long silence.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(longestSilence))
	return c.Conn.Read(p)
}

// rig is a server with one tool, which is silent for a time and then may ask the client's model.
type rig struct {
	http     *http.Client
	sessions atomic.Int32
}

func newRig(t *testing.T, path string) *rig {
	network := pipes{make(chan net.Conn), make(chan struct{})}
	r := &rig{http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: network.dial}}}
	hooks := new(server.Hooks)
	hooks.AddOnRegisterSession(func(context.Context, server.ClientSession) { r.sessions.Add(1) })
	hooks.AddOnUnregisterSession(func(context.Context, server.ClientSession) { r.sessions.Add(-1) })
	srv := server.NewMCPServer("test", "1", server.WithHooks(hooks))
	srv.AddTool(mcp.NewTool("work"), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		Placed(ctx)
		time.Sleep(time.Duration(request.GetInt("seconds", 0)) * time.Second)
		if !request.GetBool("sample", false) {
			return mcp.NewToolResultText("two\nlines"), nil
		}
		//nolint:staticcheck // It is how clients of revisions before 2026-07-28 sample.
		answer, err := srv.RequestSampling(ctx, mcp.CreateMessageRequest{})
		if err != nil {
			return nil, err
		}
		return mcp.NewToolResultText(answer.Model), nil
	})
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	handler := Streamable(t.Context(), srv, log)
	if path == SSEPath {
		handler = SSE(srv)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = Serve(t.Context(), network, handler, "", log)
	})
	t.Cleanup(serving.Wait)
	return r
}

type hostModel struct{}

func (hostModel) CreateMessage(context.Context, mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	message := mcp.SamplingMessage{Role: mcp.RoleAssistant, Content: mcp.NewTextContent("yes")}
	return &mcp.CreateMessageResult{SamplingMessage: message, Model: "the host's"}, nil
}

func (r *rig) connect(t *testing.T, path, revision string) *client.Client {
	t.Helper()
	var link transport.Interface
	var err error
	address := "http://localhost" + path
	switch {
	case path == SSEPath:
		link, err = transport.NewSSE(address, transport.WithHTTPClient(r.http), transport.WithResponseTimeout(time.Hour))
	case revision == mcp.ProtocolVersion20260728:
		link, err = transport.NewStreamableHTTP(address, transport.WithHTTPBasicClient(r.http))
	default:
		//nolint:staticcheck // Clients of earlier revisions keep a stream open.
		link, err = transport.NewStreamableHTTP(address, transport.WithHTTPBasicClient(r.http), transport.WithContinuousListening())
	}
	if err != nil {
		t.Fatal(err)
	}
	c := client.NewClient(link, client.WithSamplingHandler(hostModel{}))
	t.Cleanup(func() { _ = c.Close() })
	err = c.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	agreed, err := c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: revision}})
	if err != nil || agreed.ProtocolVersion != revision {
		t.Fatalf("asked for %s, and got %+v (%v)", revision, agreed, err)
	}
	return c
}

func wantResult(t *testing.T, c *client.Client, args map[string]any, want string) {
	t.Helper()
	result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "work", Arguments: args}})
	if err != nil || mcp.GetTextFromContent(result.Content[0]) != want {
		t.Errorf("%v gave %+v (%v), want %q", args, result, err, want)
	}
}

func TestAClientOutlastsIdleDaysAndASilentCall(t *testing.T) {
	for _, way := range [][2]string{{SSEPath, "2025-11-25"}, {HTTPPath, "2025-11-25"}, {HTTPPath, "2026-07-28"}} {
		synctest.Test(t, func(t *testing.T) {
			t.Log(way)
			c := newRig(t, way[0]).connect(t, way[0], way[1])
			time.Sleep(sessionIdle * 7 / 4)
			wantResult(t, c, map[string]any{"seconds": 600}, "two\nlines")
			// Of mcp-go's clients, only this one takes sampling requests on a stream.
			if way == [2]string{HTTPPath, "2025-11-25"} {
				wantResult(t, c, map[string]any{"seconds": 600, "sample": true}, "the host's")
			}
		})
	}
}

func (r *rig) send(t *testing.T, method, path, body string, header http.Header) *http.Response {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, "http://localhost"+path, strings.NewReader(body))
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := r.http.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`

// open begins a session and returns its stream, unread.
func (r *rig) open(t *testing.T, path string) io.ReadCloser {
	header := http.Header{}
	if path == HTTPPath {
		response := r.send(t, http.MethodPost, path, hello, http.Header{})
		_ = response.Body.Close()
		header.Set(server.HeaderKeySessionID, response.Header.Get(server.HeaderKeySessionID))
	}
	return r.send(t, http.MethodGet, path, "", header).Body
}

// synctest also fails the test if a goroutine is left.
func TestAClientThatLeavesOrStopsReadingIsForgotten(t *testing.T) {
	for _, tc := range []struct {
		path   string
		leaves bool
	}{{SSEPath, true}, {SSEPath, false}, {HTTPPath, true}} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, tc.path)
			stream := r.open(t, tc.path)
			defer stream.Close()
			synctest.Wait()
			before := r.sessions.Load()
			if tc.leaves {
				_ = stream.Close()
			}
			time.Sleep(2 * sessionIdle)
			if after := r.sessions.Load(); before != 1 || after != 0 {
				t.Errorf("%+v: %d sessions and then %d, want 1 and 0", tc, before, after)
			}
		})
	}
}

func TestAClientThatTakesNoStreamGetsJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, HTTPPath)
		opened := r.send(t, http.MethodPost, HTTPPath, hello, http.Header{})
		defer opened.Body.Close()
		header := http.Header{"Accept": {"application/json"}}
		header.Set(server.HeaderKeySessionID, opened.Header.Get(server.HeaderKeySessionID))
		response := r.send(t, http.MethodPost, HTTPPath, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"work","arguments":{"seconds":40}}}`, header)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if !json.Valid(body) || !strings.Contains(string(body), "lines") {
			t.Errorf("got %s", body)
		}
	})
}
