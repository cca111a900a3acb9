package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func TestReportsOfRealRunsInABrowser(t *testing.T) {
	t.Parallel()
	site := testkit.Serve(t, filepath.Join("testdata", "app"))
	u := newUser(t, map[string]any{})
	in := func(name string) string { return filepath.Join(u.dir, name) }
	u.model(`"Cities"`, "Quito")
	_, served := u.prove(map[string]any{"url": site, "goal": "Edit Quito", "verify": []string{"text-contains:Editing Quito"}})
	u.model(`"Cities"`, "BLOCKED")
	u.run(1, "--start", site, "--goal", "Edit Cusco", "--verify", "text-contains:Editing Cusco", "--trace", in("cli.jsonl"))
	whole, err := os.ReadFile(served)
	if err == nil {
		err = os.WriteFile(in("cut.jsonl"), whole[:len(whole)-40], 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}

	o := loopback.Look(t, "about:blank")
	reports := testkit.Serve(t, u.dir)
	for _, c := range []struct {
		name, trace string
		inOrder     []string
	}{
		{"mcp", served, []string{"Passed", "pass", "Editing Quito", `link "Cities"`, "in row: Quito"}},
		{"cli", in("cli.jsonl"), []string{"Blocked", "fail", "Editing Cusco", `link "Cities"`, "no way forward"}},
		{"cut", in("cut.jsonl"), []string{"Unfinished", "cut off", `link "Cities"`, "in row: Quito"}},
	} {
		if out, err := exec.CommandContext(t.Context(), "jev-mcp", "report", "--trace", c.trace, "--out", in(c.name+".html")).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.name, err, out)
		}
		o.Do(action.Action{Type: action.Navigate, URL: reports + "/" + c.name + ".html"})
		o.Sees("main", c.inOrder...)
		o.Click("label", `link "Cities"`)
		o.Sees(".steps .pane", "decided in", "tokens in", "$0.0", "90%", "What the chooser was shown")
		o.Holds(`document.querySelector(":checked ~ .pane img")?.naturalWidth > 0`)
		o.Lacks("could not be found")
	}
}

func TestAReportOfManyFlowsOpensOnTheFailures(t *testing.T) {
	t.Parallel()
	site := testkit.Serve(t, filepath.Join("testdata", "app"))
	u := newUser(t, map[string]any{})
	args := []string{"--report", filepath.Join(u.dir, "all.html")}
	for _, city := range []string{"Oslo", "Atlantis", "Quito"} {
		const flow = `{"start": "%s/cities.html", "tasks": [{"plan": [{"type": "click", "target": "Edit", "within": "%s"}], "verify": ["text-contains:Editing %[2]s"]}]}`
		path := filepath.Join(u.dir, city+".json")
		if err := os.WriteFile(path, fmt.Appendf(nil, flow, site, city), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	u.run(1, args...)
	o := loopback.Look(t, testkit.Serve(t, u.dir)+"/all.html")
	o.Sees("main", "1 of 3 runs failed", "Blocked", "Atlantis.json", `Click "Edit" within "Atlantis" failed`, "Passed", "Oslo.json", "Passed", "Quito.json")
	o.Holds(`[...document.querySelectorAll(".run")].map(run => run.open).join() == "true,false,false"`)
	o.Sees(".steps .pane", "Atlantis")
	o.Audit("report-flows", "summary")
}
