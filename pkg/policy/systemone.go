package policy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	systemOneBase       = "https://api.typesafe.ai"
	systemOneMaxOptions = 255
	// questionBytes is the 32k tokens allowed for the state plus one question,
	// at the 1.84 bytes a token measured for dense JSON.
	questionBytes = 58_000
	// minLabelBytes is the length under which no description is shortened.
	minLabelBytes = 120
	// noValue lets the model say that none of the values belongs in the field.
	noValue = "NONE_OF_THESE"
	// sureValue is the least that Jev has been seen to give the right value.
	sureValue = 0.8
)

// SystemOneConfig describes a System One server. Zero fields take defaults.
type SystemOneConfig struct {
	// BaseURL may end in /v1. The default is https://api.typesafe.ai.
	BaseURL string
	// APIKey is required by the default server.
	APIKey string
	// Model defaults to "jev-latest".
	Model string
	// MaxOptions is the most that the server takes in one choice: 255 by default.
	MaxOptions int
	// InputPrice is in US dollars per million input tokens: 0.042 by default.
	InputPrice *float64
	// Timeout bounds one decision: 30 s by default.
	Timeout time.Duration
	// Names are used in advice.
	Names Names
}

// SystemOne is a Chooser that asks TypeSafe's Jev, or another server with its
// API. It never retries a refusal, and is safe for concurrent use.
type SystemOne struct {
	config   SystemOneConfig
	endpoint *endpoint
}

// NewSystemOne checks c and returns its chooser. It does not connect.
func NewSystemOne(c SystemOneConfig) (*SystemOne, error) {
	c.Model = cmp.Or(c.Model, "jev-latest")
	c.InputPrice = cmp.Or(c.InputPrice, new(0.042))
	if c.MaxOptions <= 0 || c.MaxOptions > systemOneMaxOptions {
		c.MaxOptions = systemOneMaxOptions
	}
	names := c.Names.orFieldsOf("SystemOneConfig")
	e, err := newEndpoint(c.BaseURL, systemOneBase, "/v1/systemone", c.APIKey, names, cmp.Or(c.Timeout, 30*time.Second))
	if err != nil {
		return nil, err
	}
	e.toShrink = "send less state or fewer options (for a run, lower " + names.MaxOptions + ")"
	return &SystemOne{config: c, endpoint: e}, nil
}

// MaxOptions implements Capped.
func (s *SystemOne) MaxOptions() int { return s.config.MaxOptions }

// Warm does nothing.
//
// Deprecated: The first question opens the connection.
func (*SystemOne) Warm(context.Context) {}

// Close drops the connections that are not in use.
func (s *SystemOne) Close() { s.endpoint.client.CloseIdleConnections() }

// Choose asks q, and in the same request its side questions "value" and "done".
func (s *SystemOne) Choose(ctx context.Context, q Question) (Answer, error) {
	a := Answer{Provider: "jev", Model: s.config.Model}
	if len(q.Options) > s.config.MaxOptions {
		return a, fmt.Errorf("the question has %d options, stop options included, and %s takes at most %d (%s, up to %d); give fewer",
			len(q.Options), s.endpoint.host, s.config.MaxOptions, s.endpoint.names.MaxOptions, systemOneMaxOptions)
	}
	questions := map[string]wireQuestion{}
	if len(q.Values) > 0 {
		questions["value"] = s.valueQuestion(q, "Which text belongs in the next field that the goal needs filled?")
	}
	if q.AskDone {
		questions["done"] = wire(q, "noul", "Does the state show that the whole goal has been met?", []Option{
			{ID: "true", Label: "The result itself is on the page"},
			{ID: "false", Label: "A step remains, or the result is only linked to"},
		})
	}
	q.ID = cmp.Or(q.ID, "action")
	questions[q.ID] = wire(q, "choice", q.Instructions, q.Options)
	answers, err := s.ask(ctx, q.State, questions, &a)
	if err != nil {
		return a, err
	}
	main := answers[q.ID]
	if main.Type == "refusal" {
		return a, &Error{Status: http.StatusOK, Detail: s.endpoint.host + " declined to answer the question"}
	}
	a.Choice, a.Confidence, a.Probabilities = main.Choice, chance(main.Confidence), chances(main.Probabilities, q.Options)
	picked, offered := find(q.Options, a.Choice)
	if !offered {
		a.Choice = s.endpoint.withoutKey(a.Choice)
	}
	_, a.Probability = main.among(q.Options)
	if q.AskDone {
		a.Done = chance(answers["done"].Noul)
	}
	a.Value, a.ValueProbability = answers["value"].among(q.Values)

	// The side question could not see which field was picked. A split vote
	// between the values of several fields is settled by naming the field.
	split := a.ValueProbability != nil && *a.ValueProbability < sureValue
	if split && strings.HasPrefix(picked.ID, typeText) && fieldsIn(q) > 1 {
		named := s.valueQuestion(q, "The next action is: "+picked.Label+". Which text belongs in that field?")
		answers, err = s.ask(ctx, q.State, map[string]wireQuestion{"value": named}, &a)
		a.Value, a.ValueProbability = answers["value"].among(q.Values)
	}
	return a, err
}

// wireAnswer has its numbers as any, so that a doubtful one is only unknown.
type wireAnswer struct {
	Type, Choice                    string
	Confidence, Probabilities, Noul any
}

// among returns the choice and its probability, if it is one of the options.
func (w wireAnswer) among(options []Option) (string, *float64) {
	if _, ok := find(options, w.Choice); !ok {
		return "", nil
	}
	given, _ := w.Probabilities.(map[string]any)
	return w.Choice, chance(given[w.Choice])
}

// ask makes one request, and adds what it used to bill.
func (s *SystemOne) ask(ctx context.Context, state string, questions map[string]wireQuestion, bill *Answer) (map[string]wireAnswer, error) {
	var reply struct {
		Model   string
		Answers map[string]wireAnswer
		Usage   map[string]any
	}
	if err := s.endpoint.post(ctx, map[string]any{"model": s.config.Model, "state": state, "questions": questions}, &reply); err != nil {
		return nil, err
	}
	tokens := count(reply.Usage["input_tokens"])
	dollars := cost(tokens, s.config.InputPrice)
	if billed, ok := reply.Usage["cost"].(float64); ok && billed >= 0 {
		dollars = &billed
	}
	bill.Model = cmp.Or(textkit.Cut(s.endpoint.scrub(reply.Model), 100), bill.Model)
	bill.InputTokens, bill.CostUSD = sum(bill.InputTokens, tokens), sum(bill.CostUSD, dollars)
	bill.OutputTokens = sum(bill.OutputTokens, count(reply.Usage["output_tokens"]))
	return reply.Answers, nil
}

// chances keeps the sound probabilities of offered options.
func chances(v any, options []Option) map[string]float64 {
	given, _ := v.(map[string]any)
	kept := map[string]float64{}
	for _, o := range options {
		if p := chance(given[o.ID]); p != nil {
			kept[o.ID] = *p
		}
	}
	return kept
}

type wireQuestion struct {
	Type         string   `json:"type"`
	Instructions string   `json:"instructions"`
	Criteria     criteria `json:"criteria"`
}

// wire puts the goal in the question, because questions cannot see one another,
// and keeps it out of the state, which the page writes.
func wire(q Question, kind, instructions string, options []Option) wireQuestion {
	instructions = strings.TrimSpace("Goal: " + q.Goal + "\n" + instructions)
	return wireQuestion{kind, instructions, fit(options, questionBytes-len(q.State)-len(instructions))}
}

func (s *SystemOne) valueQuestion(q Question, instructions string) wireQuestion {
	values := slices.Clone(q.Values[:min(len(q.Values), s.config.MaxOptions-1)])
	if _, taken := find(values, noValue); !taken {
		values = append(values, Option{ID: noValue, Label: "None of these belongs in that field"})
	}
	return wire(q, "choice", instructions, values)
}

// fit shortens the longest descriptions until the options take at most room
// bytes, or none is longer than minLabelBytes.
func fit(options []Option, room int) criteria {
	size := func(limit int) (total int) {
		for _, o := range options {
			total += len(o.ID) + min(len(o.Label), limit) + len(`"":"",`)
		}
		return total
	}
	limit := questionBytes
	for limit > minLabelBytes && size(limit) > room {
		limit = max(minLabelBytes, limit*9/10)
	}
	fitted := slices.Clone(options)
	for i := range fitted {
		fitted[i].Label = textkit.Cut(fitted[i].Label, limit)
	}
	return fitted
}

// criteria is a JSON object in the order given. Jev leans toward the first
// option, and a Go map would sort BLOCKED to the front.
type criteria []Option

func (c criteria) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, o := range c {
		if i > 0 {
			out = append(out, ',')
		}
		id, _ := encode(o.ID) // a string always encodes
		label, _ := encode(o.Label)
		out = fmt.Appendf(out, "%s:%s", id, label)
	}
	return append(out, '}'), nil
}
