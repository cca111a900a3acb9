package run_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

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

// Run a goal with your own Surface and your own Chooser. Package session has examples with a real browser.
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

// Any type that can observe and act is a surface. Plans and checks work on it as they do on a browser.
func ExampleSurface() {
	checks, err := verify.Parse("text-contains:Count: 2")
	if err != nil {
		log.Fatal(err)
	}
	increase := action.Action{Type: action.Click, Target: "Increase"}
	task := run.Task{Plan: []action.Action{increase, increase}, Checks: checks}
	surface := &counter{}
	result, err := run.Do(context.Background(), surface, nil, task, run.Options{PlanOnly: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, surface.n)
	// Output: verified 2
}

// A script gives the steps where they need a loop or a condition. What it returns is the run's output.
func ExampleDo_script() {
	task := run.Task{Script: `
		let clicks = 0;
		while (!check("text-contains:Count: 4")) {
			click("Increase");
			clicks++;
		}
		return {clicks};`}
	result, err := run.Do(context.Background(), &counter{}, nil, task, run.Options{PlanOnly: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Outputs[0].Value)
	// Output: done_unverified {"clicks":4}
}

// Do a few actions with no goal, chooser or checks, and read the page.
func ExampleBatch() {
	actions := []action.Action{
		{Type: action.Click, Target: "Increase"},
		{Type: action.Read},
	}
	result, err := run.Batch(context.Background(), &counter{}, actions, run.Options{}, time.Time{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outputs[0].Value)
	// Output:
	// [e1 Increase]
	// Count: 1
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

// Advance returns each question to you, so that it can travel by any route before you answer it.
func ExampleRun_Advance() {
	checks, err := verify.Parse("text-contains:Count: 2")
	if err != nil {
		log.Fatal(err)
	}
	r, err := run.New(&counter{}, run.Task{Goal: "Increase the count to 2", Checks: checks}, run.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	for {
		question, result := r.Advance(context.Background())
		if result != nil {
			fmt.Println(result.Status)
			return
		}
		// On a surface with fields, question.Text may be set instead. Answer that with r.Write.
		first := question.Choice.Options[0]
		fmt.Println("answering", first.ID)
		r.Answer(policy.Answer{Choice: first.ID}, nil)
	}
	// Output:
	// answering CLICK:e1
	// answering CLICK:e1
	// verified
}
