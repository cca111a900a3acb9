package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// loginPatience is how long the user has to sign in.
const loginPatience = 30 * time.Minute

func init() { register(newLoginCommand) }

func newLoginCommand(a *process) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "login URL --name NAME",
		Short: "Sign in by hand in a window, and keep the login for later runs",
		Long: "Open a window for you to sign in, and keep its cookies and storage under a name.\n" +
			"jev_run's login, and `jev-mcp run --login`, then start signed in.",
		Example: "  jev-mcp login http://localhost:3000/login --name admin",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.login(cmd.Context(), args[0], name) },
	}
	cmd.Flags().StringVar(&name, "name", "default", "the login's `name`")
	return cmd
}

func (a *process) login(ctx context.Context, address, name string) error {
	if !textkit.IsName(name) {
		return fmt.Errorf("--name: %.70q %s", name, textkit.NameRule)
	}
	open := action.Action{Type: action.Navigate, URL: address}
	if err := action.Validate("", []action.Action{open}); err != nil {
		return fmt.Errorf("the address: %w", errors.Unwrap(err))
	}
	settings, err := a.settings()
	if err != nil {
		return err
	}
	settings.Headless, settings.ShowCursor, settings.ShowClickIndicators = false, false, false
	browsers := app.NewBrowsers()
	defer browsers.Close()
	opts, err := browsers.Options(ctx, settings, a.downloadReporter())
	if err != nil {
		return err
	}
	w := app.NewWorkspace(browsers, redact.New(), nil)
	if err := w.Open(ctx, opts); err != nil {
		return err
	}
	defer func() { _ = w.Close() }()
	if _, err := w.Browser().Act(ctx, open); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "Sign in in the window. Then close it, or press Enter here. Ctrl-C saves nothing.")
	if err := a.awaitSignIn(ctx, w.Browser()); err != nil {
		return err
	}
	outcome, err := w.Browser().Act(ctx, action.Action{Type: action.SaveLogin, Name: name})
	for _, note := range outcome.Notes {
		fmt.Fprintln(a.stdout, note)
	}
	return err
}

// awaitSignIn returns once the user has pressed Enter or closed every tab.
func (a *process) awaitSignIn(ctx context.Context, browser *session.Session) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, fmt.Errorf("%v have passed", loginPatience))
	defer cancel()
	pressed := make(chan struct{})
	// A read of the terminal cannot be cancelled, so this ends with the process.
	go func() {
		if _, err := bufio.NewReader(a.stdin).ReadString('\n'); err == nil {
			close(pressed)
		}
	}()
	look := time.NewTicker(100 * time.Millisecond)
	defer look.Stop()
	for browser.Err() == nil && len(browser.State().Tabs) > 0 {
		select {
		case <-pressed:
			return nil
		case <-ctx.Done():
			return fmt.Errorf("nothing was saved: %w", context.Cause(ctx))
		case <-look.C:
		}
	}
	if browser.Err() != nil {
		return errors.New("nothing was saved, as the browser was quit; close only its window, or press Enter here")
	}
	return nil
}
