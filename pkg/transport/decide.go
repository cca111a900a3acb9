package transport

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// decide is jev_decide. It uses no session, and so waits for none.
func (s *toolServer) decide(ctx context.Context, c *call, in decideInput) (*mcp.CallToolResult, error) {
	c.placed()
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
	return render.Decision(s.form(ctx, c), choosers.Decide(ctx, set.Chooser, in.Request)), nil
}
