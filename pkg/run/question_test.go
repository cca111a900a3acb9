package run_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// still is a Surface that never changes.
type still struct{ obs *observe.Observation }

func (s still) Observe(context.Context) (*observe.Observation, error) { return s.obs, nil }
func (still) Act(context.Context, action.Action) (action.Outcome, error) {
	return action.Outcome{}, nil
}

// longPage has a select of 1,000 options, a button, and rows of which 20 are in view.
func longPage(rows int) still {
	var b strings.Builder
	b.WriteString(`<select id=s aria-label=Product>`)
	for i := range 1000 {
		fmt.Fprintf(&b, "<option>Product %d", i)
	}
	b.WriteString(`</select><button id=next>Continue</button><table>`)
	for i := range rows {
		fmt.Fprintf(&b, `<tr %s><td><a id=a%d href=/%[2]d>Report of the year %[2]d</a></td><td>Owner%[2]d</td><td><button id=b%[2]d>Edit</button></td></tr>`,
			map[bool]string{true: "off"}[i >= 20], i)
	}
	obs := testkit.Page(home, b.String())
	obs.Panes = []observe.Pane{{Down: true}}
	return still{obs}
}

func TestWhatTheGoalNamesIsOfferedUnderAnyCap(t *testing.T) {
	page := longPage(5000)
	for goal, want := range map[string]string{
		"Open the report of the year 4999": "CLICK:a4999",
		"Edit the row of Owner4321":        "CLICK:b4321",
		"Choose Product 999":               "SELECT:s:999",
	} {
		for _, limit := range []int{255, 26} {
			q, _ := start(t, page, run.Task{Goal: goal}, run.Options{MaxOptions: limit}).Advance(t.Context())
			contains(t, optionIDs(q.Choice.Options)+" ", want+" ", "CLICK:next ", "SCROLL_DOWN WAIT MORE DONE BLOCKED REVIEW")
			contains(t, q.Choice.State, "more actions on this page were left out")
			if size := len(toJSON(q.Choice)); len(q.Choice.Options) > limit || size > 10_000 {
				t.Errorf("%q under %d: %d options in %d bytes", goal, limit, len(q.Choice.Options), size)
			}
		}
		asked := drive(t, start(t, page, run.Task{Goal: goal}, run.Options{}), nil, run.NeedsDecision).Question
		if contains(t, optionIDs(asked.Options)+" ", want+" "); len(asked.Options) > 30 {
			t.Errorf("the caller got %d options", len(asked.Options))
		}
	}
}

func TestMoreReachesEveryOptionOnce(t *testing.T) {
	seen := map[string]int{}
	drive(t, start(t, longPage(100), run.Task{Goal: "product report"}, run.Options{MaxOptions: 26, MaxSteps: 60}),
		chooserFunc(func(_ context.Context, q policy.Question) (policy.Answer, error) {
			answer := policy.Answer{Choice: policy.Blocked}
			for _, o := range q.Options {
				if strings.Contains(o.ID, ":") {
					seen[o.ID]++
				} else if o.ID == policy.More {
					answer.Choice = o.ID
				}
			}
			return answer, nil
		}), run.Blocked)
	if len(seen) != 1201 {
		t.Errorf("%d options were offered, want 1201", len(seen))
	}
	for id, n := range seen {
		if n != 1 {
			t.Fatalf("%s was offered %d times", id, n)
		}
	}
}

func TestCallersQuestionIsShortOnAnyPage(t *testing.T) {
	for _, filler := range []string{"漢😀 ", `<"&> `, "word "} {
		long := strings.NewReplacer("<", "&lt;", `"`, "&quot;").Replace(strings.Repeat(filler, 400))
		markup := "<title>" + long + "</title>"
		for i := range 40 {
			markup += fmt.Sprintf(`<p>%s <input aria-label="%[1]s %d" value="%[1]s"></p>`, long, i)
		}
		text := strings.Repeat(filler, 1500)
		r := start(t, newSite("/", markup), run.Task{Goal: text, Values: map[string]string{text: text}}, run.Options{})
		if q := drive(t, r, nil, run.NeedsDecision).Question; len(toJSON(q)) > 5000 || !strings.HasPrefix(q.Options[0].ID, "TYPE_TEXT") {
			t.Errorf("%q: %d bytes with %s", filler, len(toJSON(q)), optionIDs(q.Options))
		}
	}
}

func TestUncertainPickIsAmongTheCallersOptions(t *testing.T) {
	chooser := &script{answers: []policy.Answer{{Choice: "CLICK:a25", Probability: new(0.4), Probabilities: map[string]float64{"CLICK:a25": 0.4, "CLICK:a24": 0.3}}}}
	got := drive(t, start(t, longPage(60), run.Task{Goal: "the right one"}, run.Options{MinProbability: 0.5}), chooser, run.Uncertain)
	contains(t, optionIDs(got.Question.Options), "CLICK:a24 CLICK:a25")
}

func TestQuestion(t *testing.T) {
	s := newSite("/", `<title>Cart</title><p>Tea</p><div covered><button>Hidden</button></div><button disabled>Order</button>
		<a id=a href=/x>Help</a><a href=/x>Help</a><input id=q aria-label=Code value=A1><input type=file aria-label=Photo>
		<select id=s aria-label=Size><option selected>S<option disabled>M<option>L</select><button id=add>Add</button>`).on("add", "<p>Tea", "<p>Added one</p><p>Tea")
	chooser := picks("CLICK:add", "BLOCKED")
	drive(t, start(t, s, run.Task{Goal: "add tea"}, run.Options{ExtraLines: []string{"HINT: none"}}), chooser, run.Blocked)
	q := chooser.asked[1]
	const want = `URL: https://app.example/
TITLE: Cart
PAGE:
 Added one
 Tea
 [e1 Hidden, covered]
 [e2 Order, disabled] [a Help] [e4 Help] [q textbox "Code": A1] [e6 file "Photo"] [s combobox "Size": S, options "S" "L"] [add Add]
SOME CONTROLS ARE COVERED BY: banner
DISABLED: button "Order"
ONLY A WRITTEN PLAN CAN FILL: "Photo"
ACTIONS ALREADY TAKEN:
- CLICK button "Add" → new text "Added one"
HINT: none`
	if q.State != want {
		t.Errorf("state:\n%s\nwant:\n%s", q.State, want)
	}
	if got := optionIDs(q.Options); got != "CLICK:a TYPE_TEXT:q PRESS_ENTER:q SELECT:s:2 CLICK:add WAIT DONE BLOCKED REVIEW" {
		t.Errorf("options: %s", got)
	}
	if !slices.Equal(q.Options, chooser.asked[0].Options) || q.Options[3].Label != `option "L" of select Size, now S` {
		t.Errorf("options: %v", q.Options)
	}
}

func TestDoneIsWithheldOnAPageWithNoText(t *testing.T) {
	if q, _ := start(t, newSite("/", ""), toTypes, run.Options{}).Advance(t.Context()); optionIDs(q.Choice.Options) != "WAIT BLOCKED REVIEW" {
		t.Errorf("options: %v", q.Choice.Options)
	}
}

// BenchmarkStep measures the loop's own work for one pick, by the page's number of controls.
func BenchmarkStep(b *testing.B) {
	for _, controls := range []int{3_500, 35_000} {
		page := longPage(controls / 2)
		task := run.Task{Goal: "Edit the row of Owner1700", Checks: checks("text-contains:saved")}
		b.Run(fmt.Sprint(controls), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got := start(b, page, task, run.Options{MaxSteps: 1}).Drive(b.Context(), picks("CLICK:b1700"), nil); got.Executed != 1 {
					b.Fatal(got.Message)
				}
			}
		})
	}
}
