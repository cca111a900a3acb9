package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// The other tests often run as root, whose browser has no sandbox.
func TestAnOrdinaryUserHasTheSandbox(t *testing.T) {
	home, err := os.MkdirTemp("", "user") // Only its owner can enter a test's own folder.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	binary := filepath.Join(home, "jev-mcp")
	if err := os.WriteFile(binary, read(t, testkit.Binary(t)), 0o755); err != nil {
		t.Fatal(err)
	}
	var user syscall.SysProcAttr
	if os.Geteuid() == 0 {
		const nobody = 65534
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(home, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	asUser := func(name string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = home, []string{"HOME=" + home, "JEV_MCP_DOWNLOAD=false", browserArgs}, &user
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	report, err := asUser(binary, "doctor")
	if _, denied := asUser("unshare", "--user", "true"); denied != nil && err != nil {
		// This system, like most containers, has no namespaces for a sandbox.
		wantAll(t, report, "FAIL  sandbox", "--no-sandbox")
		return
	}
	wantAll(t, report, "ok    sandbox      on")
	out, _ := asUser(binary, "demo")
	wantAll(t, out, "\nverified: ")
}
