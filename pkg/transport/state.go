package transport

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// state is jev_state. Without find or read it does not ask the page.
func (s *toolServer) state(ctx context.Context, c *call, in stateInput) (*mcp.CallToolResult, error) {
	out := render.Reading{Find: strings.TrimSpace(in.Find), Offset: in.Offset}
	reads := in.Read || in.Offset > 0
	if out.Find == "" && !reads {
		return s.bareState(ctx, c, in.Session)
	}
	ctx, err := s.drive(ctx, c, in.Session, "")
	if err != nil {
		return nil, err
	}
	b := c.session.Browser()
	if b == nil {
		return nil, s.noBrowser(c)
	}
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	page, err := b.Observe(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	out.Page, out.Dialog, out.Now = page, page.Dialog, render.StateOf(b)
	out.Notes = c.remarks(slices.Concat(page.Events, page.Notes))
	if page.Blocked != "" {
		out.Notes = append(out.Notes, "Blocked a navigation to "+page.Blocked)
	}
	if reads {
		out.Markdown = c.markdown(*page)
	}
	return out.Render(s.sessions.Redactor)
}

func (s *toolServer) bareState(ctx context.Context, c *call, name string) (*mcp.CallToolResult, error) {
	if err := s.peek(ctx, c, name); err != nil {
		return nil, err
	}
	b := c.session.Browser()
	out := render.Reading{Now: render.StateOf(b), Lost: b != nil, Notes: c.notes, Sessions: s.namedSessions()}
	if out.Now.Active {
		out.Dialog = b.State().Dialog
	} else {
		settings, _, _ := s.load() // With an error come the defaults.
		out.Now.Viewport = settings.Viewport
	}
	return out.Render(s.sessions.Redactor)
}

// markdown renders a page, once for as long as it stays the same.
func (c *call) markdown(page observe.Observation) *string {
	page.Events, page.Blocked = nil, ""
	last := c.session.LastRead
	if last == nil || !reflect.DeepEqual(last.Page, page) {
		last = &app.Rendering{Page: page, Text: render.Markdown(&page)}
		c.session.LastRead = last
	}
	return &last.Text
}
