package run

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// step is a written action: of a plan, of an answer, or of a batch.
type step struct {
	action.Action
	label string
	// opening says that the step is of the task's own plan.
	opening bool
	// trouble is why the step could not be done, when it was last tried.
	trouble *trouble
	// missed is the reason that its last record gives, if that says that it was not done.
	missed string
	// foreseen is its intent, once that has been asked for.
	foreseen *trace.Intent
	// picks counts the chooser's attempts to get past the trouble.
	picks int
	// waitedMS is how much of a wait was done before a pause.
	waitedMS int64
	// line is that of the script that asked for it, or 0. Such a step keeps its output for the script.
	line   int
	output *Output
}

// trouble is why a step was not done. No input was sent.
type trouble struct {
	reason string
	// hint lists what the step might have meant.
	hint string
	// rivals are the things that the step does name. If there are none, it may match later.
	rivals []match.Target
	page   *match.Page
	// final says that the step itself is wrong, so that no chooser is asked to mend it.
	final bool
	// absent says that a name fits nothing on the page as it is drawn.
	absent bool
	// searched says that a widget was opened in vain. Trying again would close it under a chooser that mends the step.
	searched bool
}

func (t *trouble) String() string { return strings.TrimSpace(t.reason + ". " + t.hint) }

func newSteps(name string, actions []action.Action, opening bool) []*step {
	steps := make([]*step, len(actions))
	for i, a := range actions {
		steps[i] = &step{Action: a, label: fmt.Sprintf("%s %d of %d", name, i+1, len(actions)), opening: opening}
	}
	return steps
}

// describe names the step. It leaves out text to type, which may be a password.
func (s *step) describe(v *vault.Vault) string {
	return strings.ToUpper(s.label[:1]) + s.label[1:] + " (" + string(s.Type) + s.subject(v) + ")"
}

// subject says what the step is written to act on. It is empty, or begins with a space.
func (s *step) subject(v *vault.Vault) (text string) {
	for _, part := range [][2]string{{" ", s.Target}, {" within ", s.Within}, {" to ", s.To}, {" until ", s.Check}, {" ", s.URL}} {
		if part[1] != "" {
			text += part[0] + v.Quote(part[1], 120)
		}
	}
	if s.Index != nil && s.Target != "" {
		text += fmt.Sprintf(" index %d", *s.Index)
	}
	if s.Type == action.Select && s.Text != nil {
		text += " option " + v.Quote(v.Shown(*s.Text), 120)
	}
	return text
}

// intent describes the step for as long as it is not done.
func (s *step) intent(v *vault.Vault) trace.Intent {
	if s.foreseen == nil {
		m := &move{Action: s.Action, op: question.OperationOf(s.Action)}
		m.Text, m.Submit = nil, false
		s.foreseen = &trace.Intent{Operation: m.op, Target: cmp.Or(strings.TrimSpace(s.subject(v)), m.subject(v)), Input: m.input(v)}
	}
	return *s.foreseen
}

// failure says why the step, which is in trouble, was not done.
func (s *step) failure(v *vault.Vault) string { return s.describe(v) + " failed: " + s.trouble.reason }

// failureWithHint is failure for a caller who can mend the step.
func (s *step) failureWithHint(v *vault.Vault) string {
	return s.describe(v) + " failed: " + s.trouble.String()
}
