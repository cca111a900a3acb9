package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// The stages at which a run can fail.
const (
	stageObservation = "observation"
	stageEvaluation  = "evaluation"
	stageText        = "text_helper"
	stageAction      = "action"
	stageAfterAction = "post_action_observation"
)

const maxMessage = 1400

// ending is why a run stops.
type ending struct {
	status Status
	// stopped is the command line's word, where the status does not imply it.
	stopped string
	message string
	// gist is the message for a person, where that tells the caller what to do or repeats the checks.
	gist string
	// approval is the action that is held back, if one is.
	approval *trace.Approval
	// caveat is what a verdict must be read with.
	caveat string
	// thrown is why a step failed, if a script may catch that and go on.
	thrown    string
	failure   *Failure
	resumable bool
	// asks says that the caller gets a question, with the pinned options in it.
	asks   bool
	pinned []question.Choice
}

var stoppedWords = map[Status]string{
	Verified: "reached", DoneUnverified: "done", CheckFailed: "done", NeedsDecision: "escalate", NeedsReview: "escalate",
	Uncertain: "escalate", Blocked: "stuck", Paused: "budget", StepLimit: "budget", EvaluationLimit: "budget",
	Interrupted: "error", DryRun: "dry_run",
}

// asking returns an ending that leaves a question with the caller.
func asking(status Status, message string) *ending {
	return &ending{status: status, message: message, resumable: true, asks: true}
}

// inShort gives an ending its gist.
func (end *ending) inShort(gist string) *ending {
	end.gist = gist
	return end
}

func paused(asks bool) *ending {
	end := &ending{status: Paused, resumable: true, asks: asks, message: "The call's time (callBudgetMs) ran out, but not the run's. Resume to go on."}
	return end.inShort("The call's time ran out before the run was over.")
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
	end := asking(Interrupted, "The chooser gave no usable answer, and nothing was done about it. Resume to ask it again, or answer the question yourself.")
	end.failure = &Failure{Stage: stage, Category: policy.Category(err), Detail: err.Error()}
	return end.inShort("The chooser gave no usable answer, and nothing was done about it.")
}

// words returns the ending's message and failure, redacted.
func (end *ending) words(v *vault.Vault) (string, *Failure) {
	if end.failure != nil {
		end.failure.Detail = v.Clean(end.failure.Detail, 600)
	}
	return v.Clean(end.message, maxMessage), end.failure
}

// stop gathers the evidence and holds the run at a result.
func (r *Run) stop(ctx context.Context, end *ending) *Result {
	r.halt, r.open = nil, nil
	r.stopScript(end)
	if !end.asks {
		r.pick = nil
	}
	if end.failure != nil {
		r.reader.lookAgain(ctx)
	}
	if r.reader.fresh && ctx.Err() == nil {
		r.reader.passes(ctx)
	}
	j, camera := r.journal, r.journal.camera
	result := &Result{
		Status: end.status, Stopped: cmp.Or(end.stopped, stoppedWords[end.status]), Resumable: end.resumable, Approvable: r.held != nil,
		Executed: j.executed, Decisions: j.decisions, Steps: j.steps(), Checks: r.reader.verdicts(), Replay: j.replay(r.task),
	}
	result.Outputs, j.outputs = j.outputs, nil
	result.Pictures, camera.asked = camera.asked, nil
	result.Message, result.Failure = end.words(r.vault)
	result.Caveat = cmp.Or(end.caveat, writesCaveat(j.ledger.Caused(), r.vault))
	result.Receipts = j.ledger.receipts(r.vault, r.reader.Page)
	var final *exposure
	if camera.takesLast(end.status) {
		final = camera.start(ctx, r.reader.Page) // The browser draws while we rank.
	} else {
		j.film.keepLast()
	}
	result.Page = r.reader.summary()
	if end.asks {
		result.Question = r.askCaller(end.pinned, result.Page)
	}
	camera.collect(ctx)
	result.InitialScreenshot, result.FinalScreenshot = camera.initial, camera.save(ctx, "jev-final", final)
	result.Notes = j.remarks(r.reader.Page)
	for _, url := range j.visited {
		result.Visited = append(result.Visited, r.vault.HideAddress(origin.WithoutLogin(url), false))
	}
	result.Elapsed, r.result = r.budget.stopClock(), result
	j.stopped(result, &trace.Episode{
		Gist: r.vault.Clean(end.gist, maxMessage), Form: r.task.form(), Waiting: r.waiting(end, result), Ahead: intentsOf(r.agenda.steps, r.vault),
	})
	return result
}

// askCaller opens the question that a stopped run leaves with its caller, and has the
// page's outline keep the controls that are likeliest to answer it.
func (r *Run) askCaller(pinned []question.Choice, page *Page) *Prompt {
	if r.pick.needsText() {
		return &Prompt{Prompt: r.scene().TextPrompt(r.pick.offer.Offer, r.pick.Candidate), Options: []policy.Option{}, Secrets: r.secretsAmong(r.pick.offer.Typables)}
	}
	if pinned != nil {
		r.passed = nil
	}
	o, prompt := r.scene().ForCaller(pinned, r.journal.stops == 0)
	r.open = &offer{o, r.agenda.stuck(), time.Now()}
	outline.Held(page).Favour(o.Likeliest())
	return &Prompt{Prompt: prompt, Options: slices.Clone(o.Options), Mends: r.open.step != nil, Secrets: r.secretsAmong(o.Typables)}
}

func (r *Run) secretsAmong(typables []vault.Typable) (placeholders []string) {
	for _, t := range typables {
		if _, allows := r.vault.Fill(t.Template); allows != nil {
			placeholders = append(placeholders, t.Template)
		}
	}
	return placeholders
}
