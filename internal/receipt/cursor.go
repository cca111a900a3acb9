package receipt

import (
	"math"
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Witness is a surface that keeps what its pages did.
type Witness interface {
	Effects(afterID int) (effects []observe.Effect, lastID int)
}

// Newest returns the id of the last effect so far.
func Newest(w Witness) int {
	_, lastID := w.Effects(math.MaxInt)
	return lastID
}

// Cursor knows which effects a session's results have told of. The zero value knows of none.
type Cursor struct {
	told int
	// open holds the writes that were told of before their replies came.
	open []int
}

// News returns what happened while no step was watching, up to the effect with an id: errors
// and reloads of the page as it then was, and the ends of writes. All since then counts as told.
func (c *Cursor) News(w Witness, untilID int, hide func(string) string) []string {
	from := c.told
	if len(c.open) > 0 {
		from = c.open[0] - 1
	}
	effects, lastID := w.Effects(from)
	var news []observe.Effect
	var open []int
	for _, e := range effects {
		awaited, unwatched := slices.Contains(c.open, e.ID), e.ID > c.told && e.ID <= untilID
		if e.Kind == observe.Load {
			news = slices.DeleteFunc(news, func(earlier observe.Effect) bool { return !earlier.Write })
		}
		switch {
		case e.Write && e.Own && e.Open:
			open = append(open, e.ID)
		case awaited || unwatched:
			news = append(news, e)
		}
	}
	c.told, c.open = lastID, open
	facts := Facts(news, hide)
	if slices.ContainsFunc(news, func(e observe.Effect) bool { return e.Kind == observe.Reload }) {
		facts = slices.Insert(facts, 0, Reloaded)
	}
	return facts
}

// Reloaded tells of a reload that no step asked for.
const Reloaded = "the page reloaded, which may have emptied its fields"
