package transport

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// actionsData is jev_actions' structuredContent. It has a status only if the
// batch stopped early.
type actionsData struct {
	Status       run.Status    `json:"status,omitempty"`
	Message      string        `json:"message,omitempty"`
	Guidance     string        `json:"guidance"`
	Failure      *run.Failure  `json:"failure,omitempty"`
	Executed     []action.Kind `json:"executed"`
	Notes        []string      `json:"notes,omitempty"`
	FinalPage    *run.Page     `json:"finalPage,omitempty"`
	State        pageState     `json:"state"`
	ArtifactPath string        `json:"artifactPath,omitempty"`
}

// actions is jev_actions.
func (s *toolServer) actions(ctx context.Context, c *call, in actionsInput) (*mcp.CallToolResult, error) {
	ctx, done, err := s.drive(ctx, c)
	if err != nil {
		return nil, err
	}
	defer done()
	b, err := s.batchBrowser(ctx, c, in.Actions)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	var res *run.BatchResult
	if j := s.held; j != nil && j.run != nil {
		res, err = j.run.Batch(ctx, in.Actions, c.pauseAt())
	} else {
		res, err = run.Batch(ctx, b.Session, in.Actions, s.runOptions(c.settings), c.pauseAt())
	}
	if err != nil {
		return nil, err
	}

	var path, image string
	var images []mcp.Content
	if in.IncludeScreenshot == nil || *in.IncludeScreenshot {
		if shot, err := b.Screenshot(ctx); err == nil {
			path, err = b.folder.SaveScreenshot("after-actions", shot)
			c.unsaved(err)
		}
		images, image = c.attach(ctx, in.ImageInput, path)
	}
	notes, state := c.remarks(b, res.Notes), stateOf(b)
	return fit(s.redactor, finishedLimit, 0, 0, func(r room) reply {
		data := actionsData{
			Status:   res.Status,
			Message:  r.line(res.Stopped, 1400),
			Guidance: sentences(fmt.Sprintf("Did %d of %d actions.", len(res.Executed), len(in.Actions)), "Verify the outcome from the page text.", image, untrusted),
			Failure:  r.failure(res.Failure), Executed: append([]action.Kind{}, res.Executed...),
			Notes: r.lines(notes, 8, 300), FinalPage: r.page(res.Page, fullPage), State: r.state(state, 8, 200), ArtifactPath: path,
		}
		return reply{data: data, text: data.text()}
	}).result(images...), nil
}

// batchBrowser returns the browser for a batch. One that went away unasked is
// replaced if the batch begins by navigating, and so needs nothing of the old one.
func (s *toolServer) batchBrowser(ctx context.Context, c *call, actions []action.Action) (*browser, error) {
	if s.browser.Load() != nil {
		return s.opened()
	}
	if err := run.ValidateBatch(actions, s.runOptions(c.settings)); err != nil {
		return nil, err
	}
	if s.gone != "" && actions[0].Type == action.Navigate {
		return s.open(ctx, c, c.settings)
	}
	return s.opened()
}

func (d actionsData) text() string {
	var out, page prose
	label := ""
	if d.Status != "" {
		label = string(d.Status) + ": "
	}
	out.add(label, d.Guidance)
	kinds := make([]string, len(d.Executed))
	for i, kind := range d.Executed {
		kinds[i] = string(kind)
	}
	out.add("Executed: ", strings.Join(kinds, ", "))
	page.add("", d.Message)
	page.failure(d.Failure)
	page.add("Note: ", d.Notes...)
	page.page(d.FinalPage)
	page.tabs(d.State)
	out.fence(page)
	out.add("screenshot: ", d.ArtifactPath)
	return out.String()
}
