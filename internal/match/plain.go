package match

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plain is Fold with one spelling for what typesetting varies: quotes, dashes and the ellipsis.
func plain(s string) string { return string(appendPlain(make([]byte, 0, len(s)), s)) }

// appendPlain needs dst to be empty or to end in a space.
func appendPlain(dst []byte, s string) []byte {
	start := len(dst)
	for _, r := range composed(s) {
		if r > ' ' && r < utf8.RuneSelf {
			dst = append(dst, byte(lower(r)))
		} else {
			dst = appendPlainRune(dst, r)
		}
	}
	return dst[:start+len(bytes.TrimRight(dst[start:], " "))]
}

func appendPlainRune(dst []byte, r rune) []byte {
	switch {
	case unicode.IsSpace(r):
		return appendSpace(dst)
	case r < utf8.RuneSelf, unicode.IsLetter(r):
		return utf8.AppendRune(dst, lower(r))
	case r == '—': // It parts words, where a hyphen joins them.
		return append(appendSpace(dst), "- "...)
	case r == '−', unicode.Is(unicode.Pd, r):
		return append(dst, '-')
	case r == '…':
		return append(dst, "..."...)
	case strings.ContainsRune("‘’‚", r):
		return append(dst, '\'')
	case strings.ContainsRune("“”„", r):
		return append(dst, '"')
	case isInvisible(r):
		return dst
	}
	return utf8.AppendRune(dst, lower(r))
}

func appendSpace(dst []byte) []byte {
	if len(dst) == 0 || dst[len(dst)-1] == ' ' {
		return dst
	}
	return append(dst, ' ')
}

// isInvisible reports a hint for layout. Those past the first plane spell flags.
func isInvisible(r rune) bool {
	return r == '\ufe0f' || r <= 0xffff && unicode.Is(unicode.Cf, r)
}

// asWritten returns a phrase as text spells it.
func asWritten(text, phrase string) string {
	var spelled []byte
	var origins []int // for each byte of spelled, its offset in text
	for i, r := range text {
		spelled = appendPlainRune(spelled, r)
		for len(origins) < len(spelled) {
			origins = append(origins, i)
		}
	}
	needle := plain(phrase)
	at := indexWhole(string(spelled), needle)
	if at < 0 {
		return phrase
	}
	last := origins[at+len(needle)-1]
	_, size := utf8.DecodeRuneInString(text[last:])
	return text[origins[at] : last+size]
}
