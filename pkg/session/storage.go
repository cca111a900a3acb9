package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/tidwall/gjson"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// maxStoredOrigins is how many origins a login keeps the storage of.
const maxStoredOrigins = 50

// storageState is Playwright's file of cookies and storage.
type storageState struct {
	Cookies []storedCookie `json:"cookies"`
	Origins []storedOrigin `json:"origins"`
	// Passkeys are not loaded.
	Passkeys []any `json:"credentials,omitempty"`
	// unknown has the paths of the file's other keys.
	unknown []string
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
	// PartitionKey is the top-level site of a partitioned cookie, or the browser's own object for that and CrossSite.
	PartitionKey any   `json:"partitionKey,omitempty"`
	CrossSite    *bool `json:"_crHasCrossSiteAncestor,omitempty"`
}

// partition returns nil for a cookie that has none.
func (c storedCookie) partition() *network.CookiePartitionKey {
	site, _ := c.PartitionKey.(string)
	crossSite := c.CrossSite == nil || *c.CrossSite
	object, isObject := c.PartitionKey.(map[string]any)
	if isObject {
		site, _ = object["topLevelSite"].(string)
		crossSite = object["hasCrossSiteAncestor"] != false
	}
	if site == "" {
		return nil
	}
	return &network.CookiePartitionKey{TopLevelSite: site, HasCrossSiteAncestor: crossSite}
}

type storedOrigin struct {
	Origin string `json:"origin"`
	Items  []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"localStorage"`
	// Only the page's script looks into these.
	Databases []any `json:"indexedDB,omitempty"`
	Files     []any `json:"opfs,omitempty"`
}

// keepOrder takes the databases from the origin's JSON as they are written, since a map sorts the keys of their objects.
func (o *storedOrigin) keepOrder(entry gjson.Result) {
	written := entry.Get("indexedDB").Array()
	if len(written) != len(o.Databases) {
		return
	}
	for i, database := range written {
		if database.IsObject() {
			o.Databases[i] = json.RawMessage(database.Raw)
		}
	}
}

func (o *storedOrigin) isEmpty() bool { return len(o.Items)+len(o.Databases)+len(o.Files) == 0 }

// storedJSON writes a storage state or a part of one. Indented, or with its markup escaped, it could be many times the size.
func storedJSON(value any) []byte {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It holds only what was read from JSON.
	return content.Bytes()
}

func loadStorageState(path string) (*storageState, error) {
	if path == "" {
		return nil, nil
	}
	var state storageState
	var value any
	text, err := input.ReadText(path)
	if err == nil {
		value, err = input.Read(path, strings.NewReader(text))
	}
	if err == nil {
		state.unknown, err = input.Decode(value, &state)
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
	entries := gjson.Get(text, "origins").Array()
	for i, o := range state.Origins {
		if origin.Of(o.Origin) == "" {
			return nil, fmt.Errorf("browser.storageState: %s: origins[%d].origin is not an http or https origin", path, i)
		}
		if i < len(entries) {
			state.Origins[i].keepOrder(entries[i])
		}
	}
	return &state, nil
}

// seed puts the cookies and the storage into a new context, and tells what it left out.
func (state *storageState) seed(ctx context.Context, ts *tabSet) error {
	leftOut, err := state.seedCookies(ctx, ts)
	if err != nil {
		return fmt.Errorf("browser.storageState: setting its cookies: %w", err)
	}
	origins := slices.DeleteFunc(slices.Clone(state.Origins), func(o storedOrigin) bool { return o.isEmpty() })
	err = ts.visitEach(ctx, origins, startTimeout, func(ctx context.Context, doc *page.Document, o *storedOrigin) error {
		ts.locked(func() { ts.noteVisit(o.Origin) })
		missing, err := doc.FillStorage(ctx, string(storedJSON(o)))
		for _, what := range missing {
			leftOut = append(leftOut, "from "+o.Origin+", "+what)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("browser.storageState: filling %w", err)
	}
	if len(state.Passkeys) > 0 {
		leftOut = append(leftOut, textkit.Count(len(state.Passkeys), "passkey"))
	}
	if len(state.unknown) > 0 {
		leftOut = append(leftOut, "the unknown "+nameSome(state.unknown, ", "))
	}
	if len(leftOut) > 0 {
		ts.locked(func() { ts.tell("left out of the storage state: %s", nameSome(leftOut, "; ")) })
	}
	return nil
}

// seedCookies names the cookies that the browser did not take. It drops those without a word.
func (state *storageState) seedCookies(ctx context.Context, ts *tabSet) (leftOut []string, err error) {
	cookies := make([]*network.CookieParam, len(state.Cookies))
	for i, c := range state.Cookies {
		cookies[i] = &network.CookieParam{
			Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
			SameSite: network.CookieSameSite(c.SameSite), Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)), // -1 is a session cookie.
			PartitionKey: c.partition(),
		}
	}
	err = ts.setCookies(ctx, cookies)
	if err != nil {
		return nil, err
	}
	taken, err := devtools.Call(ctx, ts.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: ts.contextID})
	var refused []string
	for _, c := range state.Cookies {
		hasExpired := c.Expires > 0 && c.Expires < float64(time.Now().Unix()+1)
		isTaken := slices.ContainsFunc(taken.Cookies, func(got *network.Cookie) bool { return got.Name == c.Name && got.Value == c.Value })
		if !hasExpired && !isTaken {
			refused = append(refused, fmt.Sprintf("%.40q", c.Name))
		}
	}
	if len(refused) > 0 {
		leftOut = []string{textkit.Count(len(refused), "cookie") + " that the browser refused (" + nameSome(refused, ", ") + ")"}
	}
	return leftOut, err
}

// setCookies sets those that are valid. The browser refuses a whole list for one that is not.
func (ts *tabSet) setCookies(ctx context.Context, cookies []*network.CookieParam) error {
	_, err := devtools.Call(ctx, ts.root, storage.SetCookies, storage.SetCookiesParams{Cookies: cookies, BrowserContextID: ts.contextID})
	_, isRefusal := errors.AsType[*cdproto.Error](err)
	if !isRefusal {
		return err
	}
	half := len(cookies) / 2
	if half == 0 {
		return nil
	}
	return cmp.Or(ts.setCookies(ctx, cookies[:half]), ts.setCookies(ctx, cookies[half:]))
}

// nameSome joins the first few of a list, and counts the rest.
func nameSome(list []string, separator string) string {
	const most = 4
	if len(list) <= most {
		return strings.Join(list, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(list[:most], separator), separator, len(list)-most)
}

// noteVisit notes an origin that may have storage. The lock must be held.
func (ts *tabSet) noteVisit(address string) {
	if at := origin.Of(address); at != "" {
		others := slices.DeleteFunc(ts.visited, func(other string) bool { return other == at })
		ts.visited = textkit.Last(append(others, at), maxStoredOrigins)
	}
}

// visitEach gives use a document of each origin, as only that can reach its storage. A scratch
// tab opens each, and is answered with an empty page, so that no server is asked. limit bounds each use.
func (ts *tabSet) visitEach(ctx context.Context, origins []storedOrigin, limit time.Duration, use func(context.Context, *page.Document, *storedOrigin) error) error {
	if len(origins) == 0 {
		return nil
	}
	ts.locked(func() { ts.wantsScratch = true })
	t, err := ts.open(ctx)
	ts.locked(func() { ts.wantsScratch = false })
	if err != nil {
		return fmt.Errorf("the storage: %w", err)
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
			using, done := t.bound(ctx, limit)
			err = use(using, doc, o)
			done()
		}
		if err != nil {
			return fmt.Errorf("the storage of %s: %w", o.Origin, err)
		}
	}
	return nil
}
