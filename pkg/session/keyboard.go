package session

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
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

// hit presses one chord, by the names of its keys.
func (a *act) hit(ctx context.Context, names ...string) error {
	chord, _ := keys.Parse(names)
	return a.deliver(ctx, a.press(chord))
}

// hitAndWait is hit, and lets the page catch up before the next key.
func (a *act) hitAndWait(ctx context.Context, names ...string) error {
	if err := a.hit(ctx, names...); err != nil {
		return err
	}
	_, err := a.tab.call(ctx, a.doc, "awaitCaret")
	return err
}

// insert sends text all at once.
func (a *act) insert(ctx context.Context, text string) error {
	return a.sendStrokes(ctx, []string{text}, false)
}

// typeKeys types a text into the field that js/keys.js guards. paced gives the page time after each key.
func (a *act) typeKeys(ctx context.Context, text string, paced bool) error {
	// A secret goes in whole, so that the page is told of no key of it.
	isWhole := a.Origin != nil || utf8.RuneCountInString(text) > maxStrokes
	if isWhole && !paced {
		return a.insert(ctx, text)
	}
	return a.sendStrokes(ctx, strings.Split(text, ""), paced)
}

// sendStrokes sends strokes together and, from where the page began to rewrite
// the text, one at a time. It stops if the focus leaves.
func (a *act) sendStrokes(ctx context.Context, strokes []string, paced bool) error {
	for typed := 0; typed < len(strokes); paced = true {
		next := strokes[typed:]
		if paced {
			next = next[:1]
		}
		var events batch
		for _, stroke := range next {
			events = append(events, a.stroke(stroke)...)
		}
		if err := a.deliver(ctx, events); err != nil {
			return err
		}
		r, err := a.tab.call(ctx, a.doc, "keysTaken", paced)
		if err != nil {
			return err
		}
		typed += r.Taken
		a.rewritten = a.rewritten || r.Taken < len(next)
		if typed < len(strokes) && (r.Note != "" || r.Taken <= 0) {
			return fmt.Errorf("typing stopped after %s: %s", textkit.Count(typed, "character"), cmp.Or(r.Note, "the keys did not reach the field"))
		}
	}
	return nil
}

// stroke sends one character as its key. Any other text is inserted between a key's down and
// up, which autocompletes listen for. So is a line break or tab, whose key would do more than write.
func (a *act) stroke(text string) batch {
	r, size := utf8.DecodeRuneInString(text)
	k, onKeyboard := keys.ForRune(r)
	switch {
	case size < len(text) || unicode.IsControl(r):
		k = keys.Key{Name: "Unidentified"}
	case !onKeyboard:
		k = keys.Key{Name: k.Name}
	case k.Shifted:
		return batch{a.key("keyDown", k, keys.Shift), a.key("keyUp", k, keys.Shift)}
	default:
		return batch{a.key("keyDown", k, 0), a.key("keyUp", k, 0)}
	}
	return batch{a.key("keyDown", k, 0), devtools.Send(a.tab.target, input.InsertText, input.InsertTextParams{Text: text}), a.key("keyUp", k, 0)}
}
