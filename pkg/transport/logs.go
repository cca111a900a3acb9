package transport

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

const defaultLogLimit = 200

// logs is jev_logs. A caller that gave afterId pages forward, and any other gets the newest.
func (s *toolServer) logs(ctx context.Context, c *call, in logsInput) (*mcp.CallToolResult, error) {
	if err := s.peek(ctx, c, in.Session); err != nil {
		return nil, err
	}
	b := c.session.Browser()
	if b == nil {
		return nil, s.noBrowser(c)
	}
	out := render.Logs{Limit: *cmp.Or(in.Limit, new(defaultLogLimit)), Forward: in.AfterID != nil, LastID: *cmp.Or(in.AfterID, new(0))}
	out.Entries, out.Total = b.Logs(out.LastID)
	dropped, before := 0, 0
	for _, e := range out.Entries {
		if e.ID > out.LastID+1 {
			dropped, before = dropped+e.ID-out.LastID-1, e.ID
		}
		out.LastID = e.ID
	}
	if dropped > 0 {
		c.note(fmt.Sprintf("%d entries before #%d are no longer kept", dropped, before))
	}
	out.Entries = slices.DeleteFunc(out.Entries, func(e session.LogEntry) bool { return in.Level != "" && e.Level != in.Level })
	out.Notes = c.notes
	return out.Render(s.form(ctx, c)), nil
}
