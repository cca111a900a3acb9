//go:build unix

package scripts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

const module = "github.com/jev-mcp/jev-mcp"

// This one builds the last commit, so it also finds a file that was never added, or that a module may not hold.
func TestTheDemoRunsFromGoInstall(t *testing.T) {
	repository, gobin := t.TempDir(), t.TempDir()
	run(t, repository, nil, "git", "clone", "--bare", "--depth=1", "--no-tags", "file://"+testkit.Root(), ".")
	run(t, repository, nil, "git", "update-ref", "refs/tags/v0.98.7", "HEAD")

	// The made-up version must not get into the user's module cache, where it would stay.
	cache := t.TempDir()
	linkAllBut(t, moduleCache(t), cache, module, "cache/download/"+module, "cache/vcs")
	env := append(os.Environ(),
		"GOBIN="+gobin,
		"GOMODCACHE="+cache,
		"GOPROXY=off",
		"GONOPROXY="+module,
		"GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+module,
		"CGO_ENABLED=0", // With this and -trimpath, the libraries are compiled once for this test and the release's.
	)
	run(t, gobin, env, "go", "install", "-trimpath", "-modcacherw", "-ldflags=-s", module+"/cmd/jev-mcp@v0.98.7")
	noError(t, os.RemoveAll(cache))

	binary := filepath.Join(gobin, "jev-mcp")
	wantAll(t, run(t, gobin, nil, binary, "version"), "jev-mcp 0.98.7 (")
	wantDemo(t, binary)
}

// linkAllBut fills the folder to with links to what the folder from holds, but for some paths below it.
func linkAllBut(t *testing.T, from, to string, paths ...string) {
	t.Helper()
	below := map[string][]string{}
	for _, path := range paths {
		first, rest, _ := strings.Cut(path, "/")
		below[first] = append(below[first], rest)
	}
	noError(t, os.MkdirAll(to, 0o700))
	entries, err := os.ReadDir(from)
	noError(t, err)
	for _, entry := range entries {
		name := entry.Name()
		rest := below[name]
		switch {
		case rest == nil:
			noError(t, os.Symlink(filepath.Join(from, name), filepath.Join(to, name)))
		case rest[0] != "":
			linkAllBut(t, filepath.Join(from, name), filepath.Join(to, name), rest...)
		}
	}
}
