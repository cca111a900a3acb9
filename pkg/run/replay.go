package run

import (
	"cmp"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// replayable returns a move as a saved plan holds it: by names, never by ids.
// It returns nil for one that changes nothing. before is the page that the move was made on.
func (r *Run) replayable(m *move, before *match.Page) *action.Action {
	a := m.Action
	if a.Type == action.Screenshot {
		return nil
	}
	var written action.Action
	if m.step != nil {
		written = m.step.Action
		a.MS = written.MS
	}
	name := func(t match.Target, target, within string) (string, string) {
		if target != "" && target != t.ID {
			return target, within
		}
		target, within, unique := before.Name(a.Type, t)
		if !unique {
			r.log.note("The saved plan may not replay: nothing on the page sets " + r.subjectOf(m) + " apart from others like it")
		}
		return target, within
	}
	if m.target.ID != "" {
		a.Target, a.Within = name(m.target, written.Target, written.Within)
	}
	if m.to.ID != "" {
		a.To, _ = name(m.to, written.To, "")
	}
	if c := m.target.Control; a.Type == action.Select && c != nil && len(c.Options) > 0 {
		option := c.Options[*a.Index]
		captions := []string{action.Escape(option.Caption), action.Escape(match.Grouped(option))}
		if written.Text != nil {
			captions = slices.Insert(captions, 0, *written.Text)
		}
		for _, caption := range captions {
			if text, _ := r.vault.fill(caption); slices.Equal(match.Choices(c.Options, text), []int{*a.Index}) {
				a.Text, a.Index = &caption, nil
				break
			}
		}
	}
	return &a
}

// replay returns the task that does again what the run has done.
func (r *Run) replay() Task {
	hide := r.vault.hide
	t := Task{Goal: hide(r.task.Goal), URL: hide(cmp.Or(r.task.URL, r.log.start)), Checks: respell(r.task.Checks, hide), Values: r.vault.public()}
	for _, a := range r.log.done {
		a.Target, a.Within, a.To, a.URL, a.Check = hide(a.Target), hide(a.Within), hide(a.To), hide(a.URL), hide(a.Check)
		if a.Text != nil {
			a.Text = new(hide(*a.Text))
		}
		t.Plan = append(t.Plan, a)
	}
	if len(t.Values) == 0 {
		t.Values = nil
	}
	return t
}
