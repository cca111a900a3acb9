// Package keys turns key names and text into the keyboard events of a US layout.
package keys

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"
)

// The modifiers, as the DevTools protocol numbers them.
const (
	Alt int64 = 1 << iota
	Control
	Meta
	Shift
)

// Key is one key.
type Key struct {
	// Name and Code are the DOM's KeyboardEvent.key and .code.
	Name, Code string
	// Text is what the key types, if anything.
	Text string
	// Virtual is the Windows virtual key code, which pages read as keyCode.
	Virtual int64
	// Modifier is the key's own bit if it is a modifier key.
	Modifier int64
	// Shifted reports that Shift is held to produce the key.
	Shifted bool
}

// Chord is keys that go down in order and come up in reverse.
type Chord []Key

// Modifiers returns the bits of the chord's modifier keys.
func (c Chord) Modifiers() (bits int64) {
	for _, k := range c {
		bits |= k.Modifier
	}
	return bits
}

var aliases = map[string]string{
	"ctrl": "control", "controlormeta": "control", "cmd": "meta", "command": "meta", "option": "alt",
	"return": "enter", "esc": "escape", "del": "delete", "pgup": "pageup", "pgdn": "pagedown",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
}

// named holds the keys by lower-case name and code.
var named = sync.OnceValue(func() map[string]Key {
	table := map[string]Key{}
	for r, k := range kb.Keys {
		if k.Shift || r == '\n' {
			continue
		}
		key := fromTable(k)
		table[strings.ToLower(k.Code)] = key
		if len(k.Key) > 1 {
			table[strings.ToLower(k.Key)] = key
		}
	}
	for _, m := range []Key{
		{Name: "Alt", Virtual: 18, Modifier: Alt}, {Name: "Control", Virtual: 17, Modifier: Control},
		{Name: "Meta", Virtual: 91, Modifier: Meta}, {Name: "Shift", Virtual: 16, Modifier: Shift},
	} {
		for _, side := range []string{"Right", "Left"} {
			m.Code = m.Name + side
			table[strings.ToLower(m.Code)] = m
		}
		table[strings.ToLower(m.Name)] = m
	}
	for digit := '0'; digit <= '9'; digit++ {
		d := string(digit)
		table["numpad"+d] = Key{Name: d, Code: "Numpad" + d, Text: d, Virtual: int64(96 + digit - '0')}
	}
	table["numpadenter"] = Key{Name: "Enter", Code: "NumpadEnter", Text: "\r", Virtual: 13}
	return table
})

func fromTable(k *kb.Key) Key {
	return Key{Name: k.Key, Code: k.Code, Text: k.Text, Virtual: k.Windows, Shifted: k.Shift}
}

// ForRune returns the key that types r. Only printable ASCII has one: beyond
// it, chromedp's table uses the code points of letters for control keys.
func ForRune(r rune) (Key, bool) {
	if k, ok := kb.Keys[r]; ok && r >= ' ' && r <= '~' {
		return fromTable(k), true
	}
	return Key{Name: string(r), Text: string(r)}, false
}

// Parse reads one chord, such as ["CTRL", "a"] or ["Control+A"].
func Parse(names []string) (Chord, error) {
	var chord Chord
	for _, name := range names {
		if name != " " {
			name = strings.TrimSpace(name)
		}
		for {
			// A "+" in first place is the key itself.
			part, rest, more := name, "", false
			if i := strings.IndexByte(name[min(1, len(name)):], '+'); i >= 0 {
				part, rest, more = strings.TrimSpace(name[:i+1]), strings.TrimSpace(name[i+2:]), true
			}
			key, err := lookUp(part)
			if err != nil {
				return nil, err
			}
			if chord, name = append(chord, key), rest; !more {
				break
			}
		}
	}
	if len(chord) == 0 {
		return nil, errors.New("no key is named")
	}
	return chord, nil
}

func lookUp(name string) (Key, error) {
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		key, _ := ForRune(r)
		return key, nil
	}
	lower := strings.ToLower(name)
	if full, ok := aliases[lower]; ok {
		lower = full
	}
	if key, ok := named()[lower]; ok {
		return key, nil
	}
	return Key{}, fmt.Errorf("unknown key %q; use a character or a name such as Enter, Tab, Escape, ArrowDown, F5 or Control", name)
}
