package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const statusOverloaded = 529

// Error is a failed request to a model's server. It never holds the API key.
type Error struct {
	// Status is the HTTP status, or 0 if there was no reply.
	Status int
	// Detail is one line that says what happened and what to do.
	Detail string

	// complaint is the server's own account, for telling what it refused.
	complaint string
	// tooLarge says that the prompt or the token cap was more than the server takes.
	tooLarge bool
	cause    error
}

func (e *Error) Error() string { return e.Detail }

// Unwrap returns the context's error if the request was cancelled or too slow.
func (e *Error) Unwrap() error { return e.cause }

// Category classes a chooser's error as "rate_limited", "overloaded",
// "timeout", "cancelled" or "unexpected_error".
func Category(err error) string {
	status := 0
	if e, ok := errors.AsType[*Error](err); ok {
		status = e.Status
	}
	switch {
	case status == http.StatusTooManyRequests:
		return "rate_limited"
	case status == statusOverloaded:
		return "overloaded"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.Is(err, context.DeadlineExceeded), status == http.StatusRequestTimeout, status == http.StatusGatewayTimeout:
		return "timeout"
	}
	return "unexpected_error"
}

// refusal explains a reply that is not an answer.
func (e *endpoint) refusal(status int, header http.Header, body []byte) *Error {
	complaint := e.scrub(complaintIn(body))
	says := func(words ...string) bool {
		for _, w := range words {
			if strings.Contains(complaint, w) {
				return true
			}
		}
		return false
	}
	var meaning string
	tooLarge := false
	switch {
	case status == http.StatusForbidden && !json.Valid(body):
		meaning, complaint = "is behind a firewall that blocked the request, probably for the page's text; the key is not at fault", ""
	case status == http.StatusPaymentRequired, says("billing_error", "insufficient_quota"):
		meaning = "says that the account is out of credit; add credit, then try again"
	case status == http.StatusUnauthorized, says("authentication_error"):
		meaning = "rejected the API key; check " + e.names.APIKey
	case status == http.StatusForbidden:
		meaning = "denied access; check that the key in " + e.names.APIKey + " may use this model, and from this region"
	case status == http.StatusRequestEntityTooLarge, says("max_tokens_exceeded", "context_length_exceeded", "exceed_context_size", "maximum context length"):
		meaning, tooLarge = "found the request too large for the model's token limit; "+e.toShrink, true
	case capTooHigh.MatchString(complaint) && status != http.StatusTooManyRequests:
		meaning, tooLarge = "takes no token cap so high; "+e.toShrink, true
	case status == http.StatusTooManyRequests:
		meaning = "hit its rate limit; wait, then try again"
		if after := header.Get("Retry-After"); after != "" {
			meaning += " (Retry-After: " + textkit.Cut(e.scrub(after), 40) + ")"
		}
	case status == statusOverloaded:
		meaning = "is overloaded; try again later"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented:
		meaning = "has no such route or model; check " + e.names.BaseURL + ", and " + e.names.Model
	case status >= http.StatusInternalServerError:
		meaning = "failed; try again later"
	case status >= http.StatusBadRequest:
		meaning = "refused the request"
	case status >= http.StatusMultipleChoices:
		meaning = "redirected the request; set " + e.names.BaseURL + " to the final address"
	default:
		meaning = "sent an error in place of an answer"
	}
	facts := fmt.Sprintf("HTTP %d", status)
	if complaint != "" {
		facts += ": " + textkit.Cut(complaint, 240)
	}
	if id := header.Get("X-Typesafe-Request-Id"); id != "" {
		facts += "; request " + textkit.Cut(e.scrub(id), 60)
	}
	return &Error{Status: status, Detail: fmt.Sprintf("%s %s (%s)", e.host, meaning, facts), complaint: complaint, tooLarge: tooLarge}
}

// complaintIn reads the message out of any server's error body.
func complaintIn(body []byte) string {
	var v any
	if json.Unmarshal(body, &v) != nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			return text
		}
		return ""
	}
	return message(v)
}

// message reads only known keys, since others, such as the "input" of a schema
// failure, echo the request.
func message(v any) string {
	var parts []string
	separator := ": "
	switch v := v.(type) {
	case string:
		return v
	case []any:
		separator = " "
		for _, item := range v {
			parts = append(parts, message(item))
		}
	case map[string]any:
		kind := cmp.Or(message(v["error_type"]), message(v["code"]), message(v["type"]))
		parts = append(parts, kind)
		for _, key := range []string{"error", "detail", "param", "loc", "message", "msg"} {
			parts = append(parts, message(v[key]))
		}
		// OpenRouter says only "Provider returned error", and keeps the provider's body here.
		metadata, _ := v["metadata"].(map[string]any)
		raw, _ := metadata["raw"].(string)
		parts = append(parts, complaintIn([]byte(raw)))
	}
	kept := parts[:0]
	for _, p := range parts {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, separator)
}
