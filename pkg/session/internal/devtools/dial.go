package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/chromedp/cdproto"

	"github.com/chromedp/chromedp/remote"
)

// Dial connects to a running browser at its ws:// or http:// address. Errors
// name only the host, since hosted browsers carry a key in the address.
func Dial(ctx context.Context, address string, onEvent func(*cdproto.Message)) (*Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("browser.cdpUrl must be a ws://, wss://, http:// or https:// address")
	}
	if u.Scheme == "http" || u.Scheme == "https" {
		err = discover(ctx, u)
	}
	if err == nil {
		var conn *remote.Conn
		if conn, err = remote.DialContext(ctx, u.String()); err == nil {
			return serve(conn, onEvent), nil
		}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return nil, fmt.Errorf("connecting to the browser at %s: %w", u.Host, err)
}

// discover turns u into the browser's WebSocket address. It keeps the host,
// since a browser in a container reports one that only it can reach.
func discover(ctx context.Context, u *url.URL) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.JoinPath("json", "version").String(), nil)
	if err != nil {
		return err
	}
	// The zero transport uses no proxy.
	res, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = res.Body.Close() }()
	var version struct{ WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(res.Body, 1<<16)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return fmt.Errorf("it answered %s, with no DevTools address", res.Status)
	}
	socket, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil {
		return err
	}
	u.Scheme, u.Path = "ws"+u.Scheme[len("http"):], socket.Path
	return nil
}
