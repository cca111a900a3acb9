// Package textkit tidies and shortens text for results, prompts and reports.
package textkit

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Squeeze returns s on one line, with single spaces between its words.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// Cut returns s within limit bytes, ending in an ellipsis if it was longer.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return s[:RuneStart(s, max(limit-len("…"), 0))] + "…"
}

// Line returns s on one line, within limit bytes.
func Line(s string, limit int) string { return Cut(Squeeze(s), limit) }

// RuneStart moves i back to the start of a character.
func RuneStart(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// Count returns "1 step" or "2 steps".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Last returns the last n items of a list, or all if it has fewer.
func Last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
