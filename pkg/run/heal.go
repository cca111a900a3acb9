package run

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// maxHealingPicks is how many picks a chooser gets for a step that does not match.
const maxHealingPicks = 3

// answerWith puts an answer's steps before the rest of the opening plan. Callers
// often send the mended step together with that rest, which must not run twice.
func (r *Run) answerWith(plan []action.Action) {
	r.steps = slices.DeleteFunc(r.steps, func(s *step) bool { return !s.opening })
	if r.stuckStep() != nil && restates(plan, r.steps) {
		r.steps = newSteps("mended step", plan, true)
		return
	}
	r.steps = append(newSteps("answer step", plan, false), r.steps...)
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

// creditStep drops the step that is in trouble if a move made in its place has
// done it. The move may be a pick, a step of an answer, or part of a batch.
func (r *Run) creditStep(ctx context.Context, m *move, before *match.Page) {
	i := slices.IndexFunc(r.steps, func(s *step) bool { return s.trouble != nil && s != m.step })
	if i < 0 || r.steps[i].Type != m.Type {
		return
	}
	var next *step
	if i+1 < len(r.steps) {
		next = r.steps[i+1]
	}
	if before == nil || r.didStep(ctx, r.steps[i], next, m, before) {
		r.log.note(r.steps[i].describe(r) + " was healed by " + r.describeTarget(m))
		r.steps = slices.Delete(r.steps, i, i+1)
	}
}

// didStep tells a move that did a step from one of its kind that only cleared
// the way, as when a banner is closed or a menu opened. In doubt it says done,
// since doing a step twice is the worse mistake.
func (r *Run) didStep(ctx context.Context, s, next *step, m *move, before *match.Page) bool {
	named := func(page *match.Page, s *step) []match.Target {
		if s == nil || s.Target == "" {
			return nil
		}
		return page.Resolve(s.Type, r.vault.reveal(s.Target), r.vault.reveal(s.Within))
	}
	if rivals := named(before, s); len(rivals) > 0 {
		return slices.ContainsFunc(rivals, func(t match.Target) bool { return t.ID == m.target.ID || before.Same(t.Control, m.target.Control) })
	}
	if s.Type != action.Click && s.Type != action.DoubleClick && s.Type != action.Move {
		return operationOf(s.Action) == m.op
	}
	if next == nil && r.passes(ctx) && !verify.Passed(verify.Evaluate(ctx, r.vault.revealChecks(r.task.Checks), before.Observation, nil)) {
		return true
	}
	moved := address(before.URL) != address(r.page.URL)
	nextAppeared := len(named(r.page, next)) > 0 && len(named(before, next)) == 0
	// A renamed link leads to a page that has the old name as its heading, or links to itself by it.
	if slices.ContainsFunc(named(r.page, s), func(t match.Target) bool {
		return !moved || t.Control != nil && address(t.Control.Href) != address(r.page.URL)
	}) {
		return moved && nextAppeared
	}
	return moved || nextAppeared || !revealed(before.Observation, r.page.Observation)
}

func address(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

// revealed reports whether all that happened is that more controls appeared.
func revealed(before, after *observe.Observation) bool {
	added, removed := difference(before.Controls, after.Controls, func(c *observe.Control) string { return c.ID })
	return len(added) > 0 && removed == 0
}
