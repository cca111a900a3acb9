package run

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// maxHealingPicks is how many picks a chooser gets for a step that does not match.
const maxHealingPicks = 3

// agenda holds the written steps still to do: any that answer a question, then
// the rest of the opening plan.
type agenda struct {
	steps []*step
	// planned says that the opening plan has yet to be judged.
	planned bool
	// vetted says that the steps' selectors are known to be valid.
	vetted bool
}

// stuck returns the next step if it is in trouble.
func (a *agenda) stuck() *step {
	if len(a.steps) > 0 && a.steps[0].trouble != nil {
		return a.steps[0]
	}
	return nil
}

// due returns the next step, unless it has been tried on the page as it now is.
func (a *agenda) due(r *reader) *step {
	stuck := a.stuck()
	tried := stuck != nil && (r.fresh && stuck.trouble.page == r.Page || stuck.trouble.searched && stuck.picks > 0)
	if len(a.steps) == 0 || tried {
		return nil
	}
	return a.steps[0]
}

func (a *agenda) drop(s *step) {
	a.steps = slices.DeleteFunc(a.steps, func(other *step) bool { return other == s })
}

// protectPasswords hides the passwords that steps have yet to type, before a
// chooser is asked anything.
func (a *agenda) protectPasswords(r *reader) {
	isPassword := func(t match.Target) bool { return t.Control != nil && t.Control.Password }
	for _, s := range a.steps {
		if s.Type != action.Type || s.Target == "" {
			continue
		}
		if vault.PasswordName.MatchString(s.Target) || slices.ContainsFunc(r.Page.ResolveLoosely(s.Type, s.Target, s.Within), isPassword) {
			r.Vault.Protect(*s.Text, r.Page.Observation)
		}
	}
}

// answerWith puts an answer's steps before the rest of the opening plan. Callers
// often send the mended step together with that rest, which must not run twice.
func (a *agenda) answerWith(plan []action.Action) {
	a.steps = slices.DeleteFunc(a.steps, func(s *step) bool { return !s.opening })
	a.vetted = false
	if a.stuck() != nil && restates(plan, a.steps) {
		a.steps = newSteps("mended step", plan, true)
		return
	}
	a.steps = append(newSteps("answer step", plan, false), a.steps...)
}

// restates reports whether plan ends with the steps after the first, perhaps by
// other names. Being of the same types is not enough, as two clicks may only
// clear the way: some step must be the very same, or enter the same text.
func restates(plan []action.Action, steps []*step) (evident bool) {
	if len(steps) < 2 || len(plan) < len(steps) {
		return false
	}
	for i, a := range plan[len(plan)-len(steps):] {
		old := steps[i].Action
		alike := a.Type == old.Type && reflect.DeepEqual(a.Text, old.Text)
		if !alike && i > 0 {
			return false
		}
		evident = evident || alike && (a.Text != nil || i > 0 && reflect.DeepEqual(a, old))
	}
	return evident
}

// credit drops the step that is in trouble if a move made in its place has
// done it. The move may be a pick, a step of an answer, or part of a batch.
func (a *agenda) credit(ctx context.Context, r *reader, m *move, before *match.Page) {
	i := slices.IndexFunc(a.steps, func(s *step) bool { return s.trouble != nil && s != m.step })
	if i < 0 {
		return
	}
	c := m.target.Control
	picksOption := a.steps[i].trouble.searched && m.Type == action.Click && c != nil && (c.Role == "option" || strings.HasPrefix(c.Role, "menuitem"))
	if a.steps[i].Type != m.Type && !picksOption {
		return
	}
	var next *step
	if i+1 < len(a.steps) {
		next = a.steps[i+1]
	}
	if before == nil || picksOption || didStep(ctx, r, a.steps[i], next, m, before) {
		r.journal.note(a.steps[i].describe(r.Vault) + " was healed by " + m.record(r.Vault).Aim())
		a.steps = slices.Delete(a.steps, i, i+1)
	}
}

// didStep tells a move that did a step from one of its kind that only cleared
// the way, as when a banner is closed or a menu opened. In doubt it says done,
// since doing a step twice is the worse mistake.
func didStep(ctx context.Context, r *reader, s, next *step, m *move, before *match.Page) bool {
	named := func(page *match.Page, s *step) []match.Target {
		if s == nil || s.Target == "" {
			return nil
		}
		return page.ResolveLoosely(s.Type, r.Vault.Reveal(s.Target), r.Vault.Reveal(s.Within))
	}
	rivals := named(before, s)
	// What a select step named in vain may have been only the widget's label.
	mislaid := s.Type == action.Select && len(rivals) == 1 && rivals[0].Control != nil && !rivals[0].Control.Can.Has(observe.Select)
	if len(rivals) > 0 && !mislaid {
		return slices.ContainsFunc(rivals, func(t match.Target) bool { return t.ID == m.target.ID || before.Same(t.Control, m.target.Control) })
	}
	if s.Type != action.Click && s.Type != action.DoubleClick && s.Type != action.Move {
		return question.OperationOf(s.Action) == m.op
	}
	if next == nil && r.passes(ctx) && !verify.Passed(verify.Evaluate(ctx, r.revealedChecks(), before.Observation, nil)) {
		return true
	}
	moved := evidence.Address(before.URL) != evidence.Address(r.Page.URL)
	nextAppeared := len(named(r.Page, next)) > 0 && len(named(before, next)) == 0
	// A renamed link leads to a page that has the old name as its heading, or links to itself by it.
	if slices.ContainsFunc(named(r.Page, s), func(t match.Target) bool {
		return !moved || t.Control != nil && evidence.Address(t.Control.Href) != evidence.Address(r.Page.URL)
	}) {
		return moved && nextAppeared
	}
	return moved || nextAppeared || !evidence.Revealed(before.Observation, r.Page.Observation)
}
