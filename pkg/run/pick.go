package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// How far a pick scrolls, in CSS pixels. Less than a screen or a small pane, so
// that a virtual list skips no row.
const (
	pageScroll = 560
	paneScroll = 280
)

// offer is a question that was put.
type offer struct {
	*question.Offer
	// step is the written step that it is about, if any.
	step  *step
	asked time.Time
}

// pick is an answer that has yet to be carried out.
type pick struct {
	question.Candidate
	offer   *offer
	answer  policy.Answer
	verdict policy.Verdict
	latency time.Duration
	// template is the text to type, once it is known.
	template *string
	approved bool
	// dragged is the id of what a DROP lets go of.
	dragged string
}

// approval is the user's word for one action, which also covers the page's question whether it is meant.
type approval struct {
	reason string
	// page is what the action was done on.
	page *observe.Observation
}

func (p *pick) takesText() bool { return p != nil && p.offer.TakesText(p.Candidate) }

func (p *pick) needsText() bool {
	return p.takesText() && p.verdict.Outcome == policy.OutcomeAct && p.template == nil
}

// findText takes the pick's text from its step or its answer, if either has some.
func (p *pick) findText(v *vault.Vault) {
	o := p.offer
	value := slices.IndexFunc(o.Typables, func(t vault.Typable) bool { return t.ID == p.answer.Value })
	switch {
	case !p.takesText():
	case o.step != nil && o.step.Type == p.Kind() && o.step.Text != nil:
		p.template = o.step.Text
	case value >= 0 && v.Admits(o.Typables[value].Template, p.Control):
		p.template = &o.Typables[value].Template
	case p.answer.Text != nil:
		if template, ok := v.Written(*p.answer.Text, o.Typables, p.Control); ok {
			p.template = &template
		}
	}
}

// record describes the question and its answer.
func (p *pick) record(v *vault.Vault) *trace.Step {
	o, d := p.offer, trace.NewDecision(p.answer, p.verdict, p.latency)
	d.Reason, d.Error = v.Hide(d.Reason), v.Clean(d.Error, 600)
	s := &trace.Step{Decision: &d, State: o.State, Candidates: o.Offered, MatchedTotal: o.Total, Truncated: o.Offered < o.Total}
	s.Move = trace.Move{
		Operation: p.Op, Target: p.verdict.Option.Label, Name: p.verdict.Option.Name,
		Probability: p.answer.Probability, ProviderConfidence: p.answer.Confidence, LatencyMS: d.LatencyMS,
	}
	s.Options = optionsOf(o.Options)
	if o.step != nil {
		s.Note = o.step.failure(v)
	}
	return s
}

// favourites returns the pick and its closest rivals, which the caller must be offered too.
func (p *pick) favourites() []question.Choice {
	const most = 5
	odds := p.answer.Probabilities
	rivals := slices.DeleteFunc(slices.Clone(p.offer.Options), func(o policy.Option) bool { return !(odds[o.ID] > 0) })
	slices.SortStableFunc(rivals, func(a, b policy.Option) int { return cmp.Compare(odds[b.ID], odds[a.ID]) })
	list := []question.Choice{p.Choice}
	for _, o := range rivals[:min(len(rivals), most)] {
		list = append(list, p.offer.Candidates[o.ID].Choice)
	}
	return list
}

// hasLapsed reports whether a pick is held that could not be approved on a page.
func (p *pick) hasLapsed(page *match.Page) bool {
	if p == nil {
		return false
	}
	approved := *p
	approved.approved = true
	return approved.signature(p.offer.Page) != approved.signature(page)
}

// isDoneBy reports whether a pick is held that a move does too.
func (p *pick) isDoneBy(m *move) bool {
	return p != nil && p.Control != nil && p.Control.ID == m.target.ID && p.Kind() == m.Type
}

// signature is what must stay the same on a page for the pick to mean what it
// meant. An approval also covers the address and what the form would send.
func (p *pick) signature(page *match.Page) string {
	var parts []string
	if d := page.Dialog; d != nil {
		parts = append(parts, d.Kind, d.Message)
	}
	if p.approved {
		parts = append(parts, page.URL)
	}
	if p.Control == nil {
		return strings.Join(parts, "\x00")
	}
	c := page.Control(p.Control.ID)
	if c == nil {
		return "gone"
	}
	parts = append(append(parts, c.Role, c.Name, c.Value, c.Context, c.Href, c.Origin), c.States...)
	if p.Op == question.Select && p.Index < len(c.Options) {
		parts = append(parts, match.Grouped(c.Options[p.Index]))
	}
	if p.approved && c.Form != nil {
		parts = append(parts, c.Form.Action)
		for i := range page.Controls {
			if field := &page.Controls[i]; field.Form == c.Form {
				parts = append(append(parts, field.Name, field.Value), field.States...)
			}
		}
	}
	return strings.Join(parts, "\x00")
}

// move turns the pick into an action on a page.
func (p *pick) move(page *match.Page) *move {
	m := &move{Action: action.Action{Type: p.Kind(), Target: p.Target, Text: p.template}, op: p.Op, pick: p}
	m.target, _ = page.ByID(p.Target)
	if s := p.offer.step; s != nil && s.Type == m.Type && m.Type != action.Keypress && m.Type != action.Scroll {
		m.Submit, m.Button, m.Keys = s.Submit, s.Button, s.Keys
	}
	switch p.Op {
	case question.Enter:
		m.Keys = []string{"Enter"}
	case question.Escape:
		m.Keys = []string{"Escape"}
	case question.Drop:
		m.op, m.Target, m.To, m.to = question.Drag, p.dragged, p.Target, m.target
		m.target, _ = page.ByID(p.dragged)
	case question.Select:
		m.choose(p.Index)
	case question.Accept, question.Dismiss:
		m.Accept = new(p.Op == question.Accept)
	case question.ScrollUp, question.ScrollDown:
		distance := float64(pageScroll)
		if p.Target != "" {
			distance = paneScroll
		}
		if p.Op == question.ScrollUp {
			distance = -distance
		}
		m.DeltaX, m.DeltaY = new(0.0), &distance
	}
	return m
}

// objection says why the move needs the user's word, or returns "".
func (m *move) objection(page *match.Page) string {
	switch review := catalog.ActionOf(m.Type).Review; {
	case review == catalog.ReviewControl:
		return guard.Click(page.Observation, m.target.Control)
	case review == catalog.ReviewForm && (m.op == question.Enter || m.Submit):
		return guard.Enter(page.Observation, m.target.Control)
	case review == catalog.ReviewDialog && *m.Accept:
		return guard.Dialog(page.Dialog)
	case review == catalog.ReviewPlace && (m.to.Control == nil || !m.to.Control.Can.Has(observe.Drag)):
		return guard.Click(page.Observation, &observe.Control{Role: "button", Name: m.to.Name, Can: observe.Click})
	}
	return ""
}
