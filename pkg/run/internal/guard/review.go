// The review guard stops a chooser before it pays, orders,
// books, sends, posts, deletes or changes permissions.
//
// It judges a control by its name first. Where the name says only "OK" or
// "Submit", it looks at the form and at the words around the control. Nothing
// else on a page can argue a plain "Delete" past it.

package guard

import (
	_ "embed"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

// A longer name is a sentence or a title, in which only the first word commands.
const maxCaption = 6

//go:embed review.txt
var wordsFile string

var words = sync.OnceValue(func() map[string]phrase.List { return phrase.Sections(wordsFile) })

// effect is what an action may do. Its value names its lists in review.txt.
type effect string

const (
	none   effect = ""
	pay    effect = "pay"
	erase  effect = "delete"
	permit effect = "permit"
	send   effect = "send"
)

var meanings = map[effect]string{
	pay:    "pay, order or book something",
	erase:  "delete or cancel something",
	permit: "change permissions or credentials",
	send:   "send or post something",
}

// find returns the first effect whose list of the given kind passes the test.
func find(kind string, test func(phrase.List, phrase.Text) bool, t phrase.Text) effect {
	for _, e := range []effect{erase, permit, pay, send} {
		if test(words()[string(e)+" "+kind], t) {
			return e
		}
	}
	return none
}

func (e effect) because(evidence string) string {
	if e == none {
		return ""
	}
	return fmt.Sprintf("it may %s, going by %s", meanings[e], evidence)
}

// Click says why clicking or double-clicking c needs review, as in "it may
// delete or cancel something, going by its name". It is empty if it does not.
func Click(obs *observe.Observation, c *observe.Control) string {
	name := phrase.Of(c.Name)
	rest := words()["harmless"].Remove(name)
	switch {
	case c.Can.Has(observe.Type|observe.Select) || c.Role == "tab" || c.Role == "text":
		return ""
	case slices.Contains([]string{"checkbox", "radio", "switch", "option", "menuitemcheckbox", "menuitemradio"}, c.Role):
		// In a form it waits for the submit button; elsewhere it acts at once.
		if (c.Form == nil || c.Form.Submit == "") && words()["permit switches"].In(rest) {
			return permit.because("its name")
		}
		return ""
	case words()["leads away"].Starts(name) && !words()["then"].In(name) && !words()["delete verbs"].Starts(name):
		return ""
	case words()["backs out"].Covers(name), name.Words() <= 3 && words()["topics"].Ends(name):
		return ""
	case words()["acts"].Starts(name) && words()["basket"].Ends(name):
		return "" // whatever the goods are called
	case c.Role == "link" && navigates(obs, c):
		return link(c, rest).because("its name")
	}

	e := command(rest)
	// A sentence may keep its command for the last clause.
	if i := strings.LastIndex(c.Name, ", "); e == none && i >= 0 {
		e = find("verbs", phrase.List.Starts, words()["harmless"].Remove(phrase.Of(c.Name[i:])))
	}
	if e == erase && words()["removal"].Starts(rest) && words()["basket"].In(surroundings(obs, c)) {
		return ""
	}
	if e != none {
		return e.because("its name")
	}
	if c.Submits && c.Form != nil && rest == name {
		if e := form(c.Form); e != none {
			return e.because("its form")
		}
	}
	if words()["assent"].Covers(name) {
		return asked(obs, c, name).because("the text around it")
	}
	return ""
}

// Enter says why pressing Enter in a field needs review. It is empty if it does not.
func Enter(obs *observe.Observation, field *observe.Control) string {
	if f := field.Form; f != nil {
		button := observe.Control{Role: "button", Name: f.Submit, Can: observe.Click, Form: f, Submits: true, Group: field.Group, Passage: field.Passage}
		if reason := Click(obs, &button); reason != "" && f.Submit != "" {
			return fmt.Sprintf("Enter presses %q, and %s", f.Submit, reason)
		} else if reason != "" || f.Submit != "" {
			return reason
		}
	}
	name := phrase.Of(field.Name)
	if field.Role == "searchbox" || words()["search"].In(name) {
		return ""
	}
	if e := find("fields", phrase.List.In, name); e != none {
		return e.because("the field's name")
	}
	return find("verbs", phrase.List.In, words()["harmless"].Remove(name)).because("the field's name")
}

// Dialog says why accepting a native dialog needs review. It is empty if it does not.
func Dialog(d *observe.Dialog) string {
	if d.Kind != "confirm" && d.Kind != "prompt" {
		return ""
	}
	text := phrase.Of(d.Message)
	if words()["bare warning"].Covers(text) {
		return "the page asks for confirmation without saying of what"
	}
	return mentioned(text).because("the dialog's text")
}

// command judges a button's name.
func command(name phrase.Text) effect {
	test := phrase.List.In
	if name.Words() > maxCaption {
		test = phrase.List.Starts
	}
	if e := find("verbs", test, name); e != none {
		return e
	}
	// "Order" and "Book" command only at the start, or after "Confirm".
	if e := find("openers", phrase.List.Starts, name); e != none {
		return e
	}
	if words()["commit"].In(name) || words()["acts"].In(name) {
		return mentioned(name)
	}
	return none
}

// mentioned judges a question or a heading.
func mentioned(text phrase.Text) effect {
	text = words()["harmless"].Remove(text)
	if e := find("verbs", phrase.List.In, text); e != none {
		return e
	}
	return find("nouns", phrase.List.In, text)
}

// navigates tells a link to somewhere from one that a script makes a button of.
func navigates(obs *observe.Observation, c *observe.Control) bool {
	return c.Href != "" && c.Href != obs.URL && !strings.HasSuffix(c.Href, "#") && !strings.HasPrefix(c.Href, "javascript:")
}

var (
	// A name from program code, as in a manual's index.
	identifier = regexp.MustCompile(`\w[(_]|\w\.[a-z]`)
	// A document, or a place in one.
	document = regexp.MustCompile(`\.(html?|pdf|md)$|#\w|^mailto:`)
)

// link judges a link, which mostly leads to the page where the deed is done.
func link(c *observe.Control, name phrase.Text) effect {
	if name.Words() > maxCaption || identifier.MatchString(c.Name) || words()["places"].Covers(name) {
		return none
	}
	e := find("verbs", phrase.List.Starts, name)
	if e == none && name.Words() <= 3 {
		e = find("verbs", phrase.List.Ends, name) // German, Dutch, Turkish, Japanese
	}
	if e == none && words()["commit"].Starts(name) {
		e = mentioned(name)
	}
	if document.MatchString(c.Href) && !words()["urgent"].In(name) {
		return none
	}
	return e
}

// form judges what submitting a form does.
func form(f *observe.Form) effect {
	fields := phrase.Of(strings.Join(f.Fields, " "))
	switch {
	case words()["pay fields"].In(fields):
		return pay
	case f.Passwords > 1:
		return permit
	case f.Method != "post":
		// It may be a filter, or a form that a script sends. Only a message tells.
		if words()["search"].In(fields) || !words()["send fields"].In(fields) {
			return none
		}
		return send
	}
	if e := find("fields", phrase.List.In, fields); e != none {
		return e
	}
	action, err := url.Parse(f.Action)
	if err != nil {
		return none
	}
	path := strings.TrimSuffix(action.Path, "/")
	return find("paths", phrase.List.Ends, phrase.Of(path))
}

// asked judges what a bare "Yes" or "Confirm" answers.
func asked(obs *observe.Observation, c *observe.Control, name phrase.Text) effect {
	for g := c.Group; g >= 0 && g < len(obs.Groups); g = obs.Groups[g].Parent {
		if obs.Groups[g].Kind == observe.Modal {
			text := surroundings(obs, c)
			if words()["cookies"].In(text) || words()["finished"].In(text) {
				return none
			}
			return mentioned(text)
		}
	}
	// Outside a dialog "Next" and "OK" are too common to judge by their neighbours.
	if words()["commit"].In(name) {
		return mentioned(surroundings(obs, c))
	}
	return none
}

// surroundings returns the text that leads up to c, from its heading or the
// start of its dialog, with the names of the groups around it.
func surroundings(obs *observe.Observation, c *observe.Control) phrase.Text {
	const maxPassages = 12
	texts, from := []string{c.Context}, max(0, c.Passage-maxPassages)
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
		if texts = append(texts, p.Text); p.Heading > 0 {
			break
		}
	}
	return phrase.Of(strings.Join(texts, " "))
}
