package testkit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
)

// ChatServer starts a chat-completions server. It takes ModelKey or, like a local server,
// no key. It refuses the named request fields, and what a model such as [OpenAIReasoner] does.
// answer may be called concurrently.
func ChatServer(answer func(ModelRequest) ModelReply, refuses ...string) *ModelServer {
	return start("/v1", "/chat/completions", chat{refuses}, answer)
}

type chat struct{ refuses []string }

var chatFields = []string{
	"model", "messages", "response_format", "logprobs", "top_logprobs", "temperature",
	"reasoning_effort", "max_tokens", "max_completion_tokens",
}

type chatRequest struct {
	Model               string
	Messages            []struct{ Role, Content string }
	Logprobs            bool
	Temperature         *float64
	ReasoningEffort     string `json:"reasoning_effort"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
}

// limit is the token cap, by either name.
func (r chatRequest) limit() int { return cmp.Or(r.MaxCompletionTokens, r.MaxTokens, math.MaxInt) }

func (c chat) read(header http.Header, body []byte) (ModelRequest, ModelReply) {
	if auth := header.Get("Authorization"); auth != "" && auth != "Bearer "+ModelKey {
		// OpenAI's message quotes the key.
		return ModelRequest{}, ModelReply{Status: http.StatusUnauthorized, Body: chatError("Incorrect API key provided: "+strings.TrimPrefix(auth, "Bearer "), nil)}
	}
	var wire chatRequest
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || json.Unmarshal(body, &wire) != nil || wire.Model == "" || len(wire.Messages) == 0 {
		return ModelRequest{}, ModelReply{Status: http.StatusBadRequest}
	}
	for field := range fields {
		if !slices.Contains(chatFields, field) || slices.Contains(c.refuses, field) {
			message := fmt.Sprintf("Unsupported parameter: '%s' is not supported with this model.", field)
			return ModelRequest{}, ModelReply{Status: http.StatusBadRequest, Body: chatError(message, field)}
		}
	}
	r := ModelRequest{Model: wire.Model}
	for _, m := range wire.Messages {
		if m.Role == "system" {
			r.Instructions = m.Content
		} else {
			r.State = m.Content
		}
	}
	r.Options = PromptOptions(r.State)
	return r, wire.refusal()
}

// PromptOptions reads the options out of the user message of a chat prompt.
func PromptOptions(prompt string) (options []ModelOption) {
	_, list, _ := strings.Cut(prompt, "\nOPTIONS:\n")
	for line := range strings.Lines(list) {
		id, label, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		options = append(options, ModelOption{id, label})
	}
	return options
}

func (chat) answer(r ModelRequest, reply ModelReply) any {
	key, value, tail := "choice", reply.Choice, ""
	if len(r.Options) == 0 {
		key, value = "text", reply.Text
	} else if reply.Value != "" {
		tail = fmt.Sprintf(`,"value":%q`, reply.Value)
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	pieces := []string{`{"` + key + `":"`, string(quoted[1 : len(quoted)-1]), `"` + tail + `}`}
	var wire chatRequest
	_ = json.Unmarshal(r.Body, &wire) // read has checked it
	text, finish, used := strings.Join(pieces, ""), "stop", reply.Thinking+10
	if reply.Thinking >= wire.limit() {
		text, finish, used = "", "length", wire.limit()
	}
	choice := map[string]any{
		"index": 0, "finish_reason": finish, "logprobs": nil,
		"message": map[string]any{"role": "assistant", "content": wire.content(text)},
	}
	if wire.Logprobs && text != "" {
		var tokens []any
		for i, logprob := range []float64{-0.01, math.Log(reply.Probability), -0.01} {
			tokens = append(tokens, map[string]any{"token": pieces[i], "logprob": logprob})
		}
		choice["logprobs"] = map[string]any{"content": tokens}
	}
	usage := map[string]int{"prompt_tokens": len(r.Body) / 4, "completion_tokens": used}
	return map[string]any{"object": "chat.completion", "model": r.Model, "choices": []any{choice}, "usage": usage}
}

func (chat) errorBody(status int) string { return chatError(http.StatusText(status), nil) }

func chatError(message string, param any) string {
	body, _ := json.Marshal(map[string]any{"error": map[string]any{"message": message, "type": "invalid_request_error", "param": param, "code": nil}})
	return string(body)
}
