package session

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// storageState is Playwright's file of cookies and local storage.
type storageState struct {
	Cookies []struct {
		Name     string  `json:"name"`
		Value    string  `json:"value"`
		URL      string  `json:"url"`
		Domain   string  `json:"domain"`
		Path     string  `json:"path"`
		Expires  float64 `json:"expires"`
		HTTPOnly bool    `json:"httpOnly"`
		Secure   bool    `json:"secure"`
		SameSite string  `json:"sameSite"`
	} `json:"cookies"`
	Origins []struct {
		Origin string `json:"origin"`
		Items  []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"localStorage"`
	} `json:"origins"`
}

func loadStorageState(path string) (*storageState, error) {
	if path == "" {
		return nil, nil
	}
	var state storageState
	value, err := input.ReadFile(path)
	if err == nil {
		_, err = input.Decode(value, &state)
	}
	if err != nil {
		return nil, fmt.Errorf("browser.storageState: %w", err)
	}
	if state.Cookies == nil && state.Origins == nil {
		return nil, fmt.Errorf("browser.storageState: %s has neither cookies nor origins; it must be a file that Playwright's storageState() saved", path)
	}
	for i, c := range state.Cookies {
		if c.URL == "" && c.Domain == "" {
			return nil, fmt.Errorf("browser.storageState: %s: cookies[%d] has neither a domain nor a url", path, i)
		}
	}
	for i, o := range state.Origins {
		if origin.Of(o.Origin) == "" {
			return nil, fmt.Errorf("browser.storageState: %s: origins[%d].origin is not an http or https origin", path, i)
		}
	}
	return &state, nil
}

// seed puts the cookies and local storage into a new context.
func (state *storageState) seed(ctx context.Context, ts *tabSet) error {
	cookies := make([]*network.CookieParam, len(state.Cookies))
	for i, c := range state.Cookies {
		cookies[i] = &network.CookieParam{
			Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
			SameSite: network.CookieSameSite(c.SameSite), Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)), // -1 is a session cookie.
		}
	}
	if _, err := devtools.Call(ctx, ts.root, storage.SetCookies, storage.SetCookiesParams{Cookies: cookies, BrowserContextID: ts.contextID}); err != nil {
		return fmt.Errorf("browser.storageState: the browser refused its cookies: %w", err)
	}
	if len(state.Origins) == 0 {
		return nil
	}
	// Only a document of an origin can write its storage. A tab visits each, and
	// is answered with an empty page, so that no server is asked.
	ts.locked(func() { ts.seeding = true })
	defer ts.locked(func() { ts.seeding = false })
	t, err := ts.open(ctx)
	if err != nil {
		return err
	}
	defer ts.locked(func() { ts.close(t) })
	for _, o := range state.Origins {
		if len(o.Items) == 0 {
			continue
		}
		if err := t.load(ctx, origin.Of(o.Origin)); err != nil {
			return err
		}
		doc, err := t.document(ctx)
		if err == nil {
			_, err = t.call(ctx, doc, "storeItems", o.Items)
		}
		if err != nil {
			return fmt.Errorf("browser.storageState: filling the local storage of %s: %w", o.Origin, err)
		}
	}
	return nil
}
