package guard

import (
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// page builds an observation from the top down.
type page struct {
	observe.Observation
	group int
}

func newPage(heading string) *page {
	p := &page{}
	p.Groups = []observe.Group{{Parent: -1}}
	return p.heading(1, heading)
}

func (p *page) heading(level int, text string) *page {
	p.Passages = append(p.Passages, observe.Passage{Text: text, Heading: level, Group: p.group})
	for g := p.group; g >= 0; g = p.Groups[g].Parent {
		p.Groups[g].To = len(p.Passages)
	}
	return p
}

func (p *page) text(text string) *page { return p.heading(0, text) }

func (p *page) open(kind observe.GroupKind) *page {
	p.Groups = append(p.Groups, observe.Group{Kind: kind, Parent: p.group, From: len(p.Passages), To: len(p.Passages)})
	p.group = len(p.Groups) - 1
	return p
}

func (p *page) close() *page {
	p.group = p.Groups[p.group].Parent
	return p
}

func (p *page) add(c observe.Control) *page {
	c.Group, c.Passage = p.group, len(p.Passages)
	p.Controls = append(p.Controls, c)
	return p
}

func (p *page) button(id, name string) *page {
	return p.add(observe.Control{ID: id, Role: "button", Name: name, Can: observe.Click})
}

func (p *page) submit(id, name, action string, fields ...string) *page {
	f := &observe.Form{Action: "https://site.test" + action, Method: "post", Submit: name, Fields: fields}
	return p.add(observe.Control{ID: id, Role: "button", Name: name, Can: observe.Click, Form: f, Submits: true})
}

func (p *page) field(name string) *page {
	return p.add(observe.Control{ID: name, Role: "textbox", Name: name, Can: observe.Type})
}

func (p *page) row(text, id, button string) *page {
	return p.open(observe.Row).text(text).submit(id, button, "/rows").close()
}

func (p *page) native(kind, message string) *page {
	p.Dialog = &observe.Dialog{Kind: kind, Message: message}
	return p
}

// judge returns the control with the ID and the guard's reason for it. Without
// such a control, it judges the native dialog.
func (p *page) judge(id string) (*observe.Control, string) {
	for i := range p.Controls {
		if p.Controls[i].ID == id {
			return &p.Controls[i], Click(&p.Observation, &p.Controls[i])
		}
	}
	return nil, Dialog(p.Dialog)
}

// In each case the user approves "first" on one page, and the next pick is
// "next", or else the native dialog, on the other.
func TestConfirms(t *testing.T) {
	orders := func() *page { return newPage("Orders").row("Lamp", "first", "Delete").row("Desk", "other", "Delete") }
	modal := func(text string) *page { return orders().open(observe.Modal).heading(2, text) }
	shop := func() *page { return newPage("Lamp").button("first", "Buy now") }
	danger := func(name, id string) *page {
		return newPage(name).text("Are you sure? This cannot be undone.").submit(id, "Delete", "/delete")
	}
	for name, test := range map[string]struct {
		before, after *page
		want          bool
	}{
		"native confirm":       {orders(), orders().native("confirm", "Delete order 1042?"), true},
		"bare native confirm":  {orders(), orders().native("confirm", "Are you sure?"), true},
		"bare warning":         {shop(), shop().native("confirm", "This cannot be undone. Continue?"), true},
		"cancelling a booking": {newPage("Trip").button("first", "Cancel booking"), newPage("Trip").native("confirm", "Cancel this booking?"), true},
		"drawn dialog":         {orders(), modal("Delete Lamp?").button("no", "Cancel").button("next", "Delete"), true},
		"bare drawn dialog":    {orders(), modal("Are you sure?").button("next", "Yes"), true},
		"confirmation page": {orders(), newPage("Delete multiple objects").text("Are you sure you want to delete the selected orders?").
			heading(2, "Objects").open(observe.Item).text("Order: 1042").close().submit("next", "Yes, I’m sure", "/admin/shop/order/"), true},
		"page with Delete":  {orders(), newPage("Delete Lamp?").submit("next", "Delete", "/orders/1"), true},
		"page with Confirm": {orders(), newPage("Confirm deletion").submit("next", "Confirm", "/orders/1"), true},

		"another row":                {orders(), newPage("Orders").row("Desk", "other", "Delete").row("Rug", "next", "Delete"), false},
		"the last row, reloaded":     {orders(), newPage("Orders").text("Are you sure you need these?").row("Desk", "next", "Delete"), false},
		"the next record's page":     {orders(), newPage("Desk").submit("next", "Delete", "/orders/2"), false},
		"a question that was there":  {danger("Lamp", "first"), danger("Desk", "next"), false},
		"a dialog that was there":    {newPage("Files").open(observe.Modal).text("Manage").button("first", "Delete"), newPage("Files").open(observe.Modal).text("Manage").button("next", "Delete"), false},
		"a row in a new dialog":      {orders(), modal("Related").row("Invoice", "next", "Delete"), false},
		"a dialog with a field":      {newPage("Ana").button("first", "Send message"), newPage("Ana").open(observe.Modal).text("To Ana").field("Text").button("next", "Send"), false},
		"another effect":             {orders(), orders().native("confirm", "Pay $5 now?"), false},
		"another effect, drawn":      {orders(), modal("Upgrade").button("next", "Pay $5"), false},
		"a charge as well":           {orders(), orders().native("confirm", "Delete it and pay the $5 fee?"), false},
		"a prompt":                   {orders(), orders().native("prompt", "Type the name to delete it"), false},
		"a second native confirm":    {newPage("Orders").native("confirm", "Delete Lamp?"), newPage("Orders").native("confirm", "Delete Desk?"), false},
		"checkout":                   {shop(), newPage("Please confirm").submit("next", "Confirm", "/pay", "text n cc-number"), false},
		"checkout, card in a frame":  {shop(), newPage("Please confirm").field("Card number").submit("next", "Pay", "/pay"), false},
		"checkout with a saved card": {shop(), newPage("Review your order").submit("next", "Place order", "/pay"), false},
	} {
		t.Run(name, func(t *testing.T) {
			_, approved := test.before.judge("first")
			c, reason := test.after.judge("next")
			if approved == "" || reason == "" {
				t.Fatalf("the guard should stop both picks: %q, %q", approved, reason)
			}
			got := Confirms(approved, reason, &test.before.Observation, &test.after.Observation, c)
			if got != test.want {
				t.Errorf("got %v after %q, then %q", got, approved, reason)
			}
		})
	}
}

func TestEffectOfReadsTheGuardsOwnWords(t *testing.T) {
	for reason, want := range map[string]effect{
		"":                     none,
		"the chooser was wary": none,
		`Enter presses "it may pay, order or book something", and ` + erase.because("its form"): erase,
	} {
		if got := effectOf(reason); got != want {
			t.Errorf("%q: got %q, want %q", reason, got, want)
		}
	}
}
