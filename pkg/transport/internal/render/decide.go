package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
)

// Decision returns jev_decide's result, with as many of the likeliest probabilities as fit.
func Decision(form Form, res choosers.Decision) *mcp.CallToolResult {
	odds := res.Probabilities
	likeliest := slices.SortedFunc(maps.Keys(odds), func(a, b string) int { return cmp.Or(cmp.Compare(odds[b], odds[a]), cmp.Compare(a, b)) })
	return form.result(form.fit(resultLimit, 0, len(likeliest), func(r room) reply {
		data := res
		data.Error, data.Reason = r.line(res.Error, 500), r.line(res.Reason, 500)
		if res.Label != nil {
			data.Label = new(r.text(*res.Label, 1000))
		}
		data.Probabilities = map[string]float64{}
		for _, id := range likeliest[:r.items] {
			data.Probabilities[id] = odds[id]
		}
		text, _ := json.Marshal(data) // It holds only plain values.
		return reply{data: data, text: string(text)}
	}))
}
