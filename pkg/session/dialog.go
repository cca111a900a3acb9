package session

import (
	"context"
	"fmt"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

func init() { onBrowser((*act).answerDialog, action.Dialog) }

func (t *tab) describeDialog() (text string) {
	text = "a dialog was open"
	t.locked(func() {
		if d := t.dialog; d != nil {
			text = fmt.Sprintf("a dialog is open (%s: %s)", d.Kind, t.logs.cleanTo(d.Message, 200))
		}
	})
	return text
}

func (a *act) answerDialog(ctx context.Context) error {
	t := a.tab
	var open bool
	var text string
	a.tab.locked(func() {
		open, text = t.dialog != nil, t.prompted
		if open {
			t.traffic.arm()
			t.set.downloads.arm()
		}
	})
	if !open {
		return fmt.Errorf("%w: no dialog is open", action.ErrRefused)
	}
	if a.Text != nil {
		text = *a.Text
		if a.Origin != nil {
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
	t.locked(func() {
		was = t.dialog
		if was != nil && was.Kind == "beforeunload" {
			// Leaving goes on only if it is accepted.
			t.main.navigating = t.main.navigating && accept
			if accept {
				t.main.expectedUntil = time.Now().Add(expectFor)
			} else {
				t.ledger.add(observe.Effect{Kind: observe.Stay})
			}
		}
	})
	_, err := devtools.Call(ctx, t.target, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	t.locked(func() {
		if t.dialog == was {
			t.dialog = nil
		}
	})
	return err
}
