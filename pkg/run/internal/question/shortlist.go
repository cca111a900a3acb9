package question

import (
	"slices"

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
