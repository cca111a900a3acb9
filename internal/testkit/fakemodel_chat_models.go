package testkit

import (
	"fmt"
	"net/http"
)

// The models that ChatServer knows by name. Their refusals are in the providers' words, as users have reported them.
const (
	// OpenAIReasoner must think, and refuses max_tokens, temperature and, with a 403, logprobs.
	OpenAIReasoner = "gpt-5-mini"
	// OpenAIShort takes a cap of at most 4,096 tokens.
	OpenAIShort = "gpt-3.5-turbo"
	// MistralReasoner must think, refuses temperature 0 and logprobs, and sends its content as a list of parts.
	MistralReasoner = "mistral-large-4"
)

// refusal returns the reply of a named model that does not take the request, or else the zero reply.
func (r chatRequest) refusal() ModelReply {
	switch r.Model {
	case OpenAIReasoner:
		return r.openAIRefusal()
	case MistralReasoner:
		return r.mistralRefusal()
	}
	if r.Model == OpenAIShort && r.limit() > 4096 {
		message := fmt.Sprintf("max_tokens is too large: %d. This model supports at most 4096 completion tokens, whereas you provided %[1]d.", r.limit())
		return ModelReply{Status: http.StatusBadRequest, Body: chatError(message, "max_tokens")}
	}
	return ModelReply{}
}

func (r chatRequest) openAIRefusal() ModelReply {
	refuse := func(message, param string) ModelReply {
		return ModelReply{Status: http.StatusBadRequest, Body: chatError(message, param)}
	}
	switch {
	case r.Logprobs:
		return ModelReply{Status: http.StatusForbidden, Body: chatError("You are not allowed to request logprobs from this model", nil)}
	case r.MaxTokens != 0:
		return refuse("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "max_tokens")
	case r.ReasoningEffort == "none":
		return refuse("Unsupported value: 'reasoning_effort' does not support 'none' with this model. Supported values are: 'minimal', 'low', 'medium', and 'high'.", "reasoning_effort")
	case r.Temperature != nil && *r.Temperature != 1:
		return refuse("Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported.", "temperature")
	}
	return ModelReply{}
}

func (r chatRequest) mistralRefusal() ModelReply {
	refuse := func(message, code string) ModelReply {
		return ModelReply{Status: http.StatusBadRequest, Body: fmt.Sprintf(`{"object": "error", "message": %q, "param": null, "code": %q}`, message, code)}
	}
	switch {
	case r.MaxCompletionTokens != 0:
		return ModelReply{Status: http.StatusUnprocessableEntity, Body: `{"object": "error", "type": "invalid_request_error", "message": {"detail": [
			{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"], "msg": "Extra inputs are not permitted"}]}}`}
	case r.Logprobs:
		return refuse("Logprobs are not enabled for this model", "3051")
	case r.ReasoningEffort == "none":
		return refuse("reasoning_effort none is not supported for this model, supported values: [high, low, medium]", "3051")
	case r.Temperature != nil && *r.Temperature == 0:
		return refuse("top_p must be 1 when using greedy sampling.", "3054")
	}
	return ModelReply{}
}

// content is a message's content in the model's form. The thinking names an option, which is no answer.
func (r chatRequest) content(text string) any {
	if r.Model != MistralReasoner {
		return text
	}
	thought := map[string]any{"type": "text", "text": `Perhaps {"choice": "BLOCKED"}`}
	parts := []any{map[string]any{"type": "thinking", "thinking": []any{thought}}}
	if text == "" {
		return parts
	}
	return append(parts, map[string]any{"type": "text", "text": text})
}
