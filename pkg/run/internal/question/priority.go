package question

import (
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// queue hands out the places of one question.
type queue struct {
	all    []Candidate
	page   *outline.Page
	places int
	order  []int
	taken  []bool
	// alike is the most places that the candidates of one kind may have, and perSelect the options of one select.
	alike, perSelect int
	had              map[kind]int
}

// kind is shared by the options of one select, by controls of one name, and by those of one column.
type kind struct {
	op, name      string
	table, column int
}

func (q *queue) kindOf(c Candidate) (k kind, hasKind bool) {
	if c.Control == nil {
		return kind{}, false
	}
	if c.Op == Select || c.Control.Context != "" {
		return kind{op: c.Op, name: c.Control.Name}, true
	}
	table, column, inTable := q.page.Column(c.Control.Group)
	return kind{op: c.Op, table: table, column: column}, inTable && c.Control.Href != ""
}

// take gives places to up to most of the candidates that are wanted.
func (q *queue) take(from []int, most int, wanted func(Candidate) bool) {
	for _, i := range from {
		if most == 0 || len(q.order) == q.places {
			return
		}
		if q.taken[i] || !wanted(q.all[i]) {
			continue
		}
		k, hasKind := q.kindOf(q.all[i])
		limit := q.alike
		if k.op == Select {
			limit = q.perSelect
		}
		if hasKind && q.had[k] >= limit {
			continue
		}
		q.had[k]++
		q.taken[i], q.order, most = true, append(q.order, i), most-1
	}
}

func anything(Candidate) bool { return true }
func once(c Candidate) bool   { return !c.repeat }

// where wants the first option of each control that passes a test.
func where(test func(c *observe.Control) bool) func(Candidate) bool {
	return func(c Candidate) bool { return c.Control != nil && !c.repeat && test(c.Control) }
}

// fieldWhere wants typing into each field that passes a test.
func fieldWhere(test func(c *observe.Control) bool) func(Candidate) bool {
	return func(c Candidate) bool { return c.Op == Type && test(c.Control) }
}

// isPager reports whether a name is that of a control that leads to more of a list.
func isPager(name string) bool {
	first, rest, _ := strings.Cut(name, " ")
	switch strings.ToLower(first) {
	case "next", "older", "›", "»", ">":
		return true
	case "show", "load", "view":
		return strings.EqualFold(rest, "more") || strings.EqualFold(rest, "all")
	}
	return len(name) == 1 && name >= "1" && name <= "9"
}

// prioritise orders the candidates that have a claim to one of so many places.
// The first essential of them are what a person would reach for, match the goal or are in view.
func (s *Scene) prioritise(all []Candidate, pinned []Choice, places int) (order []int, essential int) {
	scores := s.score(all)
	best := match.Best(scores)
	// Words alone mislead, so weak matches wait, and matches never take every place.
	good := best
	if weak := slices.IndexFunc(best, func(i int) bool { return scores[i] < 0.15*scores[best[0]] }); weak >= 0 {
		good = best[:weak]
	}
	onward := from(all, func(c Candidate) bool { return c.Control != nil && c.Control.InView })
	following := from(all, func(c Candidate) bool { return c.Target == s.Last.Target })
	likeliest := slices.Concat(best, onward)

	page, added, form := s.Page.Outline(), s.broughtUp(), s.formAtHand()
	inTable := func(c *observe.Control) bool {
		_, _, in := page.Column(c.Group)
		return in
	}
	inContent := func(c *observe.Control) bool { return c.InView && !page.InMenu(c.Group) }
	isTool := func(c *observe.Control) bool {
		return c.Href == "" && c.Role != "text" && !page.InMenu(c.Group) && !inTable(c)
	}
	isNew := func(c *observe.Control) bool { return added[c.ID] || page.InPopup(c.Group) && c.InView }
	isTopMenu := func(c *observe.Control) bool { return c.InView && page.InMenu(c.Group) && page.Depth(c.Group) < 2 }

	q := queue{all: all, page: page, places: places, taken: make([]bool, len(all)), alike: places, perSelect: places, had: map[kind]int{}}
	q.take(onward, len(pinned), func(c Candidate) bool { return slices.Contains(pinned, c.Choice) })
	q.alike = min(max(places/8, 3), 12)
	q.perSelect = q.alike

	// What a person would reach for next.
	q.take(onward, 4, func(c Candidate) bool {
		return (c.Op == Type || c.Op == Enter) && (c.Control.Focused || s.Last.typedInto(c.Control))
	})
	q.take(good, 1, once)
	q.take(likeliest, max(places/8, 1), where(func(c *observe.Control) bool { return c.Submits && c.Form == form }))
	q.take(likeliest, max(places/8, 1), fieldWhere(isNew))
	q.take(likeliest, places/3, where(isNew))
	if s.Page.Control(s.Last.Target) != nil {
		q.take(following, places/12, func(c Candidate) bool {
			return c.Op == Type && c.Target != s.Last.Target && !page.InMenu(c.Control.Group)
		})
	}

	// What the goal names, and the ways to see more.
	q.take(good, min(places/3, 40), once)
	q.take(onward, 2, func(c Candidate) bool { return c.Op == Escape || c.Op == Back })
	q.take(likeliest, max(places/12, 1), where(func(c *observe.Control) bool { return c.Submits && !page.InMenu(c.Group) }))
	q.take(onward, min(places/8, 6), func(c Candidate) bool { return c.Kind() == action.Scroll })
	q.take(onward, min(places/8, 6), where(func(c *observe.Control) bool { return !inTable(c) && isPager(c.Name) }))

	// What is in view. A job mostly begins in the menu, and goes on in the content.
	q.take(onward, max(places/12, 1), fieldWhere(func(c *observe.Control) bool { return isTool(c) && c.InView }))
	if s.Last.Kind == "" && s.Stuck == nil {
		q.take(onward, places/2, where(isTopMenu))
	}
	q.take(onward, places/3, func(c Candidate) bool { return c.Op != Select && where(isTool)(c) && c.Control.InView })
	q.take(onward, places/5, where(func(c *observe.Control) bool { return inContent(c) && c.Href != "" && !inTable(c) }))
	q.take(good, min(places/6, 20), once)
	q.take(onward, places, func(c Candidate) bool { return c.Op != Select && where(isTool)(c) && c.Control.InView })
	q.take(good, places/10, anything)
	q.take(onward, places, where(inContent))
	q.take(onward, places, where(func(c *observe.Control) bool { return c.InView }))
	// The rest of a form is more likely to matter than the rest of a list.
	q.take(onward, 20, where(isTool))
	q.alike = places
	q.take(good, min(places/6, 20), once)
	q.take(onward, places, where(inContent))
	essential = len(q.order)
	q.take(likeliest, places, once)
	q.perSelect = places
	q.take(likeliest, places, once)
	q.take(likeliest, places, anything)
	return q.order, essential
}

// from returns the indexes of all candidates, from the first that passes a test on, and then those before it.
func from(all []Candidate, first func(Candidate) bool) []int {
	start := max(slices.IndexFunc(all, first), 0)
	order := make([]int, len(all))
	for n := range order {
		order[n] = (start + n) % len(all)
	}
	return order
}

// formAtHand returns the form that was last acted on or has the focus, or nil.
func (s *Scene) formAtHand() (form *observe.Form) {
	for i := range s.Page.Controls {
		c := &s.Page.Controls[i]
		if c.Form != nil && (c.ID == s.Last.Target || c.Focused && form == nil) {
			form = c.Form
		}
	}
	return form
}

// score rates each candidate against the goal, or the step that is in trouble.
func (s *Scene) score(all []Candidate) []float64 {
	query := s.goal()
	if step := s.Stuck; step != nil {
		query = s.Vault.Reveal(step.Target + " " + step.Within + " " + step.To)
		if step.Type == action.Select && step.Text != nil {
			caption, _ := s.Vault.Fill(*step.Text)
			query += " " + caption
		}
	}
	// A select's options are wanted by their captions, which the values may hold.
	ranker := match.NewRanker(query + " " + strings.Join(slices.Sorted(maps.Values(s.Vault.Public())), " "))
	var selects []*observe.Control
	for _, c := range all {
		switch {
		case c.Control == nil:
			ranker.Add(c.words)
		case c.Op == Select:
			ranker.Add(c.Control.Options[c.Index].Caption)
			ranker.AddContext(c.Control.Options[c.Index].Group)
			ranker.AddContext(c.Control.Name)
			ranker.AddContext(c.Control.Context)
			if c.Control.Value != "" && (selects == nil || selects[len(selects)-1] != c.Control) {
				selects = append(selects, c.Control)
			}
		default:
			s.Page.AddControl(ranker, c.Control)
		}
	}
	// An option is wanted only if it fits better than the one that is chosen.
	chosen := make(map[*observe.Control]int, len(selects))
	for i, c := range selects {
		chosen[c] = len(all) + i
		ranker.Add(c.Value)
		ranker.AddContext(c.Name)
		ranker.AddContext(c.Context)
	}
	scores := ranker.Scores()
	for i, c := range all {
		if at, isSelect := chosen[c.Control]; isSelect && scores[i] <= scores[at] {
			scores[i] /= 10
		}
	}
	return scores[:len(all)]
}
