package transport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// state is jev_state. Without find or read it does not ask the page.
func (s *toolServer) state(ctx context.Context, c *call, in stateInput) (*mcp.CallToolResult, error) {
	out := render.Reading{Find: strings.TrimSpace(in.Find), Offset: in.Offset}
	target := strings.TrimSpace(in.Target)
	reads := in.Read || in.Offset > 0 || target != ""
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
	var selectors []string
	if selector, isSelector := match.Selector(target); isSelector {
		selectors = []string{selector}
	}
	page, err := b.ObserveMatching(ctx, selectors...)
	if errors.Is(err, action.ErrRefused) && selectors != nil {
		return nil, fmt.Errorf("target: %q is not a valid CSS selector", selectors[0])
	} else if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	out.Page, out.Dialog, out.Now = page, page.Dialog, render.StateOf(b)
	c.effectsBefore = receipt.Newest(b) // No step has watched during this call either.
	out.Notes = c.remarks(slices.Concat(page.Events, page.Notes)).Notes
	if page.Blocked != "" {
		out.Notes = append(out.Notes, "Blocked a navigation to "+page.Blocked)
	}
	if reads {
		matched := match.New(page)
		out.Outline = matched.Outline()
		out.Document, err = s.document(c, matched, target)
	}
	if err != nil {
		return nil, err
	}
	return out.Render(s.form(ctx, c))
}

func (s *toolServer) bareState(ctx context.Context, c *call, name string) (*mcp.CallToolResult, error) {
	if err := s.peek(ctx, c, name); err != nil {
		return nil, err
	}
	b := c.session.Browser()
	out := render.Reading{Now: render.StateOf(b), Lost: b != nil, Notes: c.notes, Sessions: s.namedSessions()}
	if files := c.session.LastFiles.Load(); files != nil {
		out.Files = render.Files{TracePath: unlessPruned(files.TracePath), PlanPath: unlessPruned(files.PlanPath), ArtifactPath: unlessPruned(files.ArtifactPath)}
	}
	if out.Now.Active {
		out.Dialog = b.State().Dialog
	} else {
		settings, _, _ := s.load() // With an error come the defaults.
		out.Now.Viewport = settings.Viewport
	}
	return out.Render(s.form(ctx, c))
}

func unlessPruned(path string) string {
	if isPruned(path) {
		return ""
	}
	return path
}

// document returns the outline of a page or of a target on it.
func (s *toolServer) document(c *call, matched *match.Page, target string) (*outline.Document, error) {
	redactor := s.sessions.Redactor
	ranges := []outline.Range{matched.Outline().All()}
	if target != "" && matched.Dialog == nil {
		ranges = match.Extents(matched.Regions(target, ""))
	}
	if len(ranges) == 0 {
		return nil, fmt.Errorf("target: nothing visible matches %q. %s", target, matched.ReadingHint(redactor.String))
	}
	return new(c.session.LastRead.Document(matched.Outline(), ranges, redactor)), nil
}
