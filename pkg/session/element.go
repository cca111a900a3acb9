package session

import (
	"context"

	"github.com/jev-mcp/jev-mcp/internal/match"
)

// chooseElement starts an action on any element, and makes that the subject of the page's scripts.
// It returns the index of the element's frame among the session's parts.
func (a *act) chooseElement(ctx context.Context) (int, error) {
	selector, isHidden := match.Selector(a.Target)
	if isHidden {
		if err := a.armPage(ctx); err != nil {
			return 0, err
		}
		r, err := a.tab.call(ctx, a.doc, "chooseHidden", selector, deref(a.Index))
		return 0, verdict(r, err)
	}
	phrase := a.Phrase
	selector, isSelector := match.Selector(phrase)
	if isSelector {
		phrase, a.Phrase = "", ""
	} else {
		selector = ""
	}
	_, at, err := a.onTarget(ctx, a.Target, "choose", phrase, selector)
	return at, err
}
