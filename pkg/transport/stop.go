package transport

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
)

// stopData is jev_stop's structuredContent.
type stopData struct {
	Active    bool   `json:"active"`
	Message   string `json:"message,omitempty"`
	OutputDir string `json:"outputDir,omitempty"`
	VideoPath string `json:"videoPath,omitempty"`
	// OtherVideos are those of further tabs.
	OtherVideos []string `json:"otherVideos,omitempty"`
}

// stop is jev_stop. It works even when the settings cannot be read.
func (s *toolServer) stop(ctx context.Context, _ *call, _ stopInput) (*mcp.CallToolResult, error) {
	leave, err := s.gate.seize(ctx, errStopped)
	if err != nil {
		return nil, err
	}
	defer leave()
	s.gone = ""
	b := s.shut(errStopped.Error())
	if b == nil {
		const message = "No browser was open."
		return reply{data: stopData{Message: message}, text: message}.result(), nil
	}
	videos := b.Videos()
	return fit(s.redactor, finishedLimit, 1, len(videos), func(r room) reply {
		data := stopData{OutputDir: b.folder.Dir()}
		if len(videos) > 0 {
			data.VideoPath, data.OtherVideos = videos[0], videos[1:r.items]
		}
		var out prose
		out.add("", "The browser is closed.")
		out.add("outputDir: ", data.OutputDir)
		out.add("videoPath: ", videos[:r.items]...)
		return reply{data: data, text: out.String()}
	}).result(), nil
}
