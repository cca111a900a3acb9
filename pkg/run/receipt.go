package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

// Receipt says what there is to know of a step. It is redacted.
type Receipt struct {
	// Step counts the executed actions, from 1. The opening of the task's address is 0.
	Step int `json:"step"`
	// Line is that of the script that asked for the step, if one did.
	Line int `json:"line,omitempty"`
	// Action names the step, as in `click "Save"`.
	Action string `json:"action"`
	// Facts say what it hit if that is not what was written, and what it caused, or that nothing changed.
	Facts []string `json:"facts,omitempty"`
	// Trouble says that a fact tells of an error, of a write that did not succeed, or of no effect.
	Trouble bool `json:"trouble,omitempty"`
	// Minor says that the facts only tell what was hit, or where that led.
	Minor bool `json:"-"`
}

// deed is an action that was sent, kept so that what comes of it late is still laid to it.
type deed struct {
	kind         action.Kind
	number, line int
	label        string
	// name is that of its target, and url the address that it opens.
	name, url string
	// Its effects have ids above after and, once another deed or a stop has come, up to until.
	after, until int
	closed       bool
	// hit describes its target, if that is not what was written, and notes are the surface's.
	hit   string
	notes []string
	// idle says that the page looked the same afterwards, and picked that a model chose the action.
	idle, picked bool
}

func (d *deed) isOverBy(e observe.Effect) bool { return d.closed && e.ID > d.until }

// receipt leaves out the address that a step led to if that is finalURL, which a result shows anyway.
func (d *deed) receipt(effects []observe.Effect, v *vault.Vault, finalURL string) Receipt {
	r := Receipt{Step: d.number, Line: d.line, Action: v.Clean(d.label, 100), Trouble: slices.ContainsFunc(effects, receipt.IsBad)}
	if d.hit != "" {
		r.Facts = append(r.Facts, "hit "+v.Clean(d.hit, 120))
	}
	arrival := receipt.Arrival(effects)
	wrote, facts := slices.ContainsFunc(effects, isWrite), caused(effects, v)
	r.Facts = append(r.Facts, facts...)
	switch {
	case arrival.Kind == "" || d.kind == action.Reload:
	case d.url != "" && strings.TrimSuffix(arrival.URL, "/") == strings.TrimSuffix(origin.WithoutLogin(d.url), "/"):
	case d.url != "" && arrival.URL == finalURL:
		r.Facts = append(r.Facts, "redirected")
	case arrival.Kind == observe.Reload && !wrote && d.url == "":
		r.Facts, r.Trouble = append(r.Facts, receipt.Reloaded), true
	case arrival.Kind == observe.Reload && wrote && !slices.ContainsFunc(effects, func(e observe.Effect) bool { return e.Write && e.Page }):
		r.Facts = append(r.Facts, "the page reloaded")
	case arrival.URL == finalURL, wrote && origin.WithoutQuery(arrival.URL) == origin.WithoutQuery(finalURL),
		slices.ContainsFunc(effects, func(e observe.Effect) bool { return e.Write && e.URL == arrival.URL }):
		r.Facts = append(r.Facts, "new page")
	default:
		r.Facts = append(r.Facts, "went to "+v.Clean(receipt.Path(arrival.URL), 70))
	}
	for _, note := range d.notes {
		r.Facts = append(r.Facts, v.Clean(note, 300))
	}
	if d.idle && facts == nil && arrival.Kind == "" && len(d.notes) == 0 {
		r.Facts, r.Trouble = append(r.Facts, evidence.NoChange), true
	}
	r.Minor = !r.Trouble && facts == nil && len(d.notes) == 0
	return r
}

func isWrite(e observe.Effect) bool { return e.Write }

// caused lists a deed's writes, errors and messages. The banners of a page that was only
// opened are part of it, and no answer to the step.
func caused(effects []observe.Effect, v *vault.Vault) []string {
	arrival, wrote := receipt.Arrival(effects), slices.ContainsFunc(effects, isWrite)
	isBanner := func(e observe.Effect) bool {
		return e.Kind == observe.Message && arrival.Kind != "" && !wrote && e.ID > arrival.ID
	}
	return receipt.Facts(slices.DeleteFunc(slices.Clone(effects), isBanner), v.Hide)
}

// deed describes a move that is about to be made. address is the one that it opens, if any.
func (m *move) deed(number int, address string, v *vault.Vault) *deed {
	d := &deed{kind: m.Type, number: number, label: string(m.Type), picked: m.pick != nil && m.pick.answer.Provider != byCaller}
	d.name = m.target.Name
	if m.step != nil {
		d.line = m.step.line
	}
	if m.Type == action.Navigate {
		d.url = address
	}
	switch {
	case d.picked:
		d.label += " " + m.subject(v)
	case m.target.Name != "" || m.target.Control != nil:
		d.label += " " + v.Quote(cmp.Or(m.target.Name, m.target.ID), 40)
	}
	if m.step != nil && m.target.Control != nil && !m.isAsWritten(v) {
		d.label, d.hit = string(m.Type), m.subject(v)
	}
	return d
}

// isAsWritten reports whether a step knows what it hit: it named that by its id, a selector, or one of its names.
func (m *move) isAsWritten(v *vault.Vault) bool {
	written, c := match.Fold(v.Reveal(m.step.Target)), m.target.Control
	_, isSelector := match.Selector(m.step.Target)
	named := slices.ContainsFunc(append([]string{c.Name}, c.Aliases...), func(name string) bool {
		name = strings.Trim(match.Fold(name), " :*")
		return name != "" && strings.Contains(written, name)
	})
	return m.step.Target == c.ID || !m.indexed && (named || isSelector)
}

// saw completes a deed with the change that a reading showed.
func (d *deed) saw(m *move, after *match.Page, change string, notes []string, v *vault.Vault) {
	d.notes = slices.Concat(notes, after.Events)
	// A click may have ticked a box or cleared it.
	if now := after.Control(m.target.ID); now != nil && m.target.Control != nil && m.Type == action.Click && now.Role != "radio" {
		for _, state := range []string{"checked", "unchecked"} {
			if slices.Contains(now.States, state) && !slices.Contains(m.target.Control.States, state) {
				d.notes = append(d.notes, "now "+state)
			}
		}
	}
	unseen := strings.HasPrefix(change, evidence.NoChange)
	// Words that are no control were probably meant to be one, whatever the page's markup did meanwhile.
	isText := m.target.Control == nil && m.target.ID != "" && m.Type == action.Click
	row := catalog.ActionOf(m.Type)
	d.idle = slices.Contains(row.Takes, "target") && !row.Tool && (unseen || isText && strings.HasPrefix(change, evidence.OnlyMarkup))
	if d.idle && isText {
		d.label, d.hit = string(m.Type), "the plain text "+v.Quote(cmp.Or(m.target.Name, m.Target), 60)
	}
}
