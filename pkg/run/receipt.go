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
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/verdict"
)

// Receipt says what there is to know of a step. It is redacted.
type Receipt struct {
	// Step counts the executed actions, from 1. The opening of the task's address is 0.
	Step int `json:"step"`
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
	kind   action.Kind
	number int
	label  string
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

// ledger follows what a run's or a batch's actions cause.
type ledger struct {
	// witness is nil for a surface that keeps no effects.
	witness receipt.Witness
	// start is the id of the last effect before the run.
	start int
	deeds []*deed
	// told counts the deeds whose receipts were given.
	told int
	// lead is the action that led to the page, and its effects have ids above leadAfter.
	lead      verdict.Step
	leadAfter int
}

func newLedger(s Surface) *ledger {
	l := &ledger{}
	l.witness, _ = s.(receipt.Witness)
	l.start = l.now()
	return l
}

// now returns the id of the newest effect.
func (l *ledger) now() int {
	if l.witness == nil {
		return 0
	}
	return receipt.Newest(l.witness)
}

func (l *ledger) since(id int) []observe.Effect {
	if l.witness == nil {
		return nil
	}
	effects, _ := l.witness.Effects(id)
	return effects
}

// Caused returns the effects of the whole run.
func (l *ledger) Caused() []observe.Effect { return l.since(l.start) }

// begin adds a deed that is about to be done, and lays all that comes from now on to it.
func (l *ledger) begin(d *deed) *deed {
	d.after = l.close()
	l.deeds = append(l.deeds, d)
	return d
}

// confirm notes that the last deed was done.
func (l *ledger) confirm(d *deed, before *match.Page) {
	if d.kind == action.Wait {
		return
	}
	l.lead, l.leadAfter = verdict.Step{Name: d.name, URL: d.url}, d.after
	if before != nil {
		l.lead.Before = before.Observation
	}
}

// lastLead returns the last action but for waits, with all that has happened since.
func (l *ledger) lastLead() verdict.Step {
	step := l.lead
	step.Effects = l.since(l.leadAfter)
	return step
}

// retract forgets the last deed, which sent no input.
func (l *ledger) retract() {
	l.deeds = l.deeds[:len(l.deeds)-1]
	if n := len(l.deeds); n > l.told {
		l.deeds[n-1].closed = false
	}
}

func (l *ledger) close() (now int) {
	now = l.now()
	if n := len(l.deeds); n > 0 && !l.deeds[n-1].closed {
		l.deeds[n-1].until, l.deeds[n-1].closed = now, true
	}
	return now
}

func (l *ledger) effectsOf(d *deed) []observe.Effect {
	return slices.DeleteFunc(l.since(d.after), func(e observe.Effect) bool { return d.closed && e.ID > d.until })
}

// siblings returns the effects of the step that caused one.
func (l *ledger) siblings(e observe.Effect) []observe.Effect {
	for _, d := range slices.Backward(l.deeds) {
		if d.after < e.ID {
			return l.effectsOf(d)
		}
	}
	return nil
}

// receipts returns those of the deeds since it was last called. page is where they led, or nil.
func (l *ledger) receipts(v *vault.Vault, page *match.Page) (receipts []Receipt) {
	l.close()
	finalURL := ""
	if page != nil {
		finalURL = page.URL
	}
	for _, d := range l.deeds[l.told:] {
		r := d.receipt(l.effectsOf(d), v, finalURL)
		if r.Facts != nil || d.picked {
			receipts = append(receipts, r)
		}
	}
	l.told = len(l.deeds)
	return receipts
}

// receipt leaves out the address that a step led to if that is finalURL, which a result shows anyway.
func (d *deed) receipt(effects []observe.Effect, v *vault.Vault, finalURL string) Receipt {
	r := Receipt{Step: d.number, Action: v.Clean(d.label, 100), Trouble: slices.ContainsFunc(effects, receipt.IsBad)}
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
	case arrival.URL == finalURL || slices.ContainsFunc(effects, func(e observe.Effect) bool { return e.Write && e.URL == arrival.URL }):
		r.Facts = append(r.Facts, "new page")
	default:
		r.Facts = append(r.Facts, "went to "+v.Clean(receipt.Path(arrival.URL), 70))
	}
	for _, note := range d.notes {
		r.Facts = append(r.Facts, v.Clean(note, 300))
	}
	if d.idle && facts == nil && arrival.Kind == "" && d.notes == nil {
		r.Facts, r.Trouble = append(r.Facts, evidence.NoChange), true
	}
	r.Minor = !r.Trouble && facts == nil && d.notes == nil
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
	d.name, d.url = m.target.Name, address
	switch {
	case d.picked:
		d.label += " " + m.subject(v)
	case m.target.Name != "":
		d.label += " " + v.Quote(m.target.Name, 40)
	}
	if m.step != nil && m.target.Control != nil && !m.isAsWritten(v) {
		d.label, d.hit = string(m.Type), m.subject(v)
	}
	return d
}

// isAsWritten reports whether a step named its control by its id or its name, and so knows what it hit.
func (m *move) isAsWritten(v *vault.Vault) bool {
	written, c := match.Fold(v.Reveal(m.step.Target)), m.target.Control
	name := strings.Trim(match.Fold(c.Name), " :*")
	return m.step.Target == c.ID || !m.indexed && name != "" && strings.Contains(written, name)
}

// saw completes a deed with the change that a reading showed.
func (d *deed) saw(m *move, change string, notes []string, v *vault.Vault) {
	d.notes = notes
	unseen := strings.HasPrefix(change, evidence.NoChange)
	// Words that are no control were probably meant to be one, whatever the page's markup did meanwhile.
	isText := m.target.Control == nil && m.target.ID != "" && m.Type == action.Click
	d.idle = slices.Contains(catalog.ActionOf(m.Type).Takes, "target") && (unseen || isText && strings.HasPrefix(change, evidence.OnlyMarkup))
	if d.idle && isText {
		d.label, d.hit = string(m.Type), "the plain text "+v.Quote(cmp.Or(m.target.Name, m.Target), 60)
	}
}
