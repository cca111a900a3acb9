package observe

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// How many characters of a name and of a context a description has.
const (
	maxShownName    = 80
	maxShownContext = 70
)

// Text returns all rendered text, a passage a line.
func (o *Observation) Text() string {
	return o.lines(func(p *Passage) string { return p.Text })
}

// ViewText returns the text that is in view, a passage a line.
func (o *Observation) ViewText() string {
	return o.lines(func(p *Passage) string { return p.Shown })
}

func (o *Observation) lines(of func(*Passage) string) string {
	var b strings.Builder
	for i := range o.Passages {
		if text := of(&o.Passages[i]); text != "" {
			if b.Len() > 0 {
				b.WriteByte('\n')
			}
			b.WriteString(text)
		}
	}
	return b.String()
}

// Control returns the control with the given id, or nil.
func (o *Observation) Control(id string) *Control {
	for i := range o.Controls {
		if o.Controls[i].ID == id {
			return &o.Controls[i]
		}
	}
	return nil
}

// Describe returns one line for a chooser or a caller, such as
// `checkbox "Paid" (unchecked) in row: Quito`. Long parts are cut, so secrets
// must be taken out of the control first.
func (c Control) Describe() string {
	var facts []string
	if hint := c.Hint(); hint != "" {
		facts = append(facts, brief(hint, 60))
	}
	if c.At != nil {
		facts = append(facts, c.At.String())
	}
	if c.Value != "" {
		facts = append(facts, "value: "+brief(c.Value, 60))
	}
	if c.Password {
		facts = append(facts, "password")
	}
	for _, state := range c.States {
		facts = append(facts, brief(state, 100))
	}
	if c.Disabled {
		facts = append(facts, "disabled")
	}
	if c.CoveredBy != "" {
		facts = append(facts, "covered by "+brief(c.CoveredBy, 60))
	}
	line := c.Role + ` "` + brief(c.Name, maxShownName) + `"`
	if len(facts) > 0 {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	if c.Context != "" {
		line += " in " + brief(c.Context, maxShownContext)
	}
	if c.Which != "" {
		line += ", " + c.Which
	}
	return line
}

// Hint returns words for a control whose name is only a symbol, such as "×", or "".
func (c Control) Hint() string {
	if len(c.Aliases) == 0 || c.Name == "" || strings.ContainsFunc(c.Name, isWordy) {
		return ""
	}
	return c.Aliases[0]
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// brief puts s on one line of at most n characters. Double quotes become
// single ones, so that the only quoted part of a description is the name.
func brief(s string, n int) string {
	s = strings.ReplaceAll(textkit.Squeeze(s), `"`, "'")
	if utf8.RuneCountInString(s) > n {
		s = string([]rune(s)[:n-1]) + "…"
	}
	return s
}
