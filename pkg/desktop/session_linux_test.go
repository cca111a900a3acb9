package desktop_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// daemon starts a command that lives until the test ends.
func daemon(t *testing.T, env []string, command ...string) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.SysProcAttr = env, &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("%v; `make test` installs what the tests need", err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
	return cmd, bufio.NewReader(stdout)
}

func line(t *testing.T, r *bufio.Reader) string {
	t.Helper()
	text, err := r.ReadString('\n')
	if err != nil {
		t.Fatalf("reading a line: %v", err)
	}
	return strings.TrimSpace(text)
}

// bareEnv has a home of its own, and no display or bus.
func bareEnv(t *testing.T) []string {
	t.Helper()
	// Sockets go here, and a test's own folder can be too long a name for them.
	home, err := os.MkdirTemp("", "desktop") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_RUNTIME_DIR=" + home, "LANG=C.UTF-8",
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local",
	}
}

// sessionBus starts a session bus that can activate the named services and no
// others, so that no portal or file daemon starts.
func sessionBus(t *testing.T, env []string, services ...string) []string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range services {
		if err := os.Symlink("/usr/share/dbus-1/services/"+name+".service", filepath.Join(dir, name+".service")); err != nil {
			t.Fatal(err)
		}
	}
	config := write(t, "session.conf", `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
		<servicedir>`+dir+`</servicedir>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
		</busconfig>`)
	_, out := daemon(t, env, "dbus-run-session", "--config-file="+config, "--",
		"sh", "-c", `echo "$DBUS_SESSION_BUS_ADDRESS"; exec sleep infinity`)
	return append(slices.Clone(env), "DBUS_SESSION_BUS_ADDRESS="+line(t, out))
}

// newDesktop starts a display and buses for one test, and returns their environment.
func newDesktop(t *testing.T) []string {
	t.Helper()
	env := bareEnv(t)
	_, out := daemon(t, env, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x800x24")
	return sessionBus(t, append(env, "DISPLAY=:"+line(t, out)), "org.a11y.Bus")
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// recorded waits for a file to hold something, and returns that.
func recorded(t *testing.T, path string) string {
	t.Helper()
	var data []byte
	eventually(t, path+" is written", func() bool {
		data, _ = os.ReadFile(path)
		return len(data) > 0
	})
	return strings.TrimSpace(string(data))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); !holds(); <-tick {
		if ctx.Err() != nil {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// zenity returns a command that shows a dialog and writes its answer to a file.
func zenity(t *testing.T, args ...string) (command []string, answer string) {
	t.Helper()
	answer = filepath.Join(t.TempDir(), "answer")
	return append([]string{"sh", "-c", `zenity "$@" > "$0"`, answer}, args...), answer
}

// user operates an application by the names that it shows.
type user struct {
	t   *testing.T
	app *desktop.App
}

func open(t *testing.T, opts desktop.Options) user {
	t.Helper()
	if opts.Env == nil {
		opts.Env = newDesktop(t)
	}
	app, err := desktop.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := app.Close(); err != nil {
			t.Error(err)
		}
	})
	return user{t, app}
}

func (u user) look() *observe.Observation {
	u.t.Helper()
	o, err := u.app.Observe(u.t.Context())
	if err != nil {
		u.t.Fatal(err)
	}
	return o
}

func describe(o *observe.Observation) string {
	var lines []string
	for _, c := range o.Controls {
		lines = append(lines, c.Describe())
	}
	return strings.Join(lines, "\n")
}

// control finds the first control whose description holds all the words.
func (u user) control(words ...string) observe.Control {
	u.t.Helper()
	o := u.look()
	for _, c := range o.Controls {
		if !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(c.Describe(), w) }) {
			return c
		}
	}
	u.t.Fatalf("no %q among:\n%s", words, describe(o))
	return observe.Control{}
}

func (u user) do(a action.Action, words ...string) action.Outcome {
	u.t.Helper()
	a.Target = u.control(words...).ID
	outcome, err := u.app.Act(u.t.Context(), a)
	if err != nil {
		u.t.Fatalf("%s on %q: %v", a.Type, words, err)
	}
	return outcome
}

func (u user) click(names ...string) {
	u.t.Helper()
	for _, name := range names {
		u.do(action.Action{Type: action.Click}, `"`+name+`"`)
	}
}

func (u user) shows(text string) bool {
	u.t.Helper()
	return slices.Contains(strings.Split(u.look().Text(), "\n"), text)
}
