package desktop_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	accepted = `{"content": [], "structuredContent": {"effect": "unverifiable", "route": "accessibility"}}`
	stale    = `{"isError": true, "content": [{"type": "text", "text": "element_token is stale"}],
		"structuredContent": {"status": "refused", "refusal": {"code": "stale_element_token"}}}`
)

func failure(text, structured string) string {
	return fmt.Sprintf(`{"isError": true, "content": [{"type": "text", "text": %q}], "structuredContent": %s}`, text, structured)
}

// throughFixture returns options for a driver that answers as on a system, but for the replies given.
// edits are pairs of a text in the system's file and its replacement.
func throughFixture(t *testing.T, system string, replies map[string]string, edits ...string) (desktop.Options, driverLog) {
	t.Helper()
	var fixture map[string]any
	text := strings.NewReplacer(edits...).Replace(recorded(t, filepath.Join("testdata", system+".json")))
	err := json.Unmarshal([]byte(text), &fixture)
	if err != nil {
		t.Fatal(err)
	}
	for call, reply := range replies {
		fixture["replies"].(map[string]any)[call] = json.RawMessage(reply)
	}
	path := filepath.Join(t.TempDir(), "fixture")
	data, err := json.Marshal(fixture)
	err = errors.Join(err, os.WriteFile(path, data, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	env := append(testkit.BareEnv(t), "CUA_TEST_FIXTURE="+path, "CUA_TEST_LOG="+path+".log")
	return desktop.Options{AppID: "the.id", Driver: "testdata/fixture-driver.mjs", Env: env}, driverLog(path + ".log")
}

func TestOtherSystemsAreRead(t *testing.T) {
	t.Parallel()
	for system, want := range map[string]struct {
		idKey, controls, text string
		kills                 int
	}{
		"windows": {
			idKey: "aumid",
			controls: `button "Seven"
button "Undo" (disabled)
textbox "Name" (value: Ada)
textbox "Notes" (value: one - Text 'Paid in full' two)
textbox "Password" (password)
textbox "Repeat the password" (password)
textbox "Key" (password)
textbox "Code"
textbox "Old password" (password, disabled)
checkbox "Gift wrap" (checked)
combobox "City" (value: Quito)
option "Lamp" (selected)
option "Desk"`,
			text: "Shop\nDisplay is 0\nSeven\n7\nUndo\nTerms:\n- no refunds\n- \"as is\"\nName\nRepeat the password\nGift wrap\nOrders\nLamp\nDesk",
		},
		"macos": {
			idKey: "bundle_id", kills: 1,
			controls: `menuitem "File" (collapsed, covered by dialog)
button "7" (covered by dialog)
textbox "Name:" (value: Ada, covered by dialog)
textbox "Key" (password, covered by dialog)
textbox "Password:" (password, covered by dialog)
checkbox "Gift wrap" (checked, covered by dialog)
combobox "City" (value: Quito, covered by dialog)
textbox "Type the shop's name"
button "Cancel"
button "Delete shop"`,
			text: "Shop\nFile\n0\n7\nName:\nPassword:\nGift wrap\nType the shop's name\nCancel\nDelete shop",
		},
	} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			opts, log := throughFixture(t, system, nil)
			u := open(t, opts)
			o := u.look()
			diff := cmp.Diff(want.controls, describe(o)) + cmp.Diff(want.text, o.Text())
			if diff != "" {
				t.Error(diff)
			}
			all, err := json.Marshal(o)
			if err != nil || strings.Contains(string(all), "hunter") || strings.ContainsAny(string(all), "●\uf79a") {
				t.Errorf("a password shows (%v): %s", err, all)
			}
			err = u.app.Close()
			if err != nil || log.calls(t, "launch_app")[0].Arguments[want.idKey] != "the.id" || len(log.calls(t, "kill_app")) != want.kills {
				t.Errorf("after %v, the calls were %v", err, log.entries(t))
			}
			for _, call := range log.calls(t, "get_window_state") {
				if call.Arguments["window_id"] == 131500.0 {
					t.Fatal("another application's window in the same frame host was read")
				}
			}
		})
	}
}

func TestAFrameHostIsConfinedThoughItsWindowsShowLate(t *testing.T) {
	t.Parallel()
	const none = `{"content": [], "structuredContent": {"windows": []}}`
	const both = `{"content": [], "structuredContent": {"windows": [
		{"window_id": 131500, "app_name": "ApplicationFrameHost.exe", "title": "Mail"},
		{"window_id": 393740, "app_name": "ApplicationFrameHost.exe", "title": "Shop"}]}}`
	opts, log := throughFixture(t, "windows", map[string]string{"list_windows": "[" + none + "," + both + "]"}, "7120", strconv.Itoa(os.Getpid()))
	u := open(t, opts)
	text := u.look().Text()
	err := u.app.Close()
	if err != nil || strings.Contains(text, "Private letter") || len(log.calls(t, "kill_app")) > 0 {
		t.Errorf("after %v and the kills %v, the text is:\n%s", err, log.calls(t, "kill_app"), text)
	}
}

func TestEnterInASheetIsTiedToItsButton(t *testing.T) {
	t.Parallel()
	// A text after the buttons poses as one more.
	opts, _ := throughFixture(t, "macos", nil, `\n- [10] AXMenuBar`, `\n    - AXStaticText = \"Note\"\n    - AXButton \"Continue\"\n- [10] AXMenuBar`)
	form := open(t, opts).control(`textbox "Type the shop's name"`).Form
	if form == nil || form.Submit != "Delete shop or Continue" {
		t.Errorf("the review guard is told %+v", form)
	}
}

// replay runs steps on the Windows fixture, and returns the status, the whole result and the log.
func replay(t *testing.T, replies map[string]string, check string, steps ...action.Action) (run.Status, string, driverLog) {
	t.Helper()
	opts, log := throughFixture(t, "windows", replies)
	checks, err := verify.Parse(check)
	if err != nil {
		t.Fatal(err)
	}
	result, err := run.Do(t.Context(), open(t, opts).app, nil, run.Task{Goal: "Shop", Plan: steps, Checks: checks}, run.Options{PlanOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Status, fmt.Sprintf("%+v", result), log
}

func TestAClickIsSentAgainOnlyIfItWasNotDelivered(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		first    string
		verified bool
		modes    []any
	}{
		"stale":        {stale, true, []any{nil, nil}},
		"not in front": {failure("Background delivery is not available", `{"code": "background_unavailable"}`), true, []any{nil, "foreground"}},
		"partly sent":  {failure("Background delivery is not available", `{"code": "background_unavailable", "effect": "partial"}`), false, []any{nil}},
		// Windows gives these after it has tried to inject the input, or has invoked the element once of twice.
		"failed injection": {failure("Background delivery is not available", `{"code": "background_unavailable", "effect": "refused", "cause": "up failed"}`), false, []any{nil}},
		"failed invoke":    {failure("Background delivery is not available", `{"code": "background_unavailable", "event_kind": "mouse_click", "target_class": "WinUIDesktopWin32WindowClass"}`), false, []any{nil}},
		"any other way":    {failure("InvokePattern.Invoke failed", "null"), false, []any{nil}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			status, result, log := replay(t, map[string]string{"click": "[" + c.first + "," + accepted + "]"},
				"text-contains:Display is 7", action.Action{Type: action.Click, Target: "Seven"})
			var modes []any
			for _, call := range log.calls(t, "click") {
				modes = append(modes, call.Arguments["delivery_mode"])
			}
			if (status == run.Verified) != c.verified || !cmp.Equal(modes, c.modes) {
				t.Errorf("clicks in the modes %v gave %s", modes, result)
			}
		})
	}
}

func TestTypingKeepsSecrets(t *testing.T) {
	t.Parallel()
	opts, log := throughFixture(t, "windows", map[string]string{
		"set_value": "[" + failure(`SetValue("s3\"cret") failed`, "null") + "," + failure(`cannot set s3"cret`, "null") + "," + accepted + "]",
		"press_key": stale,
	})
	u := open(t, opts)
	secret := typing(`s3"cret`)
	secret.Target = u.control(`"Code"`).ID
	for range 2 {
		_, err := u.app.Act(t.Context(), secret)
		if err == nil || strings.Contains(err.Error(), "s3") {
			t.Errorf("a failure to type: %v", err)
		}
	}
	if !u.do(secret, `"Code"`).Password {
		t.Error("a field that gives nothing back is not taken for a password field")
	}
	secret.Submit = true
	_, err := u.app.Act(t.Context(), secret)
	if err == nil || errors.Is(err, action.ErrStale) || len(log.calls(t, "press_key")) != 1 {
		t.Errorf("a stale Enter after the text went in would have it typed again: %v", err)
	}
}

func TestKeysAndScrollsAreNamedForTheDriver(t *testing.T) {
	t.Parallel()
	opts, log := throughFixture(t, "windows", nil)
	u := open(t, opts)
	for _, chord := range []string{"Alt+Tab", "Meta+R", "Control+Escape", "Control+Alt+Delete", "a+b", "Shift", "NoSuchKey"} {
		_, err := u.app.Act(t.Context(), keypress(chord))
		if !errors.Is(err, action.ErrRefused) {
			t.Errorf("%s: %v, want a refusal", chord, err)
		}
	}
	u.act(keypress("CTRL", "SHIFT", "ArrowLeft"))
	u.do(action.Action{Type: action.Scroll, DeltaY: new(-100.0)}, `"Lamp"`)
	got := fmt.Sprint(log.calls(t, "press_key"), log.calls(t, "scroll"))
	want := "[{0 press_key map[key:left modifiers:[ctrl shift] pid:7120 window_id:393740]}] " +
		"[{0 scroll map[amount:3 by:line direction:up element_token:s00000001:10 pid:7120 window_id:393740]}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// deadline is a context whose time runs out when the one within is cancelled.
type deadline struct{ context.Context }

func (deadline) Value(any) any { return nil } // Or its children would ask the one within.

func (d deadline) Err() error {
	if d.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

func TestOtherSystemsSayWhyTheyCannotOpen(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ system, call, reply, want string }{
		"no permission":  {"macos", "check_permissions", `{"content": [], "structuredContent": {"accessibility": false}}`, "allow Accessibility for the terminal"},
		"no application": {"windows", "launch_app", failure("Failed to activate packaged app", "null"), "the.id did not start; check its name or id"},
		"empty tree": {"windows", "get_window_state 393740",
			`{"content": [], "structuredContent": {"elements": [], "tree_markdown": "- Window \"Shop\"\n"}}`, "the application must support accessibility"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A process that runs has to stand behind the windows.
			replies := map[string]string{"launch_app": fmt.Sprintf(`{"content": [], "structuredContent": {"pid": %d, "windows": [{"window_id": 393740}]}}`, os.Getpid())}
			replies[c.call] = c.reply
			opts, log := throughFixture(t, c.system, replies)
			ctx, expire := context.WithCancel(t.Context())
			defer expire()
			opened := make(chan error, 1)
			go func() {
				_, err := desktop.Open(deadline{ctx}, opts)
				opened <- err
			}()
			eventually(t, "Open ends, or looks twice", func() bool { return len(opened) > 0 || len(log.calls(t, "get_window_state")) > 1 })
			expire()
			err := <-opened
			if err == nil || !strings.Contains(err.Error(), c.want) || running(log.entries(t)[0].PID) {
				t.Errorf("got %v, want an error with %q and no driver left", err, c.want)
			}
		})
	}
}
