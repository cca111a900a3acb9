package testkit

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// T is what is needed of a test or a test script.
type T interface {
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Daemon starts a command that lives until the test ends.
func Daemon(t T, env []string, command ...string) (*exec.Cmd, *bufio.Reader) {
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

// ReadLine reads a line of a daemon's output.
func ReadLine(t T, r *bufio.Reader) string {
	text, err := r.ReadString('\n')
	if err != nil {
		t.Fatalf("reading a line: %v", err)
	}
	return strings.TrimSpace(text)
}

// BareEnv has a home of its own, and no display or bus.
func BareEnv(t T) []string {
	home := tempDir(t)
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_RUNTIME_DIR=" + home, "LANG=C.UTF-8",
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local",
	}
}

// SessionBus starts a session bus that can activate the named services and no
// others, so that no portal or file daemon starts.
func SessionBus(t T, env []string, services ...string) []string {
	dir := tempDir(t)
	for _, name := range services {
		if err := os.Symlink("/usr/share/dbus-1/services/"+name+".service", filepath.Join(dir, name+".service")); err != nil {
			t.Fatalf("%v", err)
		}
	}
	config := filepath.Join(dir, "session.conf")
	err := os.WriteFile(config, []byte(`<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
		<servicedir>`+dir+`</servicedir>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
		</busconfig>`), 0o600)
	if err != nil {
		t.Fatalf("%v", err)
	}
	_, out := Daemon(t, env, "dbus-run-session", "--config-file="+config, "--",
		"sh", "-c", `echo "$DBUS_SESSION_BUS_ADDRESS"; exec sleep infinity`)
	return append(slices.Clone(env), "DBUS_SESSION_BUS_ADDRESS="+ReadLine(t, out))
}

// Desktop starts a display and buses for one test, and returns their environment.
func Desktop(t T) []string {
	env := BareEnv(t)
	_, out := Daemon(t, env, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x800x24")
	return SessionBus(t, append(env, "DISPLAY=:"+ReadLine(t, out)), "org.a11y.Bus")
}

// ManagedDesktop is Desktop with a window manager, without which cua-driver sends no keys. flags are openbox's.
func ManagedDesktop(t T, flags ...string) []string {
	env := Desktop(t)
	_, out := Daemon(t, env, append([]string{"openbox", "--startup", "echo ready"}, flags...)...)
	for ReadLine(t, out) != "ready" {
	}
	return env
}

// Driver returns a program that serves cua-driver's real engine as its executable does.
func Driver() string {
	return filepath.Join(Root(), "pkg", "desktop", "testdata", "cua-driver.mjs")
}

// tempDir has a short name, as sockets go into it.
func tempDir(t T) string {
	dir, err := os.MkdirTemp("", "desktop")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
