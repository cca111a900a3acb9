package render

import (
	"cmp"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

// Stop is all that a jev_stop result may tell.
type Stop struct {
	// OutputDir is empty if no browser was open.
	OutputDir string
	Videos    []string
	// VideoErr is why a recording is missing.
	VideoErr error
	// Sessions names those that are still open.
	Sessions []string
	Notes    []string
}

// stopData is jev_stop's structuredContent.
type stopData struct {
	Active    bool   `json:"active"`
	Message   string `json:"message,omitempty"`
	OutputDir string `json:"outputDir,omitempty"`
	VideoPath string `json:"videoPath,omitempty"`
	// OtherVideos are those of further tabs.
	OtherVideos []string `json:"otherVideos,omitempty"`
	Sessions    []string `json:"sessions,omitempty"`
	Notes       []string `json:"notes,omitempty"`
}

func (o Stop) notes() []string {
	if o.VideoErr == nil {
		return o.Notes
	}
	lead := "some video is missing: "
	if len(o.Videos) == 0 {
		lead = "there is no video: "
	}
	return append([]string{lead + o.VideoErr.Error()}, o.Notes...)
}

// Render returns the result.
func (o Stop) Render(form Form) *mcp.CallToolResult {
	return form.result(form.fit(finishedLimit, 1, len(o.Videos), func(r room) reply {
		data := stopData{OutputDir: o.OutputDir, Sessions: o.Sessions, Notes: r.notes(o.notes())}
		if o.OutputDir == "" {
			data.Message = "No browser was open."
		}
		if len(o.Videos) > 0 {
			data.VideoPath, data.OtherVideos = o.Videos[0], o.Videos[1:r.items]
		}
		var out, tail prose
		out.add("", cmp.Or(data.Message, "The browser is closed."))
		out.add("Note: ", data.Notes...)
		if !form.TextOnly {
			tail.add("outputDir: ", data.OutputDir)
		}
		tail.add("videoPath: ", o.Videos[:r.items]...)
		tail.add("Sessions still open: ", strings.Join(data.Sessions, ", "))
		return reply{data: data, text: out.String(), tail: tail.String()}
	}))
}
