package transport

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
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
func (s *toolServer) logs(_ context.Context, _ *call, in logsInput) (*mcp.CallToolResult, error) {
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

// problems sums up the errors that have been logged since it was last asked. It
// quotes the first of each kind, which is usually the cause of the rest.
func (b *browser) problems() string {
	if b == nil {
		return ""
	}
	const console, request = "console error", "failed request"
	kinds := map[string]string{"console": console, "pageerror": console, "response": request, "requestfailed": request}
	found := map[string][]string{}
	entries, _ := b.Logs(b.told)
	for _, e := range entries {
		if b.told = e.ID; e.Level == "error" {
			found[kinds[e.Type]] = append(found[kinds[e.Type]], e.Text)
		}
	}
	var counts, firsts []string
	for _, kind := range []string{console, request} {
		if texts := found[kind]; texts != nil {
			counts, firsts = append(counts, textkit.Count(len(texts), kind)), append(firsts, textkit.Line(b.redact(texts[0]), 110))
		}
	}
	if counts == nil {
		return ""
	}
	return "New in jev_logs: " + strings.Join(counts, ", ") + ". First: " + strings.Join(firsts, "; ")
}
