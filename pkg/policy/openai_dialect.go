package policy

import (
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// optionalFields are those that a server may refuse, with the words by which a
// complaint names each. reasoning_effort is last because complaints about the
// others mention it.
var optionalFields = [][]string{
	{"max_tokens", "max_completion_tokens"},
	{"logprobs"},
	{"temperature", "greedy sampling"},
	{"response_format", "json_schema"},
	{"reasoning_effort", "reasoning", "think"},
}

// noThinking is refused by a model that must think. Its own default is to think far more than "low".
const noThinking = "reasoning_effort=none"

// capTooHigh is a complaint about the token cap's value, which another name for it would not mend.
var capTooHigh = regexp.MustCompile(`(?i)max_(completion_)?tokens\b.*(too large|less than|at most|above max|range|limited|exceed)`)

// capSpent is how OpenAI tells, with the status 400, of a cap that thinking used up.
const capSpent = "output limit was reached"

// dialect is what one server has been found to refuse. It is safe for concurrent use.
type dialect struct {
	mu      sync.Mutex
	refused map[string]bool
}

// adapt returns request as the server may take it.
func (d *dialect) adapt(request map[string]any) map[string]any {
	d.mu.Lock()
	defer d.mu.Unlock()
	adapted := maps.Clone(request)
	if d.refused[noThinking] {
		adapted["reasoning_effort"] = "low"
	}
	if d.refused["max_tokens"] {
		adapted["max_completion_tokens"] = request["max_tokens"]
	}
	for field := range d.refused {
		delete(adapted, field)
	}
	return adapted
}

// learn notes the field of a sent request that err complains of, if there is one.
func (d *dialect) learn(sent map[string]any, err error) bool {
	complaint := fieldComplaint(err)
	for _, words := range optionalFields {
		field := words[0]
		value, wasSent := sent[field]
		if !wasSent || !slices.ContainsFunc(words, func(w string) bool { return strings.Contains(complaint, w) }) {
			continue
		}
		if value == "none" {
			field = noThinking
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.refused[field] = true
		return true
	}
	return false
}

// fieldComplaint returns the server's words in lower case, if err may be the refusal of a field.
func fieldComplaint(err error) string {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return ""
	}
	complaint := strings.ToLower(e.complaint)
	switch {
	case strings.Contains(complaint, "context"), strings.Contains(complaint, capSpent), capTooHigh.MatchString(complaint):
		return "" // These name max_tokens, but are about sizes.
	case e.Status == http.StatusBadRequest, e.Status == http.StatusUnprocessableEntity:
		return complaint
	case e.Status == http.StatusForbidden && strings.Contains(complaint, "logprobs"):
		return "logprobs" // OpenAI's reasoning models. Any other 403 is about the key or the region.
	}
	return ""
}
