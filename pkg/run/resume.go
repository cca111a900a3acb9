package run

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// Reply is the caller's word to a stopped run: a choice, text, both, approval
// or a plan. The zero Reply has the run look and ask again.
type Reply struct {
	// Choice is the id of an option in the result's question.
	Choice string
	// Text is for a TYPE_TEXT choice, or answers a question for text. It may hold {{name}}.
	Text *string
	// Approve does the action that a review showed, once, if it is still the same.
	Approve bool
	// Plan answers the question with written steps, after which the loop goes on.
	Plan []action.Action
	// MaxSteps and MinProbability replace those of the Options, unless they are zero.
	MaxSteps       int
	MinProbability float64
}

// byCaller is the provider of an answer that the caller gave.
const byCaller = "caller"

// Resume readies a stopped run to be advanced or driven again. If it returns an
// error, the run is as it was.
func (r *Run) Resume(reply Reply) error {
	reply.Choice = strings.TrimSpace(reply.Choice)
	awaitsText := r.pick.needsText()
	if awaitsText && reply.Choice == r.pick.ID() && reply.Text != nil {
		reply.Choice = ""
	}
	if r.open != nil && !awaitsText {
		reply.Choice, reply.Text = r.open.Admit(reply.Choice, reply.Text)
	}
	if err := r.admitReply(reply, awaitsText); err != nil {
		return err
	}
	reply.Plan = r.sealed(reply.Plan)
	waiting, held, open, counted := r.pick, r.held, r.open, r.result.Status == NeedsDecision
	r.result, r.pick, r.held, r.open = nil, nil, nil, nil
	r.reader.fresh, r.journal.notes = false, nil
	r.budget.maxSteps = cmp.Or(max(reply.MaxSteps, 0), r.budget.maxSteps)
	r.opts.MinProbability = cmp.Or(reply.MinProbability, r.opts.MinProbability)
	r.progress.Forgive()
	if stuck := r.agenda.stuck(); stuck != nil && stuck.picks >= maxHealingPicks {
		stuck.picks = 0
	}
	switch {
	case reply.Approve:
		r.pick, held.approved = held, true
	case len(reply.Plan) > 0:
		r.agenda.answerWith(reply.Plan)
	case reply.Choice != "":
		if !counted {
			r.journal.decisions++
			r.budget.evaluations++
		}
		r.judge(open, policy.Answer{Choice: reply.Choice, Provider: byCaller}, nil, policy.Floor{})
	case reply.Text != nil && awaitsText:
		r.pick = waiting
	default:
		r.passed = nil
	}
	if r.pick.takesText() && reply.Text != nil && !reply.Approve {
		r.pick.template = reply.Text
	}
	return nil
}

func (r *Run) admitReply(reply Reply, awaitsText bool) error {
	hasText := reply.Text != nil && *reply.Text != ""
	switch {
	case r.result == nil || !r.result.Resumable:
		return errors.New("resume: the run is not stopped where it can go on")
	case reply.Approve && (reply.Choice != "" || hasText || len(reply.Plan) > 0):
		return errors.New("approve: cannot be given with choice, text or plan")
	case len(reply.Plan) > 0 && (reply.Choice != "" || hasText):
		return errors.New("plan: cannot be given with choice or text")
	case r.agenda.planned && len(reply.Plan) > 1 && reflect.DeepEqual(reply.Plan, r.task.Plan):
		return errors.New("plan: is the one that this run is part-way through, and would repeat its steps; leave it out, and the rest follows")
	case reply.MaxSteps > 0 && reply.MaxSteps != r.budget.maxSteps && reply.MaxSteps <= r.budget.picks:
		return fmt.Errorf("maxSteps: counts the whole run, which has already taken %s", textkit.Count(r.budget.picks, "step"))
	case reply.Approve && r.held == nil:
		return errors.New("approve: no action is waiting for approval")
	case reply.Choice != "" && awaitsText:
		return errors.New("choice: the question asks for a field's text; give text, or resume alone to be offered the options again")
	case reply.Choice != "" && r.open == nil:
		return errors.New("choice: no question is open; resume without it")
	}
	takesText, kind := awaitsText, action.Type
	if awaitsText {
		kind = r.pick.Kind()
	}
	if reply.Choice != "" {
		c, offered := r.open.Candidates[reply.Choice]
		if !offered {
			return fmt.Errorf("choice: %q is not an option of the question, nor a control that can be used; %s", r.vault.Clean(reply.Choice, 80), r.open.Suggest(reply.Choice))
		}
		takesText, kind = r.open.TakesText(c), c.Kind()
	}
	if hasText && !takesText {
		return errors.New("text: goes only with a TYPE_TEXT choice, or a question that asks for text")
	}
	if hasText {
		if err := validateText(*reply.Text, kind, r.task.Values, r.opts); err != nil {
			return fmt.Errorf("text: %w", err)
		}
	}
	return validateSteps("plan", reply.Plan, r.task.Values, r.opts)
}
