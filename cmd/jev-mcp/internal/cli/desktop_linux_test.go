package cli

import (
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func init() { scriptCommands["desktop"] = scriptDesktop }

// scriptDesktop is "desktop [COMMAND...]": the rest of the script runs on a
// display and buses of its own. COMMAND is started there, with its id in PID.
// DRIVER stands for cua-driver.
func scriptDesktop(ts *testscript.TestScript, _ bool, args []string) {
	t := scriptT{ts}
	env := testkit.Desktop(t)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
	ts.Setenv("DRIVER", testkit.Driver())
	if len(args) > 0 {
		cmd, _ := testkit.Daemon(t, env, args...)
		ts.Setenv("PID", strconv.Itoa(cmd.Process.Pid))
	}
}

type scriptT struct{ *testscript.TestScript }

func (t scriptT) Cleanup(f func()) { t.Defer(f) }
