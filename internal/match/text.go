// Package match finds things in an observation: the one control that a step
// names, the controls that best fit a goal, and the passages that fit a query.
//
// Everything here is a pure function of the observation, in time linear in it.
package match

import (
	"bytes"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Fold returns s in lower case, with its whitespace collapsed.
func Fold(s string) string { return string(appendFold(nil, s)) }

func appendFold(dst []byte, s string) []byte {
	start, gap := len(dst), false
	for _, r := range composed(s) {
		switch {
		case r > ' ' && r < utf8.RuneSelf && !gap:
			dst = append(dst, byte(lower(r)))
		case unicode.IsSpace(r):
			gap = len(dst) > start
		case r == '\u00ad' || r == '\u200b': // hints for line breaking, which no reader sees
		default:
			if gap {
				dst, gap = append(dst, ' '), false
			}
			dst = utf8.AppendRune(dst, lower(r))
		}
	}
	return dst
}

// lower goes through upper case so that letters with two small forms, such as
// sigma, come out the same.
func lower(r rune) rune {
	if r >= utf8.RuneSelf {
		return unicode.ToLower(unicode.ToUpper(r))
	}
	if 'A' <= r && r <= 'Z' {
		r += 'a' - 'A'
	}
	return r
}

// composed returns s with its accents joined to their letters. Most text has
// none, and that is found out several times faster than norm would.
func composed(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(s)
		}
	}
	return s
}

// appendBare drops case, spacing and decoration. It keeps the signs that change
// a name's meaning, so that "C++" is not "C" and "1.5" is not "15".
func appendBare(dst []byte, s string) []byte {
	s = strings.TrimRight(composed(s), " *:")
	for _, suffix := range []string{"(required)", "(optional)"} {
		if n := len(s) - len(suffix); n > 0 && strings.EqualFold(s[n:], suffix) {
			s = s[:n]
		}
	}
	attached := false
	for i, r := range s {
		switch {
		case isWord(r), attached && (r == '+' || r == '#'):
			dst, attached = utf8.AppendRune(dst, lower(r)), true
		case strings.ContainsRune(".,+-", r) && i+1 < len(s) && '0' <= s[i+1] && s[i+1] <= '9':
			dst = append(dst, s[i])
		default:
			attached = false
		}
	}
	return dst
}

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && r != '\ufe0f'
}

// unspaced reports whether r is of a script whose words are not set apart by spaces.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// boundary reports whether no word runs across offset i of s.
func boundary(s string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	after, _ := utf8.DecodeRuneInString(s[i:])
	return !isWord(before) || !isWord(after) || unspaced(before) || unspaced(after)
}

// indexWords returns where needle next stands in s as whole words, or -1.
func indexWords(s, needle string, from int) int {
	for needle != "" {
		i := strings.Index(s[from:], needle)
		if i < 0 {
			break
		}
		if i += from; boundary(s, i) && boundary(s, i+len(needle)) {
			return i
		}
		from = i + 1
	}
	return -1
}

// fit says how well a text holds what is looked for.
type fit uint8

const (
	noFit    fit = iota
	wordsFit     // as whole words among others
	wholeFit     // and nothing else
)

// fitOf compares a text with a folded needle.
func (p *Page) fitOf(text, needle string) fit {
	if text == "" {
		return noFit
	}
	p.buf = appendFold(p.buf[:0], text)
	switch {
	case string(p.buf) == needle:
		return wholeFit
	case bytes.Contains(p.buf, []byte(needle)) && indexWords(string(p.buf), needle, 0) >= 0:
		return wordsFit
	}
	return noFit
}

// Page is an observation with what matching has worked out about it so far.
// It is not safe for concurrent use.
type Page struct {
	*observe.Observation
	flat   string
	starts []int // where each passage begins in flat, and where one more would
	buf    []byte
	lines  *outline.Page

	keepsCopies bool
}

// Outline returns the page's lines.
func (p *Page) Outline() *outline.Page {
	if p.lines == nil {
		p.lines = outline.New(p.Observation)
	}
	return p.lines
}

// New returns a Page for obs. It does no work yet.
func New(obs *observe.Observation) *Page { return &Page{Observation: obs} }

// Folded returns all rendered text, folded, as one line.
func (p *Page) Folded() string {
	if p.starts == nil {
		size := 0
		for i := range p.Passages {
			size += len(p.Passages[i].Text) + 1
		}
		flat := make([]byte, 0, size)
		p.starts = make([]int, 0, len(p.Passages)+1)
		for i := range p.Passages {
			start := len(flat)
			p.starts = append(p.starts, start)
			if flat = appendFold(flat, p.Passages[i].Text); len(flat) > start {
				flat = append(flat, ' ')
			}
		}
		p.flat, p.starts = string(flat), append(p.starts, len(flat))
	}
	return p.flat
}

// occurrences calls visit for each place where a folded needle stands as whole
// words, with the first and last passage that it touches.
func (p *Page) occurrences(needle string, visit func(first, last int, f fit)) {
	flat := p.Folded()
	passageAt := func(offset int) int { return sort.SearchInts(p.starts, offset+1) - 1 }
	for at := indexWords(flat, needle, 0); at >= 0; at = indexWords(flat, needle, at+len(needle)) {
		end := at + len(needle)
		first, last, f := passageAt(at), passageAt(end-1), wordsFit
		if at == p.starts[first] && end+1 == p.starts[last+1] {
			f = wholeFit
		}
		visit(first, last, f)
	}
}
