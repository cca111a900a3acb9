package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
)

// How far a pick scrolls, in CSS pixels. Less than a screen or a small pane, so
// that a virtual list skips no row.
const (
	pageScroll = 560
	paneScroll = 280
)

// pick is an answer that has yet to be carried out.
type pick struct {
	candidate
	offer   *offer
	answer  policy.Answer
	verdict policy.Verdict
	latency int64
	// template is the text to type, once it is known.
	template *string
	approved bool
}

func (p *pick) takesText() bool {
	return p.op == opType || p.op == opAccept && p.offer.page.Dialog.Kind == "prompt"
}

func (p *pick) needsText() bool {
	return p.verdict.Outcome == policy.OutcomeAct && p.takesText() && p.template == nil
}

// subject describes the field or dialog that takes the pick's text.
func (p *pick) subject(r *Run) string {
	if p.control == nil {
		return r.describeDialog(p.offer.page.Dialog)
	}
	return match.Describe(p.control, r.vault.hide)
}

// accept records a usable answer, and leaves it for the next turn to carry out.
func (r *Run) accept(o *offer, a policy.Answer, verdict policy.Verdict) {
	p := &pick{candidate: o.candidates[verdict.Option.ID], offer: o, answer: a, verdict: verdict, latency: sinceMS(o.asked)}
	r.recordDecision(o, a, verdict)
	if r.pick = p; verdict.Outcome != policy.OutcomeAct {
		r.fresh = false // The page may have caught up while the chooser thought.
	}
	if !p.takesText() {
		return
	}
	value := slices.IndexFunc(o.typables, func(t typable) bool { return t.ID == a.Value })
	switch {
	case o.step != nil && o.step.Type == kinds[p.op] && o.step.Text != nil:
		p.template = o.step.Text
	case value >= 0 && r.vault.admits(o.typables[value].template, p.control):
		p.template = &o.typables[value].template
	case a.Text != nil:
		if template, ok := r.vault.written(*a.Text, o.typables, p.control); ok {
			p.template = &template
		}
	}
}

func (r *Run) carryOut(ctx context.Context, p *pick) (*Question, *ending) {
	r.pick = nil
	switch {
	case p.offer.step != r.stuckStep():
		return nil, nil // The step that it was for has been done meanwhile.
	case p.op == policy.Review:
		return nil, &ending{status: NeedsReview, resumable: true, asks: true, message: "The chooser asks for a review: " +
			"the next step may be consequential, or the page shows sensitive data or a warning. Ask the user, then resume with a choice or a plan."}
	case p.op == policy.Blocked:
		message := "The chooser found no way forward."
		if s := p.offer.step; s != nil {
			message += " " + s.describe(r) + " failed: " + s.trouble.String()
		}
		return nil, &ending{status: Blocked, resumable: true, asks: true, message: message}
	case p.verdict.Outcome == policy.OutcomeEscalate:
		return nil, &ending{status: Uncertain, resumable: true, asks: true, pinned: p.favourites(),
			message: "Not sure enough of " + p.id() + " (" + p.verdict.Option.Label + "): " + p.verdict.Reason + ". Nothing was done about it."}
	case p.op == policy.Done:
		return nil, r.claimDone(p)
	case p.op == policy.More:
		r.passOver(p.offer)
		return nil, nil
	case p.signature(p.offer.page) != p.signature(r.page):
		r.discard(p, "observation_changed", "it changed after the question was asked")
		return nil, nil
	case p.needsText() && !r.opts.DryRun:
		if r.pick = p; r.late() {
			return nil, paused(true)
		}
		return &Question{Text: r.textQuestion(p)}, nil
	}
	m := r.moveFor(p)
	if reason := r.objection(m); reason != "" && !p.approved && !r.opts.DryRun {
		r.held = p
		what := r.describeMove(m)
		if m.Type == action.Dialog {
			what = p.verdict.Option.Label
		}
		return nil, &ending{status: NeedsReview, resumable: true, asks: true, message: "Stopped before this action: " + what +
			" (" + p.id() + "), as " + reason + ". If the user agrees, resume with approve."}
	}
	return nil, r.actOn(ctx, p, m)
}

func (r *Run) actOn(ctx context.Context, p *pick, m *move) *ending {
	before, stuck := r.page, p.offer.step
	end, refusal := r.perform(ctx, m)
	switch {
	case end != nil:
		return end
	case errors.Is(refusal, action.ErrStale):
		r.discard(p, "target_unavailable", refusal.Error())
		return nil
	case refusal != nil:
		r.remember(r.describeMove(m) + " → not done: " + refusal.Error())
		r.log.note(r.describeMove(m) + " was not done: " + refusal.Error())
		r.progress.record(before.Observation, before.Observation)
	case stuck != nil:
		r.evaluations-- // A long plan may need many repairs; each has its own limit.
	default:
		r.picks++
		if p.op != opWait {
			r.progress.record(before.Observation, r.page.Observation)
		}
	}
	if stuck != nil {
		stuck.picks++
	}
	return nil
}

// discard drops a pick whose target is no longer what was offered. The question is asked again.
func (r *Run) discard(p *pick, reason, why string) {
	if p.control != nil && r.page.Control(p.control.ID) == nil {
		reason = "target_disappeared"
	}
	r.shown = nil
	r.log.note(p.id() + " was not done: " + why)
	r.recordStale(p, reason)
}

// claimDone weighs a DONE. Had the checks passed, the run would have ended before it.
func (r *Run) claimDone(p *pick) *ending {
	if s := p.offer.step; s != nil {
		r.steps = r.steps[1:]
		r.log.note(s.describe(r) + " was skipped: the chooser says that it needs no action")
		return nil
	}
	r.claims++
	r.shown = nil
	doubted := p.answer.Done != nil && *p.answer.Done < 0.5
	switch {
	case len(r.task.Checks) == 0 && (!doubted || r.claims > 1):
		return &ending{status: DoneUnverified, message: "The chooser says that the goal is met. No check was given, so verify it from the evidence."}
	case r.claims > 1:
		return &ending{status: CheckFailed, resumable: true, asks: true, message: "The chooser says twice that the goal is met, but a check fails: " + r.failing()}
	}
	r.showChecks = true
	return nil
}

// favourites returns the pick and its closest rivals, which the caller must be offered too.
func (p *pick) favourites() []choice {
	const most = 5
	odds := p.answer.Probabilities
	rivals := slices.DeleteFunc(slices.Clone(p.offer.question.Options), func(o policy.Option) bool { return !(odds[o.ID] > 0) })
	slices.SortStableFunc(rivals, func(a, b policy.Option) int { return cmp.Compare(odds[b.ID], odds[a.ID]) })
	list := []choice{p.choice}
	for _, o := range rivals[:min(len(rivals), most)] {
		list = append(list, p.offer.candidates[o.ID].choice)
	}
	return list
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
	if p.control == nil {
		return strings.Join(parts, "\x00")
	}
	c := page.Control(p.control.ID)
	if c == nil {
		return "gone"
	}
	parts = append(append(parts, c.Role, c.Name, c.Value, c.Context, c.Href, c.Origin), c.States...)
	if p.op == opSelect && p.option < len(c.Options) {
		parts = append(parts, match.Grouped(c.Options[p.option]))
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

// moveFor turns a pick into an action on the current page.
func (r *Run) moveFor(p *pick) *move {
	m := &move{Action: action.Action{Type: kinds[p.op], Target: p.target, Text: p.template}, op: p.op, pick: p}
	m.target, _ = r.page.ByID(p.target)
	if s := p.offer.step; s != nil && s.Type == m.Type && m.Type != action.Keypress && m.Type != action.Scroll {
		m.Submit, m.Button, m.Keys = s.Submit, s.Button, s.Keys
	}
	switch p.op {
	case opEnter:
		m.Keys = []string{"Enter"}
	case opSelect:
		m.choose(p.option)
	case opAccept, opDismiss:
		m.Accept = new(p.op == opAccept)
	case opScrollUp, opScrollDown:
		distance := float64(pageScroll)
		if p.target != "" {
			distance = paneScroll
		}
		if p.op == opScrollUp {
			distance = -distance
		}
		m.DeltaX, m.DeltaY = new(0.0), &distance
	}
	return m
}

// objection says why a pick needs the user's word, or returns "".
func (r *Run) objection(m *move) string {
	c := m.target.Control
	switch {
	case r.opts.NoReview:
		return ""
	case m.op == opClick || m.op == opDoubleClick:
		return guard.Click(r.page.Observation, c)
	case m.op == opEnter || m.Submit:
		return guard.Enter(r.page.Observation, c)
	case m.op == opAccept:
		return guard.Dialog(r.page.Dialog)
	}
	return ""
}
