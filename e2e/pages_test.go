package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// Every call also checks the size of its result.
func TestGoalReachesItsControlOnAHugePage(t *testing.T) {
	t.Parallel()
	goals := []struct {
		goal  string
		picks []string
	}{
		{"Open report 4999", []string{`"Report 4999"`}},
		{"Choose Product 999 and go on", []string{`option "Product 999"`, `"Continue"`}},
	}
	args := func(s *site, goal string) obj {
		return obj{"goal": goal, "url": s.url + "/huge", "verify": []string{"text-contains:Recorded"}}
	}
	for _, limit := range []int{255, 26} {
		t.Run(fmt.Sprint("System One with ", limit), func(t *testing.T) {
			s := newSite(t)
			settings, model := typesafe(t, testkit.ModelScript(slices.Concat(goals[0].picks, goals[1].picks)...))
			settings["typesafe"].(obj)["maxOptions"] = limit
			c := newMachine(t, settings).stdio(host{})
			for _, g := range goals {
				c.call("jev_run", args(s, g.goal)).is("verified")
			}
			s.saw(t, "report 4999", "Product 999")
			for _, r := range model.Requests() {
				if len(r.Options) > limit || len(r.Body) > 16_000 || r.Find(`"Continue"`) == "" || !strings.Contains(r.State, "left out") {
					t.Errorf("%d options in %d bytes; want Continue among them and word of the rest:\n%s", len(r.Options), len(r.Body), r.Body)
				}
			}
		})
	}
	t.Run("the caller", func(t *testing.T) {
		s, c := newSite(t), newMachine(t, nil).stdio(host{})
		for _, g := range goals {
			r := c.call("jev_run", args(s, g.goal))
			for _, pick := range g.picks {
				r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(pick)})
			}
			r.is("verified")
		}
		s.saw(t, "report 4999", "Product 999")
	})
}

func TestReadingAHugePage(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	r := c.call("jev_run", obj{"url": s.url + "/huge", "verify": []string{"text-contains:Owner4321"}}).is("verified")
	if r.says("Owner4321 | 12963 pages"); strings.Contains(r.FinalPage.Text, "Owner4321") || len(r.FinalPage.Elsewhere) != 1 {
		t.Errorf("want the row under elsewhere alone, got %+v", r.FinalPage)
	}
	if page := c.call("jev_state", obj{"read": true}).ok().says("Report 1", "read on with offset"); page.NextOffset == 0 {
		t.Error("the first page of Markdown is the last")
	}
	c.call("jev_state", obj{"find": "Archive"}).ok().says("Archive")
	c.call("jev_state", obj{"find": "Product 999"}).ok().says("Product 999")
	c.call("jev_actions", obj{"actions": []obj{click(c.call("jev_state", obj{"find": "Report 4998"}).Matches[0].ID)}}).ok()
	s.saw(t, "report 4998")
}

// Go's decoder would hide half a pair, so this looks at what the TypeScript client passes on.
func TestBrokenSurrogatesBecomeReplacementCharacters(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).official("v1", "stdio", host{})
	c.call("jev_run", obj{"goal": "Press it", "url": s.url + "/surrogates.html"}).is("needs_decision").says("title \uFFFD", "caption \uFFFD", "value \uFFFD")
	c.call("jev_state", obj{"find": "caption", "read": true}).ok().says("caption \uFFFD")
	c.call("jev_logs", nil).ok().says("console \uFFFD")
	all, _ := c.transcript()
	if strings.Contains(strings.ToLower(all), `\ud`) || strings.Contains(all, "😀\uFFFD") {
		t.Errorf("a character was split:\n%s", all)
	}
}

func TestPlanStepThatDoesNotMatchGoesToTheCaller(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	c := m.stdio(host{})
	r := c.call("jev_run", obj{
		"url": testkit.Serve(t, testkit.NodeModule(t, "todomvc")) + "/examples/backbone/",
		"plan": []obj{
			{"type": "type", "target": "New todo", "text": "Buy milk", "submit": true},
			{"type": "type", "target": "textbox", "text": "Buy tea", "submit": true},
			click("checkbox"),
			click("Active"),
		},
		"verify": []string{"text-contains:1 item left", "text-absent:Buy tea"},
	}).is("needs_decision").says("step 1 of 4", "nothing matches")
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option("TYPE_TEXT")}).is("needs_decision").says("step 3 of 4", "3 things match")
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option("CLICK", "checkbox", "Buy tea")}).is("verified")
	// A sidebar of links comes first on this page.
	if !strings.Contains(r.FinalPage.Text, "Buy milk") {
		t.Errorf("the evidence lacks what the run added: %q", r.FinalPage.Text)
	}
	if out, err := m.command(testkit.Binary(t), "run", "--task-file", r.PlanPath).CombinedOutput(); err != nil {
		t.Errorf("replaying the mended plan: %v\n%s", err, out)
	}
}
