package outline

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// All returns the range of the whole page.
func (p *Page) All() Range { return Range{0, len(p.Spans)} }

// Content returns the stretches of the page between its menus.
func (p *Page) Content() (stretches []Range) {
	for i, l := range p.Lines {
		switch {
		case l.menu != none:
		case i > 0 && p.Lines[i-1].menu == none:
			stretches[len(stretches)-1].To = l.To
		default:
			stretches = append(stretches, l.Range)
		}
	}
	return stretches
}

// Extents returns the range of each control or match, by the kind of span that starts it.
func (p *Page) Extents(start observe.SpanKind) map[int]Range {
	extents := map[int]Range{}
	for i := range p.Spans {
		switch s := &p.Spans[i]; s.Kind {
		case start:
			extents[s.Index] = Range{i, i + 1}
		case start + 1:
			extents[s.Index] = Range{extents[s.Index].From, i + 1}
		default:
		}
	}
	return extents
}

// GroupRanges returns the range of each group. That of an empty one has no spans.
func (p *Page) GroupRanges() []Range {
	ranges := make([]Range, len(p.Groups))
	widen := func(g int, by Range) {
		switch {
		case g < 0 || g >= len(ranges) || by.To == 0:
		case ranges[g].To == 0:
			ranges[g] = by
		default:
			ranges[g] = Range{min(ranges[g].From, by.From), max(ranges[g].To, by.To)}
		}
	}
	for i := range p.Spans {
		widen(p.Spans[i].Group, Range{i, i + 1})
	}
	for g, group := range slices.Backward(p.Groups) {
		widen(group.Parent, ranges[g])
	}
	return ranges
}

// LineAt returns the index of the line that holds a span.
func (p *Page) LineAt(span int) int {
	i, _ := slices.BinarySearchFunc(p.Lines, span, func(l Line, span int) int { return l.To - 1 - span })
	return i
}

// PassageLines returns the index of the line that each passage begins on.
func (p *Page) PassageLines() []int {
	lines := make([]int, len(p.Passages))
	for i, line := range slices.Backward(p.Lines) {
		for _, s := range p.Spans[line.From:line.To] {
			if s.Kind == observe.Words {
				lines[s.Index] = i
			}
		}
	}
	return lines
}

// Section returns the range from a heading's line to the next heading of its rank, or to the end of bound.
func (p *Page) Section(line int, bound Range) Range {
	heading := p.Lines[line]
	section := heading.Range
	for _, next := range p.Lines[line+1:] {
		if next.From >= bound.To || next.Heading > 0 && next.Heading <= heading.Heading {
			break
		}
		section.To = next.To
	}
	return section
}
