package transport

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

var errStopped = errors.New("jev_stop was called")

// stop is jev_stop. It works even when the settings cannot be read.
func (s *toolServer) stop(ctx context.Context, c *call, in stopInput) (_ *mcp.CallToolResult, err error) {
	c.session, c.turn, err = s.sessions.Stop(in.Session, errStopped)
	c.placed()
	if err != nil {
		return nil, err
	}
	c.turn.Await()
	var out render.Stop
	if b := c.session.Shut(errStopped.Error()); b != nil {
		c.visit(ctx, true)
		out.OutputDir, out.Videos = c.session.Folder.Dir(), slices.DeleteFunc(b.Videos(), isPruned)
		out.VideoErr = b.VideoErr()
	}
	out.Sessions, out.Notes = s.sessions.Open(), c.notes
	return out.Render(s.form(ctx, c)), nil
}

func isPruned(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}
