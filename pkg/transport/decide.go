package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
)

// decide is jev_decide.
func (s *toolServer) decide(ctx context.Context, c *call, in choosers.Request) (*mcp.CallToolResult, error) {
	if err := errors.Join(choosers.CheckOptions("options", in.Options), s.configure(c)); err != nil {
		return nil, err
	}
	set, err := s.choosers.ForPolicy(c.settings)
	if err != nil {
		return nil, err
	}
	if set.Chooser == nil {
		return nil, errors.New("jev_decide needs a chooser of the server's own; set policy to typesafe, openai or keyword")
	}
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	res := choosers.Decide(ctx, set.Chooser, in)
	odds := res.Probabilities
	likeliest := slices.SortedFunc(maps.Keys(odds), func(a, b string) int { return cmp.Or(cmp.Compare(odds[b], odds[a]), cmp.Compare(a, b)) })
	return fit(s.redactor, resultLimit, 0, len(likeliest), func(r room) reply {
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
	}).result(), nil
}
