package guardproxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/proxy"
)

// connectLimit is shorter than a navigation's, so that the cause is known in time.
const connectLimit = 20 * time.Second

var errCredentials = errors.New("it wants a valid user and password (407)")

// route is a connection onward.
type route struct {
	conn    net.Conn
	replies *bufio.Reader
	// relay is the HTTP proxy at the other end, unless a tunnel passes through it.
	relay *url.URL
	// broken reports that a write failed.
	broken bool
}

func (r *route) Write(b []byte) (int, error) {
	n, err := r.conn.Write(b)
	r.broken = err != nil
	return n, err
}

// copyTo hands the replies to the browser. Its error is the user's proxy's fault.
func (r *route) copyTo(browser io.Writer) error {
	if r.relay != nil {
		switch status, err := r.replies.Peek(len("HTTP/1.1 407")); {
		case errors.Is(err, net.ErrClosed): // the browser gave up first
			return nil
		case err != nil:
			return proxyFailure(r.relay, errors.New("it hung up without an answer"))
		case strings.HasSuffix(string(status), " 407"):
			return proxyFailure(r.relay, errCredentials)
		}
	}
	_, _ = io.Copy(browser, r.replies)
	return nil
}

// connect opens the way to a request's server. It stays open until ctx ends.
func (p *Proxy) connect(ctx context.Context, req *request) (*route, error) {
	via, err := p.upstream(req)
	if err != nil {
		return nil, fmt.Errorf("choosing a proxy: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	conn, err := p.dial(limited, req.hostport, via)
	if err != nil {
		if via != nil {
			err = proxyFailure(via, err)
		}
		return nil, err
	}
	closeWith(ctx, conn)
	r := &route{conn: conn, replies: bufio.NewReader(conn)}
	switch {
	case via == nil || isSOCKS(via):
	case !req.tunnel():
		r.relay = via
	default:
		if err := r.openTunnel(req.hostport, via); err != nil {
			return nil, proxyFailure(via, err)
		}
	}
	return r, nil
}

func (p *Proxy) upstream(req *request) (*url.URL, error) {
	u := &url.URL{Scheme: "http", Host: req.hostport}
	if p.cfg.Upstream == nil || isLoopback(u.Hostname()) {
		return nil, nil
	}
	if req.tunnel() && u.Port() != "80" {
		u.Scheme = "https"
	}
	return p.cfg.Upstream(u)
}

// dial reaches hostport, directly or through a SOCKS proxy, or else the HTTP proxy via.
func (p *Proxy) dial(ctx context.Context, hostport string, via *url.URL) (net.Conn, error) {
	if via == nil {
		return p.hosts.DialContext(ctx, "tcp", hostport)
	}
	if isSOCKS(via) {
		socks, err := proxy.FromURL(via, p.hosts)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", hostport)
	}
	conn, err := p.hosts.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), via.Scheme)))
	if err != nil || via.Scheme == "http" {
		return conn, err
	}
	secure := tls.Client(conn, &tls.Config{ServerName: via.Hostname(), MinVersion: tls.VersionTLS12})
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

func (r *route) openTunnel(hostport string, via *url.URL) error {
	_ = r.conn.SetDeadline(time.Now().Add(connectLimit))
	if _, err := fmt.Fprintf(r.conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", hostport, authorization(via)); err != nil {
		return err
	}
	reply, err := http.ReadResponse(r.replies, nil) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return err
	case reply.StatusCode == http.StatusProxyAuthRequired:
		return errCredentials
	case reply.StatusCode/100 != 2:
		return fmt.Errorf("it answered %d %s for %s", reply.StatusCode, http.StatusText(reply.StatusCode), hostport)
	}
	return r.conn.SetDeadline(time.Time{})
}

// authorization returns the header line with the proxy's credentials, if it has any.
func authorization(via *url.URL) string {
	if via.User == nil {
		return ""
	}
	password, _ := via.User.Password()
	return "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)) + "\r\n"
}

func proxyFailure(via *url.URL, err error) error {
	return fmt.Errorf("the proxy %s failed: %w; check browser.proxy and the proxy variables", via.Host, err)
}

func isSOCKS(via *url.URL) bool { return strings.HasPrefix(via.Scheme, "socks5") }
