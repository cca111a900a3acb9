package transport

import (
	"cmp"
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// actions is jev_actions.
func (s *toolServer) actions(ctx context.Context, c *call, in actionsInput) (*mcp.CallToolResult, error) {
	ctx, err := s.drive(ctx, c, in.Session, "")
	if err != nil {
		return nil, err
	}
	if c.session.Browser() == nil {
		if err := s.startForBatch(ctx, c, in.Actions); err != nil {
			return nil, err
		}
	}
	c.visit(ctx, true)
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	b := c.session.Browser()
	out := render.Actions{Asked: len(in.Actions)}
	var trace *app.Trace
	if j, _ := c.session.Stopped.Job().(*job); j != nil && j.run != nil {
		trace = j.trace
		out.BatchResult, err = j.run.Batch(ctx, in.Actions, c.pauseAt())
	} else {
		opts := c.session.RunOptions(c.settings)
		opts.SaveScreenshot = c.session.Folder.SaveScreenshot
		out.BatchResult, trace, err = c.session.Batch(ctx, in.Actions, opts, c.pauseAt())
	}
	if err != nil {
		return nil, err
	}
	out.Album = render.Album{Asked: out.Pictures, Final: render.FinalPicture(out.Pictures, len(out.Executed)), Wanted: c.seesImages(ctx, in.ImageInput)}
	out.AskedForFinal = in.IncludeScreenshot != nil && *in.IncludeScreenshot
	hasUse := c.settings.Results != config.ResultsText || out.Album.Wanted || c.settings.StepPictures
	out.TakesFinal = in.IncludeScreenshot == nil && hasUse || out.AskedForFinal
	if out.TakesFinal && out.Album.Final == "" {
		out.Album.Final = c.screenshot(ctx)
	}
	if out.TakesFinal || out.Album.Final != "" {
		files := *cmp.Or(c.session.LastFiles.Load(), &app.LastFiles{})
		files.ArtifactPath = out.Album.Final
		c.session.LastFiles.Store(&files)
	}
	if out.Album.Final != "" {
		c.session.RecordPicture(trace, out.Album.Final)
	}
	out.TracePath = trace.Path
	c.unsaved(trace.Err())
	out.Remarks, out.Now = c.remarks(out.Notes), render.StateOf(b)
	return out.Render(s.form(ctx, c)), nil
}

// startForBatch opens a browser, unless the batch needs a page that it does not
// open itself: it sends input first, or was meant for a browser that went away.
func (s *toolServer) startForBatch(ctx context.Context, c *call, actions []action.Action) error {
	if err := run.ValidateBatch(actions, c.session.RunOptions(c.settings)); err != nil {
		return err
	}
	first := slices.IndexFunc(actions, func(a action.Action) bool {
		isPlainPicture := a.Type == action.Screenshot && a.Target == ""
		return a.Type == action.Navigate || slices.Contains(catalog.ActionOf(a.Type).Takes, "target") && !isPlainPicture
	})
	if first >= 0 && actions[first].Type == action.Navigate || first < 0 && c.session.Gone() == "" {
		return c.start(ctx, c.settings)
	}
	return s.noBrowser(c)
}

// screenshot saves a picture of the page and returns its path, or notes why it cannot.
func (c *call) screenshot(ctx context.Context) string {
	png, err := c.session.Browser().Screenshot(ctx)
	if err != nil {
		c.note("There is " + err.Error())
		return ""
	}
	path, err := c.session.Folder.SaveScreenshot("after-actions", png)
	c.unsaved(err)
	return path
}
