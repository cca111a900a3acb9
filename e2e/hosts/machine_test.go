//go:build hosts

package hosts

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// packages is where scripts/setup installs the hosts.
var packages = filepath.Join(testkit.Root(), "e2e", "hosts", "node_modules")

// machine is a user's account: an empty home, a project, and few variables.
type machine struct {
	t             *testing.T
	home, project string
	env           []string
}

func newMachine(t *testing.T) *machine {
	requireOnlyLoopback(t)
	home := t.TempDir()
	m := &machine{t: t, home: home, project: filepath.Join(home, "shop")}
	m.env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "XDG_CONFIG_HOME=" + filepath.Join(home, "config")}
	m.write("shop/README.md", "A shop.\n")
	return m
}

// requireOnlyLoopback keeps the hosts from their makers' servers, whatever their settings say.
func requireOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the network %s is up; `make test-hosts` runs these tests with only loopback", each.Name)
		}
	}
}

func (m *machine) write(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.home, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

// command prepares jev-mcp or a host's program, in the project's folder.
func (m *machine) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	path := filepath.Join(packages, ".bin", name)
	if name == "jev-mcp" {
		path = testkit.Binary(m.t)
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir = m.env, m.project
	return cmd
}

func (m *machine) run(name string, args ...string) {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	output, err := m.command(ctx, name, args...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
}

// browserMark is a flag that does nothing, by which this machine's browser is known.
func (m *machine) browserMark() string { return "--owner=" + m.home }

func (m *machine) hasBrowser() bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline") // The pattern is valid.
	for _, path := range commands {
		command, _ := os.ReadFile(path) // The process may have ended.
		if strings.Contains(string(command), m.browserMark()) {
			return true
		}
	}
	return false
}

func (m *machine) awaitNoBrowser() {
	deadline := time.After(patience)
	for m.hasBrowser() {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-deadline:
			m.t.Fatal("the browser outlives the host")
		}
	}
}
