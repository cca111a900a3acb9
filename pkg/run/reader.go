package run

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	maxPageText = 6000
	// evidenceTimeout bounds each reading or picture that is only for the record.
	evidenceTimeout = 5 * time.Second
)

// reader reads a surface, and knows what the newest reading shows.
type reader struct {
	// The scene's Page is the newest reading, and fresh says that nothing has happened since.
	evidence.Scene
	fresh   bool
	surface Surface
	journal *journal
	// selectors are those of the step at hand.
	selectors []string
	// results are those of the task's checks on the reading checked.
	results []verify.Result
	checked *match.Page
	// cleared is the last reading that had no human check.
	cleared *match.Page
}

// look reads the surface, unless nothing has happened since it was last read.
func (r *reader) look(ctx context.Context, stage string) *ending {
	if r.fresh {
		return nil
	}
	obs, err := r.observe(ctx)
	if err != nil {
		return interrupted(ctx, stage, err)
	}
	before := r.Page
	r.Page, r.First, r.fresh = match.New(obs), cmp.Or(r.First, obs), true
	if before == nil {
		r.journal.recall(obs.URL)
	} else if stage == stageObservation && r.journal.seemedIdle() {
		r.journal.amend(evidence.Change{Before: before, After: r.Page}.Describe(r.Vault, nil))
	}
	r.journal.visit(obs.URL)
	r.journal.wasOn(obs.URL)
	r.journal.note(obs.Events...)
	r.journal.camera.begin(ctx, r.Page)
	if obs.Blocked != "" {
		return r.journal.offLimits(obs.Blocked, "A navigation to "+obs.Blocked+" was stopped: it is outside the allowed origins.")
	}
	return nil
}

func (r *reader) observe(ctx context.Context) (*observe.Observation, error) {
	if surface, hasSelectors := r.surface.(matcher); hasSelectors && r.selectors != nil {
		return surface.ObserveMatching(ctx, r.selectors...)
	}
	return r.surface.Observe(ctx)
}

// lookFor has the next readings mark what some selectors match.
func (r *reader) lookFor(selectors []string) {
	r.fresh, r.selectors = r.fresh && selectors == nil, selectors
}

// lookAgain tries for a last reading after a failure. The failure itself is
// already the news, so another is not reported.
func (r *reader) lookAgain(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	r.look(ctx, stageObservation)
	if !r.fresh && r.Page != nil {
		r.journal.note("The page could not be read again; the evidence is from before the failure")
	}
}

// act sends an action to the surface, after which the reading is out of date.
func (r *reader) act(ctx context.Context, a action.Action) (action.Outcome, error) {
	r.fresh = false
	return r.surface.Act(ctx, a)
}

// idle waits for ms or, if that is nil, for a change, and reads the surface again.
func (r *reader) idle(ctx context.Context, ms *int) *ending {
	_, err := r.act(ctx, action.Action{Type: action.Wait, MS: ms})
	if err != nil && !errors.Is(err, action.ErrRefused) {
		return interrupted(ctx, stageAction, err)
	}
	return r.look(ctx, stageObservation)
}

// gate stops at a human check, which only a person may answer.
func (r *reader) gate() *ending {
	if r.cleared == r.Page {
		return nil
	}
	reason, found := guard.HumanCheck(r.Page.Observation)
	if !found {
		r.cleared = r.Page
		return nil
	}
	r.journal.decided(&trace.Step{Move: trace.Move{Operation: policy.Review, Reason: "verification_gate"}}, r.Page)
	return &ending{status: NeedsReview, resumable: true, message: "Stopped: " + reason + ". Go on once the user has."}
}

// passes evaluates the task's checks, once for each reading.
func (r *reader) passes(ctx context.Context) bool {
	if r.checked != r.Page {
		r.results, r.checked = r.evaluate(ctx, r.Checks), r.Page
	}
	return verify.Passed(r.results)
}

func (r *reader) evaluate(ctx context.Context, checks []verify.Check) []verify.Result {
	matcher, _ := r.surface.(verify.Matcher)
	return verify.Evaluate(ctx, vault.Respell(checks, r.Vault.Reveal), r.Page.Observation, matcher)
}

// verdicts returns the checks' results for the page as it last was. A check
// that could not be run on it has not passed.
func (r *reader) verdicts() []verify.Result {
	results := make([]verify.Result, len(r.Checks))
	for i, c := range r.Checks {
		results[i] = verify.Result{Spec: r.Vault.Hide(c.String()), Detail: "the page could not be read"}
		if r.fresh && r.checked == r.Page {
			results[i].Passed, results[i].Detail = r.results[i].Passed, r.Vault.Clean(r.results[i].Detail, 200)
		}
	}
	return results
}

// failing lists the checks that do not pass.
func (r *reader) failing() string {
	var failed []string
	for _, c := range r.verdicts() {
		if !c.Passed {
			failed = append(failed, c.Spec+" ("+c.Detail+")")
		}
	}
	return strings.Join(failed, "; ")
}

// summary returns the evidence of the newest reading, or nil if there is none.
func (r *reader) summary() *Page {
	if r.Page == nil {
		return nil
	}
	page := &Page{
		URL: r.Vault.Clean(r.Page.URL, 2000), Title: r.Vault.Clean(r.Page.Title, 300), Scrolled: r.Page.Scrolled,
		view: r.View(), Fields: r.Fields(), Elsewhere: r.Elsewhere(),
	}
	page.Text, page.Outline = page.Excerpt(maxPageText), page.OutlineWithin(maxPageText)
	for i := range r.Page.Controls {
		if r.Page.Controls[i].InView {
			page.Targets++
		}
	}
	page.Offscreen = len(r.Page.Controls) - page.Targets
	if r.Page.Dialog != nil {
		page.Dialog = r.Vault.DescribeDialog(r.Page.Dialog)
	}
	return page
}
