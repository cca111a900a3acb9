// Package policy holds the choosers. A [Chooser] picks a run's next step, by answering a
// multiple-choice [Question]. A [Writer] supplies the text to type into a field.
//
// [SystemOne] asks TypeSafe's Jev, and [OpenAI] asks any chat-completions server.
// [Chat] makes a chooser of a function that calls any other chat model.
// [Keyword] needs no model, and is for demos and tests.
//
// [Judge] decides what an answer allows. An answer can only select an id that was offered.
package policy

import (
	"context"
	"strings"
)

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

// The stop options of a free-standing decision. In a question that offers
// them, ids such as [Done] have no special meaning.
const (
	ReservedDone  = "__done__"
	ReservedStuck = "__stuck__"
)

// typeText starts the id of an option that types into a field.
const typeText = "TYPE_TEXT:"

func find(options []Option, id string) (Option, bool) {
	for _, o := range options {
		if o.ID == id {
			return o, true
		}
	}
	return Option{}, false
}

// fieldsIn counts the fields that q offers to type into.
func fieldsIn(q Question) (n int) {
	for _, o := range q.Options {
		if strings.HasPrefix(o.ID, typeText) {
			n++
		}
	}
	return n
}

func (q Question) freeStanding() bool {
	_, ok := find(q.Options, ReservedStuck)
	return ok
}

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
	// ValueProbability is the chance that the chooser gives Value.
	ValueProbability *float64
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

// Certainty is the answer's confidence or, if it has none, its probability.
func (a Answer) Certainty() *float64 {
	if a.Confidence != nil {
		return a.Confidence
	}
	return a.Probability
}

// TextQuestion asks what to type into one field.
type TextQuestion struct {
	Goal string
	// Field describes the field as its option did.
	Field string
	State string
	// Values are the texts that the caller supplied, as in a Question.
	Values []Option
}
