// The review guard stops a chooser before it pays, orders, books, sends, posts,
// deletes, changes permissions, or does something else that is hard to undo.
//
// It asks first what the control is: a field, a link to somewhere, a row of
// content, or a button. It judges a button by its name, then by what its form
// would submit, then by the words around it. Nothing else on a page can argue
// a plain "Delete" past it.

package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

var toggles = []string{"checkbox", "radio", "switch", "option", "menuitemcheckbox", "menuitemradio"}

// Click says why clicking or double-clicking c needs review, as in "it may
// delete or cancel something, going by its name". It is empty if it does not.
func Click(obs *observe.Observation, c *observe.Control) string {
	switch {
	case c.Can.Has(observe.Type|observe.Select) || c.Role == "tab" || c.Role == "text":
		return ""
	case slices.Contains(toggles, c.Role):
		return toggle(c).because("its name")
	case inert(c.Name) || isContent(obs, c):
		return ""
	case c.Role == "link" && navigates(obs, c):
		return link(c).because("its name")
	}
	return button(obs, c)
}

// Enter says why pressing Enter in a field needs review. It is empty if it does not.
func Enter(obs *observe.Observation, field *observe.Control) string {
	f := field.Form
	if f != nil {
		submit := observe.Control{Role: "button", Name: f.Submit, Can: observe.Click, Form: f, Submits: true, Group: field.Group, Passage: field.Passage}
		reason := Click(obs, &submit)
		if reason != "" && f.Submit != "" {
			return fmt.Sprintf("Enter presses %q, and %s", f.Submit, reason)
		}
		if reason != "" || f.Submit != "" {
			return reason
		}
	}
	name := phrase.Of(field.Name)
	if field.Role == "searchbox" || list("search").In(name) {
		return ""
	}
	name = list("harmless").Remove(name)
	return cmp.Or(find("fields", phrase.List.In, name), find("verbs", phrase.List.In, name)).because("the field's name")
}

// Dialog says why accepting a native dialog needs review. It is empty if it does not.
func Dialog(d *observe.Dialog) string {
	if d.Kind != "confirm" && d.Kind != "prompt" {
		return ""
	}
	return question(d.Message).because("the dialog's text")
}

// toggle judges a checkbox or its like. In a form it waits for the submit
// button; elsewhere it acts at once.
func toggle(c *observe.Control) effect {
	if c.Form != nil && c.Form.Submit != "" {
		return none
	}
	if grants(c.Name) {
		return permit
	}
	return none
}

// button judges a control that does something when it is clicked.
func button(obs *observe.Observation, c *observe.Control) string {
	named := command(c.Name)
	if named == erase && tidies(obs, c) {
		return ""
	}
	if named != none {
		return named.because("its name")
	}
	if list("harmless").In(phrase.Of(c.Name)) {
		return ""
	}
	// A question says more than a form's address, unless it is only "Are you sure?".
	answer := answered(obs, c)
	if answer != none && answer != unsaid {
		return answer.because("the page's question")
	}
	return cmp.Or(
		chosen(obs, c).because("the choice in its form"),
		ticked(obs, c).because("a checked box in its form"),
		submitted(obs, c).because("its form"),
		asked(obs, c).because("the text around it"),
		answer.because("the page's question"),
	)
}
