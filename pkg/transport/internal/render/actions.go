package render

import (
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// Actions is all that a jev_actions result may tell.
type Actions struct {
	*run.BatchResult
	// Asked counts the batch's actions.
	Asked     int
	Album     Album
	TracePath string
	// TakesFinal says that a picture was to be taken afterwards, and AskedForFinal that the call itself said so.
	TakesFinal, AskedForFinal bool
	Remarks                   Remarks
	Now                       State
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
	Receipts     []run.Receipt `json:"receipts,omitempty"`
	Outputs      []run.Output  `json:"outputs,omitempty"`
	FinalPage    *run.Page     `json:"finalPage,omitempty"`
	State        State         `json:"state"`
	Screenshots  []run.Picture `json:"screenshots,omitempty"`
	ArtifactPath string        `json:"artifactPath,omitempty"`
	TracePath    string        `json:"tracePath,omitempty"`
}

// Render returns the result.
func (o Actions) Render(form Form) *mcp.CallToolResult {
	var images []mcp.Content
	var image string
	if o.TakesFinal || len(o.Pictures) > 0 {
		images, image = o.Album.attach()
	}
	did := fmt.Sprintf("Did %d of %d actions.", len(o.Executed), o.Asked)
	size := fullPage
	if o.Status == "" && endsOnOutput(o.Outputs, len(o.Executed)) {
		size = addressOnly
	}
	story := o.story(form, size != addressOnly, sentences(did, o.Caveat), image)
	out := story.fit(form, o.Outputs, finishedLimit, 0, func(r room, _ int, outputs []run.Output) any {
		return actionsData{
			Status: o.Status, Message: r.line(o.Stopped, 1400), Guidance: sentences(did, o.Caveat, "Verify the outcome from the page text.", image, untrusted),
			Failure: r.failure(o.Failure), Executed: o.Executed, Notes: r.remarks(o.Remarks), Receipts: r.receipts(o.Receipts),
			FinalPage: r.page(o.Page, size), Outputs: outputs, State: r.state(o.Now, 8, 200), ArtifactPath: o.Album.Final,
			Screenshots: textkit.Last(o.Pictures, maxNamedImages), TracePath: o.TracePath,
		}
	})
	return form.result(out, images...)
}

// story gathers the text half of the result. viewed says that it shows the page, and image whether a screenshot is attached.
func (o Actions) story(form Form, viewed bool, head, image string) *story {
	s := &story{receipts: o.Receipts, notes: o.Remarks.Notes, state: o.Now, size: storySize}
	s.look(o.Page, form.Shown, viewed)
	if o.Status != "" {
		head = string(o.Status) + ": " + head
	}
	var facts prose
	facts.add("", o.Stopped)
	facts.failure(o.Failure, o.Stopped)
	s.head, s.facts = head, facts.lines
	if o.Status == run.Blocked && s.isSmall() {
		s.size = briefSize
	}
	o.Album.name(s, o.AskedForFinal, form)
	if o.Album.Wanted || o.AskedForFinal || len(o.Pictures) > 0 || !form.TextOnly {
		s.head = sentences(head, image)
	}
	return s
}
