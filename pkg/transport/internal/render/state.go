package render

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const maxMatches = 20

// stateData is jev_state's structuredContent.
type stateData struct {
	State
	Guidance string   `json:"guidance,omitempty"`
	Dialog   string   `json:"dialog,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Sessions []string `json:"sessions,omitempty"`
	Files

	Matches    []match.Hit `json:"matches,omitzero"`
	MatchCount *int        `json:"matchCount,omitempty"`

	Markdown   *string `json:"markdown,omitempty"`
	NextOffset int     `json:"nextOffset,omitempty"`
	Length     int     `json:"length,omitempty"`
}

// Files are those of a session's last run or batch that still exist.
type Files struct {
	TracePath    string `json:"tracePath,omitempty"`
	PlanPath     string `json:"planPath,omitempty"`
	ArtifactPath string `json:"artifactPath,omitempty"`
}

// Reading is all that a jev_state result may tell.
type Reading struct {
	Now    State
	Dialog *observe.Dialog
	Notes  []string
	// Sessions names the open ones.
	Sessions []string
	// Lost says that a browser which is not active was lost.
	Lost  bool
	Files Files

	// Page was read to find words in, if Find is set.
	Page *observe.Observation
	Find string
	// Document, if it is not nil, is the part of Outline that was asked for, to be shown from Offset.
	Document *outline.Document
	Outline  *outline.Page
	Offset   int
}

// Render returns the result, or an error if the offset is past the page's end.
func (o Reading) Render(form Form) (*mcp.CallToolResult, error) {
	var hits []match.Hit
	var count int
	if o.Find != "" {
		hits, count = match.Find(o.Page, o.Find, maxMatches, form.Redactor.String)
	}
	whole := *cmp.Or(o.Document, new(outline.Document))
	if o.Offset > len(whole) {
		return nil, fmt.Errorf("offset: %d is past the end of the page, whose length is %d", o.Offset, len(whole))
	}
	tabs, length := 8, 300
	if o.Page == nil {
		tabs, length = 50, 2000
	}
	out := form.fit(resultLimit, 2000, min(len(whole)-o.Offset, resultLimit), func(r room) reply {
		data := stateData{State: r.state(o.Now, tabs, length), Dialog: r.dialog(o.Dialog), Notes: r.notes(o.Notes), Sessions: o.Sessions, Files: o.Files}
		if o.Find != "" {
			data.Matches, data.MatchCount = []match.Hit{}, &count
			for _, hit := range hits[:min(len(hits), max(r.scale(maxMatches), 1))] {
				hit.Text = r.line(hit.Text, 1000)
				data.Matches = append(data.Matches, hit)
			}
		}
		page, next := whole.Page(o.Offset, r.items+utf8.UTFMax)
		if o.Document != nil {
			data.Markdown, data.Length, data.NextOffset = new(page.Markdown()), len(whole), next
		}
		data.Guidance = o.guidance(data)
		var tail prose
		tail.add("tracePath: ", o.Files.TracePath)
		tail.add("planPath: ", o.Files.PlanPath)
		tail.add("screenshot: ", o.Files.ArtifactPath)
		return reply{data: data, text: data.text(page.Text(), o.Page == nil), tail: tail.String()}
	})
	if o.Document != nil && o.Offset == 0 && o.Page.Dialog == nil {
		excerpt := o.Outline.Writer(form.Redactor.String).Excerpt(make([]int, len(o.Outline.Lines)))
		form.Shown.Update(excerpt).Keep(out.text, false)
	}
	return form.result(out), nil
}

func (o Reading) guidance(d stateData) string {
	var found, more string
	if d.MatchCount != nil {
		found = fmt.Sprintf("Showing %d of %d matches.", len(d.Matches), *d.MatchCount)
	}
	switch {
	case !d.Active && o.Lost:
		return "The browser was lost, with its pages and cookies; jev_run starts a new one."
	case !d.Active:
		return "No browser is open; jev_run starts one."
	case d.NextOffset > 0:
		more = fmt.Sprintf("There is more, to length %d: read on with offset %d.", d.Length, d.NextOffset)
	case d.Markdown != nil:
		more = "This is the end of the page."
	}
	return sentences(found, more, untrusted)
}

func (r room) dialog(d *observe.Dialog) string {
	if d == nil {
		return ""
	}
	return d.Kind + ": " + r.line(d.Message, 300)
}

func (d stateData) text(outline string, bare bool) string {
	var out, page prose
	out.add("", strings.TrimSpace(strings.TrimSuffix(d.Guidance, untrusted)))
	out.add("Open sessions: ", strings.Join(d.Sessions, ", "))
	if !d.Active {
		out.add("Note: ", d.Notes...)
		return out.String()
	}
	if bare {
		out.add("", fmt.Sprintf("The browser is active since %s; viewport %dx%d.", d.StartedAt, d.Viewport.Width, d.Viewport.Height))
	}
	page.add("Page: ", sentences(*d.PageTitle, "<"+d.CurrentURL+">"))
	page.tabs(d.State)
	page.add("Dialog: ", d.Dialog)
	page.add("Note: ", d.Notes...)
	for _, hit := range d.Matches {
		where := "(off screen)"
		if hit.InView {
			where = ""
		}
		page.add("- ", sentences(hit.ID, hit.Text, where))
	}
	page.add("", strings.TrimSuffix(outline, "\n"))
	out.fence(page)
	return out.String()
}
