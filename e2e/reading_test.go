package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func read(target string) obj { return obj{"type": "read", "target": target} }

func TestOneCallActsAndReads(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{})
	r := c.call("jev_run", obj{"url": s.url + "/step/1"}).is("done_unverified").says("# This is step 1.")
	if !strings.HasSuffix(r.FinalPage.Outline, " Next]") || r.FinalPage.Text != "This is step 1.\nNext" {
		t.Errorf("want the link with its id in the outline alone, got %+v", r.FinalPage)
	}

	r = c.call("jev_actions", obj{"actions": []obj{click("Next"), read("css:h1"), click("css:a"), read("main")}}).ok().says("step 2.", "step 3.")
	if len(r.Outputs) != 2 || r.Outputs[0].Step != 2 || r.Outputs[0].Value != "# This is step 2." || strings.Count(r.text, "step 3.") != 1 {
		t.Errorf("want two outputs and no other view of the page, got %+v", r.Outputs)
	}
	if r = c.call("jev_state", obj{"target": "Next"}).ok().says("/step/4"); strings.Contains(r.Markdown, "This is") {
		t.Errorf("more than the link was read: %q", r.Markdown)
	}
	c.call("jev_state", obj{"target": "Invoices"}).refused("nothing visible matches", "This is step 3.")
	c.call("jev_state", obj{"target": "css:a[["}).refused("not a valid CSS selector")
	s.saw(t, "step 1", "step 2", "step 3")

	task := m.write("task.json", `{"start": "`+s.url+`/step/7", "tasks": [
		{"plan": [{"type": "click", "target": "Next"}, {"type": "read"}], "verify": ["url-contains:/8"]}]}`)
	out, err := m.command(testkit.Binary(t), "run", "--task-file", task).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "step 2 returned:\n    # This is step 8.") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestLongReadGoesOnWhereItWasCut(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	first := c.call("jev_actions", obj{"actions": []obj{{"type": "navigate", "url": s.url + "/huge"}, read("table")}}).ok().Outputs[0]
	rows := strings.Count(first.Value, "\n") + 1
	rest := c.call("jev_actions", obj{"actions": []obj{{"type": "read", "target": "table", "options": obj{"offset": first.NextOffset}}}}).ok().Outputs[0]
	line, _, _ := strings.Cut(rest.Value, "\n")
	if rows < 50 || !strings.Contains(line, "| Owner"+strconv.Itoa(rows)+" |") {
		t.Errorf("after %d rows comes %q", rows, line)
	}
}
