// Package cli holds the commands of jev-mcp. Each decodes its input, calls the
// package that does the work, and renders the result.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
)

// process is what every command gets from the operating system.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	// configPath is the --config flag.
	configPath string
}

// settings loads the settings and prints their warnings.
func (a *process) settings() (config.Settings, error) {
	s, warnings, err := config.Load(a.configPath, a.getenv)
	a.warn(warnings...)
	return s, err
}

func (a *process) warn(warnings ...string) {
	for _, w := range warnings {
		fmt.Fprintln(a.stderr, "jev-mcp: warning:", w)
	}
}

// printJSON writes v to standard output, indented.
func (a *process) printJSON(v any) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// exitCode is the error of a command that has already said what went wrong.
// Any other error is printed, and exits with exitBadInput.
type exitCode int

const (
	// exitFailed means that the command worked and its verdict is no.
	exitFailed exitCode = 1
	// exitBadInput means that there is no verdict.
	exitBadInput exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

var commands []func(*process) *cobra.Command

// register adds a command. Each command's file calls it from init.
func register(newCommand func(*process) *cobra.Command) { commands = append(commands, newCommand) }

// Main runs the process's command line and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process without waiting for the clean-up.
	context.AfterFunc(ctx, stop)
	a := &process{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	return a.execute(ctx, os.Args[1:])
}

func (a *process) execute(ctx context.Context, args []string) int {
	root := newRootCommand(a)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(a.stderr, "jev-mcp:", err)
	return int(exitBadInput)
}

func newRootCommand(a *process) *cobra.Command {
	root := &cobra.Command{
		Use:   "jev-mcp",
		Short: "Reach a goal in a real browser, over MCP or from the command line",
		Long: "jev-mcp reaches a goal in a real browser: code observes, a chooser picks, code acts and verifies.\n" +
			"With no command it is an MCP server on standard input and output.",
		Version:       app.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate(versionLine() + "\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "settings `file`")
	for _, newCommand := range commands {
		cmd := newCommand(a)
		root.AddCommand(cmd)
		if cmd.Name() == "serve" {
			root.RunE = cmd.RunE
			root.Flags().AddFlagSet(cmd.Flags())
		}
	}
	return root
}
