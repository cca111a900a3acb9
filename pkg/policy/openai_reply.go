package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// errCutOff is a reply that reached its token cap before the answer.
var errCutOff = errors.New("cut off")

type completion struct {
	Model   string
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content            content
			Refusal, Reasoning string
			ReasoningContent   string `json:"reasoning_content"`
		}
		Logprobs struct{ Content []token }
	}
	Usage map[string]any
	// Data holds all of the above at relays that wrap their replies.
	Data *completion
}

// content is a message's text. Mistral sends a list of parts, of which some are thinking.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return err
}

type token struct {
	Token   string
	Logprob *float64
}

// answer returns what the model said, and the tokens of that if the server gave them.
func (c completion) answer(from *endpoint) (string, []token, error) {
	if len(c.Choices) == 0 {
		return "", nil, errEmptyAnswer
	}
	first := c.Choices[0]
	if first.Message.Refusal != "" {
		return "", nil, fmt.Errorf("the model declined to answer: %s", textkit.Cut(from.scrub(first.Message.Refusal), 200))
	}
	text := strings.TrimSpace(string(first.Message.Content))
	isWhole := textkit.IsWholeAnswer(text)
	if !isWhole && strings.HasSuffix(first.FinishReason, "length") { // Mistral also has "model_length".
		return "", nil, errCutOff
	}
	if !isWhole && first.FinishReason == "content_filter" {
		return "", nil, fmt.Errorf("the content filter of %s cut off the answer", from.host)
	}
	// Some servers file the answer under reasoning.
	text = cmp.Or(text, first.Message.Reasoning, first.Message.ReasoningContent)
	return from.withoutKey(text), first.Logprobs.Content, nil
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
