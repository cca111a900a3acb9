package match

import (
	"regexp"
	"strings"
	"unicode"
)

// Punctuation that a sentence puts around a word, and that which parts words with no space.
const (
	openers    = `([{"'`
	closers    = `)]}"'.,:;!?`
	separators = "|·•・，。、：；！？（）「」『』【】《》،؛؟।¿¡"
	neverSigns = "([{#*" + closers + separators
)

var stepper = regexp.MustCompile(`^(?:-\d*\+|\+\d*-)$`)

var document = regexp.MustCompile(`^[^/@]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|csv|png|jpe?g|gif|svg|webp|heic|zip|mp[34]|mov)$`)

func lastWord(s string) string { return s[strings.LastIndexByte(s, ' ')+1:] }

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

// indexWhole returns where a needle first stands whole in s, or -1. Both are plain.
func indexWhole(s, needle string) int {
	for at := indexWords(s, needle, 0); at >= 0; at = indexWords(s, needle, at+1) {
		if standsWhole(s[:at], needle, s[at+len(needle):]) {
			return at
		}
	}
	return -1
}

// standsWhole reports whether a needle between two texts is no part of something
// longer. Whatever is written without a space is one thing, such as an address,
// file name or amount, but for the punctuation of the sentence around it.
func standsWhole(before, needle, after string) bool {
	opener, _ := left.next(before)
	closer, _ := right.next(after)
	if opener == '<' && closer == '>' && strings.Contains(needle, "@") {
		return true
	}
	// The two buttons of a stepper are often bare signs, with no space around them.
	if (needle == "+" || needle == "-") && stepper.MatchString(lastWord(before)+needle+firstWord(after)) {
		return true
	}
	// A document's name may have spaces, so a word before it may be its start.
	if strings.HasSuffix(before, " ") && document.MatchString(needle) {
		previous, _ := left.next(strings.TrimSuffix(before, " "))
		if inWord(previous) {
			return false
		}
	}
	if (closer == '"' || closer == '\'') && opener != closer && !hasWord(needle) { // inches or feet
		return false
	}
	return endsAt(left, needle, before) && endsAt(right, needle, after)
}

// endsAt reports whether nothing in the text on one side of a needle belongs to it.
func endsAt(d side, needle, beyond string) bool {
	const mostPunctuation = 8 // so that a line of dots is not read again for each dot
	edge, _ := (!d).next(needle)
	r, rest := d.next(beyond)
	if r == ' ' {
		return !hasLooseSign(d, needle, rest)
	}
	if r == edge && !inWord(r) {
		return false
	}
	for range mostPunctuation {
		following, further := d.next(rest)
		switch {
		case r == ' ', unspaced(r):
			return true
		case inWord(r):
			return unspaced(edge)
		case strings.ContainsRune(separators, r):
			return !unicode.IsNumber(edge) || !unicode.IsNumber(following)
		case isPicture(r), r == '*' && following != '.':
			return inWord(edge) && hasWord(needle) && (r != '*' || !inWord(following))
		case strings.ContainsRune("(),:;!?", r) && (unspaced(edge) || unspaced(following)):
			return true
		case r == '.' && unspaced(edge) && inWord(following): // a file's extension
			return unspaced(following)
		case !isPunctuation(d, r, edge):
			return false
		}
		r, rest = following, further
	}
	return false
}

func isPunctuation(d side, r, edge rune) bool {
	if d == right {
		return strings.ContainsRune(closers, r)
	}
	return strings.ContainsRune(openers, r) || r == '#' && unicode.IsDigit(edge)
}

// hasLooseSign reports whether symbols a space away belong to the needle, as in
// "< 5", "10 €" and "👍 3". Between two words, a dash or picture only parts them.
func hasLooseSign(d side, needle, beyond string) bool {
	symbols, rest := d.span(beyond, notSpace)
	if strings.ContainsFunc(symbols, inWord) || strings.Trim(symbols, neverSigns) == "" {
		return false
	}
	if rest == "" && !hasWord(needle) {
		return true
	}
	_, words := (!d).span(needle, notInWord)
	edge, _ := (!d).next(words)
	switch {
	case !unicode.IsNumber(edge):
		return false
	case d == right:
		return strings.ContainsFunc(symbols, isUnit)
	}
	return strings.ContainsFunc(symbols, isSign) || symbols == "-" && rest == ""
}
