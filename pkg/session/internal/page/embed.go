package page

import (
	"cmp"
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Embed returns r with the content of its frames spliced in. children[i] is the
// content of r.Frames[i], or nil if it was not read.
func (r *Reading) Embed(children []*observe.Observation) *observe.Observation {
	o := r.Observation
	o.Notes = slices.Clone(o.Notes)
	if !slices.ContainsFunc(children, func(c *observe.Observation) bool { return c != nil }) {
		return &o
	}
	o.Controls, o.Passages = slices.Clone(o.Controls), slices.Clone(o.Passages)
	o.Groups, o.Panes = slices.Clone(o.Groups), slices.Clone(o.Panes)
	o.Spans, o.Matches = slices.Clone(o.Spans), slices.Clone(o.Matches)
	// From the last to the first, so that the places of those to come still hold.
	for i, child := range slices.Backward(children) {
		if child != nil {
			splice(&o, r.Frames[i], child)
		}
	}
	o.NameTwins()
	return &o
}

func splice(o *observe.Observation, at Frame, child *observe.Observation) {
	added, firstGroup := len(child.Passages), len(o.Groups)
	around := map[int]bool{}
	for g := at.Group; g >= 0; g = o.Groups[g].Parent {
		around[g] = true
	}
	for i := range o.Groups {
		g := &o.Groups[i]
		// Groups are numbered as they open, so a higher one lies after the frame.
		if i > at.Group {
			g.From += added
		}
		if i > at.Group || around[i] {
			g.To += added
		}
	}
	frame := &o.Groups[at.Group]
	frame.Label = cmp.Or(frame.Label, child.Title)
	spliceSpans(o, at, child)
	for i, g := range child.Groups {
		g.From, g.To, g.Parent = g.From+at.Passage, g.To+at.Passage, g.Parent+firstGroup
		if i == 0 {
			g.Parent = at.Group
		}
		o.Groups = append(o.Groups, g)
	}

	o.Passages = slices.Insert(o.Passages, at.Passage, child.Passages...)
	for i := range added {
		o.Passages[at.Passage+i].Group += firstGroup
	}
	for i := at.Control; i < len(o.Controls); i++ {
		o.Controls[i].Passage += added
	}
	o.Controls = slices.Insert(o.Controls, at.Control, child.Controls...)
	for i := range child.Controls {
		c := &o.Controls[at.Control+i]
		c.Group, c.Passage, c.CoveredBy = c.Group+firstGroup, c.Passage+at.Passage, cmp.Or(at.Cover, c.CoveredBy)
		c.At = at.outward(c.At)
	}
	for _, pane := range child.Panes {
		pane.Name = cmp.Or(pane.Name, o.Groups[at.Group].Label, "frame")
		o.Panes = append(o.Panes, pane)
	}
	o.Notes, o.Revision = append(o.Notes, child.Notes...), o.Revision+child.Revision
}

// spliceSpans puts a frame's spans after its own. It comes before the frame's groups are added.
func spliceSpans(o *observe.Observation, at Frame, child *observe.Observation) {
	shift := func(s *observe.Span, passages, controls, matches int) {
		switch s.Kind {
		case observe.Words:
			s.Index += passages
		case observe.ControlStart, observe.ControlEnd:
			s.Index += controls
		case observe.MatchStart, observe.MatchEnd:
			s.Index += matches
		case observe.Picture:
		}
	}
	for i := range o.Spans {
		s := &o.Spans[i]
		// A control that begins before the frame may end after it.
		if i > at.span && (s.Kind == observe.Words || s.Index >= at.Control) {
			shift(s, len(child.Passages), len(child.Controls), 0)
		}
	}
	o.Spans[at.span].Text = describeFrame(o.Groups[at.Group].Label)
	o.Spans = slices.Insert(o.Spans, at.span+1, child.Spans...)
	for i := range child.Spans {
		s := &o.Spans[at.span+1+i]
		shift(s, at.Passage, at.Control, len(o.Matches))
		s.Group, s.At = s.Group+len(o.Groups), at.outward(s.At)
	}
	o.Matches = append(o.Matches, child.Matches...)
}

// outward turns a point in the frame, if there is one, into one in its parent.
func (f Frame) outward(p *observe.Point) *observe.Point {
	if p == nil {
		return nil
	}
	return &observe.Point{X: p.X + f.Origin.X, Y: p.Y + f.Origin.Y}
}
