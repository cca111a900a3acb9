package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// The most bytes of a passage that evidence quotes, and of a line that a hit shows.
const (
	excerptSize = 240
	hitSize     = 900
)

// Hit is a control or passage that matches a query.
type Hit struct {
	ID string `json:"id,omitempty"`
	// Kind is "control" or "text".
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	InView bool   `json:"inView"`
}

// How well a hit fits, whatever its score.
const (
	someWords = iota
	allWords
	wholeQuery
)

// found is a control or else a line that matches.
type found struct {
	control     *observe.Control
	line, grade int
}

// Find returns up to limit controls and lines of the outline for a query, and how many match in
// all. Those that hold the query as it stands come first, and those with only some of its
// words count only if none has all. Text is redacted, then cut.
func Find(obs *observe.Observation, query string, limit int, redact func(string) string) (hits []Hit, total int) {
	p := New(obs)
	all := p.findControls(query)
	captions := map[string]bool{}
	for _, f := range all {
		captions[f.control.Name] = true
	}
	// A line that is only a control's caption says nothing more.
	all = append(all, p.findLines(query, captions)...)
	if slices.ContainsFunc(all, func(f found) bool { return f.grade > someWords }) {
		all = slices.DeleteFunc(all, func(f found) bool { return f.grade == someWords })
	}
	slices.SortStableFunc(all, func(a, b found) int { return b.grade - a.grade })
	lines := 0
	for _, f := range all {
		if f.control == nil {
			lines++
		}
	}
	writer, controls := p.Outline().Writer(redact), max(limit-lines, (limit+1)/2)
	for _, f := range all {
		switch {
		case len(hits) == limit:
		case f.control == nil:
			hits = append(hits, lineHit(writer, f.line, query))
		case controls > 0:
			hits, controls = append(hits, controlHit(f.control, query, redact)), controls-1
		}
	}
	return hits, len(all)
}

// FindExactly returns up to limit controls whose names hold some words as they stand, in reading order, and then the other lines that do.
func (p *Page) FindExactly(words string, limit int, redact func(string) string) (hits []Hit) {
	needle, taken := Fold(words), map[int]bool{}
	for i := range p.Controls {
		c := &p.Controls[i]
		if len(hits) < limit && p.holds(redact(c.Name), needle) {
			hits, taken[i] = append(hits, Hit{ID: c.ID, Text: redact(c.Name)}), true
		}
	}
	page := p.Outline()
	writer := page.Writer(redact)
	isTaken := func(s observe.Span) bool { return s.Kind == observe.ControlStart && taken[s.Index] }
	for i, l := range page.Lines {
		text := redact(page.Words(l.Range))
		if len(hits) < limit && p.holds(text, needle) && !slices.ContainsFunc(page.Spans[l.From:l.To], isTaken) {
			hits = append(hits, Hit{ID: lineHit(writer, i, words).ID, Text: text})
		}
	}
	return hits
}

func (p *Page) grade(r *Ranker, i int, text string) int {
	switch {
	case p.holds(text, r.query):
		return wholeQuery
	case r.Complete(i):
		return allWords
	}
	return someWords
}

func (p *Page) findControls(query string) (all []found) {
	r := NewRanker(query)
	for _, i := range p.rankControls(r) {
		all = append(all, found{control: &p.Controls[i], grade: p.grade(r, i, p.Controls[i].Name)})
	}
	return all
}

func (p *Page) findLines(query string, except map[string]bool) (all []found) {
	r, page := NewRanker(query), p.Outline()
	texts := make([]string, len(page.Lines))
	for i, l := range page.Lines {
		texts[i] = page.Words(l.Range)
		r.Add(texts[i])
	}
	scores := r.Scores()
	for i := range scores {
		scores[i] = boost(scores[i], p.holds(texts[i], r.query))
	}
	for _, i := range Best(scores) {
		if !except[texts[i]] || page.Lines[i].Heading > 0 {
			all = append(all, found{line: i, grade: p.grade(r, i, texts[i])})
		}
	}
	return all
}

func controlHit(c *observe.Control, query string, redact func(string) string) Hit {
	text := Describe(c, redact)
	if options := BestOptions(c.Options, query); len(options) > 0 {
		text += ` with the option "` + textkit.Line(redact(Grouped(c.Options[options[0]])), excerptSize/2) + `"`
	}
	return Hit{ID: c.ID, Kind: "control", Text: text, InView: c.InView}
}

// lineHit shows a line, with the paragraph under it if it is a heading or a short term.
func lineHit(w *outline.Writer, line int, query string) Hit {
	l := w.Lines[line]
	hit, text := Hit{Kind: "text", InView: l.InView}, w.Line(l)
	needle, last := Fold(query), none
	for _, s := range slices.Backward(w.Spans[l.From:l.To]) {
		if s.Kind != observe.Words || s.Index == last {
			continue
		}
		last = s.Index
		if hit.ID == "" || strings.Contains(Fold(w.Passages[last].Text), needle) {
			hit.ID = w.Passages[last].ID
		}
	}
	if line+1 < len(w.Lines) && isTerm(text, l.Heading) && !strings.HasPrefix(text, "|") && len(w.Words(w.Lines[line+1].Range)) >= shortestParagraph {
		text += " | " + textkit.Line(w.Line(w.Lines[line+1]), excerptSize)
	}
	hit.Text = excerpt(text, query, hitSize)
	return hit
}

const shortestParagraph = 80

func isTerm(text string, heading int) bool { return heading > 0 || len(text) < 60 }

// Describe returns a control's description on one short line. Its parts are
// redacted before any of them is cut.
func Describe(c *observe.Control, redact func(string) string) string {
	clean := *c
	clean.Name = textkit.Line(redact(c.Name), 120)
	clean.Value = textkit.Line(redact(c.Value), 80)
	clean.Aliases = []string{redact(c.Hint())}
	clean.CoveredBy, clean.States = redact(c.CoveredBy), nil
	for _, state := range c.States {
		clean.States = append(clean.States, redact(state))
	}
	clean.Context = textkit.Line(redact(c.Context), 100)
	return textkit.Line(redact(clean.Describe()), 360)
}

// AddControl adds a control to a ranking, with its row or card if its name is not enough.
func (p *Page) AddControl(r *Ranker, c *observe.Control) {
	r.Add(c.Name)
	for _, alias := range c.Aliases {
		r.AddContext(alias)
	}
	if c.Context != "" || c.Name == "" {
		_, place, _ := strings.Cut(c.Context, ": ")
		r.AddPlace(place)
		for _, s := range p.Record(c) {
			r.AddContext(textkit.Cut(s.Text, excerptSize))
		}
	}
}

func (p *Page) rankControls(r *Ranker) []int {
	for i := range p.Controls {
		c := &p.Controls[i]
		p.AddControl(r, c)
		r.AddContext(c.Role)
		r.AddContext(c.Value)
		for _, o := range c.Options {
			r.AddContext(o.Caption)
		}
	}
	scores := r.Scores()
	for i := range scores {
		scores[i] = boost(scores[i], p.holds(p.Controls[i].Name, r.query))
	}
	return Best(scores)
}

func (p *Page) holds(text, needle string) bool {
	p.buf = appendFold(p.buf[:0], text)
	return needle != "" && strings.Contains(string(p.buf), needle)
}

// boost raises a text that holds the whole query, if only as part of a word.
func boost(score float64, holdsQuery bool) float64 {
	if holdsQuery {
		return 3*score + 0.1
	}
	return score
}

func (p *Page) rankPassages(query string) []int {
	r := NewRanker(query)
	for i := range p.Passages {
		r.Add(p.Passages[i].Text)
	}
	scores, needle, flat := r.Scores(), Fold(query), p.Folded()
	for i := range scores {
		scores[i] = boost(scores[i], needle != "" && strings.Contains(flat[p.folded.starts[i]:p.folded.starts[i+1]], needle))
	}
	return Best(scores)
}

// BestOptions returns the indexes of the options that match a query, best first.
func BestOptions(options []observe.Option, query string) []int {
	if len(options) == 0 {
		return nil
	}
	r := NewRanker(query)
	for _, o := range options {
		r.Add(o.Caption)
		r.AddContext(o.Group)
	}
	return Best(r.Scores())
}

// Nearest returns up to limit controls to suggest for a target that matched
// none: those that share its words, then the fields and buttons in view, then the rest.
func (p *Page) Nearest(target, within string, limit int) []*observe.Control {
	order := p.rankControls(NewRanker(target + " " + within))
	for _, wanted := range []func(c *observe.Control) bool{
		func(c *observe.Control) bool {
			return c.InView && c.CoveredBy == "" && c.Href == "" && !p.Outline().InMenu(c.Group)
		},
		func(c *observe.Control) bool { return c.InView },
		func(*observe.Control) bool { return true },
	} {
		for i := range p.Controls {
			if len(order) < 4*limit && wanted(&p.Controls[i]) {
				order = append(order, i)
			}
		}
	}
	var nearest []*observe.Control
	for _, i := range order {
		c := &p.Controls[i]
		if !slices.ContainsFunc(nearest, func(n *observe.Control) bool { return p.Same(n, c) }) {
			if nearest = append(nearest, c); len(nearest) == limit {
				break
			}
		}
	}
	return nearest
}

// Elsewhere returns up to limit off-screen passages: those that hold a needle
// which is not in view, then those that best match the goal.
func (p *Page) Elsewhere(goal string, needles []string, limit int, redact func(string) string) []string {
	var found []string
	var used []int
	add := func(i int, query string) {
		s := &p.Passages[i]
		if len(found) == limit || s.Shown == s.Text || slices.Contains(used, i) {
			return
		}
		used = append(used, i)
		if text := excerpt(redact(p.withRow(i)), query, excerptSize); !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	view := Fold(p.ViewText())
	for _, needle := range needles {
		needle = Fold(needle)
		if at := strings.Index(p.Folded(), needle); at >= 0 && !strings.Contains(view, needle) {
			i, _ := slices.BinarySearch(p.folded.starts, at+1)
			add(i-1, needle)
		}
	}
	best := p.rankPassages(goal)
	for _, i := range best[:min(len(best), 4*limit)] {
		if !strings.Contains(view, Fold(p.Passages[i].Text)) {
			add(i, goal)
		}
	}
	return found
}

// withRow returns a passage with the text where the answer usually stands: the
// rest of a cell's row, or the paragraph under a heading or a short term.
func (p *Page) withRow(i int) string {
	g := p.record(p.Passages[i].Group)
	if p.kindOf(g) != observe.Row || p.Groups[g].To-p.Groups[g].From > 20 {
		s := &p.Passages[i]
		if g == none && i+1 < len(p.Passages) && isTerm(s.Text, s.Heading) && len(p.Passages[i+1].Text) >= shortestParagraph {
			return s.Text + " | " + p.Passages[i+1].Text
		}
		return s.Text
	}
	var cells []string
	for _, s := range p.Passages[p.Groups[g].From:p.Groups[g].To] {
		cells = append(cells, s.Text)
	}
	return strings.Join(cells, " | ")
}

// excerpt returns the part of text around the query, or around its longest word there.
func excerpt(text, query string, size int) string {
	if text = textkit.Squeeze(text); len(text) <= size {
		return text
	}
	words := strings.FieldsFunc(Fold(query), func(r rune) bool { return !isWord(r) })
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	lowered := strings.Map(lower, text)
	for _, word := range append([]string{Fold(query)}, words...) {
		at := strings.Index(lowered, word)
		if at < 0 {
			continue
		}
		if at = min(at-size/3, len(text)-size+len("…")); at <= 0 {
			break
		}
		for !utf8.RuneStart(text[at]) {
			at++
		}
		return textkit.Cut("…"+text[at:], size)
	}
	return textkit.Cut(text, size)
}
