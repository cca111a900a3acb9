//go:build unix

package scripts_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// mirror serves an archive whose shell hands over to the installed browser.
type mirror struct {
	url      string
	requests atomic.Int32
	// release lets the second half of the archive go.
	release chan struct{}
}

func newMirror(t *testing.T) *mirror {
	t.Helper()
	installed, err := browserfind.Find(testkit.BrowserPath())
	if err != nil {
		t.Fatal(err)
	}
	m := &mirror{release: make(chan struct{})}
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		var archive bytes.Buffer
		files := zip.NewWriter(&archive)
		shell, _ := files.Create(strings.TrimSuffix(path.Base(r.URL.Path), ".zip") + "/chrome-headless-shell")
		fmt.Fprintf(shell, "#!/bin/sh\nexec '%s' \"$@\"\n", installed)
		_ = files.Close()
		_, _ = w.Write(archive.Next(archive.Len() / 2))
		_ = http.NewResponseController(w).Flush()
		select {
		case <-m.release:
			_, _ = archive.WriteTo(w)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(srv.Close)
	m.url = srv.URL
	return m
}

// env is that of a new user who downloads from m.
func (m *mirror) env(t *testing.T) []string {
	return []string{"HOME=" + t.TempDir(), "JEV_MCP_DOWNLOAD_MIRROR=" + m.url, browserArgs}
}

func TestAMachineWithNoBrowser(t *testing.T) {
	// This build looks for browsers in an empty tree.
	dir := t.TempDir()
	binary := filepath.Join(dir, "jev-mcp")
	run(t, testkit.Root(), nil, "go", "build", "-o", binary,
		"-ldflags=-X github.com/jev-mcp/jev-mcp/internal/browserfind.root=/nonexistent", "./cmd/jev-mcp")

	t.Run("the command line downloads one once", func(t *testing.T) {
		m := newMirror(t)
		close(m.release)
		env := m.env(t)
		wantAll(t, run(t, dir, env, binary, "doctor"), "the first run will download", "A run can start")
		if m.requests.Load() != 0 {
			t.Error("doctor downloaded")
		}
		wantAll(t, run(t, dir, env, binary, "demo"), "downloading Chrome for Testing", "\nverified: ")
		run(t, dir, env, binary, "run", "--start", testkit.PythonDocs(t), "--provider", "mock", "--goal", "Library Reference", "--verify", "url-contains:/library/")
		wantAll(t, run(t, dir, env, binary, "doctor"), "chrome-headless-shell starts")
		if n := m.requests.Load(); n != 1 {
			t.Errorf("the mirror was asked %d times", n)
		}
	})

	t.Run("with the download off it says what to set", func(t *testing.T) {
		m := newMirror(t)
		for command, code := range map[string]int{"doctor": 1, "demo": 2} {
			cmd := exec.Command(binary, command)
			cmd.Env = append(m.env(t), "JEV_MCP_DOWNLOAD=false")
			out, _ := cmd.CombinedOutput()
			wantAll(t, string(out), "no browser found", "JEV_MCP_BROWSER", "Looked for", "browser.download.enabled")
			if cmd.ProcessState.ExitCode() != code || m.requests.Load() != 0 {
				t.Errorf("%s: %v after %d downloads", command, cmd.ProcessState, m.requests.Load())
			}
		}
	})

	t.Run("a tool call pauses and the download goes on", func(t *testing.T) {
		m := newMirror(t)
		settings := filepath.Join(t.TempDir(), "config.json")
		budget := func(ms int) {
			if err := os.WriteFile(settings, fmt.Appendf(nil, `{"policy": "keyword", "callBudgetMs": %d}`, ms), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		budget(2000)
		jevRun := serve(t, m.env(t), binary, "--config", settings)
		res := jevRun(map[string]any{"url": testkit.PythonDocs(t), "goal": "Library Reference", "verify": []string{"url-contains:/library/"}})
		if res["status"] != "paused" {
			t.Fatalf("during the download: %v", res)
		}
		wantAll(t, fmt.Sprint(res["message"]), "still downloading")
		close(m.release)
		budget(100_000)
		if res = jevRun(map[string]any{"resume": res["resume"]}); res["status"] != "verified" || m.requests.Load() != 1 {
			t.Errorf("after %d downloads: %v", m.requests.Load(), res)
		}
	})
}

// connect starts a server with only env, and returns a client and the server's version.
func connect(t *testing.T, env []string, binary string, args ...string) (*client.Client, string) {
	t.Helper()
	host := client.NewClient(transport.NewStdio("env", nil, slices.Concat([]string{"-i"}, env, []string{binary}, args)...))
	if err := host.Start(context.Background()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	hello, err := host.Initialize(t.Context(), mcp.InitializeRequest{})
	if err != nil {
		t.Fatal(err)
	}
	return host, hello.ServerInfo.Version
}

// serve starts a server with only env, and returns a function that calls jev_run.
func serve(t *testing.T, env []string, binary string, args ...string) func(map[string]any) map[string]any {
	t.Helper()
	host, _ := connect(t, env, binary, args...)
	return func(arguments map[string]any) map[string]any {
		res, err := host.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "jev_run", Arguments: arguments}})
		if err != nil || res.IsError {
			t.Fatalf("jev_run: %v, %v", res, err)
		}
		fields, _ := res.StructuredContent.(map[string]any)
		return fields
	}
}
