// What the text around a button says that it does.

package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

const (
	// How many passages before a button are read for its subject, and for a warning.
	maxSubject, maxWarning = 12, 2
	// A confirmation page may list all that it affects between its question and its button.
	maxListing = 300
)

// answered judges the "Yes" or "Confirm" of a confirmation page by its question.
func answered(obs *observe.Observation, c *observe.Control) effect {
	name := phrase.Of(c.Name)
	if !list("assent").Covers(name) || !list("yes").In(name) || enclosing(obs, c, observe.Modal) >= 0 {
		return none
	}
	return question(pageQuestion(obs, c))
}

// asked judges a button whose name and form say nothing.
func asked(obs *observe.Observation, c *observe.Control) effect {
	name := phrase.Of(c.Name)
	if enclosing(obs, c, observe.Modal) >= 0 {
		return askedInDialog(surroundings(obs, c, maxSubject), name)
	}
	// Outside a dialog "Next", "OK" and "Save" are too common to judge by their neighbours.
	if list("assent").Covers(name) && list("commit").In(name) {
		text := phrase.Of(surroundings(obs, c, maxSubject))
		return cmp.Or(mentioned(text), warned(text))
	}
	if c.Role != "button" || list("view").In(name) {
		return none
	}
	return warned(phrase.Of(surroundings(obs, c, maxWarning)))
}

// askedInDialog judges a button by the text of the dialog that the page draws around it.
func askedInDialog(message string, name phrase.Text) effect {
	text := phrase.Of(message)
	warning := warned(text)
	switch {
	case warning != none:
		return cmp.Or(commanded(text), warning)
	case list("cookies").In(text) || list("finished").In(text) || !list("assent").Covers(name):
		return none
	case list("keeps").In(name) && permit.list("nouns").In(text):
		return permit
	case list("keeps").In(name), list("moves on").Covers(name) && !strings.ContainsAny(message, "?？"):
		return none
	case list("instructions").In(text) && !strings.ContainsAny(message, "?？"):
		return commanded(text)
	}
	return question(message)
}

// question judges what a page asks before it acts.
func question(message string) effect {
	text := phrase.Of(message)
	if list("bare question").Covers(text) {
		return unsaid
	}
	// Without "Are you sure you want to", a question reads like a button's name.
	core := list("harmless").Remove(list("bare question").Remove(text))
	e := commanded(text)
	if e == none && erases(core.First(maxCaption)) {
		e = erase
	}
	e = cmp.Or(e, paired(core), mentioned(text), warned(text))
	if e == none && money.MatchString(message) {
		return pay
	}
	return e
}

// mentioned judges a question or a heading.
func mentioned(text phrase.Text) effect {
	return cmp.Or(commanded(text), find("nouns", phrase.List.In, list("harmless").Remove(text)))
}

// commanded finds the verb of an effect anywhere in a text.
func commanded(text phrase.Text) effect {
	text = list("harmless").Remove(text)
	if ends(text) {
		return erase
	}
	return find("verbs", phrase.List.In, text)
}

// warned finds a warning such as "you will be charged" or "cannot be undone".
func warned(text phrase.Text) effect {
	text = list("reassurance").Remove(text)
	e := find("warnings", phrase.List.In, text)
	if e == none && unsaid.list("warnings").In(text) {
		return unsaid
	}
	return e
}

// pageQuestion returns the nearest passage above c that asks whether to go
// ahead, or "".
func pageQuestion(obs *observe.Observation, c *observe.Control) string {
	last := min(c.Passage, len(obs.Passages)-1)
	for i := last; i >= max(0, last-maxListing); i-- {
		p := obs.Passages[i]
		text := phrase.Of(p.Text)
		near := i >= last-maxWarning || p.Heading == 1
		if list("asks").In(text) || near && strings.ContainsAny(p.Text, "?？") && commanded(text) != none {
			return p.Text
		}
	}
	return ""
}

// tidies reports a "Remove" or "Delete" that only changes a basket or a filter.
func tidies(obs *observe.Observation, c *observe.Control) bool {
	name := phrase.Of(c.Name)
	rest := object(name)
	if list("passing").Covers(rest) {
		return true
	}
	removes := list("removal").Starts(name) || list("removal").Ends(name)
	return removes && list("basket").In(phrase.Of(surroundings(obs, c, maxSubject)))
}

// enclosing returns the innermost group of one of the kinds around c, or -1.
func enclosing(obs *observe.Observation, c *observe.Control, kinds ...observe.GroupKind) int {
	for g := c.Group; g >= 0 && g < len(obs.Groups); g = obs.Groups[g].Parent {
		if slices.Contains(kinds, obs.Groups[g].Kind) {
			return g
		}
	}
	return -1
}

// surroundings returns up to n passages that lead up to c, from its heading or
// the start of its dialog, with the names of the groups around it.
func surroundings(obs *observe.Observation, c *observe.Control, n int) string {
	texts, from := []string{c.Context}, max(0, c.Passage-n)
	for g := c.Group; g >= 0 && g < len(obs.Groups); g = obs.Groups[g].Parent {
		texts = append(texts, obs.Groups[g].Label)
		if obs.Groups[g].Kind == observe.Modal {
			from = max(from, obs.Groups[g].From)
			break
		}
	}
	for i := min(c.Passage, len(obs.Passages)-1); i >= from; i-- {
		p := obs.Passages[i]
		if i == c.Passage && (p.Heading > 0 || strings.Contains(p.Text, c.Name)) {
			continue // the control's own row of buttons, or the next section
		}
		texts = append(texts, p.Text)
		if p.Heading > 0 {
			break
		}
	}
	return strings.Join(texts, " ")
}
