package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const defaultLogLimit = 200

// logsData is jev_logs' structuredContent.
type logsData struct {
	Logs     []session.LogEntry `json:"logs"`
	LastID   int                `json:"lastId"`
	Total    int                `json:"total"`
	Omitted  int                `json:"omitted,omitempty"`
	Guidance string             `json:"guidance"`
}

// logs is jev_logs. If the entries do not fit, a caller that gave afterId pages
// forward through them, and any other gets the newest.
func (s *Server) logs(_ context.Context, _ *call, in logsInput) (*mcp.CallToolResult, error) {
	b := s.browser.Load()
	if b == nil {
		return nil, errNoBrowser
	}
	after, limit := 0, defaultLogLimit
	if in.AfterID != nil {
		after = *in.AfterID
	}
	if in.Limit != nil {
		limit = *in.Limit
	}
	entries, total := b.Logs(after)
	last := after
	if len(entries) > 0 {
		last = entries[len(entries)-1].ID
	}
	if in.Level != "" {
		entries = slices.DeleteFunc(entries, func(e session.LogEntry) bool { return e.Level != in.Level })
	}
	entries = entries[max(len(entries)-limit, 0):]

	const shortestEntry = 64
	return fit(s.redactor, resultLimit, 1, min(len(entries), resultLimit/shortestEntry), func(r room) reply {
		data := logsData{Logs: []session.LogEntry{}, LastID: last, Total: total, Omitted: len(entries) - r.items}
		shown := entries[data.Omitted:]
		switch {
		case data.Omitted == 0:
		case in.AfterID == nil:
			data.Guidance = fmt.Sprintf("%d older entries did not fit: page through them from afterId %d, or set level.", data.Omitted, entries[0].ID-1)
		default:
			shown = entries[:r.items]
			data.LastID = shown[len(shown)-1].ID
			data.Guidance = fmt.Sprintf("%d newer entries did not fit: go on with afterId %d.", data.Omitted, data.LastID)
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
		out.add("", fmt.Sprintf("%d of %d entries; lastId %d.", len(shown), total, data.LastID), data.Guidance)
		out.fence(page)
		return reply{data: data, text: out.String()}
	}).result(), nil
}

// problems sums up the errors that have been logged since it was last asked.
func (b *browser) problems() string {
	if b == nil {
		return ""
	}
	entries, _ := b.Logs(b.told)
	var console, requests int
	var latest string
	for _, e := range entries {
		b.told = e.ID
		switch {
		case e.Level != "error":
			continue
		case e.Type == "console" || e.Type == "pageerror":
			console++
		case e.Type == "response" || e.Type == "requestfailed":
			requests++
		default:
			continue
		}
		latest = e.Text
	}
	if console+requests == 0 {
		return ""
	}
	return fmt.Sprintf("New in jev_logs: %s, %s. Latest: %s", plural(console, "console error"), plural(requests, "failed request"), latest)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
