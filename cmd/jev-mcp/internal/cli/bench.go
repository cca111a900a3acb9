package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/bench"
)

func init() { register(newBenchCommand) }

type benchCommand struct {
	*process
	provider                *providerFlags
	fixtures, out, markdown string
	specs                   []string
	options                 bench.Options
	verbose                 bool
}

func newBenchCommand(a *process) *cobra.Command {
	b := &benchCommand{process: a}
	cmd := &cobra.Command{
		Use:     "bench",
		Short:   "Score choosers on frozen states",
		Long:    "Score choosers on frozen states, with no browser. The exit code is 0 whatever the score.",
		Example: "  jev-mcp bench --fixtures testdata/bench/sites.json --chooser jev --chooser openai:qwen3",
		Args:    cobra.NoArgs,
		RunE:    b.run,
	}
	b.provider = addModelFlags(cmd)
	f := cmd.Flags()
	_ = f.MarkDeprecated("model", "bench ignores it; use --chooser KIND:MODEL") // the flag exists
	f.StringVar(&b.fixtures, "fixtures", "", "the `file` of cases (required)")
	f.StringArrayVar(&b.specs, "chooser", []string{"mock"}, "a chooser as `KIND[:MODEL]`, where KIND is jev, openai, mock or scripted; repeatable")
	f.IntVar(&b.options.Repeats, "repeats", 1, "how many times to ask each case")
	f.Float64Var(&b.options.Floor, "floor", 0, "escalate a pick whose `confidence` is lower, which is a miss")
	f.StringVar(&b.out, "out", "", "write every result to this JSON `file`")
	f.StringVar(&b.markdown, "markdown", "", "write every result to this Markdown `file`")
	f.BoolVar(&b.verbose, "verbose", false, "print each result as it comes")
	_ = cmd.MarkFlagRequired("fixtures") // the flag exists
	return cmd
}

func (b *benchCommand) run(cmd *cobra.Command, _ []string) error {
	if err := checkRange("floor", b.options.Floor, 1); err != nil {
		return err
	}
	if n := b.options.Repeats; n < 1 || n > 1000 {
		return fmt.Errorf("--repeats must be from 1 to 1000, not %d", n)
	}
	cases, warnings, err := bench.Load(b.fixtures)
	b.warn(warnings...)
	if err != nil {
		return err
	}
	defer b.provider.close()
	entrants, err := b.entrants()
	if err != nil {
		return err
	}
	if err := errors.Join(b.reserve("out", b.out), b.reserve("markdown", b.markdown)); err != nil {
		return err
	}
	if b.verbose {
		b.options.OnResult = func(r bench.Result) { fmt.Fprintln(b.stdout, r) }
	}
	report := bench.Run(cmd.Context(), cases, entrants, b.options)

	// The files come first, since a closed pipe on stdout ends the process.
	encoded, err := json.MarshalIndent(report, "", "  ")
	err = errors.Join(err, b.save(b.out, string(encoded)+"\n"), b.save(b.markdown, report.Markdown()))
	fmt.Fprint(b.stdout, report.Table())
	for _, e := range entrants {
		if i := slices.IndexFunc(report.Results, func(r bench.Result) bool { return r.Chooser == e.Name && r.Error != nil }); i >= 0 {
			s := report.Summary[e.Name]
			b.warn(fmt.Sprintf("%s gave no answer to %d of %d questions; the first time: %s", e.Name, s.Errors, s.Decisions, *report.Results[i].Error))
		}
	}
	if cmd.Context().Err() != nil {
		return errors.Join(errors.New("interrupted: the results are incomplete"), err)
	}
	return err
}

func (b *benchCommand) entrants() (entrants []bench.Entrant, err error) {
	settings, err := b.settings()
	if err != nil {
		return nil, err
	}
	settings.TextModel = "" // a bench writes no text
	for i, spec := range b.specs {
		if slices.Contains(b.specs[:i], spec) {
			continue
		}
		kind, model, _ := strings.Cut(spec, ":")
		set, err := b.provider.build(b.process, settings, kind, model)
		if err != nil {
			return nil, fmt.Errorf("--chooser %s: %w", spec, err)
		}
		entrants = append(entrants, bench.Entrant{Name: spec, Chooser: set.Chooser})
	}
	return entrants, nil
}

// reserve makes sure that a result can be written before any call is paid for.
func (b *benchCommand) reserve(flag, path string) error {
	if path == "" {
		return nil
	}
	target, _ := os.Stat(path)
	if source, _ := os.Stat(b.fixtures); os.SameFile(target, source) {
		return fmt.Errorf("--%s would overwrite the fixtures", flag)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return f.Close()
}

func (b *benchCommand) save(path, content string) error {
	if path == "" {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
