// What a button does by submitting its form.

package guard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

// members returns the controls of the form that c submits, or runs by a script.
func members(obs *observe.Observation, c *observe.Control) []*observe.Control {
	name := phrase.Of(c.Name)
	if c.Form == nil || !c.Submits && !runs(name) && !list("keeps").Covers(name) {
		return nil
	}
	var found []*observe.Control
	for i := range obs.Controls {
		if obs.Controls[i].Form == c.Form {
			found = append(found, &obs.Controls[i])
		}
	}
	return found
}

// runs reports a name such as "Go" or "Apply to selected".
func runs(name phrase.Text) bool {
	return list("runs").In(name) && list("filler").Remove(list("runs").Remove(name)).Words() <= 1
}

// isBulk reports a button that runs the choice of its form's only select.
func isBulk(obs *observe.Observation, c *observe.Control) bool {
	selects := 0
	for _, field := range members(obs, c) {
		if field.Can.Has(observe.Select) {
			selects++
		}
	}
	name := phrase.Of(c.Name)
	return selects == 1 && runs(name) && !list("commit").In(name)
}

// chosen judges the choice in a bulk action's select.
func chosen(obs *observe.Observation, c *observe.Control) effect {
	for _, field := range members(obs, c) {
		if !field.Can.Has(observe.Select) {
			continue
		}
		// "Change" beside "Change role to…" does what the select says.
		named := none
		if strings.HasPrefix(field.Name, c.Name+" ") {
			named = command(field.Name)
		}
		if named != none {
			return named
		}
		e := choice(field.Value, c.Form)
		// Under "Save" or "Next", "Pay monthly" and "Send weekly" are settings.
		if e == erase || e != none && runs(phrase.Of(c.Name)) {
			return e
		}
	}
	return none
}

// choice tells a select's command from its filter, such as "Trash", "Buy" or "Order date".
func choice(caption string, f *observe.Form) effect {
	name := phrase.Of(caption)
	if inert(caption) || list("places").Covers(name) {
		return none
	}
	e := command(caption)
	if e == pay && f.Method != "post" && !list("selected").In(name) {
		return none
	}
	return e
}

// ticked judges the checked boxes of a form, such as a formset's "Delete?".
func ticked(obs *observe.Observation, c *observe.Control) effect {
	for _, box := range members(obs, c) {
		if box.Role != "checkbox" && box.Role != "switch" || !slices.Contains(box.States, "checked") {
			continue
		}
		e := tick(box, c.Form)
		if e != none {
			return e
		}
	}
	return none
}

// tick judges one checked box. A guessed name is mostly its row's text, and
// a box in a form that is not posted is mostly a filter.
func tick(box *observe.Control, f *observe.Form) effect {
	name := list("harmless").Remove(phrase.Of(box.Name))
	switch {
	case erase.list("verbs").Ends(phrase.Of(box.Field)), erase.list("verbs").Covers(name):
		return erase
	case box.Guessed || list("leads away").Starts(name):
		return none
	case erases(name) && leads(name):
		return erase
	case f.Method != "post" || list("consent").In(name):
		return none
	case grants(box.Name):
		return permit
	case send.list("verbs").Starts(name):
		return send
	}
	return none
}

// submitted judges a submit button by its form's fields and address.
func submitted(obs *observe.Observation, c *observe.Control) effect {
	f := c.Form
	if !c.Submits || f == nil {
		return none
	}
	fields := phrase.Of(strings.Join(f.Fields, " "))
	name := phrase.Of(c.Name)
	switch {
	case pay.list("fields").In(fields):
		return pay
	case f.Passwords > 1 && !list("signs up").In(name):
		return permit
	case list("keeps").Starts(name) || list("keeps").Ends(name):
		return kept(f, fields)
	case f.Method == "post" && isBulk(obs, c):
		// Its address is that of the list, such as "/orders", whatever the choice.
		return cmp.Or(find("fields", phrase.List.In, fields), find("verbs", phrase.List.Ends, path(f)))
	case f.Method == "post":
		return cmp.Or(find("fields", phrase.List.In, fields), address(f))
	case send.list("fields").In(fields) && !list("search").In(fields):
		return send // a form that a script sends
	}
	return none
}

// kept judges "Save", "Create" and their like. They store a record, which may
// well be called an order or have a subject.
func kept(f *observe.Form, fields phrase.Text) effect {
	if f.Method != "post" {
		return none
	}
	if permit.list("fields").In(fields) {
		return permit
	}
	if list("records").Ends(path(f)) {
		return none
	}
	return address(f)
}

// address judges the end of the address that a form is posted to.
func address(f *observe.Form) effect {
	p := path(f)
	if list("harmless").Ends(p) || list("basket").In(p) {
		return none
	}
	if list("ends").Ends(p) && ends(p) {
		return erase
	}
	return cmp.Or(find("paths", phrase.List.Ends, p), find("verbs", phrase.List.Ends, p))
}

// path returns the words of a form's address, without a script's extension.
func path(f *observe.Form) phrase.Text {
	action, err := url.Parse(f.Action)
	if err != nil {
		return phrase.Of("")
	}
	return phrase.Of(strings.TrimSuffix(strings.TrimSuffix(action.Path, ".php"), ".aspx"))
}
