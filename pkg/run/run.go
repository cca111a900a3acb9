package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// The defaults of Options.
const (
	defaultMaxSteps   = 20
	defaultMaxOptions = 255
	defaultWorkBudget = 100 * time.Second
	scriptWorkBudget  = 15 * time.Minute
)

// Run is one task in progress. It is not safe for concurrent use.
type Run struct {
	executor
	task     Task
	opts     Options
	agenda   agenda
	progress guard.Progress
	opened   bool
	// script is nil for a task with none, and once it has ended.
	script *scripted

	// open is the question that awaits an answer, pick the answer that awaits
	// carrying out, and held the pick that awaits approval.
	open       *offer
	pick, held *pick
	// halt is a stop that an answer has caused, and result the stop in force.
	halt   *ending
	result *Result

	// passed holds the options that MORE has passed over.
	passed map[question.Choice]bool
	// dragged is the id of the control that a DRAG has picked up.
	dragged string
	// approval is the one that the last action had, if it had one.
	approval *approval
	// claims counts the DONE answers since the last action that were not believed.
	claims     int
	showChecks bool
	// givenUp is the id of the newest request that a verdict has waited for in vain.
	givenUp int
}

// Question is what a run needs to know next. Exactly one field is set.
type Question struct {
	// Choice is answered with [Run.Answer].
	Choice *policy.Question
	// Text is answered with [Run.Write].
	Text *policy.TextQuestion
}

// New validates a task and returns a run that has done nothing yet.
func New(s Surface, t Task, opts Options) (*Run, error) {
	if err := t.Validate(opts); err != nil {
		return nil, err
	}
	r := newRun(s, t, opts)
	r.agenda = agenda{steps: newSteps("plan step", r.sealed(t.Plan), true), planned: len(t.Plan) > 0 || t.Script != ""}
	if t.Script != "" {
		r.script = &scripted{source: t.Script, mark: newMark()}
	}
	return r, nil
}

func newRun(s Surface, t Task, opts Options) *Run {
	if opts.MaxSteps <= 0 {
		opts.MaxSteps = defaultMaxSteps
	}
	if opts.MaxOptions <= 0 {
		opts.MaxOptions = defaultMaxOptions
	}
	if opts.Redactor == nil {
		opts.Redactor = redact.New()
	}
	r := &Run{task: t, opts: opts, opened: t.URL == ""}
	r.vault = vault.New(t.Values, opts.Secrets, opts.Redactor, &cmp.Or(opts.Memory, new(Memory)).passwords, t.URL)
	r.task.URL = r.vault.Seal(t.URL)
	work := defaultWorkBudget
	if t.Script != "" {
		work = scriptWorkBudget
	}
	r.budget = &budget{work: cmp.Or(opts.WorkBudget, work), maxSteps: opts.MaxSteps}
	r.journal = &journal{
		course:   &course{remembered: remembered{goal: t.Goal}, memory: opts.Memory, reopened: t.URL != ""},
		recorder: &recorder{trace: opts.Trace, onRecord: opts.OnRecord},
		vault:    r.vault, camera: newCamera(s, opts), film: newFilm(s, opts), ledger: newLedger(s), onStep: opts.OnStep, allowed: opts.Allowed,
	}
	r.reader = &reader{Scene: evidence.Scene{Goal: t.Goal, Checks: t.Checks, Vault: r.vault}, surface: s, journal: r.journal}
	r.dryRun, r.wholeNames, r.render = opts.DryRun, opts.WholeNames, rendererOf(opts)
	r.done = func(ctx context.Context, m *move, before *match.Page) {
		r.passed, r.claims, r.dragged, r.approval = nil, 0, "", nil
		r.agenda.credit(ctx, r.reader, m, before)
	}
	return r
}

// PauseAt makes the run stop as Paused rather than begin anything after t. An
// action under way is finished; a wait or a chooser is cut short. The zero time
// is no limit.
func (r *Run) PauseAt(t time.Time) { r.budget.pauseAt = t }

// Advance works until there is a question or a result, and returns one of them.
// It repeats a question until that is answered, and a result until [Run.Resume].
// If ctx ends, the run is interrupted at once.
func (r *Run) Advance(ctx context.Context) (*Question, *Result) {
	if r.result != nil {
		return nil, r.result
	}
	r.budget.startClock()
	r.journal.film.start()
	r.foretell(trace.Intent{}, r.agenda.steps, nil)
	work, cancel := r.budget.bound(ctx)
	defer cancel()
	for {
		q, end := r.next(work)
		if end != nil {
			return nil, r.stop(ctx, end)
		}
		if q != nil {
			r.foretellQuestion(q)
			return q, nil
		}
	}
}

// next takes one turn of the loop. It returns nothing if there is more to do.
func (r *Run) next(ctx context.Context) (*Question, *ending) {
	stayed := r.stayed()
	switch due := r.agenda.due(r.reader); {
	case ctx.Err() != nil:
		return nil, interrupted(ctx, r.stage(), ctx.Err())
	case r.halt != nil:
		return nil, r.halt
	case stayed != nil:
		r.reader.lookAgain(ctx)
		return nil, stayed
	case !r.agenda.vetted:
		r.agenda.vetted = true
		end := r.vetSelectors(ctx, r.agenda.steps)
		if end != nil && r.throwsFor(r.agenda.steps[0], nil, end) {
			return nil, nil
		}
		return nil, end
	case !r.opened && due != nil && due.trouble == nil && catalog.ActionOf(due.Type).SetsUp:
		due.Before = r.task.URL
		return nil, r.doStep(ctx, due)
	case !r.opened:
		r.opened = true
		return nil, r.openURL(ctx, r.task.URL)
	case due != nil:
		return nil, r.doStep(ctx, due)
	case r.script != nil && len(r.agenda.steps) == 0 && r.pick == nil:
		return nil, r.advanceScript(ctx)
	}
	end := r.reader.look(ctx, stageObservation)
	// While the page before asks whether to leave it, no check is about the right page.
	heldBack := end == nil && r.leaving != nil && r.reader.Page.Dialog != nil && r.reader.Page.Dialog.Kind == "beforeunload"
	if end == nil && len(r.agenda.steps) == 0 && r.script == nil && !heldBack {
		end = r.conclude(ctx)
	}
	if end == nil {
		end = r.reader.gate()
	}
	switch {
	case end != nil:
		return nil, end
	case r.pick != nil:
		return r.carryOut(ctx, r.pick)
	}
	return r.ask()
}

// stage names what the run is waiting for between turns.
func (r *Run) stage() string {
	switch {
	case r.pick.needsText():
		return stageText
	case r.open != nil || r.pick != nil || r.halt != nil:
		return stageEvaluation
	}
	return stageObservation
}

// doStep tries a written step.
func (r *Run) doStep(ctx context.Context, s *step) *ending {
	if r.budget.late() && r.pick == nil {
		return paused(false)
	}
	r.foretell(s.intent(r.vault), r.agenda.steps[1:], nil)
	t, end := r.attempt(ctx, s, !catalog.ActionOf(s.Type).Ungated)
	switch {
	case r.throwsFor(s, t, end):
		return nil
	case end != nil:
	case t != nil:
		s.trouble = t
		r.agenda.protectPasswords(r.reader)
	default:
		r.agenda.drop(s)
		r.pick = nil
	}
	return end
}

// ask puts the next question, unless a guard or a budget ends the run first.
func (r *Run) ask() (*Question, *ending) {
	stuck := r.agenda.stuck()
	switch {
	case stuck != nil && (r.opts.PlanOnly || stuck.trouble.final):
		return nil, &ending{status: Blocked, gist: stuck.failure(r.vault), message: stuck.failureWithHint(r.vault)}
	case stuck != nil && stuck.picks >= maxHealingPicks:
		return nil, asking(Blocked, fmt.Sprintf("%s is still not done after %d picks: %s", stuck.describe(r.vault), stuck.picks, stuck.trouble))
	case r.opts.PlanOnly && r.reader.Page.Dialog != nil:
		open := "The " + r.vault.DescribeDialog(r.reader.Page.Dialog) + " is open."
		return nil, &ending{status: Blocked, gist: open, message: open + " Answer it with a dialog action."}
	case r.opts.PlanOnly:
		return nil, &ending{status: Blocked, message: "There is no plan for this goal, and no chooser to ask."}
	case stuck == nil && r.progress.Stalled() != "":
		end := asking(Blocked, r.progress.Stalled())
		end.stopped = "no_progress"
		return nil, end
	}
	if end := r.budget.spent(stuck != nil); end != nil {
		return nil, end
	}
	if r.open == nil || r.open.Page != r.reader.Page {
		r.open = &offer{r.scene().ForChooser(), stuck, time.Now()}
	}
	return &Question{Choice: &r.open.Question}, nil
}

// scene gathers what the next question is made from.
func (r *Run) scene() *question.Scene {
	s := &question.Scene{
		Scene: r.reader.Scene, History: r.journal.history, Last: r.journal.last, Dragged: r.reader.Page.Control(r.dragged), Passed: r.passed, Claimed: r.claims > 0,
		MaxOptions: r.opts.MaxOptions, NoTyping: r.opts.NoTyping, NoReview: r.opts.NoReview, ExtraLines: r.opts.ExtraLines,
	}
	if r.showChecks {
		s.Failing = r.reader.failing()
	}
	if step := r.agenda.stuck(); step != nil {
		s.Stuck = &question.Stuck{Action: step.Action, Label: step.describe(r.vault), Reason: step.trouble.reason, Rivals: step.trouble.rivals}
	}
	return s
}
