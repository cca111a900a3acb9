package testkit

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"
)

// devServerTimeout is how long a dev server may take to start, and to answer.
const devServerTimeout = 2 * time.Minute

// Node returns the Node.js to run. It prefers the one that scripts/setup installs where the system's is older.
func Node() string {
	if path, err := exec.LookPath(filepath.Join(Root(), ".tools", "bin", "node")); err == nil {
		return path
	}
	return "node"
}

// Project copies a folder of testdata to where a test may edit it, with the installed packages beside it.
func Project(t testing.TB, name string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(filepath.Join(Root(), "testdata", name)))
	}
	if err == nil {
		err = os.Symlink(NodeModule(t, ""), filepath.Join(dir, "node_modules"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Vite serves a project with Vite's dev server until the test ends, and returns its address.
// Vite builds each module when it is first asked for, which on a busy machine can outlast
// an action's wait, so all of them have been asked for by then.
func Vite(t testing.TB, dir string) string {
	t.Helper()
	address := DevServer(t, dir, "node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", "0")
	paths := []string{"/"}
	for i := 0; i < len(paths); i++ {
		source, err := readURL(address + paths[i])
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range importedPath.FindAllStringSubmatch(source, -1) {
			if !slices.Contains(paths, found[1]) {
				paths = append(paths, found[1])
			}
		}
	}
	return address
}

var importedPath = regexp.MustCompile(`(?:src=|from |import )"(/[^"]+)"`)

func readURL(address string) (string, error) {
	client := http.Client{Timeout: devServerTimeout}
	reply, err := client.Get(address)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", address, reply.Status)
	}
	body, err := io.ReadAll(reply.Body)
	return string(body), err
}

var printedAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// DevServer runs Node.js in a folder until the test ends, and returns the first address that it prints.
func DevServer(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(Node(), args...)
	printed, output := io.Pipe()
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "NO_COLOR=1", "CI=true"}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, t.Output(), time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = output.CloseWithError(cmd.Wait()) })
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		running.Wait()
	})
	deadline := time.AfterFunc(devServerTimeout, func() { _ = cmd.Process.Kill() })
	defer deadline.Stop()
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if address := printedAddress.FindString(lines.Text()); address != "" {
			running.Go(func() { _, _ = io.Copy(io.Discard, printed) })
			return address
		}
	}
	t.Fatalf("%s printed no address", args[0])
	return ""
}
