package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/pkg/transport"
)

func init() { register(newServeCommand) }

func newServeCommand(a *process) *cobra.Command {
	var kind, address, results string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools over MCP (the default command)",
		Long: "Serve speaks MCP on standard input and output, or listens for SSE at /sse or streamable HTTP at /mcp.\n" +
			"Off loopback it needs JEV_MCP_TOKEN, which clients send as a bearer token.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("listen") && transport.Kind(kind) == transport.Stdio {
				return errors.New("--listen needs --transport sse or http")
			}
			// A client that vanishes must not kill the process before the video is finished.
			broken := make(chan os.Signal, 1)
			signal.Notify(broken, syscall.SIGPIPE)
			defer signal.Stop(broken)
			return transport.Serve(cmd.Context(), transport.Options{
				Transport: transport.Kind(kind), Address: address, ConfigPath: a.configPath, Results: results,
				Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr,
			})
		},
	}
	cmd.Flags().StringVar(&kind, "transport", string(transport.Stdio), "stdio, sse or http")
	cmd.Flags().StringVar(&address, "listen", transport.DefaultAddress, "`HOST:PORT` for sse and http")
	cmd.Flags().StringVar(&results, "results", "", "both, or text to leave out structuredContent (default: the setting, else both)")
	return cmd
}
