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
	if n := len(out.Entries); n > 0 {
		if dropped := out.Entries[0].ID - 1 - out.LastID; dropped > 0 {
			c.note(fmt.Sprintf("The %d entries before #%d are no longer kept", dropped, out.Entries[0].ID))
		}
		out.LastID = out.Entries[n-1].ID
	}
	out.Entries = slices.DeleteFunc(out.Entries, func(e session.LogEntry) bool { return in.Level != "" && e.Level != in.Level })
	out.Notes = c.notes
	return out.Render(s.form(ctx, c)), nil
}
