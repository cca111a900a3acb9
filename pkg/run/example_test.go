package run_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// counter is a Surface with one button and one line of text.
type counter struct{ n int }

func (c *counter) Observe(context.Context) (*observe.Observation, error) {
	text := fmt.Sprintf("Count: %d", c.n)
	return &observe.Observation{
		Controls: []observe.Control{{ID: "e1", Role: "button", Name: "Increase", Can: observe.Click, InView: true}},
		Passages: []observe.Passage{{Text: text, Shown: text}},
	}, nil
}

func (c *counter) Act(_ context.Context, a action.Action) (action.Outcome, error) {
	if a.Type == action.Click {
		c.n++
	}
	return action.Outcome{}, nil
}

// byName is a Chooser that picks the first control that the goal names.
type byName struct{}

func (byName) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	for _, o := range q.Options {
		if o.Name != "" && strings.Contains(q.Goal, o.Name) {
			return policy.Answer{Choice: o.ID}, nil
		}
	}
	return policy.Answer{Choice: policy.Blocked}, nil
}

// Run a goal with your own Surface and your own Chooser.
func Example() {
	checks, err := verify.Parse("text-contains:Count: 3")
	if err != nil {
		log.Fatal(err)
	}
	task := run.Task{Goal: "Increase the count to 3", Checks: checks}
	result, err := run.Do(context.Background(), &counter{}, byName{}, task, run.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Executed, result.Replay.Plan[0].Target)
	// Output: verified 3 Increase
}

// With no chooser, a run stops at each question and resumes on your answer.
func ExampleRun_Resume() {
	r, err := run.New(&counter{}, run.Task{Goal: "Increase the count"}, run.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result := r.Drive(context.Background(), nil, nil)
	for _, choice := range []string{result.Question.Options[0].ID, policy.Done} {
		fmt.Println(result.Status, "→", choice)
		if err := r.Resume(run.Reply{Choice: choice}); err != nil {
			log.Fatal(err)
		}
		result = r.Drive(context.Background(), nil, nil)
	}
	fmt.Println(result.Status, "at", result.Page.Text)
	// Output:
	// needs_decision → CLICK:e1
	// needs_decision → DONE
	// done_unverified at Count: 1
}
