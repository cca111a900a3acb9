package desktop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

var _ run.Surface = (*desktop.App)(nil)

func typing(text string) action.Action { return action.Action{Type: action.Type, Text: &text} }

// running reports whether pid is alive, and not merely waiting to be reaped.
func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestCalculatorAdds(t *testing.T) {
	t.Parallel()
	u := open(t, desktop.Options{Command: []string{"galculator"}})
	seven := u.control(`button "7"`)
	// A key that is pressed again before it has sprung back is lost.
	u.click("1", "1", "+", "7", "7", "=")
	if !u.shows("88") {
		t.Errorf("11 + 77 shows:\n%s", u.look().Text())
	}
	o := u.look()
	if o.Title != "galculator" || u.control(`button "7"`).ID != seven.ID {
		t.Errorf("title %q, or the key lost its id %s", o.Title, seven.ID)
	}
	if !strings.Contains(o.Text(), "1\n2\n3") {
		t.Errorf("the keys are not in reading order:\n%s", o.Text())
	}
	if all := describe(o); strings.Contains(all, "Quit") || strings.Contains(all, `"sin"`) {
		t.Errorf("controls that are not showing are offered:\n%s", all)
	}
}

func TestFormRecordsWhatWasEntered(t *testing.T) {
	t.Parallel()
	command, answer := zenity(t, "--forms", "--add-entry=Name", "--add-password=PIN",
		"--add-combo=City", "--combo-values=Quito|Lima|Bogotá", "--add-list=Size", "--list-values=Small|Large")
	env := testkit.Desktop(t)
	u := open(t, desktop.Options{Command: command, Env: env})
	u.do(typing("first"), `textbox "Name"`)
	u.do(typing("Zoë $(x) 東京"), `textbox "Name"`)
	if !u.do(typing("s3cret-pin"), `textbox "PIN"`).Password {
		t.Error("typing a password is not reported as such")
	}
	u.do(action.Action{Type: action.Select, Text: new("Bogotá")}, `combobox "City"`)
	u.click("Large")

	if pin := u.control(`"PIN"`); !pin.Password || pin.Value != "" {
		t.Errorf("the password field is %+v", pin)
	}
	if name, city := u.control(`"Name"`).Value, u.control(`"City"`).Value; name != "Zoë $(x) 東京" || city != "Bogotá" {
		t.Errorf("the fields hold %q and %q", name, city)
	}
	if text := u.look().Text(); strings.Contains(text, "Zoë") || strings.Contains(text, "●") {
		t.Errorf("what was typed is in the window's text:\n%s", text)
	}
	u.click("OK")
	if got, want := recorded(t, answer), "Zoë $(x) 東京|s3cret-pin|Bogotá|Large"; strings.TrimSuffix(got, ",") != want {
		t.Errorf("the form recorded %q, want %q", got, want)
	}
	eventually(t, "the observation is empty", func() bool { return slices.Contains(u.look().Notes, "the application has closed") })
	if _, err := u.app.Act(t.Context(), action.Action{Type: action.Click, Target: "e1"}); !errors.Is(err, action.ErrLost) {
		t.Errorf("a click after the application closed: %v", err)
	}
}

func TestPasswordIsNeverAskedFor(t *testing.T) {
	t.Parallel()
	env := testkit.Desktop(t)
	u := open(t, desktop.Options{Command: []string{"zenity", "--entry", "--hide-text", "--text=PIN"}, Env: env})
	_, address := testkit.Daemon(t, env, "dbus-send", "--session", "--print-reply=literal", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
	bus, _ := address.ReadString('\n')
	_, traffic := testkit.Daemon(t, env, "dbus-monitor", "--address", strings.TrimSpace(bus), "type=method_call")
	testkit.ReadLine(t, traffic)

	u.do(typing("s3cret-pin"), `textbox "PIN"`)
	u.look()
	u.do(action.Action{Type: action.Click}, `textbox "PIN"`)
	// The field is the one that was filled, and the click marks the end.
	var field string
	var reads []string
	for call := ""; !strings.Contains(call, "member=GrabFocus"); call = testkit.ReadLine(t, traffic) {
		_, rest, _ := strings.Cut(call, " path=")
		path, _, _ := strings.Cut(rest, ";")
		switch {
		case strings.Contains(call, "member=SetTextContents"):
			field = path
		case strings.Contains(call, "interface=org.a11y.atspi.Text;"):
			reads = append(reads, path)
		}
	}
	if field == "" || len(reads) == 0 || slices.Contains(reads, field) {
		t.Errorf("the field is %q, and text was read from %q", field, reads)
	}
}

func TestEditorSavesThroughAModalDialog(t *testing.T) {
	t.Parallel()
	u := open(t, desktop.Options{Command: []string{"mousepad"}})
	path := filepath.Join(t.TempDir(), "note.txt")
	u.do(typing("one\ntwo"), "textbox")
	u.click("File", "Save As...")
	eventually(t, "the dialog opens", func() bool { return u.look().Title == "Save As" })

	behind := u.control(`menuitem "Edit"`)
	if _, err := u.app.Act(t.Context(), action.Action{Type: action.Click, Target: behind.ID}); behind.CoveredBy == "" || !errors.Is(err, action.ErrRefused) {
		t.Errorf("a click behind the dialog (covered by %q): %v", behind.CoveredBy, err)
	}
	u.do(typing(path), `textbox "Name`)
	u.do(action.Action{Type: action.Click}, `button "Save"`)
	if got := recorded(t, path); got != "one\ntwo" {
		t.Errorf("the editor saved %q", got)
	}
}

func TestRowsAreToldApartAndScrolledTo(t *testing.T) {
	t.Parallel()
	args := []string{"--list", "--checklist", "--height=400", "--column=Pick", "--column=City"}
	for i := range 30 {
		args = append(args, "FALSE", fmt.Sprintf("Town %02d", i))
	}
	command, answer := zenity(t, args...)
	u := open(t, desktop.Options{Command: command})
	u.do(action.Action{Type: action.Click}, "checkbox", "Town 02")
	if box := u.control("checkbox", "Town 02"); !slices.Contains(box.States, "checked") {
		t.Errorf("after a click: %s", box.Describe())
	}
	if u.control(`"Town 29"`).InView || !u.control(`"Town 00"`).InView {
		t.Error("at the top, the first row should be in view and the last not")
	}
	u.do(action.Action{Type: action.Click}, "checkbox", "Town 20")
	for pane := u.look().Panes[0]; pane.Down; pane = u.look().Panes[0] {
		if _, err := u.app.Act(t.Context(), action.Action{Type: action.Scroll, Target: pane.ID, DeltaY: new(600.0)}); err != nil {
			t.Fatal(err)
		}
	}
	if !u.control(`"Town 29"`).InView || u.control(`"Town 00"`).InView {
		t.Error("at the bottom, the last row should be in view and the first not")
	}
	u.do(action.Action{Type: action.Click}, "checkbox", "Town 29")
	u.click("OK")
	if got := recorded(t, answer); got != "Town 02|Town 20|Town 29" {
		t.Errorf("the list recorded %q", got)
	}
}

func TestDialogsRecordEachKindOfInput(t *testing.T) {
	t.Parallel()
	env := testkit.Desktop(t)
	submit := typing("typed")
	submit.Submit = true
	for _, c := range []struct {
		name, target, want string
		args               []string
		act                action.Action
		confirm            bool
	}{
		{"submit", "textbox", "typed", []string{"--entry"}, submit, false},
		{"enter", "textbox", "preset", []string{"--entry", "--entry-text=preset"}, action.Action{Type: action.Keypress, Keys: []string{"ENTER"}}, false},
		{"double click", `"Lima"`, "Lima", []string{"--list", "--column=City", "Quito", "Lima"}, action.Action{Type: action.DoubleClick}, false},
		{"slider", `slider "Volume"`, "37", []string{"--scale", "--text=Volume"}, typing("37"), true},
		{"editable combo box", "combobox", "c", []string{"--entry", "--entry-text=a", "b", "c"}, action.Action{Type: action.Select, Index: new(2)}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			command, answer := zenity(t, c.args...)
			u := open(t, desktop.Options{Command: command, Env: env})
			u.do(c.act, c.target)
			if c.confirm {
				u.click("OK")
			}
			if got := recorded(t, answer); got != c.want {
				t.Errorf("the dialog recorded %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatCannotBeDoneIsRefused(t *testing.T) {
	t.Parallel()
	u := open(t, desktop.Options{Command: []string{"mousepad"}})
	u.click("Edit")
	undo, editor := u.control(`"Undo"`), u.control("textbox").ID
	if !undo.Disabled {
		t.Errorf("with nothing to undo: %s", undo.Describe())
	}
	for name, a := range map[string]action.Action{
		"disabled":         {Type: action.Click, Target: undo.ID},
		"navigate":         {Type: action.Navigate, URL: "http://127.0.0.1/"},
		"coordinates":      {Type: action.Click, X: new(1.0), Y: new(1.0)},
		"right click":      {Type: action.Click, Target: editor, Button: "right"},
		"chord":            {Type: action.Keypress, Target: editor, Keys: []string{"CTRL", "Q"}},
		"no Enter action":  {Type: action.Type, Target: editor, Text: new("x"), Submit: true},
		"NUL":              {Type: action.Type, Target: editor, Text: new("x\x00")},
		"a site's secret":  {Type: action.Type, Target: editor, Text: new("x"), Origin: func(o string) bool { return o != "" }},
		"select on a text": {Type: action.Select, Target: editor, Text: new("x")},
		"type on a menu":   {Type: action.Type, Target: u.control(`"File"`).ID, Text: new("x")},
	} {
		if _, err := u.app.Act(t.Context(), a); !errors.Is(err, action.ErrRefused) {
			t.Errorf("%s: %v, want a refusal", name, err)
		}
	}
	if got := u.control("textbox").Value; got != "" {
		t.Errorf("refused actions typed %q", got)
	}

	item := u.control(`"Select All"`)
	u.click("Select All")
	if _, err := u.app.Act(t.Context(), action.Action{Type: action.Click, Target: item.ID}); !errors.Is(err, action.ErrStale) {
		t.Errorf("an item of a menu that has closed: %v", err)
	}
}

func TestWaitEndsWhenTheWindowChanges(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	feed, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = feed.Close() }()
	u := open(t, desktop.Options{Command: []string{"sh", "-c", `exec zenity --progress --text=Working < "$0"`, pipe}})
	if _, err := feed.WriteString("# Finished\n"); err != nil {
		t.Fatal(err)
	}
	if _, err := u.app.Act(t.Context(), action.Action{Type: action.Wait}); err != nil || !u.shows("Finished") {
		t.Errorf("after a wait: %v\n%s", err, u.look().Text())
	}
}

func TestStartedIsClosedAndAttachedIsLeft(t *testing.T) {
	t.Parallel()
	env := testkit.Desktop(t)
	other, _ := testkit.Daemon(t, env, "zenity", "--info", "--text=Another application")
	attached := open(t, desktop.Options{PID: other.Process.Pid, Env: env})

	// The wrapper has a child, and neither ends when asked.
	pidFile := filepath.Join(t.TempDir(), "pid")
	started := open(t, desktop.Options{Command: []string{"sh", "-c", `trap "" TERM; galculator & echo $! > "$0"; wait`, pidFile}, Env: env})
	if started.shows("Another application") || !attached.shows("Another application") || attached.shows("sqrt") {
		t.Errorf("each should see only its own window:\n%s\n\n%s", started.look().Text(), attached.look().Text())
	}
	if err := errors.Join(attached.app.Close(), started.app.Close()); err != nil {
		t.Fatal(err)
	}
	pid, _ := strconv.Atoi(recorded(t, pidFile))
	eventually(t, "the started application ends", func() bool { return !running(pid) })
	if !running(other.Process.Pid) {
		t.Error("the attached application was ended")
	}
}

func TestHungOrKilledApplication(t *testing.T) {
	t.Parallel()
	env := testkit.Desktop(t)
	cmd, _ := testkit.Daemon(t, env, "galculator")
	u := open(t, desktop.Options{PID: cmd.Process.Pid, Env: env})
	u.click("1")
	u.look()

	_ = cmd.Process.Signal(syscall.SIGSTOP)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := u.app.Observe(ctx); !errors.Is(err, action.ErrTimeout) {
		t.Errorf("observing a hung application: %v", err)
	}
	_ = cmd.Process.Kill()
	// An empty observation would pass a check that some text is absent.
	if o, err := u.app.Observe(t.Context()); !errors.Is(err, action.ErrLost) {
		t.Errorf("observing a killed application: %v, %v", o, err)
	}
}

func TestOpenSaysWhyItCannot(t *testing.T) {
	t.Parallel()
	env := testkit.Desktop(t)
	calculator := []string{"galculator"}
	for name, c := range map[string]struct {
		opts desktop.Options
		want string
	}{
		"neither":          {desktop.Options{Env: env}, "either a command"},
		"both":             {desktop.Options{Command: calculator, PID: 1, Env: env}, "either a command"},
		"no session bus":   {desktop.Options{Command: calculator, Env: testkit.BareEnv(t)}, "no accessibility bus"},
		"no AT-SPI":        {desktop.Options{Command: calculator, Env: testkit.SessionBus(t, testkit.BareEnv(t))}, "no accessibility bus"},
		"no such program":  {desktop.Options{Command: []string{"no-such-program"}, Env: env}, "not found"},
		"no such process":  {desktop.Options{PID: 1 << 30, Env: env}, "no process"},
		"ends at once":     {desktop.Options{Command: []string{"sh", "-c", "echo no licence >&2; exit 3"}, Env: env}, "exit status 3: no licence"},
		"no accessibility": {desktop.Options{Command: calculator, Env: append(slices.Clone(env), "NO_AT_BRIDGE=1")}, "tree is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			limit := time.Minute
			if name == "no accessibility" {
				limit = 2 * time.Second
			}
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			if app, err := desktop.Open(ctx, c.opts); app != nil || err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}
