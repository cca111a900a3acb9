package e2e

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestTheUserSignsInInAWindow(t *testing.T) {
	t.Parallel()
	s, m := signInPages(t), newMachine(t, nil)
	if out, code := m.cli("login", s.url, "--name", "ana"); code != 2 || !strings.Contains(out, "no display") {
		t.Errorf("with no display it exits with %d", code)
	}
	_, display := testkit.Daemon(t, m.env, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1400x900x24")
	cmd := m.command(testkit.Binary(t), "login", s.url+"/login?at-once", "--name", "ana")
	cmd.Env = append(slices.Clone(cmd.Env), "JEV_MCP_BROWSER=", "DISPLAY=:"+testkit.ReadLine(t, display))
	keyboard := must(cmd.StdinPipe())
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the sign-in", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Contains(s.events, "POST /reply?status=200&ana")
	})
	_, _ = io.WriteString(keyboard, "\n")
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	m.stdio(host{}).call("jev_run", obj{"login": "ana", "url": s.url + "/me", "verify": []string{signedIn}}).is("verified")
}
