package vault

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// SetVeiled says whether pages are compared as they are shown, redacted. A script's are, since
// it could otherwise spell out a secret on a page by asking for one letter after another.
func (v *Vault) SetVeiled(veiled bool) { v.veiled = veiled }

// IsVeiling reports whether Veil changes anything.
func (v *Vault) IsVeiling() bool { return v.veiled && len(v.known()) > 0 }

// Veil returns a page as targets and checks are to be compared with it.
func (v *Vault) Veil(page *observe.Observation) *observe.Observation {
	if !v.IsVeiling() {
		return page
	}
	hide := func(texts ...*string) {
		for _, text := range texts {
			*text = v.Hide(*text)
		}
	}
	p := *page
	hide(&p.URL, &p.Title)
	p.Controls = changed(p.Controls, func(c *observe.Control) {
		hide(&c.Name, &c.Value, &c.Placeholder, &c.Href, &c.Context)
		c.Aliases = changed(c.Aliases, func(alias *string) { hide(alias) })
		c.Options = changed(c.Options, func(o *observe.Option) { hide(&o.Caption) })
	})
	p.Passages = changed(p.Passages, func(s *observe.Passage) { hide(&s.Text, &s.Shown) })
	p.Spans = changed(p.Spans, func(s *observe.Span) { hide(&s.Text) })
	p.Groups = changed(p.Groups, func(g *observe.Group) { hide(&g.Label) })
	return &p
}

// changed returns a copy of some items, with each changed.
func changed[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}
