package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite testdata/tools.json and the manual's results")

func TestToolList(t *testing.T) {
	t.Parallel()
	m := newMachine(t, obj{"policy": "keyword"})
	c := m.stdio(host{})
	raw := c.request("tools/list", obj{})
	t.Logf("size: the list has %d bytes", len(raw))
	if len(raw) >= 9000 || len(c.hello.Instructions) >= 2048 {
		t.Errorf("the list has %d bytes and the instructions %d, want under 9000 and 2048", len(raw), len(c.hello.Instructions))
	}
	var list struct {
		Tools []struct {
			Name        string
			InputSchema obj
		}
	}
	if err := json.Unmarshal(raw, &list); err != nil || len(list.Tools) != 7 {
		t.Fatalf("%d tools, want 7: %v", len(list.Tools), err)
	}
	for _, tool := range list.Tools {
		if tool.InputSchema["type"] != "object" || tool.InputSchema["properties"] == nil {
			t.Errorf("%s: the root is not an object with properties", tool.Name)
		}
		checkSafeSubset(t, tool.Name, tool.InputSchema)
	}

	var pretty bytes.Buffer
	_ = json.Indent(&pretty, append(raw, '\n'), "", "  ")
	if *update {
		_ = os.WriteFile("testdata/tools.json", pretty.Bytes(), 0o600)
	}
	if diff := cmp.Diff(string(must(os.ReadFile("testdata/tools.json"))), pretty.String()); diff != "" {
		t.Errorf("the tools have changed; if that is meant, run with -update:\n%s", diff)
	}

	m.configure(nil)
	if strings.Contains(string(c.request("tools/list", obj{})), "jev_decide") {
		t.Error("jev_decide is listed under the policy pi")
	}
	if _, err := os.Stat(m.output); err == nil {
		t.Error("listing the tools made the output folder")
	}
}

// checkSafeSubset holds a schema to what every model provider accepts.
func checkSafeSubset(t *testing.T, path string, value any) {
	schema, _ := value.(obj)
	if kind, ok := schema["type"].(string); !ok || kind == "array" && schema["items"] == nil {
		t.Errorf("%s: want an object with one type, and items for an array: %v", path, value)
	}
	for key, inner := range schema {
		switch key {
		case "type", "description", "enum", "minimum", "maximum", "required":
		case "items", "additionalProperties":
			checkSafeSubset(t, path+"."+key, inner)
		case "properties":
			for name, property := range inner.(obj) {
				checkSafeSubset(t, path+"."+name, property)
			}
		default:
			t.Errorf("%s: %s is outside the safe subset", path, key)
		}
	}
}

func TestBadArgumentsAreNamedAndNothingIsDone(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	page := s.url + "/step/0"
	for _, tc := range []struct {
		tool string
		args obj
		want string
	}{
		{"jev_run", nil, "goal"},
		{"jev_run", obj{"url": page, "goal": " "}, "goal"},
		{"jev_run", obj{"url": strings.TrimPrefix(page, "http://"), "goal": "g"}, "url: must be a whole address"},
		{"jev_run", obj{"plan": []obj{{"type": "navigate", "url": strings.Replace(page, "http://127.0.0.1", "localhost", 1)}}}, "plan[0].url: must be a whole address"},
		{"jev_run", obj{"url": page, "goal": strings.Repeat("g", 12_001)}, "goal"},
		{"jev_run", obj{"url": page, "goal": "g", "maxSteps": "soon"}, "maxSteps: must be a number"},
		{"jev_run", obj{"url": page, "goal": "g", "maxSteps": 0}, "maxSteps"},
		{"jev_run", obj{"url": page, "goal": "g", "minProbability": 2}, "minProbability"},
		{"jev_run", obj{"url": page, "goal": "g", "verfy": []string{"text-contains:x"}}, "verfy"},
		{"jev_run", obj{"url": page, "goal": "g", "wait_for_previous": true, "checks": []string{"text-contains:x"}}, "checks: is unknown"},
		{"jev_state", obj{"wait_for_previous": true, "wait_for": "Saved"}, "wait_for: is unknown"},
		{"jev_run", obj{"url": page, "goal": "g", "verify": []string{"url-regex:("}}, "verify"},
		{"jev_run", obj{"url": page, "goal": "g", "verify": []string{"file-contains:config.json::x"}}, "file-contains"},
		{"jev_run", obj{"url": page, "goal": "g", "choice": "DONE"}, "choice"},
		{"jev_run", obj{"url": page, "plan": []obj{click("Next"), {"type": "teleport"}}}, "plan[1]"},
		{"jev_run", obj{"url": page, "plan": []obj{{"type": "upload", "target": "CV", "name": "x", "file": "config.json"}}}, "plan[0].file: is unknown; the fields are accept, base64"},
		{"jev_actions", obj{"actions": []obj{}}, "actions"},
		{"jev_actions", obj{"actions": []obj{{"type": "wait", "ms": "soon"}}}, "actions[0].ms"},
		{"jev_actions", obj{"actions": []obj{click("Next")}}, "no browser is open"},
		{"jev_state", obj{"read": true}, "no browser is open"},
		{"jev_logs", obj{"limit": 1001}, "limit"},
		{"jev_logs", nil, "no browser is open"},
		{"jev_stream", obj{"action": "rewind"}, "action"},
		{"jev_stream", obj{"action": "start"}, "no browser is open"},
	} {
		c.call(tc.tool, tc.args).refused(tc.want)
	}
	if c.call("jev_state", nil).Active {
		t.Error("a refused call started a browser")
	}
	c.call("jev_run", s.open("/step/0")).is("done_unverified")
	c.call("jev_actions", obj{"actions": []obj{click("Next"), {"type": "scroll"}}}).refused("actions[1]")
	s.saw(t, "step 0")
}

func TestArgumentsThatHostsAddAreTaken(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/step/0", "verify": "text-contains:step 0", "wait_for_previous": true}).is("verified")
	c.call("jev_actions", obj{"actions": []obj{click("Next")}, "task_progress": "- [x] Open the page", "toolCallId": "call_1"})
	s.saw(t, steps(1)...)
}

func TestNearlyRightArgumentsAreTaken(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	for _, text := range []any{"007", 42, json.Number("12345678901234567890.50")} {
		plan := []obj{{"type": "type", "target": "Search", "text": text, "submit": "true", "within": nil}}
		c.call("jev_run", obj{
			"url": s.url + "/shop.html", "plan": string(must(json.Marshal(plan))), "verify": "text-contains:Recorded",
			"maxSteps": "5", "recordVideo": "false", "values": nil, "resume": "",
		}).is("verified")
	}
	s.saw(t, "007", "42", "12345678901234567890.50")
}

func TestImagesOnlyWhenDeclaredAndWithinLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := newMachine(t, obj{"viewport": obj{"width": 2560, "height": 1600}}).stdio(host{experimental: obj{"imageInput": obj{}}})
	check := func(r result, format string) {
		t.Helper()
		if len(r.images) != 1 {
			t.Fatalf("%d images, want 1", len(r.images))
		}
		size, got, err := image.DecodeConfig(bytes.NewReader(r.images[0].Data))
		if err != nil || got != format || r.images[0].MimeType != "image/"+format || max(size.Width, size.Height) >= 2000 || len(r.images[0].Data)*4/3 >= 990_000 {
			t.Errorf("%s as %s, %dx%d, %d bytes: %v", got, r.images[0].MimeType, size.Width, size.Height, len(r.images[0].Data), err)
		}
	}
	check(c.call("jev_run", s.open("/noise.html")).says("scaled from 2560x1600"), "jpeg")
	small := []obj{{"type": "viewport", "width": 320, "height": 480}}
	check(c.call("jev_actions", obj{"actions": small}).says("screenshot is attached"), "png")
	if r := c.call("jev_actions", obj{"actions": small, "imageInput": false}).says("No image"); len(r.images) != 0 || r.ArtifactPath == "" {
		t.Error("want the screenshot on disk only")
	}
}

// Every call checks the size of its result; this page tries to break that.
func TestResultsStayBoundedAndFenced(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	var checks []string
	for i := range 50 {
		checks = append(checks, fmt.Sprint("text-contains:", i, strings.Repeat("<missing>", 100)))
	}
	asking := c.call("jev_run", obj{"goal": strings.Repeat("Item <7> ", 1300), "url": s.url + "/hostile.html", "verify": checks}).is("needs_decision")
	asking.option("BLOCKED")
	found := c.call("jev_state", obj{"find": "Item", "read": true}).ok()
	for _, r := range []result{
		asking, found,
		c.call("jev_state", nil).ok(),
		c.call("jev_logs", nil).ok(),
		c.call("jev_actions", obj{"actions": []obj{click("Item")}}).is("blocked"),
		c.call("jev_run", obj{"plan": []obj{click(found.Matches[0].ID)}}).is("done_unverified"),
	} {
		name := regexp.MustCompile(`(?m)^<(untrusted-\w+)>$`).FindStringSubmatch(r.says("untrusted").text)
		if name == nil || strings.Count(r.text, "</"+name[1]+">") != 1 {
			t.Fatalf("want one fence in:\n%s", r.text)
		}
		before, rest, _ := strings.Cut(r.text, name[0])
		if _, after, _ := strings.Cut(rest, "</"+name[1]+">"); strings.Contains(before+after, "漢") {
			t.Errorf("page text stands outside the fence:\n%s", before+after)
		}
	}
}

func TestFindAndRead(t *testing.T) {
	t.Parallel()
	c := newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"plan": []obj{{"type": "navigate", "url": testkit.PythonDocs(t) + "/library/index.html"}}}).is("done_unverified")

	address := regexp.MustCompile(`\]\([^)]*\)`)
	var whole strings.Builder
	for offset := 0; ; {
		r := c.call("jev_state", obj{"read": true, "offset": offset}).ok()
		if !strings.Contains(r.text, address.ReplaceAllString(r.Markdown, "]")) {
			t.Fatal("the text is not the Markdown without its addresses")
		}
		whole.WriteString(r.Markdown)
		if offset = r.NextOffset; offset == 0 {
			break
		}
		if offset != whole.Len() {
			t.Fatalf("nextOffset = %d after %d bytes", offset, whole.Len())
		}
	}
	for _, want := range []string{"# The Python Standard Library", " Built-in Types](/library/stdtypes.html)", "Security Considerations"} {
		if !strings.Contains(whole.String(), want) {
			t.Errorf("the pages lack %q", want)
		}
	}
	c.call("jev_state", obj{"read": true, "offset": whole.Len() + 1}).refused("offset")

	hit := c.call("jev_state", obj{"find": "zipapp"}).ok().Matches[0]
	c.call("jev_actions", obj{"actions": []obj{click(hit.ID)}}).ok().says("library/zipapp.html")
}

func TestLogs(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", s.open("/shop.html")).is("done_unverified")
	holds(t, c.act(click("Check address")).says("validation failed", "POST /invalid 422", "five digits").structured, "1 console error, 1 failed request")
	if r := c.call("jev_actions", obj{"actions": []obj{click("Chatter")}}); strings.Contains(r.text, "console error") {
		t.Error("an error was announced twice")
	}
	eventually(t, "the 422's body", func() bool { return strings.Contains(c.call("jev_logs", obj{"level": "error"}).text, "five digits") })
	c.call("jev_logs", obj{"level": "error"}).says("POST", "/invalid", "422", "validation failed")
	c.call("jev_logs", nil).says("line 300", "older entries did not fit")

	lines := 0
	for r := (result{}); r.Total == 0 || len(r.Logs) > 0; {
		r = c.call("jev_logs", obj{"afterId": r.LastID, "limit": 1000, "level": "log"})
		for _, entry := range r.Logs {
			if lines++; !strings.HasPrefix(entry.Text, fmt.Sprint("line ", lines, " ")) {
				t.Fatalf("entry %d is %q", lines, entry.Text)
			}
		}
	}
	if lines != 300 {
		t.Errorf("paging gave %d lines, want 300", lines)
	}
}

func TestStream(t *testing.T) {
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", s.open("/step/7")).is("done_unverified")
	view := c.call("jev_stream", obj{"action": "start", "intervalMs": 250}).ok()
	if again := c.call("jev_stream", obj{"action": "status"}).says(view.URL); !again.Active {
		t.Error("the view is not active")
	}
	if logs, shot := get(view.URL+"logs"), get(view.URL+"screenshot"); !strings.Contains(logs, "/step/7") || !strings.HasPrefix(shot, "\x89PNG") {
		t.Errorf("logs = %s, screenshot = %.20q", logs, shot)
	}
	if c.call("jev_stream", obj{"action": "stop"}).Active || get(view.URL) != "" {
		t.Error("the view outlived stop")
	}
}

// get returns a body, or nothing if nobody answers.
func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}
