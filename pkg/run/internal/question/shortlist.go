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

// prioritise orders the candidates that have a claim to one of so many places.
// The first essential of them match the goal or are in view.
func (s *Scene) prioritise(all []Candidate, pinned []Choice, places int) (order []int, essential int) {
	scores := s.score(all)
	best := match.Best(scores)
	// From the viewport on, and then what is above it.
	start := max(slices.IndexFunc(all, func(c Candidate) bool { return c.Control != nil && c.Control.InView }), 0)
	onward := make([]int, len(all))
	for n := range onward {
		onward[n] = (start + n) % len(all)
	}

	taken := make([]bool, len(all))
	perSelect, fromSelect := min(max(places/5, 3), 12), map[string]int{}
	take := func(from []int, most int, wanted func(i int, c *observe.Control) bool) {
		for _, i := range from {
			if most == 0 || len(order) == places {
				return
			}
			c := all[i]
			if taken[i] || c.Op == Select && fromSelect[c.Target] >= perSelect || !wanted(i, c.Control) {
				continue
			}
			if c.Op == Select {
				fromSelect[c.Target]++
			}
			taken[i], order, most = true, append(order, i), most-1
		}
	}
	anything := func(int, *observe.Control) bool { return true }
	take(onward, len(pinned), func(i int, _ *observe.Control) bool { return slices.Contains(pinned, all[i].Choice) })
	// Words alone mislead, so matches never take every place.
	take(best, min(max(places*3/5, 1), 40), func(i int, _ *observe.Control) bool { return scores[i] >= 0.15*scores[best[0]] })
	take(onward, min(places/6, 6), func(_ int, c *observe.Control) bool { return c == nil })
	take(onward, places, func(_ int, c *observe.Control) bool { return c != nil && c.InView && c.Href == "" && c.Context == "" })
	take(onward, places, func(_ int, c *observe.Control) bool { return c != nil && c.InView && !s.Page.InNavigation(c) })
	take(onward, places, func(_ int, c *observe.Control) bool { return c != nil && c.InView })
	// The rest of a form is more likely to matter than the rest of a list.
	take(onward, 20, func(_ int, c *observe.Control) bool { return c != nil && c.Href == "" && c.Context == "" })
	essential = len(order)
	take(best, places, anything)
	take(onward, places, anything)
	perSelect = places
	take(best, places, anything)
	take(onward, places, anything)
	return order, essential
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
			ranker.Add("")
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
