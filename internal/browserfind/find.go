// Package browserfind locates the Chromium-based browser to run. For a machine that
// has none to spare, it fetches a pinned Chrome for Testing headless shell into the user's cache.
package browserfind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// ErrNotFound means that no browser is installed in any known place.
// A wrong explicit path is a different error, since nothing may stand in for it.
var ErrNotFound = errors.New("no browser found")

// Find returns the explicit browser if one is named. Otherwise it returns the
// first installed of a headless shell, Chromium, Chrome and Edge, or else the
// shell that was downloaded earlier. That shell also comes before a browser that TakesLinks.
func Find(explicit string) (string, error) {
	path, err := thisSystem().find(explicit, false)
	if errors.Is(err, ErrNotFound) || explicit == "" && TakesLinks(path) {
		if shell, ok := downloaded(""); ok {
			return shell, nil
		}
	}
	return path, err
}

// FindWindowed is Find for a visible window, which a headless shell cannot show.
func FindWindowed(explicit string) (string, error) {
	return thisSystem().find(explicit, true)
}

// TakesLinks reports whether the browser at path is a macOS app that its user may browse with. While that
// runs headless, the system takes it for the user's own: links that they click, and its icon, open nothing.
func TakesLinks(path string) bool {
	return strings.Contains(path, ".app/Contents/MacOS/") && !strings.Contains(path, "for Testing.app/")
}

// Request says which browser a Finder should provide.
type Request struct {
	Path     string // browser.path, or "" to search
	Windowed bool
	Download Download
}

// Finder is Find with a download as the last resort, or in place of a browser that TakesLinks. The zero
// value is ready to use. Keep one for the life of the process, and Close it.
type Finder struct {
	downloader Downloader
	// makesDo is set once a download has failed that was not needed, so that no later run waits for it.
	makesDo atomic.Bool
}

// Find returns the browser for req. If it must download one it reports to
// progress, which may be nil. When ctx ends first, the error wraps
// ErrPending, the download goes on, and a later call waits for it again.
func (f *Finder) Find(ctx context.Context, req Request, progress func(Progress)) (string, error) {
	return f.findOn(ctx, thisSystem(), req, progress)
}

func (f *Finder) findOn(ctx context.Context, sys system, req Request, progress func(Progress)) (string, error) {
	path, notFound := sys.find(req.Path, req.Windowed)
	if req.Path == "" && !req.Windowed && TakesLinks(path) {
		return f.spare(ctx, path, req.Download, progress)
	}
	if !errors.Is(notFound, ErrNotFound) || req.Windowed {
		return path, notFound
	}
	path, err := f.downloader.Get(ctx, req.Download, progress)
	if err != nil && !errors.Is(err, ErrPending) {
		return "", fmt.Errorf("%w. %w", notFound, err)
	}
	return path, err
}

// spare returns the downloaded shell, or the user's app if that cannot be had.
func (f *Finder) spare(ctx context.Context, app string, opts Download, progress func(Progress)) (string, error) {
	opts.Enabled = opts.Enabled && !f.makesDo.Load()
	shell, err := f.downloader.Get(ctx, opts, progress)
	if err == nil || errors.Is(err, ErrPending) {
		return shell, err
	}
	if opts.Enabled {
		f.makesDo.Store(true)
	}
	return app, nil
}

// Close ends a download that is still running.
func (f *Finder) Close() { f.downloader.Close() }

// ProfileRoot returns a folder in which the browser at path may keep a
// temporary profile. A snap cannot see the system's temporary folder.
func ProfileRoot(path string) string {
	if name, ok := strings.CutPrefix(path, "/snap/bin/"); ok {
		return filepath.Join(input.HomeDir(), "snap", name, "common")
	}
	return os.TempDir()
}

// system is what a search depends on.
type system struct {
	goos   string
	root   string // stands before every standard place; "" is the real file system
	home   string
	getenv func(string) string
}

// root is set only by the linker, for tests of a machine that has no browser.
var root string

func thisSystem() system {
	return system{goos: runtime.GOOS, root: root, home: input.HomeDir(), getenv: os.Getenv}
}

func (s system) find(explicit string, windowed bool) (string, error) {
	if explicit != "" {
		return named(explicit, windowed)
	}
	var names, places []string
	for _, b := range s.brands() {
		if windowed && b.shell {
			continue
		}
		for _, name := range b.names {
			for _, dir := range filepath.SplitList(s.getenv("PATH")) {
				if !filepath.IsAbs(dir) {
					continue
				}
				if path, ok := s.usable(filepath.Join(dir, name)); ok {
					return path, nil
				}
			}
		}
		for _, place := range b.places {
			if path, ok := s.usable(s.root + place); ok {
				return path, nil
			}
		}
		names, places = append(names, b.names...), append(places, b.places...)
	}
	kind := ""
	if windowed {
		kind = " that can show a window"
	}
	return "", fmt.Errorf("%w%s: install Chromium, Chrome or Edge, or set JEV_MCP_BROWSER or the setting browser.path to one. "+
		"Looked for %s on PATH, and at %s", ErrNotFound, kind, strings.Join(names, ", "), strings.Join(places, ", "))
}

func named(explicit string, windowed bool) (string, error) {
	path, err := exec.LookPath(explicit)
	if err != nil {
		return "", fmt.Errorf("the browser %s cannot be run: %w; set JEV_MCP_BROWSER or browser.path to the browser's "+
			"executable file, or unset them to use an installed one", explicit, errors.Unwrap(err))
	}
	if windowed && strings.Contains(strings.ReplaceAll(filepath.Base(path), "_", "-"), "headless-shell") {
		return "", fmt.Errorf("the browser %s is a headless shell, which cannot show a window; "+
			"set JEV_MCP_BROWSER or browser.path to Chromium, Chrome or Edge, or run headless", explicit)
	}
	return filepath.Abs(path)
}

// usable returns what to run for a candidate. Debian's wrappers add
// extensions and flags of their own, so the binary behind one is used instead.
func (s system) usable(candidate string) (string, bool) {
	path, err := exec.LookPath(candidate)
	if err != nil || snapStub(path) {
		return "", false
	}
	if dir := filepath.Dir(path); dir == s.root+"/usr/bin" || dir == s.root+"/bin" {
		if binary, err := exec.LookPath(s.root + "/usr/lib/chromium/" + filepath.Base(path)); err == nil {
			return binary, true
		}
	}
	return path, true
}

// snapStub reports whether path is Ubuntu's script that hands over to the snap,
// and exists even when the snap does not. The snap has its own place in the search.
func snapStub(path string) bool {
	if filepath.Base(path) != "chromium-browser" {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	head, _ := io.ReadAll(io.LimitReader(f, 4096))
	return bytes.Contains(head, []byte("/snap/bin/chromium"))
}
