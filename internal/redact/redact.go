// Package redact replaces secrets in text with their names.
//
// Browsers and servers disagree on which characters to escape, so a secret is
// matched one character at a time, each in any of its spellings: plain, URL,
// JSON or HTML, or one of those inside another. A page may cut a secret too, so
// a long start or piece of one is also replaced.
package redact

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

const (
	// A value shorter than this is replaced only as a whole word, or it would
	// riddle every page.
	minInsideWord = 4
	// From this length a value is also replaced in upper and lower case, as a
	// style sheet may show it. A shorter one could be an ordinary word.
	minAnyCase = 10
	// minPiece is the least of a secret that is recognised where a page has cut it.
	minPiece = 8
	// With no ellipsis to show the cut, the secret must be this long and the piece lack so much
	// of it. A test account's password is often its name and a little more.
	minCutSecret, minCutOff = 16, 4
	// maxWord is the most letters of an ordinary word.
	maxWord = 15
)

// Redactor knows a set of secrets. It is safe for concurrent use, and a nil
// Redactor knows none.
type Redactor struct {
	adding sync.Mutex
	known  atomic.Pointer[table]
}

// table is not changed once it is published.
type table struct {
	secrets []secret
	// starts marks the bytes at which a secret or a placeholder can begin.
	starts [256]bool
}

// New returns a Redactor that knows no secret yet.
func New() *Redactor { return &Redactor{} }

// Add makes String replace value with {{name}}. Space around the value is not
// part of it. A value that is already known keeps its first name.
func (r *Redactor) Add(name, value string) { r.add(name, value, false) }

// AddCommon is Add for a password that its site also uses as a word. That is
// replaced only after an equals sign, where a form would put it in an address.
func (r *Redactor) AddCommon(name, value string) { r.add(name, value, true) }

// IsWord reports whether a secret could be an ordinary word.
func IsWord(value string) bool {
	_, first := utf8.DecodeRuneInString(value)
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	oneCase := value[first:] == strings.ToLower(value[first:]) || value == strings.ToUpper(value)
	return utf8.RuneCountInString(value) <= maxWord && oneCase && !strings.ContainsFunc(value, notLetter)
}

func (r *Redactor) add(name, value string, common bool) {
	value = strings.TrimSpace(value)
	if r == nil || value == "" {
		return
	}
	r.adding.Lock()
	defer r.adding.Unlock()
	var t table
	if old := r.known.Load(); old != nil {
		t = table{slices.Clone(old.secrets), old.starts}
	}
	values := []string{value}
	if utf8.RuneCountInString(value) >= minAnyCase {
		values = append(values, strings.ToUpper(value), strings.ToLower(value))
	}
	for _, v := range values {
		if !slices.ContainsFunc(t.secrets, func(s secret) bool { return s.value == v && (common || !s.common) }) {
			t.secrets = append(t.secrets, newSecret("{{"+name+"}}", v, common))
			for _, b := range []byte(v[:1] + escapeStarts + "{") {
				t.starts[b] = true
			}
		}
	}
	r.known.Store(&t)
}

// Len grows whenever a secret is learnt.
func (r *Redactor) Len() int {
	if r == nil || r.known.Load() == nil {
		return 0
	}
	return len(r.known.Load().secrets)
}

// String returns s with every secret replaced. Call it before cutting text to
// length, since a short piece of a secret is not recognised. Calling it twice is harmless.
func (r *Redactor) String(s string) string {
	if r == nil {
		return s
	}
	t := r.known.Load()
	if t == nil {
		return s
	}
	for k := range t.secrets {
		if sec := &t.secrets[k]; sec.hasPiece(s) {
			return sec.placeholder
		}
	}
	var out strings.Builder
	written, covered := 0, 0
	// Every position is tried, even inside a match, because secrets can overlap.
	for i := range len(s) {
		if !t.starts[s[i]] {
			continue
		}
		placeholder, end := "", covered
		for k := range t.secrets {
			sec := &t.secrets[k]
			if e := sec.match(s, i); e > end {
				placeholder, end = sec.placeholder, e
			}
			if i >= covered && strings.HasPrefix(s[i:], sec.placeholder) {
				covered = i + len(sec.placeholder)
			}
		}
		if end > covered {
			out.WriteString(s[written:max(written, i)])
			out.WriteString(placeholder)
			written, covered = end, end
		}
	}
	if written == 0 {
		return s
	}
	out.WriteString(s[written:])
	return out.String()
}
