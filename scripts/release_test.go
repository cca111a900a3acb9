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

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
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

	wantAll(t, run(t, unpacked, nil, binary, "version"), "jev-mcp 9.8.7 (")

	t.Run("the bundle starts without its run bit", func(t *testing.T) { testBundle(t, filepath.Join(dist, name+".mcpb")) })
	t.Run("server.json lists the bundle", func(t *testing.T) { testServerJSON(t, dist, name+".mcpb") })
}

// commandOfBundle prints how a host starts the bundle in a folder, by the code that its makers give to hosts.
const commandOfBundle = `
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const extensionPath = process.argv[1];
const manifest = JSON.parse(readFileSync(extensionPath + "/manifest.json"));
console.log(JSON.stringify(await getMcpConfigForManifest({ manifest, extensionPath, pathSeparator: "/" })));`

func testBundle(t *testing.T, file string) {
	folder := filepath.Join(t.TempDir(), `Zoë's "Claude Extensions" $HOME`)
	run(t, t.TempDir(), nil, filepath.Join(testkit.NodeModule(t, ".bin"), "mcpb"), "unpack", file, folder)
	noError(t, os.Chmod(filepath.Join(folder, "jev-mcp"), 0o600))
	var start struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	printed := run(t, testkit.Root(), nil, "node", "--input-type=module", "--eval", commandOfBundle, folder)
	noError(t, json.Unmarshal([]byte(printed), &start))
	if start.Env["JEV_MCP_RESULTS"] != "text" {
		t.Errorf("the bundle sets %v", start.Env)
	}
	env := []string{"HOME=" + t.TempDir(), "PATH=/nonexistent"}
	for name, value := range start.Env {
		env = append(env, name+"="+value)
	}
	_, version := connect(t, env, start.Command, start.Args...)
	if version != "9.8.7" {
		t.Errorf("the server's version is %q", version)
	}
}
