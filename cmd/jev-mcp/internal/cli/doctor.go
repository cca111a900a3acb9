package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/setup/doctor"
)

func init() { register(newDoctorCommand) }

func newDoctorCommand(a *process) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix it",
		Long: "Check the settings, browser, sandbox, credentials and output folder, and say how to fix each.\n" +
			"It starts the browser, but downloads nothing and asks no model. It exits 1 only if a run could not start.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), a.configPath, a.getenv)
			if cmd.Context().Err() != nil {
				return exitBadInput
			}
			fmt.Fprintln(a.stdout, versionLine())
			failed := false
			for _, f := range findings {
				fmt.Fprintf(a.stdout, "%-4s  %-11s  %s\n", f.Level, f.Check, f.Text)
				failed = failed || f.Level == doctor.Fail
			}
			if failed {
				fmt.Fprintln(a.stdout, "A run could not start.")
				return exitFailed
			}
			fmt.Fprintln(a.stdout, "A run can start.")
			return nil
		},
	}
}
