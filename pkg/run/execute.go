package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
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
}

// choose makes the move select its control's option at an index.
func (m *move) choose(index int) {
	m.Index, m.Text = &index, new(action.Escape(m.target.Control.Options[index].Caption))
}

// perform is the one executor. It sends a move to the surface, at most once,
// reads what came of it, and records both. After a refusal no input was sent.
func (r *Run) perform(ctx context.Context, m *move) (end *ending, refusal error) {
	if c := m.target.Control; m.Type == action.Type && c != nil && c.Password {
		r.vault.protect(*m.Text)
	}
	if r.opts.DryRun {
		return &ending{status: DryRun, message: "Dry run: the first action would be " + r.describeMove(m) + "."}, nil
	}
	a, refusal := r.forSurface(m)
	if refusal != nil {
		return nil, refusal
	}
	r.camera.collect(ctx)
	if ctx.Err() != nil {
		return interrupted(ctx, stageAction, fmt.Errorf("%w before any input was sent", ctx.Err())), nil
	}
	var before *match.Page
	if r.fresh {
		before = r.page
	}
	r.recordAct(m, statusAttempted, "", 0)
	started := time.Now()
	var outcome action.Outcome
	var err error
	if !m.idle {
		r.fresh = false
		outcome, err = r.surface.Act(ctx, a)
	}
	password := m.Type == action.Type && (outcome.Password || m.target.Control != nil && m.target.Control.Password)
	if password {
		m.Text = new(r.vault.protect(*m.Text))
	}
	if errors.Is(err, action.ErrStale) || errors.Is(err, action.ErrRefused) {
		r.recordAct(m, statusRefused, err.Error(), sinceMS(started))
		return r.look(ctx, stageObservation), err
	}
	if err != nil {
		r.recordAct(m, statusFailed, err.Error(), sinceMS(started))
		return r.actionFailed(ctx, r.describeTarget(m), a.URL, err), nil
	}
	r.log.note(outcome.Notes...)
	r.log.save(r.replayable(m, before))
	r.shown, r.claims = nil, 0

	end = r.look(ctx, stageAfterAction)
	effect := "its effect is unknown"
	if r.fresh {
		effect = r.describeChange(m, before, outcome)
	}
	r.remember(r.describeMove(m) + " → " + effect)
	r.camera.afterStep(ctx, r.log.executed+1, r.page)
	r.recordAct(m, statusExecuted, effect, sinceMS(started))
	if end == nil {
		r.creditStep(ctx, m, before)
	} else if end.failure != nil {
		end.message = r.describeMove(m) + " was done, but the page could not be read afterwards."
	}
	return end, nil
}

// forSurface fills in a move's text. A secret is refused here if the field's
// origin is known to be wrong, and again by the surface as it types.
func (r *Run) forSurface(m *move) (action.Action, error) {
	a := m.Action
	a.Within, a.Check, a.Phrase = "", "", m.target.Phrase
	if a.Text == nil || a.Type == action.Upload {
		return a, nil
	}
	text, allows := r.vault.fill(*a.Text)
	a.Text, a.Origin = &text, allows
	if c := m.target.Control; allows != nil && c != nil && !allows(c.Origin) {
		return a, fmt.Errorf("%w: the secret is not allowed on the origin %s", action.ErrRefused, c.Origin)
	}
	return a, nil
}

// actionFailed ends the run after an error that leaves the action's effect in doubt.
func (r *Run) actionFailed(ctx context.Context, what, url string, err error) *ending {
	if errors.Is(err, action.ErrBlocked) {
		return r.offLimits(url, what+" was stopped: "+err.Error())
	}
	end := interrupted(ctx, stageAction, err)
	end.message = what + " failed, and may have taken effect. It was not tried again; look at the page before repeating it."
	return end
}

// describeTarget says what a move does and to what, without any text that it types.
func (r *Run) describeTarget(m *move) string {
	return strings.TrimSpace(m.op + " " + r.subjectOf(m))
}

// subjectOf describes what a move acts on.
func (r *Run) subjectOf(m *move) string {
	switch {
	case m.target.Control != nil:
		// The value and states are those from before the move, which would mislead.
		c := m.target.Control
		return match.Describe(&observe.Control{Role: c.Role, Name: c.Name, Context: c.Context}, r.vault.hide)
	case m.target.ID != "":
		return `"` + r.clean(m.target.Name, 80) + `"`
	case m.X != nil:
		return fmt.Sprintf("at %g, %g", *m.X, *m.Y)
	case m.Type == action.Viewport:
		return fmt.Sprintf("%d by %d", m.Width, m.Height)
	case m.Type == action.Tab:
		return fmt.Sprint(*m.Index)
	}
	return r.clean(m.URL+m.Check, 160)
}

// describeMove says in full what a move does.
func (r *Run) describeMove(m *move) string {
	text := r.describeTarget(m)
	switch {
	case m.Type == action.Upload:
		text += ` with the file "` + r.clean(m.Name, 80) + `"`
	case m.Type == action.Keypress && m.op != opEnter:
		text += " " + strings.Join(m.Keys, "+")
	case m.to.ID != "":
		text += ` to "` + r.clean(m.to.Name, 80) + `"`
	case m.Text != nil:
		typed, _ := r.vault.fill(*m.Text)
		if name := r.vault.passwords[typed]; name != "" {
			typed = braced(name)
		}
		text += ` with "` + r.clean(typed, 80) + `"`
	}
	if m.Submit {
		text += ", then Enter"
	}
	return text
}

func (r *Run) describeDialog(d *observe.Dialog) string {
	return d.Kind + ` dialog "` + r.clean(d.Message, 300) + `"`
}

// operationOf returns the name that an option would give a written action.
func operationOf(a action.Action) string {
	switch {
	case a.Type == action.Type:
		return opType
	case a.Type == action.Move && a.Target != "":
		return opHover
	case a.Type == action.Dialog && *a.Accept:
		return opAccept
	case a.Type == action.Dialog:
		return opDismiss
	case a.Type == action.Keypress && len(a.Keys) == 1 && strings.EqualFold(a.Keys[0], "Enter"):
		return opEnter
	case a.Type == action.Scroll && a.DeltaY != nil && *a.DeltaY < 0:
		return opScrollUp
	case a.Type == action.Scroll && a.DeltaY != nil && *a.DeltaY > 0:
		return opScrollDown
	}
	return strings.ToUpper(string(a.Type))
}
