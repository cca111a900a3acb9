package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// released returns the path of a file that the release 20b4229 read or wrote. Those files never change.
func released(name string) string {
	return filepath.Join(testkit.Root(), "testdata", "released", "20b4229", name)
}

func readJSON[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// releasedMachine has the released settings file.
func releasedMachine(t *testing.T) *machine {
	return newMachine(t, nil, "JEV_MCP_CONFIG="+released("settings.json"), "APP_PASSWORD="+password,
		"JEV_MCP_BROWSER_ARGS="+shellquote.Join(testkit.BrowserArgs...))
}

type toolSchema struct {
	Type                        string
	Enum, Required              []string
	Minimum, Maximum            *float64
	Items, AdditionalProperties *toolSchema
	Properties                  map[string]*toolSchema
}

// releasedActions are the types that the release took, though its schema did not list them.
var releasedActions = strings.Fields("click double_click move scroll type select keypress drag wait navigate back forward reload screenshot dialog tab viewport upload")

// admits fails the test unless s takes every value that old took.
func (s *toolSchema) admits(t *testing.T, path string, old *toolSchema) {
	if old == nil {
		return
	}
	if s == nil || s.Type != old.Type {
		t.Errorf("%s is gone, or is no longer a %s", path, old.Type)
		return
	}
	if strings.HasSuffix(path, "[].type") {
		old.Enum = releasedActions
	}
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
	}
	if s.Enum != nil && (old.Enum == nil || !within(old.Enum, s.Enum)) {
		t.Errorf("%s takes only %q, and took %q", path, s.Enum, old.Enum)
	}
	if !within(s.Required, old.Required) {
		t.Errorf("%s requires %q, and required %q", path, s.Required, old.Required)
	}
	if s.Minimum != nil && (old.Minimum == nil || *s.Minimum > *old.Minimum) || s.Maximum != nil && (old.Maximum == nil || *s.Maximum < *old.Maximum) {
		t.Errorf("%s has a narrower range", path)
	}
	s.Items.admits(t, path+"[]", old.Items)
	s.AdditionalProperties.admits(t, path+".*", old.AdditionalProperties)
	for name, property := range old.Properties {
		s.Properties[name].admits(t, path+"."+name, property)
	}
}

func TestReleasedArgumentsAreStillTaken(t *testing.T) {
	t.Parallel()
	schemas := func(data []byte) map[string]*toolSchema {
		byName := map[string]*toolSchema{}
		for _, tool := range readJSON[struct {
			Tools []struct {
				Name        string
				InputSchema *toolSchema
			}
		}](t, data).Tools {
			byName[tool.Name] = tool.InputSchema
		}
		return byName
	}
	now := schemas(releasedMachine(t).stdio(host{}).request("tools/list", obj{}))
	old := schemas(must(os.ReadFile(released("tools.json"))))
	if len(old) != 7 {
		t.Fatalf("the fixture has %d tools, want 7", len(old))
	}
	for name, schema := range old {
		now[name].admits(t, name, schema)
	}
}

// keepsFields fails the test unless got has every field of old, with the same JSON type.
func keepsFields(t *testing.T, path string, got, old any) {
	if reflect.TypeOf(got) != reflect.TypeOf(old) {
		t.Errorf("%s is %v, and was %v", path, got, old)
		return
	}
	switch old := old.(type) {
	case obj:
		for name, value := range old {
			keepsFields(t, path+"."+name, got.(obj)[name], value)
		}
	case []any:
		if len(got.([]any)) < min(len(old), 1) {
			t.Errorf("%s is empty, and was %v", path, old)
		} else if len(old) > 0 {
			keepsFields(t, path+"[0]", got.([]any)[0], old[0])
		}
	}
}

func TestReleasedCallsReturnTheirFields(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), releasedMachine(t).stdio(host{})
	calls := strings.ReplaceAll(string(must(os.ReadFile(released("calls.json")))), "http://127.0.0.1:3000", s.url)
	for _, call := range readJSON[[]struct {
		Tool              string
		Arguments, Result obj
	}](t, []byte(calls)) {
		r := c.call(call.Tool, call.Arguments)
		got := readJSON[obj](t, []byte(r.structured))
		keepsFields(t, call.Tool, got, call.Result)
		if got["status"] != call.Result["status"] || strings.Contains(r.text, "Settings:") {
			t.Errorf("%s ended as %v, and not as %v with no word on the settings", call.Tool, got["status"], call.Result["status"])
		}
	}
	s.saw(t, "signed in ana@example.test", "profile Ana, Ecuador, cv.txt=Ten years, width 1000", "step 0", "step 1")
}

func TestReleasedPlanReplays(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	replay := releasedMachine(t).command(testkit.Binary(t), "run", "--task-file", released("plan.json"), "--start", s.url+"/login.html#/profile.html")
	if out, err := replay.CombinedOutput(); err != nil || strings.Contains(string(out), "warning") {
		t.Errorf("%v\n%s", err, out)
	}
	s.saw(t, "signed in ana@example.test", "profile Ana, Ecuador, cv.txt=Ten years, width 1000")
}

func TestReleasedTraceMakesAReport(t *testing.T) {
	m := releasedMachine(t)
	report := filepath.Join(m.home, "report.html")
	if out, err := m.command(testkit.Binary(t), "report", "--trace", released("trace.jsonl"), "--out", report).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	page := string(must(os.ReadFile(report)))
	for _, want := range []string{"All 2 runs passed", "Save profile", "Ecuador", "Click Next until the last step", "text-contains:is step 1."} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}
