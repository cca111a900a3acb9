package transport

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// stream is jev_stream.
func (s *toolServer) stream(ctx context.Context, c *call, in streamInput) (*mcp.CallToolResult, error) {
	if err := s.peek(ctx, c, in.Session); err != nil {
		return nil, err
	}
	if c.session.Browser() == nil {
		return nil, s.noBrowser(c)
	}
	view := &c.session.View
	switch in.Action {
	case "start":
		if in.IntervalMS != nil {
			view.SetInterval(*in.IntervalMS)
		}
		if err := view.Start(); err != nil {
			return nil, err
		}
	case "stop":
		view.Stop()
	}
	return render.Stream(s.form(ctx, c), view.URL(), c.notes), nil
}
