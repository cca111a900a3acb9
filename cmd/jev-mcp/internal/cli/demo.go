package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/setup/demo"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
)

func init() { register(newDemoCommand) }

func newDemoCommand(a *process) *cobra.Command {
	var headless bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Reach a goal on an embedded shop, with no key and no network",
		Long: "Demo starts the server, and as an MCP client gives it a goal on a small embedded shop.\n" +
			"Of your settings it uses only the browser's path, arguments and download, and the output folder.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.demoOptions(cmd.Context(), headless)
			if err != nil {
				return err
			}
			if err := demo.Run(cmd.Context(), opts, a.stdout, a.stderr); err != nil {
				fmt.Fprintf(a.stderr, "jev-mcp: %v\n`jev-mcp doctor` checks the set-up.\n", err)
				return exitFailed
			}
			fmt.Fprintln(a.stdout, "Next: `jev-mcp install HOST` registers the server with your own agent.")
			return nil
		},
	}
	cmd.Flags().BoolVar(&headless, "headless", true, "false shows the browser's window")
	return cmd
}

func (a *process) demoOptions(ctx context.Context, headless bool) (opts demo.Options, err error) {
	user := *a
	user.getenv = func(name string) string {
		if demo.Ignores(name) {
			return ""
		}
		return a.getenv(name)
	}
	var s config.Settings
	if s, err = user.settings(); err != nil {
		return opts, err
	}
	s.Headless = headless
	opts = demo.Options{BrowserArgs: s.Browser.Args, Headless: headless, OutputDir: s.OutputDir}

	var finder browserfind.Finder
	defer finder.Close()
	opts.Browser, err = finder.Find(ctx, s.BrowserRequest(), a.downloadReporter())
	if err != nil {
		return opts, err
	}
	opts.Server, err = os.Executable()
	return opts, err
}
