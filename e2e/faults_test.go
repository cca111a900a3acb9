package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestBusyThenStopped(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	run := c.start("jev_run", s.open("/stall"))
	await(t, s.stalled, "the request")

	queued := []pending{c.start("jev_run", s.open("/step/0")), c.start("jev_actions", do(click("Next"))), c.start("jev_state", obj{"read": true})}
	logs, view := c.start("jev_logs", nil), c.start("jev_stream", obj{"action": "status"})
	state := c.start("jev_state", nil)
	logs.result().ok().says("still busy with jev_run")
	view.result().ok()
	if !state.result().Active || c.call("jev_stop", nil).ok().Active {
		t.Error("want an active browser before jev_stop and none after")
	}
	if r := run.result().is("interrupted"); r.Failure.Category != "cancelled" {
		t.Errorf("the run failed as %q, want cancelled", r.Failure.Category)
	}
	for _, call := range queued {
		call.result().refused("jev_stop")
	}
	c.call("jev_stop", nil).says("No browser")
	c.call("jev_run", s.open("/step/1")).is("done_unverified")
	s.saw(t, "step 1")
}

func TestCancellationFreesTheBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	asked := make(chan struct{}, 1)
	settings, _ := typesafe(t, func(testkit.ModelRequest) testkit.ModelReply {
		asked <- struct{}{}
		return testkit.ModelReply{Hang: true}
	})
	c := newMachine(t, settings).stdio(host{})

	// While the browser starts, while a page loads, and while the chooser thinks.
	starting := c.start("jev_run", obj{"plan": []obj{{"type": "wait", "ms": 30_000}}})
	starting.cancel()
	starting.result()

	loading := c.start("jev_run", s.open("/stall"))
	await(t, s.stalled, "the request")
	loading.cancel()

	thinking := c.start("jev_run", s.walk(5))
	await(t, asked, "the question")
	thinking.cancel()

	c.call("jev_actions", obj{"actions": []obj{click("Next")}}).ok()
	s.saw(t, steps(1)...)
	for _, run := range []pending{loading, thinking} {
		if r := run.result().is("interrupted"); r.Failure.Category != "cancelled" {
			t.Errorf("the run failed as %q, want cancelled", r.Failure.Category)
		}
	}
}

func TestServerThatNeverAnswersEndsWithTheBudget(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{})
	c.call("jev_run", s.open("/step/0")).is("done_unverified")
	m.configure(obj{"callBudgetMs": 3000})
	c.call("jev_run", s.open("/stall")).is("interrupted").says("callBudgetMs")
	m.configure(nil)
	c.call("jev_run", s.open("/step/1")).is("done_unverified")
}

func TestChooserFailuresTakeNoActionAndResume(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	faults := []testkit.ModelReply{
		{Status: http.StatusTooManyRequests},
		{Status: http.StatusOK, Body: "<html>rubbish"},
		{Choice: "CLICK:e999999"},
	}
	settings, model := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N < len(faults) {
			return faults[r.N]
		}
		return testkit.ModelReply{Choice: r.Find(`"Next"`)}
	})
	c := newMachine(t, settings).stdio(host{})
	r := c.call("jev_run", s.walk(1)).says("rate_limited")
	for i := range faults {
		if r.is("interrupted").Failure.Stage != "evaluation" || len(model.Requests()) != i+1 {
			t.Errorf("fault %d: stage %q after %d requests", i, r.Failure.Stage, len(model.Requests()))
		}
		s.saw(t, "step 0")
		r = c.call("jev_run", obj{"resume": r.Resume})
	}
	r.is("verified")
}

func TestRubbishFromTheHostsModel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := newMachine(t, nil).stdio(host{model: func(_, _ string) (string, error) { return "As a language model, I cannot click.", nil }})
	r := c.call("jev_run", s.walk(1)).is("interrupted")
	s.saw(t, "step 0")
	c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`)}).is("verified")
}

func TestUnwritableOutputNeverFailsARun(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	// A folder under a file cannot be made, even by root.
	m.configure(obj{"outputDir": filepath.Join(m.write("file", ""), "out"), "recordVideo": true})
	c := m.stdio(host{model: picking(`"Next"`)})
	r := c.call("jev_run", s.walk(1)).is("verified").says("not saved")
	if strings.Contains(r.structured, `Path"`) {
		t.Error("the result names a file that was not written")
	}
	c.call("jev_actions", obj{"actions": []obj{click("Next")}}).ok().says("not saved")
	c.call("jev_stop", nil).ok()
	s.saw(t, steps(2)...)
}
