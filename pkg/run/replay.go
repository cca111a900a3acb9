package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// course is what has been done toward a goal, by a run or by a batch beside it.
type course struct {
	remembered
	memory *Memory
	// reopened says that the run began by opening its page.
	reopened bool
	// done holds the actions as a saved plan will.
	done []action.Action
	// visited holds the first address on each origin, in order.
	visited []string
	last    question.LastAction
}

func (c *course) visit(url string) {
	alike := func(seen string) bool {
		return origin.Of(seen) == origin.Of(url) && strings.HasPrefix(seen, "file:") == strings.HasPrefix(url, "file:")
	}
	if url != "" && !slices.ContainsFunc(c.visited, alike) {
		c.visited = append(c.visited, url)
	}
}

// save keeps a move as a saved plan holds it: by names, never by ids. before is
// the page that it was made on.
func (j *journal) save(m *move, before *match.Page) {
	if catalog.ActionOf(m.Type).Inert {
		return
	}
	j.last = question.LastAction{Kind: m.Type, Target: m.target.ID}
	if before != nil {
		j.last.Before = before.Observation
	}
	a := m.Action
	a.Means, a.Before = nil, ""
	var written action.Action
	if m.step != nil {
		written = m.step.Action
		a.MS = written.MS
	}
	name := func(t match.Target, target, within string) (string, string) {
		if target != "" && target != t.ID && !t.Partly {
			return target, within
		}
		target, within, unique := before.Name(a.Type, t)
		if !unique {
			j.note("The saved plan may not replay: nothing on the page sets " + m.subject(j.vault) + " apart from others like it")
		}
		return target, within
	}
	if m.target.ID != "" {
		a.Target, a.Within = name(m.target, written.Target, written.Within)
	}
	// An index that picked among matches holds only for the words that it was written with.
	indexed := m.indexed && a.Target == written.Target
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
			if text, _ := j.vault.Fill(caption); slices.Equal(match.Choices(c.Options, text), []int{*a.Index}) {
				a.Text, a.Index = &caption, nil
				break
			}
		}
	}
	if indexed {
		a.Index = written.Index
	}
	j.done = append(j.done, a)
}

// replay returns the task that does again what the run has done.
func (j *journal) replay(task Task) Task {
	hide := j.vault.Hide
	start := cmp.Or(j.visited...)
	t := Task{Goal: hide(task.Goal), URL: j.vault.HideAddress(cmp.Or(task.URL, start), task.URL != ""), Checks: vault.Respell(task.Checks, hide), Values: j.vault.Public()}
	warnOfCode := func(code string) {
		if hide(code) != code {
			j.note("A saved plan will not replay: its code holds a password or a secret, which is hidden there and never filled in")
		}
	}
	for _, c := range task.Checks {
		if c.Kind() == verify.JS {
			warnOfCode(c.Value())
		}
	}
	for _, a := range j.done {
		a.Target, a.Within, a.To = hide(a.Target), hide(a.Within), hide(a.To)
		a.URL, a.Check = j.vault.HideAddress(a.URL, true), vault.RespellSpec(a.Check, hide)
		if a.Type == action.Evaluate {
			warnOfCode(*a.Text)
		}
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
