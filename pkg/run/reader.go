package run

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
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
	// passedBefore says that they all passed before the first input.
	passedBefore bool
	// awaited is the last page that was given time to draw its content.
	awaited string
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
	obs = r.Vault.Veil(obs)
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
	return &ending{status: NeedsReview, resumable: true, gist: "Stopped: " + reason + ".", message: "Stopped: " + reason + ". Go on once the user has."}
}

// summary returns the evidence of the newest reading, or nil if there is none.
func (r *reader) summary() *Page {
	if r.Page == nil {
		return nil
	}
	page := &Page{
		URL: r.Vault.Clean(r.Page.URL, 2000), Title: r.Vault.Clean(r.Page.Title, 300), Scrolled: r.Page.Scrolled,
		view: outline.Hold(r.View()), Fields: r.Fields(), Elsewhere: r.Elsewhere(),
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
