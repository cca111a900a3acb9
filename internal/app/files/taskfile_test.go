package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func load(t *testing.T, text string) (*files.TaskFile, []string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "flow.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return files.LoadTasks(path)
}

// The fixture is never regenerated: users keep files like it.
func TestVersion1StillOpensAndSavesAlike(t *testing.T) {
	want := &files.TaskFile{
		Version: 1, Start: "https://app.example/login?next=/a&b", Hosts: []string{"app.example"},
		Tasks: []files.Task{{
			Goal: "Sign in and edit Quito", Verify: []string{"text-contains:Editing Quito"},
			Steps: new(6), Values: map[string]string{"user": "zoë"},
			Plan: []action.Action{
				{Type: action.Type, Target: "User", Text: new("{{user}}")},
				{Type: action.Type, Target: "Password", Text: new("{{PASSWORD}}"), Submit: true},
				{Type: action.Click, Target: "Edit", Within: "Quito"},
			},
		}},
	}
	saved := filepath.Join(t.TempDir(), "new", "plan.json")
	if err := files.SaveTasks(saved, *want); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{filepath.Join(testkit.Root(), "testdata", "plan-v1.json"), saved} {
		got, warnings, err := files.LoadTasks(path)
		if diff := cmp.Diff(want, got); err != nil || len(warnings) > 0 || diff != "" {
			t.Error(path, err, warnings, diff)
		}
	}
}

func TestJevPilotFilesWorkUnchanged(t *testing.T) {
	const tasks = `[{"goal": "Open Alpha", "verify": ["url-contains:alpha"], "steps": "3", "why": "x"}, {"goal": 42}]`
	want := []files.Task{{Goal: "Open Alpha", Verify: []string{"url-contains:alpha"}, Steps: new(3)}, {Goal: "42"}}
	for _, text := range []string{tasks, `{"tasks": ` + tasks + `}`} {
		got, warnings, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.Tasks); diff != "" || len(warnings) != 1 || !strings.Contains(warnings[0], `"tasks[0].why"`) {
			t.Error(diff, warnings)
		}
	}
}

func TestBadFilesNamePlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                 "flow.json: tasks: must not be empty",
		`{"goal": "x"}`:                      "flow.json: tasks: is required",
		`[{"goal": "x"}, {"verify": []}]`:    "flow.json: tasks[1].goal: is required",
		`[{"goal": "x", "steps": "many"}]`:   "flow.json: tasks[0].steps: must be a number",
		`[{"plan": [{"whithin": "Quito"}]}]`: "flow.json: tasks[0].plan[0].whithin: unknown key",
		`{"version": 2, "tasks": "new"}`:     "flow.json: version 2 needs a newer jev-mcp",
	} {
		if _, _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestHosts(t *testing.T) {
	got := files.Hosts("https://App.example:8443/a", "about:blank", "http://app.example", "file:///tmp/a.html", "http://[::1]:80/", "")
	if diff := cmp.Diff([]string{"app.example", "file", "::1"}, got); diff != "" {
		t.Error(diff)
	}
}
