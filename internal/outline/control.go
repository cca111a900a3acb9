package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const labelEnd = " :*"

func bareLabel(text string) string { return strings.Trim(text, labelEnd) }

func isTick(c *observe.Control) bool {
	return c.Role == "checkbox" || c.Role == "radio" || c.Role == "switch"
}

func isField(c *observe.Control) bool {
	return isTick(c) || c.Can.Has(observe.Type|observe.Select|observe.Upload) || c.Role == "combobox" || c.Role == "textbox"
}

// isPlain reports whether a control needs no role, as it is only there to be pressed or read.
func isPlain(c *observe.Control) bool {
	return c.Role == "link" || c.Role == "button" || c.Role == "clickable" || c.Role == "text"
}

// optionRoom is how many bytes a select's options may take. Past that they are counted.
func optionRoom(c *observe.Control) int {
	switch {
	case slices.Contains(c.States, "multiple"):
		return 600 // A person sees these without opening it.
	case c.Context != "":
		return 0 // One in each row would repeat them.
	}
	return 160
}

// holds reports whether text has the words of part, whatever their case and spacing.
func holds(text, part string) bool {
	bare := func(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), "")) }
	return text == part || strings.Contains(bare(text), bare(part))
}

// control writes a control under a name, with the words that are seen in it.
func (w *Writer) control(c *observe.Control, name, words string, optionRoom int) string {
	value := w.clean(c.Value)
	words = textkit.Squeeze(words)
	var b strings.Builder
	b.WriteString("[" + c.ID)
	switch {
	case !isPlain(c) && name != "":
		b.WriteString(" " + c.Role + ` "` + strings.TrimRight(name, " :") + `"`)
	case !isPlain(c) || name == "":
		b.WriteString(" " + c.Role)
	default:
		b.WriteString(" " + name)
	}
	if !holds(name, words) && !holds(value, words) && !holds(c.Placeholder, words) {
		b.WriteString(" (" + words + ")")
	}
	if strings.Contains(value, "\n") {
		b.WriteString(":\n" + value)
	} else if value != "" {
		b.WriteString(": " + value)
	}
	if c.Value == "" && c.Placeholder != "" && c.Placeholder != c.Name {
		b.WriteString(`, placeholder "` + w.clean(c.Placeholder) + `"`)
	}
	b.WriteString(w.facts(c) + w.options(c, optionRoom) + "]" + w.address(c))
	return b.String()
}

// opener marks the start of a control whose content is written as it stands.
func (w *Writer) opener(c *observe.Control, span int) string {
	name := w.clean(c.Name)
	start := w.Words(Range{span, min(span+16, len(w.Spans))})
	first, _, _ := strings.Cut(c.Name, " ")
	isRow := c.Group == w.placeOf(c.Group).row
	if isRow || !isField(c) && holds(start, first) {
		name = ""
	}
	if name == "" && isPlain(c) {
		return "[" + c.ID + w.facts(c) + "]" + w.address(c)
	}
	shown := *c
	if holds(start, c.Value) {
		shown.Value = ""
	}
	return w.control(&shown, name, "", 0)
}

// facts lists a control's states, each after a comma.
func (w *Writer) facts(c *observe.Control) string {
	var b strings.Builder
	add := func(fact string, holds bool) {
		if holds {
			b.WriteString(", " + textkit.Squeeze(w.clean(fact)))
		}
	}
	add(c.Hint(), c.Hint() != "")
	add(cmp.Or(c.At, &observe.Point{}).String(), c.At != nil)
	add("password", c.Password)
	for _, state := range c.States {
		add(state, state != "unchecked")
	}
	add("disabled", c.Disabled)
	add("covered", c.CoveredBy != "" && c.InView && !w.hasDialog)
	add("hover", c.Role == "text" && c.Can.Has(observe.Hover))
	add("double-click", c.Role == "text" && c.Can.Has(observe.DoubleClick))
	add("drag", c.Can.Has(observe.Drag))
	add("drop here", c.Can.Has(observe.Drop) && !c.Can.Has(observe.Drag))
	return b.String()
}

func (w *Writer) options(c *observe.Control, room int) string {
	if c.Role == "select" && len(c.Options) == 0 {
		return ", no options"
	}
	if len(c.Options) == 0 || room == 0 {
		return ""
	}
	var b strings.Builder
	for _, option := range c.Options {
		if !option.Disabled {
			b.WriteString(` "` + w.clean(option.Caption) + `"`)
		}
		if b.Len() > room {
			return fmt.Sprintf(", %d options", len(c.Options))
		}
	}
	return ", options" + b.String()
}
