package session

import (
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

var errFocusLeft = errors.New("the focus left the editor, so the text was not put in")

// replaceInEditor replaces the text of a rich-text or code editor. Editors indent what is
// typed, close its brackets and read it as markup, so it goes in whole: lines as a paste,
// and one line as an insertion. If the editor then holds its lines changed, the other way is
// used over them. drawn says that only the editor's script knows its text.
func (a *act) replaceInEditor(ctx context.Context, text string, drawn, filled bool) error {
	ways := []func(context.Context, string) error{a.insert, a.paste}
	switch {
	case text == "":
		ways = []func(context.Context, string) error{func(context.Context, string) error { return nil }}
	case drawn:
		ways = ways[1:]
	case strings.Contains(text, "\n"):
		ways[0], ways[1] = a.paste, a.insert
	}
	var held page.Result
	for _, enter := range ways {
		if filled || drawn {
			if err := a.clearEditor(ctx); err != nil {
				return err
			}
		}
		if err := enter(ctx, text); err != nil {
			return err
		}
		var err error
		held, err = a.readEditor(ctx, text, drawn)
		if err != nil || held.Stale || sameText(held.Value, text) {
			return err
		}
		// Lines that are missing may have gone elsewhere, as into other blocks or an attachment.
		if countLines(held.Value) < countLines(text) {
			break
		}
		filled = true
	}
	a.compare(held, text)
	return nil
}

// countLines counts those that are not blank.
func countLines(text string) (count int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			count++
		}
	}
	return count
}

// selectAll uses the keys, since an editor may draw only a part of its text.
func (a *act) selectAll(ctx context.Context) error {
	modifier := "Control"
	if runtime.GOOS == "darwin" {
		modifier = "Meta"
	}
	return a.hitAndWait(ctx, modifier, "a")
}

func (a *act) clearEditor(ctx context.Context) error {
	if err := a.selectAll(ctx); err != nil {
		return err
	}
	return a.hitAndWait(ctx, "Backspace")
}

// paste offers text as a paste, and inserts it if the page leaves pastes to the browser.
func (a *act) paste(ctx context.Context, text string) error {
	a.sent = true
	offer, err := a.tab.call(ctx, a.doc, "offerClipboard", "paste", text)
	switch {
	case err != nil:
		return err
	case offer.Stale:
		return errFocusLeft
	case offer.Missed:
		return a.insert(ctx, text)
	}
	return nil
}

// readEditor returns an editor's text. If what it draws is not the text, that may be only
// the part in view, and it is asked for a copy of all.
func (a *act) readEditor(ctx context.Context, text string, drawn bool) (page.Result, error) {
	if _, err := a.tab.call(ctx, a.doc, "awaitCaret"); err != nil {
		return page.Result{}, err
	}
	shown, err := a.tab.call(ctx, a.doc, "readBack")
	if err != nil || shown.Stale || !drawn && sameText(shown.Value, text) {
		return shown, err
	}
	if err := a.selectAll(ctx); err != nil {
		return shown, err
	}
	copied, err := a.tab.call(ctx, a.doc, "offerClipboard", "copy", "")
	if err != nil {
		return shown, err
	}
	if drawn && copied.Value != "" || sameText(copied.Value, text) {
		shown = copied
	}
	return shown, a.hit(ctx, "ArrowRight")
}
