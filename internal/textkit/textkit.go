// Package textkit tidies and shortens text for results, prompts and reports.
package textkit

import (
	"encoding/json"
	"fmt"
	"regexp"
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

// Size returns "512 B", "1.5 KB" or "12 MB".
func Size[N int | int64](bytes N) string {
	amount, unit := float64(bytes)/(1<<10), "KB"
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes >= 1<<20:
		amount, unit = amount/(1<<10), "MB"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + unit
}

// NameRule says what IsName takes.
const NameRule = "is not a name: use up to 64 letters, digits and . _ @ -, beginning with a letter or digit"

var name = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@-]{0,63}$`)

// IsName reports whether s may name a session or a login. No such name is a path.
func IsName(s string) bool { return name.MatchString(s) }

// IsWholeAnswer reports whether a model's reply, trimmed, shows that it was not cut short. Only a
// JSON object does: an id in unfinished prose is no answer, and 1 may be the start of 12.
func IsWholeAnswer(reply string) bool {
	return strings.HasPrefix(reply, "{") && json.Valid([]byte(reply))
}
