package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxSuggestions limits the controls that a failed step names.
const maxSuggestions = 5

// step is a written action: of a plan, of an answer, or of a batch.
type step struct {
	action.Action
	label string
	// opening says that the step is of the task's own plan.
	opening bool
	// trouble is why the step could not be done, when it was last tried.
	trouble *trouble
	// picks counts the chooser's attempts to get past the trouble.
	picks int
	// waitedMS is how much of a wait was done before a pause.
	waitedMS int64
}

// trouble is why a step was not done. No input was sent.
type trouble struct {
	reason string
	// hint lists what the step might have meant.
	hint string
	// rivals are the things that the step does name. If there are none, it may match later.
	rivals []match.Target
	page   *match.Page
}

func (t *trouble) String() string { return strings.TrimSpace(t.reason + ". " + t.hint) }

func newSteps(name string, actions []action.Action, opening bool) []*step {
	steps := make([]*step, len(actions))
	for i, a := range actions {
		steps[i] = &step{Action: a, label: fmt.Sprintf("%s %d of %d", name, i+1, len(actions)), opening: opening}
	}
	return steps
}

// describe names the step. It leaves out text to type, which may be a password.
func (s *step) describe(r *Run) string {
	text := string(s.Type)
	for _, part := range [][2]string{{" ", s.Target}, {" within ", s.Within}, {" to ", s.To}, {" until ", s.Check}, {" ", s.URL}} {
		if part[1] != "" {
			text += part[0] + `"` + r.clean(part[1], 120) + `"`
		}
	}
	if s.Type == action.Select && s.Text != nil {
		caption, _ := r.vault.fill(*s.Text)
		text += ` option "` + r.clean(caption, 120) + `"`
	}
	return strings.ToUpper(s.label[:1]) + s.label[1:] + " (" + text + ")"
}

// failedOn reports whether the step has been tried on the page as it now is.
func (s *step) failedOn(r *Run) bool { return s.trouble != nil && r.fresh && s.trouble.page == r.page }

// stuckStep returns the next step if it is in trouble.
func (r *Run) stuckStep() *step {
	if len(r.steps) > 0 && r.steps[0].trouble != nil {
		return r.steps[0]
	}
	return nil
}

// nextStep tries the first of the steps that are left.
func (r *Run) nextStep(ctx context.Context) *ending {
	s := r.steps[0]
	if r.late() && r.pick == nil {
		return paused(false)
	}
	// Leaving a human check, or waiting for a person to pass it, is allowed.
	gated := !slices.Contains([]action.Kind{action.Navigate, action.Back, action.Forward, action.Tab, action.Wait, action.Screenshot}, s.Type)
	t, end := r.attempt(ctx, s, gated)
	switch {
	case end != nil:
	case t != nil:
		s.trouble = t
		r.protectPasswordsAhead()
	default:
		r.steps, r.pick = slices.DeleteFunc(r.steps, func(other *step) bool { return other == s }), nil
	}
	return end
}

// protectPasswordsAhead hides the passwords that steps have yet to type, before
// a chooser is asked anything.
func (r *Run) protectPasswordsAhead() {
	for _, s := range r.steps {
		if s.Type == action.Type && s.Target != "" && (passwordName.MatchString(s.Target) || slices.ContainsFunc(
			r.page.Resolve(s.Type, s.Target, s.Within), func(t match.Target) bool { return t.Control != nil && t.Control.Password })) {
			r.vault.protect(*s.Text)
		}
	}
}

// attempt does a written step, or says why it cannot be done as the page is.
func (r *Run) attempt(ctx context.Context, s *step, gated bool) (*trouble, *ending) {
	const readings = 3 // A stale target took no input, so it can be looked for again.
	var m *move
	for range readings {
		var t *trouble
		var end *ending
		if m, t, end = r.prepare(ctx, s, gated); t != nil || end != nil {
			return t, end
		}
		end, refusal := r.perform(ctx, m)
		if refusal == nil || end != nil {
			return nil, end
		}
		if !errors.Is(refusal, action.ErrStale) {
			return r.refused(m, refusal), nil
		}
	}
	return r.refused(m, errors.New("its target keeps being replaced")), nil
}

func (r *Run) refused(m *move, why error) *trouble {
	return &trouble{reason: r.clean(why.Error(), 300), rivals: []match.Target{m.target}, page: r.page}
}

// prepare finds a step's targets, and does the waiting if it is a wait.
func (r *Run) prepare(ctx context.Context, s *step, gated bool) (m *move, t *trouble, end *ending) {
	// A page that cannot be read must not keep a step from leaving it.
	if s.Type != action.Navigate {
		if end = r.look(ctx, stageObservation); end != nil {
			return nil, nil, end
		}
	}
	settled := func() bool {
		if gated {
			end = r.gate()
		}
		m, t = r.resolve(s)
		return end != nil || t == nil || len(t.rivals) > 0 || s.trouble != nil || r.page.Dialog != nil
	}
	if failed := r.linger(ctx, settled); failed != nil || end != nil {
		return nil, nil, cmp.Or(failed, end)
	}
	if t == nil && s.Type == action.Wait && !r.opts.DryRun {
		t, end = r.wait(ctx, s, m)
	}
	return m, t, end
}

// resolve turns a step's names into ids. It never guesses.
func (r *Run) resolve(s *step) (*move, *trouble) {
	m := &move{Action: s.Action, op: operationOf(s.Action), step: s, idle: s.Type == action.Screenshot}
	if s.Target == "" {
		return m, nil
	}
	var t *trouble
	if m.target, t = r.locate(s.Type, s.Target, s.Within); t != nil {
		return nil, t
	}
	m.Target, m.X, m.Y = m.target.ID, nil, nil
	if s.To != "" {
		if m.to, t = r.locate(s.Type, s.To, ""); t != nil {
			return nil, t
		}
		m.To = m.to.ID
	}
	if c := m.target.Control; s.Type == action.Select && c != nil && len(c.Options) > 0 {
		return m, r.resolveOption(m, c)
	}
	return m, nil
}

func (r *Run) locate(kind action.Kind, target, within string) (match.Target, *trouble) {
	t := &trouble{page: r.page}
	if d := r.page.Dialog; d != nil {
		t.reason, t.hint = "the "+r.describeDialog(d)+" is open", "Answer it with a dialog action."
		return match.Target{}, t
	}
	name := `"` + r.clean(target, 120) + `"`
	if within != "" {
		name += ` within "` + r.clean(within, 120) + `"`
	}
	target, within = r.vault.reveal(target), r.vault.reveal(within)
	if t.rivals = r.page.Resolve(kind, target, within); len(t.rivals) == 1 {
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
			names = append(names, s.ID+" "+textkit.Cut(match.Describe(s.Control, r.vault.hide), 140))
		} else {
			whole, _ := r.page.ByID(s.ID)
			names = append(names, s.ID+` text "`+r.clean(whole.Name, 80)+`"`)
		}
	}
	if t.hint += strings.Join(names, "; ") + "."; names == nil {
		t.hint = "The page has no controls."
	}
	return match.Target{}, t
}

// resolveOption finds the option that a select step names.
func (r *Run) resolveOption(m *move, c *observe.Control) *trouble {
	var found []int
	var caption string
	if m.Text != nil {
		caption, _ = r.vault.fill(*m.Text)
		found = match.Choices(c.Options, caption)
	}
	if i := m.Index; i != nil && *i < len(c.Options) && (m.Text == nil || c.Options[*i].Caption == caption) {
		found = []int{*i}
	}
	t := &trouble{page: r.page, rivals: []match.Target{m.target}}
	switch name := `"` + r.clean(caption, 120) + `"`; {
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
			valid = append(valid, `"`+r.clean(match.Grouped(c.Options[i]), 50)+`"`)
		}
	}
	if t.hint = "Valid choices: " + strings.Join(valid, ", "); len(c.Options) > mostListed {
		t.hint += fmt.Sprintf(", among %d", len(c.Options))
	}
	t.hint += "."
	return t
}
