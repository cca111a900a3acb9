package observe

import (
	"regexp"
	"slices"
)

// loadingWords matches a passage that only says that the content is yet to come.
var loadingWords = regexp.MustCompile(`(?i)^\W*(loading|please wait|one moment|redirecting|fetching)(\b.{0,40}(…|\.\.\.)|\.?)$`)

// Unready returns "blank" or "still loading" for a page that shows no content yet, and otherwise "".
func (o *Observation) Unready() string {
	isPicture := func(s Span) bool { return s.Kind == Picture }
	switch {
	case o.Dialog != nil || o.Fault != "":
		return ""
	case o.Busy || slices.ContainsFunc(o.Passages, o.saysLoading):
		return "still loading"
	case len(o.Passages) == 0 && len(o.Controls) == 0 && !slices.ContainsFunc(o.Spans, isPicture):
		return "blank"
	}
	return ""
}

// saysLoading leaves out a bare word among other content, which may be a link or a state.
func (o *Observation) saysLoading(p Passage) bool {
	const fewPassages = 5
	if p.Shown == "" {
		return false
	}
	found := loadingWords.FindStringSubmatch(p.Text)
	return found != nil && !o.sharesRow(p) && (found[3] != "" || len(o.Passages) <= fewPassages && len(o.Controls) == 0)
}

// sharesRow reports whether a passage is one of several in a table's row.
func (o *Observation) sharesRow(p Passage) bool {
	for g := p.Group; g > 0 && g < len(o.Groups); g = o.Groups[g].Parent {
		if group := &o.Groups[g]; group.Kind == Row {
			return group.To-group.From > 1
		}
	}
	return false
}
