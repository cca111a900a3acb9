package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// OpenAIConfig describes a chat-completions server. Zero fields take defaults.
type OpenAIConfig struct {
	// BaseURL is what comes before /chat/completions. The default is
	// https://api.openai.com/v1.
	BaseURL string
	// APIKey is required by the default server.
	APIKey string
	// Model is required.
	Model string
	// MaxTokens caps a reply, thinking included: 800 by default.
	MaxTokens int
	// InputPrice and OutputPrice are in US dollars per million tokens. Without
	// them the cost is unknown.
	InputPrice, OutputPrice *float64
	// Timeout bounds one request: 120 s by default.
	Timeout time.Duration
}

// OpenAI is a Chooser and Writer that asks any chat-completions server. No one
// request suits them all, so it drops or renames each field that the server
// refuses, and remembers that. It is safe for concurrent use.
type OpenAI struct {
	config   OpenAIConfig
	endpoint *endpoint

	mu      sync.Mutex
	refused map[string]bool
}

// NewOpenAI checks c and returns its chooser. It does not connect.
func NewOpenAI(c OpenAIConfig) (*OpenAI, error) {
	if c.Model == "" {
		return nil, errors.New("a chat-completions server needs a model's name")
	}
	c.MaxTokens = cmp.Or(c.MaxTokens, 800)
	e, err := newEndpoint(c.BaseURL, "https://api.openai.com/v1", "/chat/completions", c.APIKey, "OPENAI_API_KEY", cmp.Or(c.Timeout, 120*time.Second))
	if err != nil {
		return nil, err
	}
	return &OpenAI{config: c, endpoint: e, refused: map[string]bool{}}, nil
}

// MaxOptions implements Capped. It is advice for a run; more are not refused.
func (*OpenAI) MaxOptions() int { return chatMaxOptions }

// Warm does nothing.
//
// Deprecated: The first question opens the connection.
func (*OpenAI) Warm(context.Context) {}

// Close drops the connections that are not in use.
func (o *OpenAI) Close() { o.endpoint.client.CloseIdleConnections() }

// Choose implements Chooser. The probability comes from the server's logprobs
// and is unknown without them; a number that the model writes is ignored.
func (o *OpenAI) Choose(ctx context.Context, q Question) (Answer, error) {
	fields := map[string]any{"choice": oneOf(q.Options)}
	if len(q.Values) > 0 {
		fields["value"] = oneOf(append(slices.Clone(q.Values), Option{}))
	}
	system, user := choicePrompt(q, `{"choice": "<option id>"}.`)
	request := o.request(system, user, "decision", fields)
	request["logprobs"] = true

	var a Answer
	reply, err := o.complete(ctx, request)
	if err == nil {
		a, err = parseChoice(q, reply.text)
	}
	a.Probability = nil
	if p := spelled(a.Choice, reply.tokens()); p != nil && a.Choice != "" {
		a.Probability, a.Probabilities = p, map[string]float64{a.Choice: *p}
	}
	a.Provider, a.Model = "openai", cmp.Or(textkit.Cut(o.endpoint.scrub(reply.Model), 100), o.config.Model)
	a.InputTokens, a.OutputTokens = count(reply.Usage["prompt_tokens"]), count(reply.Usage["completion_tokens"])
	a.CostUSD = sum(cost(a.InputTokens, o.config.InputPrice), cost(a.OutputTokens, o.config.OutputPrice))
	return a, err
}

// Write implements Writer.
func (o *OpenAI) Write(ctx context.Context, q TextQuestion) (string, error) {
	system, user := TextPrompt(q)
	reply, err := o.complete(ctx, o.request(system, user, "field_text", map[string]any{"text": map[string]any{"type": "string"}}))
	if err != nil {
		return "", err
	}
	return parseText(reply.text)
}

func oneOf(options []Option) map[string]any {
	ids := make([]string, len(options))
	for i, option := range options {
		ids[i] = option.ID
	}
	return map[string]any{"type": "string", "enum": ids}
}

// request asks for an object with exactly the given fields.
func (o *OpenAI) request(system, user, name string, fields map[string]any) map[string]any {
	schema := map[string]any{"type": "object", "properties": fields, "required": slices.Sorted(maps.Keys(fields)), "additionalProperties": false}
	return map[string]any{
		"model":            o.config.Model,
		"messages":         []map[string]string{{"role": "system", "content": system}, {"role": "user", "content": user}},
		"response_format":  map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": name, "strict": true, "schema": schema}},
		"temperature":      0,
		"reasoning_effort": "none",
		"max_tokens":       o.config.MaxTokens,
	}
}

// optionalFields are those that a server may refuse, with the words by which a
// complaint names each. reasoning_effort is last because complaints about the
// others mention it.
var optionalFields = [][]string{
	{"max_tokens", "max_completion_tokens"},
	{"logprobs"},
	{"temperature"},
	{"response_format", "json_schema"},
	{"reasoning_effort", "reasoning", "think"},
}

type completion struct {
	Model   string
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string `json:"reasoning_content"`
		}
		Logprobs struct{ Content []token }
	}
	Usage map[string]any
	// Data holds all of the above at relays that wrap their replies.
	Data *completion

	text string
}

type token struct {
	Token   string
	Logprob *float64
}

func (c completion) tokens() []token {
	if len(c.Choices) == 0 {
		return nil
	}
	return c.Choices[0].Logprobs.Content
}

// complete sends request, again for each field that the server newly refuses.
func (o *OpenAI) complete(ctx context.Context, request map[string]any) (completion, error) {
	var reply completion
	for {
		o.adapt(request)
		err := o.endpoint.post(ctx, request, &reply)
		if err == nil {
			break
		}
		if !o.learn(request, err) {
			return completion{}, err
		}
	}
	if reply.Data != nil {
		reply = *reply.Data
	}
	if len(reply.Choices) == 0 {
		return reply, errEmptyAnswer
	}
	first := reply.Choices[0]
	if first.Message.Refusal != "" {
		return reply, fmt.Errorf("the model declined to answer: %s", textkit.Cut(o.endpoint.scrub(first.Message.Refusal), 200))
	}
	reply.text = strings.TrimSpace(first.Message.Content)
	// An id in unfinished prose or reasoning is no answer.
	if first.FinishReason == "length" && !json.Valid([]byte(reply.text)) {
		return reply, fmt.Errorf("the model spent its %d tokens before it answered; raise --max-tokens or use a model that thinks less", o.config.MaxTokens)
	}
	// Some servers file the answer under reasoning.
	if reply.text == "" {
		reply.text = cmp.Or(first.Message.Reasoning, first.Message.ReasoningContent)
	}
	reply.text = o.endpoint.withoutKey(reply.text)
	return reply, nil
}

// adapt takes out of request what the server is known to refuse.
func (o *OpenAI) adapt(request map[string]any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for field := range o.refused {
		delete(request, field)
	}
	if o.refused["max_tokens"] {
		request["max_completion_tokens"] = o.config.MaxTokens
	}
}

// learn notes the field of request that err complains of, if there is one.
func (o *OpenAI) learn(request map[string]any, err error) bool {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity {
		return false
	}
	complaint := strings.ToLower(e.complaint)
	if strings.Contains(complaint, "context") { // a long prompt, whose message names max_tokens
		return false
	}
	for _, words := range optionalFields {
		_, sent := request[words[0]]
		if sent && slices.ContainsFunc(words, func(w string) bool { return strings.Contains(complaint, w) }) {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.refused[words[0]] = true
			return true
		}
	}
	return false
}

// spelled is the probability of the tokens that spell id. It looks from the
// end, since thinking may be in the list.
func spelled(id string, tokens []token) *float64 {
	var all strings.Builder
	for _, t := range tokens {
		all.WriteString(t.Token)
	}
	start := strings.LastIndex(all.String(), `"`+id+`"`) + 1
	if start == 0 { // not JSON: a bare id, perhaps
		before, bare := strings.CutSuffix(strings.TrimSpace(all.String()), id)
		if !bare || continued.MatchString(before) {
			return nil
		}
		start = strings.LastIndex(all.String(), id)
	}
	logprob, at := 0.0, 0
	for _, t := range tokens {
		if at < start+len(id) && at+len(t.Token) > start {
			if t.Logprob == nil || *t.Logprob <= -9999 { // a placeholder, not a figure
				return nil
			}
			logprob += *t.Logprob
		}
		at += len(t.Token)
	}
	return chance(math.Round(math.Exp(logprob)*1e10) / 1e10)
}
