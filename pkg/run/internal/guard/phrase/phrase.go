// Package phrase finds listed phrases in captions and sentences of any
// language, ignoring case, accents and punctuation.
package phrase

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Text is lower-case words without accents, each with a space on either side.
type Text string

// Of prepares s for matching.
func Of(s string) Text {
	bare := strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f, unicode.Is(unicode.Cf, r): // accents, soft hyphens
			return -1
		case r == 'ı':
			return 'i'
		case unicode.IsLetter(r), unicode.IsNumber(r), unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(s))
	return join(norm.NFC.String(bare))
}

func join(s string) Text {
	return Text(strings.Join(append([]string{""}, strings.Fields(s)...), " ") + " ")
}

// Words counts the words. Two characters of a script without spaces are one,
// and so are four of Thai.
func (t Text) Words() int {
	halves := 0
	for word := range strings.FieldsSeq(string(t)) {
		letters := len([]rune(word))
		switch {
		case strings.ContainsFunc(word, isThai):
			halves += (letters + 1) / 2
		case unspaced(word):
			halves += letters
		default:
			halves += 2
		}
	}
	return (halves + 1) / 2
}

func isThai(r rune) bool { return unicode.Is(unicode.Thai, r) }

// First returns the first n of the parts that spaces divide t into.
func (t Text) First(n int) Text {
	parts := strings.Fields(string(t))
	return join(strings.Join(parts[:min(n, len(parts))], " "))
}

// unspaced reports a script in which a word need not end at a space.
func unspaced(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

// List is a set of phrases, the longest first.
type List []string

// Parse reads phrases that are separated by commas or lines. A phrase matches
// whole words, unless it starts or ends with a star or is Chinese, Japanese,
// Korean or Thai.
func Parse(text string) List {
	var l List
	for _, entry := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		entry = strings.TrimSpace(entry)
		p := string(Of(entry))
		if strings.HasPrefix(entry, "*") || unspaced(p) {
			p = strings.TrimPrefix(p, " ")
		}
		if strings.HasSuffix(entry, "*") || unspaced(p) {
			p = strings.TrimSuffix(p, " ")
		}
		if strings.TrimSpace(p) != "" {
			l = append(l, p)
		}
	}
	slices.SortStableFunc(l, func(a, b string) int { return len(b) - len(a) })
	return l
}

// Sections reads a file of lists, each under a line "[name]". A line that
// starts with # is a comment.
func Sections(file string) map[string]List {
	texts, name := map[string]string{}, ""
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, "[") {
			name = strings.Trim(line, "[]\r\n")
		} else if !strings.HasPrefix(line, "#") {
			texts[name] += line
		}
	}
	lists := map[string]List{}
	for name, text := range texts {
		lists[name] = Parse(text)
	}
	return lists
}

// In reports whether t holds one of the phrases.
func (l List) In(t Text) bool {
	return slices.ContainsFunc(l, func(p string) bool { return strings.Contains(string(t), p) })
}

// Starts reports whether t begins with one of the phrases.
func (l List) Starts(t Text) bool {
	return slices.ContainsFunc(l, func(p string) bool {
		return strings.HasPrefix(strings.TrimPrefix(string(t), " "), strings.TrimPrefix(p, " "))
	})
}

// Ends reports whether t ends with one of the phrases.
func (l List) Ends(t Text) bool {
	return slices.ContainsFunc(l, func(p string) bool {
		return strings.HasSuffix(strings.TrimSuffix(string(t), " "), strings.TrimSuffix(p, " ")) && strings.Contains(string(t), p)
	})
}

// Covers reports whether t has words, and none but those of the phrases.
func (l List) Covers(t Text) bool { return t.Words() > 0 && l.Remove(t).Words() == 0 }

// Remove returns t without the phrases. A stem takes its whole word with it.
func (l List) Remove(t Text) Text {
	s := string(t)
	for _, p := range l {
		for strings.Contains(s, p) {
			s = cut(s, p)
		}
	}
	return join(s)
}

// cut takes the first p out of s.
func cut(s, p string) string {
	before, after, _ := strings.Cut(s, p)
	if unspaced(p) {
		return before + " " + after
	}
	if !strings.HasPrefix(p, " ") {
		before = strings.TrimRightFunc(before, unicode.IsLetter)
	}
	if !strings.HasSuffix(p, " ") {
		after = strings.TrimLeftFunc(after, unicode.IsLetter)
	}
	return before + " " + after
}
