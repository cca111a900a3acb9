package run_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func docs() *site {
	return newSite(
		"/", `<title>Home</title><a id=lib href=/lib>Library</a> <a id=out href=https://other.example/>Elsewhere</a> <button id=dud>Nothing</button>`,
		"/lib", `<title>Library</title><a id=up href=/>Home</a> <a id=types href=/types>Built-in Types</a>`,
		"/types", `<h1>Built-in Types</h1><a href=/types>Built-in Types</a><p off>Truth value testing</p>`)
}

var toTypes = run.Task{Goal: "Open Built-in Types in the Library", Checks: checks("text-contains:truth value")}

func TestGoalIsReachedAndVerified(t *testing.T) {
	s, chooser, out := docs(), picks("CLICK:lib", "CLICK:types"), &bytes.Buffer{}
	result := drive(t, start(t, s, toTypes, run.Options{Trace: trace.NewWriter(out, trace.Options{})}), chooser, run.Verified)
	s.want(t, "click lib", "click types")
	if result.Executed != 2 || result.Decisions != 2 || len(result.Steps) != 4 || result.Stopped != "reached" || s.readings != 3 {
		t.Errorf("%d readings for %+v", s.readings, result)
	}
	contains(t, chooser.asked[1].State, `CLICK link "Library" → now on "Library"`)
	contains(t, toJSON(result.Page.Elsewhere), "Truth value testing")
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	contains(t, lines[0], `"status":"decision"`, `"pick":"CLICK:lib"`, "PAGE:")
	contains(t, lines[1], `"status":"attempted"`)
	contains(t, lines[2], `"status":"executed"`, `"kind":"act"`)
	contains(t, lines[len(lines)-1], `"type":"result"`, `"reached":true`)
}

func TestStops(t *testing.T) {
	sure := func(id string, p float64) *script {
		return &script{answers: []policy.Answer{{Choice: id, Probability: &p, Confidence: &p}}}
	}
	doubted := &script{answers: []policy.Answer{{Choice: policy.Done, Done: new(0.2)}}}
	unchecked := run.Task{Goal: toTypes.Goal}
	for name, c := range map[string]struct {
		task                run.Task
		opts                run.Options
		chooser             *script
		status              run.Status
		stopped             string
		executed, decisions int
		resumable           bool
	}{
		"already there":       {run.Task{Goal: "g", Checks: checks("text-contains:Library")}, run.Options{}, picks("x"), run.Verified, "reached", 0, 0, false},
		"done with no check":  {unchecked, run.Options{}, picks("DONE"), run.DoneUnverified, "done", 0, 1, false},
		"done, but doubted":   {unchecked, run.Options{}, doubted, run.DoneUnverified, "done", 0, 2, false},
		"done too early":      {toTypes, run.Options{}, picks("DONE"), run.CheckFailed, "done", 0, 2, true},
		"done, then mended":   {toTypes, run.Options{}, picks("DONE", "CLICK:lib", "DONE", "CLICK:types"), run.Verified, "reached", 2, 4, false},
		"blocked":             {toTypes, run.Options{MinProbability: 0.9}, picks("BLOCKED"), run.Blocked, "stuck", 0, 1, true},
		"review":              {toTypes, run.Options{MinProbability: 0.9}, picks("REVIEW"), run.NeedsReview, "escalate", 0, 1, true},
		"improbable":          {toTypes, run.Options{MinProbability: 0.9}, sure("CLICK:lib", 0.5), run.Uncertain, "escalate", 0, 1, true},
		"improbable done":     {unchecked, run.Options{MinProbability: 0.9}, sure("DONE", 0.5), run.Uncertain, "escalate", 0, 1, true},
		"no probability":      {toTypes, run.Options{MinProbability: 0.1}, picks("CLICK:lib"), run.Uncertain, "escalate", 0, 1, true},
		"under the floor":     {toTypes, run.Options{ConfidenceFloor: 0.9}, sure("CLICK:lib", 0.5), run.Uncertain, "escalate", 0, 1, true},
		"unoffered":           {toTypes, run.Options{}, picks("CLICK:types"), run.Interrupted, "error", 0, 1, true},
		"no progress":         {toTypes, run.Options{}, picks("CLICK:dud"), run.Blocked, "no_progress", 3, 3, true},
		"circles":             {toTypes, run.Options{}, picks("CLICK:lib", "CLICK:up", "CLICK:lib", "CLICK:up"), run.Blocked, "no_progress", 4, 4, true},
		"waiting is no stall": {toTypes, run.Options{MaxSteps: 5}, picks("WAIT"), run.StepLimit, "budget", 5, 5, false},
		"last step counts":    {toTypes, run.Options{MaxSteps: 2}, picks("CLICK:lib", "CLICK:types"), run.Verified, "reached", 2, 2, false},
		"decisions spent":     {toTypes, run.Options{MaxSteps: 1, MaxOptions: 6}, picks("MORE"), run.EvaluationLimit, "budget", 0, 2, false},
		"off the origins":     {toTypes, run.Options{}, picks("CLICK:out"), run.Blocked, "blocked", 1, 1, false},
		"dry run":             {toTypes, run.Options{DryRun: true}, picks("CLICK:lib"), run.DryRun, "dry_run", 0, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := docs()
			if name == "decisions spent" {
				s.edit("<button", "<button>A</button><button>B</button><button")
			}
			got := drive(t, start(t, s, c.task, c.opts), c.chooser, c.status)
			if got.Stopped != c.stopped || got.Executed != c.executed || got.Decisions != c.decisions || got.Resumable != c.resumable ||
				(got.Question != nil) != c.resumable || len(s.did) > c.executed {
				t.Errorf("the page got %q, and the result is %+v", s.did, got)
			}
		})
	}
}

func TestEarlyDoneIsShownTheFailingCheck(t *testing.T) {
	chooser := picks("DONE")
	drive(t, start(t, docs(), toTypes, run.Options{}), chooser, run.CheckFailed)
	contains(t, chooser.asked[1].State, "text-contains:truth value (the text is not on the page)")
}

func TestBlockedNavigationOutranksAPassingCheck(t *testing.T) {
	s := docs()
	s.handlers["dud"] = func() { s.path, s.blocked = "/types", "https://other.example/" }
	contains(t, drive(t, start(t, s, toTypes, run.Options{}), picks("CLICK:dud"), run.Blocked).Message, "other.example")
}

func TestSweepThroughNewPagesIsNotCutShort(t *testing.T) {
	s, ids := newSite("/", ""), []string{}
	for i := range 15 {
		s.pages["/"] += fmt.Sprintf(`<a id=p%d href=/%[1]d>Page %[1]d</a>`, i)
		s.pages[fmt.Sprint("/", i)] = `<a id=up href=/>Up</a>`
		ids = append(ids, fmt.Sprint("CLICK:p", i), "CLICK:up")
	}
	drive(t, start(t, s, run.Task{Goal: "see all"}, run.Options{MaxSteps: 60}), picks(append(ids, "DONE")...), run.DoneUnverified)
}

func TestMemoryKeepsTenActionsForEachGoal(t *testing.T) {
	opts := run.Options{Memory: &run.Memory{}, MaxSteps: 12}
	drive(t, start(t, docs(), toTypes, opts), picks("WAIT"), run.StepLimit)
	for goal, want := range map[string]int{toTypes.Goal: 10, "another goal": 0} {
		chooser := picks("BLOCKED")
		drive(t, start(t, docs(), run.Task{Goal: goal}, opts), chooser, run.Blocked)
		if got := strings.Count(chooser.asked[0].State, "- WAIT"); got != want {
			t.Errorf("%q recalls %d actions, want %d", goal, got, want)
		}
	}
}

func TestMemoryStaysOnThePagesOfItsRun(t *testing.T) {
	opts, task := run.Options{Memory: &run.Memory{}}, run.Task{Goal: "Save it"}
	drive(t, start(t, docs(), task, opts), picks("WAIT", "BLOCKED"), run.Blocked)
	elsewhere, chooser := docs(), picks("BLOCKED")
	drive(t, start(t, elsewhere, run.Task{Plan: plan(`{"type":"click","target":"Library"}`)}, run.Options{}), nil, run.DoneUnverified)
	drive(t, start(t, elsewhere, task, opts), chooser, run.Blocked)
	contains(t, chooser.asked[0].State, "ACTIONS ALREADY TAKEN: (none)")
}

func TestCallerAnswers(t *testing.T) {
	s := docs()
	r := start(t, s, toTypes, run.Options{})
	first := drive(t, r, nil, run.NeedsDecision)
	contains(t, first.Question.Prompt, toTypes.Goal, "[lib Library] [out Elsewhere]")
	for _, reply := range []run.Reply{
		{Choice: "CLICK:types"}, {Approve: true}, {Choice: "CLICK:lib", Text: new("x")}, {Text: new("x")},
		{Choice: "CLICK:lib", Plan: plan(`{"type":"back"}`)}, {Plan: plan(`{"type":"click"}`)},
	} {
		if err := r.Resume(reply); err == nil {
			t.Fatalf("%+v was accepted", reply)
		}
	}
	resume(t, r, run.Reply{Choice: "CLICK:lib"}, nil, run.NeedsDecision)
	result := resume(t, r, run.Reply{Choice: "CLICK:types"}, nil, run.Verified)
	s.want(t, "click lib", "click types")
	if result.Executed != 2 || result.Decisions != 2 || r.Resume(run.Reply{}) == nil {
		t.Errorf("got %+v, or it could be resumed", result)
	}
}

func TestStaleAnswerIsAskedAgain(t *testing.T) {
	t.Run("changed while the caller thought", func(t *testing.T) {
		s := docs()
		r := start(t, s, toTypes, run.Options{})
		drive(t, r, nil, run.NeedsDecision)
		s.edit(">Library<", ">Log out<")
		contains(t, toJSON(resume(t, r, run.Reply{Choice: "CLICK:lib"}, nil, run.NeedsDecision).Notes), "CLICK:lib was not done")
		s.want(t)
	})
	t.Run("refused by the surface", func(t *testing.T) {
		s, steps := docs(), []string{}
		s.fault = func(context.Context, action.Action) error { s.fault = nil; return action.ErrStale }
		opts := run.Options{OnStep: func(s run.Step) { steps = append(steps, s.Operation+" "+s.Status) }}
		drive(t, start(t, s, toTypes, opts), picks("CLICK:lib", "CLICK:lib", "CLICK:types"), run.Verified)
		s.want(t, "click lib", "click types")
		contains(t, toJSON(steps), "REOBSERVE stale")
	})
}

func TestReviewGuard(t *testing.T) {
	const shop = `<form method=post action=/pay><input id=sum aria-label=Amount value=5><button id=pay>Pay now</button></form>`
	task := run.Task{Goal: "pay", Checks: checks("text-contains:paid")}
	stop := func(t *testing.T, id string) (*site, *run.Run) {
		s := newSite("/", shop).on("pay", "</form>", "</form>Paid")
		r := start(t, s, task, run.Options{})
		if result := drive(t, r, picks(id), run.NeedsReview); !result.Approvable || !strings.Contains(result.Message, id) {
			t.Errorf("got %+v", result)
		}
		s.want(t)
		return s, r
	}
	t.Run("approved", func(t *testing.T) {
		s, r := stop(t, "CLICK:pay")
		resume(t, r, run.Reply{Approve: true}, nil, run.Verified)
		s.want(t, "click pay")
	})
	t.Run("approved once", func(t *testing.T) {
		s, r := stop(t, "PRESS_ENTER:sum")
		resume(t, r, run.Reply{Approve: true}, picks("PRESS_ENTER:sum"), run.NeedsReview)
		s.want(t, "keypress sum")
	})
	t.Run("the form changed", func(t *testing.T) {
		s, r := stop(t, "CLICK:pay")
		s.values["sum"] = "500"
		resume(t, r, run.Reply{Approve: true}, nil, run.NeedsDecision)
		s.want(t)
	})
	t.Run("the caller's choice is a pick too", func(t *testing.T) {
		s, r := stop(t, "CLICK:pay")
		resume(t, r, run.Reply{Choice: "CLICK:pay"}, nil, run.NeedsReview)
		s.want(t)
	})
	t.Run("a written step is its own approval", func(t *testing.T) {
		_, r := stop(t, "CLICK:pay")
		resume(t, r, run.Reply{Plan: plan(`{"type":"click","target":"Pay now"}`)}, nil, run.Verified)
	})
	t.Run("lifted", func(t *testing.T) {
		drive(t, start(t, newSite("/", shop).on("pay", "</form>", "</form>Paid"), task, run.Options{NoReview: true}), picks("CLICK:pay"), run.Verified)
	})
	t.Run("dialog", func(t *testing.T) {
		s := newSite("/", "Paid")
		s.dialog = &observe.Dialog{Kind: "confirm", Message: "Delete all your files?"}
		r := start(t, s, task, run.Options{})
		contains(t, drive(t, r, picks("DIALOG_ACCEPT"), run.NeedsReview).Page.Dialog, "Delete all")
		resume(t, r, run.Reply{Approve: true}, nil, run.Verified)
		s.want(t, "dialog true")
	})
}

func TestHumanCheckStopsEverything(t *testing.T) {
	s, chooser := newSite("/", `<h1>Verify you are human</h1><input type=checkbox aria-label="I'm not a robot">`), picks("CLICK:e1")
	tick := plan(`{"type":"click","target":"checkbox"}`)
	for _, task := range []run.Task{{Goal: "get in"}, {Plan: tick}} {
		if result := drive(t, start(t, s, task, run.Options{}), chooser, run.NeedsReview); result.Approvable || result.Question != nil {
			t.Errorf("got %+v", result)
		}
	}
	if result, _ := run.Batch(t.Context(), s, tick, run.Options{}, time.Time{}); result.Status != run.NeedsReview || len(chooser.asked) > 0 {
		t.Errorf("got %+v after %d questions", result, len(chooser.asked))
	}
	s.want(t)
}

func TestFailures(t *testing.T) {
	failReading := func(n int, err error) func(*site) {
		return func(s *site) {
			s.unreadable = func() error { return map[bool]error{true: err}[s.readings >= n] }
		}
	}
	for name, c := range map[string]struct {
		arrange         func(*site)
		chooserErr      error
		stage, category string
		executed        int
	}{
		"first reading": {failReading(1, action.ErrNavigation), nil, "observation", "document_not_ready", 0},
		"after a click": {failReading(2, action.ErrNavigation), nil, "post_action_observation", "navigation_context", 1},
		"action": {func(s *site) {
			s.fault = func(context.Context, action.Action) error { return action.ErrTimeout }
		}, nil, "action", "timeout", 0},
		"rate limit": {func(*site) {}, &policy.Error{Status: 429, Detail: "slow down"}, "evaluation", "rate_limited", 0},
		"rubbish":    {func(*site) {}, errors.New("not JSON"), "evaluation", "unexpected_error", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := docs()
			c.arrange(s)
			got := drive(t, start(t, s, toTypes, run.Options{}), chooserFunc(func(context.Context, policy.Question) (policy.Answer, error) {
				return policy.Answer{Choice: "CLICK:lib"}, c.chooserErr
			}), run.Interrupted)
			if f := got.Failure; f.Stage != c.stage || f.Category != c.category || got.Executed != c.executed || got.Resumable != (c.chooserErr != nil) {
				t.Errorf("failure %+v in %+v", f, got)
			}
		})
	}
}

func TestCancelledAnswerIsNotActedOn(t *testing.T) {
	s := docs()
	ctx, cancel := context.WithCancel(t.Context())
	result := start(t, s, toTypes, run.Options{}).Drive(ctx, chooserFunc(func(context.Context, policy.Question) (policy.Answer, error) {
		cancel()
		return policy.Answer{Choice: "CLICK:lib"}, nil
	}), nil)
	if s.want(t); result.Status != run.Interrupted || result.Failure.Category != "cancelled" || result.Failure.Stage != "evaluation" {
		t.Errorf("got %+v, %+v", result, result.Failure)
	}
}

// These tests run on a fake clock.
func TestTimeBudgets(t *testing.T) {
	hang := chooserFunc(func(ctx context.Context, _ policy.Question) (policy.Answer, error) {
		<-ctx.Done()
		return policy.Answer{}, ctx.Err()
	})
	for name, test := range map[string]func(t *testing.T){
		"an action is finished before a pause": func(t *testing.T) {
			s := docs()
			s.fault = func(ctx context.Context, _ action.Action) error { time.Sleep(time.Minute); return ctx.Err() }
			r := start(t, s, toTypes, run.Options{})
			r.PauseAt(time.Now().Add(time.Second))
			drive(t, r, picks("CLICK:lib"), run.Paused)
			s.want(t, "click lib")
		},
		"work is spent across calls, but not between them": func(t *testing.T) {
			r := start(t, docs(), toTypes, run.Options{})
			r.PauseAt(time.Now().Add(60 * time.Second))
			drive(t, r, hang, run.Paused)
			time.Sleep(time.Hour)
			r.PauseAt(time.Now().Add(60 * time.Second))
			if got := resume(t, r, run.Reply{}, hang, run.Interrupted); got.Failure.Category != "cancelled" || got.Elapsed != 100*time.Second || got.Resumable {
				t.Errorf("got %+v, %+v", got, got.Failure)
			}
		},
		"a slow decision": func(t *testing.T) {
			if got := drive(t, start(t, docs(), toTypes, run.Options{DecisionTimeout: time.Second}), hang, run.Interrupted); got.Failure.Category != "timeout" {
				t.Errorf("got %+v", got.Failure)
			}
		},
		"a long wait is split": func(t *testing.T) {
			s, waits := docs(), []int{}
			s.onWait = func(a action.Action) {
				waits = append(waits, *a.MS)
				time.Sleep(time.Duration(*a.MS) * time.Millisecond)
			}
			r := start(t, s, run.Task{Plan: plan(`{"type":"wait","ms":30000}`)}, run.Options{})
			r.PauseAt(time.Now().Add(20 * time.Second))
			drive(t, r, nil, run.Paused)
			r.PauseAt(time.Time{})
			if got := resume(t, r, run.Reply{}, nil, run.DoneUnverified); !slices.Equal(waits, []int{20000, 10000}) || *got.Replay.Plan[0].MS != 30000 {
				t.Errorf("waited %v, and saved %s", waits, toJSON(got.Replay.Plan))
			}
		},
		"a wait for a check": func(t *testing.T) {
			s, began := docs(), time.Now()
			s.onWait = func(action.Action) {
				if time.Sleep(time.Second); time.Since(began) > 3*time.Second {
					s.edit("Nothing", "Ready")
				}
			}
			steps := plan(`{"type":"wait","check":"text-contains:ready"},{"type":"wait","check":"text-absent:Ready","ms":2000},{"type":"click","target":"Library"}`)
			got := drive(t, start(t, s, run.Task{Plan: steps}, run.Options{}), nil, run.CheckFailed)
			contains(t, got.Message, "Plan step 2 of 3", "2000 ms")
			s.want(t)
		},
		"a batch says what ran": func(t *testing.T) {
			s := docs()
			s.fault = func(context.Context, action.Action) error { time.Sleep(time.Minute); return nil }
			got, _ := run.Batch(t.Context(), s, plan(`{"type":"click","target":"Library"},{"type":"click","target":"Home"}`), run.Options{}, time.Now().Add(time.Second))
			if s.want(t, "click lib"); got.Status != run.Paused || len(got.Executed) != 1 {
				t.Errorf("got %+v", got)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
	}
}

// pictured is a site whose first picture is not ready until a chooser has been asked.
type pictured struct {
	*site
	asked chan struct{}
}

func (p pictured) Screenshot(context.Context) ([]byte, error) {
	<-p.asked
	return []byte(p.path), nil
}

func TestFirstScreenshotOverlapsTheFirstDecision(t *testing.T) {
	s, saved := pictured{docs(), make(chan struct{})}, map[string]string{}
	opts := run.Options{MaxSteps: 1, SaveScreenshot: func(label string, png []byte) (string, error) {
		if saved[label] = string(png); label == "jev-final" {
			return "", errors.New("disk full")
		}
		return label + ".png", nil
	}}
	got := drive(t, start(t, s, toTypes, opts), chooserFunc(func(context.Context, policy.Question) (policy.Answer, error) {
		close(s.asked)
		return policy.Answer{Choice: "CLICK:lib"}, nil
	}), run.StepLimit)
	if saved["jev-initial"] != "/" || saved["jev-final"] != "/lib" || got.InitialScreenshot != "jev-initial.png" || got.FinalScreenshot != "" {
		t.Errorf("saved %v for %+v", saved, got)
	}
	contains(t, toJSON(got.Notes), "disk full")
}

func TestValidate(t *testing.T) {
	opts := run.Options{Secrets: []run.Secret{{Name: "KEY", Value: "s3cret"}}}
	for want, task := range map[string]run.Task{
		"goal:":                   {Goal: " "},
		"verify[0]: file-":        {Goal: "g", Checks: checks("file-contains:notes.txt::x")},
		"values.KEY:":             {Goal: "g", Values: map[string]string{"KEY": "x"}},
		"plan[1].check: file-":    {Plan: plan(`{"type":"back"},{"type":"wait","check":"file-contains:notes.txt"}`)},
		"plan[0].check: check":    {Plan: plan(`{"type":"wait","check":"soon"}`)},
		"plan[0].text: {{KYE}}":   {Plan: plan(`{"type":"type","text":"{{KYE}}"}`)},
		"plan[0].text: the secre": {Plan: plan(`{"type":"dialog","accept":true,"text":"{{KEY}}"}`)},
	} {
		if err := task.Validate(opts); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
