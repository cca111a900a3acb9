package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/flow"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// surfaces gives each flow of a run a page or a window.
type surfaces struct {
	process  *process
	flags    *runFlags
	settings config.Settings
	// shared has the flows share one browser, each in a context of its own.
	shared bool

	options session.Options
	browser *session.Browser
	// kept is the surface that --keep-open holds past its flow's end.
	kept flow.Surface
}

// prepare finds or downloads the browser, and starts it if it is shared.
func (s *surfaces) prepare(ctx context.Context) (err error) {
	if s.flags.surface == surfaceDesktop {
		return nil
	}
	s.options = s.settings.SessionOptions()
	if !s.shared {
		s.options.Browser.ProfileDir = cmp.Or(s.flags.profileDir, s.process.getenv("JEV_PILOT_PROFILE_DIR"))
	}
	if dir := s.flags.downloadDir; dir != "" {
		if s.options.DownloadDir, err = filepath.Abs(dir); err == nil {
			err = os.MkdirAll(dir, 0o750)
		}
		if err != nil {
			return fmt.Errorf("--download-dir: %w", err)
		}
	}
	if s.options.Browser.CDPURL == "" {
		if s.options.Browser.Path, err = s.findBrowser(ctx); err != nil {
			return err
		}
	}
	if s.shared {
		s.browser, err = session.Launch(ctx, s.options.Browser)
	}
	return err
}

func (s *surfaces) findBrowser(ctx context.Context) (string, error) {
	var finder browserfind.Finder
	defer finder.Close()
	var next time.Time
	return finder.Find(ctx, s.settings.BrowserRequest(), func(p browserfind.Progress) {
		if time.Now().After(next) {
			next = time.Now().Add(3 * time.Second)
			fmt.Fprintln(s.process.stderr, p)
		}
	})
}

func (s *surfaces) open(ctx context.Context, f *flow.Flow) (flow.Surface, error) {
	if s.flags.surface == surfaceDesktop {
		return s.openWindow(ctx)
	}
	opts := s.options
	opts.AllowedOrigins, opts.AllowFiles = f.Origins, f.Files
	open := session.Open
	if s.shared {
		open = s.browser.NewSession
	}
	page, err := open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &settlingPage{Session: page, settle: s.settle()}, nil
}

func (s *surfaces) openWindow(ctx context.Context) (flow.Surface, error) {
	command, err := shellquote.Split(s.flags.app)
	if err != nil {
		return nil, fmt.Errorf("--app: %w", err)
	}
	hidden := append(s.settings.Credentials(), s.flags.provider.apiKeyEnv)
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hidden, name)
	})
	window, err := desktop.Open(ctx, desktop.Options{Command: command, PID: s.flags.attachPID, Env: env})
	if err != nil {
		return nil, err
	}
	pause(ctx, s.settle())
	return window, nil
}

func (s *surfaces) settle() time.Duration {
	return time.Duration(s.flags.settle * float64(time.Second))
}

// release closes a flow's surface, or keeps it for close.
func (s *surfaces) release(surface flow.Surface) {
	if s.flags.keepOpen {
		s.kept = surface
		return
	}
	_ = surface.Close() // The verdict stands however it closes.
}

func (s *surfaces) close() {
	if s.kept != nil {
		_ = s.kept.Close()
	}
	if s.browser != nil {
		_ = s.browser.Close()
	}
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
