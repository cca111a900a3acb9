package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/flow"
	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// workspaces gives each flow of a run a workspace, with a page or a window.
type workspaces struct {
	process  *process
	flags    *runFlags
	settings config.Settings
	folder   *files.Folder
	browsers *app.Browsers
	// shared has the flows share one browser, each in a context of its own.
	shared bool

	options session.Options
	// kept is the workspace that --keep-open holds past its flow's end.
	kept *app.Workspace
}

// prepare finds or downloads the browser, and starts it if it is shared.
func (s *workspaces) prepare(ctx context.Context) (err error) {
	if s.flags.surface == surfaceDesktop {
		return nil
	}
	dir := s.flags.downloadDir
	if dir != "" {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return fmt.Errorf("--download-dir: %w", err)
		}
	}
	s.options, err = s.browsers.Options(ctx, s.settings, s.process.downloadReporter())
	if err != nil {
		return err
	}
	s.options.DownloadDir = dir
	if s.shared {
		return s.browsers.Launch(ctx, s.options.Browser)
	}
	s.options.Browser.ProfileDir = cmp.Or(s.flags.profileDir, s.process.getenv("JEV_PILOT_PROFILE_DIR"))
	return nil
}

// downloadReporter returns a function that tells of a browser's download every few seconds.
func (a *process) downloadReporter() func(browserfind.Progress) {
	var next time.Time
	return func(p browserfind.Progress) {
		if time.Now().After(next) {
			next = time.Now().Add(3 * time.Second)
			fmt.Fprintln(a.stderr, p)
		}
	}
}

func (s *workspaces) open(ctx context.Context, f *flow.Flow) (*app.Workspace, error) {
	w := app.NewWorkspace(s.browsers, redact.New(), s.folder)
	if s.flags.surface == surfaceDesktop {
		return w, s.openWindow(ctx, w)
	}
	opts := s.options
	opts.AllowedOrigins, opts.AllowFiles = f.Origins, f.Files
	opts.StorageState = cmp.Or(f.LoginPath, opts.StorageState)
	if err := w.Open(ctx, opts); err != nil {
		return nil, err
	}
	w.Surface = &settlingPage{Session: w.Browser(), settle: s.settle()}
	return w, nil
}

func (s *workspaces) openWindow(ctx context.Context, w *app.Workspace) error {
	command, err := splitApp(s.flags.app, runtime.GOOS)
	if err != nil {
		return fmt.Errorf("--app: %w", err)
	}
	opts := s.flags.window()
	opts.Command, opts.Env = command, flow.Environ(s.settings, s.flags.provider.apiKeyEnv)
	err = w.OpenWindow(ctx, opts)
	if err != nil && opts.AppID != "" && runtime.GOOS == "linux" {
		return fmt.Errorf("--aumid is for Windows and macOS, so on Linux use --app: %w", err)
	}
	if err == nil {
		pause(ctx, s.settle())
	}
	return err
}

// splitApp splits --app into words. On Windows and macOS it is one name or path,
// spaces and backslashes included, unless it begins with a quote.
func splitApp(app, system string) ([]string, error) {
	if system != "linux" && app != "" && !strings.ContainsAny(app[:1], `"'`) {
		return []string{app}, nil
	}
	return shellquote.Split(app)
}

func (s *workspaces) settle() time.Duration {
	return time.Duration(s.flags.settle * float64(time.Second))
}

// release closes a flow's workspace, or keeps it for close.
func (s *workspaces) release(w *app.Workspace) {
	if s.flags.keepOpen {
		s.kept = w
		return
	}
	_ = w.Close() // The verdict stands however it closes.
}

func (s *workspaces) close() {
	if s.kept != nil {
		_ = s.kept.Close()
	}
	s.browsers.Close()
}

// settlingPage makes the pause of --settle after its first navigation.
type settlingPage struct {
	*session.Session
	settle time.Duration
}

func (p *settlingPage) Act(ctx context.Context, a action.Action) (action.Outcome, error) {
	outcome, err := p.Session.Act(ctx, a)
	if a.Type == action.Navigate && err == nil {
		pause(ctx, p.settle)
		p.settle = 0
	}
	return outcome, err
}

func pause(ctx context.Context, d time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	<-ctx.Done()
}
