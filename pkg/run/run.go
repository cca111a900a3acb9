package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// The defaults of Options.
const (
	defaultMaxSteps   = 20
	defaultMaxOptions = 255
	defaultWorkBudget = 100 * time.Second
)

// Run is one task in progress. It is not safe for concurrent use.
type Run struct {
	surface Surface
	task    Task
	opts    Options
	vault   *vault
	camera  *camera

	// page is the newest reading, and fresh says that nothing has happened since.
	page  *match.Page
	fresh bool
	// first is the first reading, against which text counts as new.
	first *observe.Observation
	// checks are the results for the reading checked.
	checks  []verify.Result
	checked *match.Page
	// cleared is the last reading that had no human check.
	cleared *match.Page

	opened bool
	// steps are the written steps still to do: any that answer a question, then
	// the rest of the opening plan.
	steps []*step
	// planned says that the opening plan has yet to be judged.
	planned bool

	// open is the question that awaits an answer, pick the answer that awaits
	// carrying out, and held the pick that awaits approval.
	open       *offer
	pick, held *pick
	// halt is a stop that an answer has caused, and result the stop in force.
	halt   *ending
	result *Result

	// shown holds the options that MORE has passed over.
	shown map[choice]bool
	// claims counts the DONE answers since the last action that were not believed.
	claims     int
	showChecks bool

	history  []string
	progress progress
	log      logbook

	// picks counts the chooser's actions and evaluations its choices, against the budgets.
	picks, evaluations int
	// worked is the time spent before since, which is zero while the run is stopped.
	worked         time.Duration
	since, pauseAt time.Time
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
	r.steps, r.planned = newSteps("plan step", t.Plan, true), len(t.Plan) > 0
	r.history = recalled(opts.Memory, t)
	return r, nil
}

func newRun(s Surface, t Task, opts Options) *Run {
	if opts.MaxSteps <= 0 {
		opts.MaxSteps = defaultMaxSteps
	}
	if opts.MaxOptions <= 0 {
		opts.MaxOptions = defaultMaxOptions
	}
	if opts.WorkBudget == 0 {
		opts.WorkBudget = defaultWorkBudget
	}
	if opts.Redactor == nil {
		opts.Redactor = redact.New()
	}
	return &Run{surface: s, task: t, opts: opts, vault: newVault(t.Values, opts), camera: newCamera(s, opts)}
}

// PauseAt makes the run stop as Paused rather than begin anything after t. An
// action under way is finished; a wait or a chooser is cut short. The zero time
// is no limit.
func (r *Run) PauseAt(t time.Time) { r.pauseAt = t }

func (r *Run) late() bool { return !r.pauseAt.IsZero() && !time.Now().Before(r.pauseAt) }

// Advance works until there is a question or a result, and returns one of them.
// It repeats a question until that is answered, and a result until [Run.Resume].
// If ctx ends, the run is interrupted at once.
func (r *Run) Advance(ctx context.Context) (*Question, *Result) {
	if r.result != nil {
		return nil, r.result
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	work, cancel := r.budgeted(ctx)
	defer cancel()
	for {
		q, end := r.next(work)
		if end != nil {
			return nil, r.stop(ctx, end)
		}
		if q != nil {
			return q, nil
		}
	}
}

// budgeted returns a context that ends when the run's time is spent.
func (r *Run) budgeted(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.opts.WorkBudget < 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, r.since.Add(r.opts.WorkBudget-r.worked),
		fmt.Errorf("the run's %s of work are spent", r.opts.WorkBudget))
}

// next takes one turn of the loop. It returns nothing if there is more to do.
func (r *Run) next(ctx context.Context) (*Question, *ending) {
	switch {
	case ctx.Err() != nil:
		return nil, interrupted(ctx, r.stage(), ctx.Err())
	case r.halt != nil:
		return nil, r.halt
	case !r.opened:
		return nil, r.openURL(ctx)
	}
	if len(r.steps) > 0 && !r.steps[0].failedOn(r) {
		return nil, r.nextStep(ctx)
	}
	if end := r.look(ctx, stageObservation); end != nil {
		return nil, end
	}
	if len(r.steps) == 0 {
		if end := r.conclude(ctx); end != nil {
			return nil, end
		}
	}
	if end := r.gate(); end != nil {
		return nil, end
	}
	if r.pick != nil {
		return r.carryOut(ctx, r.pick)
	}
	return r.ask()
}

// stage names what the run is waiting for between turns.
func (r *Run) stage() string {
	switch {
	case r.pick != nil && r.pick.needsText():
		return stageText
	case r.open != nil || r.pick != nil || r.halt != nil:
		return stageEvaluation
	}
	return stageObservation
}

func (r *Run) openURL(ctx context.Context) *ending {
	if r.opened = true; r.task.URL == "" {
		return nil
	}
	r.log.visit(r.task.URL)
	outcome, err := r.surface.Act(ctx, action.Action{Type: action.Navigate, URL: r.task.URL})
	r.log.note(outcome.Notes...)
	if err != nil {
		return r.actionFailed(ctx, "Opening "+r.task.URL, r.task.URL, err)
	}
	return nil
}

// look reads the surface, unless nothing has happened since it was last read.
func (r *Run) look(ctx context.Context, stage string) *ending {
	if r.fresh {
		return nil
	}
	obs, err := r.surface.Observe(ctx)
	if err != nil {
		return interrupted(ctx, stage, err)
	}
	r.page, r.fresh, r.open = match.New(obs), true, nil
	r.first = cmp.Or(r.first, obs)
	r.log.visit(obs.URL)
	r.log.note(obs.Events...)
	r.camera.begin(ctx, r.page)
	if obs.Blocked != "" {
		return r.offLimits(obs.Blocked, "A navigation to "+obs.Blocked+" was stopped: it is outside the allowed origins.")
	}
	return nil
}

// passes evaluates the task's checks, once for each reading.
func (r *Run) passes(ctx context.Context) bool {
	if r.checked != r.page {
		r.checks, r.checked = r.evaluate(ctx, r.task.Checks), r.page
	}
	return verify.Passed(r.checks)
}

func (r *Run) evaluate(ctx context.Context, checks []verify.Check) []verify.Result {
	matcher, _ := r.surface.(verify.Matcher)
	return verify.Evaluate(ctx, r.vault.revealChecks(checks), r.page.Observation, matcher)
}

// conclude ends the run if its checks pass, or its plan was all that there was to do.
func (r *Run) conclude(ctx context.Context) *ending {
	planned := r.planned
	r.planned = false
	if planned && len(r.task.Checks) > 0 {
		if end := r.linger(ctx, func() bool { return r.passes(ctx) }); end != nil {
			return end
		}
	}
	switch {
	case r.passes(ctx) && r.log.executed == 0:
		r.opts.Trace.Write(&trace.Verified{Step: 1, URL: r.clean(r.page.URL, maxURL)})
		return &ending{status: Verified, message: "Every check passed with no action taken: the page was already so."}
	case r.passes(ctx):
		return &ending{status: Verified, message: "Every check passed."}
	case ctx.Err() != nil:
		return interrupted(ctx, stageObservation, ctx.Err())
	case planned && len(r.task.Checks) == 0:
		return &ending{status: DoneUnverified, message: "The plan ran to its end. No check was given, so verify the outcome from the evidence."}
	case planned && r.opts.PlanOnly:
		return &ending{status: CheckFailed, message: "The plan ran to its end, but a check fails: " + r.failing()}
	case planned:
		r.showChecks = true
	}
	return nil
}

// gate stops at a human check, which only a person may answer.
func (r *Run) gate() *ending {
	if r.cleared == r.page {
		return nil
	}
	reason, found := guard.HumanCheck(r.page.Observation)
	if !found {
		r.cleared = r.page
		return nil
	}
	r.recordGate()
	return &ending{
		status: NeedsReview, resumable: true,
		message: "Stopped: " + reason + ". Go on once the user has.",
	}
}

// ask puts the next question, unless a guard or a budget ends the run first.
func (r *Run) ask() (*Question, *ending) {
	stuck := r.stuckStep()
	switch {
	case stuck != nil && r.opts.PlanOnly:
		return nil, &ending{status: Blocked, message: stuck.describe(r) + " failed: " + stuck.trouble.String()}
	case stuck != nil && stuck.picks >= maxHealingPicks:
		return nil, &ending{status: Blocked, resumable: true, asks: true, message: fmt.Sprintf(
			"%s is still not done after %d picks: %s", stuck.describe(r), stuck.picks, stuck.trouble)}
	case r.opts.PlanOnly:
		return nil, &ending{status: Blocked, message: "There is no plan for this goal, and no chooser to ask."}
	case stuck == nil && r.progress.stalled() != "":
		return nil, &ending{status: Blocked, stopped: "no_progress", resumable: true, asks: true, message: r.progress.stalled()}
	case stuck == nil && r.picks >= r.opts.MaxSteps:
		return nil, &ending{status: StepLimit, message: fmt.Sprintf("The limit of %d steps was reached.", r.opts.MaxSteps)}
	case r.evaluations >= 2*r.opts.MaxSteps:
		return nil, &ending{status: EvaluationLimit, message: fmt.Sprintf("The limit of %d decisions was reached.", 2*r.opts.MaxSteps)}
	case r.late():
		return nil, paused(true)
	}
	if r.open == nil {
		r.open = r.offerToChooser()
	}
	return &Question{Choice: &r.open.question}, nil
}

// clean returns text from a page or a caller redacted, on one line and within limit bytes.
func (r *Run) clean(s string, limit int) string { return textkit.Line(r.vault.hide(s), limit) }
