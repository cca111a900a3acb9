package policy_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// firstNamed picks the first option whose name is in the goal.
type firstNamed struct{}

func (firstNamed) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	for _, option := range q.Options {
		if option.Name != "" && strings.Contains(q.Goal, option.Name) {
			return policy.Answer{Choice: option.ID}, nil
		}
	}
	return policy.Answer{Choice: policy.Blocked}, nil
}

// Write your own chooser, and try it on one question. To use it in a run, pass it to run.Do.
func ExampleChooser() {
	question := policy.Question{
		Goal: "Open the Returns page",
		Options: []policy.Option{
			{ID: "CLICK:e1", Label: `link "Shipping"`, Name: "Shipping"},
			{ID: "CLICK:e2", Label: `link "Returns"`, Name: "Returns"},
			{ID: policy.Blocked, Label: "Nothing here leads to the goal"},
		},
	}
	var chooser policy.Chooser = firstNamed{}
	answer, err := chooser.Choose(context.Background(), question)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Choice)
	// Output: CLICK:e2
}

// Make a chooser of any chat model. Chat writes the prompt and parses the reply.
func ExampleChat() {
	chooser := policy.Chat{
		Complete: func(_ context.Context, system, user string) (string, error) {
			// Send system and user to your model here, and return its reply.
			return `{"choice": "CLICK:e2"}`, nil
		},
	}
	answer, err := chooser.Choose(context.Background(), policy.Question{
		Goal: "Find out how to send a parcel back",
		Options: []policy.Option{
			{ID: "CLICK:e1", Label: `link "Shipping"`},
			{ID: "CLICK:e2", Label: `link "Returns"`},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Choice)
	// Output: CLICK:e2
}

// Ask a server that has the chat-completions API.
func ExampleNewOpenAI() {
	// This server stands in for your model's.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "CLICK:e2"}}]}`)
	}))
	defer server.Close()

	chooser, err := policy.NewOpenAI(policy.OpenAIConfig{BaseURL: server.URL + "/v1", Model: "my-model"})
	if err != nil {
		panic(err)
	}
	defer chooser.Close()

	answer, err := chooser.Choose(context.Background(), policy.Question{
		Goal: "Find out how to send a parcel back",
		Options: []policy.Option{
			{ID: "CLICK:e1", Label: `link "Shipping"`},
			{ID: "CLICK:e2", Label: `link "Returns"`},
		},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(answer.Choice)
	// Output: CLICK:e2
}

// An answer leads to an action only if it names an offered option and is sure enough.
func ExampleJudge() {
	question := policy.Question{Options: []policy.Option{{ID: "CLICK:e1", Label: `link "Returns"`}}}
	floor := policy.Floor{Probability: 0.8}
	for _, answer := range []policy.Answer{
		{Choice: "CLICK:e1", Probability: new(0.9)},
		{Choice: "CLICK:e1", Probability: new(0.4)},
		{Choice: "CLICK:e7", Probability: new(0.9)},
	} {
		verdict := policy.Judge(question, answer, nil, floor)
		fmt.Println(answer.Choice, *answer.Probability, verdict.Outcome)
	}
	// Output:
	// CLICK:e1 0.9 act
	// CLICK:e1 0.4 escalate
	// CLICK:e7 0.9 error
}
