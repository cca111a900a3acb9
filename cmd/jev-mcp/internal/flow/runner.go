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

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Surface is a flow's own page or window.
type Surface interface {
	run.Surface
	Close() error
}

// Runner runs flows.
type Runner struct {
	// Open gives a flow its surface, and Release takes it back.
	Open     func(context.Context, *Flow) (Surface, error)
	Release  func(Surface)
	Choosers choosers.Set
	// Jobs is how many flows run at once.
	Jobs int
	// Out gets a line for each step and check.
	Out     io.Writer
	Verbose bool
	// Trace gets each flow's records in one piece.
	Trace     io.Writer
	OmitState bool
	// Folder takes the plans, unless PlanPath names a file.
	Folder   *files.Folder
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
	surface, err := r.Open(ctx, f)
	if err != nil {
		o.Err = err
		return o
	}
	defer r.Release(surface)

	records, flush := r.traceOutput()
	hidden := redact.New()
	w := trace.NewWriter(records, trace.Options{OmitState: r.OmitState, Redact: hidden.String, Echo: func(record trace.Record) {
		lines.record(record)
		if e, ok := record.(*trace.Episode); ok {
			o.Episodes = append(o.Episodes, *e)
		}
	}})
	results, err := r.runTasks(ctx, f, surface, w, hidden, lines)
	if err == nil {
		o.PlanPath, err = r.savePlan(f, results, lines)
	}
	if o.Err = err; err == nil {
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

func (r *Runner) runTasks(ctx context.Context, f *Flow, s Surface, w *trace.Writer, hidden *redact.Redactor, lines *printer) ([]*run.Result, error) {
	for _, t := range f.tasks {
		for _, secret := range t.opts.Secrets {
			hidden.Add(secret.Name, secret.Value)
		}
	}
	var results []*run.Result
	for i, t := range f.tasks {
		t.opts.Trace, t.opts.Redactor = w, hidden
		lines.printf("goal: %s", hidden.String(cmp.Or(t.Goal, "(a plan)")))
		current, err := run.New(s, t.Task, t.opts)
		if err != nil {
			return nil, err
		}
		result := current.Drive(ctx, r.Choosers.Chooser, r.Choosers.Writer)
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
func (r *Runner) savePlan(f *Flow, results []*run.Result, lines *printer) (path string, err error) {
	// The replay's address is the start's, with any secret hidden.
	file := files.TaskFile{Start: results[0].Replay.URL, Hosts: slices.Clone(f.hosts)}
	decisions := 0
	for i, result := range results {
		if result.Status == run.Verified || result.Status == run.DoneUnverified {
			saved := files.TaskOf(result.Replay)
			saved.Steps = f.tasks[i].steps
			file.Tasks = append(file.Tasks, saved)
			file.Hosts = append(file.Hosts, files.Hosts(result.Visited...)...)
			decisions += result.Decisions
		}
	}
	file.Hosts = slices.Compact(slices.Sorted(slices.Values(file.Hosts)))
	switch path = r.PlanPath; {
	case len(file.Tasks) < len(f.tasks):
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
		if path, err = r.Folder.PlanPath(); err == nil {
			err = files.SaveTasks(path, file)
		}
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
	surface, err := r.Open(ctx, f)
	if err != nil {
		return err
	}
	defer r.Release(surface)
	t := f.tasks[0]
	t.Goal, t.Checks, t.Plan, t.opts.PlanOnly = cmp.Or(t.Goal, NoGoal), nil, nil, false
	current, err := run.New(surface, t.Task, t.opts)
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
