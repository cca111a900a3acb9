package run

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// The forms of a task that has written steps.
const (
	formPlan    = "plan"
	formScript  = "script"
	formActions = "actions"
)

// What a run may be doing between its actions.
var (
	choosing = trace.Intent{Operation: "CHOOSE"}
	checking = trace.Intent{Operation: "CHECK"}
)

func (t Task) form() string {
	switch {
	case t.Script != "":
		return formScript
	case len(t.Plan) > 0:
		return formPlan
	}
	return ""
}

// foretell tells a live view what the run is about to do. ahead holds the written steps after that.
func (r *Run) foretell(now trace.Intent, ahead []*step, options []policy.Option) {
	if r.opts.OnRecord == nil {
		return
	}
	o := &trace.Outlook{Goal: r.vault.Hide(r.task.Goal), Form: r.task.form(), Now: now, Ahead: intentsOf(ahead, r.vault), Options: optionsOf(options)}
	for _, c := range vault.Respell(r.task.Checks, r.vault.Hide) {
		o.Checks = append(o.Checks, c.String())
	}
	r.journal.tell(o)
}

func (r *Run) foretellQuestion(q *Question) {
	if q.Choice != nil {
		r.foretell(choosing, r.agenda.steps, q.Choice.Options)
		return
	}
	r.foretell(trace.Intent{Operation: "WRITE", Target: r.scene().Subject(r.pick.offer.Offer, r.pick.Candidate)}, r.agenda.steps, nil)
}

// intentsOf leaves out a step that has failed, as that has a record.
func intentsOf(steps []*step, v *vault.Vault) (intents []trace.Intent) {
	for _, s := range steps {
		if s.missed == "" {
			intents = append(intents, s.intent(v))
		}
	}
	return intents
}

func optionsOf(options []policy.Option) (list []trace.Option) {
	for _, o := range options {
		list = append(list, trace.Option{ID: o.ID, Label: o.Label})
	}
	return list
}

// waiting says what a run needs that has stopped with a result, or returns nil.
func (r *Run) waiting(end *ending, result *Result) *trace.Waiting {
	w := &trace.Waiting{Approval: end.approval}
	if result.Page != nil {
		w.Dialog = result.Page.Dialog
	}
	switch q := result.Question; {
	case q == nil || end.approval != nil:
	case r.pick.needsText():
		w.Question = "What is to be typed into " + r.scene().Subject(r.pick.offer.Offer, r.pick.Candidate) + "?"
	case q.Mends:
		w.Question, w.Options, w.Mends = "What is to be done in place of the step that failed?", optionsOf(q.Options), true
	default:
		w.Question, w.Options = "What is the next step?", optionsOf(q.Options)
	}
	if w.Approval == nil && w.Dialog == "" && w.Question == "" {
		return nil
	}
	return w
}

// approvalOf describes a move that is held back, with what its form would send.
func approvalOf(m *move, reason string, page *match.Page, v *vault.Vault) *trace.Approval {
	const mostFields = 30
	act := m.record(v)
	a := &trace.Approval{Reason: v.Clean(reason, 300), URL: v.Clean(page.URL, evidence.MaxURL)}
	a.Intent = trace.Intent{Operation: act.Operation, Target: act.Target, Input: act.Input}
	target := m.target.Control
	if target == nil || target.Form == nil {
		return a
	}
	for i := range page.Controls {
		c := &page.Controls[i]
		isSent := c.Can.Has(observe.Type|observe.Select) || slices.Contains(c.States, "checked")
		if c.Form == target.Form && isSent && len(a.Fields) < mostFields {
			a.Fields = append(a.Fields, v.Describe(c))
		}
	}
	return a
}
