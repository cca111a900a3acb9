package policy_test

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

func newOpenAI(t *testing.T, c policy.OpenAIConfig) *policy.OpenAI {
	t.Helper()
	c.Model = cmp.Or(c.Model, "small")
	o, err := policy.NewOpenAI(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(o.Close)
	return o
}

func chatServer(t *testing.T, reply testkit.ModelReply, refuses ...string) *testkit.ModelServer {
	t.Helper()
	srv := testkit.ChatServer(func(testkit.ModelRequest) testkit.ModelReply { return reply }, refuses...)
	t.Cleanup(srv.Close)
	return srv
}

func TestOpenAIChoosesAndWrites(t *testing.T) {
	srv := chatServer(t, testkit.ModelReply{Choice: "TYPE_TEXT:e3", Probability: 0.6, Value: "query", Text: `a "big" kettle`})
	o := newOpenAI(t, policy.OpenAIConfig{BaseURL: srv.URL, InputPrice: new(1.0), OutputPrice: new(5.0)})
	q := runQuestion()
	q.Values = []policy.Option{{ID: "query", Label: `"kettle"`}}
	a, err := o.Choose(t.Context(), q)
	if err != nil || a.Choice != "TYPE_TEXT:e3" || a.Value != "query" || a.Provider != "openai" {
		t.Fatalf("got %+v (%v)", a, err)
	}
	wantNumber(t, "probability", a.Probability, 0.6)
	wantNumber(t, "cost", a.CostUSD, float64(*a.InputTokens+5**a.OutputTokens)/1e6)
	if body := string(srv.Requests()[0].Body); !strings.Contains(body, `"enum":["TYPE_TEXT:e3","CLICK:e12",`) || !strings.Contains(body, `"strict":true`) {
		t.Errorf("the output is not constrained: %s", body)
	}
	if text, err := o.Write(t.Context(), policy.TextQuestion{Goal: q.Goal}); err != nil || text != `a "big" kettle` {
		t.Errorf("Write gave %q (%v)", text, err)
	}
}

func TestOpenAIRemembersWhatItsServerRefuses(t *testing.T) {
	refused := []string{"max_tokens", "logprobs", "temperature", "reasoning_effort", "response_format"}
	srv := chatServer(t, testkit.ModelReply{Choice: "DONE"}, refused...)
	o := newOpenAI(t, policy.OpenAIConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey, MaxTokens: 77})
	for range 3 {
		if a, err := o.Choose(t.Context(), runQuestion()); err != nil || a.Choice != "DONE" || a.Probability != nil || a.CostUSD != nil {
			t.Fatalf("got %+v (%v)", a, err)
		}
	}
	// reasoning_effort is refused twice: as "none", and as "low".
	if body := string(srv.Requests()[0].Body); srv.Hits() != len(refused)+1+3 || !strings.Contains(body, `"max_completion_tokens":77`) {
		t.Errorf("%d requests, the first good one %s", srv.Hits(), body)
	}
}

func TestReasoningModelsAnswerWithDefaultSettings(t *testing.T) {
	for _, model := range []string{testkit.OpenAIReasoner, testkit.MistralReasoner} {
		srv := chatServer(t, testkit.ModelReply{Choice: "CLICK:e1", Text: "kettle", Thinking: 5000})
		o := newOpenAI(t, policy.OpenAIConfig{BaseURL: srv.URL, Model: model})
		a, err := o.Choose(t.Context(), runQuestion())
		if err != nil || a.Choice != "CLICK:e1" || a.Probability != nil {
			t.Fatalf("%s: got %+v (%v)", model, a, err)
		}
		if *a.OutputTokens != 800+4096+5010 {
			t.Errorf("%s: %d output tokens, which is not all that were paid for", model, *a.OutputTokens)
		}
		before := srv.Hits()
		text, err := o.Write(t.Context(), policy.TextQuestion{})
		if err != nil || text != "kettle" || srv.Hits() != before+1 {
			t.Errorf("%s: the next question gave %q (%v) after %d requests", model, text, err, srv.Hits()-before)
		}
		if body := string(srv.Requests()[0].Body); !strings.Contains(body, `"reasoning_effort":"low"`) {
			t.Errorf("%s was left to think as much as it likes: %s", model, body)
		}
	}
}

func TestOpenAITokenCaps(t *testing.T) {
	for words, c := range map[string]struct {
		model     string
		maxTokens int
		// hits counts the requests of two questions.
		hits int
	}{
		"spent its 900 tokens":   {maxTokens: 900, hits: 2},
		"spent its 16384 tokens": {hits: 3 + 1},
		"spent its 4096 tokens":  {model: testkit.OpenAIShort, hits: 3 + 3},
		"no token cap so high":   {model: testkit.OpenAIShort, maxTokens: 5000, hits: 2},
	} {
		srv := chatServer(t, testkit.ModelReply{Choice: "DONE", Thinking: 20_000})
		o := newOpenAI(t, policy.OpenAIConfig{BaseURL: srv.URL, Model: c.model, MaxTokens: c.maxTokens})
		for range 2 {
			_, err := o.Choose(t.Context(), runQuestion())
			wantError(t, err, words)
		}
		if srv.Hits() != c.hits {
			t.Errorf("%s: %d requests, want %d", words, srv.Hits(), c.hits)
		}
	}
}

func TestOpenAIFailures(t *testing.T) {
	for words, c := range map[string]struct {
		reply testkit.ModelReply
		key   string
		hits  int
	}{
		"Incorrect API key provided: [key]": {key: "sk-wrong-one", hits: 1},
		"out of credit":                     {reply: testkit.ModelReply{Status: 429, Body: `{"error": {"code": "insufficient_quota"}}`}, hits: 1},
		"rate limit":                        {reply: testkit.ModelReply{Status: 429}, hits: 1},
		"too large":                         {reply: testkit.ModelReply{Status: 400, Body: `{"error": {"code": 400, "type": "exceed_context_size_error", "message": "lower max_tokens"}}`}, hits: 1},
		"from this region (HTTP 403: unsupported_country": {reply: testkit.ModelReply{Status: 403, Body: `{"error": {"code": "unsupported_country_region_territory", "type": "request_forbidden"}}`}, hits: 1},
		"denied access":          {reply: testkit.ModelReply{Status: 403, Body: `{"error": {"code": "model_not_found", "message": "Project does not have access to model deep-thinker"}}`}, hits: 1},
		"request logprobs":       {reply: testkit.ModelReply{Status: 403, Body: `{"error": {"message": "Provider returned error", "metadata": {"raw": "{\"error\": {\"message\": \"You are not allowed to request logprobs from this model\"}}"}}}`}, hits: 2},
		"spent its 16384 tokens": {reply: testkit.ModelReply{Status: 400, Body: `{"error": {"message": "Could not finish the message because max_tokens or model output limit was reached."}}`}, hits: 3},
		"bad temperature":        {reply: testkit.ModelReply{Status: 400, Body: `{"message": "bad temperature"}`}, hits: 2},
	} {
		srv := chatServer(t, c.reply)
		_, err := newOpenAI(t, policy.OpenAIConfig{BaseURL: srv.URL, APIKey: c.key}).Choose(t.Context(), runQuestion())
		wantError(t, err, words)
		if srv.Hits() != c.hits {
			t.Errorf("%s: %d requests, want %d", words, srv.Hits(), c.hits)
		}
	}
}

func TestOpenAIReplies(t *testing.T) {
	logprobs := func(pairs ...any) string {
		var tokens []any
		for i := 0; i < len(pairs); i += 2 {
			tokens = append(tokens, map[string]any{"token": pairs[i], "logprob": pairs[i+1]})
		}
		encoded, _ := json.Marshal(tokens)
		return `, "logprobs": {"content": ` + string(encoded) + `}`
	}
	const answer = `"message": {"content": "{\"choice\": \"CLICK:e1\", \"probability\": 0.99}"}`
	for name, c := range map[string]struct {
		choice, failure string
		probability     float64
	}{
		"a written probability":       {choice: answer, probability: unknown},
		"an id in several tokens":     {choice: answer + logprobs(`{"choice":`, -3, ` "CL`, -0.5, "ICK:e", 0, `1",`, -0.25, "}", -3), probability: math.Exp(-0.75)},
		"thinking among the logprobs": {choice: answer + logprobs(`"CLICK:e1"`, -5, "</think>", -1, `"CLICK:e1"`, -0.1), probability: math.Exp(-0.1)},
		"logprobs of another id":      {choice: answer + logprobs(`"CLICK:e12"`, -0.1), probability: unknown},
		"a placeholder logprob":       {choice: answer + logprobs(`"CLICK:e1"`, -9999), probability: unknown},
		"an answer under reasoning":   {choice: `"finish_reason": "stop", "message": {"content": null, "reasoning_content": "{\"choice\": \"CLICK:e1\"}"}`, probability: unknown},
		"thinking spent the cap":      {choice: `"finish_reason": "length", "message": {"content": null, "reasoning": "Maybe CLICK:e1"}`, failure: "spent its 800 tokens"},
		"prose that was cut off":      {choice: `"finish_reason": "length", "message": {"content": "First I could try CLICK:e1"}`, failure: "spent its 800 tokens"},
		"text in several parts":       {choice: `"message": {"content": [{"type": "text", "text": "{\"choice\": \"CLI"}, {"type": "thinking", "thinking": []}, {"type": "text", "text": "CK:e1\"}"}]}`, probability: unknown},
		"Mistral's context is full":   {choice: `"finish_reason": "model_length", "message": {"content": "First I could try CLICK:e1"}`, failure: "its context"},
		"a number that was cut off":   {choice: `"finish_reason": "length", "message": {"content": "1"}`, failure: "spent its 800 tokens"},
		"prose that a filter cut off": {choice: `"finish_reason": "content_filter", "message": {"content": "First I could try CLICK:e1"}`, failure: "content filter"},
		"a refusal":                   {choice: `"message": {"refusal": "No."}`, failure: "declined to answer: No."},
		"no content":                  {choice: `"message": {}`, failure: "empty answer"},
	} {
		t.Run(name, func(t *testing.T) {
			url := canned(t, `{"choices": [{`+c.choice+`}], "usage": {"prompt_tokens": 9}}`)
			a, err := newOpenAI(t, policy.OpenAIConfig{BaseURL: url, MaxTokens: 800}).Choose(t.Context(), runQuestion())
			if a.InputTokens == nil || *a.InputTokens != 9 {
				t.Error("the tokens that were paid for are not reported")
			}
			if c.failure != "" {
				wantError(t, err, c.failure)
				return
			}
			if err != nil || a.Choice != "CLICK:e1" {
				t.Fatalf("got %+v (%v)", a, err)
			}
			wantNumber(t, "probability", a.Probability, c.probability)
		})
	}
	relay := canned(t, `{"data": {"choices": [{`+answer+`}]}}{"done": true}`)
	if a, err := newOpenAI(t, policy.OpenAIConfig{BaseURL: relay}).Choose(t.Context(), runQuestion()); err != nil || a.Choice != "CLICK:e1" {
		t.Errorf("a relay's wrapped reply gave %+v (%v)", a, err)
	}
}
