package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// maxStoredOrigins is how many origins a login keeps the local storage of.
const maxStoredOrigins = 50

// storageState is Playwright's file of cookies and local storage.
type storageState struct {
	Cookies []storedCookie `json:"cookies"`
	Origins []storedOrigin `json:"origins"`
}

type storedCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	URL      string  `json:"url,omitempty"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey string `json:"partitionKey,omitempty"`
	CrossSite    *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

type storedOrigin struct {
	Origin string `json:"origin"`
	Items  []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"localStorage"`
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
		if c.PartitionKey != "" {
			cookies[i].PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: c.CrossSite == nil || *c.CrossSite}
		}
	}
	if _, err := devtools.Call(ctx, ts.root, storage.SetCookies, storage.SetCookiesParams{Cookies: cookies, BrowserContextID: ts.contextID}); err != nil {
		return fmt.Errorf("browser.storageState: the browser refused its cookies: %w", err)
	}
	origins := slices.DeleteFunc(slices.Clone(state.Origins), func(o storedOrigin) bool { return len(o.Items) == 0 })
	err := ts.visitEach(ctx, origins, func(t *tab, doc *page.Document, o *storedOrigin) error {
		ts.locked(func() { ts.noteVisit(o.Origin) })
		_, err := t.call(ctx, doc, "storeItems", o.Items)
		return err
	})
	if err != nil {
		return fmt.Errorf("browser.storageState: filling %w", err)
	}
	return nil
}

// noteVisit notes an origin that may have local storage. The lock must be held.
func (ts *tabSet) noteVisit(address string) {
	if at := origin.Of(address); at != "" {
		others := slices.DeleteFunc(ts.visited, func(other string) bool { return other == at })
		ts.visited = textkit.Last(append(others, at), maxStoredOrigins)
	}
}

// visitEach gives use a document of each origin, as only that can reach its storage. A scratch
// tab opens each, and is answered with an empty page, so that no server is asked.
func (ts *tabSet) visitEach(ctx context.Context, origins []storedOrigin, use func(*tab, *page.Document, *storedOrigin) error) error {
	if len(origins) == 0 {
		return nil
	}
	ts.locked(func() { ts.wantsScratch = true })
	t, err := ts.open(ctx)
	ts.locked(func() { ts.wantsScratch = false })
	if err != nil {
		return fmt.Errorf("the local storage: %w", err)
	}
	defer ts.locked(func() { ts.close(t) })
	for i := range origins {
		o := &origins[i]
		var doc *page.Document
		err := t.load(ctx, origin.Of(o.Origin))
		if err == nil {
			doc, err = t.document(ctx)
		}
		if err == nil {
			err = use(t, doc, o)
		}
		if err != nil {
			return fmt.Errorf("the local storage of %s: %w", o.Origin, err)
		}
	}
	return nil
}
