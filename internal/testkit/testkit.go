// Package testkit holds what tests of several packages share: loopback sites,
// installed packages, the built binary, fake pages and models, and a desktop.
package testkit

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
)

// BrowserArgs keeps a test's browser on loopback.
var BrowserArgs = []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"}

// BrowserPath returns the browser that the tests were told to use, or "" for the one that is found.
func BrowserPath() string { return os.Getenv("JEV_MCP_BROWSER") }

// Root returns the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Serve serves dir on loopback until the test ends, and returns its address.
func Serve(t testing.TB, dir string) string {
	t.Helper()
	srv := httptest.NewServer(http.FileServer(http.Dir(need(t, dir))))
	t.Cleanup(srv.Close)
	return srv.URL
}

// PythonDocs serves Debian's python3.11-doc and returns its address.
func PythonDocs(t testing.TB) string {
	t.Helper()
	return Serve(t, "/usr/share/doc/python3.11/html")
}

// NodeModule returns the folder of a package from package.json.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return need(t, filepath.Join(Root(), "node_modules", name))
}

func need(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; `make test` installs what the tests need", err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "bin", "test")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	// Packages are tested side by side, and all of them build to one file.
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	path := filepath.Join(dir, "jev-mcp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-o", path, "./cmd/jev-mcp")
	cmd.Dir, cmd.Stderr = Root(), os.Stderr
	return path, cmd.Run()
})

// Binary builds jev-mcp, once per test process, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	// With no browser installed, the binary would download one.
	if _, err := browserfind.Find(BrowserPath()); err != nil {
		t.Fatalf("%v; `make test` installs what the tests need", err)
	}
	path, err := build()
	if err != nil {
		t.Fatalf("building jev-mcp: %v", err)
	}
	return path
}
