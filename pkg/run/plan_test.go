package run_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// table has a row for each city, whose button removes it.
func table(cities ...string) *site {
	s := newSite("/", "<table>")
	for _, city := range cities {
		row := fmt.Sprintf(`<tr><td>%s</td><td><button id=x%[1]s>Hide</button></td></tr>`, city)
		s.pages["/"] += row
		s.on("x"+city, row, "")
	}
	return s
}

func TestPlanNeedsNoChooser(t *testing.T) {
	s := newSite("/", "", "/form", `<form><input id=name aria-label="Name *"><select id=land aria-label=Country><option>Chile<option>Peru</select>
		<button id=go>Send</button></form>`).on("go", "</form>", "</form>Thanks")
	task := run.Task{URL: home + "/form", Values: map[string]string{"who": "{{Ada}}"}, Checks: checks("field:Name={{Ada}} \\o/"), Plan: plan(`
		{"type":"type","target":"name","text":"{{who}} \\o/"},{"type":"select","target":"Country","text":"peru"},{"type":"screenshot"},{"type":"click","target":"Send"}`)}
	result := drive(t, start(t, s, task, run.Options{MaxSteps: 1}), nil, run.Verified)
	s.want(t, `type name={{Ada}} \o/`, "select land=Peru", "click go")
	if result.Decisions != 0 || result.Executed != 4 || s.readings != 4 {
		t.Errorf("%d readings for %+v", s.readings, result)
	}
}

func TestChooserTakesOverWhenThePlanFallsShort(t *testing.T) {
	task := run.Task{Checks: toTypes.Checks, Plan: plan(`{"type":"click","target":"Library"}`)}
	chooser := picks("CLICK:types")
	drive(t, start(t, docs(), task, run.Options{}), chooser, run.Verified)
	contains(t, chooser.asked[0].State, "a check fails: text-contains:truth value")
	drive(t, start(t, docs(), task, run.Options{PlanOnly: true}), nil, run.CheckFailed)
}

func TestPlanAsAnAnswerDoesNotEndTheRun(t *testing.T) {
	r := start(t, docs(), run.Task{Goal: "look around"}, run.Options{})
	drive(t, r, nil, run.NeedsDecision)
	got := resume(t, r, run.Reply{Plan: plan(`{"type":"click","target":"Library"}`)}, nil, run.NeedsDecision)
	contains(t, optionIDs(got.Question.Options), "CLICK:types")
}

func TestLateTargetIsWaitedFor(t *testing.T) {
	s := newSite("/", "Loading")
	s.onWait = func(action.Action) { s.edit("Loading", "<button id=go>Go</button>") }
	drive(t, start(t, s, run.Task{Plan: plan(`{"type":"click","target":"Go"}`)}, run.Options{PlanOnly: true}), nil, run.DoneUnverified)
	s.want(t, "click go")
}

func TestHealing(t *testing.T) {
	renamed := docs()
	renamed.pages["/lib"] = strings.Replace(renamed.pages["/lib"], "Built-in Types", "Standard kinds", 1)
	for name, c := range map[string]struct {
		site   *site
		steps  string
		picks  []string
		status run.Status
		did    []string
	}{
		"a renamed link, whose page has the old name": {renamed, `{"type":"click","target":"Library"},{"type":"click","target":"Built-in Types"}`,
			[]string{"CLICK:types"}, run.DoneUnverified, []string{"click lib", "click types"}},
		"a renamed field": {newSite("/", `<input id=q aria-label=Query>`), `{"type":"type","target":"Search","text":"tea","submit":true}`,
			[]string{"TYPE_TEXT:q"}, run.DoneUnverified, []string{"type q=tea +Enter"}},
		"a renamed option": {newSite("/", `<select id=s aria-label=Land><option>Chile<option>Perú</select>`), `{"type":"select","target":"Land","text":"Peru"}`,
			[]string{"SELECT:s:1"}, run.DoneUnverified, []string{"select s=Perú"}},
		"a banner in the way": {newSite("/", `<div covered><button id=go>Go</button></div><button id=ok>Got it</button>`).on("ok", " covered", ""),
			`{"type":"click","target":"Go"}`, []string{"CLICK:ok"}, run.DoneUnverified, []string{"click ok", "click go"}},
		"two menus deep": {newSite("/", `<button id=a>File</button>@`).on("a", "@", "<button id=b>More</button>@").on("b", "@", "<button id=c>Export</button>"),
			`{"type":"click","target":"Export"}`, []string{"CLICK:a", "CLICK:b"}, run.DoneUnverified, []string{"click a", "click b", "click c"}},
		"on another page": {docs(), `{"type":"click","target":"Built-in Types"}`, []string{"CLICK:lib"}, run.DoneUnverified, []string{"click lib", "click types"}},
		"one of two twins, and not then the other": {table("Quito", "Lima"), `{"type":"click","target":"Hide"}`,
			[]string{"CLICK:xLima"}, run.DoneUnverified, []string{"click xLima"}},
		"three picks at most": {docs(), `{"type":"type","target":"Search","text":"x"}`,
			[]string{"CLICK:dud", "CLICK:dud", "CLICK:dud"}, run.Blocked, []string{"click dud", "click dud", "click dud"}},
		"a step that is not needed": {docs(), `{"type":"click","target":"Accept cookies"},{"type":"click","target":"Library"}`,
			[]string{"DONE"}, run.DoneUnverified, []string{"click lib"}},
		"a pick is still reviewed": {newSite("/", `<button id=x>Delete account</button>`), `{"type":"click","target":"Close"}`,
			[]string{"CLICK:x"}, run.NeedsReview, nil},
	} {
		t.Run(name, func(t *testing.T) {
			chooser := picks(c.picks...)
			drive(t, start(t, c.site, run.Task{Plan: plan(c.steps)}, run.Options{MaxSteps: 1, NoTyping: true}), chooser, c.status)
			if c.site.want(t, c.did...); len(chooser.asked) != len(c.picks) {
				t.Errorf("%d questions, want %d", len(chooser.asked), len(c.picks))
			}
			contains(t, chooser.asked[0].Goal, "Plan step")
		})
	}
}

func TestStepDoneByTheCallerIsNotDoneAgain(t *testing.T) {
	lima := plan(`{"type":"click","target":"Hide","within":"Lima"}`)
	for _, byBatch := range []bool{true, false} {
		s, reply := table("Quito", "Lima"), run.Reply{Plan: lima}
		r := start(t, s, run.Task{Plan: plan(`{"type":"click","target":"Hide"}`)}, run.Options{})
		contains(t, drive(t, r, nil, run.NeedsDecision).Message, `2 things match "Hide"`)
		if byBatch {
			if _, err := r.Batch(t.Context(), lima, time.Time{}); err != nil {
				t.Fatal(err)
			}
			reply = run.Reply{}
		}
		got := resume(t, r, reply, nil, run.DoneUnverified)
		if s.want(t, "click xLima"); toJSON(got.Replay.Plan) != toJSON(lima) {
			t.Errorf("saved %s", toJSON(got.Replay.Plan))
		}
	}
}

func TestAnswerThatMendsTheWholePlanReplacesIt(t *testing.T) {
	const name, save = `{"type":"type","target":"Full name","text":"Dana"}`, `{"type":"click","target":"Save"}`
	for label, c := range map[string]struct {
		opening, answer string
		did             []string
	}{
		"the same rest": {`{"type":"click","target":"Shut"},` + save, `{"type":"click","target":"Close"},` + save, []string{"click close", "click save"}},
		"other names":   {`{"type":"type","target":"Who","text":"Dana"},{"type":"click","target":"Submit"}`, name + "," + save, []string{"type name=Dana", "click save"}},
		"only clicks that clear the way": {
			`{"type":"click","target":"Change"},` + save, `{"type":"click","target":"Close"},{"type":"click","target":"Edit"}`,
			[]string{"click close", "click edit", "click save"},
		},
	} {
		t.Run(label, func(t *testing.T) {
			s := newSite("/", `<input id=name aria-label="Full name"><button id=close>Close</button><button id=edit>Edit</button><button id=save>Save</button>`)
			r := start(t, s, run.Task{Plan: plan(c.opening)}, run.Options{})
			drive(t, r, nil, run.NeedsDecision)
			resume(t, r, run.Reply{Plan: plan(c.answer)}, nil, run.DoneUnverified)
			s.want(t, c.did...)
		})
	}
}

func TestSavedPlanReplaysOnAReorderedPage(t *testing.T) {
	build := func(cities ...string) *site {
		s := table(cities...)
		s.pages["/"] += `</table><input id=note aria-label=Note><select id=s aria-label=City>
			<optgroup label=US><option>Paris</optgroup><optgroup label=France><option>Paris</optgroup></select>`
		s.panes = []observe.Pane{{ID: "side", Name: "Sidebar", Down: true}}
		return s
	}
	chooser := picks("TYPE_TEXT:note", "SELECT:s:1", "SCROLL_DOWN:side", "CLICK:xLima")
	chooser.answers[0].Text = new("a {{b}}")
	first := build("Quito", "Lima")
	replay := drive(t, start(t, first, run.Task{Goal: "tidy up", Checks: checks("text-absent:Lima")}, run.Options{}), chooser, run.Verified).Replay
	const want = `[{"type":"type","target":"Note","text":"a \\{{b}}"},{"type":"select","target":"City","text":"Paris (France)"},` +
		`{"type":"scroll","target":"Sidebar","deltaX":0,"deltaY":280},{"type":"click","target":"Hide","within":"Lima"}]`
	if got := toJSON(replay.Plan); got != want || replay.URL != home+"/" {
		t.Errorf("saved %s from %s", got, replay.URL)
	}
	second := build("Lima", "Cusco", "Quito")
	drive(t, start(t, second, replay, run.Options{PlanOnly: true}), nil, run.Verified)
	second.want(t, first.did...)

	broken := drive(t, start(t, build("Quito"), replay, run.Options{PlanOnly: true}), nil, run.Blocked)
	contains(t, broken.Message, `Plan step 4 of 4 (click "Hide" within "Lima")`, `Nearest: xQuito button "Hide"`)
}

func TestBatch(t *testing.T) {
	const form = `<a id=lib href=/>Library index</a><select aria-label=Size><option>S<option disabled>M<option>L</select>`
	for steps, want := range map[string]string{
		`{"type":"click","target":"Library"}`:            `Nearest: lib link "Library index"`,
		`{"type":"select","target":"Size","text":"XXL"}`: `Valid choices: "S", "L".`,
		`{"type":"select","target":"Size","text":"M"}`:   "is disabled",
	} {
		s := newSite("/", form)
		got, err := run.Batch(t.Context(), s, plan(`{"type":"reload"},`+steps+`,{"type":"back"}`), run.Options{}, time.Time{})
		if err != nil || got.Status != run.Blocked || len(got.Executed) != 1 {
			t.Fatalf("got %+v, %v", got, err)
		}
		contains(t, got.Stopped, "Action 2 of 3", want)
		s.want(t, "reload")
	}
	s := newSite("/", form)
	if _, err := run.Batch(t.Context(), s, plan(`{"type":"reload"},{"type":"keypress"}`), run.Options{}, time.Time{}); err == nil {
		t.Error("a bad batch was accepted")
	}
	s.want(t)
}

func TestBatchCanLeaveAnUnreadablePage(t *testing.T) {
	s := docs()
	s.unreadable = func() error { return map[string]error{"/": action.ErrTimeout}[s.path] }
	if got, _ := run.Batch(t.Context(), s, plan(`{"type":"navigate","url":"`+home+`/lib"}`), run.Options{}, time.Time{}); got.Status != "" || got.Page.Title != "Library" {
		t.Errorf("got %+v", got)
	}
}

// Some hosts make their model fill in every field.
func TestAnUnusedIndexDoesNotNameAStep(t *testing.T) {
	task := run.Task{Plan: plan(`{"type":"navigate","url":"` + home + `/next","index":0}`)}
	result := drive(t, start(t, newSite("/", `<p>Home`, "/next", `<p>Next`), task, run.Options{}), nil, run.DoneUnverified)
	contains(t, result.Steps[0].Target, home+"/next")
}
