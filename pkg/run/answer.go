package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Answer takes what a chooser returned for the open Choice question. An error,
// or a choice that was not offered, stops the run with nothing done. Without an
// open question, Answer does nothing.
func (r *Run) Answer(a policy.Answer, err error) {
	o := r.open
	if o == nil || r.result != nil {
		return
	}
	r.open = nil
	r.journal.decisions++
	if errors.Is(err, errPaused) {
		r.halt = paused(true)
		return
	}
	r.budget.evaluations++
	switch {
	case errors.Is(err, ErrAskCaller) && o.step != nil:
		r.halt = asking(NeedsDecision, o.step.failureWithHint(r.vault)).inShort(o.step.failure(r.vault))
	case errors.Is(err, ErrAskCaller) && r.showChecks:
		r.halt = asking(NeedsDecision, "A check fails: "+r.reader.failing()).inShort("The agent was asked what to do about the failing check.")
	case errors.Is(err, ErrAskCaller):
		r.halt = asking(NeedsDecision, "The next step is yours to pick.").inShort("The agent was asked for the next step.")
	default:
		r.judge(o, a, err, policy.Floor{Confidence: r.opts.ConfidenceFloor, Probability: r.opts.MinProbability})
	}
}

// judge records an answer and, if it is usable, leaves it for the next turn to carry out.
func (r *Run) judge(o *offer, a policy.Answer, err error, floor policy.Floor) {
	verdict := policy.Judge(o.Question, a, err, floor)
	p := &pick{Candidate: o.Candidates[verdict.Option.ID], offer: o, answer: a, verdict: verdict, latency: time.Since(o.asked)}
	record := p.record(r.vault)
	record.NoProgress = r.progress.Returned()
	r.journal.decided(record, r.reader.Page)
	if verdict.Outcome == policy.OutcomeError {
		r.halt = chooserFailed(stageEvaluation, cmp.Or(err, fmt.Errorf("%w: %s", verdict.Err, verdict.Reason)))
		return
	}
	if verdict.Outcome != policy.OutcomeAct {
		r.reader.fresh = false // The page may have caught up while the chooser thought.
	}
	p.findText(r.vault)
	r.pick = p
}

// Write takes what a writer returned for the open Text question. Empty text
// hands the question to the caller.
func (r *Run) Write(text string, err error) {
	p := r.pick
	if !p.needsText() || r.result != nil || r.halt != nil {
		return
	}
	r.journal.decisions++
	switch template, ok := r.vault.Written(text, p.offer.Typables, p.Control); {
	case errors.Is(err, errPaused):
		r.halt = paused(true)
	case err != nil && !errors.Is(err, ErrAskCaller):
		r.halt = chooserFailed(stageText, err)
	case err != nil || !ok:
		r.halt = asking(NeedsDecision, "Text is needed for "+r.scene().Subject(p.offer.Offer, p.Candidate)+".")
	default:
		p.template = &template
	}
}

// carryOut does what a pick says, unless a guard or a missing text stops it.
func (r *Run) carryOut(ctx context.Context, p *pick) (*Question, *ending) {
	r.pick = nil
	page, stuck := r.reader.Page, p.offer.step
	if p.Op != policy.More {
		p.dragged, r.dragged = cmp.Or(p.dragged, r.dragged), ""
	}
	switch {
	case stuck != r.agenda.stuck():
		return nil, nil // The step that it was for has been done meanwhile.
	case p.Op == policy.Review:
		const why = "The chooser asks for a review: the next step may be consequential, or the page shows sensitive data or a warning."
		return nil, asking(NeedsReview, why+" Ask the user, then resume with a choice or a plan.").inShort(why)
	case p.Op == policy.Blocked && stuck != nil:
		const lost = "The chooser found no way forward. "
		return nil, asking(Blocked, lost+stuck.failureWithHint(r.vault)).inShort(lost + stuck.failure(r.vault))
	case p.Op == policy.Blocked:
		return nil, asking(Blocked, "The chooser found no way forward.")
	case p.verdict.Outcome == policy.OutcomeEscalate:
		end := asking(Uncertain, "Not sure enough of "+p.ID()+" ("+p.verdict.Option.Label+"): "+p.verdict.Reason+". Nothing was done about it.")
		end.pinned = p.favourites()
		return nil, end
	case p.Op == policy.Done:
		return nil, r.claimDone(p)
	case p.Op == policy.More:
		r.passed = p.offer.PassOver(r.passed)
		return nil, nil
	case p.signature(p.offer.Page) != p.signature(page):
		r.discard(p, "observation_changed", "it changed after the question was asked")
		return nil, nil
	case p.Op == question.Drag:
		r.dragged, r.passed = p.Target, nil
		return nil, nil
	case p.Op == question.PutBack:
		r.passed = nil
		return nil, nil
	case p.needsText() && !r.dryRun:
		r.pick = p
		if r.budget.late() {
			return nil, paused(true)
		}
		return &Question{Text: r.scene().ForWriter(p.offer.Offer, p.Candidate)}, nil
	}
	m := p.move(page)
	var reason string
	if !r.opts.NoReview && !r.dryRun {
		reason = m.objection(page)
	}
	if r.confirms(m, reason) {
		reason = ""
		r.journal.note("The approval also covered " + m.record(r.vault).Aim() + ", which only confirmed it")
	}
	if reason == "" {
		return nil, r.actOn(ctx, p, m)
	}
	if p.approved {
		executed := r.journal.executed
		end := r.actOn(ctx, p, m)
		if r.journal.executed > executed {
			r.approval = &approval{reason, page.Observation}
		}
		return nil, end
	}
	r.held = p
	what, held := m.record(r.vault).Deed(), approvalOf(m, reason, page, r.vault)
	if m.Type == action.Dialog {
		what = p.verdict.Option.Label
	} else if c := m.target.Control; c != nil && c.Context == "" && len(page.Record(c)) > 0 {
		place := " at " + r.vault.Quote(page.Record(c)[0].Text, 100)
		what, held.Target = what+place, held.Target+place
	}
	end := asking(NeedsReview, "Stopped before this action: "+what+" ("+p.ID()+"), as "+reason+". If the user agrees, resume with approve.")
	end.approval = held
	return nil, end.inShort("The run stopped before an action that needs your approval.")
}

// confirms reports whether a move only answers the page's question about the action just approved.
func (r *Run) confirms(m *move, reason string) bool {
	answers := m.Type == action.Dialog || m.Type == action.Click
	return answers && reason != "" && r.approval != nil && guard.Confirms(r.approval.reason, reason, r.approval.page, r.reader.Page.Observation, m.target.Control)
}

func (r *Run) actOn(ctx context.Context, p *pick, m *move) *ending {
	before, stuck := r.reader.Page.Observation, p.offer.step
	end, refusal := r.perform(ctx, m)
	switch {
	case end != nil:
		return end
	case errors.Is(refusal, action.ErrStale):
		r.discard(p, "target_unavailable", refusal.Error())
		return nil
	case refusal != nil:
		record := m.record(r.vault)
		r.journal.remember(record, "not done: "+refusal.Error())
		r.journal.note(record.Deed() + " was not done: " + refusal.Error())
		r.progress.Record(before, before)
	case stuck != nil:
		r.budget.evaluations-- // A long plan may need many repairs; each has its own limit.
	default:
		r.budget.picks++
		if p.Op != question.Wait {
			r.progress.Record(before, r.reader.Page.Observation)
		}
	}
	if stuck != nil {
		stuck.picks++
	}
	return nil
}

// discard drops a pick whose target is no longer what was offered. The question is asked again.
func (r *Run) discard(p *pick, reason, why string) {
	if p.Control != nil && r.reader.Page.Control(p.Control.ID) == nil {
		reason = "target_disappeared"
	}
	r.passed = nil
	r.journal.note(p.ID() + " was not done: " + why)
	stale := trace.Move{Operation: "REOBSERVE", Target: p.verdict.Option.Label, Name: p.verdict.Option.Name, Status: statusStale, Reason: reason}
	r.journal.acted(trace.Act{Move: stale, OptionID: p.ID()}, r.reader.Page, nil)
}

// claimDone weighs a DONE. Had the checks passed, the run would have ended before it.
func (r *Run) claimDone(p *pick) *ending {
	if s := p.offer.step; s != nil {
		r.agenda.drop(s)
		r.journal.note(s.describe(r.vault) + " was skipped: the chooser says that it needs no action")
		return nil
	}
	r.claims++
	r.passed = nil
	doubted := p.answer.Done != nil && *p.answer.Done < 0.5
	switch {
	case len(r.task.Checks) == 0 && (!doubted || r.claims > 1):
		const claim = "The chooser says that the goal is met."
		return &ending{status: DoneUnverified, gist: claim, message: claim + " No check was given, so verify it from the evidence."}
	case r.claims > 1:
		return asking(CheckFailed, "The chooser says twice that the goal is met, but a check fails: "+r.reader.failing()).inShort("The chooser says twice that the goal is met.")
	}
	r.showChecks = true
	return nil
}
