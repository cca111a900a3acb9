package run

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
func (r *Run) shortlist(all []candidate, pinned []choice, space room) ([]candidate, []policy.Option) {
	options := map[int]policy.Option{}
	fill := func(order []int, essential int) (taken []int) {
		size := 0
		for n, i := range order[:min(len(order), space.options)] {
			if _, worded := options[i]; !worded {
				options[i] = r.option(all[i])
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
		order, essential := r.prioritise(all, pinned, space.options)
		if len(r.shown) > 0 {
			essential = len(order)
		}
		taken = fill(order, essential)
		slices.Sort(taken)
	}
	list, worded := make([]candidate, len(taken)), make([]policy.Option, len(taken))
	for n, i := range taken {
		list[n], worded[n] = all[i], options[i]
	}
	return list, worded
}

// prioritise orders the candidates that have a claim to one of so many places.
// The first essential of them match the goal or are in view.
func (r *Run) prioritise(all []candidate, pinned []choice, places int) (order []int, essential int) {
	scores := r.score(all)
	best := match.Best(scores)
	// From the viewport on, and then what is above it.
	start := max(slices.IndexFunc(all, func(c candidate) bool { return c.control != nil && c.control.InView }), 0)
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
			if taken[i] || c.op == opSelect && fromSelect[c.target] >= perSelect || !wanted(i, c.control) {
				continue
			}
			if c.op == opSelect {
				fromSelect[c.target]++
			}
			taken[i], order, most = true, append(order, i), most-1
		}
	}
	anything := func(int, *observe.Control) bool { return true }
	take(onward, len(pinned), func(i int, _ *observe.Control) bool { return slices.Contains(pinned, all[i].choice) })
	// Words alone mislead, so matches never take every place.
	take(best, min(max(places*3/5, 1), 40), func(i int, _ *observe.Control) bool { return scores[i] >= 0.15*scores[best[0]] })
	take(onward, min(places/6, 6), func(_ int, c *observe.Control) bool { return c == nil })
	take(onward, places, func(_ int, c *observe.Control) bool { return c != nil && c.InView && c.Href == "" && c.Context == "" })
	take(onward, places, func(_ int, c *observe.Control) bool { return c != nil && c.InView && !r.page.InNavigation(c) })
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
func (r *Run) score(all []candidate) []float64 {
	query := r.goal()
	if s := r.stuckStep(); s != nil {
		if query = r.vault.reveal(s.Target + " " + s.Within + " " + s.To); s.Type == action.Select && s.Text != nil {
			caption, _ := r.vault.fill(*s.Text)
			query += " " + caption
		}
	}
	// A select's options are wanted by their captions, which the values may hold.
	ranker := match.NewRanker(query + " " + strings.Join(slices.Sorted(maps.Values(r.vault.public())), " "))
	for _, c := range all {
		switch {
		case c.control == nil:
			ranker.Add("")
		case c.op == opSelect:
			ranker.Add(c.control.Options[c.option].Caption)
			ranker.AddContext(c.control.Options[c.option].Group)
			ranker.AddContext(c.control.Name)
			ranker.AddContext(c.control.Context)
		default:
			r.page.AddControl(ranker, c.control)
		}
	}
	return ranker.Scores()
}

// passOver makes the next question offer what this one did not.
func (r *Run) passOver(o *offer) {
	if r.shown == nil {
		r.shown = map[choice]bool{}
	}
	for _, c := range o.candidates {
		r.shown[c.choice] = true
	}
}

// rivalsAmong returns up to so many choices that do a step to one of the several
// things that it names. Ranking would miss those that it names by role.
func (s *step) rivalsAmong(all []candidate, most int) (list []choice) {
	rivals := map[string]bool{}
	for _, t := range s.trouble.rivals {
		rivals[t.ID] = true
	}
	for _, c := range all {
		if len(list) < most && c.control != nil && c.op != opSelect && kinds[c.op] == s.Type && rivals[c.target] {
			list = append(list, c.choice)
		}
	}
	return list
}
