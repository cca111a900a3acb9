// Package evidence says what a page shows, and what has changed on it.
package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// MaxURL is how many bytes of an address a question or a trace shows.
const MaxURL = 300

// Scene is a page, with what the run that reads it looks for.
type Scene struct {
	Page *match.Page
	// First is the run's first reading, against which text counts as new.
	First  *observe.Observation
	Goal   string
	Checks []verify.Check
	Vault  *vault.Vault
}

// View is the text in view, a passage a line. The top of a page is mostly menus,
// so where there is no room for all of it, lines go by their worth.
type View []line

type line struct {
	text  string
	worth int
	// row is the group of the table row that holds the line, or -1.
	row int
}

// What adds to a line's worth.
const (
	worthNeedle  = 16 // a check looks for it
	worthNew     = 4  // it was not in view when the run began
	worthDialog  = 4
	worthHeading = 2
	worthGoal    = 2  // it is among the few that best match the goal
	worthLink    = -1 // it is only a link's name, which the options give too
	worthMenu    = -5
)

// View returns what is in view now, redacted.
func (s Scene) View() View {
	page := s.Page
	old, links := map[string]bool{}, map[string]bool{}
	for i := range s.First.Passages {
		if shown := s.First.Passages[i].Shown; shown != "" {
			old[shown] = true
		}
	}
	for i := range page.Controls {
		if c := &page.Controls[i]; c.InView && c.Href != "" {
			links[c.Name] = true
		}
	}
	var v View
	needles, ranker := s.needles(), match.NewRanker(s.Goal)
	for i := range page.Passages {
		p := &page.Passages[i]
		if p.Shown == "" {
			continue
		}
		l := line{text: s.Vault.Hide(p.Shown), row: around(page.Observation, p, observe.Row)}
		add := func(worth int, applies bool) {
			if applies {
				l.worth += worth
			}
		}
		add(worthNeedle, slices.ContainsFunc(needles, func(n string) bool { return strings.Contains(match.Fold(p.Shown), match.Fold(n)) }))
		add(worthNew, !old[p.Shown])
		add(worthDialog, around(page.Observation, p, observe.Modal) >= 0)
		add(worthHeading, p.Heading > 0)
		add(worthLink, links[p.Shown])
		add(worthMenu, around(page.Observation, p, observe.Nav) >= 0)
		ranker.Add(p.Shown)
		v = append(v, l)
	}
	best := match.Best(ranker.Scores())
	for _, i := range best[:min(len(best), 3)] {
		v[i].worth += worthGoal
	}
	v.joinRows()
	// A secret that spans passages is found only in the whole.
	if whole := s.Vault.Hide(page.ViewText()); whole != v.join("\n") {
		return Plain(whole)
	}
	return v
}

// Plain returns a view of text whose lines have no order of worth.
func Plain(text string) View { return View{{text: text}} }

// Elsewhere returns a few off-screen passages that match the goal or a check.
func (s Scene) Elsewhere() []string {
	const most = 3
	needles := s.needles()
	if s.Goal == "" && needles == nil {
		return nil
	}
	return s.Page.Elsewhere(s.Goal, needles, most, s.Vault.Hide)
}

// Fields describes the fields whose content tells most about how the run went.
func (s Scene) Fields() (described []string) {
	const most = 8
	list := changedFields(s.First, s.Page.Observation)
	for i := range s.Page.Controls {
		c := &s.Page.Controls[i]
		invalid := slices.ContainsFunc(c.States, func(state string) bool { return strings.HasPrefix(state, "invalid") })
		if len(list) < most && c.InView && (c.Value != "" || isChecked(c) || invalid) && !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	for _, c := range list[:min(len(list), most)] {
		described = append(described, s.Vault.Describe(c))
	}
	return described
}

// needles returns the texts that the checks look for.
func (s Scene) needles() (needles []string) {
	for _, c := range s.Checks {
		if catalog.CheckOf(c.Kind()).Words {
			needles = append(needles, s.Vault.Reveal(c.Value()))
		}
	}
	return needles
}

// around returns the innermost group of a kind around a passage, or -1.
func around(obs *observe.Observation, p *observe.Passage, kind observe.GroupKind) int {
	// A parent comes before its children, so the walk ends on any surface's tree.
	for g, below := p.Group, len(obs.Groups); g >= 0 && g < below; g, below = obs.Groups[g].Parent, g {
		if obs.Groups[g].Kind == kind {
			return g
		}
	}
	return -1
}

// joinRows gives the cells of a row the worth of its best, as one alone misleads.
// A row of very many lines is a page laid out as a table.
func (v View) joinRows() {
	const longestRow = 12
	var end int
	for start := 0; start < len(v); start = end {
		best := v[start].worth
		for end = start + 1; end < len(v) && v[start].row >= 0 && v[end].row == v[start].row; end++ {
			best = max(best, v[end].worth)
		}
		for i := start; i < end && end-start <= longestRow; i++ {
			v[i].worth = best
		}
	}
}

func (v View) join(separator string) string {
	texts := make([]string, len(v))
	for i, l := range v {
		texts[i] = l.text
	}
	return strings.Join(texts, separator)
}

// Excerpt returns the worthiest lines that fit in limit bytes, in reading order.
// An ellipsis ends each line after which something was left out.
func (v View) Excerpt(limit int, separator string) string {
	if whole := v.join(separator); len(whole) <= limit {
		return whole
	}
	const gap, shortestCut = " …", 40
	order := make([]int, len(v))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(v[b].worth, v[a].worth) })

	// One long paragraph must not crowd out the rest, so it gets the leftovers last.
	sizes, left := make([]int, len(v)), limit
	for _, i := range order {
		size := min(len(v[i].text), max(limit/3, 120), left-len(gap+separator))
		if size < min(len(v[i].text), shortestCut) {
			break
		}
		sizes[i], left = size, left-size-len(gap+separator)
	}
	for _, i := range order {
		if sizes[i] > 0 {
			more := min(len(v[i].text)-sizes[i], left)
			sizes[i], left = sizes[i]+more, left-more
		}
	}
	var kept View
	for i, size := range sizes {
		switch text := v[i].text; {
		case size == 0:
		case size == len(text) && i+1 < len(v) && sizes[i+1] == 0:
			kept = append(kept, line{text: text + gap})
		default:
			kept = append(kept, line{text: textkit.Cut(text, size)})
		}
	}
	return kept.join(separator)
}
