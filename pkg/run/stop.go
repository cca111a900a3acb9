package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// The stages at which a run can fail.
const (
	stageObservation = "observation"
	stageEvaluation  = "evaluation"
	stageText        = "text_helper"
	stageAction      = "action"
	stageAfterAction = "post_action_observation"
)

const (
	maxMessage  = 1400
	maxPageText = 6000
	// evidenceTimeout bounds each reading or picture that is only for the record.
	evidenceTimeout = 5 * time.Second
)

// ending is why a run stops.
type ending struct {
	status Status
	// stopped is the command line's word, where the status does not imply it.
	stopped   string
	message   string
	failure   *Failure
	resumable bool
	// asks says that the caller gets a question, with the pinned options in it.
	asks   bool
	pinned []choice
}

var stoppedWords = map[Status]string{
	Verified: "reached", DoneUnverified: "done", CheckFailed: "done", NeedsDecision: "escalate", NeedsReview: "escalate",
	Uncertain: "escalate", Blocked: "stuck", Paused: "budget", StepLimit: "budget", EvaluationLimit: "budget",
	Interrupted: "error", DryRun: "dry_run",
}

func paused(asks bool) *ending {
	return &ending{status: Paused, resumable: true, asks: asks, message: "The call's time ran out, but not the run's. Resume to go on."}
}

// interrupted ends a run for a surface's error, or because ctx has ended.
func interrupted(ctx context.Context, stage string, err error) *ending {
	f := &Failure{Stage: stage, Category: "unexpected_error", Detail: err.Error()}
	switch {
	case ctx.Err() != nil:
		f.Category, f.Detail = "cancelled", context.Cause(ctx).Error()
	case errors.Is(err, action.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		f.Category = "timeout"
	case errors.Is(err, action.ErrNavigation) && stage == stageObservation:
		f.Category = "document_not_ready"
	case errors.Is(err, action.ErrNavigation):
		f.Category = "navigation_context"
	}
	return &ending{status: Interrupted, failure: f, message: "The run was interrupted: " + f.Detail}
}

func chooserFailed(stage string, err error) *ending {
	return &ending{
		status: Interrupted, resumable: true, asks: true, failure: &Failure{stage, policy.Category(err), err.Error()},
		message: "The chooser gave no usable answer, and nothing was done about it. Resume to ask it again, or answer the question yourself.",
	}
}

// offLimits ends a run that tried to leave the allowed origins.
func (r *Run) offLimits(url, message string) *ending {
	r.opts.Trace.Write(&trace.Blocked{Step: r.log.executed, URL: r.clean(url, maxURL), Allowed: append([]string{}, r.opts.Allowed...)})
	return &ending{status: Blocked, stopped: "blocked", message: message}
}

// stop gathers the evidence and holds the run at a result.
func (r *Run) stop(ctx context.Context, end *ending) *Result {
	r.halt, r.open = nil, nil
	if !end.asks {
		r.pick = nil
	}
	if end.failure != nil {
		r.lookAgain(ctx)
	}
	if r.fresh && ctx.Err() == nil {
		r.passes(ctx)
	}
	result := &Result{
		Status: end.status, Stopped: cmp.Or(end.stopped, stoppedWords[end.status]),
		Message: r.clean(end.message, maxMessage), Failure: r.cleanFailure(end.failure),
		Resumable: end.resumable, Approvable: r.held != nil,
		Executed: r.log.executed, Decisions: r.log.decisions, Steps: r.cleanSteps(), Checks: r.cleanChecks(),
		Replay: r.replay(),
	}
	final := r.camera.start(ctx, r.page) // The browser draws while we rank.
	result.Page = r.evidence()
	if end.asks {
		result.Question = r.askCaller(end.pinned)
	}
	r.camera.collect(ctx)
	result.InitialScreenshot, result.FinalScreenshot = r.camera.initial, r.camera.save(ctx, "jev-final", final)
	result.Notes = r.notes()
	for _, url := range r.log.visited {
		result.Visited = append(result.Visited, r.vault.hide(url))
	}
	r.worked, r.since = r.worked+time.Since(r.since), time.Time{}
	result.Elapsed, r.result = r.worked, result
	r.recordEpisode(result)
	return result
}

// lookAgain tries for a last reading after a failure. The failure itself is
// already the news, so another is not reported.
func (r *Run) lookAgain(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	if r.look(ctx, stageObservation); !r.fresh && r.page != nil {
		r.log.note("The page could not be read again; the evidence is from before the failure")
	}
}

func (r *Run) evidence() *Page {
	if r.page == nil {
		return nil
	}
	const mostElsewhere = 3
	page := &Page{
		URL: r.clean(r.page.URL, 2000), Title: r.clean(r.page.Title, 300), Scrolled: r.page.Scrolled,
		view: r.view(), Fields: r.fields(),
	}
	page.Text = page.view.excerpt(maxPageText, "\n")
	for i := range r.page.Controls {
		if r.page.Controls[i].InView {
			page.Targets++
		}
	}
	page.Offscreen = len(r.page.Controls) - page.Targets
	if r.page.Dialog != nil {
		page.Dialog = r.describeDialog(r.page.Dialog)
	}
	if needles := r.needles(); r.task.Goal != "" || needles != nil {
		page.Elsewhere = r.page.Elsewhere(r.task.Goal, needles, mostElsewhere, r.vault.hide)
	}
	return page
}

func (r *Run) notes() (notes []string) {
	all := slices.Concat(r.log.notes, r.camera.takeNotes())
	if r.page != nil {
		all = append(all, r.page.Notes...)
	}
	for _, note := range all {
		if note = r.clean(note, 300); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func (r *Run) cleanFailure(f *Failure) *Failure {
	if f == nil {
		return nil
	}
	return &Failure{f.Stage, f.Category, r.clean(f.Detail, 600)}
}

// cleanChecks returns the results for the page as it last was. A check that
// could not be run on it has not passed.
func (r *Run) cleanChecks() []verify.Result {
	results := make([]verify.Result, len(r.task.Checks))
	for i, c := range r.task.Checks {
		results[i] = verify.Result{Spec: r.vault.hide(c.String()), Detail: "the page could not be read"}
		if r.fresh && r.checked == r.page {
			results[i].Passed, results[i].Detail = r.checks[i].Passed, r.clean(r.checks[i].Detail, 200)
		}
	}
	return results
}

// cleanSteps redacts the records again, since a password may have been learnt after them.
func (r *Run) cleanSteps() []Step {
	steps := append([]Step{}, r.log.records...)
	for i := range steps {
		steps[i].Target, steps[i].Reason = r.vault.hide(steps[i].Target), r.vault.hide(steps[i].Reason)
	}
	return steps
}
