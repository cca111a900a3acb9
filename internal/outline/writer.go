package outline

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Writer puts a page's lines into words. All that it returns is redacted.
type Writer struct {
	*Page
	hide func(string) string
	// masked replaces the words of the spans that a secret runs across.
	masked map[int]string
	// addresses adds each link's address, between the marks that Document knows.
	addresses bool
}

// Writer returns a writer that redacts with hide.
func (p *Page) Writer(hide func(string) string) *Writer {
	return &Writer{Page: p, hide: hide, masked: maskSplitSecrets(p, hide)}
}

// lookalike is what page text would need to pass for a control.
var lookalike = regexp.MustCompile(`\[e\d`)

// clean redacts text from the page, and takes out what is unreadable or could pass for our own marks.
func (w *Writer) clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r >= 0xe000 && r <= 0xf8ff {
			return -1
		}
		return r
	}, w.hide(text))
	if strings.Contains(text, "[e") {
		text = lookalike.ReplaceAllString(text, `\$0`)
	}
	return w.hide(text)
}

func (w *Writer) wordsAt(i int) string {
	if text, isMasked := w.masked[i]; isMasked {
		return w.clean(text)
	}
	return w.clean(w.Spans[i].Text)
}

// Line returns a line as the outline shows it.
func (w *Writer) Line(l Line) string {
	var text string
	switch {
	case l.row != none:
		text = w.row(l)
	case l.code != none:
		return "```\n" + w.run(l.Range, "\n") + "\n```"
	default:
		text = w.run(l.Range, " ")
	}
	switch {
	case text == "" || l.row != none:
	case l.Heading > 0:
		text = strings.Repeat("#", l.Heading) + " " + text
	case l.item != none && w.endsInItem(l):
		bullet := "- "
		if l.From > 0 && w.placeOf(w.Spans[l.From-1].Group).item == l.item {
			bullet = "  "
		}
		text = strings.Repeat("  ", l.depth-1) + bullet + text
	}
	if l.alert && text != "" {
		text = "alert: " + text
	}
	return text
}

// endsInItem tells an item of a list from several that stand side by side.
func (w *Writer) endsInItem(l Line) bool { return w.placeOf(w.Spans[l.To-1].Group).item == l.item }

func (w *Writer) row(l Line) string {
	cells := make([]string, max(w.places[l.row].columns, 1))
	for from := l.From; from < l.To; {
		at, to := w.placeOf(w.Spans[from].Group), from
		for to < l.To && w.placeOf(w.Spans[to].Group).cell == at.cell {
			to, _ = w.whole(to)
		}
		text := strings.ReplaceAll(w.run(Range{from, min(to, l.To)}, "; "), "|", `\|`)
		cells[at.column], from = strings.TrimSpace(cells[at.column]+" "+text), to
	}
	if strings.Join(cells, "") == "" {
		return ""
	}
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString(strings.TrimRight("| "+cell, " ") + " ")
	}
	return b.String() + "|"
}

// pen gathers the text of a range.
type pen struct {
	text []byte
	// free is where the words after the last control begin.
	free int
	// gap is owed before whatever comes next.
	gap string
	// apart says that a box with no words came last, after which the page needs no space.
	apart bool
}

func (p *pen) write(text string) {
	if text == "" || strings.TrimSpace(text) == "" && (p.gap != "" || len(p.text) == 0) {
		return
	}
	if p.apart && strings.TrimLeft(text, " .,;:!?)") == text {
		p.gap = cmp.Or(p.gap, " ")
	}
	if p.gap != "" && len(p.text) > 0 {
		p.text = append(bytes.TrimRight(p.text, " "), p.gap...)
		p.free = min(p.free, len(p.text))
	}
	p.text, p.gap, p.apart = append(p.text, text...), "", false
}

// takeLabel removes the words just written if they end in a field's name.
func (p *pen) takeLabel(name string) bool {
	words := strings.TrimRight(string(p.text[p.free:]), labelEnd)
	before, isLabel := strings.CutSuffix(words, bareLabel(name))
	if !isLabel || before == words || before != "" && !strings.HasSuffix(before, " ") {
		return false
	}
	p.text, p.gap = p.text[:p.free+len(before)], ""
	return true
}

// run returns the text of a range, with newLine for each line's end in it.
func (w *Writer) run(r Range, newLine string) string {
	var p pen
	// label is the name of the checkbox just written, which its label would repeat.
	label := ""
	for i := r.From; i < r.To; {
		s := &w.Spans[i]
		end, words := w.whole(i)
		switch s.Gap {
		case observe.NewLine:
			p.gap = newLine
		case observe.Beside:
			p.gap = cmp.Or(p.gap, " ")
		case observe.NoGap:
		}
		switch s.Kind {
		case observe.Words:
			text := w.wordsAt(i)
			rest, repeats := strings.CutPrefix(strings.TrimLeft(text, " "), label)
			if label != "" && repeats && (rest == "" || rest[0] == ' ') {
				text = rest
			}
			p.write(text)
			if strings.TrimSpace(s.Text) != "" {
				label = ""
			}
		case observe.Picture:
			p.gap = cmp.Or(p.gap, " ")
			p.write(w.picture(s))
			p.free, p.apart = len(p.text), true
		case observe.ControlStart:
			c := &w.Controls[s.Index]
			if end == i+1 {
				p.write(w.opener(c, i))
				p.gap = " "
			} else {
				label = w.writeControl(&p, c, Range{i, end}, words)
			}
			p.free = len(p.text)
		default:
		}
		i = end
	}
	return strings.TrimRight(string(p.text), " ")
}

// writeControl writes a control in one piece, and returns the name that the words after it need not repeat.
func (w *Writer) writeControl(p *pen, c *observe.Control, r Range, words string) (label string) {
	for i := r.From; i < r.To && w.masked != nil; i++ {
		if text, isMasked := w.masked[i]; isMasked {
			p.write("[" + c.ID + "] " + w.clean(text)) // Its name would give away a part.
			return ""
		}
	}
	// The pictures in a link or a button are in its name; those in a cell that takes clicks are not.
	for i := r.From; i < r.To && c.Role == "clickable" && !c.Guessed && words != ""; i++ {
		if w.Spans[i].Kind == observe.Picture {
			p.write(w.picture(&w.Spans[i]))
			p.apart = true
		}
	}
	name := w.clean(c.Name)
	labelled := isField(c) && p.takeLabel(name)
	if isTick(c) && !labelled && r.To < len(w.Spans) {
		label = name
		labelled = strings.HasPrefix(strings.TrimSpace(w.Words(Range{r.To, min(r.To+3, len(w.Spans))})), c.Name)
	}
	inRow := w.placeOf(c.Group).row != none
	// In a table, a guess is the header above the field.
	if inRow && c.Guessed && isField(c) && !labelled {
		name = ""
	}
	if isField(c) || words == "" || p.free == len(p.text) {
		p.gap = cmp.Or(p.gap, " ")
	}
	p.write(w.control(c, name, w.clean(words), optionRoom(c)))
	p.apart = words == ""
	return label
}

func (w *Writer) picture(s *observe.Span) string {
	if s.At != nil {
		return "(" + w.clean(s.Text) + ", " + s.At.String() + ")"
	}
	return "(" + w.clean(s.Text) + ")"
}

// maskSplitSecrets finds the secrets that show only when spans are put together,
// and returns new words for those spans: the first gets the redacted text of them all.
func maskSplitSecrets(p *Page, hide func(string) string) map[int]string {
	plain := p.Text()
	whole := hide(plain)
	if whole == plain {
		return nil
	}
	var apart strings.Builder
	var spans, starts []int
	for i, s := range p.Spans {
		if s.Kind != observe.Words {
			continue
		}
		if len(spans) > 0 && p.Spans[spans[len(spans)-1]].Index != s.Index {
			apart.WriteByte('\n')
		}
		spans, starts = append(spans, i), append(starts, apart.Len())
		apart.WriteString(hide(s.Text))
	}
	joined := apart.String()
	if joined == whole || spans == nil {
		return nil
	}
	starts = append(starts, len(joined))
	first, last := 0, len(spans)
	for first+1 < last && strings.HasPrefix(whole[starts[first]:], joined[starts[first]:starts[first+1]]) {
		first++
	}
	tail := whole[starts[first]:]
	for last-1 > first && strings.HasSuffix(tail, joined[starts[last-1]:starts[last]]) {
		tail, last = strings.TrimSuffix(tail, joined[starts[last-1]:starts[last]]), last-1
	}
	masked := map[int]string{}
	for _, i := range spans[first:last] {
		masked[i], tail = strings.TrimSuffix(tail, "\n"), ""
	}
	return masked
}
