package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/chromedp/cdproto/storage"
	"github.com/tidwall/gjson"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

func init() { onBrowser((*act).saveLogin, action.SaveLogin) }

func (a *act) saveLogin(ctx context.Context) error {
	ts := a.tab.set
	switch {
	case ts.loginDir == "":
		return fmt.Errorf("%w: this session has no folder for logins", action.ErrRefused)
	case !textkit.IsName(a.Name):
		return fmt.Errorf("%w: %.70q %s", action.ErrRefused, a.Name, textkit.NameRule)
	}
	state := storageState{Cookies: []storedCookie{}, Origins: []storedOrigin{}}
	if err := a.readCookies(ctx, &state); err != nil {
		return err
	}
	if err := a.readStorage(ctx, &state); err != nil {
		return fmt.Errorf("%w: the login was not saved, for want of %v", action.ErrRefused, err) //nolint:errorlint // The scratch tab's fault is not the active tab's.
	}
	if len(state.Cookies)+len(state.Origins) == 0 {
		return fmt.Errorf("%w: the session has no cookies and no storage, so it is not signed in", action.ErrRefused)
	}
	content := storedJSON(state)
	if len(content) > input.MaxSize {
		return fmt.Errorf("%w: the login would have %s, and the limit is %s", action.ErrRefused, textkit.Size(len(content)), textkit.Size(input.MaxSize))
	}
	path := filepath.Join(ts.loginDir, a.Name+".json")
	if err := input.WriteFile(path, content); err != nil {
		return fmt.Errorf("%w: the login was not saved: %w", action.ErrRefused, err)
	}
	a.note("saved %s and the storage of %s in %s", textkit.Count(len(state.Cookies), "cookie"), textkit.Count(len(state.Origins), "origin"), path)
	return nil
}

func (a *act) readCookies(ctx context.Context, state *storageState) error {
	ts := a.tab.set
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	got, err := devtools.Call(ctx, ts.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: ts.contextID})
	for _, c := range got.Cookies {
		stored := storedCookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: cmp.Or(string(c.SameSite), "Lax"),
		}
		if key := c.PartitionKey; key != nil {
			stored.PartitionKey, stored.CrossSite = key.TopLevelSite, &key.HasCrossSiteAncestor
		}
		state.Cookies = append(state.Cookies, stored)
	}
	return err
}

func (a *act) readStorage(ctx context.Context, state *storageState) error {
	ts := a.tab.set
	var origins []storedOrigin
	ts.locked(func() {
		for _, at := range ts.visited {
			origins = append(origins, storedOrigin{Origin: at})
		}
	})
	return ts.visitEach(ctx, origins, answerTimeout, func(ctx context.Context, doc *page.Document, o *storedOrigin) error {
		copied, err := doc.CopyStorage(ctx)
		if err == nil {
			err = json.Unmarshal([]byte(copied.JSON), o)
		}
		o.keepOrder(gjson.Parse(copied.JSON))
		if !o.isEmpty() {
			state.Origins = append(state.Origins, *o)
		}
		if len(copied.LeftOut) > 0 {
			a.note("left out of the login, from %s: %s", o.Origin, nameSome(copied.LeftOut, "; "))
		}
		return err
	})
}
