package run

import (
	"cmp"
	"fmt"
	"regexp"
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
	// wholeNames keeps a part of a field's name from naming it.
	wholeNames bool
	render     renderer
}

// resolve turns a step's names into ids. It never guesses.
func (r resolver) resolve(s *step) (*move, *trouble) {
	row := catalog.ActionOf(s.Type)
	m := &move{Action: s.Action, op: question.OperationOf(s.Action), step: s}
	// The camera takes a picture of the view, on any surface.
	m.idle = s.Type == action.Read || s.Type == action.Screenshot && s.Target == "" && s.Options["fullPage"] != "true"
	switch {
	case s.Type == action.Read:
		return m, r.read(s, m)
	case s.Target == "":
		return m, nil
	case r.page.Dialog != nil:
		return nil, r.dialogOpen()
	}
	if s.Index != nil && s.Type != action.Select { // No select is a copy of another.
		r.page = r.page.WithCopies()
	}
	found := r.find(s.Type, s.Target, s.Within)
	// The index of a select that is named alone is that of its option.
	m.indexed = s.Index != nil && (s.Type != action.Select || s.Text != nil && len(found) > 1)
	var t *trouble
	if m.indexed {
		m.Index = nil
		found, t = r.nth(found, s.Index, s.Target, s.Within)
	}
	if t == nil && s.Type == action.Inspect && len(found) > 1 {
		m.among, found = fmt.Sprintf(" (the first of %d; index picks another)", len(found)), found[:1]
	}
	if t == nil {
		m.target, t = r.sole(found, s.Target, s.Within)
	}
	if _, isSelector := match.Selector(s.Target); isSelector && row.Aim == catalog.AimElement {
		m.target.Phrase = s.Target
	}
	if t == nil && s.To != "" {
		m.to, t = r.sole(r.find(s.Type, s.To, ""), s.To, "")
	}
	if t != nil {
		return nil, t
	}
	m.Target, m.To, m.X, m.Y = m.target.ID, m.to.ID, nil, nil
	m.Means = func(now *observe.Observation) bool {
		r.page = match.New(now)
		again, t := r.resolve(s)
		return t == nil && again.To == m.To && (again.Target == m.Target || r.page.Same(again.target.Control, now.Control(m.Target)))
	}
	if c := m.target.Control; s.Type == action.Select && c != nil && len(c.Options) > 0 {
		return m, r.resolveOption(m, c)
	}
	return m, nil
}

func (r resolver) dialogOpen() *trouble {
	return &trouble{page: r.page, reason: "the " + r.vault.DescribeDialog(r.page.Dialog) + " is open", hint: "Answer it with a dialog action."}
}

func (r resolver) find(kind action.Kind, target, within string) []match.Target {
	target, within = r.vault.Reveal(target), r.vault.Reveal(within)
	if r.wholeNames {
		return r.page.Resolve(kind, target, within)
	}
	return r.page.ResolveLoosely(kind, target, within)
}

// nth keeps the match at an index, if there is an index and any match.
func (r resolver) nth(found []match.Target, index *int, target, within string) ([]match.Target, *trouble) {
	switch {
	case index == nil || len(found) == 0 || found[0].Partly && *index == 0:
		return found, nil
	case *index >= len(found) || found[0].Partly:
		reason := fmt.Sprintf("index %d is out of range: %s has %s, and index counts from 0", *index, r.quote(target, within), matches(found))
		return nil, &trouble{page: r.page, final: true, reason: reason}
	}
	return found[*index : *index+1], nil
}

func matches(found []match.Target) string {
	switch {
	case found[0].Partly:
		return "no match as a whole name"
	case len(found) == 1:
		return "1 match"
	}
	return fmt.Sprintf("%d matches", len(found))
}

func (r resolver) quote(target, within string) string {
	if within == "" {
		return r.vault.Quote(target, 120)
	}
	return r.vault.Quote(target, 120) + " within " + r.vault.Quote(within, 120)
}

var anID = regexp.MustCompile(`^e\d+$`)

// missing says that a target names nothing.
func (r resolver) missing(target, within string) string {
	if _, isSelector := match.Selector(target); isSelector {
		return "nothing visible matches " + r.quote(target, within)
	}
	if anID.MatchString(target) {
		return "nothing matches " + r.quote(target, "") + ": an id ends when its element is hidden or gone, or the page is loaded again"
	}
	return "nothing matches " + r.quote(target, within)
}

// sole returns the one thing that was found.
func (r resolver) sole(found []match.Target, target, within string) (match.Target, *trouble) {
	if len(found) == 1 {
		return found[0], nil
	}
	t := &trouble{page: r.page, rivals: found}
	suggested := t.rivals[:min(len(t.rivals), maxSuggestions)]
	t.reason, t.hint = fmt.Sprintf("%d things match %s", len(t.rivals), r.quote(target, within)), "Add within or index, or use an id: "
	if len(t.rivals) == 0 {
		t.reason, t.hint = r.missing(target, within), "Nearest: "
		t.absent = !anID.MatchString(target)
		for _, c := range r.page.Nearest(r.vault.Reveal(target), r.vault.Reveal(within), maxSuggestions) {
			suggested = append(suggested, match.Target{ID: c.ID, Control: c})
		}
	}
	var names []string
	for _, s := range suggested {
		if s.Control != nil {
			names = append(names, s.ID+" "+textkit.Cut(r.vault.Describe(s.Control), 140))
		} else {
			whole, _ := r.page.ByID(s.ID)
			names = append(names, s.ID+" text "+r.vault.Quote(cmp.Or(whole.Name, s.Name), 80))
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
	var caption *string
	if m.Text != nil {
		filled, _ := r.vault.Fill(*m.Text)
		caption = &filled
	}
	index, failure := match.Option(c.Options, caption, m.Index)
	if failure == nil {
		m.choose(index)
		return nil
	}
	return r.noOption(m, failure)
}

// noOption says why a select step picked nothing, and what it could have picked.
func (r resolver) noOption(m *move, failure *match.OptionError) *trouble {
	var caption string
	if m.Text != nil {
		caption, _ = r.vault.Fill(*m.Text)
	}
	options, found := failure.Options, failure.Found
	t := &trouble{page: r.page, rivals: []match.Target{m.target}}
	switch name := r.vault.Quote(caption, 120); {
	case len(found) == 0 && len(options) >= observe.MaxOptions:
		t.reason, t.final = fmt.Sprintf("the option %s is not among the first %d, and no more of a select are read", name, observe.MaxOptions), true
	case len(found) == 0 && failure.Limit != "":
		t.reason = fmt.Sprintf("the option %s did not show in %s, which is the limit", name, failure.Limit)
	case len(found) == 0:
		t.reason, t.rivals = "there is no option "+name, nil
	case len(found) > 1:
		t.reason = fmt.Sprintf("%d options match %s", len(found), name)
	default:
		t.reason = "the option " + name + " is disabled"
	}
	if len(options) == 0 {
		t.hint = "It showed no options."
		return t
	}
	const mostListed = 20
	order := match.BestOptions(options, caption)
	for i := range options[:min(len(options), 2*mostListed)] {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	var valid []string
	for _, i := range order {
		if !options[i].Disabled && len(valid) < mostListed {
			valid = append(valid, r.vault.Quote(match.Grouped(options[i]), 50))
		}
	}
	t.hint = "Valid choices: " + strings.Join(valid, ", ")
	if len(options) > mostListed {
		t.hint += fmt.Sprintf(", among %d", len(options))
	}
	t.hint += "."
	return t
}
