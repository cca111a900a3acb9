package e2e

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// browserless builds a server that finds no browser in the standard places.
func browserless(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "jev-mcp")
	cmd := exec.Command("go", "build", "-ldflags=-s -X github.com/jev-mcp/jev-mcp/internal/browserfind.root="+t.TempDir(), "-o", binary, "./cmd/jev-mcp")
	cmd.Dir = testkit.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func TestFirstRunDownloadsABrowser(t *testing.T) {
	t.Parallel()
	installed := must(browserfind.Find(testkit.BrowserPath()))
	var downloads atomic.Int32
	release := make(chan struct{})
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		select {
		case <-release:
		case <-r.Context().Done():
			return
		}
		archive := zip.NewWriter(w)
		shell := must(archive.Create(strings.TrimSuffix(path.Base(r.URL.Path), ".zip") + "/chrome-headless-shell"))
		fmt.Fprintf(shell, "#!/bin/sh\nexec %q \"$@\"\n", installed)
		_ = archive.Close()
	}))
	t.Cleanup(mirror.Close)

	s, m := newSite(t), newMachine(t, nil, "PATH=", "JEV_MCP_BROWSER=", "JEV_MCP_DOWNLOAD_MIRROR="+mirror.URL)
	c := connect(t, m.command(browserless(t)), host{model: picking(`"Next"`)})
	if !strings.Contains(string(c.request("tools/list", obj{})), "jev_run") {
		t.Error("the tools are not listed without a browser")
	}
	c.call("jev_run", s.walk(1)).refused("JEV_MCP_BROWSER", "browser.download.enabled")

	download := obj{"download": obj{"enabled": true}}
	m.configure(obj{"browser": download, "callBudgetMs": 1500})
	r := c.call("jev_run", s.walk(1)).is("paused").says("downloading")
	r = c.call("jev_run", obj{"resume": r.Resume}).is("paused")
	close(release)
	m.configure(obj{"browser": download})
	c.call("jev_run", obj{"resume": r.Resume}).is("verified")
	s.saw(t, steps(1)...)
	if downloads.Load() != 1 {
		t.Errorf("%d downloads, want 1", downloads.Load())
	}
}

func TestFullDiskNeverFailsARun(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	r := c.call("jev_run", s.walk(1)).is("needs_decision")
	// From here on the server can make files, but write nothing to them.
	limit := func(bytes uint64) {
		if err := unix.Prlimit(c.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	limit(0)
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`)}).is("verified").says("not saved")
	if r.PlanPath != "" || r.FinalScreenshot.ArtifactPath != "" {
		t.Error("the result names a file that was not written")
	}
	limit(unix.RLIM_INFINITY)
	if r = c.call("jev_run", s.open("/step/2")).is("done_unverified"); r.PlanPath == "" || strings.Contains(r.text, "not saved") {
		t.Error("files are not saved once there is room again")
	}
	s.saw(t, steps(2)...)
}
