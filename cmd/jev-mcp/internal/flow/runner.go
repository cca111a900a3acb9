package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Runner runs flows.
type Runner struct {
	// Open gives a flow its workspace, and Release takes it back.
	Open     func(context.Context, *Flow) (*app.Workspace, error)
	Release  func(*app.Workspace)
	Choosers choosers.Set
	// Jobs is how many flows run at once.
	Jobs int
	// Out gets a line for each step and check.
	Out     io.Writer
	Verbose bool
	// Trace gets each flow's records in one piece.
	Trace     io.Writer
	OmitState bool
	// PlanPath names the file for the plan. Without it, that goes to the output folder.
	PlanPath string

	mu sync.Mutex // guards Out and Trace
}

// Outcome is how a flow ended.
type Outcome struct {
	Flow *Flow
	// Episodes has the result of each task that ran.
	Episodes []trace.Episode
	// PlanPath is the file that replays the flow, if every task finished.
	PlanPath string
	Elapsed  time.Duration
	// Err is a fault that is not the flow's: no browser, an interrupt, a full disk.
	Err error
}

// Reached reports whether every task passed its checks.
func (o Outcome) Reached() bool {
	return len(o.Episodes) == len(o.Flow.tasks) && !slices.ContainsFunc(o.Episodes, func(e trace.Episode) bool { return !e.Reached })
}

var errInterrupted = errors.New("interrupted")

// Run runs the flows, and returns their outcomes in the same order.
func (r *Runner) Run(ctx context.Context, flows []*Flow) []Outcome {
	outcomes := make([]Outcome, len(flows))
	var group errgroup.Group
	group.SetLimit(r.Jobs)
	for i, f := range flows {
		group.Go(func() error {
			lines := &printer{mu: &r.mu, out: r.Out, verbose: r.Verbose}
			if len(flows) > 1 {
				lines.prefix = "[" + f.Name + "] "
			}
			outcomes[i] = r.runFlow(ctx, f, lines)
			return nil
		})
	}
	_ = group.Wait() // Each flow's error is in its outcome.
	return outcomes
}

func (r *Runner) runFlow(ctx context.Context, f *Flow, lines *printer) (o Outcome) {
	o.Flow = f
	started := time.Now()
	defer func() {
		o.Elapsed = time.Since(started)
		if ctx.Err() != nil {
			o.Err = errInterrupted
		}
	}()
	if ctx.Err() != nil {
		return o
	}
	workspace, err := r.Open(ctx, f)
	if err != nil {
		o.Err = err
		return o
	}
	defer r.Release(workspace)

	records, flush := r.traceOutput()
	w := trace.NewWriter(records, trace.Options{OmitState: r.OmitState, Flow: f.Name, Redact: workspace.Redactor.String, Echo: func(record trace.Record) {
		lines.record(record)
		if e, ok := record.(*trace.Episode); ok {
			o.Episodes = append(o.Episodes, *e)
		}
	}})
	results, err := r.runTasks(ctx, f, workspace, w, lines)
	if err == nil {
		o.PlanPath, err = r.savePlan(f, workspace, results, lines)
	}
	o.Err = err
	if err == nil {
		if err := cmp.Or(w.Err(), flush()); err != nil {
			o.Err = fmt.Errorf("writing the trace: %w", err)
		}
	}
	return o
}

// traceOutput holds a flow's records back while other flows run beside it.
func (r *Runner) traceOutput() (w io.Writer, flush func() error) {
	if r.Jobs == 1 {
		return r.Trace, func() error { return nil }
	}
	held := new(bytes.Buffer)
	return held, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		_, err := held.WriteTo(r.Trace)
		return err
	}
}

func (r *Runner) runTasks(ctx context.Context, f *Flow, workspace *app.Workspace, w *trace.Writer, lines *printer) ([]*run.Result, error) {
	for _, t := range f.tasks {
		for _, secret := range t.opts.Secrets {
			workspace.Redactor.Add(secret.Name, secret.Value)
		}
	}
	var results []*run.Result
	for i, t := range f.tasks {
		t.opts.Trace = w
		if t.opts.SaveScreenshot == nil {
			t.opts.SaveScreenshot, t.opts.AskedScreenshotsOnly = workspace.Folder.SaveScreenshot, true
		}
		untitled := "(a plan)"
		if t.Script != "" {
			untitled = "(a script)"
		}
		lines.printf("goal: %s", workspace.Redactor.String(cmp.Or(t.Goal, untitled)))
		current, err := workspace.NewRun(t.Task, t.opts)
		if err != nil {
			return nil, err
		}
		result := current.Drive(ctx, r.Choosers.Chooser, r.Choosers.Writer)
		current.Close()
		results = append(results, result)
		lines.advice(t, result)
		if left := len(f.tasks) - i - 1; left > 0 && (result.Stopped == "blocked" || ctx.Err() != nil) {
			lines.printf("the remaining tasks (%d) are abandoned", left)
			break
		}
	}
	return results, nil
}

// savePlan writes what a finished flow really did, and returns the path.
func (r *Runner) savePlan(f *Flow, workspace *app.Workspace, results []*run.Result, lines *printer) (path string, err error) {
	file := files.PlanOf(f.hosts, results...)
	file.Login = f.login
	finished, decisions := 0, 0
	for i, result := range results {
		file.Tasks[i].Steps = f.tasks[i].steps
		decisions += result.Decisions
		if result.Status == run.Verified || result.Status == run.DoneUnverified {
			finished++
		}
	}
	path = r.PlanPath
	switch {
	case finished < len(f.tasks):
		if path != "" {
			lines.printf("no plan is saved, as the flow did not finish")
		}
		return "", nil
	case path != "":
		if err := files.SaveTasks(path, file); err != nil {
			return "", fmt.Errorf("--save-plan: %w", err)
		}
	case decisions == 0 && !slices.ContainsFunc(f.tasks, func(t task) bool { return t.Plan == nil }):
		// A plain replay has nothing to add to its file.
		return f.Name, nil
	default:
		path, err = workspace.SavePlan(file)
		if err != nil {
			// Nobody asked for this file, so the verdict stands without it.
			lines.printf("no plan is saved: %v", err)
			return "", nil
		}
	}
	lines.printf("plan: %s", path)
	return path, nil
}

// NoGoal stands in for the goal when DumpState has none to rank by.
const NoGoal = "-"

// DumpState prints what the chooser would be shown at the flow's start.
func (r *Runner) DumpState(ctx context.Context, f *Flow) error {
	workspace, err := r.Open(ctx, f)
	if err != nil {
		return err
	}
	defer r.Release(workspace)
	t := f.tasks[0]
	t.Goal, t.Checks, t.Plan, t.Script, t.opts.PlanOnly = cmp.Or(t.Goal, NoGoal), nil, nil, "", false
	current, err := workspace.NewRun(t.Task, t.opts)
	if err != nil {
		return err
	}
	question, result := current.Advance(ctx)
	if result != nil {
		return fmt.Errorf("no chooser would be asked: %s", result.Message)
	}
	lines := &printer{mu: &r.mu, out: r.Out}
	lines.question(question.Choice)
	return nil
}
