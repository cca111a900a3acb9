package match

import (
	"slices"
	"strings"
	"unicode"
)

// label is a name, taken apart into what it says and the icons at its ends.
type label struct{ lead, core, trail string }

func newLabel(name string) label {
	var l label
	s := withoutNotes(strings.Map(narrow, plain(name)))
	if hasWord(s) {
		l.lead, s = cutIcons(right, unwrapped(s))
		l.trail, s = cutIcons(left, s)
		s = withoutNotes(strings.TrimRight(s, ".!? "))
	}
	l.core = closeUp(s)
	return l
}

// means reports whether a name is the same label. One of the two may leave icons
// out, but "👍 Vote" is not "👎 Vote".
func (l label) means(name string) bool {
	if l.core == "" || !startsAlike(composed(name), l.core) {
		return false
	}
	other := newLabel(name)
	return l.core == other.core && (l.hasIconsOf(other) || other.hasIconsOf(l))
}

// startsAlike reports whether the letters and digits of name start with those of
// core. It rules out most names for less than it costs to take them apart.
func startsAlike(name, core string) bool {
	for _, r := range name {
		if !inWord(r) {
			continue
		}
		_, words := right.span(core, notInWord)
		if words == "" {
			return true
		}
		wanted, rest := right.next(words)
		if narrow(lower(r)) != wanted {
			return false
		}
		core = rest
	}
	return !strings.ContainsFunc(core, inWord)
}

func (l label) hasIconsOf(other label) bool {
	return (other.lead == "" || other.lead == l.lead) && (other.trail == "" || other.trail == l.trail)
}

// notes are the endings that tell how to use a control, and not which it is.
var notes = []string{":", "...", "(required)", "(optional)", " *"}

// withoutNotes takes the notes, and the star of a required field, off a plain name.
func withoutNotes(s string) string {
	if !strings.ContainsAny(s, ":.)*") || !strings.ContainsFunc(s, inWord) {
		return s
	}
	for previous := ""; s != previous; {
		previous = s
		for _, note := range notes {
			if len(s) > len(note) {
				s = strings.TrimRight(strings.TrimSuffix(s, note), " ")
			}
		}
	}
	if !hasWord(s) { // "A*" is a grade.
		return s
	}
	if !strings.HasPrefix(s, "*.") {
		s = strings.TrimPrefix(s, "*")
	}
	return strings.TrimSpace(strings.TrimSuffix(s, "*"))
}

func unwrapped(s string) string {
	if slices.Contains([]string{"()", "[]", `""`, "''"}, s[:1]+s[len(s)-1:]) {
		return s[1 : len(s)-1]
	}
	return s
}

// chevrons gives the keys that are typed for them.
var chevrons = strings.NewReplacer("‹", "<", "›", ">", " ", "")

// cutIcons takes the icons off the end of s from which d reads: pictures, and
// other symbols where they stand apart from a word. Beside a number those are its sign.
func cutIcons(d side, s string) (icons, rest string) {
	fringe, words := d.span(s, notInWord)
	if fringe == "" {
		return "", s
	}
	word, _ := d.span(words, inWord)
	edge, _ := d.next(word)
	attached, apart := (!d).span(fringe, notSpace)
	if unspaced(edge) && strings.Trim(attached, "+<>") == "" {
		apart = fringe
	}
	icons, _ = d.span(fringe, func(r rune) bool { return r == ' ' || isPicture(r) })
	isSigned := strings.ContainsFunc(fringe, isUnit) || d == left && strings.ContainsAny(fringe, "+-")
	if hasWord(word) && !unicode.IsNumber(edge) && !isSigned && len(apart) > len(icons) {
		icons = apart
	}
	rest = s[len(icons):]
	if d == left {
		rest = s[:len(s)-len(icons)]
	}
	return chevrons.Replace(strings.Trim(icons, ".!?。* ")), rest
}

// pauses are the gaps between words that a writer may or may not leave.
var pauses = []string{" ", ", ", ": ", "; ", ". ", "! ", "? "}

// closeUp drops the gaps that say nothing, so that "Log in" is "Login" and "E-mail"
// is "email", while "1 12" is not "11 2". An address or file name keeps them all.
func closeUp(s string) string {
	if isAddress(s) {
		return s
	}
	var core strings.Builder
	core.Grow(len(s))
	before, inCode := ' ', isCode(s)
	for s != "" {
		gap, rest := right.span(s, notInWord)
		word, further := right.span(rest, inWord)
		after, _ := right.next(word)
		if strings.Contains(gap, " ") {
			inCode = isCode(s[strings.LastIndexByte(gap, ' ')+1:])
		}
		core.WriteString(keptOf(gap, before, after, inCode))
		core.WriteString(word)
		before, _ = left.next(word)
		s = further
	}
	return core.String()
}

// keptOf returns what counts of the gap between two runes.
func keptOf(gap string, before, after rune, inCode bool) string {
	switch {
	case before == ' ' || after == ' ':
	case unicode.IsNumber(before) && unicode.IsNumber(after):
		if strings.Trim(gap, " .,:") == "" {
			return gap
		}
	case slices.Contains(pauses, gap):
		return ""
	case unicode.IsNumber(before) || unicode.IsNumber(after):
	case gap == " - ", gap == "-" && !inCode:
		return ""
	}
	return strings.ReplaceAll(gap, " ", "")
}

// isAddress reports whether s holds an address, a file name or an identifier.
func isAddress(s string) bool {
	previous := ' '
	for _, r := range s {
		if previous == '_' || (previous == '.' || previous == '@') && unicode.IsLetter(r) {
			return true
		}
		previous = r
	}
	return false
}

// isCode reports whether s starts with a code or path, whose hyphens count.
func isCode(s string) bool {
	first, _, _ := strings.Cut(s, " ")
	return strings.ContainsAny(first, `0123456789/\`)
}
