package match

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Extents returns the parts of the outline that targets of Regions stand for.
func Extents(regions []Target) (extents []outline.Range) {
	for _, t := range regions {
		extents = append(extents, t.extent)
	}
	return extents
}

// Regions returns what a reader means by target and within, in reading order: an
// element, a part of the page such as "main", a field, a section, or a line's row.
func (p *Page) Regions(target, within string) []Target {
	r := p.regions(target)
	if selector, isSelector := Selector(target); isSelector {
		return p.within(p.selected(selector, 0), within)
	}
	if found := r.byID(target); found != nil {
		return found
	}
	takesInput := func(c *observe.Control) bool { return c.Can.Has(observe.Type | observe.Select) }
	for _, find := range []func() []Target{
		func() []Target { return r.parts(target) },
		func() []Target { return r.controls(p.Named(target, within, takesInput)) },
		func() []Target { return r.titled(wholeFit) },
		func() []Target { return r.titled(wordsFit) },
		func() []Target {
			return r.withRows(r.controls(p.Named(target, within, func(*observe.Control) bool { return true })))
		},
		func() []Target { return r.parts(r.needle) },
		r.rows,
	} {
		found := p.within(find(), within)
		if len(found) > 0 {
			return outermost(found)
		}
	}
	return nil
}

// regions holds where things stand in the outline.
type regions struct {
	*Page
	lines    *outline.Page
	groups   []outline.Range
	passages []int
	extents  map[int]outline.Range
	needle   string
}

func (p *Page) regions(target string) regions {
	lines := p.Outline()
	return regions{p, lines, lines.GroupRanges(), lines.PassageLines(), lines.Extents(observe.ControlStart), plain(target)}
}

// partsWithIDs returns the elements that a word such as "main" or "table" names.
func (p *Page) partsWithIDs(word, within string) []Target {
	return p.within(slices.DeleteFunc(p.regions(word).parts(word), func(t Target) bool { return t.ID == "" }), within)
}

func (r regions) group(g int) Target {
	return Target{ID: r.Groups[g].ID, Name: r.Groups[g].Label, group: g, passage: r.Groups[g].From, extent: r.groups[g]}
}

// passage returns a heading's section, or the line of any other passage.
func (r regions) passage(i int) Target {
	s := &r.Passages[i]
	t := Target{ID: s.ID, Name: s.Text, group: s.Group, passage: i, extent: r.lines.Lines[r.passages[i]].Range}
	if s.Heading == 0 {
		return t
	}
	bound := r.lines.All()
	for g := s.Group; r.parent(g) != none && bound == r.lines.All(); g = r.parent(g) {
		if r.Groups[g].Kind != observe.Box && r.groups[g].To > t.extent.To {
			bound = r.groups[g]
		}
	}
	t.extent = r.lines.Section(r.passages[i], bound)
	return t
}

func (r regions) controls(found []Target) []Target {
	index := make(map[*observe.Control]int, len(r.Controls))
	for i := range r.Controls {
		index[&r.Controls[i]] = i
	}
	for i := range found {
		found[i].extent = r.extents[index[found[i].Control]]
	}
	return found
}

// withRows widens each link in a table to its row, which the link is the name of.
func (r regions) withRows(found []Target) []Target {
	for i, t := range found {
		g := r.record(t.Control.Group)
		if t.Control.Href != "" && g != none && r.Groups[g].Kind == observe.Row {
			found[i].extent = r.groups[g]
		}
	}
	return found
}

func (r regions) byID(id string) (found []Target) {
	if c := r.Control(id); c != nil {
		return r.controls([]Target{controlTarget(c)})
	}
	for g := range r.Groups {
		if r.Groups[g].ID == id {
			return []Target{r.group(g)}
		}
	}
	for i := range r.Passages {
		if r.Passages[i].ID == id {
			found = append(found, r.passage(i))
		}
	}
	return outermost(found)
}

// parts returns the parts of the kind that a word names, and those within a menu only if there
// are no others. On a page that marks no main content, that is all but the menus.
func (r regions) parts(word string) (found []Target) {
	kind := observe.GroupKind(word)
	for g, group := range r.Groups {
		if string(group.Part) == word || group.Kind == kind && kind != observe.Section {
			found = append(found, r.group(g))
		}
	}
	content := slices.DeleteFunc(slices.Clone(found), func(t Target) bool { return r.lines.InMenu(r.parent(t.group)) })
	if len(content) > 0 && (kind == observe.Table || kind == observe.List) {
		return content
	}
	if found == nil && word == "main" {
		for _, stretch := range r.lines.Content() {
			found = append(found, Target{extent: stretch})
		}
	}
	if found == nil && (word == "main" || word == "body" || word == "page") {
		return []Target{{extent: r.lines.All()}}
	}
	return found
}

// titled returns the sections whose heading, caption, legend or label fits the target so well.
func (r regions) titled(least fit) (found []Target) {
	for i := range r.Passages {
		if r.Passages[i].Heading > 0 && r.fitOf(r.Passages[i].Text, r.needle) >= least {
			found = append(found, r.passage(i))
		}
	}
	for g := range r.Groups {
		if r.fitOf(r.Groups[g].Label, r.needle) >= least {
			found = append(found, r.group(g))
		}
	}
	return found
}

// rows returns the row, item or card around each line that has the target's words, or else the line.
func (r regions) rows() (found []Target) {
	r.occurrences(r.needle, func(first, _ int, _ fit) {
		t := r.passage(first)
		if g := r.record(t.group); g != none {
			t.extent = r.groups[g]
		}
		found = append(found, t)
	})
	return found
}

// outermost puts regions in reading order, and drops those that lie in another.
func outermost(found []Target) (kept []Target) {
	slices.SortStableFunc(found, func(a, b Target) int {
		if a.extent.From != b.extent.From {
			return a.extent.From - b.extent.From
		}
		return b.extent.To - a.extent.To
	})
	for _, t := range found {
		last := len(kept) - 1
		if last >= 0 && t.extent.From < kept[last].extent.To {
			kept[last].extent.To = max(kept[last].extent.To, t.extent.To)
		} else {
			kept = append(kept, t)
		}
	}
	return kept
}

// ReadingHint names a few targets that Regions would take.
func (p *Page) ReadingHint(redact func(string) string) string {
	const most = 12
	names := []string{`"main"`}
	add := func(name string) {
		name = `"` + textkit.Line(redact(name), 50) + `"`
		if len(names) < most && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, g := range p.Groups {
		if g.Part != "" {
			add(string(g.Part))
		}
	}
	for _, s := range p.Passages {
		if s.Heading > 0 {
			add(s.Text)
		}
	}
	return "The page has " + strings.Join(names, ", ") + "."
}
