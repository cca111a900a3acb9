package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

var baseFlags = []string{
	// Nothing of its own: no first-run pages, services, updates or keychain.
	"--no-first-run", "--no-default-browser-check", "--no-startup-window", "--disable-background-networking",
	"--disable-component-update", "--disable-sync", "--disable-default-apps", "--disable-extensions",
	"--disable-component-extensions-with-background-pages", "--disable-breakpad", "--disable-client-side-phishing-detection",
	"--disable-search-engine-choice-screen", "--disable-field-trial-config", "--metrics-recording-only", "--no-pings",
	"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--enable-automation",
	"--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,AutofillServerCommunication,PaintHolding," +
		// These only cost time: hidden pages, a process for a context that we do not use, a new compositor for each page.
		"WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument",
	// Pages behave the same whether or not anyone sees them.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost",
	"--disable-back-forward-cache", "--disable-smooth-scrolling", "--allow-pre-commit-input", "--force-color-profile=srgb",
	// A page that is allowed a camera or a microphone never gets the user's.
	"--use-fake-device-for-media-stream",
	// A container's /dev/shm is often too small.
	"--disable-dev-shm-usage",
	// The headless shell has no site isolation unless it is asked for.
	"--site-per-process",
	// WebRTC's UDP would go around the guard. The shell reads the first flag, Chrome the second.
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
}

func launch(ctx context.Context, opts BrowserOptions, onEvent func(*cdproto.Message)) (*devtools.Conn, *profile, error) {
	find := browserfind.Find
	if opts.Headful {
		find = browserfind.FindWindowed
		if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
			return nil, nil, errors.New("headless is false, but there is no display: set DISPLAY, or leave headless on")
		}
	}
	path, err := find(opts.Path)
	if err != nil {
		return nil, nil, err
	}
	prof, err := openProfile(opts.ProfileDir, browserfind.ProfileRoot(path))
	if err != nil {
		return nil, nil, err
	}
	args := slices.Clone(baseFlags)
	if !opts.Headful {
		// Without a mouse, a headless browser tells pages that nothing can hover.
		args = append(args, "--headless", "--hide-scrollbars",
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	// A screenshot then waits for one frame less, and still shows the latest.
	features := "CDPScreenshotNewSurface"
	if runtime.GOOS == "linux" {
		// One process less to start. Elsewhere that process has a sandbox, which is worth more.
		features += ",NetworkServiceInProcess2"
	}
	args = append(args, "--enable-features="+features)
	command := devtools.Command{Path: path, Profile: prof.dir, Args: append(args, opts.Args...), Env: environment(prof.dir, opts.Headful)}
	conn, err := devtools.Launch(ctx, command, onEvent)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("starting the browser: %w", startFailure(err, opts)), prof.release())
	}
	return conn, prof, nil
}

// environment returns all that the browser gets. It holds none of our keys.
func environment(home string, headful bool) []string {
	// Without a character set, the browser on Linux can open no file whose name is past ASCII.
	env := []string{"HOME=" + home, "LC_CTYPE=C.UTF-8"}
	// Chrome makes a socket under TMPDIR, and a socket's path is short.
	if len(home) < 56 {
		env = append(env, "TMPDIR="+home)
	}
	var passed []string
	switch {
	case runtime.GOOS == "windows":
		env = append(env, "TEMP="+home, "TMP="+home)
		passed = []string{"LOCALAPPDATA", "USERPROFILE", "SystemDrive", "ProgramData"}
	case headful:
		passed = []string{"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}
		env = append(env, "XAUTHORITY="+cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority")))
	}
	for _, name := range passed {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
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
