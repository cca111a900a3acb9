package textkit

import (
	"testing"
	"unicode/utf8"
)

func TestCutFallsBetweenCharacters(t *testing.T) {
	for limit := 3; limit < 12; limit++ {
		if got := Cut("a😀é😀b😀", limit); len(got) > limit || !utf8.ValidString(got) {
			t.Errorf("Cut to %d = %q", limit, got)
		}
	}
}
