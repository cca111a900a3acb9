package render

import "github.com/mark3labs/mcp-go/mcp"

// streamData is jev_stream's structuredContent.
type streamData struct {
	Active bool     `json:"active"`
	URL    string   `json:"url,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// Stream returns jev_stream's result. The address is empty if the view is not active.
func Stream(form Form, url string, notes []string) *mcp.CallToolResult {
	var out prose
	if url == "" {
		out.add("", "The live view is not active.")
	}
	out.add("The live view is active, for the user to open: ", url)
	out.add("Note: ", notes...)
	form.Redactor = nil // Nothing here is from a page, and the address must stay whole.
	return form.result(reply{data: streamData{Active: url != "", URL: url, Notes: notes}, text: out.String()})
}
