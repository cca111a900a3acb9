// Package guardproxy is the loopback HTTP proxy that one browser context goes
// through. It stops what the DevTools protocol cannot see, WebSockets and
// speculative loads, and carries the rest to its server or to the user's proxy.
//
// Each connection from the browser is paired with one connection onward, and
// replies are copied byte for byte. So the proxy adds no header, delays no
// stream, and never invents a reply: on a failure it hangs up.
package guardproxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/origin"
)

// maxFailures bounds the hosts whose last failure is remembered.
const maxFailures = 256

// Config says what a Proxy passes, and where to.
type Config struct {
	// A request passes if either set admits it; nil admits everything. A
	// speculative load of a page passes only if Navigation admits it.
	Navigation, Resources *origin.Set
	// Upstream picks the user's proxy for an address, or nil for none.
	Upstream func(*url.URL) (*url.URL, error)
	// BrowserArgs are the browser's flags. The proxy looks names up in the
	// browser's place, so it honours --host-resolver-rules.
	BrowserArgs []string
	// OnBlock is told of each refusal, from any goroutine. For a tunnel only the
	// host is known, and the address is "host:port".
	OnBlock func(url, why string)
}

// Proxy is a running proxy.
type Proxy struct {
	cfg      Config
	hosts    hostRules
	listener net.Listener
	cancel   context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	failures map[string]error
}

// Start listens on a free port of 127.0.0.1.
func Start(cfg Config) (*Proxy, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the origin guard: %w", err)
	}
	p := &Proxy{cfg: cfg, hosts: parseHostRules(cfg.BrowserArgs), listener: listener, cancel: cancel, failures: map[string]error{}}
	p.running.Go(func() {
		// With the listener closed the browser fails at once instead of waiting.
		defer func() { _ = listener.Close() }()
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(ctx, conn) })
		}
	})
	return p, nil
}

// Addr returns the proxy's address as "127.0.0.1:port".
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// LastError says why the last connection to "host:port" failed, or nil if it
// did not. The browser itself sees only that the proxy hung up.
func (p *Proxy) LastError(hostport string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[hostport]
}

func (p *Proxy) remember(hostport string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		delete(p.failures, hostport)
		return
	}
	if len(p.failures) >= maxFailures {
		clear(p.failures)
	}
	p.failures[hostport] = err
}

// Close ends every connection and waits for them. It is safe to call twice.
func (p *Proxy) Close() {
	p.cancel()
	_ = p.listener.Close()
	p.running.Wait()
}

// serve carries one connection from the browser until either side hangs up.
func (p *Proxy) serve(ctx context.Context, browser net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	closeWith(ctx, browser)

	in := bufio.NewReader(browser)
	req, err := readRequest(in)
	if err != nil || !p.admit(req) {
		return
	}
	onward, err := p.connect(ctx, req)
	p.remember(req.hostport, err)
	if err != nil {
		return
	}
	if req.tunnel() {
		if _, err := io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
			return
		}
	}
	p.running.Go(func() {
		// A server may answer and hang up before it has read a whole upload. Then
		// writing fails, but the answer must still reach the browser.
		if p.send(onward, req, in) {
			hangUp()
		}
	})
	if err := onward.copyTo(browser); err != nil {
		p.remember(req.hostport, err)
	}
}

// send passes on all that the browser sends. It reports false if the other
// side stopped reading.
func (p *Proxy) send(onward *route, first *request, in *bufio.Reader) bool {
	if first.tunnel() {
		_, _ = io.Copy(onward, in)
		return !onward.broken
	}
	for req := first; ; {
		if err := req.write(onward, in, onward.relay); err != nil {
			return !onward.broken
		}
		// A browser keeps a connection for one server. Were it to send anything
		// else, it would find the connection closed and open another.
		var err error
		if req, err = readRequest(in); err != nil || req.tunnel() || req.hostport != first.hostport || !p.admit(req) {
			return true
		}
	}
}

func (p *Proxy) admit(req *request) bool {
	allows := func(s *origin.Set) bool {
		if req.tunnel() { // for https, wss or ws
			return s.Allows("https://"+req.hostport) || s.Allows("http://"+req.hostport)
		}
		return s.Allows("http://" + req.hostport)
	}
	why := "a request outside allowedOrigins and resourceOrigins"
	switch {
	case allows(p.cfg.Navigation):
		return true
	case req.speculative:
		why = "a prefetch outside allowedOrigins"
	case allows(p.cfg.Resources):
		return true
	}
	if p.cfg.OnBlock != nil {
		p.cfg.OnBlock(req.target, why)
	}
	return false
}

func closeWith(ctx context.Context, conn net.Conn) {
	context.AfterFunc(ctx, func() { _ = conn.Close() })
}
