package run

import (
	"context"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// BatchResult says what a batch did. All its text is redacted.
type BatchResult struct {
	// Executed lists the actions that ran, from the first on.
	Executed []action.Kind
	// Stopped says why the rest did not run, and is empty if all did.
	Stopped string
	// Status is empty if all ran. Otherwise it is Blocked, CheckFailed,
	// NeedsReview, Paused or Interrupted.
	Status  Status
	Failure *Failure
	Notes   []string
	// Page is nil if the surface could not be read.
	Page *Page
}

// Batch does written actions in order, with no chooser, and stops at the first
// that cannot be done or would begin after pauseAt, unless that is zero. The
// error is for a batch that is not valid, none of which has run.
func Batch(ctx context.Context, s Surface, actions []action.Action, opts Options, pauseAt time.Time) (*BatchResult, error) {
	return newRun(s, Task{}, opts).Batch(ctx, actions, pauseAt)
}

// Batch is [Batch] beside a stopped run. The actions enter the run's history and
// its saved plan, which could not replay without them, but none of its counts.
func (r *Run) Batch(ctx context.Context, actions []action.Action, pauseAt time.Time) (*BatchResult, error) {
	if err := validateSteps("actions", actions, r.task.Values, r.opts); err != nil {
		return nil, err
	}
	// The batch works on a copy, from which the run keeps only what was done.
	b := *r
	b.opts.Trace, b.opts.OnStep, b.camera = nil, nil, &camera{}
	b.fresh, b.pauseAt, b.log.notes, b.log.records = false, pauseAt, nil, nil
	defer func() {
		r.steps, r.history, r.fresh = b.steps, b.history, false
		r.log.done, r.log.visited = b.log.done, b.log.visited
	}()

	result := &BatchResult{Executed: []action.Kind{}}
	for i, s := range newSteps("action", actions, false) {
		end := b.batchStep(ctx, s, i == 0)
		if b.log.executed > r.log.executed+i {
			result.Executed = append(result.Executed, s.Type)
		}
		if end != nil {
			result.Status, result.Stopped, result.Failure = end.status, b.clean(end.message, maxMessage), b.cleanFailure(end.failure)
			b.lookAgain(ctx)
			break
		}
	}
	result.Page, result.Notes = b.evidence(), b.notes()
	return result, nil
}

func (r *Run) batchStep(ctx context.Context, s *step, first bool) *ending {
	if r.late() && !first {
		return &ending{status: Paused, message: s.describe(r) + " and any after it did not run: the call's time ran out."}
	}
	t, end := r.attempt(ctx, s, s.Target != "")
	switch {
	case t != nil:
		return &ending{status: Blocked, message: s.describe(r) + " was not done: " + t.String()}
	case end != nil && end.status == Paused:
		end.message = s.describe(r) + " was cut short, and any after it did not run: the call's time ran out."
	case end != nil && end.status == NeedsReview:
		end.message = s.describe(r) + " was refused. " + end.message
	}
	return end
}
