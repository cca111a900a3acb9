package policy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// Outcome is what an answer allows.
type Outcome string

// The outcomes. Only OutcomeAct permits an action.
const (
	OutcomeAct      Outcome = "act"
	OutcomeDone     Outcome = "done"
	OutcomeStuck    Outcome = "stuck"
	OutcomeEscalate Outcome = "escalate"
	OutcomeError    Outcome = "error"
)

// The ways in which an answer can be unusable.
var (
	errEmptyAnswer   = errors.New("empty answer")
	errUnknownOption = errors.New("unknown option id")
)

// Floor is how sure a chooser must be. Zero asks for nothing.
type Floor struct {
	// Confidence is the least [Answer.Certainty] for an action. An unknown
	// certainty passes, and so does every stop option.
	Confidence float64
	// Probability is the least probability for an action, for the value that it
	// types, and for done. An unknown probability of the pick fails.
	Probability float64
}

// Verdict is the meaning of one answer.
type Verdict struct {
	Outcome Outcome
	// Option is the option picked. It is zero for OutcomeError. An escalated
	// option is [Review] or a pick under the floor.
	Option Option
	Reason string
	// Err is set for OutcomeError.
	Err error
}

// Judge turns what a chooser returned for q into a verdict. [More] is an
// OutcomeAct at any floor, since it touches nothing.
func Judge(q Question, a Answer, err error, floor Floor) Verdict {
	if err != nil {
		return Verdict{Outcome: OutcomeError, Reason: "the chooser failed", Err: err}
	}
	if a.Choice == "" {
		return Verdict{Outcome: OutcomeError, Reason: "the chooser picked nothing", Err: errEmptyAnswer}
	}
	option, offered := find(q.Options, a.Choice)
	if !offered {
		reason := fmt.Sprintf("%q is not an offered option", textkit.Cut(a.Choice, 80))
		return Verdict{Outcome: OutcomeError, Reason: reason, Err: errUnknownOption}
	}
	inRun := !q.freeStanding()
	outcome, reason := OutcomeAct, "picked"
	switch id := option.ID; {
	case id == ReservedStuck, inRun && id == Blocked:
		return Verdict{Outcome: OutcomeStuck, Option: option, Reason: "the chooser says that no option helps"}
	case inRun && id == Review:
		return Verdict{Outcome: OutcomeEscalate, Option: option, Reason: "the chooser asks for a review"}
	case inRun && id == More:
		floor = Floor{}
	case id == ReservedDone, inRun && id == Done:
		outcome, reason = OutcomeDone, "the chooser says that the goal is met"
		floor.Confidence = 0
	}
	if doubt := floor.doubt(a); doubt != "" {
		outcome, reason = OutcomeEscalate, doubt
	}
	return Verdict{Outcome: outcome, Option: option, Reason: reason}
}

// doubt says why a falls short of f, or returns "".
func (f Floor) doubt(a Answer) string {
	if c := a.Certainty(); c != nil && *c < f.Confidence {
		return fmt.Sprintf("confidence %.2f below floor %g", *c, f.Confidence)
	}
	if f.Probability <= 0 {
		return ""
	}
	switch p, value := chance(a.Probability), a.ValueProbability; {
	case p == nil:
		return fmt.Sprintf("the pick has no probability, and the minimum is %g", f.Probability)
	case *p < f.Probability:
		return fmt.Sprintf("probability %.2f is below the minimum of %g", *p, f.Probability)
	case strings.HasPrefix(a.Choice, typeText) && value != nil && *value < f.Probability:
		return fmt.Sprintf("the value's probability %.2f is below the minimum of %g", *value, f.Probability)
	}
	return ""
}

// chance returns v if it is a number from 0 to 1, and otherwise nil: a doubtful
// probability is unknown, and never spoils the pick that came with it.
func chance(v any) *float64 {
	if p, ok := v.(*float64); ok && p != nil {
		v = *p
	}
	if p, ok := v.(float64); ok && p >= 0 && p <= 1 {
		return &p
	}
	return nil
}
