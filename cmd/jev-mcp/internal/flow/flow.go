// Package flow runs task files from the command line. A flow is one file's
// tasks, chained on one page.
package flow

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Options are what the command line says about every flow.
type Options struct {
	Settings config.Settings
	Getenv   func(string) string
	// Start, Login and Hosts replace a file's own.
	Start, Login string
	Hosts        []string
	// Steps is for a task that names none, and StepsCap limits every task.
	Steps, StepsCap int
	// NoSafety lifts the hosts and StepsCap.
	NoSafety bool
	// Heal gives tasks that have a plan the chooser too.
	Heal    bool
	Desktop bool
	// Run is the base of each task's options.
	Run run.Options
}

// Flow is checked and ready to run.
type Flow struct {
	// Name is the task file's path, or empty for goals given as flags.
	Name string
	// Origins are where the browser may navigate. Nil is anywhere.
	Origins []string
	// Files reports that it may open local files.
	Files bool
	// LoginPath is the file of the login that it starts from, if any.
	LoginPath string

	start, login string
	hosts        []string
	tasks        []task
}

type task struct {
	run.Task
	opts run.Options
	// steps is as the file had it.
	steps *int
}

// Prepare checks all that can be checked with no browser.
func Prepare(name string, file *files.TaskFile, opts Options) (*Flow, error) {
	f := &Flow{Name: name, start: strings.TrimSpace(cmp.Or(opts.Start, file.Start))}
	if f.start == "about:blank" {
		f.start = ""
	}
	if err := f.declareHosts(file, opts); err != nil {
		return nil, f.placed("", err)
	}
	if f.login = cmp.Or(opts.Login, file.Login); f.login != "" {
		var err error
		if f.LoginPath, err = config.LoginPath(f.login); err != nil {
			return nil, f.placed("", fmt.Errorf("login: %w", err))
		}
	}
	for i, stored := range file.Tasks {
		if err := f.addTask(stored, file.Start, opts); err != nil {
			return nil, f.placed(fmt.Sprintf("tasks[%d]: ", i), err)
		}
	}
	return f, nil
}

// placed says where in a task file a fault is. Flags have no place.
func (f *Flow) placed(place string, err error) error {
	if f.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %s%w", f.Name, place, err)
}

// NeedsChooser reports whether a task has no plan to run by.
func (f *Flow) NeedsChooser() bool {
	return slices.ContainsFunc(f.tasks, func(t task) bool { return !t.opts.PlanOnly })
}

func (f *Flow) declareHosts(file *files.TaskFile, opts Options) error {
	if opts.Desktop {
		if f.start != "" {
			return errors.New("a desktop window has no address to start at")
		}
		return nil
	}
	if err := checkStart(f.start); err != nil {
		return err
	}
	hosts := opts.Hosts
	switch {
	case len(hosts) > 0:
	case opts.Start != "" || len(file.Hosts) == 0:
		hosts = append(files.Hosts(f.start), file.Hosts...)
	default:
		hosts = file.Hosts
	}
	for _, host := range hosts {
		f.hosts = append(f.hosts, strings.ToLower(strings.TrimSpace(host)))
	}
	f.hosts = slices.Compact(slices.Sorted(slices.Values(f.hosts)))
	f.Files = opts.NoSafety || slices.Contains(f.hosts, "file")

	patterns := []string{"*"}
	if !opts.NoSafety {
		if len(f.hosts) == 0 {
			return errors.New("no hosts are declared: pass --start or --allow-host")
		}
		patterns = hostPatterns(f.hosts)
	}
	declared, err := origin.Parse(patterns)
	if err != nil {
		return fmt.Errorf("hosts: %w", err)
	}
	if !f.admits(declared, f.start) {
		return fmt.Errorf("the start address %s is outside the allowed hosts (%s)", origin.WithoutLogin(f.start), strings.Join(f.hosts, ", "))
	}
	f.Origins = patterns
	// --allow-host is a flag, so it beats the settings. Other hosts stay within them.
	if opts.Settings.AllowedOrigins == nil || len(opts.Hosts) > 0 && !opts.NoSafety {
		return nil
	}
	allowed, err := origin.Parse(opts.Settings.AllowedOrigins)
	if err == nil && !f.admits(allowed, f.start) {
		err = fmt.Errorf("the start address %s is outside allowedOrigins in %s; add it there, or pass --allow-host", origin.WithoutLogin(f.start), opts.Settings.Path)
	}
	if err == nil {
		f.Origins = origin.Intersect(declared, allowed)
	}
	return err
}

func (f *Flow) admits(set *origin.Set, address string) bool {
	return address == "" || set.Allows(address) || f.Files && strings.HasPrefix(strings.ToLower(address), "file:")
}

func hostPatterns(hosts []string) []string {
	patterns := []string{}
	for _, host := range hosts {
		if host != "file" {
			patterns = append(patterns, origin.HostPatterns(host)...)
		}
	}
	return patterns
}

func checkStart(start string) error {
	if origin.HasBrokenLogin(start) {
		return errors.New("the start " + origin.BrokenLogin)
	}
	start = origin.WithoutLogin(start)
	u, err := url.Parse(start)
	if start == "" || err == nil && (u.Scheme == "file" || strings.HasPrefix(u.Scheme, "http") && origin.Of(start) != "") {
		return nil
	}
	return fmt.Errorf("the start address %q must be a full http://, https:// or file:// address", start)
}

func (f *Flow) addTask(stored files.Task, storedStart string, opts Options) (err error) {
	t := task{Task: run.Task{Goal: stored.Goal, Values: stored.Values, Script: stored.Script}, opts: opts.Run, steps: stored.Steps}
	if t.Checks, err = verify.ParseLenient(stored.Verify...); err != nil {
		return err
	}
	if len(f.tasks) == 0 {
		t.URL = f.start
	}
	t.Plan = rebase(stored.Plan, storedStart, f.start)
	if opts.Desktop {
		if err := checkDesktop(t.Task); err != nil {
			return err
		}
	}
	t.opts.Allowed = f.hosts
	t.opts.PlanOnly = (stored.Plan != nil || stored.Script != "") && !opts.Heal
	t.opts.WholeNames = stored.Script == ""
	t.opts.MaxSteps = max(*cmp.Or(stored.Steps, &opts.Steps), 1)
	if !opts.NoSafety {
		t.opts.MaxSteps = min(t.opts.MaxSteps, opts.StepsCap)
	}
	if t.opts.Secrets, err = f.secrets(t.Task, opts); err != nil {
		return err
	}
	f.tasks = append(f.tasks, t)
	return t.Validate(t.opts)
}

// rebase moves a plan's addresses along with its start, so that a plan saved on
// one server and started on another does not wander back and test the first.
func rebase(plan []action.Action, from, to string) []action.Action {
	from, to = origin.Of(from), origin.Of(to)
	if from == "" || to == "" || from == to {
		return plan
	}
	plan = slices.Clone(plan)
	for i, step := range plan {
		if rest, ok := strings.CutPrefix(origin.WithoutLogin(step.URL), from); ok && origin.Of(step.URL) == from {
			plan[i].URL = to + rest
		}
	}
	return plan
}

func checkDesktop(t run.Task) error {
	checks := t.Checks
	for _, step := range t.Plan {
		if step.Check != "" {
			// Validate reports one that does not parse.
			waited, _ := verify.Parse(step.Check)
			checks = slices.Concat(checks, waited)
		}
	}
	for _, check := range checks {
		if catalog.CheckOf(check.Kind()).Browser {
			return fmt.Errorf("check %q: a desktop window has no URL, selectors or requests; use text-contains or field", check)
		}
	}
	return nil
}
