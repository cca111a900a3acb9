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
	view := s.sessions.View
	// The view outlasts a browser, and must be possible to end without one.
	if c.session.Browser() == nil && view.URL(c.session.Name) == "" {
		return nil, s.noBrowser(c)
	}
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
	return render.Stream(s.form(ctx, c), view.URL(c.session.Name), c.notes), nil
}
