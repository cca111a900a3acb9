package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/verdict"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// writePatience is how long a verdict waits for the writes that are still open.
const writePatience = 10 * time.Second

// awaiter is a surface that can wait for its open effects.
type awaiter interface {
	AwaitEffects(ctx context.Context, ids []int, deadline time.Time) error
}

// conclude ends the run if its checks pass, or its plan was all that there was to do.
func (r *Run) conclude(ctx context.Context) *ending {
	planned, checked := r.agenda.planned, len(r.task.Checks) > 0
	passes := func() bool { return r.reader.passes(ctx) }
	var end *ending
	if checked {
		r.foretell(checking, nil, nil)
	}
	if checked && (planned || passes() || r.reader.awaitsRequest()) {
		end = r.awaitWrites(ctx)
	}
	if end == nil && planned && checked {
		end = r.linger(ctx, passes)
	}
	if end == nil && !passes() && (planned || r.journal.decisions == 0) {
		end = r.awaitContent(ctx)
	}
	// What the page sent while we lingered counts too.
	if end == nil && passes() {
		end = r.awaitWrites(ctx)
	}
	if end != nil {
		return end
	}
	r.agenda.planned = false
	switch {
	case passes():
		return r.verdict()
	case ctx.Err() != nil:
		return interrupted(ctx, stageObservation, ctx.Err())
	case planned && !checked:
		return &ending{status: DoneUnverified, gist: "Every step was run.", message: "The plan ran to its end. No check was given, so verify the outcome from the evidence."}
	case planned && r.opts.PlanOnly:
		return &ending{status: CheckFailed, gist: "Every step was run.", message: "The plan ran to its end, but a check fails: " + r.reader.failing()}
	case planned:
		r.showChecks = true
	}
	return nil
}

// awaitWrites waits for the open requests that bear on the verdict, and for those that they lead to.
// None is waited for twice.
func (r *Run) awaitWrites(ctx context.Context) *ending {
	surface, canWait := r.reader.surface.(awaiter)
	deadline := time.Now().Add(writePatience)
	for canWait && !r.dryRun && r.reader.Page.Dialog == nil {
		open := verdict.Awaited(r.journal.ledger.Caused(), r.reader.revealedChecks())
		open = slices.DeleteFunc(open, func(id int) bool { return id <= r.givenUp })
		until := r.budget.within(deadline)
		switch {
		case len(open) == 0:
			return nil
		case !time.Now().Before(deadline):
			r.givenUp = slices.Max(open)
			return nil
		case r.budget.late():
			return paused(false)
		}
		r.reader.fresh = false
		if err := surface.AwaitEffects(ctx, open, until); err != nil {
			return interrupted(ctx, stageObservation, err)
		}
		if end := r.reader.look(ctx, stageObservation); end != nil {
			return end
		}
	}
	return nil
}

// verdict ends a run whose checks pass.
func (r *Run) verdict() *ending {
	ledger := r.journal.ledger
	checks := r.reader.revealedChecks()
	var typed []string
	for _, a := range r.journal.done {
		if a.Type == action.Type {
			typed = append(typed, r.vault.Shown(*a.Text))
		}
	}
	for _, write := range verdict.Unsettled(ledger.Caused()) {
		if verdict.Refutes(write, ledger.siblings(write), checks, typed) {
			caveat := writesCaveat([]observe.Effect{write}, r.vault)
			gist := caveat + " So the checks prove nothing, though they pass."
			return &ending{status: CheckFailed, resumable: true, caveat: caveat, gist: gist, message: gist + " If the failure is expected, add a request check for it."}
		}
	}
	end := &ending{status: Verified, message: "Every check passed."}
	if r.journal.executed == 0 && r.journal.done == nil {
		r.journal.write(&trace.Verified{Step: 1, URL: r.vault.Clean(r.reader.Page.URL, evidence.MaxURL)})
		end.message = "Every check passed with no action taken: the page was already so."
	}
	switch {
	case verdict.OnlyAside(ledger.Caused(), checks):
		end.caveat = "The request is one that the page sends by itself, so no step may have caused it."
	case r.reader.passedBefore && !verdict.NamesAny(ledger.since(r.firstInput.after), checks):
		end.caveat = "The checks passed before the first step too, so they do not show that it worked."
	}
	end.caveat = textkit.Squeeze(strings.Join([]string{writesCaveat(ledger.Caused(), r.vault), mocksCaveat(ledger.Caused(), r.vault), end.caveat}, " "))
	if r.reader.Page.Overlay != "" {
		end.caveat = strings.TrimSpace("The dev server shows an error over the page. " + end.caveat)
	}
	end.message = strings.TrimSpace(end.message + " " + end.caveat)
	return end
}

// writesCaveat names the last write that failed or has no reply, or returns "".
func writesCaveat(effects []observe.Effect, v *vault.Vault) string {
	writes := verdict.Unsettled(effects)
	if len(writes) == 0 {
		return ""
	}
	last := writes[len(writes)-1]
	caveat := "A write has no reply: "
	if last.Status != 0 || last.Failed {
		caveat = "A write failed: "
	}
	caveat += verdict.Describe(last, v.Hide)
	if len(writes) > 1 {
		caveat += ", after " + textkit.Count(len(writes)-1, "other")
	}
	return caveat + "."
}

// mocksCaveat names the last request that a mock answered, or returns "".
func mocksCaveat(effects []observe.Effect, v *vault.Vault) string {
	for _, e := range slices.Backward(effects) {
		if e.Mocked {
			return "A mock answered " + e.Method + " " + receipt.Address(e, v.Hide) + ", and not the server."
		}
	}
	return ""
}
