package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

func init() { onBrowser((*act).navigate, action.Navigate, action.Back, action.Forward, action.Reload) }

func (a *act) navigate(ctx context.Context) error {
	ts := a.tab.set
	address := origin.WithoutLogin(a.URL)
	if a.Type == action.Navigate && !ts.guard.opens(address) {
		ts.logs.add("security", "blocked", "navigation outside the allowed origins: "+address, address)
		return blockedError(ts.logs.cleanTo(address, 200))
	}
	if err := a.leave(ctx); err != nil {
		return err
	}
	t := a.tab
	a.sent = true
	if a.Type == action.Navigate {
		if err := t.regainMouse(ctx); err != nil {
			return err
		}
		return t.load(ctx, ts.takeLogin(a.URL))
	}
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	expect := func() { t.main.expectedUntil = time.Now().Add(expectFor) }
	if a.Type == action.Reload {
		ts.locked(expect)
		_, err := devtools.Call(ctx, t.target, cdppage.Reload, cdppage.ReloadParams{})
		return err
	}
	history, err := devtools.Call(ctx, t.target, cdppage.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	to := history.CurrentIndex + 1
	if a.Type == action.Back {
		to -= 2
	}
	if to < 0 || to >= int64(len(history.Entries)) {
		return fmt.Errorf("%w: there is no page to go %s to", action.ErrRefused, a.Type)
	}
	ts.locked(expect)
	_, err = devtools.Call(ctx, t.target, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
	return err
}

func blockedError(address string) error {
	return fmt.Errorf("%w: %s is outside the allowed origins", action.ErrBlocked, address)
}

// leave gets the tab ready to navigate: it dismisses a dialog, and frees or
// replaces a page that hangs, which a navigation alone would not.
func (a *act) leave(ctx context.Context) error {
	ts, t := a.tab.set, a.tab
	var dialog, navigating, hung bool
	ts.locked(func() {
		dialog, navigating, hung = t.dialog != nil, t.main.navigating, t.hung != nil && t.hung == t.main.doc
		if ts.blocked != "" {
			ts.tell("an earlier navigation was blocked: %s", ts.logs.cleanTo(ts.blocked, 200))
			ts.blocked = ""
		}
	})
	if dialog {
		a.note("%s; it was dismissed", t.describeDialog())
		if err := t.closeDialog(ctx, false, ""); err != nil {
			return err
		}
	}
	if navigating {
		t.arm(nil)
		return nil
	}
	err := a.armPage(ctx)
	switch {
	case errors.Is(err, errDialog), hung && err == nil && a.Type == action.Navigate:
		// A page that raises dialog after dialog, or hung once, is not left by asking it.
		a.note("the old page would not let go, so its tab was replaced")
		a.tab, err = ts.replace(ctx, t)
	case errors.Is(err, errHung) && a.Type == action.Navigate:
		a.note("the old page had hung, so its tab was replaced")
		a.tab, err = ts.replace(ctx, t)
	case errors.Is(err, page.ErrReplaced):
		err = nil
	}
	if a.tab == nil {
		a.tab = t
	}
	return err
}

// load opens an address in a tab and waits for its server's answer.
func (t *tab) load(ctx context.Context, address string) error {
	loading, done := t.bound(ctx, navigationTimeout)
	defer done()
	t.locked(func() { t.ordered = true })
	res, err := devtools.Call(loading, t.target, cdppage.Navigate, cdppage.NavigateParams{URL: address})
	if errors.Is(err, errHung) || ctx.Err() != nil {
		devtools.Post(t.target, cdppage.StopLoading, cdp.Empty{})
	}
	shown := t.logs.cleanTo(address, 200)
	var blocked, failure string
	t.locked(func() {
		t.ordered = t.ordered && res.IsDownload
		if res.ErrorText != "" {
			blocked, t.blocked, failure = t.blocked, "", t.main.failure
		}
	})
	_, refused := errors.AsType[*cdproto.Error](err)
	switch {
	case errors.Is(err, errHung):
		return fmt.Errorf("%w: %s did not answer in %v", action.ErrTimeout, shown, navigationTimeout)
	case refused:
		return fmt.Errorf("%w: %s: %w", action.ErrNavigation, shown, err)
	case blocked != "":
		return blockedError(t.logs.cleanTo(blocked, 200))
	case res.IsDownload && (t.set.downloads.dir != "" || t.set.guard.isDev(address)):
		return nil
	case res.IsDownload:
		return fmt.Errorf("%w: %s is a download, which is refused: %s", action.ErrNavigation, shown, notDev("downloading", address))
	case res.ErrorText != "":
		cause := cmp.Or(failure, t.set.guard.explain(address, res.ErrorText))
		return fmt.Errorf("%w: %s: %s", action.ErrNavigation, shown, withTrustCommand(cause))
	}
	return err
}
