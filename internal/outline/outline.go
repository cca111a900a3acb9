// Package outline is the one way to show a page: as the lines that a person sees,
// with each control where it stands.
//
//	# Add order
//	[e21 combobox "Customer": Greta Okafor] [e22 textbox "Deliver on", required]
//	| Product | Quantity | In stock | |
//	| [e30 select: Brass Lamp] | [e31 spinbutton: 1] | (image: yes) | [e32 Remove] |
//	[e40 Save] [e41 Save and add another, disabled]
//
// A line is put into words only when it is shown, so a short excerpt of a long page is cheap.
package outline

import (
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// none stands for no group, as the root's parent does.
const none = -1

// Page is an observation, cut into lines.
type Page struct {
	*observe.Observation
	Spans  []observe.Span
	Lines  []Line
	places []place
	// hasDialog says that the page draws a dialog, which then explains what is covered.
	hasDialog bool
}

// Range is Spans[From:To].
type Range struct{ From, To int }

// Line is what reads as one line on screen, a table's row, or a block of code.
type Line struct {
	Range
	// Heading is 1 to 6 for a heading and otherwise 0.
	Heading int
	InView  bool
	*place
}

// New returns the lines of a page.
func New(obs *observe.Observation) *Page {
	p := &Page{Observation: obs, Spans: obs.Spans, places: placesOf(obs)}
	if len(p.Spans) == 0 {
		p.Spans = inferSpans(obs)
	}
	for i := 0; i < len(p.Spans); {
		end, _ := p.whole(i)
		if len(p.Lines) == 0 || p.breaksAt(i) {
			p.Lines = append(p.Lines, Line{Range: Range{From: i}, place: p.placeOf(p.Spans[i].Group)})
		}
		line := &p.Lines[len(p.Lines)-1]
		for ; i < end; i++ {
			s := &p.Spans[i]
			line.InView = line.InView || s.InView
			if s.Kind == observe.Words && line.Heading == 0 {
				line.Heading = p.Passages[s.Index].Heading
			}
		}
		line.To = end
		p.hasDialog = p.hasDialog || line.dialog != none
	}
	return p
}

// breaksAt reports whether span i begins a line.
func (p *Page) breaksAt(i int) bool {
	s, line := &p.Spans[i], &p.Lines[len(p.Lines)-1]
	at := p.placeOf(s.Group)
	switch {
	case s.Gap == observe.NoGap:
		return false
	case at.row != none || at.code != none:
		return at.row != line.row || at.code != line.code
	case line.row != none || line.code != none || at.dialog != line.dialog || at.menu != line.menu || at.alert != line.alert:
		return true
	case s.Gap == observe.Beside:
		return s.Kind == observe.Words && p.Passages[s.Index].Heading > 0
	}
	// A label above its field goes into the field's name.
	first := &p.Spans[line.From]
	isLabel := s.Kind == observe.ControlStart && line.To == line.From+1 && first.Kind == observe.Words && line.Heading == 0
	return !isLabel || !isField(&p.Controls[s.Index]) || bareLabel(first.Text) != bareLabel(p.Controls[s.Index].Name)
}

// whole returns where the control that starts at span i ends, and the words in it, if it is written
// in one piece. A row or a card that takes clicks is not: its content follows its id, as it stands.
func (p *Page) whole(i int) (end int, words string) {
	const mostSpans, mostBytes = 16, 160
	start := &p.Spans[i]
	if start.Kind != observe.ControlStart {
		return i + 1, ""
	}
	holdsValue, cell, boxes := isField(&p.Controls[start.Index]), p.placeOf(start.Group).cell, 0
	for j := i + 1; j < min(len(p.Spans), i+mostSpans); j++ {
		s := &p.Spans[j]
		if s.Gap != observe.NoGap {
			words, boxes = words+" ", boxes+1
		}
		if s.Kind == observe.Words {
			words += s.Text
		}
		switch {
		case s.Kind == observe.ControlEnd && s.Index == start.Index:
			return j + 1, strings.TrimSpace(words)
		case s.Kind == observe.ControlStart, p.placeOf(s.Group).cell != cell, boxes > 0 && len(words) > mostBytes && !holdsValue:
			return i + 1, ""
		}
	}
	return i + 1, ""
}

// Words returns the text of a range with nothing added, and not redacted.
func (p *Page) Words(r Range) string {
	var b strings.Builder
	for _, s := range p.Spans[r.From:r.To] {
		if s.Gap != observe.NoGap && b.Len() > 0 {
			b.WriteByte(' ')
		}
		if s.Kind == observe.Words {
			b.WriteString(s.Text)
		}
	}
	return b.String()
}

// inferSpans lays out the page of a surface that does not say where its controls stand.
func inferSpans(obs *observe.Observation) (spans []observe.Span) {
	next := 0
	for i := range len(obs.Passages) + 1 {
		var passage observe.Passage
		if i < len(obs.Passages) {
			passage = obs.Passages[i]
		}
		rest, gap := passage.Text, observe.NewLine
		say := func(text string) {
			if text != "" {
				spans = append(spans, observe.Span{Kind: observe.Words, Text: text, Index: i, Group: passage.Group, Gap: gap, InView: passage.Shown != ""})
				gap = observe.NoGap
			}
		}
		for ; next < len(obs.Controls) && (obs.Controls[next].Passage <= i || i == len(obs.Passages)); next++ {
			c := &obs.Controls[next]
			before, after, found := strings.Cut(rest, c.Name)
			inPlace := found && c.Name != "" && !isField(c)
			if inPlace {
				say(before)
			}
			spans = append(spans, observe.Span{Kind: observe.ControlStart, Index: next, Group: c.Group, Gap: gap, InView: c.InView})
			if inPlace {
				gap, rest = observe.NoGap, after
				say(c.Name)
			}
			spans = append(spans, observe.Span{Kind: observe.ControlEnd, Index: next, Group: c.Group})
		}
		say(rest)
	}
	return spans
}
