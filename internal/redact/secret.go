package redact

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeStarts are the bytes that begin an escaped character.
const escapeStarts = `%\&+`

type secret struct {
	placeholder, value string
	chars              []char
	// common says that it is replaced only after an equals sign.
	common bool
}

// char is one character of a secret, or one run of white space, which stands
// for any other run.
type char struct {
	plain   string
	space   bool
	escapes []string
}

var anySpace = char{space: true, escapes: slices.Concat(escapes(' '), escapes('\t'), escapes('\n'), escapes('\r'), escapes('\u00a0'))}

func newSecret(placeholder, value string, common bool) secret {
	s := secret{placeholder: placeholder, value: value, common: common}
	for i, word := range strings.Fields(value) {
		if i > 0 {
			s.chars = append(s.chars, anySpace)
		}
		for word != "" {
			r, size := utf8.DecodeRuneInString(word)
			s.chars = append(s.chars, char{plain: word[:size], escapes: escapes(r)})
			word = word[size:]
		}
	}
	return s
}

// hasPiece reports whether a whole text is a long piece of the secret.
func (s *secret) hasPiece(text string) bool {
	return s.mayBeCutTo(len(text)) && isTelling(text) && strings.Contains(s.value, strings.TrimSpace(text))
}

func (s *secret) mayBeCutTo(length int) bool {
	return len(s.value) >= minCutSecret && length <= len(s.value)-minCutOff
}

// isTelling reports whether a piece of a secret is too long and too odd to be there by chance.
func isTelling(piece string) bool {
	piece = strings.TrimSpace(piece)
	return len(piece) >= minPiece && !IsWord(piece)
}

var (
	shortEscapes = map[rune][]string{
		' ': {"+"}, '\t': {`\t`}, '\n': {`\n`}, '\r': {`\r`}, '/': {`\/`}, '\\': {`\\`},
		'"': {`\"`, "&quot;"}, '\'': {`\'`, "&apos;", "&#039;"}, '&': {"&amp;"}, '<': {"&lt;"}, '>': {"&gt;"},
	}
	inJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// escapes lists how r is escaped once, and how each of those is escaped again.
func escapes(r rune) []string {
	var percent, utf16Units string
	for _, b := range []byte(string(r)) {
		percent += fmt.Sprintf("%%%02x", b)
	}
	for _, u := range utf16.AppendRune(nil, r) {
		utf16Units += fmt.Sprintf(`\u%04x`, u)
	}
	once := append([]string{percent, utf16Units, fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#x%x;", r)}, shortEscapes[r]...)
	if r <= unicode.MaxLatin1 {
		once = append(once, fmt.Sprintf("%%%02x", r), fmt.Sprintf(`\x%02x`, r))
	}
	var all []string
	for _, e := range once {
		all = append(all, e, url.QueryEscape(e), url.PathEscape(e), strings.ReplaceAll(e, "%", "%25"), inJSON.Replace(e),
			html.EscapeString(e), strings.ReplaceAll(e, "&", `\u0026`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// match returns where the longest spelling of the secret that starts at
// text[start] ends, or 0.
func (s *secret) match(text string, start int) int {
	// "%25" is both "%" and the start of "%", "2", "5", so every reading is followed.
	var a, b [4]int
	ends, next := append(a[:0], start), b[:0]
	for k := range s.chars {
		c := &s.chars[k]
		for _, at := range ends {
			next = c.appendEnds(next, text, at)
		}
		for i := 0; c.space && i < len(next); i++ {
			next = c.appendEnds(next, text, next[i])
		}
		if len(next) == 0 {
			return s.cutAt(text, start, slices.Max(ends), k)
		}
		ends, next = next, ends[:0]
	}
	end := slices.Max(ends)
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	isInWord := inWord(before) || inWord(after)
	if isInWord && (s.common || len(s.chars) < minInsideWord) || s.common && before != '=' {
		return 0
	}
	return end
}

// cutAt returns end if the first count characters of a secret lie from start to there, where the text was cut, or 0.
func (s *secret) cutAt(text string, start, end, count int) int {
	rest := text[end:]
	isCut := rest == "" && s.mayBeCutTo(count) || strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "...")
	if count >= minPiece && isCut && isTelling(text[start:end]) {
		return end
	}
	return 0
}

func inWord(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// appendEnds adds the end of each spelling of c that starts at text[at].
func (c *char) appendEnds(ends []int, text string, at int) []int {
	rest := text[at:]
	if rest == "" {
		return ends
	}
	add := func(length int) {
		// Only the newest ends can repeat, and a long run of spaces has many.
		if !slices.Contains(ends[max(0, len(ends)-16):], at+length) {
			ends = append(ends, at+length)
		}
	}
	if _, size := utf8.DecodeRuneInString(rest); c.is(rest[:size]) {
		add(size)
	}
	if strings.IndexByte(escapeStarts, rest[0]) < 0 {
		return ends
	}
	for _, e := range c.escapes {
		if e[0] == rest[0] && len(e) <= len(rest) && strings.EqualFold(e, rest[:len(e)]) {
			add(len(e))
		}
	}
	if rest[0] == '&' {
		const longestEntity = 16
		if n := strings.IndexByte(rest[:min(len(rest), longestEntity)], ';') + 1; n > 0 && c.is(html.UnescapeString(rest[:n])) {
			add(n)
		}
	}
	return ends
}

func (c *char) is(s string) bool { return s == c.plain || c.space && strings.TrimSpace(s) == "" }
