package question

import (
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// room is how much one question may offer.
type room struct {
	options int
	// bytes is the most that the options may take. Once what matches the goal and
	// what is in view have their places, a first batch is filled only to spareBytes.
	bytes, spareBytes int
}

// shortlist picks the candidates for one question, and returns them and their
// options in reading order.
func (s *Scene) shortlist(all []Candidate, pinned []Choice, space room) ([]Candidate, []policy.Option) {
	options := map[int]policy.Option{}
	fill := func(order []int, essential int) (taken []int) {
		size := 0
		for n, i := range order[:min(len(order), space.options)] {
			if _, worded := options[i]; !worded {
				options[i] = s.option(all[i])
			}
			size += wireSize(options[i])
			if n > 0 && (size > space.bytes || n >= essential && size > space.spareBytes) {
				break
			}
			taken = append(taken, i)
		}
		return taken
	}
	var taken []int
	if len(all) <= space.options {
		order := make([]int, len(all))
		for i := range order {
			order[i] = i
		}
		taken = fill(order, len(all))
	}
	if len(taken) < len(all) {
		order, essential := s.prioritise(all, pinned, space.options)
		if len(s.Passed) > 0 {
			essential = len(order)
		}
		taken = fill(order, essential)
		slices.Sort(taken)
	}
	list, worded := make([]Candidate, len(taken)), make([]policy.Option, len(taken))
	for n, i := range taken {
		list[n], worded[n] = all[i], options[i]
	}
	return list, worded
}

// queue hands out the places of one question.
type queue struct {
	all    []Candidate
	places int
	order  []int
	taken  []bool
	// alike is the most places that one select's options, or the controls of one name, may have.
	alike int
	had   map[string]int
}

// take gives places to up to most of the candidates that are wanted.
func (q *queue) take(from []int, most int, wanted func(Candidate) bool) {
	for _, i := range from {
		if most == 0 || len(q.order) == q.places {
			return
		}
		c := q.all[i]
		if q.taken[i] || !wanted(c) {
			continue
		}
		if c.Control != nil && (c.Op == Select || c.Control.Context != "") {
			kind := c.Op + c.Control.Name
			if q.had[kind] >= q.alike {
				continue
			}
			q.had[kind]++
		}
		q.taken[i], q.order, most = true, append(q.order, i), most-1
	}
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
	// From the viewport on, and then what is above it.
	start := max(slices.IndexFunc(all, func(c Candidate) bool { return c.Control != nil && c.Control.InView }), 0)
	onward := make([]int, len(all))
	for n := range onward {
		onward[n] = (start + n) % len(all)
	}
	likeliest := slices.Concat(best, onward)

	page, added, form := s.Page.Outline(), s.broughtUp(), s.formAtHand()
	where := func(test func(c *observe.Control) bool) func(Candidate) bool {
		return func(c Candidate) bool { return c.Control != nil && !c.repeat && test(c.Control) }
	}
	anything := func(Candidate) bool { return true }
	once := func(c Candidate) bool { return !c.repeat }
	isTool := func(c *observe.Control) bool {
		return c.Href == "" && c.Context == "" && c.Role != "text" && !page.InMenu(c.Group)
	}

	q := queue{all: all, places: places, taken: make([]bool, len(all)), alike: places, had: map[string]int{}}
	q.take(onward, len(pinned), func(c Candidate) bool { return slices.Contains(pinned, c.Choice) })
	q.alike = min(max(places/8, 3), 12)
	q.take(onward, 4, func(c Candidate) bool { return (c.Op == Type || c.Op == Enter) && s.isAtHand(c.Control) })
	q.take(good, 1, once)
	q.take(likeliest, max(places/6, 1), where(func(c *observe.Control) bool { return c.Submits && c.Form == form }))
	q.take(likeliest, places/3, where(func(c *observe.Control) bool { return added[c.ID] || page.InPopup(c.Group) && c.InView }))
	q.take(good, min(places/3, 40), once)
	q.take(onward, 2, func(c Candidate) bool { return c.Op == Escape || c.Op == Back })
	q.take(likeliest, max(places/8, 1), where(func(c *observe.Control) bool { return c.Submits && !page.InMenu(c.Group) }))
	q.take(onward, min(places/8, 6), func(c Candidate) bool { return c.Kind() == action.Scroll })
	q.take(onward, places, func(c Candidate) bool { return c.Op != Select && where(isTool)(c) && c.Control.InView })
	q.take(good, min(places/4, 20), once)
	q.take(good, places/10, anything)
	q.take(onward, places, where(func(c *observe.Control) bool { return c.InView && !page.InMenu(c.Group) }))
	q.take(onward, places, where(func(c *observe.Control) bool { return c.InView }))
	// The rest of a form is more likely to matter than the rest of a list.
	q.take(onward, 20, where(isTool))
	essential = len(q.order)
	q.take(likeliest, places, once)
	q.alike = places
	q.take(likeliest, places, once)
	q.take(likeliest, places, anything)
	return q.order, essential
}

// isAtHand reports whether a field has the focus, or was just typed into.
func (s *Scene) isAtHand(c *observe.Control) bool {
	return c.Focused || s.Last.Typed && c.ID == s.Last.Target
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
	for _, c := range all {
		switch {
		case c.Control == nil:
			ranker.Add(c.words)
		case c.Op == Select:
			ranker.Add(c.Control.Options[c.Index].Caption)
			ranker.AddContext(c.Control.Options[c.Index].Group)
			ranker.AddContext(c.Control.Name)
			ranker.AddContext(c.Control.Context)
		default:
			s.Page.AddControl(ranker, c.Control)
		}
	}
	return ranker.Scores()
}

// rivalsAmong returns up to so many choices that do a step to one of the several
// things that it names. Ranking would miss those that it names by role.
func (s *Stuck) rivalsAmong(all []Candidate, most int) (list []Choice) {
	rivals := map[string]bool{}
	for _, t := range s.Rivals {
		rivals[t.ID] = true
	}
	for _, c := range all {
		if len(list) < most && c.Control != nil && c.Op != Select && c.Kind() == s.Type && rivals[c.Target] {
			list = append(list, c.Choice)
		}
	}
	return list
}
