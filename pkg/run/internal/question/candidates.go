package question

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// candidates lists all that a chooser may do on the page, in reading order.
func (s *Scene) candidates() []Candidate {
	if d := s.Page.Dialog; d != nil {
		list := []Candidate{{Choice: Choice{Op: Accept}}, {Choice: Choice{Op: Dismiss}}}
		if d.Kind == "prompt" && s.NoTyping {
			return list[1:]
		}
		return list
	}
	controls := s.usableControls()
	if s.Dragged != nil {
		return s.destinations(controls)
	}
	list := make([]Candidate, 0, len(controls)+2*len(s.Page.Panes))
	for _, c := range controls {
		first := len(list)
		add := func(op string, offered bool) {
			if offered {
				repeat := len(list) > first && op != Click || op == Click && s.isIdle(c)
				list = append(list, Candidate{Choice: Choice{Op: op, Target: c.ID}, Control: c, repeat: repeat})
			}
		}
		typing := c.Can.Has(observe.Type) && s.mayType(c)
		add(Type, typing)
		add(Enter, c.Can.Has(observe.Type) && c.Role != "slider" && (c.Value != "" || typing && s.Last.typedInto(c)))
		// Clicking a plain field does nothing that typing would not.
		add(Click, c.Can.Has(observe.Click) && !c.Password && !c.Can.Has(observe.Upload) &&
			(!c.Can.Has(observe.Type) || c.Role == "combobox") && len(c.Options) == 0)
		add(DoubleClick, c.Can.Has(observe.DoubleClick))
		add(Drag, c.Can.Has(observe.Drag))
		add(Hover, c.Can.Has(observe.Hover))
		for i, o := range c.Options {
			if c.Can.Has(observe.Select) && !o.Disabled && !o.Selected {
				list = append(list, Candidate{Choice: Choice{Select, c.ID, i}, Control: c})
			}
		}
	}
	for _, pane := range s.Page.Panes {
		if pane.Down {
			list = append(list, Candidate{Choice: Choice{Op: ScrollDown, Target: pane.ID}})
		}
		if pane.Up {
			list = append(list, Candidate{Choice: Choice{Op: ScrollUp, Target: pane.ID}})
		}
	}
	if s.hasPopup() {
		list = append(list, Candidate{Choice: Choice{Op: Escape}})
	}
	if s.Page.CanGoBack {
		list = append(list, Candidate{Choice: Choice{Op: Back}})
	}
	return list
}

// isIdle reports whether a click would only lead to where the page already is.
func (s *Scene) isIdle(c *observe.Control) bool {
	return c.Href == s.Page.URL || c.Role == "radio" && slices.Contains(c.States, "checked") || c.Role == "tab" && slices.Contains(c.States, "selected")
}

// destinations lists where what is being dragged may be let go: on its like, on what takes a drop, or on words.
func (s *Scene) destinations(controls []*observe.Control) (list []Candidate) {
	taken := map[string]bool{s.Dragged.ID: true, s.Dragged.Name: true}
	for _, c := range controls {
		if c.Can.Has(observe.Drag|observe.Drop) && !taken[c.ID] {
			list = append(list, Candidate{Choice: Choice{Op: Drop, Target: c.ID}, Control: c})
			taken[c.ID], taken[c.Name] = true, true
		}
	}
	for _, p := range s.Page.Passages {
		if p.ID != "" && !taken[p.ID] && !taken[p.Text] && !s.Page.Outline().InMenu(p.Group) {
			list = append(list, Candidate{Choice: Choice{Op: Drop, Target: p.ID}, words: p.Text})
			taken[p.ID] = true
		}
	}
	return list
}

// hasPopup reports whether something is open that Escape may close.
func (s *Scene) hasPopup() bool {
	inView, covered := 0, 0
	for i := range s.Page.Controls {
		c := &s.Page.Controls[i]
		opened := (c.Focused || c.ID == s.Last.Target) && slices.Contains(c.States, "expanded")
		if opened || c.InView && s.Page.Outline().InPopup(c.Group) {
			return true
		}
		if c.InView {
			inView++
		}
		if c.InView && c.CoveredBy != "" {
			covered++
		}
	}
	return 3*covered > inView || s.Last.Kind == action.Click && len(s.broughtUp()) > 0
}

// broughtUp returns the ids of the controls that the last action added to the page that it was done on.
func (s *Scene) broughtUp() map[string]bool {
	if s.Last.Before == nil || s.added != nil {
		return s.added
	}
	s.added = map[string]bool{}
	if s.Last.Before.URL != s.Page.URL || s.Last.Before.Document != s.Page.Document {
		return s.added
	}
	known := make(map[string]bool, len(s.Last.Before.Controls))
	for i := range s.Last.Before.Controls {
		c := &s.Last.Before.Controls[i]
		known[c.ID] = !c.Disabled
	}
	for i := range s.Page.Controls {
		if c := &s.Page.Controls[i]; !known[c.ID] && !c.Disabled {
			s.added[c.ID] = true
		}
	}
	return s.added
}

// usableControls leaves out what is disabled or covered, and the copies of a
// control, which would only split a chooser's vote.
func (s *Scene) usableControls() []*observe.Control {
	controls := make([]*observe.Control, 0, len(s.Page.Controls))
	for i := range s.Page.Controls {
		if c := &s.Page.Controls[i]; !c.Disabled && c.CoveredBy == "" {
			controls = append(controls, c)
		}
	}
	return s.Page.Distinct(controls)
}

func (s *Scene) mayType(c *observe.Control) bool {
	if s.Stuck != nil && s.Stuck.Type == action.Type {
		return s.Vault.Admits(*s.Stuck.Text, c)
	}
	return !s.NoTyping && (!c.Password || len(s.Vault.SecretsFor(c)) > 0)
}
