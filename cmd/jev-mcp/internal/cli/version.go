package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/internal/app"
)

func init() { register(newVersionCommand) }

func newVersionCommand(a *process) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, versionLine())
			return err
		},
	}
}

func versionLine() string {
	return fmt.Sprintf("jev-mcp %s (%s %s/%s)", app.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
