package session

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// maxStrokes is the longest text that is typed key by key. A longer one is
// inserted at once, as if pasted.
const maxStrokes = 200

// editing holds the shortcuts that macOS handles outside the page, so that the
// browser must be told what they mean.
var editing = map[string]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}

func init() { onPage((*act).keypress, action.Keypress) }

func (a *act) keypress(ctx context.Context) error {
	chord, err := keys.Parse(a.Keys)
	if err != nil {
		return fmt.Errorf("%w: %w", action.ErrRefused, err)
	}
	if a.Target == "" {
		err = a.armPage(ctx)
	} else {
		_, err = a.reachField(ctx, "focusOn")
	}
	if err != nil {
		return err
	}
	return a.deliver(ctx, a.press(chord))
}

func (a *act) key(kind input.DispatchKeyEventType, k keys.Key, modifiers int64) devtools.Reply[cdp.Empty] {
	p := input.DispatchKeyEventParams{Type: kind, Key: k.Name, Code: k.Code, WindowsVirtualKeyCode: k.Virtual, Modifiers: modifiers}
	shortcut := modifiers&^keys.Shift != 0
	if kind == "keyDown" {
		if k.Text == "" || shortcut {
			p.Type = "rawKeyDown"
		} else {
			p.Text = k.Text
		}
		if command, ok := editing[strings.ToLower(k.Name)]; ok && (modifiers == keys.Meta || modifiers == keys.Control && runtime.GOOS == "darwin") {
			p.Commands = []string{command}
		}
	}
	return devtools.Send(a.tab.target, input.DispatchKeyEvent, p)
}

// press sends a chord: its keys go down in order and come up in reverse.
func (a *act) press(chord keys.Chord) (events batch) {
	var held int64
	for i, k := range chord {
		if held&keys.Shift != 0 && len(k.Text) == 1 && k.Text >= "a" && k.Text <= "z" {
			k.Name, k.Text = strings.ToUpper(k.Name), strings.ToUpper(k.Text)
			chord[i] = k
		}
		held |= k.Modifier
		events = append(events, a.key("keyDown", k, held))
	}
	for _, k := range slices.Backward(chord) {
		held &^= k.Modifier
		events = append(events, a.key("keyUp", k, held))
	}
	return events
}

// insert sends text all at once.
func (a *act) insert(text string) batch {
	pasted := keys.Key{Name: "Unidentified"}
	return batch{a.key("keyDown", pasted, 0), devtools.Send(a.tab.target, input.InsertText, input.InsertTextParams{Text: text}), a.key("keyUp", pasted, 0)}
}

// strokes sends text as typing. A character with no key is inserted between a
// key's down and up, which autocompletes listen for. A line break or tab is only
// inserted, since its key would submit the form or leave the field.
func (a *act) strokes(text string) (events batch) {
	insert := func(text string) {
		events = append(events, devtools.Send(a.tab.target, input.InsertText, input.InsertTextParams{Text: text}))
	}
	runes := []rune(text)
	// A secret goes in whole, so that no key of it can follow the focus elsewhere.
	if a.Origin != nil || len(runes) > maxStrokes {
		return a.insert(text)
	}
	for _, r := range runes {
		k, onKeyboard := keys.ForRune(r)
		var modifiers int64
		if k.Shifted {
			modifiers = keys.Shift
		}
		switch {
		case r < ' ':
			insert(k.Text)
		case onKeyboard:
			events = append(events, a.key("keyDown", k, modifiers), a.key("keyUp", k, modifiers))
		default:
			bare := keys.Key{Name: k.Name}
			events = append(events, a.key("keyDown", bare, 0))
			insert(k.Text)
			events = append(events, a.key("keyUp", bare, 0))
		}
	}
	return events
}
