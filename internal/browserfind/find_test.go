//go:build unix

package browserfind

import (
	"archive/zip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// machine returns a system with an empty environment on which only these programs are installed.
func machine(t *testing.T, goos string, programs ...string) system {
	t.Helper()
	root := t.TempDir()
	for _, p := range programs {
		write(t, filepath.Join(root, p), "#!/bin/sh\n")
	}
	return system{goos: goos, root: root + "/", home: "/home/u", getenv: func(string) string { return "" }}
}

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func TestOrderOfPreference(t *testing.T) {
	for goos, order := range map[string][]string{
		"linux": {"/usr/bin/chromium-headless-shell", "/usr/bin/chromium", "/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"},
		"darwin": {
			"/opt/homebrew/bin/chrome-headless-shell", "/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/home/u/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
		},
		"windows": {
			"/home/u/AppData/Local/Chromium/Application/chrome.exe", "C:/Program Files/Google/Chrome/Application/chrome.exe",
			"C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
		},
	} {
		for i, want := range order {
			s := machine(t, goos, order[i:]...)
			if got, err := s.find("", false); filepath.Clean(got) != filepath.Join(s.root, want) {
				t.Errorf("%s: got %q, %v; want %s", goos, got, err, want)
			}
		}
	}
}

func TestLinuxPackaging(t *testing.T) {
	s := machine(t, "linux", "/usr/bin/chromium-headless-shell", "/usr/lib/chromium/chromium-headless-shell", "/usr/bin/chromium", "/usr/lib/chromium/chromium")
	s.root = filepath.Clean(s.root)
	for windowed, want := range map[bool]string{false: "/usr/lib/chromium/chromium-headless-shell", true: "/usr/lib/chromium/chromium"} {
		if got, err := s.find("", windowed); got != s.root+want {
			t.Errorf("windowed %v: got %q, %v; want the binary behind Debian's wrapper", windowed, got, err)
		}
	}

	s = machine(t, "linux")
	write(t, s.root+"usr/bin/chromium-browser", "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n")
	if got, err := s.find("", false); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %q, %v for Ubuntu's stub without its snap", got, err)
	}
	t.Setenv("HOME", "/home/u")
	if got := ProfileRoot("/snap/bin/chromium"); got != "/home/u/snap/chromium/common" {
		t.Errorf("a snap's profiles go to %s", got)
	}
}

func TestPATHIsSearchedButNeverTheWorkingFolder(t *testing.T) {
	s := machine(t, "linux", "/project/bin/chromium", "/tools/google-chrome")
	t.Chdir(s.root + "project")
	s.getenv = func(string) string { return ":bin:" + s.root + "tools" }
	if got, err := s.find("", false); got != s.root+"tools/google-chrome" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnExplicitPathIsUsedOrRefused(t *testing.T) {
	s := machine(t, "linux", "/usr/bin/chromium", "/My Apps/a browser", "/My Apps/headless_shell")
	if got, err := s.find(s.root+"My Apps/a browser", true); got != s.root+"My Apps/a browser" {
		t.Errorf("got %q, %v", got, err)
	}
	for name, cause := range map[string]string{"My Apps/typo": "no such file", "My Apps": "is a directory", "My Apps/headless_shell": "cannot show a window"} {
		_, err := s.find(s.root+name, true)
		if err == nil || errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "JEV_MCP_BROWSER") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// shellMirror empties the cache, and serves a shell. Under /broken it has none.
func shellMirror(t *testing.T) (mirror *httptest.Server, hits *atomic.Int32) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	hits = new(atomic.Int32)
	mirror = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		if strings.HasPrefix(r.URL.Path, "/broken") {
			http.NotFound(w, r)
			return
		}
		zw := zip.NewWriter(w)
		f, _ := zw.Create(strings.TrimSuffix(path.Base(r.URL.Path), ".zip") + "/chrome-headless-shell")
		_, _ = f.Write([]byte("#!/bin/sh\nprintf downloaded\n"))
		_ = zw.Close()
	}))
	t.Cleanup(mirror.Close)
	return mirror, hits
}

func TestAMacUsersOwnChromeIsSpared(t *testing.T) {
	mirror, hits := shellMirror(t)
	const chrome = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
	mac, on := machine(t, "darwin", chrome), Download{Enabled: true, Mirror: mirror.URL}
	broken := Download{Enabled: true, Mirror: mirror.URL + "/broken"}
	var first, second Finder
	defer first.Close()
	defer second.Close()
	for _, step := range []struct {
		finder *Finder
		req    Request
		want   string
		hits   int32
	}{
		{&first, Request{}, "Google Chrome", 0},
		{&first, Request{Download: broken}, "Google Chrome", 1},
		{&first, Request{Download: broken}, "Google Chrome", 1},
		{&second, Request{Download: on}, "chrome-headless-shell", 2},
		{&first, Request{}, "chrome-headless-shell", 2},
		{&second, Request{Download: on, Windowed: true}, "Google Chrome", 2},
		{&second, Request{Download: on, Path: mac.root + chrome}, "Google Chrome", 2},
	} {
		got, err := step.finder.findOn(t.Context(), mac, step.req, nil)
		if filepath.Base(got) != step.want || hits.Load() != step.hits {
			t.Errorf("%+v: got %q, %v after %d requests", step, got, err, hits.Load())
		}
	}
}

func TestDownloadingIsTheLastResort(t *testing.T) {
	mirror, hits := shellMirror(t)
	var f Finder
	defer f.Close()
	bare, on := machine(t, "linux"), Download{Enabled: true, Mirror: mirror.URL}

	_, err := f.findOn(t.Context(), bare, Request{Download: Download{Mirror: mirror.URL}}, nil)
	for _, want := range []string{"JEV_MCP_BROWSER", "browser.path", "/usr/bin/chromium", "google-chrome", "browser.download.enabled"} {
		if !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not name %s", err, want)
		}
	}
	for _, req := range []Request{{Path: bare.root + "typo", Download: on}, {Windowed: true, Download: on}} {
		if got, err := f.findOn(t.Context(), bare, req, nil); err == nil || hits.Load() != 0 {
			t.Errorf("%+v: got %q after %d requests", req, got, hits.Load())
		}
	}

	shell, err := f.findOn(t.Context(), bare, Request{Download: on}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(shell).Output(); string(out) != "downloaded" {
		t.Errorf("running the download: %q, %v", out, err)
	}
	if got, _ := f.findOn(t.Context(), machine(t, "linux", "/opt/microsoft/msedge/msedge"), Request{Download: on}, nil); filepath.Base(got) != "msedge" {
		t.Errorf("got %q, want the system's browser before the download", got)
	}
}
