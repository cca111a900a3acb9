package match

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Selector returns the CSS selector in a target of the form "css:SELECTOR".
func Selector(target string) (selector string, isSelector bool) {
	selector, isSelector = strings.CutPrefix(strings.TrimSpace(target), "css:")
	return strings.TrimSpace(selector), isSelector
}

// selected returns the elements that a selector picked when the page was read, in
// reading order. One that holds a single control with the ability is that control.
func (p *Page) selected(selector string, need observe.Ability) (found []Target) {
	lines := p.Outline()
	extents := lines.Extents(observe.MatchStart)
	for i, s := range lines.Spans {
		if s.Kind != observe.MatchStart || !slices.Contains(p.Matches[s.Index].Selectors, selector) {
			continue
		}
		extent := extents[s.Index]
		t := Target{ID: p.Matches[s.Index].ID, Name: lines.Words(extent), group: s.Group, passage: p.passageFrom(i)}
		if c := p.wrapped(t, extent, need); c != nil {
			t = controlTarget(c)
		}
		t.extent = extent
		found = append(found, t)
	}
	return found
}

// wrapped returns the control that an element is or stands for, or nil.
func (p *Page) wrapped(t Target, extent outline.Range, need observe.Ability) *observe.Control {
	lines := p.Outline()
	var inner []*observe.Control
	for _, s := range lines.Spans[extent.From:extent.To] {
		if s.Kind != observe.ControlStart {
			continue
		}
		c := &p.Controls[s.Index]
		if c.ID == t.ID {
			return c
		}
		if c.Can.Has(need) {
			inner = append(inner, c)
		}
	}
	if len(inner) == 1 {
		return inner[0]
	}
	return nil
}

// passageFrom returns the passage that holds a span or comes next.
func (p *Page) passageFrom(span int) int {
	for _, s := range p.Outline().Spans[span:] {
		switch s.Kind {
		case observe.Words:
			return s.Index
		case observe.ControlStart:
			return p.Controls[s.Index].Passage
		default:
		}
	}
	return len(p.Passages)
}
