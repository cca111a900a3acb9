package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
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
	// MaxTokens caps a reply, thinking included. By default the cap is 800, and
	// rises to 4,096 and then 16,384 for a model that spends it before it answers.
	MaxTokens int
	// InputPrice and OutputPrice are in US dollars per million tokens. Without
	// them the cost is unknown.
	InputPrice, OutputPrice *float64
	// Timeout bounds one request: 120 s by default.
	Timeout time.Duration
	// Names are used in advice.
	Names Names
}

// OpenAI is a Chooser and Writer that asks any chat-completions server. No one
// request suits them all, so it drops or changes each field that the server
// refuses, and remembers that. It is safe for concurrent use.
type OpenAI struct {
	config   OpenAIConfig
	endpoint *endpoint
	dialect  dialect
	// caps are the token caps to try, and firstCap is the index of the one that the next question starts at.
	caps     []int
	firstCap atomic.Int32
}

// NewOpenAI checks c and returns its chooser. It does not connect.
func NewOpenAI(c OpenAIConfig) (*OpenAI, error) {
	names := c.Names.orFieldsOf("OpenAIConfig")
	if c.Model == "" {
		return nil, errors.New("openai needs a model: set " + names.Model)
	}
	e, err := newEndpoint(c.BaseURL, "https://api.openai.com/v1", "/chat/completions", c.APIKey, names, cmp.Or(c.Timeout, 120*time.Second))
	if err != nil {
		return nil, err
	}
	e.toShrink = "lower " + names.MaxTokens + ", or use a model with a longer context"
	// The first is low because a server with a short context refuses a cap that would not fit in it.
	caps := []int{800, 4096, 16384}
	if c.MaxTokens != 0 {
		caps = []int{c.MaxTokens}
	}
	return &OpenAI{config: c, endpoint: e, dialect: dialect{refused: map[string]bool{}}, caps: caps}, nil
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
	if p := spelled(a.Choice, reply.tokens); p != nil && a.Choice != "" {
		a.Probability, a.Probabilities = p, map[string]float64{a.Choice: *p}
	}
	a.Provider, a.Model = "openai", cmp.Or(textkit.Cut(o.endpoint.scrub(reply.model), 100), o.config.Model)
	a.InputTokens, a.OutputTokens = reply.inputTokens, reply.outputTokens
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
	}
}

// said is the answer to one question, with the tokens of every request that it took.
type said struct {
	text, model               string
	tokens                    []token
	inputTokens, outputTokens *int
}

// complete sends request, and again with a higher cap for as long as the model needs one and there is one.
func (o *OpenAI) complete(ctx context.Context, request map[string]any) (said, error) {
	var got said
	spent := 0
	for i := int(o.firstCap.Load()); i < len(o.caps); i++ {
		o.firstCap.Store(int32(i))
		request["max_tokens"] = o.caps[i]
		reply, err := o.send(ctx, request)
		got.model = cmp.Or(reply.Model, got.model)
		got.inputTokens = sum(got.inputTokens, count(reply.Usage["prompt_tokens"]))
		got.outputTokens = sum(got.outputTokens, count(reply.Usage["completion_tokens"]))
		if err == nil {
			got.text, got.tokens, err = reply.answer(o.endpoint)
		}
		refusal, refused := errors.AsType[*Error](err)
		tooLarge := refused && refusal.tooLarge
		if tooLarge {
			o.firstCap.Store(0)
		}
		switch {
		case errors.Is(err, errCutOff), refused && strings.Contains(refusal.complaint, capSpent):
			spent = o.caps[i]
		case spent > 0 && tooLarge:
			return got, fmt.Errorf("the model spent its %d tokens before it answered, and %s refused %d; set %s between the two, or use a model that thinks less",
				spent, o.endpoint.host, o.caps[i], o.endpoint.names.MaxTokens)
		default:
			return got, err
		}
	}
	return got, fmt.Errorf("the model spent its %d tokens, or its context, before it answered; raise %s or use a model that thinks less", spent, o.endpoint.names.MaxTokens)
}

// send posts request, again for each field that the server newly refuses.
func (o *OpenAI) send(ctx context.Context, request map[string]any) (completion, error) {
	for {
		var reply completion
		sent := o.dialect.adapt(request)
		err := o.endpoint.post(ctx, sent, &reply)
		if err == nil {
			return *cmp.Or(reply.Data, &reply), nil
		}
		if !o.dialect.learn(sent, err) {
			return completion{}, err
		}
	}
}
