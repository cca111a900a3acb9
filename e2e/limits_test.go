package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestNewTabFlowOutlastsTheTabLimit(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	var r result
	for range 22 {
		r = c.call("jev_run", obj{"url": s.url + "/tabs.html", "plan": []obj{click("Report")}, "verify": "text-contains:Recorded"}).is("verified")
	}
	r.says("the oldest in the background was closed")
	s.saw(t, slices.Repeat([]string{"report"}, 22)...)

	c.call("jev_actions", do(obj{"type": "tab", "options": obj{"shut": true}})).refused("it has close")
	c.call("jev_actions", do(obj{"type": "tab", "options": obj{"close": "soon"}})).refused("options.close: must be true or false")
	c.call("jev_actions", do(obj{"type": "tab", "index": 3, "options": obj{"close": true}})).ok().says("Recorded")
	c.call("jev_actions", do(obj{"type": "tab", "options": obj{"close": true}}, click("Stay"))).ok()
	if tabs := c.call("jev_state", nil).Pages; len(tabs) != 18 {
		t.Errorf("%d tabs are open, want 18", len(tabs))
	}
}

func TestLogsPageForwardFromTheFirstEntry(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/tabs.html", "plan": []obj{click("Log")}})
	if r := c.call("jev_logs", obj{"limit": 10}); r.Logs[0].ID != 492 || r.Omitted != 491 {
		t.Errorf("the newest ten begin at %d and omit %d", r.Logs[0].ID, r.Omitted)
	}
	for after := 0; after < 501; {
		r := c.call("jev_logs", obj{"afterId": after})
		if r.Logs[0].ID != after+1 || r.LastID != after+len(r.Logs) || r.Omitted != 501-r.LastID {
			t.Fatalf("after %d: %d entries from %d, lastId %d, omitted %d", after, len(r.Logs), r.Logs[0].ID, r.LastID, r.Omitted)
		}
		after = r.LastID
	}
}

func TestResumeObeysNewLimits(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	for _, tc := range []struct {
		first, then int
		want        string
	}{{60, 1, "step_limit"}, {1, 5, "needs_decision"}} {
		args := s.walk(9)
		args["maxSteps"] = tc.first
		r := c.call("jev_run", args).is("needs_decision")
		c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`), "maxSteps": tc.then}).is(tc.want)
	}
	r := c.call("jev_run", s.walk(9))
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`)})
	c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`), "maxSteps": 1}).refused("already taken 1 step")
}

func TestHangingChooserPausesForEveryClient(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"v1", "v2-2026"} {
		s := newSite(t)
		settings, model := typesafe(t, func(testkit.ModelRequest) testkit.ModelReply { return testkit.ModelReply{Hang: true} })
		m := newMachine(t, settings)
		c := m.official(version, "stdio", host{model: picking(`"Next"`)})
		c.call("jev_run", s.open("/step/0"))
		settings["callBudgetMs"] = 2000
		m.configure(settings)
		r := c.call("jev_run", obj{"goal": "Go on"}).is("paused")
		for len(model.Requests()) == 0 { // A slow machine may pause before it has asked.
			r = c.call("jev_run", obj{"resume": r.Resume}).is("paused")
		}
	}
}

func TestOutputCapHoldsWhileTheBrowserStaysOpen(t *testing.T) {
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	first := c.call("jev_run", s.open("/step/0"))
	lastMonth := time.Now().AddDate(0, -1, 0)
	for _, path := range []string{first.TracePath, first.PlanPath} {
		if err := os.Chtimes(path, lastMonth, lastMonth); err != nil {
			t.Fatal(err)
		}
	}
	eventually(t, "the old trace to go", func() bool {
		c.call("jev_actions", do(click("Next"))).ok()
		_, err := os.Stat(first.TracePath)
		return os.IsNotExist(err)
	})
	for _, path := range []string{first.PlanPath, first.FinalScreenshot.ArtifactPath} {
		if _, err := os.Stat(path); err != nil {
			t.Errorf("%s is gone too", filepath.Base(path))
		}
	}
}

func TestAScreenshotThatFailsIsTold(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/tabs.html"})
	r := c.call("jev_actions", do(click("Alert"))).ok().says("no screenshot: a dialog is open")
	if r.ArtifactPath != "" {
		t.Errorf("the result names %s", r.ArtifactPath)
	}
}

func TestReadShowsAChangeBetweenPages(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	for i := range 2 {
		c.call("jev_run", obj{"url": fmt.Sprint(s.url, "/step/", i)})
		c.call("jev_state", obj{"offset": 1}).says(fmt.Sprintf("This is step %d.", i))
	}
}
