package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// inWord is isWord with the numbers that are not digits, such as ² and ½.
func inWord(r rune) bool { return isWord(r) || r >= utf8.RuneSelf && unicode.IsNumber(r) }

// isUnit reports a symbol that says what a number counts.
func isUnit(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("%％‰°", r) }

// isSign reports a symbol that changes the value beside it.
func isSign(r rune) bool {
	return isUnit(r) || strings.ContainsRune("+<>~±≤≥≠≈′″⁺⁻♯♭", r)
}

// isPicture reports an icon, arrow or the like. Addresses and codes are not made of them.
func isPicture(r rune) bool { return narrow(r) >= utf8.RuneSelf && !inWord(r) && !isSign(r) }

// narrow returns the ASCII character that a full-width one stands for.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// hasWord reports whether s has more than numbers, single letters and symbols.
// Without a word to say what is meant, the symbols say it.
func hasWord(s string) bool {
	afterLetter := false
	for _, r := range s {
		isLetter := isWord(r) && !unicode.IsDigit(r)
		if isLetter && (afterLetter || unspaced(r)) {
			return true
		}
		afterLetter = isLetter
	}
	return false
}

// side is the direction in which text is read from a place in it.
type side bool

const (
	left  side = false
	right side = true
)

// next returns the first rune met in s, and what remains. It is a space where s is empty.
func (d side) next(s string) (r rune, rest string) {
	if s == "" {
		return ' ', ""
	}
	if d == right {
		r, size := utf8.DecodeRuneInString(s)
		return r, s[size:]
	}
	r, size := utf8.DecodeLastRuneInString(s)
	return r, s[:len(s)-size]
}

// span returns the runes met in s for as long as they fit, and what remains.
func (d side) span(s string, fits func(rune) bool) (run, rest string) {
	if d == right {
		rest = strings.TrimLeftFunc(s, fits)
		return s[:len(s)-len(rest)], rest
	}
	rest = strings.TrimRightFunc(s, fits)
	return s[len(rest):], rest
}

func notInWord(r rune) bool { return !inWord(r) }

func notSpace(r rune) bool { return r != ' ' }
