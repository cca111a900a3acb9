// Package evidence says what a page shows, and what has changed on it.
package evidence

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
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

// What a line is worth to this run, beyond its place on the page.
const (
	worthNeedle = 16 // a check looks for it
	worthNew    = 4  // the run brought it up, or changed a field in it
	worthGoal   = 2  // it is among the few in view that best match the goal
	worthField  = 4  // it has one of the few fields that do, in view or not
)

// View returns the page's outline, redacted and ready to be cut.
func (s Scene) View() *outline.Excerpt {
	page := s.Page.Outline()
	old := map[string]bool{}
	for i := range s.First.Passages {
		if shown := s.First.Passages[i].Shown; shown != "" {
			old[shown] = true
		}
	}
	changed := changedFields(s.First, s.Page.Observation)
	isNew := func(span observe.Span) bool {
		if span.Kind == observe.ControlStart {
			c := &page.Controls[span.Index]
			return c.Focused && c.Can.Has(observe.Type) || isInvalid(c) || slices.Contains(changed, c)
		}
		return span.Kind == observe.Words && span.InView && !old[page.Passages[span.Index].Shown]
	}
	worth := make([]int, len(page.Lines))
	needles, ranker := s.needles(), match.NewRanker(s.Goal)
	var inView []int
	for i, line := range page.Lines {
		if slices.ContainsFunc(page.Spans[line.From:line.To], isNew) {
			worth[i] += worthNew
		}
		if !line.InView {
			continue
		}
		words := page.Words(line.Range)
		if slices.ContainsFunc(needles, func(n string) bool { return strings.Contains(match.Fold(words), match.Fold(n)) }) {
			worth[i] += worthNeedle
		}
		ranker.Add(words)
		inView = append(inView, i)
	}
	for _, n := range few(ranker) {
		worth[inView[n]] += worthGoal
	}
	for _, line := range s.fieldsOfGoal(page) {
		worth[line] += worthField
	}
	return page.Writer(s.Vault.Hide).Excerpt(worth)
}

// few returns the entries that match best.
func few(ranker *match.Ranker) []int {
	best := match.Best(ranker.Scores())
	return best[:min(len(best), 3)]
}

// fieldsOfGoal returns the lines of the fields that the goal seems to be about, by their names and values.
func (s Scene) fieldsOfGoal(page *outline.Page) (lines []int) {
	ranker := match.NewRanker(s.Goal)
	var spans []int
	for i, span := range page.Spans {
		if span.Kind != observe.ControlStart {
			continue
		}
		if c := &page.Controls[span.Index]; c.Can.Has(observe.Type|observe.Select) || c.Role == "checkbox" {
			s.Page.AddControl(ranker, c)
			ranker.AddContext(textkit.Cut(c.Value, 200))
			spans = append(spans, i)
		}
	}
	for _, n := range few(ranker) {
		lines = append(lines, page.LineAt(spans[n]))
	}
	return lines
}

func isInvalid(c *observe.Control) bool {
	return slices.ContainsFunc(c.States, func(state string) bool { return strings.HasPrefix(state, "invalid") })
}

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
		if len(list) < most && c.InView && (c.Value != "" || isChecked(c) || isInvalid(c)) && !slices.Contains(list, c) {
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
