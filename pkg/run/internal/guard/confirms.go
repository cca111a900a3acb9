// One deed behind a confirmation is reviewed once.

package guard

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

// Confirms reports whether a pick only confirms the action before it, which the
// user approved. That action was done on before and led to after, and approved
// is the guard's reason for stopping it. The pick is a click on c or, if c is
// nil, accepting after.Dialog, and reason is the guard's objection to it.
func Confirms(approved, reason string, before, after *observe.Observation, c *observe.Control) bool {
	was, now := effectOf(approved), effectOf(reason)
	if was == none || now != was && now != unsaid || before == nil || after == nil {
		return false
	}
	message, ok := confirmation(before, after, c)
	if !ok {
		return false
	}
	// A reason names one effect, and "Delete" may answer "Delete it and pay the fee?".
	text := list("harmless").Remove(phrase.Of(message))
	charges := pay.list("verbs").In(text) || warned(text) == pay
	return was == pay || !charges
}

// confirmation returns the question that the pick answers, if the last action raised it.
func confirmation(before, after *observe.Observation, c *observe.Control) (string, bool) {
	if c == nil {
		if before.Dialog != nil || after.Dialog == nil {
			return "", false
		}
		return after.Dialog.Message, after.Dialog.Kind == "confirm"
	}
	old := slices.ContainsFunc(before.Controls, func(b observe.Control) bool { return b.ID == c.ID })
	if old || takesCard(after) {
		return "", false
	}
	modal := enclosing(after, c, observe.Modal)
	if modal >= 0 {
		return c.Name + " " + surroundings(after, c, maxSubject), newDialog(before, after, modal) && answersDialog(after, c, modal)
	}
	message := pageQuestion(after, c)
	isNew := !slices.ContainsFunc(before.Passages, func(p observe.Passage) bool { return p.Text == message })
	return c.Name + " " + message, message != "" && isNew && answersPage(after, c)
}

// newDialog reports whether before had no dialog that begins as after's does.
func newDialog(before, after *observe.Observation, modal int) bool {
	title := opening(after, after.Groups[modal])
	return !slices.ContainsFunc(before.Groups, func(g observe.Group) bool {
		return g.Kind == observe.Modal && opening(before, g) == title
	})
}

// opening returns a group's label and first passage.
func opening(obs *observe.Observation, g observe.Group) [2]string {
	if g.From >= min(g.To, len(obs.Passages)) {
		return [2]string{g.Label}
	}
	return [2]string{g.Label, obs.Passages[g.From].Text}
}

// answersDialog reports whether c answers its dialog as a whole: it is not one
// row's button, and there is nothing to fill in.
func answersDialog(obs *observe.Observation, c *observe.Control, modal int) bool {
	if enclosing(obs, c, observe.Row, observe.Item, observe.Modal) != modal {
		return false
	}
	for i := range obs.Controls {
		other := &obs.Controls[i]
		inside := enclosing(obs, other, observe.Modal) == modal
		if inside && (twins(c, other) || other.Can.Has(observe.Type|observe.Select)) {
			return false
		}
	}
	return true
}

// answersPage reports whether c is the one submit button of its name, in no
// row, and in a form with nothing to fill in.
func answersPage(obs *observe.Observation, c *observe.Control) bool {
	if !c.Submits || c.Form == nil || len(c.Form.Fields) > 0 || enclosing(obs, c, observe.Row, observe.Item) >= 0 {
		return false
	}
	return !slices.ContainsFunc(obs.Controls, func(other observe.Control) bool { return twins(c, &other) })
}

func twins(a, b *observe.Control) bool {
	return a.ID != b.ID && a.Role == b.Role && strings.EqualFold(a.Name, b.Name)
}

// takesCard reports a field for a card or bank account that can be reached,
// which a payment provider's frame may hold outside any form.
func takesCard(obs *observe.Observation) bool {
	return slices.ContainsFunc(obs.Controls, func(c observe.Control) bool {
		return c.Can.Has(observe.Type) && c.CoveredBy == "" && pay.list("fields").In(phrase.Of(c.Name+" "+c.Field))
	})
}
