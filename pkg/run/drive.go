package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// ErrAskCaller, returned by a chooser or writer, hands its question to the
// caller: the run stops as NeedsDecision.
var ErrAskCaller = errors.New("ask the caller")

// errPaused is why a chooser was cut short at the time given to PauseAt.
var errPaused = errors.New("the call's time ran out")

// Do runs a task until it stops. A chooser that is also a [policy.Writer]
// writes the text for fields. The error is for a task that is not valid; how
// the run went is in the result.
func Do(ctx context.Context, s Surface, c policy.Chooser, t Task, opts Options) (*Result, error) {
	r, err := New(s, t, opts)
	if err != nil {
		return nil, err
	}
	w, _ := c.(policy.Writer)
	return r.Drive(ctx, c, w), nil
}

// Drive advances the run and has its questions answered, until it stops. Where
// the chooser or the writer is nil, its questions go to the caller.
func (r *Run) Drive(ctx context.Context, c policy.Chooser, w policy.Writer) *Result {
	if capped, ok := c.(policy.Capped); ok && capped.MaxOptions() > 0 {
		r.opts.MaxOptions = min(r.opts.MaxOptions, capped.MaxOptions())
	}
	for {
		switch q, result := r.Advance(ctx); {
		case result != nil:
			return result
		case q.Choice != nil && c == nil:
			r.Answer(policy.Answer{}, ErrAskCaller)
		case q.Choice != nil:
			r.Answer(consult(ctx, r, c.Choose, *q.Choice))
		case w == nil:
			r.Write("", ErrAskCaller)
		default:
			r.Write(consult(ctx, r, w.Write, *q.Text))
		}
	}
}

// consult calls a chooser or writer within the run's three time limits.
func consult[Q, A any](ctx context.Context, r *Run, call func(context.Context, Q) (A, error), q Q) (A, error) {
	ctx, cancel := r.budgeted(ctx)
	defer cancel()
	if !r.pauseAt.IsZero() {
		ctx, cancel = context.WithDeadlineCause(ctx, r.pauseAt, errPaused)
		defer cancel()
	}
	if limit := r.opts.DecisionTimeout; limit > 0 {
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	answer, err := call(ctx, q)
	if err != nil && errors.Is(context.Cause(ctx), errPaused) {
		err = errPaused
	}
	return answer, err
}

// Answer takes what a chooser returned for the open Choice question. An error,
// or a choice that was not offered, stops the run with nothing done. Without an
// open question, Answer does nothing.
func (r *Run) Answer(a policy.Answer, err error) {
	o := r.open
	if o == nil || r.result != nil {
		return
	}
	r.open = nil
	r.log.decisions++
	switch {
	case errors.Is(err, errPaused):
		r.halt = paused(true)
		return
	case errors.Is(err, ErrAskCaller):
		r.evaluations++
		r.halt = &ending{status: NeedsDecision, resumable: true, asks: true, message: "The next step is yours to pick."}
		if stuck := r.stuckStep(); stuck != nil {
			r.halt.message = stuck.describe(r) + " failed: " + stuck.trouble.reason + ". Answer for this step only; the rest of the plan follows. To replace the plan, send a new one with no resume or url."
		}
		return
	}
	r.evaluations++
	verdict := policy.Judge(o.question, a, err, policy.Floor{Confidence: r.opts.ConfidenceFloor, Probability: r.opts.MinProbability})
	if verdict.Outcome != policy.OutcomeError {
		r.accept(o, a, verdict)
		return
	}
	r.recordDecision(o, a, verdict)
	if err == nil {
		err = fmt.Errorf("%w: %s", verdict.Err, verdict.Reason)
	}
	r.halt = chooserFailed(stageEvaluation, err)
}

// Write takes what a writer returned for the open Text question. Empty text
// hands the question to the caller.
func (r *Run) Write(text string, err error) {
	p := r.pick
	if p == nil || !p.needsText() || r.result != nil || r.halt != nil {
		return
	}
	r.log.decisions++
	switch template, ok := r.vault.written(text, p.offer.typables, p.control); {
	case errors.Is(err, errPaused):
		r.halt = paused(true)
	case err != nil && !errors.Is(err, ErrAskCaller):
		r.halt = chooserFailed(stageText, err)
	case err != nil || !ok:
		r.halt = &ending{status: NeedsDecision, resumable: true, asks: true, message: "Text is needed for " + p.subject(r) + "."}
	default:
		p.template = &template
	}
}

// Reply is the caller's word to a stopped run: a choice, text, both, approval
// or a plan. The zero Reply has the run look and ask again.
type Reply struct {
	// Choice is the id of an option in the result's question.
	Choice string
	// Text is for a TYPE_TEXT choice, or answers a question for text. It may hold {{name}}.
	Text *string
	// Approve does the action that a review showed, once, if it is still the same.
	Approve bool
	// Plan answers the question with written steps, after which the loop goes on.
	Plan []action.Action
}

// Resume readies a stopped run to be advanced or driven again. If it returns an
// error, the run is as it was.
func (r *Run) Resume(reply Reply) error {
	reply.Choice = strings.TrimSpace(reply.Choice)
	awaitsText := r.pick != nil && r.pick.needsText()
	if awaitsText && reply.Choice == r.pick.id() && reply.Text != nil {
		reply.Choice = ""
	}
	if err := r.admitReply(reply, awaitsText); err != nil {
		return err
	}
	waiting, held, open, counted := r.pick, r.held, r.open, r.result.Status == NeedsDecision
	r.result, r.pick, r.held, r.open, r.fresh = nil, nil, nil, nil, false
	r.log.notes = nil
	if r.progress.stalled() != "" {
		r.progress.forgive()
	}
	if stuck := r.stuckStep(); stuck != nil && stuck.picks >= maxHealingPicks {
		stuck.picks = 0
	}
	switch {
	case reply.Approve:
		r.pick, held.approved = held, true
	case len(reply.Plan) > 0:
		r.answerWith(reply.Plan)
	case reply.Choice != "":
		if !counted {
			r.log.decisions++
			r.evaluations++
		}
		a := policy.Answer{Choice: reply.Choice, Provider: "caller"}
		r.accept(open, a, policy.Judge(open.question, a, nil, policy.Floor{}))
	case reply.Text != nil && awaitsText:
		r.pick = waiting
	default:
		r.shown = nil
	}
	if r.pick != nil && r.pick.takesText() && reply.Text != nil && !reply.Approve {
		r.pick.template = reply.Text
	}
	return nil
}

func (r *Run) admitReply(reply Reply, awaitsText bool) error {
	hasText := reply.Text != nil && *reply.Text != ""
	switch {
	case r.result == nil || !r.result.Resumable:
		return errors.New("resume: the run is not stopped where it can go on")
	case reply.Approve && (reply.Choice != "" || hasText || len(reply.Plan) > 0):
		return errors.New("approve: cannot be given with choice, text or plan")
	case len(reply.Plan) > 0 && (reply.Choice != "" || hasText):
		return errors.New("plan: cannot be given with choice or text")
	case r.planned && len(reply.Plan) > 1 && reflect.DeepEqual(reply.Plan, r.task.Plan):
		return errors.New("plan: is the one that this run is part-way through, and would repeat its steps; leave it out, and the rest follows")
	case reply.Approve && r.held == nil:
		return errors.New("approve: no action is waiting for approval")
	case reply.Choice != "" && awaitsText:
		return errors.New("choice: the question asks for a field's text; give text, or resume alone to be offered the options again")
	case reply.Choice != "" && r.open == nil:
		return errors.New("choice: no question is open; resume without it")
	}
	takesText, kind := awaitsText, action.Type
	if awaitsText {
		kind = kinds[r.pick.op]
	}
	if reply.Choice != "" {
		c, offered := r.open.candidates[reply.Choice]
		if !offered {
			return fmt.Errorf("choice: %q is not the id of an option in the question; %s", r.clean(reply.Choice, 80), r.open.suggest(reply.Choice))
		}
		takesText, kind = (&pick{candidate: c, offer: r.open}).takesText(), kinds[c.op]
	}
	if hasText && !takesText {
		return errors.New("text: goes only with a TYPE_TEXT choice, or a question that asks for text")
	}
	if hasText {
		if err := validateText(*reply.Text, kind, r.task.Values, r.opts); err != nil {
			return fmt.Errorf("text: %w", err)
		}
	}
	return validateSteps("plan", reply.Plan, r.task.Values, r.opts)
}

// sinceMS returns the milliseconds since t.
func sinceMS(t time.Time) int64 { return time.Since(t).Milliseconds() }
