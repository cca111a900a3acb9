package policy_test

import (
	"errors"
	"flag"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still override it
	goleak.VerifyTestMain(m)
}

func runQuestion() policy.Question {
	return policy.Question{
		ID: "action", Goal: "Search for kettles", Instructions: "Pick the next step.", State: "URL: https://shop.example/\nTITLE: Shop",
		Options: []policy.Option{
			{ID: "TYPE_TEXT:e3", Label: `searchbox "Search"`, Name: "Search"},
			{ID: "CLICK:e12", Label: `link "Kettles & <pans>"`, Name: "Kettles & <pans>"},
			{ID: "CLICK:e1", Label: `link "Home"`, Name: "Home"},
			{ID: "DOUBLE_CLICK:e1", Label: `link "Home"`, Name: "Home"},
			{ID: "SCROLL_DOWN", Label: "Scroll the page down"},
			{ID: "SCROLL_DOWN:e4", Label: "Scroll the list down"},
			{ID: policy.More, Label: "Show more"},
			{ID: policy.Done, Label: "The goal is met"},
			{ID: policy.Blocked, Label: "No way to search for kettles"},
			{ID: policy.Review, Label: "Ask first"},
		},
	}
}

func freeQuestion(goal string, labels ...string) policy.Question {
	q := policy.Question{ID: "next_step", Goal: goal}
	for _, label := range labels {
		q.Options = append(q.Options, policy.Option{ID: label, Label: label, Name: label})
	}
	q.Options = append(q.Options, policy.Option{ID: policy.ReservedDone, Label: "the goal is met"}, policy.Option{ID: policy.ReservedStuck})
	return q
}

// canned serves one body for every request, and returns its address.
func canned(t *testing.T, body string) string {
	t.Helper()
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	t.Cleanup(srv.Close)
	return srv.URL
}

// unknown stands for a nil number in wantNumber.
const unknown = -1

func wantNumber(t *testing.T, name string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		got = new(float64(unknown))
	}
	if math.Abs(*got-want) > 1e-9 {
		t.Errorf("%s = %v, want %v (%d is unknown)", name, *got, want, unknown)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("error = %v, want one that says %q", err, words)
	}
}

func TestJudge(t *testing.T) {
	inRun, free := runQuestion(), freeQuestion("", "DONE", "REVIEW")
	confident, probable := policy.Floor{Confidence: 0.5}, policy.Floor{Probability: 0.5}
	low, even, high := new(0.2), new(0.5), new(0.9)
	for name, c := range map[string]struct {
		q     policy.Question
		a     policy.Answer
		floor policy.Floor
		want  policy.Outcome
	}{
		"an action":                          {inRun, policy.Answer{Choice: "CLICK:e1"}, policy.Floor{}, policy.OutcomeAct},
		"nothing":                            {inRun, policy.Answer{}, policy.Floor{}, policy.OutcomeError},
		"not offered":                        {inRun, policy.Answer{Choice: "CLICK:e2"}, policy.Floor{}, policy.OutcomeError},
		"a reserved id that is not offered":  {inRun, policy.Answer{Choice: policy.ReservedDone}, policy.Floor{}, policy.OutcomeError},
		"a caller's option named DONE":       {free, policy.Answer{Choice: "DONE"}, policy.Floor{}, policy.OutcomeAct},
		"a caller's option named REVIEW":     {free, policy.Answer{Choice: "REVIEW"}, policy.Floor{}, policy.OutcomeAct},
		"review":                             {inRun, policy.Answer{Choice: policy.Review}, policy.Floor{}, policy.OutcomeEscalate},
		"low confidence":                     {inRun, policy.Answer{Choice: "CLICK:e1", Confidence: low, Probability: high}, confident, policy.OutcomeEscalate},
		"confidence at the floor":            {inRun, policy.Answer{Choice: "CLICK:e1", Confidence: even}, confident, policy.OutcomeAct},
		"probability stands for confidence":  {inRun, policy.Answer{Choice: "CLICK:e1", Probability: low}, confident, policy.OutcomeEscalate},
		"unknown confidence":                 {inRun, policy.Answer{Choice: "CLICK:e1"}, confident, policy.OutcomeAct},
		"done needs no confidence":           {free, policy.Answer{Choice: policy.ReservedDone, Confidence: low}, confident, policy.OutcomeDone},
		"stuck needs no confidence":          {free, policy.Answer{Choice: policy.ReservedStuck, Confidence: low}, confident, policy.OutcomeStuck},
		"confidence is not probability":      {inRun, policy.Answer{Choice: "CLICK:e1", Confidence: high}, probable, policy.OutcomeEscalate},
		"a probability that is not a number": {inRun, policy.Answer{Choice: "CLICK:e1", Probability: new(math.NaN())}, probable, policy.OutcomeEscalate},
		"done needs probability":             {inRun, policy.Answer{Choice: policy.Done, Probability: low}, probable, policy.OutcomeEscalate},
		"blocked needs no probability":       {inRun, policy.Answer{Choice: policy.Blocked}, probable, policy.OutcomeStuck},
		"more needs no probability":          {inRun, policy.Answer{Choice: policy.More}, probable, policy.OutcomeAct},
		"a doubtful value to type":           {inRun, policy.Answer{Choice: "TYPE_TEXT:e3", Probability: high, ValueProbability: low}, probable, policy.OutcomeEscalate},
		"a doubtful value beside a click":    {inRun, policy.Answer{Choice: "CLICK:e1", Probability: high, ValueProbability: low}, probable, policy.OutcomeAct},
	} {
		v := policy.Judge(c.q, c.a, nil, c.floor)
		failed := c.want == policy.OutcomeError
		if v.Outcome != c.want || failed != (v.Err != nil) || !failed && v.Option.ID != c.a.Choice {
			t.Errorf("%s: got %+v, want %s", name, v, c.want)
		}
	}
	if v := policy.Judge(inRun, policy.Answer{Choice: "CLICK:e1"}, io.EOF, policy.Floor{}); !errors.Is(v.Err, io.EOF) || v.Option.ID != "" {
		t.Errorf("a pick that came with an error gave %+v", v)
	}
}

func TestKeyword(t *testing.T) {
	unmatched, last := runQuestion(), runQuestion()
	unmatched.Goal, last.Goal = "scroll down until the goal is met", "no way"
	last.Options = append(last.Options[:6], last.Options[7:]...)
	for _, c := range []struct {
		q          policy.Question
		want       string
		confidence float64
	}{
		{freeQuestion("open the returns policy", "Shipping", "link 'Returns'"), "link 'Returns'", 0.65},
		{freeQuestion("open the returns policy", "Shipping", "Returns"), "Returns", 0.85},
		{freeQuestion("open the returns policy", "Returns", "the returns policy"), "the returns policy", 0.99},
		{freeQuestion("go to red blue", "go", "blue or red"), "blue or red", 0.8},
		{freeQuestion("red and blue", "red", "blue"), "red", 0.85},
		{freeQuestion("öffne die Übersicht", "Start", "ÜBERSICHT zeigen"), "ÜBERSICHT zeigen", 0.65},
		{freeQuestion("the goal is met", "Shipping"), policy.ReservedStuck, 0.5},
		{runQuestion(), "TYPE_TEXT:e3", 0.85},
		{unmatched, policy.More, 0.5},
		{last, policy.Blocked, 0.5},
	} {
		a, err := policy.Keyword{}.Choose(t.Context(), c.q)
		if err != nil || a.Choice != c.want {
			t.Errorf("%q: picked %q (%v), want %q", c.q.Goal, a.Choice, err, c.want)
		}
		wantNumber(t, c.q.Goal, a.Confidence, c.confidence)
	}
}
