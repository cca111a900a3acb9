package policy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	maxReplyBytes = 8 << 20
	connectLimit  = 15 * time.Second
	idleLimit     = 90 * time.Second
)

// endpoint is one route of a model's server, on kept-alive connections.
type endpoint struct {
	url  string
	host string
	key  string
	// names are for advice, and toShrink is the advice for a request that is too large.
	names    Names
	toShrink string
	timeout  time.Duration
	client   *http.Client
}

// newEndpoint joins base and route; base may already end in any leading part of
// the route. Only the default server is known to need a key.
func newEndpoint(base, defaultBase, route, key string, names Names, timeout time.Duration) (*endpoint, error) {
	if base = strings.TrimSpace(base); base == "" {
		base = defaultBase
	}
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http or https address, such as %s", names.BaseURL, defaultBase)
	}
	key = strings.TrimSpace(key)
	if key == "" && strings.Contains(defaultBase+"/", "//"+u.Host+"/") {
		return nil, fmt.Errorf("%s needs an API key: set %s", u.Host, names.APIKey)
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return nil, fmt.Errorf("the API key holds a line break or control character; check %s", names.APIKey)
	}
	path := strings.TrimRight(u.Path, "/")
	for part := route; part != ""; part = part[:strings.LastIndex(part, "/")] {
		if trimmed, found := strings.CutSuffix(path, part); found {
			path = trimmed
			break
		}
	}
	u.Path = path + route
	return &endpoint{
		url: u.String(), host: u.Host, key: key, names: names, timeout: timeout,
		client: &http.Client{
			// A redirect would send the page to a server that nobody chose.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				DialContext:         (&net.Dialer{Timeout: connectLimit}).DialContext,
				TLSHandshakeTimeout: connectLimit,
				IdleConnTimeout:     idleLimit,
				MaxIdleConnsPerHost: 16,
				ForceAttemptHTTP2:   true,
			},
		},
	}, nil
}

// post sends request and decodes the answer into reply. Its errors are *Error.
func (e *endpoint) post(ctx context.Context, request, reply any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeout, errors.New("to wait longer, raise "+e.names.Timeout))
	defer cancel()
	began := time.Now()
	resp, body, err := e.exchange(ctx, request)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return &Error{Detail: "the request to " + e.host + " was cancelled", cause: ctx.Err()}
	case err != nil && ctx.Err() != nil:
		waited := time.Since(began).Round(100 * time.Millisecond)
		detail := fmt.Sprintf("%s timed out: no answer in %s", e.host, waited)
		why := context.Cause(ctx)
		if !errors.Is(ctx.Err(), why) { // The limit says what it is.
			detail += "; " + why.Error()
		}
		return &Error{Detail: detail, cause: ctx.Err()}
	case err != nil:
		if u, ok := errors.AsType[*url.Error](err); ok {
			err = u.Err // without the address, which may hold a credential
		}
		return &Error{Detail: fmt.Sprintf("no answer from %s: %s; check that it is running, and %s", e.host, textkit.Cut(e.scrub(err.Error()), 240), e.names.BaseURL)}
	case len(body) > maxReplyBytes:
		return &Error{Status: resp.StatusCode, Detail: fmt.Sprintf("%s sent a reply of over %d MiB", e.host, maxReplyBytes>>20)}
	case resp.StatusCode != http.StatusOK:
		return e.refusal(resp.StatusCode, resp.Header, body)
	}
	// A gateway can put its upstream's failure in a 200.
	var wrapped struct{ Error any }
	if json.Unmarshal(body, &wrapped) == nil && wrapped.Error != nil {
		status := resp.StatusCode
		if fields, ok := wrapped.Error.(map[string]any); ok {
			if code, ok := fields["code"].(float64); ok && code >= 400 && code < 600 {
				status = int(code)
			}
		}
		return e.refusal(status, resp.Header, body)
	}
	if err := json.NewDecoder(bytes.NewReader(body)).Decode(reply); err != nil {
		return &Error{Status: resp.StatusCode, Detail: e.host + " sent a reply that is not this API's JSON; check " + e.names.BaseURL}
	}
	return nil
}

func (e *endpoint) exchange(ctx context.Context, request any) (*head, []byte, error) {
	payload, err := encode(request)
	if err != nil {
		return nil, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(payload))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "jev-mcp")
	if e.key != "" {
		req.Header.Set("Authorization", "Bearer "+e.key)
	}
	// A question has no side effect. This entry is not sent; it lets net/http
	// redial when the server has dropped a kept-alive connection.
	req.Header["Idempotency-Key"] = nil
	resp, err := e.client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	return &head{resp.StatusCode, resp.Header}, body, err
}

// head is an HTTP response without its body.
type head struct {
	StatusCode int
	Header     http.Header
}

// scrub makes text from the server safe to show: one line, without the key.
func (e *endpoint) scrub(s string) string {
	return textkit.Squeeze(e.withoutKey(s))
}

func (e *endpoint) withoutKey(s string) string {
	// Local servers take placeholders such as "x", which hide nothing.
	if len(e.key) < 4 {
		return s
	}
	return strings.ReplaceAll(s, e.key, "[key]")
}

// encode is json.Marshal without the six-byte escapes for <, > and &.
func encode(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

// count returns v if it is a token count, and otherwise nil.
func count(v any) *int {
	if n, ok := v.(float64); ok && n >= 0 && n <= math.MaxInt32 {
		return new(int(n))
	}
	return nil
}

// cost is the dollars for tokens at a price per million, if both are known.
func cost(tokens *int, price *float64) *float64 {
	if tokens == nil || price == nil {
		return nil
	}
	return new(math.Round(float64(*tokens)**price*1e4) / 1e10)
}

// sum adds what is known of two amounts.
func sum[N int | float64](a, b *N) *N {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}
