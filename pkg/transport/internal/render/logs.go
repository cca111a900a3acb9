package render

import (
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// Logs is all that a jev_logs result may tell.
type Logs struct {
	// Entries are all that match, oldest first, of which up to Limit are shown.
	Entries []session.LogEntry
	Limit   int
	// Forward shows the oldest of them, and not the newest.
	Forward       bool
	LastID, Total int
	Notes         []string
}

// logsData is jev_logs' structuredContent.
type logsData struct {
	Logs     []session.LogEntry `json:"logs"`
	LastID   int                `json:"lastId"`
	Total    int                `json:"total"`
	Omitted  int                `json:"omitted,omitempty"`
	Notes    []string           `json:"notes,omitempty"`
	Guidance string             `json:"guidance"`
}

// Render returns the result.
func (o Logs) Render(form Form) *mcp.CallToolResult {
	const shortestEntry = 64
	return form.result(form.fit(resultLimit, 1, min(len(o.Entries), o.Limit, resultLimit/shortestEntry), func(r room) reply {
		data := logsData{Logs: []session.LogEntry{}, LastID: o.LastID, Total: o.Total, Omitted: len(o.Entries) - r.items, Notes: r.notes(o.Notes)}
		shown := o.Entries[data.Omitted:]
		switch {
		case data.Omitted == 0:
		case o.Forward:
			shown = o.Entries[:r.items]
			data.LastID = shown[len(shown)-1].ID
			data.Guidance = fmt.Sprintf("%d newer entries did not fit: go on with afterId %d.", data.Omitted, data.LastID)
		default:
			data.Guidance = fmt.Sprintf("%d older entries did not fit: page through them from afterId %d, or set level.", data.Omitted, o.Entries[0].ID-1)
		}
		data.Guidance = sentences(data.Guidance, untrusted)
		var out, page prose
		for _, e := range shown {
			e.Text, e.URL = r.text(e.Text, 2000), r.line(e.URL, 300)
			data.Logs = append(data.Logs, e)
			if strings.Contains(e.Text, e.URL) {
				e.URL = ""
			}
			page.add("", sentences(fmt.Sprintf("#%d %s/%s:", e.ID, e.Type, e.Level), e.Text, e.URL))
		}
		out.add("", fmt.Sprintf("%d of %d entries; lastId %d.", len(shown), o.Total, data.LastID), data.Guidance)
		out.add("Note: ", data.Notes...)
		out.fence(page)
		return reply{data: data, text: out.String()}
	}))
}
