package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

// maxSuggestions limits the controls that a failed step names.
const maxSuggestions = 5

// resolver finds what a written step names on one reading of the page.
type resolver struct {
	page  *match.Page
	vault *vault.Vault
}

// resolve turns a step's names into ids. It never guesses.
func (r resolver) resolve(s *step) (*move, *trouble) {
	m := &move{Action: s.Action, op: question.OperationOf(s.Action), step: s, idle: catalog.ActionOf(s.Type).Inert}
	if s.Target == "" {
		return m, nil
	}
	var t *trouble
	m.target, t = r.locate(s.Type, s.Target, s.Within)
	if t != nil {
		return nil, t
	}
	m.Target, m.X, m.Y = m.target.ID, nil, nil
	if s.To != "" {
		m.to, t = r.locate(s.Type, s.To, "")
		if t != nil {
			return nil, t
		}
		m.To = m.to.ID
	}
	if c := m.target.Control; s.Type == action.Select && c != nil && len(c.Options) > 0 {
		return m, r.resolveOption(m, c)
	}
	return m, nil
}

func (r resolver) locate(kind action.Kind, target, within string) (match.Target, *trouble) {
	t := &trouble{page: r.page}
	if d := r.page.Dialog; d != nil {
		t.reason, t.hint = "the "+r.vault.DescribeDialog(d)+" is open", "Answer it with a dialog action."
		return match.Target{}, t
	}
	name := r.vault.Quote(target, 120)
	if within != "" {
		name += " within " + r.vault.Quote(within, 120)
	}
	target, within = r.vault.Reveal(target), r.vault.Reveal(within)
	t.rivals = r.page.Resolve(kind, target, within)
	if len(t.rivals) == 1 {
		return t.rivals[0], nil
	}
	suggested := t.rivals[:min(len(t.rivals), maxSuggestions)]
	t.reason, t.hint = fmt.Sprintf("%d things match %s", len(t.rivals), name), "Add within, or use an id: "
	if len(t.rivals) == 0 {
		t.reason, t.hint = "nothing matches "+name, "Nearest: "
		for _, c := range r.page.Nearest(target, within, maxSuggestions) {
			suggested = append(suggested, match.Target{ID: c.ID, Control: c})
		}
	}
	var names []string
	for _, s := range suggested {
		if s.Control != nil {
			names = append(names, s.ID+" "+textkit.Cut(r.vault.Describe(s.Control), 140))
		} else {
			whole, _ := r.page.ByID(s.ID)
			names = append(names, s.ID+" text "+r.vault.Quote(whole.Name, 80))
		}
	}
	t.hint += strings.Join(names, "; ") + "."
	if names == nil {
		t.hint = "The page has no controls."
	}
	return match.Target{}, t
}

// resolveOption finds the option that a select step names.
func (r resolver) resolveOption(m *move, c *observe.Control) *trouble {
	var found []int
	var caption string
	if m.Text != nil {
		caption, _ = r.vault.Fill(*m.Text)
		found = match.Choices(c.Options, caption)
	}
	if i := m.Index; i != nil && *i < len(c.Options) && (m.Text == nil || c.Options[*i].Caption == caption) {
		found = []int{*i}
	}
	t := &trouble{page: r.page, rivals: []match.Target{m.target}}
	switch name := r.vault.Quote(caption, 120); {
	case len(found) == 0:
		t.reason, t.rivals = "there is no option "+name, nil
	case len(found) > 1:
		t.reason = fmt.Sprintf("%d options match %s", len(found), name)
	case c.Options[found[0]].Disabled:
		t.reason = "the option " + name + " is disabled"
	default:
		m.choose(found[0])
		return nil
	}
	const mostListed = 20
	order := match.BestOptions(c.Options, caption)
	for i := range c.Options[:min(len(c.Options), 2*mostListed)] {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	var valid []string
	for _, i := range order {
		if !c.Options[i].Disabled && len(valid) < mostListed {
			valid = append(valid, r.vault.Quote(match.Grouped(c.Options[i]), 50))
		}
	}
	t.hint = "Valid choices: " + strings.Join(valid, ", ")
	if len(c.Options) > mostListed {
		t.hint += fmt.Sprintf(", among %d", len(c.Options))
	}
	t.hint += "."
	return t
}
