package testkit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
)

// SystemOneModel is the version that the fake says answered.
const SystemOneModel = "jev-1.14.0"

// bytesPerToken is the densest rate measured at the real server.
const bytesPerToken = 1.84

// SystemOneServer starts a server that behaves as api.typesafe.ai is documented to.
// answer may be called concurrently.
func SystemOneServer(answer func(ModelRequest) ModelReply) *ModelServer {
	return start("", "/v1/systemone", systemOne{}, answer)
}

type systemOne struct{}

type question struct {
	Type         string
	Instructions string
	Criteria     json.RawMessage
}

func (systemOne) read(header http.Header, body []byte) (ModelRequest, ModelReply) {
	refuse := func(status int, detail string) (ModelRequest, ModelReply) {
		return ModelRequest{}, ModelReply{Status: status, Body: `{"detail":` + detail + `}`}
	}
	invalid := func(field, message string) (ModelRequest, ModelReply) {
		return refuse(http.StatusUnprocessableEntity, `[{"loc":["body","`+field+`"],"msg":"`+message+`","type":"value_error"}]`)
	}
	switch header.Get("Authorization") {
	case "Bearer " + ModelKey:
	case "":
		return ModelRequest{}, ModelReply{Status: http.StatusForbidden}
	default:
		return ModelRequest{}, ModelReply{Status: http.StatusUnauthorized}
	}
	var wire struct {
		Model     string
		State     json.RawMessage
		Questions map[string]question
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || json.Unmarshal(body, &wire) != nil {
		return invalid("json", "Invalid input")
	}
	for field := range fields {
		if field != "model" && field != "state" && field != "questions" {
			return refuse(http.StatusBadRequest, `{"error_type":"api_usage_error","message":"Invalid request"}`)
		}
	}
	if wire.Model == "" || len(wire.Questions) == 0 {
		return invalid("questions", "Field required")
	}
	if len(wire.State) == 0 || !strings.ContainsRune(`"{[`, rune(wire.State[0])) {
		return invalid("state", "Input should be a string, object or array")
	}
	r := ModelRequest{Model: wire.Model, Questions: slices.Sorted(maps.Keys(wire.Questions))}
	if json.Unmarshal(wire.State, &r.State) != nil {
		r.State = string(wire.State)
	}
	total := len(r.State)
	for id, q := range wire.Questions {
		options := ordered(q.Criteria)
		size := len(q.Instructions)
		for _, o := range options {
			size += len(o.ID) + len(o.Label)
		}
		total += size
		switch {
		case id == "", q.Type == "choice" && len(options) == 0:
			return refuse(http.StatusBadRequest, `"A question needs an id, and a choice needs options"`)
		case q.Type != "choice" && q.Type != "noul":
			return invalid("type", "Unknown question type")
		case len(options) > 255:
			return invalid("criteria", "Dictionary should have at most 255 items")
		case float64(len(r.State)+size) > 32_000*bytesPerToken, float64(total) > 64_000*bytesPerToken:
			return refuse(http.StatusBadRequest, `{"error_type":"max_tokens_exceeded"}`)
		case id == "value":
			r.Values = options
		case q.Type == "choice":
			r.Instructions, r.Options = q.Instructions, options
		}
	}
	return r, ModelReply{}
}

// ordered reads an object of strings in the order that it was written.
func ordered(object []byte) (options []ModelOption) {
	dec := json.NewDecoder(bytes.NewReader(object))
	_, _ = dec.Token()
	for dec.More() {
		key, _ := dec.Token()
		id, _ := key.(string)
		var label string
		if dec.Decode(&label) != nil {
			return nil
		}
		options = append(options, ModelOption{id, label})
	}
	return options
}

func (systemOne) answer(r ModelRequest, reply ModelReply) any {
	answers := map[string]any{}
	for _, id := range r.Questions {
		switch id {
		case "value":
			answers[id] = choice(r.Values, cmp.Or(reply.Value, r.Values[len(r.Values)-1].ID), reply.Probability)
		case "done":
			agreeing := 0.05
			if reply.Choice == "DONE" {
				agreeing = 0.95
			}
			answers[id] = map[string]any{"type": "noul", "noul": cmp.Or(reply.Done, &agreeing)}
		default:
			answers[id] = choice(r.Options, reply.Choice, reply.Probability)
		}
	}
	usage := map[string]int{"input_tokens": len(r.Body) / 4, "output_tokens": 20 * len(answers)}
	return map[string]any{"model": SystemOneModel, "answers": answers, "usage": usage}
}

// choice shares what the pick leaves evenly, and rounds as Jev does.
func choice(options []ModelOption, pick string, p float64) map[string]any {
	round := func(x float64) float64 { return math.Round(x*100) / 100 }
	n, confidence := float64(len(options)), 1.0
	if n == 1 {
		p = 1
	} else {
		confidence = max(0, (p-1/n)/(1-1/n))
	}
	probabilities := map[string]float64{pick: round(p)}
	for _, o := range options {
		if o.ID != pick {
			probabilities[o.ID] = round((1 - p) / max(1, n-1))
		}
	}
	return map[string]any{"type": "choice", "choice": pick, "confidence": round(confidence), "probabilities": probabilities}
}

func (systemOne) errorBody(status int) string {
	kind, ok := map[int]string{401: "authentication_error", 402: "billing_error", 403: "authentication_error", 529: "system_overloaded"}[status]
	if !ok {
		return `{"detail":"` + http.StatusText(status) + `"}`
	}
	return `{"detail":{"error_type":"` + kind + `"}}`
}
