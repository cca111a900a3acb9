// What a control's name says that it does.

package guard

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

const (
	// A longer name is a sentence or a title, which commands only at its start.
	maxCaption = 6
	// A name up to this long is a verb and its object, in either order.
	maxTerse = 3
)

var (
	money = regexp.MustCompile(`(?i)\p{Sc}\s?\d|\d\s?(\p{Sc}|[円元원]|zł|kč|руб|грн|(kr|usd|eur|gbp|chf|tl|ft|lei)\b)|\b(usd|eur|gbp|chf|rp|rs)\.?\s?\d`)
	// A record's title, as in "Order #1042" or "Transfer TR-20931".
	record = regexp.MustCompile(`(?i)^\pL+\s*(#|№|n[or]\b|[a-z]*-?\d{4})`)
)

// inert reports a name that only shows, goes somewhere or backs out.
func inert(caption string) bool {
	name := phrase.Of(caption)
	switch {
	case list("backs out").Covers(name):
		return true
	case list("adds").Starts(name) && list("basket").Ends(name):
		return true // whatever the goods are called
	case list("then").In(name) || lastClause(caption) != none:
		return false
	case list("leads away").Starts(name):
		// "Open" leads away, but "Open pull request" is a verb.
		return find("verbs", phrase.List.Starts, name) == none || list("harmless").Starts(name)
	case list("shows").Ends(name):
		return find("verbs", phrase.List.Starts, name) == none
	}
	return isTopic(name)
}

// isTopic tells "Refund policy" from "Delete policy" and "Confirm payment details".
func isTopic(name phrase.Text) bool {
	if name.Words() > maxTerse || !list("topics").Ends(name) {
		return false
	}
	acts := list("commit").Starts(name) || list("keeps").Starts(name) || send.list("verbs").Starts(name)
	return !acts && !erases(name) && find("verbs", phrase.List.Covers, name) == none
}

// command judges the name of a button, or of a choice that stands for one.
func command(caption string) effect {
	name := list("harmless").Remove(phrase.Of(caption))
	head := name
	if name.Words() > maxCaption {
		head = name.First(maxTerse)
	}
	return cmp.Or(verb(head, caption), lastClause(caption), priced(name, caption), find("adverbs", phrase.List.In, head))
}

// verb finds a verb that commands by itself, or one that does with its object.
func verb(name phrase.Text, caption string) effect {
	if erases(name) {
		return erase
	}
	e := cmp.Or(find("verbs", phrase.List.In, name), paired(name))
	if e != none || record.MatchString(caption) {
		return e
	}
	if takes("hands in", name) {
		return send
	}
	return find("openers", phrase.List.Starts, name)
}

// lastClause finds the command that ends a sentence, as in "No, delete it".
func lastClause(caption string) effect {
	i := strings.LastIndex(caption, ", ")
	if i < 0 {
		return none
	}
	clause := list("harmless").Remove(phrase.Of(caption[i:]))
	e := find("verbs", phrase.List.Starts, clause)
	if e == none && list("assent").Covers(phrase.Of(caption[:i])) {
		return verb(clause, caption)
	}
	return e
}

// erases reports "Delete", "Close account" and "Reset database", but not
// "Close menu" or "Reset zoom".
func erases(name phrase.Text) bool {
	if erase.list("verbs").In(name) || ends(name) {
		return true
	}
	// "Leave a comment" and "Reset password" have effects of their own.
	return takes("wipes", name) && find("verbs", phrase.List.In, name) == none
}

// takes reports a name that starts with a verb of a list, or ends with one of
// its "last" list, and has an object that is more than a part of the view.
func takes(verbs string, name phrase.Text) bool {
	first, last := list(verbs), list(verbs+" last")
	if !first.Starts(name) && !last.Ends(name) {
		return false
	}
	rest := last.Remove(first.Remove(name))
	for _, small := range []string{"filler", "assent", "backs out"} {
		rest = list(small).Remove(rest)
	}
	return rest.Words() > 0 && !list("view").In(rest) && !list("basket").In(rest)
}

// ends reports a verb of ending with something that a person would miss.
func ends(text phrase.Text) bool {
	verb := list("ends").In(text) || list("wipes").In(text) || list("wipes last").In(text)
	return verb && list("holdings").In(text) && !list("view").Ends(text)
}

// paired finds a mild verb with the noun of an effect, as in "Confirm booking"
// or "Run payroll".
func paired(name phrase.Text) effect {
	for _, e := range effects {
		acts := e.list("acts").In(name) || list("commit").In(name)
		if acts && e.list("nouns").In(name) {
			return e
		}
	}
	return none
}

// priced finds an offer to pay, as in "Unlock for $2.99". A price that only
// labels a choice, as in "Under $50" or "Large $4", is none.
func priced(name phrase.Text, caption string) effect {
	if !money.MatchString(caption) || list("price range").In(name) {
		return none
	}
	if list("at a price").In(name) || list("commit").In(name) || pay.list("acts").In(name) {
		return pay
	}
	return none
}

// grants reports the name of a checkbox or switch that gives a right.
func grants(caption string) bool {
	name := list("harmless").Remove(phrase.Of(caption))
	return permit.list("switches").In(name) && !list("leads away").Starts(name)
}
