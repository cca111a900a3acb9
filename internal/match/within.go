package match

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// none stands for no group, as the root's parent does.
const none = -1

func (p *Page) parent(g int) int {
	if g < 0 || g >= len(p.Groups) {
		return none
	}
	return p.Groups[g].Parent
}

func (p *Page) kindOf(g int) observe.GroupKind {
	if g < 0 || g >= len(p.Groups) {
		return observe.Box
	}
	return p.Groups[g].Kind
}

func isRecord(k observe.GroupKind) bool {
	return k == observe.Row || k == observe.Item || k == observe.Card || k == observe.Modal
}

// record returns the row, item, card or dialog around group g, or none.
func (p *Page) record(g int) int {
	for g != none && !isRecord(p.kindOf(g)) {
		g = p.parent(g)
	}
	return g
}

// Record returns the first passages of the row, item, card or dialog around c.
func (p *Page) Record(c *observe.Control) []observe.Passage {
	const most = 12
	g := p.record(c.Group)
	if g == none {
		return nil
	}
	return p.Passages[p.Groups[g].From:min(p.Groups[g].To, p.Groups[g].From+most)]
}

// census counts the candidates in each group.
func (p *Page) census(found []Target) []int {
	counts := make([]int, len(p.Groups))
	if len(counts) == 0 {
		return nil
	}
	for _, t := range found {
		counts[t.group]++
	}
	for g := len(counts) - 1; g > 0; g-- {
		counts[p.parent(g)] += counts[g]
	}
	return counts
}

// scope returns the group whose text is a candidate's own, or none. It holds no
// rival and ends at the candidate's row, item or card. With no rival to bound
// it, it ends as soon as it has any text: otherwise a message elsewhere that
// names a deleted row would pass for the text of the last row left.
func (p *Page) scope(t Target, counts []int) int {
	if len(counts) == 0 {
		return none
	}
	alone := counts[0] == 1 && p.record(t.group) == none
	scope := none
	for g := t.group; g > 0 && counts[g] == 1; g = p.parent(g) {
		if scope = g; isRecord(p.kindOf(g)) || alone && p.hasProse(g, t) {
			break
		}
	}
	return scope
}

// hasProse reports whether a group has text besides the captions of its
// buttons and fields, and besides the candidate itself.
func (p *Page) hasProse(g int, t Target) bool {
	prose := 0
	for _, s := range p.Passages[p.Groups[g].From:p.Groups[g].To] {
		prose += wordLength(s.Text)
	}
	if t.Control == nil {
		prose -= wordLength(t.Phrase)
	}
	for i := range p.Controls {
		c := &p.Controls[i]
		if c.Passage < p.Groups[g].From || c.Passage > p.Groups[g].To || c.Href != "" && c != t.Control || !p.inside(c.Group, g) {
			continue
		}
		// A caption is in the control's passage, and a label in the one before.
		for _, s := range p.Passages[max(c.Passage-1, p.Groups[g].From):min(c.Passage+1, p.Groups[g].To)] {
			if strings.Contains(s.Text, c.Name) {
				prose -= wordLength(c.Name)
				break
			}
		}
	}
	return prose > 0
}

// wordLength counts the letters and digits of a label.
func wordLength(s string) (n int) {
	for _, r := range withoutNotes(plain(s)) {
		if inWord(r) {
			n++
		}
	}
	return n
}

func (p *Page) inside(g, outer int) bool {
	for g > outer {
		g = p.parent(g)
	}
	return g == outer
}

// marks says where a needle stands on the page.
type marks struct {
	passages []fit // in the passage
	groups   []fit // anywhere in the group
	labels   []fit // in the label of the group or of one around it
	headings []fit // in a heading that the passage stands under
}

func (p *Page) mark(needle string) marks {
	m := marks{
		passages: make([]fit, len(p.Passages)+1), headings: make([]fit, len(p.Passages)+1),
		groups: make([]fit, len(p.Groups)+1), labels: make([]fit, len(p.Groups)+1),
	}
	p.occurrences(needle, func(first, last int, f fit) {
		g := p.Passages[first].Group
		for p.parent(g) != none && p.Groups[g].To <= last {
			g = p.parent(g)
		}
		if m.groups[g] = max(m.groups[g], f); first == last {
			m.passages[first] = max(m.passages[first], f)
		}
	})
	for i := range p.Controls {
		c := &p.Controls[i]
		m.groups[c.Group] = max(m.groups[c.Group], p.fitOf(c.Name, needle), p.fitOf(c.Value, needle))
	}
	for g := range p.Groups {
		m.labels[g] = p.fitOf(p.Groups[g].Label, needle)
		if m.groups[g] = max(m.groups[g], m.labels[g]); g > 0 {
			m.labels[g] = max(m.labels[g], m.labels[p.parent(g)])
		}
	}
	for g := len(p.Groups) - 1; g > 0; g-- {
		m.groups[p.parent(g)] = max(m.groups[p.parent(g)], m.groups[g])
	}
	for i := range p.Passages {
		if p.Passages[i].Heading > 0 && m.passages[i] != noFit {
			for j, end := i, p.headingEnd(i); j < end; j++ {
				m.headings[j] = max(m.headings[j], m.passages[i])
			}
		}
	}
	return m
}

// headingEnd returns the first passage that no longer stands under heading h.
func (p *Page) headingEnd(h int) int {
	end := len(p.Passages)
	for g := p.Passages[h].Group; p.parent(g) != none; g = p.parent(g) {
		if group := p.Groups[g]; group.Kind != observe.Box && group.To > h+1 {
			end = group.To
			break
		}
	}
	for i := h + 1; i < end; i++ {
		if level := p.Passages[i].Heading; level > 0 && level <= p.Passages[h].Heading {
			return i
		}
	}
	return end
}

// position returns the passage that holds t or else comes before it, or -1.
func (p *Page) position(t Target) int {
	if t.Control == nil || t.passage < len(p.Passages) && t.Name != "" && strings.Contains(p.Passages[t.passage].Text, t.Name) {
		return t.passage
	}
	return t.passage - 1
}

// line returns the passage that t stands in, without t's own caption.
func (p *Page) line(t Target) string {
	if t.passage >= len(p.Passages) || p.Passages[t.passage].Group != t.group {
		return ""
	}
	text, wasLast := strings.CutSuffix(p.Passages[t.passage].Text, t.Name)
	if !wasLast {
		text = strings.TrimPrefix(text, t.Name)
	}
	return strings.TrimSpace(text)
}

// within keeps the candidates that text fits best: in their own row or card,
// else in a card around that, else in a section's label or heading.
func (p *Page) within(found []Target, text string) []Target {
	needle := plain(text)
	if needle == "" || len(found) == 0 {
		return found
	}
	m, counts := p.mark(needle), p.census(found)
	var best []Target
	bestScore := 1
	for _, t := range found {
		var own, outer, section fit
		g := p.scope(t, counts)
		if g != none {
			own = m.groups[g]
			for g = p.record(p.parent(g)); g != none && counts[g] == 1; g = p.record(p.parent(g)) {
				outer = max(outer, m.groups[g])
			}
		}
		own = max(own, p.fitOf(p.line(t), needle))
		if section = m.labels[t.group]; p.position(t) >= 0 {
			section = max(section, m.headings[p.position(t)])
		}
		if t.Control != nil {
			// Callers copy the context that an option showed, with or without its kind.
			_, context, _ := strings.Cut(t.Control.Context, ": ")
			if p.fitOf(t.Control.Context, needle) == wholeFit || p.fitOf(context, needle) == wholeFit {
				section = wholeFit
			}
		}
		score := 0
		for level, f := range []fit{section, outer, own} {
			if f != noFit {
				score = level*int(wholeFit) + int(f)
			}
		}
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore {
			best = append(best, t)
		}
	}
	if kind, rest, _ := strings.Cut(needle, ": "); len(best) == 0 && rest != "" && slices.Contains([]string{"row", observe.RowWith, "card", "section", "dialog"}, kind) {
		return p.within(found, rest)
	}
	return best
}
