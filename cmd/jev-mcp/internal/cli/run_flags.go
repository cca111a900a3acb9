package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
)

const (
	surfaceBrowser = "browser"
	surfaceDesktop = "desktop"

	maxJobs          = 64
	maxSettleSeconds = 600
	// standingOptions are WAIT, MORE, DONE, BLOCKED and REVIEW.
	standingOptions = 5
)

// runFlags are the flags of the run command.
type runFlags struct {
	set      *pflag.FlagSet
	provider *providerFlags

	start, login, script                        string
	goals, checks, files, hosts, extraLines     []string
	steps, stepsCap, maxCandidates, jobs        int
	floor, settle                               float64
	allowTyping, dryRun, noSafety, noReview     bool
	trace, report, junit, savePlan, shard       string
	noState, dumpState, keepOpen, json, verbose bool
	surface, chrome, profileDir, downloadDir    string
	headless                                    bool
	app, aumid, driver                          string
	attachPID                                   int
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	s := cmd.Flags()
	s.SortFlags = false
	f := &runFlags{set: s}
	s.StringVar(&f.start, "start", "", "`URL` to open first; replaces a task file's start")
	s.StringVar(&f.login, "login", "", "`name` of a saved login to start from; replaces a task file's login")
	s.StringArrayVar(&f.goals, "goal", nil, "a `goal` in plain words (repeatable)")
	s.StringArrayVar(&f.checks, "verify", nil, "a `check` for every --goal, such as text-contains:Saved (repeatable)")
	s.StringArrayVar(&f.files, "task-file", nil, "a task `file` or saved plan (repeatable)")
	s.StringVar(&f.script, "script", "", "a JavaScript `file` that gives the steps")
	s.StringVar(&f.savePlan, "save-plan", "", "`file` for the plan of a finished run")

	s.IntVar(&f.steps, "steps", 4, "the most chooser steps for a task that names no number")
	s.IntVar(&f.stepsCap, "max-steps-cap", 12, "the most chooser steps for any task")
	s.Float64Var(&f.floor, "confidence-floor", 0, "stop at a pick whose confidence is under this, from 0 to 1")
	s.IntVar(&f.maxCandidates, "max-candidates", 200, "the most actions offered in one question")
	s.StringArrayVar(&f.extraLines, "extra-line", nil, "a `line` to add to what the chooser is shown (repeatable)")
	f.provider = addProviderFlags(cmd)

	s.StringArrayVar(&f.hosts, "allow-host", nil, "a `host` that may be opened, with its subdomains (repeatable; default: the start's)")
	s.BoolVar(&f.allowTyping, "allow-typing", false, "let the chooser type; a plan's steps always do")
	s.BoolVar(&f.noReview, "no-review", false, "let the chooser pay, send, delete and so on")
	s.BoolVar(&f.noSafety, "no-safety", false, "lift the hosts and --max-steps-cap")
	s.BoolVar(&f.dryRun, "dry-run", false, "show the first action and do not take it")

	s.BoolVar(&f.json, "json", false, "print the result as JSON, and the live lines on standard error")
	s.BoolVar(&f.verbose, "verbose", false, "say more about each step")
	s.StringVar(&f.trace, "trace", "", "`file` for the JSONL trace")
	s.StringVar(&f.report, "report", "", "`file` for the HTML report")
	s.StringVar(&f.junit, "junit", "", "`file` for the JUnit XML")
	s.BoolVar(&f.noState, "no-verbatim-state", false, "keep what the chooser was shown, and screenshots, out of the trace")
	s.BoolVar(&f.dumpState, "dump-state", false, "print what the chooser would be shown at the start, and stop")

	s.IntVar(&f.jobs, "jobs", 1, "how many task files run at once")
	s.StringVar(&f.shard, "shard", "", "run only part `I/N` of the task files, as in 2/4")

	s.StringVar(&f.surface, "surface", surfaceBrowser, "browser or desktop")
	s.StringVar(&f.chrome, "chrome", "", "the browser's `path`")
	s.BoolVar(&f.headless, "headless", true, "--headless=false shows a window")
	s.StringVar(&f.profileDir, "profile-dir", "", "`folder` for a browser profile that lasts between runs")
	s.StringVar(&f.downloadDir, "download-dir", "", "`folder` for the downloads of any origin; without it, only those of devOrigins are saved")
	s.Float64Var(&f.settle, "settle", 0, "`seconds` to pause once the start page or application is open")
	s.BoolVar(&f.keepOpen, "keep-open", false, "after the run, wait until interrupted")
	s.StringVar(&f.app, "app", "", "desktop: the `command` that starts the application; on Windows and macOS, its name")
	s.StringVar(&f.aumid, "aumid", "", "desktop: the application's `id`: an AUMID on Windows, a bundle id on macOS")
	s.IntVar(&f.attachPID, "attach-pid", 0, "desktop: the process `id` of a running application")
	s.StringVar(&f.driver, "driver", "", "desktop: cua-driver's `path`; on Linux, use it in place of AT-SPI")
	return f
}

// given returns the first of the flags that was typed, or "".
func (f *runFlags) given(names ...string) string {
	if i := slices.IndexFunc(names, f.set.Changed); i >= 0 {
		return "--" + names[i]
	}
	return ""
}

func (f *runFlags) check() error {
	switch {
	case f.stepsCap < 1:
		return errors.New("--max-steps-cap must be at least 1")
	case f.maxCandidates < 1:
		return errors.New("--max-candidates must be at least 1")
	case f.jobs < 1 || f.jobs > maxJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	}
	return errors.Join(checkRange("confidence-floor", f.floor, 1), checkRange("settle", f.settle, maxSettleSeconds), f.checkSurface())
}

func (f *runFlags) checkSurface() error {
	switch f.surface {
	case surfaceBrowser:
		if flag := f.given("app", "aumid", "attach-pid", "driver"); flag != "" {
			return fmt.Errorf("%s needs --surface desktop", flag)
		}
	case surfaceDesktop:
		if f.attachPID != 0 {
			f.app, f.aumid = "", "" // As in jev-browser-pilot.
		} else if f.app == "" && f.aumid == "" {
			return errors.New("--surface desktop needs either --app or --attach-pid; --aumid can stand for --app")
		}
		if f.jobs > 1 {
			return errors.New("--jobs needs --surface browser")
		}
	default:
		return fmt.Errorf("--surface must be browser or desktop, not %q", f.surface)
	}
	return nil
}

// window holds the flags' part of a desktop run's options, but for the command.
func (f *runFlags) window() desktop.Options {
	return desktop.Options{AppID: f.aumid, PID: f.attachPID, Driver: f.driver}
}

// takesPictures reports whether the surface has screenshots.
func (f *runFlags) takesPictures() bool {
	return f.surface == surfaceBrowser || f.window().UsesDriver()
}

// override lets the flags beat the settings.
func (f *runFlags) override(s *config.Settings) {
	if f.chrome != "" {
		s.Browser.Path, s.Browser.CDPURL = f.chrome, ""
	}
	if f.set.Changed("headless") {
		s.Headless = f.headless
	}
	s.Review = s.Review && !f.noReview
}

// taskFiles returns the paths of this shard's task files. It expands patterns,
// for shells that do not.
func (f *runFlags) taskFiles() ([]string, error) {
	var paths []string
	for _, name := range f.files {
		matches := []string{name}
		if _, err := os.Stat(name); err != nil {
			if found, _ := filepath.Glob(name); len(found) > 0 {
				matches = found
			}
		}
		paths = append(paths, matches...)
	}
	if flag := f.given("save-plan", "keep-open", "dump-state", "profile-dir"); flag != "" && len(paths) > 1 {
		return nil, fmt.Errorf("%s takes one task file, not %d", flag, len(paths))
	}
	if f.script != "" && (len(paths) > 0 || len(f.goals) > 1) {
		return nil, errors.New("--script is one task, so it takes no task file and one --goal at most")
	}
	if err := f.checkOutputs(paths); err != nil || f.shard == "" {
		return paths, err
	}
	first, second, _ := strings.Cut(f.shard, "/")
	index, err1 := strconv.Atoi(first)
	total, err2 := strconv.Atoi(second)
	if err1 != nil || err2 != nil || index < 1 || index > total {
		return nil, fmt.Errorf("--shard must be I/N with I from 1 to N, not %q", f.shard)
	}
	if len(paths) == 0 {
		return nil, errors.New("--shard needs task files")
	}
	// Every machine must deal alike, in whatever order its shell lists files.
	slices.Sort(paths)
	var mine []string
	for i, path := range paths {
		if i%total == index-1 {
			mine = append(mine, path)
		}
	}
	return mine, nil
}

// checkOutputs refuses an output that would overwrite a task file or another
// output, or cannot be written. Only --save-plan may replace its own task file.
func (f *runFlags) checkOutputs(taken []string) error {
	taken = slices.Clone(taken)
	for i, name := range []string{"save-plan", "trace", "report", "junit"} {
		path := f.set.Lookup(name).Value.String()
		if path == "" {
			continue
		}
		isTaken := i > 0 && slices.ContainsFunc(taken, func(other string) bool { return sameFile(path, other) })
		if isTaken || f.script != "" && sameFile(path, f.script) {
			return fmt.Errorf("--%s would overwrite %s, which this run also uses", name, path)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("--%s: %s is a folder", name, path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
		taken = append(taken, path)
	}
	return nil
}
