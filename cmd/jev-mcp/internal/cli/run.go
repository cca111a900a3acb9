package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/flow"
	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func init() { register(newRunCommand) }

func newRunCommand(a *process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] [TASK-FILE...]",
		Short: "Reach goals, or replay saved plans, and check the result",
		Long: "Reach goals, or replay saved plans, and check the result.\n" +
			"Exits 0 if every task passed its checks, 1 if not, and 2 for bad input, a missing key or browser, or an interrupt.",
		Example: `  jev-mcp run --start http://localhost:3000 --goal "Open the pricing page" --verify url-contains:/pricing --save-plan pricing.json
  jev-mcp run --task-file pricing.json
  jev-mcp run --jobs 4 --junit results.xml flows/*.json`,
	}
	c := &runCommand{process: a, flags: addRunFlags(cmd)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && len(c.flags.goals) > 0 {
			return fmt.Errorf("unexpected argument %q: put a goal in quotes, and write a switch as --headless=false", args[0])
		}
		c.flags.files = append(c.flags.files, args...)
		return c.run(cmd.Context())
	}
	return cmd
}

// runCommand is one use of the run command.
type runCommand struct {
	process  *process
	flags    *runFlags
	settings config.Settings
	folder   *files.Folder
	runner   flow.Runner
	// tracePath is --trace, or a file in the output folder for --report.
	tracePath string
}

func (c *runCommand) run(ctx context.Context) (err error) {
	f := c.flags
	if err := f.check(); err != nil {
		return err
	}
	if c.settings, err = c.process.settings(); err != nil {
		return err
	}
	f.override(&c.settings)
	c.folder = files.NewFolder(c.settings.OutputDir)
	defer func() { _ = c.folder.Close() }()
	flows, err := c.flows()
	if err != nil {
		return err
	}

	c.runner = flow.Runner{
		Jobs: f.jobs, Out: c.process.stdout, Verbose: f.verbose, Trace: io.Discard, OmitState: f.noState,
		PlanPath: f.savePlan,
	}
	if f.json {
		c.runner.Out = c.process.stderr
	}
	defer f.provider.close()
	if !f.dumpState && slices.ContainsFunc(flows, (*flow.Flow).NeedsChooser) {
		if c.runner.Choosers, err = f.provider.choosers(c.process, c.settings); err != nil {
			return err
		}
	}
	spaces := &workspaces{process: c.process, flags: f, settings: c.settings, folder: c.folder, browsers: app.NewBrowsers(), shared: len(flows) > 1}
	defer spaces.close()
	if len(flows) > 0 {
		if err := spaces.prepare(ctx); err != nil {
			return err
		}
	}
	c.runner.Open, c.runner.Release = spaces.open, spaces.release
	if f.dumpState && len(flows) > 0 {
		return c.runner.DumpState(ctx, flows[0])
	}
	err = c.runFlows(ctx, flows)
	if spaces.kept != nil && ctx.Err() == nil {
		fmt.Fprintln(c.process.stderr, "--keep-open: press Ctrl-C to close")
		<-ctx.Done()
	}
	return err
}

// flows reads and checks what is to be run.
func (c *runCommand) flows() ([]*flow.Flow, error) {
	f := c.flags
	paths, err := f.taskFiles()
	if err != nil {
		return nil, err
	}
	opts := c.flowOptions()
	if f.script != "" {
		return c.scriptFlow(opts)
	}
	if len(f.files) == 0 {
		return c.goalFlow(opts)
	}
	if flag := f.given("goal", "verify"); flag != "" {
		c.process.warn(flag + " is ignored, as there is a task file")
	}
	var flows []*flow.Flow
	var faults []error
	for _, path := range paths {
		file, warnings, err := files.LoadTasks(path)
		c.process.warn(warnings...)
		var ready *flow.Flow
		if err == nil {
			ready, err = flow.Prepare(path, file, opts)
		}
		flows, faults = append(flows, ready), append(faults, err)
	}
	return flows, errors.Join(faults...)
}

func (c *runCommand) scriptFlow(opts flow.Options) ([]*flow.Flow, error) {
	f := c.flags
	if !c.settings.Scripts {
		return nil, config.ErrNoScripts
	}
	source, err := input.ReadText(f.script)
	if err != nil {
		return nil, fmt.Errorf("--script: %w", err)
	}
	task := files.Task{Goal: cmp.Or(f.goals...), Verify: f.checks, Script: source}
	ready, err := flow.Prepare("", &files.TaskFile{Tasks: []files.Task{task}}, opts)
	return []*flow.Flow{ready}, err
}

func (c *runCommand) goalFlow(opts flow.Options) ([]*flow.Flow, error) {
	goals := c.flags.goals
	if len(goals) == 0 && !c.flags.dumpState {
		return nil, errors.New("nothing to do: pass --goal, --script or --task-file")
	}
	if len(goals) == 0 {
		goals = []string{flow.NoGoal}
	}
	var file files.TaskFile
	for _, goal := range goals {
		file.Tasks = append(file.Tasks, files.Task{Goal: goal, Verify: c.flags.checks})
	}
	ready, err := flow.Prepare("", &file, opts)
	return []*flow.Flow{ready}, err
}

func (c *runCommand) flowOptions() flow.Options {
	f := c.flags
	opts := flow.Options{
		Settings: c.settings, Getenv: c.process.getenv, Start: f.start, Login: f.login, Hosts: f.hosts,
		Steps: f.steps, StepsCap: f.stepsCap, NoSafety: f.noSafety,
		Heal: f.provider.typed(), Desktop: f.surface == surfaceDesktop,
		Run: run.Options{
			MaxOptions: f.maxCandidates + standingOptions, ConfidenceFloor: f.floor, ExtraLines: f.extraLines,
			WorkBudget: -1, DecisionTimeout: f.provider.timeout(),
			NoReview: !c.settings.Review, NoTyping: !f.allowTyping, DryRun: f.dryRun, AllowFiles: true,
		},
	}
	if (f.trace != "" || f.report != "") && !f.noState && f.takesPictures() {
		opts.Run.SaveScreenshot, opts.Run.StepScreenshots = c.folder.SaveScreenshot, true
		if c.settings.StepPictures {
			opts.Run.SaveFrame = c.folder.SaveFrame
		}
	}
	return opts
}

// runFlows runs the flows, writes what was asked for, and gives the verdict.
func (c *runCommand) runFlows(ctx context.Context, flows []*flow.Flow) (err error) {
	if c.tracePath = c.flags.trace; c.tracePath == "" && c.flags.report != "" {
		if c.tracePath, err = c.folder.TracePath(); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	if c.tracePath != "" {
		file, err := os.OpenFile(c.tracePath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return fmt.Errorf("--trace: %w", err)
		}
		defer func() { _ = file.Close() }()
		c.runner.Trace = file
	}
	outcomes := c.runner.Run(ctx, flows)

	var faults []error
	reached := 0
	for _, o := range outcomes {
		if o.Reached() {
			reached++
		}
		if o.Err != nil && !slices.ContainsFunc(faults, func(err error) bool { return err.Error() == o.Err.Error() }) {
			faults = append(faults, o.Err)
		}
	}
	if len(outcomes) != 1 {
		for _, o := range outcomes {
			if !o.Reached() {
				fmt.Fprintln(c.runner.Out, "not reached:", o.Flow.Name)
			}
		}
		fmt.Fprintf(c.runner.Out, "%d of %d task files reached\n", reached, len(outcomes))
	}
	faults = append(faults, c.writeJUnit(outcomes), c.writeReport(), c.printResult(outcomes))
	if err := errors.Join(faults...); err != nil || reached == len(outcomes) {
		return err
	}
	return exitFailed
}

func (c *runCommand) writeJUnit(outcomes []flow.Outcome) error {
	if c.flags.junit == "" {
		return nil
	}
	data, err := flow.JUnit(outcomes)
	if err != nil {
		return err
	}
	return writeOutput(c.flags.junit, data)
}

func (c *runCommand) writeReport() error {
	if c.flags.report == "" {
		return nil
	}
	t, err := trace.ReadFile(c.tracePath)
	if err == nil {
		err = writeReport(t, c.flags.report, defaultReportTitle)
	}
	if err == nil {
		fmt.Fprintln(c.runner.Out, "report:", c.flags.report)
	}
	return err
}

// printResult prints the result for --json.
func (c *runCommand) printResult(outcomes []flow.Outcome) error {
	if !c.flags.json {
		return nil
	}
	type task struct {
		trace.Episode
		File     string `json:"file,omitempty"`
		PlanPath string `json:"planPath,omitempty"`
	}
	result := struct {
		Version  string  `json:"version"`
		Surface  string  `json:"surface"`
		Provider string  `json:"provider"`
		Model    *string `json:"model"`
		Tasks    []task  `json:"tasks"`
	}{Version: app.Version, Surface: c.flags.surface, Provider: cmp.Or(c.runner.Choosers.Provider, "none"), Tasks: []task{}}
	if model := c.runner.Choosers.Model; model != "" {
		result.Model = &model
	}
	for _, o := range outcomes {
		for _, e := range o.Episodes {
			e.Header, e.Type, e.Flow, e.StepsDetail = trace.Header{}, "", "", nil
			e.Provider, e.Model = cmp.Or(e.Provider, result.Provider), cmp.Or(e.Model, result.Model)
			result.Tasks = append(result.Tasks, task{e, o.Flow.Name, o.PlanPath})
		}
	}
	return c.process.printJSON(result)
}
