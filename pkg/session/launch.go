package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// startProcess starts a browser of our own.
func (b *Browser) startProcess(ctx context.Context) error {
	opts := b.opts
	find := browserfind.Find
	if opts.Headful {
		find = browserfind.FindWindowed
		if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
			return errors.New("headless is false, but there is no display: set DISPLAY, or leave headless on")
		}
	}
	path, err := find(opts.Path)
	if err != nil {
		return err
	}
	prof, err := openProfile(opts.ProfileDir, browserfind.ProfileRoot(path))
	if err != nil {
		return err
	}
	err = furnish(prof.dir)
	if err != nil {
		return errors.Join(fmt.Errorf("preparing the browser's profile: %w", err), prof.release())
	}
	inherited, notes := inherit(prof.dir)
	command := devtools.Command{Path: path, Profile: prof.dir, Args: flags(opts), Env: append(environment(prof.dir, opts.Headful), inherited...)}
	b.conn, err = devtools.Launch(ctx, command, b.route)
	if err != nil {
		return errors.Join(fmt.Errorf("starting the browser: %w", startFailure(err, opts)), prof.release())
	}
	b.profile, b.notes = prof, notes
	return nil
}

// startFailure explains a browser that exited at once, from what it printed.
func startFailure(err error, opts BrowserOptions) error {
	output, exited := strings.CutPrefix(err.Error(), "chrome failed to start:")
	if !exited {
		return err
	}
	lower := strings.ToLower(output)
	for _, sign := range []string{"no usable sandbox", "suid sandbox", "failed to move to new namespace", "without --no-sandbox"} {
		if strings.Contains(lower, sign) {
			return errors.New("its sandbox could not start, as happens in containers and on Ubuntu 23.10 and later, where AppArmor denies user namespaces. " +
				"Install your system's Chromium or Chrome package (on Debian also chromium-sandbox), or give this browser an AppArmor profile. " +
				"To run without the sandbox, add --no-sandbox to browser.args or JEV_MCP_BROWSER_ARGS")
		}
	}
	// The cause comes before any stack dump.
	lines := strings.Split(strings.TrimSpace(output), "\n")
	said := strings.Join(lines[:min(len(lines), 3)], " | ")
	advice := "check browser.path and browser.args"
	if runtime.GOOS == "darwin" && !opts.Headful {
		advice += "; if this system rejects headless browsers, set headless: false"
	}
	return fmt.Errorf("it exited at once (%.500s); %s", cmp.Or(said, "with no message"), advice)
}
