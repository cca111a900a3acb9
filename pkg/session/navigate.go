package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

func (a *act) navigate(ctx context.Context) error {
	s := a.s
	if a.Type == action.Navigate && !s.guard.opens(a.URL) {
		s.logs.add("security", "blocked", "navigation outside the allowed origins: "+a.URL, a.URL)
		return blockedError(s.logs.cleanTo(a.URL, 200))
	}
	if err := a.leave(ctx); err != nil {
		return err
	}
	t := a.tab
	a.sent = true
	if a.Type == action.Navigate {
		return s.load(ctx, t, a.URL)
	}
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	expect := func() { t.main.expectedUntil = time.Now().Add(expectFor) }
	if a.Type == action.Reload {
		s.locked(expect)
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
	s.locked(expect)
	_, err = devtools.Call(ctx, t.target, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
	return err
}

func blockedError(address string) error {
	return fmt.Errorf("%w: %s is outside the allowed origins", action.ErrBlocked, address)
}

// leave gets the tab ready to navigate: it dismisses a dialog, and frees or
// replaces a page that hangs, which a navigation alone would not.
func (a *act) leave(ctx context.Context) error {
	s, t := a.s, a.tab
	var dialog, navigating, hung bool
	s.locked(func() {
		dialog, navigating, hung = t.dialog != nil, t.main.navigating, t.hung != nil && t.hung == t.main.doc
		if s.blocked != "" {
			s.tell("an earlier navigation was blocked: %s", s.logs.cleanTo(s.blocked, 200))
			s.blocked = ""
		}
	})
	if dialog {
		a.note("%s; it was dismissed", t.describeDialog())
		if err := t.closeDialog(ctx, false, ""); err != nil {
			return err
		}
	}
	if navigating {
		s.arm(t, nil)
		return nil
	}
	err := a.armPage(ctx)
	switch {
	case errors.Is(err, errDialog), hung && err == nil && a.Type == action.Navigate:
		// A page that raises dialog after dialog, or hung once, is not left by asking it.
		a.note("the old page would not let go, so its tab was replaced")
		a.tab, err = s.replace(ctx, t)
	case errors.Is(err, errHung) && a.Type == action.Navigate:
		a.note("the old page had hung, so its tab was replaced")
		a.tab, err = s.replace(ctx, t)
	case errors.Is(err, page.ErrReplaced):
		err = nil
	}
	if a.tab == nil {
		a.tab = t
	}
	return err
}

// load opens an address in a tab and waits for its server's answer.
func (s *Session) load(ctx context.Context, t *tab, address string) error {
	loading, done := t.bound(ctx, navigationTimeout)
	defer done()
	res, err := devtools.Call(loading, t.target, cdppage.Navigate, cdppage.NavigateParams{URL: address})
	if errors.Is(err, errHung) || ctx.Err() != nil {
		devtools.Post(t.target, cdppage.StopLoading, cdp.Empty{})
	}
	shown := s.logs.cleanTo(address, 200)
	var blocked, failure string
	s.locked(func() {
		if res.ErrorText != "" {
			blocked, s.blocked, failure = s.blocked, "", t.main.failure
		}
	})
	_, refused := errors.AsType[*cdproto.Error](err)
	switch {
	case errors.Is(err, errHung):
		return fmt.Errorf("%w: %s did not answer in %v", action.ErrTimeout, shown, navigationTimeout)
	case refused:
		return fmt.Errorf("%w: %s: %w", action.ErrNavigation, shown, err)
	case blocked != "":
		return blockedError(s.logs.cleanTo(blocked, 200))
	case res.IsDownload && s.opts.DownloadDir != "":
		return nil
	case res.IsDownload:
		return fmt.Errorf("%w: %s is a download, which is refused", action.ErrNavigation, shown)
	case res.ErrorText != "":
		return fmt.Errorf("%w: %s: %s", action.ErrNavigation, shown, cmp.Or(failure, s.guard.explain(address, res.ErrorText)))
	}
	return err
}

func (t *tab) describeDialog() (text string) {
	text = "a dialog was open"
	t.s.locked(func() {
		if d := t.dialog; d != nil {
			text = fmt.Sprintf("a dialog is open (%s: %s)", d.Kind, t.s.logs.cleanTo(d.Message, 200))
		}
	})
	return text
}

func (a *act) answerDialog(ctx context.Context) error {
	t := a.tab
	var open bool
	var text string
	a.s.locked(func() {
		if open, text = t.dialog != nil, t.prompted; open {
			t.traffic.arm()
		}
	})
	if !open {
		return fmt.Errorf("%w: no dialog is open", action.ErrRefused)
	}
	if a.Text != nil {
		if text = *a.Text; a.Origin != nil {
			return fmt.Errorf("%w: a secret is not typed into a dialog", action.ErrRefused)
		}
	}
	a.sent = true
	return t.closeDialog(ctx, deref(a.Accept), text)
}

func (t *tab) closeDialog(ctx context.Context, accept bool, text string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, errHung)
	defer cancel()
	var was *observe.Dialog
	t.s.locked(func() {
		if was = t.dialog; was != nil && was.Kind == "beforeunload" {
			// Leaving goes on only if it is accepted.
			if t.main.navigating = t.main.navigating && accept; accept {
				t.main.expectedUntil = time.Now().Add(expectFor)
			}
		}
	})
	_, err := devtools.Call(ctx, t.target, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	t.s.locked(func() {
		if t.dialog == was {
			t.dialog = nil
		}
	})
	return err
}

func (a *act) setViewport(ctx context.Context) error {
	if err := a.armPage(ctx); err != nil {
		return err
	}
	s := a.s
	var metrics emulation.SetDeviceMetricsOverrideParams
	s.locked(func() {
		s.width, s.height = cmp.Or(a.Width, s.width), cmp.Or(a.Height, s.height)
		metrics = s.metrics()
		for _, t := range s.tabs {
			if t != a.tab {
				t.resize()
			}
		}
	})
	a.sent = true
	ctx, done := a.tab.bound(ctx, answerTimeout)
	defer done()
	_, err := devtools.Call(ctx, a.tab.target, emulation.SetDeviceMetricsOverride, metrics)
	return err
}
