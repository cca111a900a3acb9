package keys_test

import (
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/keys"
)

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"CTRL,a":       "Control a",
		"Control+A":    "Control A",
		"ctrl + shift": "Control Shift",
		"Control++":    "Control +",
		"+":            "+",
		"esc":          "Escape",
		"Space":        " ",
		" ":            " ",
		"KeyQ":         "q",
		"F5":           "F5",
		"é":            "é",
	} {
		chord, err := keys.Parse(strings.Split(written, ","))
		var names []string
		for _, k := range chord {
			names = append(names, k.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", written, got, err, want)
		}
	}
	for _, names := range [][]string{nil, {""}, {"Control+"}, {"Entre"}} {
		if chord, err := keys.Parse(names); err == nil {
			t.Errorf("%q was read as %v", names, chord)
		}
	}
}

func TestOnlyPrintableASCIIHasAKey(t *testing.T) {
	for r := rune(0); r < 0x1000; r++ {
		key, onKeyboard := keys.ForRune(r)
		if key.Text != string(r) || key.Modifier != 0 || onKeyboard != (r >= ' ' && r <= '~') {
			t.Errorf("%U: %+v, %v", r, key, onKeyboard)
		}
	}
}
