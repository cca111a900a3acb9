package run

import (
	"cmp"
	"context"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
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
	// Caveat names a write that failed or has no reply.
	Caveat string
	// Receipts are those of the actions that have one.
	Receipts []Receipt
	// Outputs holds what the actions returned.
	Outputs []Output
	// Pictures are those that screenshot actions took, if [Options.SaveScreenshot] is set.
	Pictures []Picture
	// Page is nil if the surface could not be read.
	Page *Page
}

// Batch does written actions in order, with no chooser, and stops at the first
// that cannot be done or would begin after pauseAt, unless that is zero. The
// error is for a batch that is not valid, none of which has run.
func Batch(ctx context.Context, s Surface, actions []action.Action, opts Options, pauseAt time.Time) (*BatchResult, error) {
	started := time.Now()
	r := newRun(s, Task{}, opts)
	opts.Memory.takeOver(r.journal.recorder)
	defer opts.Memory.handOver(r.journal.recorder)
	result, err := r.Batch(ctx, actions, pauseAt)
	if err != nil {
		return nil, err
	}
	status := cmp.Or(result.Status, DoneUnverified)
	e := &trace.Episode{
		Form: formActions, Status: string(status), Stopped: stoppedWords[status], Message: result.Stopped, Caveat: result.Caveat,
		Failure: (*trace.Failure)(result.Failure), Steps: len(result.Executed), ElapsedMS: time.Since(started).Milliseconds(),
	}
	if result.Page != nil {
		e.FinalURL = result.Page.URL
	}
	r.journal.write(e)
	return result, nil
}

// Batch is [Batch] beside a stopped run. The actions enter the run's history and
// its saved plan, which could not replay without them, but none of its counts.
func (r *Run) Batch(ctx context.Context, actions []action.Action, pauseAt time.Time) (*BatchResult, error) {
	if err := validateSteps("actions", actions, r.task.Values, r.opts); err != nil {
		return nil, err
	}
	// The batch has parts of its own, and shares only the run's course and agenda.
	r.reader.fresh, r.approval = false, nil
	reader := *r.reader
	reader.journal = &journal{
		course: r.journal.course, recorder: r.journal.recorder, vault: r.vault, isBatch: true, film: r.journal.film, ledger: newLedger(reader.surface),
		camera: newCamera(reader.surface, Options{SaveScreenshot: r.opts.SaveScreenshot, AskedScreenshotsOnly: true}),
	}
	reader.journal.film.start()
	e := &executor{vault: r.vault, reader: &reader, journal: reader.journal, budget: &budget{pauseAt: pauseAt}, dryRun: r.dryRun, wholeNames: r.wholeNames, render: r.render}
	tookHeld := false
	e.done = func(ctx context.Context, m *move, before *match.Page) {
		tookHeld = tookHeld || r.held.isDoneBy(m)
		r.agenda.credit(ctx, &reader, m, before)
	}

	result := &BatchResult{Executed: []action.Kind{}}
	steps := newSteps("action", r.sealed(actions), false)
	end := e.vetSelectors(ctx, steps)
	for i, s := range steps {
		if end == nil {
			e.foretellBatch(steps[i:])
			end = e.batchStep(ctx, s, i == 0)
		}
		if e.journal.executed > i {
			result.Executed = append(result.Executed, s.Type)
		}
		if end != nil {
			result.Status = end.status
			result.Stopped, result.Failure = end.words(r.vault)
			reader.lookAgain(ctx)
			e.skip(steps[len(result.Executed):], result.Stopped)
			break
		}
	}
	if end == nil && len(actions) > 0 && actions[len(actions)-1].Type == action.Navigate {
		e.awaitContent(ctx) // Every action was done, and the notes tell of a page that is not ready.
	}
	result.Caveat, result.Receipts = writesCaveat(e.journal.ledger.Caused(), r.vault), e.journal.ledger.receipts(r.vault, reader.Page)
	result.Page, result.Notes = reader.summary(), e.journal.remarks(reader.Page)
	result.Outputs, result.Pictures = e.journal.outputs, e.journal.camera.asked
	e.journal.rest()
	if tookHeld || reader.fresh && r.held.hasLapsed(reader.Page) {
		e.journal.write(&trace.Evidence{Lapsed: true})
	}
	e.foretellBatch(nil)
	return result, nil
}

// foretellBatch tells a live view of a batch's next step and those after it, or that it has ended.
func (e *executor) foretellBatch(steps []*step) {
	o := &trace.Outlook{Form: formActions}
	if len(steps) > 0 {
		o.Now, o.Ahead = steps[0].intent(e.vault), intentsOf(steps[1:], e.vault)
	}
	e.journal.tell(o)
}

// skip records the steps that a batch leaves undone. It stopped at the first, for a reason.
func (e *executor) skip(steps []*step, why string) {
	for _, s := range steps {
		if s.missed == "" {
			e.journal.notDone(s, statusSkipped, why)
		}
		why = ""
	}
}

func (e *executor) batchStep(ctx context.Context, s *step, first bool) *ending {
	if e.budget.late() && !first {
		return &ending{status: Paused, message: s.describe(e.vault) + " and any after it did not run: the call's time ran out."}
	}
	t, end := e.attempt(ctx, s, (s.Target != "" || s.Type == action.Evaluate) && !catalog.ActionOf(s.Type).Inert)
	switch {
	case t != nil:
		return &ending{status: Blocked, message: s.describe(e.vault) + " was not done: " + t.String()}
	case end != nil && end.status == Paused:
		end.message = s.describe(e.vault) + " was cut short, and any after it did not run: the call's time ran out."
	case end != nil && end.status == NeedsReview:
		end.message = s.describe(e.vault) + " was refused. " + end.message
	}
	return end
}
