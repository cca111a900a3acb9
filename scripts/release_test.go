//go:build unix

// Package scripts_test installs jev-mcp in each way that a user can, and runs it away from the checkout.
package scripts_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, out)
	}
	return string(out)
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantAll(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("no %q in:\n%s", part, out)
		}
	}
}

var browserArgs = "JEV_MCP_BROWSER_ARGS='" + strings.Join(testkit.BrowserArgs, "' '") + "'"

// wantDemo runs the demo in an empty folder, with a new home and no PATH.
func wantDemo(t *testing.T, binary string) {
	t.Helper()
	env := []string{"HOME=" + t.TempDir(), "JEV_MCP_DOWNLOAD=false", "JEV_MCP_BROWSER=" + testkit.BrowserPath(), browserArgs}
	wantAll(t, run(t, t.TempDir(), env, binary, "demo"), "\nverified: ", "added Blue enamel kettle")
}

func TestTheDemoRunsFromARelease(t *testing.T) {
	dist, name := t.TempDir(), "jev-mcp_9.8.7_"+runtime.GOOS+"_"+runtime.GOARCH
	mcpb := filepath.Join(testkit.NodeModule(t, ".bin"), "mcpb")
	run(t, testkit.Root(), append(os.Environ(), "DIST="+dist, "VERSION=v9.8.7", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH), "scripts/dist")

	var sums string
	for _, file := range []string{name + ".tar.gz", name + ".mcpb"} {
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, dist, file)), file)
	}
	if got := string(read(t, dist, "SHA256SUMS")); got != sums {
		t.Errorf("SHA256SUMS holds\n%swant\n%s", got, sums)
	}

	unpacked := t.TempDir()
	run(t, unpacked, nil, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
	binary := filepath.Join(unpacked, "jev-mcp")
	if info, err := buildinfo.ReadFile(binary); err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}) {
		t.Errorf("the binary is not static: %v, %v", info, err)
	}
	if !strings.Contains(string(read(t, unpacked, "THIRD_PARTY_LICENSES")), "chromedp/chromedp =====\n\nThe MIT License") {
		t.Error("chromedp's licence is not in the archive")
	}
	wantDemo(t, binary)

	bundle := t.TempDir()
	run(t, bundle, nil, mcpb, "unpack", filepath.Join(dist, name+".mcpb"), bundle)
	run(t, bundle, nil, mcpb, "validate", "manifest.json")
	var manifest struct {
		Server struct {
			Config struct{ Command string } `json:"mcp_config"`
		}
	}
	if err := json.Unmarshal(read(t, bundle, "manifest.json"), &manifest); err != nil {
		t.Fatal(err)
	}
	if out := run(t, dist, nil, strings.ReplaceAll(manifest.Server.Config.Command, "${__dirname}", bundle), "version"); !strings.Contains(out, " 9.8.7") {
		t.Errorf("the bundle's command printed %q", out)
	}
}

// This one builds the last commit, so it also finds a file that was never added.
func TestTheDemoRunsFromGoInstallInAClone(t *testing.T) {
	clone, gobin := t.TempDir(), t.TempDir()
	run(t, clone, nil, "git", "clone", "--depth=1", "file://"+testkit.Root(), ".")
	run(t, clone, append(os.Environ(), "GOBIN="+gobin), "go", "install", "./cmd/jev-mcp")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	wantDemo(t, filepath.Join(gobin, "jev-mcp"))
}
