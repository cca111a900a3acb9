package run

import (
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// move is an action whose targets have been found. Its text is still a template.
type move struct {
	action.Action
	op         string
	target, to match.Target
	// Exactly one of pick and step says where the move came from.
	pick *pick
	step *step
	// idle says that nothing is left for the surface to do.
	idle bool
	// indexed says that the step's index picked the target among several.
	indexed bool
	// output is what the move returns, if anything.
	output *Output
	// among says how many things the step named, if it only looks at the first.
	among string
}

// hiddenMove leaves a step's selector for the surface to find.
func hiddenMove(s *step) *move {
	return &move{Action: s.Action, op: question.OperationOf(s.Action), step: s, target: match.Target{Name: s.Target}}
}

// choose makes the move select its control's option at an index.
func (m *move) choose(index int) {
	m.Index, m.Text = &index, new(action.Escape(m.target.Control.Options[index].Caption))
}

// record describes the move. Text that it types is hidden as far as the vault now knows to.
func (m *move) record(v *vault.Vault) *trace.Act {
	a := &trace.Act{Input: m.input(v)}
	a.Operation, a.Target, a.Name = m.op, m.subject(v), v.Clean(m.target.Name, 120)
	if m.target.ID == "" {
		a.Name = a.Target
	}
	if m.Type == action.Select && m.Text != nil {
		a.Name = v.Clean(v.Shown(*m.Text), 120)
		a.Target, a.Input = `option "`+a.Name+`" of `+a.Target, ""
	}
	if c := m.target.Control; c != nil {
		a.Tag = c.Role
	}
	if m.step != nil {
		a.Line = m.step.line
	}
	if p := m.pick; p != nil {
		a.OptionID, a.DecisionMS = p.ID(), p.latency.Milliseconds()
		a.Probability, a.ProviderConfidence = p.answer.Probability, p.answer.Confidence
	}
	return a
}

// subject describes what the move acts on.
func (m *move) subject(v *vault.Vault) string {
	switch c := m.target.Control; {
	case c != nil:
		// The value and states are those from before the move, which would mislead.
		return v.Describe(&observe.Control{Role: c.Role, Name: c.Name, Context: c.Context, Which: c.Which})
	case m.target.ID != "" || m.target.Name != "":
		return v.Quote(m.target.Name, 80)
	case m.X != nil:
		return fmt.Sprintf("at %g, %g", *m.X, *m.Y)
	case m.Width != 0:
		return fmt.Sprintf("%d by %d", m.Width, m.Height)
	case m.Type == action.Tab && m.Index != nil:
		return fmt.Sprint(*m.Index)
	}
	return v.Clean(m.URL+m.Check, 160)
}

// input describes what the move types, presses or sends.
func (m *move) input(v *vault.Vault) (text string) {
	switch {
	case m.Type == action.Upload:
		text = "with the file " + v.Quote(m.Name, 80)
	case m.Type == action.Keypress && m.op != question.Enter && m.op != question.Escape:
		text = strings.Join(m.Keys, "+")
	case m.to.ID != "":
		text = "to " + v.Quote(m.to.Name, 80)
	case m.Text != nil && catalog.ActionOf(m.Type).Text == catalog.TextPlain:
		text = "with " + v.Quote(*m.Text, 80)
	case m.Text != nil:
		text = "with " + v.Quote(v.Shown(*m.Text), 80)
	case len(m.Options) > 0:
		text = "with " + v.Clean(strings.TrimPrefix(fmt.Sprint(m.Options), "map"), 80)
	}
	if m.Submit {
		text += ", then Enter"
	}
	return text
}
