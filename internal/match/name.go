package match

import (
	"slices"
	"strings"
	"unicode"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// Name is the reverse of Resolve: it returns a target and within that mean t on
// this page, and should on a later load of it. If nothing sets t apart from its
// twins, it returns the plainest name and false.
func (p *Page) Name(kind action.Kind, t Target) (target, within string, unique bool) {
	names := []string{opening(t.Name)}
	if c := t.Control; c != nil {
		if names = []string{c.Name, c.Role + ` "` + c.Name + `"`}; c.Name == "" {
			names = []string{c.Role}
		}
	}
	isT := func(found Target) bool { return found.ID == t.ID || p.Same(found.Control, t.Control) }
	for _, name := range names {
		if _, isID := p.ByID(name); isID || name == "" {
			continue
		}
		rivals := p.Resolve(kind, name, "")
		if len(rivals) == 1 && isT(rivals[0]) {
			return name, "", true
		}
		if !slices.ContainsFunc(rivals, func(r Target) bool { return r.ID == t.ID }) {
			rivals = append(rivals, t)
		}
		for _, text := range p.surroundings(t, rivals) {
			if found := p.Resolve(kind, name, text); len(found) == 1 && isT(found[0]) {
				return name, text, true
			}
		}
	}
	return names[0], "", false
}

// surroundings lists texts that might tell t from its rivals, the most lasting first.
func (p *Page) surroundings(t Target, rivals []Target) []string {
	const most = 8
	var texts []string
	if g := p.scope(t, p.census(rivals)); g != none {
		texts = append(texts, p.Groups[g].Label)
		from, joined := p.Groups[g].From, ""
		var runs []string
		for i, s := range p.Passages[from:min(p.Groups[g].To, from+most)] {
			if joined += " " + s.Text; i > 0 {
				runs = append(runs, joined)
			}
			if from+i == t.passage && p.line(t) != "" {
				texts = append(texts, p.line(t))
			} else if s.Text != t.Name {
				texts = append(texts, s.Text)
			}
		}
		for i := range p.Controls {
			if c := &p.Controls[i]; len(texts) < 2*most && c.Value != "" && c.ID != t.ID && p.inside(c.Group, g) {
				texts = append(texts, c.Value)
			}
		}
		// A bare number is often the row's position, which a new order changes.
		slices.SortStableFunc(texts, func(a, b string) int { return numeric(a) - numeric(b) })
		texts = append(texts, runs...)
	}
	texts = append(texts, p.line(t))
	for i := p.position(t); i >= 0; i-- {
		if p.Passages[i].Heading > 0 {
			texts = append(texts, p.Passages[i].Text)
			break
		}
	}
	for g := t.group; p.parent(g) != none; g = p.parent(g) {
		texts = append(texts, p.Groups[g].Label)
	}
	if t.Control != nil {
		_, context, _ := strings.Cut(t.Control.Context, ": ")
		texts = append(texts, context)
	}
	for i := range texts {
		texts[i] = opening(texts[i])
	}
	return slices.Compact(slices.DeleteFunc(texts, func(s string) bool { return s == "" }))
}

func numeric(s string) int {
	if strings.ContainsFunc(s, unicode.IsLetter) {
		return 0
	}
	return 1
}

// opening returns the first words of s, with any symbols after them, which may be the last one's unit.
func opening(s string) string {
	const most = 12
	words := strings.Fields(s)
	end := min(len(words), most)
	if end < len(words) && !strings.ContainsFunc(words[end], inWord) {
		end++
	}
	return strings.Join(words[:end], " ")
}
