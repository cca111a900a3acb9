package e2e

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// docsPath names the links that lead to the goal, the later one first.
var docsPath = []string{`link "Built-in Types"`, `link "Library Reference"`}

func docsGoal(t *testing.T) obj {
	return obj{
		"goal":   "Open the Library Reference, then its page on Built-in Types",
		"url":    testkit.PythonDocs(t) + "/index.html",
		"verify": []string{"url-contains:library/stdtypes.html", "text-contains:Truth Value Testing"},
	}
}

func reachedBuiltInTypes(t *testing.T, r result) {
	t.Helper()
	r.is("verified").says("Built-in Types", "untrusted", r.TracePath, r.FinalScreenshot.ArtifactPath)
	if r.Executed != 2.0 || r.Decisions != 2 || len(r.images) != 0 {
		t.Errorf("executed %v with %d decisions and %d images, want 2, 2 and 0", r.Executed, r.Decisions, len(r.images))
	}
	if size := len(r.text) + len(r.structured); size >= 4000 {
		t.Errorf("both halves together have %d bytes, want under 4000", size)
	}
	for _, path := range []string{r.TracePath, r.PlanPath, r.InitialScreenshot.ArtifactPath, r.FinalScreenshot.ArtifactPath} {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			t.Errorf("%q is missing or empty: %v", path, err)
		}
	}
}

func TestPythonDocsBySystemOne(t *testing.T) {
	t.Parallel()
	settings, model := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Choice: firstOffered(r.Options, docsPath...)}
	})
	m := newMachine(t, settings)
	c := m.official("v1", "stdio", host{})
	r := c.call("jev_run", docsGoal(t))
	reachedBuiltInTypes(t, r)
	if _, progress := c.transcript(); len(progress) != 2 || !strings.Contains(progress[0], "Library Reference") {
		t.Errorf("progress = %q, want one message for each of the two steps", progress)
	}
	size := len(model.Requests()[1].Body)
	if t.Logf("size: the request on library/index.html has %d bytes", size); size > 8000 {
		t.Error("want at most 8000")
	}
	if out, err := m.command(testkit.Binary(t), "run", "--task-file", r.PlanPath).CombinedOutput(); err != nil {
		t.Errorf("replaying the plan: %v\n%s", err, out)
	}
	if requests, connections := len(model.Requests()), model.Connections(); requests != 2 || connections != 1 {
		t.Errorf("%d requests on %d connections, want 2 on 1 and none for the replay", requests, connections)
	}
}

func TestPythonDocsBySampling(t *testing.T) {
	t.Parallel()
	c := newMachine(t, nil).official("v1", "stdio", host{model: picking(docsPath...)})
	reachedBuiltInTypes(t, c.call("jev_run", docsGoal(t)))
}

func TestPythonDocsByTheCaller(t *testing.T) {
	t.Parallel()
	c := newMachine(t, nil).official("v1", "stdio", host{})
	r := c.call("jev_run", docsGoal(t))
	for _, link := range []string{docsPath[1], docsPath[0]} {
		if n := len(r.is("needs_decision").Question.Options); n > 40 {
			t.Errorf("the question has %d options, want about 30", n)
		}
		r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(link)})
	}
	reachedBuiltInTypes(t, r)
}

func TestEarlyDoneFailsTheCheck(t *testing.T) {
	t.Parallel()
	settings, model := typesafe(t, testkit.ModelScript("DONE"))
	r := newMachine(t, settings).official("v1", "stdio", host{}).call("jev_run", docsGoal(t)).is("check_failed")
	if r.PlanPath != "" || r.Checks[0].Passed || r.Resume == "" {
		t.Error("want a failed check, no plan, and a way to resume")
	}
	if asked := model.Requests(); len(asked) != 2 || !strings.Contains(asked[1].State, "stdtypes.html") {
		t.Errorf("asked %d times, want twice, and the second time with the failing check", len(asked))
	}
}

func TestSixtyDecisionsBySampling(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := newMachine(t, nil).stdio(host{model: picking(`"Next"`)}).call("jev_run", s.walk(60)).is("verified")
	s.saw(t, steps(60)...)
	if r.Decisions != 60 || len(r.Steps) < 10 || !strings.Contains(r.text, `60. click link "Next"`) {
		t.Errorf("%d decisions and %d steps shown, want 60 and the newest that fit", r.Decisions, len(r.Steps))
	}
}

func TestDeclinedSamplingFallsBackToTheCaller(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var asked atomic.Int32
	c := newMachine(t, nil).stdio(host{model: func(_, _ string) (string, error) {
		asked.Add(1)
		return "", errors.New("User rejected sampling request")
	}})
	r := c.call("jev_run", s.walk(2)).says("declined")
	for range 2 {
		r = c.call("jev_run", obj{"resume": r.is("needs_decision").Resume, "choice": r.option(`"Next"`)})
	}
	r.is("verified")
	if asked.Load() != 1 {
		t.Errorf("the user was asked %d times, want once", asked.Load())
	}
}

// searching is a host's model that fills in the shop's search and sends it.
func searching(system, user string) (string, error) {
	if len(testkit.PromptOptions(user)) == 0 {
		return `{"text": "wool socks"}`, nil
	}
	return picking("PRESS_ENTER", "TYPE_TEXT")(system, user)
}

func (s *site) search() obj {
	return obj{"goal": "Search for warm socks", "url": s.url + "/shop.html", "verify": []string{"text-contains:Recorded"}}
}

func TestFieldText(t *testing.T) {
	t.Parallel()
	t.Run("by sampling", func(t *testing.T) {
		s := newSite(t)
		newMachine(t, nil).stdio(host{model: searching}).call("jev_run", s.search()).is("verified")
		s.saw(t, "wool socks")
	})
	t.Run("by the caller", func(t *testing.T) {
		s, c := newSite(t), newMachine(t, nil).stdio(host{})
		r := c.call("jev_run", s.search())
		r = c.call("jev_run", obj{"resume": r.Resume, "choice": r.option("TYPE_TEXT")}).is("needs_decision").says("Search", "resume and text")
		r = c.call("jev_run", obj{"resume": r.Resume, "text": "silk socks"})
		c.call("jev_run", obj{"resume": r.Resume, "choice": r.option("PRESS_ENTER"), "text": ""}).is("verified")
		s.saw(t, "silk socks")
	})
}

func TestResumeTokens(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"goal": "Click Next"}).is("needs_decision").says("no page is open")
	first := c.call("jev_run", s.walk(9)).is("needs_decision")
	next := obj{"resume": first.Resume, "choice": first.option(`"Next"`)}

	// None of these spends the token.
	c.call("jev_run", obj{"resume": first.Resume, "choice": "CLICK:e999999"}).refused("choice", "resume with a plan")
	c.call("jev_run", obj{"resume": first.Resume, "choice": "next"}).refused("did you mean " + first.option(`"Next"`))
	c.call("jev_run", obj{"resume": first.Resume, "approve": true}).refused("approve")
	c.call("jev_run", obj{"resume": first.Resume, "goal": "Something else"}).refused("goal")
	c.call("jev_run", obj{"goal": "Something else", "verify": []string{"bogus:x"}}).refused("verify")
	c.call("jev_run", obj{"resume": "made-up"}).refused("unknown token")
	c.call("jev_state", obj{"find": "Next"}).ok()
	c.call("jev_actions", obj{"actions": []obj{{"type": "wait", "ms": 1}}}).ok()
	s.saw(t, steps(0)...)

	second := c.call("jev_run", next).is("needs_decision")
	c.call("jev_run", next).refused("already used")
	third := c.call("jev_run", obj{"resume": second.Resume, "plan": []obj{click("Next"), click("Next")}}).is("needs_decision")
	s.saw(t, steps(3)...)
	if third.TracePath != first.TracePath {
		t.Error("the trace does not span the run")
	}

	other := c.call("jev_run", obj{"goal": "Something else"}).is("needs_decision")
	c.call("jev_run", obj{"resume": third.Resume}).refused("new goal")
	c.call("jev_stop", nil).ok()
	c.call("jev_run", obj{"resume": other.Resume}).refused("jev_stop")
}

func TestAnswerThatRepeatsThePlanDoesNoStepTwice(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	plan := []obj{click("Next"), click("Onward"), click("Next")}
	r := c.call("jev_run", obj{"url": s.url + "/step/0", "plan": plan}).is("needs_decision")
	c.call("jev_run", obj{"resume": r.Resume, "plan": plan}).refused("would repeat")
	c.call("jev_run", obj{"resume": r.Resume, "plan": []obj{click("link"), click("Next")}}).is("done_unverified")
	s.saw(t, steps(3)...)
}

func TestBatchStopsAtTheCallBudget(t *testing.T) {
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{})
	c.call("jev_run", s.open("/step/0")).is("done_unverified")
	m.configure(obj{"callBudgetMs": 2000})
	r := c.call("jev_actions", obj{"actions": []obj{click("Next"), {"type": "wait", "ms": 30_000}, click("Next")}})
	r.is("paused").says("Did 1 of 3")
	s.saw(t, steps(1)...)
}

func TestCallBudgetPausesAndResumes(t *testing.T) {
	s := newSite(t)
	var hang atomic.Bool
	settings, _ := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Choice: r.Find(`"Next"`), Hang: hang.Load()}
	})
	m := newMachine(t, settings)
	c := m.stdio(host{})
	c.call("jev_run", s.open("/shop.html")).is("done_unverified")

	hang.Store(true)
	settings["callBudgetMs"] = 1500
	m.configure(settings)
	r := c.call("jev_run", s.walk(3)).is("paused")

	hang.Store(false)
	delete(settings, "callBudgetMs")
	m.configure(settings)
	c.call("jev_run", obj{"resume": r.Resume}).is("verified")
	s.saw(t, steps(3)...)
}

func TestOneCallSignsInAndUploadsAtPhoneWidth(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := newMachine(t, nil).stdio(host{}).call("jev_run", obj{
		"url": s.url + "/login.html#/profile.html",
		"plan": []obj{
			{"type": "viewport", "width": 375, "height": 667},
			fill("Email", "ana@example.test"),
			{"type": "type", "target": "Password", "text": password, "submit": true},
			fill("Full name", "Ana Núñez"),
			{"type": "select", "target": "Country", "text": "Ecuador"},
			{"type": "upload", "target": "CV", "name": "cv.txt", "text": "Ten years"},
			click("Save profile"),
		},
		"verify": []string{"url-contains:profile.html", "text-absent:profile is incomplete"},
	}).is("verified")
	s.saw(t, "signed in ana@example.test", "profile Ana Núñez, Ecuador, cv.txt=Ten years, width 375")
	if r.Decisions != 0 {
		t.Errorf("%d decisions, want none", r.Decisions)
	}
}
