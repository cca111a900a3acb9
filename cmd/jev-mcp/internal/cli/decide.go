package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

func init() { register(newDecideCommand) }

func newDecideCommand(a *process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "decide",
		Short: "Make one decision: JSON in, JSON out",
		Long: "Make one decision, with no browser. The outcome is act, done, stuck, escalate or error;\n" +
			"the exit code is 2 for error and 0 for the rest.",
		Example: `  echo '{"goal": "Open the returns policy", "state": "Help page",
    "options": [{"id": "1", "label": "Shipping"}, {"id": "2", "label": "Returns"}]}' |
    jev-mcp decide --provider mock`,
		Args: cobra.NoArgs,
	}
	provider := addProviderFlags(cmd)
	floor := cmd.Flags().Float64("floor", 0, "escalate a pick whose `confidence` is lower; overrides confidence_floor")
	file := cmd.Flags().String("file", "", "the request's `path` (default: standard input)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkRange("floor", *floor, 1); err != nil {
			return err
		}
		request, err := readDecideRequest(cmd.Context(), a, *file)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("floor") {
			request.ConfidenceFloor = *floor
		}
		settings, err := a.settings()
		if err != nil {
			return err
		}
		set, err := provider.choosers(a, settings)
		if err != nil {
			return err
		}
		defer provider.close()
		result := choosers.Decide(cmd.Context(), set.Chooser, request)
		if err := a.printJSON(result); err != nil {
			return err
		}
		if result.Outcome == string(policy.OutcomeError) {
			return fmt.Errorf("%s: %s", result.Reason, result.Error)
		}
		return nil
	}
	return cmd
}

func readDecideRequest(ctx context.Context, a *process, name string) (choosers.Request, error) {
	read := input.ReadFile
	if name == "" || name == "-" {
		name, read = "standard input", func(name string) (any, error) { return input.Read(name, a.stdin) }
	}
	// A read from a terminal cannot be cancelled, so an interrupt leaves it to
	// end with the process.
	var value any
	finished := make(chan error, 1)
	go func() {
		var err error
		value, err = read(name)
		finished <- err
	}()
	select {
	case <-ctx.Done():
		return choosers.Request{}, exitBadInput
	case err := <-finished:
		if err != nil {
			return choosers.Request{}, err
		}
	}
	request, unknown, err := choosers.ParseRequest(value)
	for _, key := range unknown {
		a.warn(fmt.Sprintf("%s: unknown key %q", name, key))
	}
	if err != nil {
		return request, fmt.Errorf("%s: %w", name, err)
	}
	return request, nil
}
