package run

import (
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

// step is a written action: of a plan, of an answer, or of a batch.
type step struct {
	action.Action
	label string
	// opening says that the step is of the task's own plan.
	opening bool
	// trouble is why the step could not be done, when it was last tried.
	trouble *trouble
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
	text := string(s.Type)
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
	return strings.ToUpper(s.label[:1]) + s.label[1:] + " (" + text + ")"
}

// failure says why the step, which is in trouble, was not done.
func (s *step) failure(v *vault.Vault) string { return s.describe(v) + " failed: " + s.trouble.reason }

// failureWithHint is failure for a caller who can mend the step.
func (s *step) failureWithHint(v *vault.Vault) string {
	return s.describe(v) + " failed: " + s.trouble.String()
}
