//go:build unix

package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// browserScript writes a shell script to stand as the browser. In it BROWSER is the real one.
func browserScript(t *testing.T, body string) session.BrowserOptions {
	t.Helper()
	installed, err := browserfind.Find(testkit.BrowserPath())
	noError(t, err)
	path := filepath.Join(t.TempDir(), "my browser")
	noError(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nBROWSER='%s'\n%s\n", installed, body), 0o700))
	return session.BrowserOptions{Path: path, Args: testkit.BrowserArgs}
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	noError(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestBrowserGetsNoneOfOurEnvironment(t *testing.T) {
	t.Setenv("TYPESAFE_API_KEY", "zebra")
	opts := browserScript(t, `{ env; echo "$@"; } > "$0.seen"; exec "$BROWSER" "$@"`)
	start(t, session.Options{Browser: opts}).open("about:blank")
	seen, err := os.ReadFile(opts.Path + ".seen")
	noError(t, err)
	has(t, string(seen), "HOME=", "--disable-extensions")
	lacks(t, string(seen), "zebra")
	if os.Geteuid() != 0 {
		lacks(t, string(seen), "--no-sandbox")
	}
}

func TestUsersListsJoinOurs(t *testing.T) {
	t.Parallel()
	opts := browserScript(t, `printf '%s\n' "$@" > "$0.seen"; exit 1`)
	opts.Args = []string{
		"--disable-features=WebUSB, CDPScreenshotNewSurface", "-enable-features=Translate:mode/1,WebShare", "--disable-features=", "--blink-settings=primaryHoverType=1",
	}
	_, err := session.Open(t.Context(), session.Options{Browser: opts})
	has(t, err, "exited at once")
	seen, err := os.ReadFile(opts.Path + ".seen")
	noError(t, err)
	// As in the browser, the last of a name counts.
	read := map[string]string{}
	for line := range strings.Lines(string(seen)) {
		name, value, _ := strings.Cut(line, "=")
		read[name] = value
	}
	has(t, read["--disable-features"], "WebUSB", "CDPScreenshotNewSurface", "NetworkTimeServiceQuerying", "MacAppCodeSignClone")
	lacks(t, read["--disable-features"], "Translate")
	has(t, read["--enable-features"], "Translate:mode/1", "WebShare")
	lacks(t, read["--enable-features"], "CDPScreenshotNewSurface")
	has(t, read["--blink-settings"], "primaryHoverType=1", "primaryPointerType=4")
	lacks(t, read["--blink-settings"], "primaryHoverType=2")
}

func TestFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	cases := map[string]session.BrowserOptions{
		"add --no-sandbox to browser.args": browserScript(t, `echo "[FATAL:zygote_host_impl_linux.cc] No usable sandbox!" >&2; echo "#0 0x55 stack" >&2; exit 1`),
		"libnss3.so: cannot open":          browserScript(t, `echo "libnss3.so: cannot open shared object file" >&2; exit 127`),
		"no such browser":                  {Path: filepath.Join(t.TempDir(), "no such browser")},
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for want, opts := range cases {
		_, err := session.Open(t.Context(), session.Options{Browser: opts})
		has(t, err, want)
		lacks(t, err, "0x55")
	}
	same(t, "left behind", namesIn(t, temp), nil)
}

func TestNamedProfile(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{"/": `<script>document.write("<p>was: " + document.cookie + " " + localStorage.k);
		document.cookie = "k=1; max-age=1000"; localStorage.k = 2</script>`})
	eachBuild(t, func(t *testing.T, path string) {
		opts := session.Options{Browser: session.BrowserOptions{Path: path, ProfileDir: t.TempDir(), Args: testkit.BrowserArgs}}
		holder := start(t, opts)
		_, err := session.Open(t.Context(), opts)
		has(t, err, "in use by process "+strconv.Itoa(os.Getpid()), "another profile")
		holder.open(home.URL)
		noError(t, holder.Close())

		next := start(t, opts)
		next.open(home.URL)
		has(t, next.look().Text(), "was: k=1 2")
		next.kill("browser")
		noError(t, next.Close())
		start(t, opts).open(home.URL) // The dead browser's own lock is no obstacle.
	})
}

func TestTemporaryProfiles(t *testing.T) {
	home := serve(t, map[string]string{"/": `<script>document.write("<p>was: " + document.cookie); document.cookie = "k=1"</script>`})
	eachBuild(t, func(t *testing.T, path string) {
		temp := t.TempDir() // Its name is too long for Chrome's socket, which then goes elsewhere.
		t.Setenv("TMPDIR", temp)
		opts := session.Options{Browser: session.BrowserOptions{Path: path}}
		live := start(t, opts)
		live.open(home.URL)
		// What a killed server leaves, and a user's own folders.
		for _, file := range []string{"jev-mcp-profile-1/jev-mcp.pid", "jev-mcp-profile-2/notes", "jev-mcp-profile-work/jev-mcp.pid"} {
			noError(t, os.MkdirAll(filepath.Join(temp, filepath.Dir(file)), 0o700))
			noError(t, os.WriteFile(filepath.Join(temp, file), nil, 0o600))
		}
		second := start(t, opts)
		second.open(home.URL)
		lacks(t, second.look().Text(), "k=1")
		noError(t, second.Close())
		_, _, profile := live.Backstage()
		has(t, namesIn(t, temp), filepath.Base(profile))
		live.open(home.URL)
		has(t, live.look().Text(), "k=1")
		socket, notFull := os.Readlink(filepath.Join(profile, "SingletonSocket"))
		noError(t, live.Close())
		if _, err := os.Stat(filepath.Dir(socket)); notFull == nil && err == nil {
			t.Errorf("%s was left behind", socket)
		}
		same(t, "left behind", namesIn(t, temp), []string{"jev-mcp-profile-2", "jev-mcp-profile-work"})
	})
}

func TestCloseLeavesNoGoroutineOrProcess(t *testing.T) {
	eachBuild(t, func(t *testing.T, path string) {
		home := serve(t, map[string]string{"/": `<iframe src="CROSS/slow"></iframe><button onclick="fetch('/never'); window.open('/')">Go</button>`})
		before := goleak.IgnoreCurrent()
		d := start(t, session.Options{Browser: session.BrowserOptions{Path: path}, AllowedOrigins: []string{home.URL, home.cross()}, VideoDir: t.TempDir()})
		d.open(home.URL)
		d.click("Go")
		processes := d.processes("")
		noError(t, d.Close())
		goleak.VerifyNone(t, before)
		for _, pid := range processes {
			until(t, "a process to end", func() bool { return !running(pid) })
		}
	})
}
