package transport

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

const maxMatches = 20

// pageState says where the browser is.
type pageState struct {
	Active     bool            `json:"active"`
	CurrentURL string          `json:"currentUrl,omitempty"`
	PageTitle  *string         `json:"pageTitle,omitempty"`
	Pages      []tab           `json:"pages,omitzero"`
	StartedAt  string          `json:"startedAt,omitempty"`
	Viewport   config.Viewport `json:"viewport"`
}

type tab struct {
	Index int    `json:"index"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// stateData is jev_state's structuredContent.
type stateData struct {
	pageState
	Guidance string   `json:"guidance,omitempty"`
	Dialog   string   `json:"dialog,omitempty"`
	Notes    []string `json:"notes,omitempty"`

	Matches    []match.Hit `json:"matches,omitzero"`
	MatchCount *int        `json:"matchCount,omitempty"`

	Markdown   *string `json:"markdown,omitempty"`
	NextOffset int     `json:"nextOffset,omitempty"`
	Length     int     `json:"length,omitempty"`
}

func stateOf(b *browser) pageState {
	state := pageState{Pages: []tab{}}
	if b == nil || b.Err() != nil {
		return state
	}
	now := b.State()
	state.Active, state.CurrentURL, state.PageTitle = true, now.URL, &now.Title
	state.StartedAt = now.StartedAt.UTC().Format(time.RFC3339)
	state.Viewport = config.Viewport{Width: now.Width, Height: now.Height}
	for _, t := range now.Tabs {
		state.Pages = append(state.Pages, tab{Index: t.Index, Title: t.Title, URL: t.URL})
	}
	return state
}

// state shows up to tabs tabs, and addresses of up to length bytes.
func (r room) state(s pageState, tabs, length int) pageState {
	s.CurrentURL = r.line(s.CurrentURL, length)
	if s.PageTitle != nil {
		s.PageTitle = new(r.line(*s.PageTitle, length/2))
	}
	if all := s.Pages; len(all) > 0 {
		s.Pages = nil
		for _, t := range all[:min(len(all), max(r.scale(tabs), 1))] {
			s.Pages = append(s.Pages, tab{Index: t.Index, Title: r.line(t.Title, 100), URL: r.line(t.URL, length)})
		}
	}
	return s
}

func (p *prose) tabs(s pageState) {
	if len(s.Pages) < 2 {
		return
	}
	for _, t := range s.Pages {
		p.add(fmt.Sprintf("Tab %d: ", t.Index), sentences(t.Title, "<"+t.URL+">"))
	}
}

// state is jev_state. Without find or read it never waits for the page.
func (s *toolServer) state(ctx context.Context, c *call, in stateInput) (*mcp.CallToolResult, error) {
	in.Find, in.Read = strings.TrimSpace(in.Find), in.Read || in.Offset > 0
	if in.Find == "" && !in.Read {
		return s.bareState().result(), nil
	}
	ctx, done, err := s.drive(ctx, c)
	if err != nil {
		return nil, err
	}
	defer done()
	b, err := s.opened()
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	obs, err := b.Observe(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	content, err := s.content(c, b, obs, in)
	if err != nil {
		return nil, err
	}
	return content.result(), nil
}

func (s *toolServer) bareState() reply {
	b := s.browser.Load()
	state := stateOf(b)
	var dialog *observe.Dialog
	guidance := untrusted
	if state.Active {
		dialog = b.State().Dialog
	} else {
		settings, _, _ := s.load() // With an error come the defaults.
		state.Viewport, guidance = settings.Viewport, "No browser is open; jev_run starts one."
		if b != nil {
			guidance = "The browser was lost, with its pages and cookies; jev_run starts a new one."
		}
	}
	return fit(s.redactor, resultLimit, 0, 0, func(r room) reply {
		data := stateData{pageState: r.state(state, 50, 2000), Guidance: guidance, Dialog: r.dialog(dialog)}
		return reply{data: data, text: data.text()}
	})
}

// content answers find and read.
func (s *toolServer) content(c *call, b *browser, obs *observe.Observation, in stateInput) (reply, error) {
	notes := c.remarks(b, append(obs.Events[:len(obs.Events):len(obs.Events)], obs.Notes...))
	if obs.Blocked != "" {
		notes = append(notes, "Blocked a navigation to "+obs.Blocked)
	}
	var hits []match.Hit
	var count int
	if in.Find != "" {
		hits, count = match.Find(obs, in.Find, maxMatches, s.redactor.String)
	}
	var whole string
	if in.Read {
		whole = strings.ToValidUTF8(s.redactor.String(render.Render(obs)), "\uFFFD")
		if in.Offset > len(whole) {
			return reply{}, fmt.Errorf("offset: %d is past the end of the page, whose length is %d", in.Offset, len(whole))
		}
	}
	start, state := textkit.RuneStart(whole, in.Offset), stateOf(b)
	return fit(s.redactor, resultLimit, 2000, min(len(whole)-start, resultLimit), func(r room) reply {
		data := stateData{pageState: r.state(state, 8, 300), Dialog: r.dialog(obs.Dialog), Notes: r.lines(notes, 8, 300)}
		var guidance []string
		if in.Find != "" {
			data.Matches, data.MatchCount = []match.Hit{}, &count
			for _, hit := range hits[:min(len(hits), max(r.scale(maxMatches), 1))] {
				hit.Text = r.line(hit.Text, 400)
				data.Matches = append(data.Matches, hit)
			}
			guidance = append(guidance, fmt.Sprintf("Showing %d of %d matches.", len(data.Matches), count))
		}
		if in.Read {
			end := pageEnd(whole, start, r.items)
			data.Markdown, data.Length = new(whole[start:end]), len(whole)
			if end < len(whole) {
				data.NextOffset = end
				guidance = append(guidance, fmt.Sprintf("There is more, to length %d: read on with offset %d.", len(whole), end))
			} else {
				guidance = append(guidance, "This is the end of the page.")
			}
		}
		data.Guidance = sentences(append(guidance, untrusted)...)
		return reply{data: data, text: data.text()}
	}), nil
}

// pageEnd ends a page of up to size bytes after a line, if one ends nearby.
func pageEnd(text string, start, size int) int {
	if start+size >= len(text) {
		return len(text)
	}
	if i := strings.LastIndexByte(text[start:start+size], '\n'); i > size*3/4 {
		return start + i + 1
	}
	return textkit.RuneStart(text, start+size)
}

func (r room) dialog(d *observe.Dialog) string {
	if d == nil {
		return ""
	}
	return d.Kind + ": " + r.line(d.Message, 300)
}

func (d stateData) text() string {
	var out, page prose
	out.add("", d.Guidance)
	if !d.Active {
		return out.String()
	}
	out.add("", fmt.Sprintf("The browser is active since %s; viewport %dx%d.", d.StartedAt, d.Viewport.Width, d.Viewport.Height))
	page.add("Page: ", sentences(*d.PageTitle, "<"+d.CurrentURL+">"))
	page.tabs(d.pageState)
	page.add("Dialog: ", d.Dialog)
	page.add("Note: ", d.Notes...)
	for _, hit := range d.Matches {
		where := "(off screen)"
		if hit.InView {
			where = ""
		}
		page.add("- ", sentences(hit.ID, hit.Text, where))
	}
	if d.Markdown != nil {
		page.add("\n", *d.Markdown)
	}
	out.fence(page)
	return out.String()
}
