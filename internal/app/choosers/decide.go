package choosers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

const (
	maxDescription = 120
	instructions   = "Pick the one next step toward the goal. Pick " + policy.ReservedDone +
		" if the state shows that the goal is met, and " + policy.ReservedStuck + " if no option leads toward it."
)

// Request is a decision to make.
type Request struct {
	Goal string `json:"goal" validate:"notblank"`
	// State is text, or any other JSON value, which is shown as JSON.
	State           any      `json:"state"`
	Options         []Option `json:"options" validate:"max=10000,dive"`
	ConfidenceFloor float64  `json:"confidence_floor" validate:"min=0,max=1"`
}

// Option is one possible pick. Its label defaults to its id.
type Option struct {
	ID     string `json:"id" validate:"notblank"`
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
}

// Decision is a decision, with two aliases that older callers read.
type Decision struct {
	trace.Decision
	// Alias repeats Outcome, and MS repeats LatencyMS.
	Alias string `json:"decision"`
	MS    int64  `json:"ms"`
}

// ParseRequest reads a request from a parsed JSON value, and returns the keys that it
// does not know. Its error names the field.
func ParseRequest(value any) (r Request, unknown []string, err error) {
	if unknown, err = input.Decode(value, &r); err != nil {
		return r, unknown, err
	}
	return r, unknown, CheckOptions("options", r.Options)
}

// CheckOptions refuses ids that would make an answer ambiguous. field is the
// list's place in the input.
func CheckOptions(field string, options []Option) error {
	seen := map[string]bool{}
	for i, o := range options {
		problem := ""
		switch {
		case o.ID == policy.ReservedDone, o.ID == policy.ReservedStuck:
			problem = fmt.Sprintf("%q is reserved: it is always offered", o.ID)
		case seen[o.ID]:
			problem = fmt.Sprintf("%q is the id of an earlier option", o.ID)
		}
		if problem != "" {
			return &input.FieldError{Field: fmt.Sprintf("%s[%d].id", field, i), Problem: problem}
		}
		seen[o.ID] = true
	}
	return nil
}

// Question is what a chooser is asked for r: its options, then the stop options.
func (r Request) Question() policy.Question {
	q := policy.Question{ID: "next_step", Goal: r.Goal, Instructions: instructions}
	if text, ok := r.State.(string); ok {
		q.State = text
	} else if r.State != nil {
		encoded, _ := json.Marshal(r.State) // it was parsed from JSON
		q.State = string(encoded)
	}
	for _, o := range r.Options {
		name := cmp.Or(o.Label, o.ID)
		description := name
		if o.Detail != "" {
			description += " (" + o.Detail + ")"
		}
		q.Options = append(q.Options, policy.Option{ID: o.ID, Name: name, Label: fmt.Sprintf("%.*s", maxDescription, description)})
	}
	q.Options = append(q.Options,
		policy.Option{ID: policy.ReservedDone, Label: "Stop: the goal is met"},
		policy.Option{ID: policy.ReservedStuck, Label: "Stop: no option leads toward the goal"})
	return q
}

// Decide makes the decision. A chooser's failure is the outcome "error".
func Decide(ctx context.Context, c policy.Chooser, r Request) Decision {
	d := Ask(ctx, c, r.Question(), r.ConfidenceFloor)
	return Decision{Decision: d, Alias: d.Outcome, MS: d.LatencyMS}
}

// Ask puts any question to c and judges the answer against a confidence floor.
// The decision's label is the pick's Name.
func Ask(ctx context.Context, c policy.Chooser, q policy.Question, floor float64) trace.Decision {
	began := time.Now()
	a, err := c.Choose(ctx, q)
	v := policy.Judge(q, a, err, policy.Floor{Confidence: floor})
	d := trace.NewDecision(a, v, time.Since(began))
	if d.Label != nil && v.Option.Name != "" {
		d.Label = &v.Option.Name
	}
	return d
}
