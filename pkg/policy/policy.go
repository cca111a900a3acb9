// Package policy puts one multiple-choice question to a chooser, and holds the
// rules that turn its answer into an outcome. An answer can only select an id
// that was offered.
package policy

import "context"

// Chooser answers questions.
type Chooser interface {
	Choose(ctx context.Context, q Question) (Answer, error)
}

// Capped is a Chooser that takes only so many options in one question.
type Capped interface {
	MaxOptions() int
}

// Writer writes the text for a field. Empty text means that it does not know.
type Writer interface {
	Write(ctx context.Context, q TextQuestion) (string, error)
}

// Question is one decision.
type Question struct {
	// ID is "action" in a run and "next_step" for a free-standing decision.
	ID   string
	Goal string
	// Instructions are the standing rules.
	Instructions string
	// State is the evidence as lines of text: page, recent actions, checks.
	State string
	// Options are in a stable order: actions first, stop options last.
	Options []Option
	// Values are the texts that may be typed, for a chooser that can answer a
	// side question. Each label shows its text in double quotes.
	Values []Option
	// AskDone asks such a chooser whether the goal is already met.
	AskDone bool
}

// Option is one possible answer.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Name is the bare name of the control or caption that the option acts on.
	// It is empty for scrolling, waiting and stop options.
	Name string `json:"-"`
}

// The options of a run that are not actions.
const (
	More    = "MORE"
	Done    = "DONE"
	Blocked = "BLOCKED"
	Review  = "REVIEW"
)

// Answer is a chooser's reply. A nil number is unknown, not zero.
type Answer struct {
	// Choice is the id of the option picked.
	Choice string
	// Probability is the chance that the chooser gives its pick.
	Probability *float64
	// Confidence is the provider's own figure for how peaked its answer is.
	Confidence    *float64
	Probabilities map[string]float64
	// Value is the id picked among Question.Values, if any.
	Value string
	// Text is the text for a TYPE_TEXT pick, if the chooser wrote it at once.
	Text *string
	// Done is the chance that the goal is already met.
	Done *float64

	Provider     string
	Model        string
	InputTokens  *int
	OutputTokens *int
	CostUSD      *float64
}

// TextQuestion asks what to type into one field.
type TextQuestion struct {
	Goal string
	// Field describes the field as its option did.
	Field string
	State string
}
