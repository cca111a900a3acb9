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

// indexWords returns where needle next stands in s with no word cut, or -1. That
// is enough for a search. To pick a thing, the needle must also stand whole.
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

// fitOf compares a text with a plain needle.
func (p *Page) fitOf(text, needle string) fit { return p.fitBy(holdsWhole, text, needle) }

func holdsWhole(s, needle string) bool { return indexWhole(s, needle) >= 0 }

func holdsWords(s, needle string) bool { return indexWords(s, needle, 0) >= 0 }

func (p *Page) fitBy(holds func(s, needle string) bool, text, needle string) fit {
	if text == "" {
		return noFit
	}
	p.buf = appendPlain(p.buf[:0], text)
	switch {
	case string(p.buf) == needle:
		return wholeFit
	case bytes.Contains(p.buf, []byte(needle)) && holds(string(p.buf), needle):
		return wordsFit
	}
	return noFit
}

// Page is an observation with what matching has worked out about it so far.
// It is not safe for concurrent use.
type Page struct {
	*observe.Observation
	folded flatText // for searches and checks
	plain  flatText // for picking things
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

// flatText is all passages as one line, each followed by a space.
type flatText struct {
	text   string
	starts []int // where each passage begins, and where one more would
}

// fill does its work only the first time.
func (f *flatText) fill(passages []observe.Passage, appendText func([]byte, string) []byte) {
	if f.starts != nil {
		return
	}
	size := 0
	for i := range passages {
		size += len(passages[i].Text) + 1
	}
	flat := make([]byte, 0, size)
	f.starts = make([]int, 0, len(passages)+1)
	for i := range passages {
		start := len(flat)
		f.starts = append(f.starts, start)
		flat = appendText(flat, passages[i].Text)
		if len(flat) > start {
			flat = append(flat, ' ')
		}
	}
	f.text, f.starts = string(flat), append(f.starts, len(flat))
}

// Folded returns all rendered text, folded, as one line.
func (p *Page) Folded() string {
	p.folded.fill(p.Passages, appendFold)
	return p.folded.text
}

// occurrences calls visit for each place where a plain needle stands whole,
// with the first and last passage that it touches.
func (p *Page) occurrences(needle string, visit func(first, last int, f fit)) {
	p.plain.fill(p.Passages, appendPlain)
	flat, starts := p.plain.text, p.plain.starts
	passageAt := func(offset int) int { return sort.SearchInts(starts, offset+1) - 1 }
	from := 0
	for at := indexWords(flat, needle, from); at >= 0; at = indexWords(flat, needle, from) {
		end := at + len(needle)
		first, last := passageAt(at), passageAt(end-1)
		// A sign in the next cell is not this one's.
		before, after := flat[starts[first]:at], flat[end:starts[last+1]-1]
		from = end
		switch {
		case before == "" && after == "":
			visit(first, last, wholeFit)
		case standsWhole(before, needle, after):
			visit(first, last, wordsFit)
		default:
			from = at + 1
		}
	}
}
