package render

import (
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// Actions is all that a jev_actions result may tell.
type Actions struct {
	*run.BatchResult
	// Asked counts the batch's actions.
	Asked int
	// Picture is nil if none was asked for.
	Picture *Picture
	// Remarks stand in for the batch's own notes.
	Remarks []string
	Now     State
}

// actionsData is jev_actions' structuredContent. It has a status only if the
// batch stopped early.
type actionsData struct {
	Status       run.Status    `json:"status,omitempty"`
	Message      string        `json:"message,omitempty"`
	Guidance     string        `json:"guidance"`
	Failure      *run.Failure  `json:"failure,omitempty"`
	Executed     []action.Kind `json:"executed"`
	Notes        []string      `json:"notes,omitempty"`
	Outputs      []run.Output  `json:"outputs,omitempty"`
	FinalPage    *run.Page     `json:"finalPage,omitempty"`
	State        State         `json:"state"`
	ArtifactPath string        `json:"artifactPath,omitempty"`
}

// Render returns the result.
func (o Actions) Render(redactor *redact.Redactor) *mcp.CallToolResult {
	var images []mcp.Content
	var path, image string
	if o.Picture != nil {
		path = o.Picture.Path
		images, image = o.Picture.attach()
	}
	did := fmt.Sprintf("Did %d of %d actions.", len(o.Executed), o.Asked)
	size := fullPage
	if o.Status == "" && endsOnOutput(o.Outputs, len(o.Executed)) {
		size = addressOnly
	}
	render := func(r room) reply {
		data := actionsData{
			Status: o.Status, Message: r.line(o.Stopped, 1400), Guidance: sentences(did, "Verify the outcome from the page text.", image, untrusted),
			Failure: r.failure(o.Failure), Executed: o.Executed,
			Notes: r.notes(o.Remarks), FinalPage: r.page(o.Page, size), Outputs: r.outputs(o.Outputs, r.items), State: r.state(o.Now, 8, 200), ArtifactPath: path,
		}
		return reply{data: data, text: data.text(r.outline(o.Page, r.scaleOutline(size)))}
	}
	if len(o.Outputs) > 0 {
		return fitOutputs(redactor, o.Outputs, render).result(images...)
	}
	return fit(redactor, finishedLimit, 0, 0, render).result(images...)
}

func (d actionsData) text(outline string) string {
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
	page.outputs(d.Outputs)
	page.page(d.FinalPage, outline)
	page.tabs(d.State)
	out.fence(page)
	out.add("screenshot: ", d.ArtifactPath)
	return out.String()
}
