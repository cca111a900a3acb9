package receipt

import (
	"math"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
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
// and reloads of the page as it then was, and the ends of writes. It also sums up all the errors
// since the last result. All effects so far then count as told.
func (c *Cursor) News(w Witness, untilID int, hide func(string) string) (facts []string, summary string) {
	from := c.told
	if len(c.open) > 0 {
		from = c.open[0] - 1
	}
	effects, lastID := w.Effects(from)
	var news, errors []observe.Effect
	var open []int
	for _, e := range effects {
		awaited, unwatched := slices.Contains(c.open, e.ID), e.ID > c.told && e.ID <= untilID
		if e.Kind == observe.Load {
			news, errors = slices.DeleteFunc(news, endsWithPage), slices.DeleteFunc(errors, endsWithPage)
		}
		if e.IsError() && (awaited || e.ID > c.told) {
			errors = append(errors, e)
		}
		switch {
		case e.Write && e.Own && e.Open && e.Status == 0:
			open = append(open, e.ID)
		case awaited || unwatched && !e.Aside:
			news = append(news, e)
		}
	}
	c.told, c.open = lastID, open
	facts = Facts(news, hide)
	if slices.ContainsFunc(news, func(e observe.Effect) bool { return e.Kind == observe.Reload }) {
		facts = slices.Insert(facts, 0, Reloaded)
	}
	return facts, sumUp(errors, hide)
}

// endsWithPage reports whether an effect is no longer of interest once another page has loaded.
func endsWithPage(e observe.Effect) bool { return !e.Write && !e.Page }

// sumUp counts some errors and quotes the first of each kind, which is usually the cause of the rest.
func sumUp(errors []observe.Effect, hide func(string) string) string {
	var counts, firsts []string
	for _, noun := range []string{"console error", "failed request"} {
		ofKind := slices.DeleteFunc(slices.Clone(errors), func(e observe.Effect) bool { return e.Failed != (noun == "failed request") })
		if len(ofKind) > 0 {
			counts = append(counts, textkit.Count(len(ofKind), noun))
			firsts = append(firsts, textkit.Line(hide(Error(ofKind[0], ofKind[0].URL)), 130))
		}
	}
	if counts == nil {
		return ""
	}
	return "New in jev_logs: " + strings.Join(counts, ", ") + ". First: " + strings.Join(firsts, "; ")
}

// Reloaded tells of a reload that no step asked for.
const Reloaded = "the page reloaded, which may have emptied its fields"
