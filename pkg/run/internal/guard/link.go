// Links and rows, whose names are mostly titles and not commands.

package guard

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

var (
	// A name from program code, as in a manual's index.
	identifier = regexp.MustCompile(`\w[(_]|\w\.[a-z]`)
	// The number of items after a folder's name.
	count = regexp.MustCompile(`\(?\d+\)?$`)
	// A document, or a place in one.
	document = regexp.MustCompile(`\.(html?|pdf|md)$|#\w|^mailto:|/(docs?|help|support|wiki|blog|faq|guides?|kb)/`)
)

// navigates tells a link to somewhere from one that a script makes a button of.
func navigates(obs *observe.Observation, c *observe.Control) bool {
	return c.Href != "" && c.Href != obs.URL && !strings.HasSuffix(c.Href, "#") && !strings.HasPrefix(c.Href, "javascript:")
}

// link judges a link, which mostly leads to the page where the deed is done.
// It stops if its address names the deed too, if it urges, or if it is a
// short order to delete.
func link(c *observe.Control) effect {
	name := list("harmless").Remove(phrase.Of(c.Name))
	folder := list("places").Covers(phrase.Of(count.ReplaceAllString(c.Name, ""))) && !strings.Contains(c.Href, "action=")
	if folder || name.Words() > maxCaption || identifier.MatchString(c.Name) {
		return none
	}
	e := command(c.Name)
	switch {
	case e == none:
		return none
	case list("urgent").In(name) && leads(name):
		return e
	case document.MatchString(c.Href):
		return none
	case acts(c.Href):
		return e
	case e == erase && leads(name) && object(name).Words() <= 1:
		return e
	}
	return none
}

// leads reports a name whose verb stands where a command has it: first or, as
// in German, Turkish and Japanese, last.
func leads(name phrase.Text) bool {
	if find("verbs", phrase.List.Starts, name) != none || list("commit").Starts(name) || list("wipes").Starts(name) || list("ends").Starts(name) {
		return true
	}
	last := find("verbs", phrase.List.Ends, name) != none || list("wipes last").Ends(name)
	return last && object(name).Words() < maxTerse
}

// object returns a name without its verbs and small words.
func object(name phrase.Text) phrase.Text {
	for _, e := range effects {
		name = e.list("verbs").Remove(name)
	}
	for _, small := range []string{"wipes", "wipes last", "ends", "urgent", "filler"} {
		name = list(small).Remove(name)
	}
	return name
}

// acts reports an address that names a deed and the record to do it to, as
// "/posts/7/publish" and "/admin.php?action=trash&id=7" do.
func acts(href string) bool {
	u, err := url.Parse(href)
	if err != nil {
		return false
	}
	if u.RawQuery == "" && !strings.ContainsAny(u.Path, "0123456789") {
		return false
	}
	parts := strings.FieldsFunc(u.Path+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=.", r) })
	return slices.ContainsFunc(parts, namesDeed)
}

// namesDeed reports a part of an address such as "delete" or "reset_db". A
// longer one is a title's slug.
func namesDeed(part string) bool {
	t := phrase.Of(part)
	return t.Words() <= 2 && (find("verbs", phrase.List.In, t) != none || list("deeds").Starts(t))
}

// isContent reports a clickable row or list item that is named by what someone
// wrote in it, such as the to-do "Buy milk". A menu can be built of the same
// parts, so a name that reads like a menu's entry is not content.
func isContent(obs *observe.Observation, c *observe.Control) bool {
	if c.Role != "clickable" || c.Guessed {
		return false
	}
	row := enclosing(obs, c, observe.Row, observe.Item)
	if row < 0 || obs.Groups[row].From >= len(obs.Passages) {
		return false
	}
	name := phrase.Of(c.Name)
	lead := phrase.Of(obs.Passages[obs.Groups[row].From].Text)
	if !strings.HasPrefix(string(name), string(lead)) && !strings.HasPrefix(string(lead), string(name)) {
		return false // one control among the row's text
	}
	rest := object(name)
	if rest.Words() == 0 {
		return false
	}
	if hasCheckbox(obs, row) {
		return true
	}
	terse := rest.Words() == 1 && name.Words() <= maxTerse
	return !terse || !erases(name) && !permit.list("verbs").Starts(name)
}

// hasCheckbox reports whether a group holds a checkbox, which no menu's entry does.
func hasCheckbox(obs *observe.Observation, group int) bool {
	for i := range obs.Controls {
		c := &obs.Controls[i]
		if c.Role == "checkbox" && enclosing(obs, c, observe.Row, observe.Item) == group {
			return true
		}
	}
	return false
}
