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
	}
	for _, pane := range child.Panes {
		pane.Name = cmp.Or(pane.Name, o.Groups[at.Group].Label, "frame")
		o.Panes = append(o.Panes, pane)
	}
	o.Notes = append(o.Notes, child.Notes...)
}
