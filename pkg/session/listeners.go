package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/sourcemaps"
)

// describeListeners names the handlers of the chosen element, and where each was written.
func (a *act) describeListeners(ctx context.Context) string {
	ctx, done := a.tab.bound(ctx, rulesTimeout)
	defer done()
	var found page.Listeners
	node, err := a.chosenNode(ctx)
	if err == nil {
		found, err = a.doc.Listeners(ctx, node)
	}
	if err != nil {
		return "its listeners could not be read"
	}
	if len(found.Handlers) == 0 {
		return "no listeners below the body"
	}
	var places []sourcemaps.Place
	for _, h := range found.Handlers {
		places = append(places, h.Place)
	}
	var parts []string
	for i, place := range a.tab.originals(ctx, a.doc.Target, places) {
		h := found.Handlers[i]
		part := h.Type
		if h.On != "" {
			part += " on " + h.On
		}
		// A function that is written in place is named after its property.
		if h.Name != h.Type && h.Name != "" {
			part += " " + h.Name + "()"
		}
		if place.File != "" && place.File != h.Place.File {
			part += " " + shortPlace(place)
		}
		parts = append(parts, a.tab.cleanLine(part, 160))
	}
	if found.More > 0 {
		parts = append(parts, fmt.Sprintf("%d more", found.More))
	}
	return "listeners: " + strings.Join(slices.Compact(parts), "; ")
}
