package run

import (
	"context"
	"errors"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// ErrAskCaller, returned by a chooser or writer, hands its question to the
// caller: the run stops as NeedsDecision.
var ErrAskCaller = errors.New("ask the caller")

// ErrLater, returned by a chooser or writer, says that its answer will come in
// a later call of [Run.Drive].
var ErrLater = errors.New("the answer comes later")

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
	defer r.Close()
	w, _ := c.(policy.Writer)
	return r.Drive(ctx, c, w), nil
}

// Drive advances the run and has its questions answered, until it stops. Where
// the chooser or the writer is nil, its questions go to the caller. After
// [ErrLater] the result is nil, and the next Drive puts the question again.
func (r *Run) Drive(ctx context.Context, c policy.Chooser, w policy.Writer) *Result {
	if capped, ok := c.(policy.Capped); ok && capped.MaxOptions() > 0 {
		r.opts.MaxOptions = min(r.opts.MaxOptions, capped.MaxOptions())
	}
	for answered := true; answered; {
		switch q, result := r.Advance(ctx); {
		case result != nil:
			return result
		case q.Choice != nil && c == nil:
			r.Answer(policy.Answer{}, ErrAskCaller)
		case q.Choice != nil:
			answered = consult(ctx, r, c.Choose, *q.Choice, r.Answer)
		case w == nil:
			r.Write("", ErrAskCaller)
		default:
			answered = consult(ctx, r, w.Write, *q.Text, r.Write)
		}
	}
	r.journal.rest()
	return nil
}

// consult calls a chooser or writer within the run's three time limits, and hands
// its answer to take. It reports false if that comes later.
func consult[Q, A any](ctx context.Context, r *Run, call func(context.Context, Q) (A, error), q Q, take func(A, error)) bool {
	ctx, cancel := r.budget.bound(ctx)
	defer cancel()
	if !r.budget.pauseAt.IsZero() {
		ctx, cancel = context.WithDeadlineCause(ctx, r.budget.pauseAt, errPaused)
		defer cancel()
	}
	if limit := r.opts.DecisionTimeout; limit > 0 {
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	answer, err := call(ctx, q)
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errPaused):
		err = errPaused
	case errors.Is(err, ErrLater):
		return false
	}
	take(answer, err)
	return true
}
