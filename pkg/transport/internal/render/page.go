package render

import (
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// pageSize is how much of a page a result shows: bytes of the text in view, and
// how many passages from elsewhere, of how many bytes, and how many fields.
type pageSize struct{ text, passages, passage, fields int }

var (
	fullPage = pageSize{text: 1200, passages: 3, passage: 300, fields: 8}
	glimpse  = pageSize{text: 320, passages: 2, passage: 100}
)

func (r room) page(p *run.Page, size pageSize) *run.Page {
	if p == nil {
		return nil
	}
	out := *p
	out.URL, out.Title, out.Dialog = r.line(p.URL, 500), r.line(p.Title, 160), r.line(p.Dialog, 300)
	out.Text = r.redactor.String(p.Text)
	out.Text, out.Elsewhere = r.text(out.Excerpt(r.scale(size.text)), size.text), r.lines(p.Elsewhere, size.passages, size.passage)
	out.Fields = r.lines(p.Fields[:min(len(p.Fields), size.fields)], size.fields, 160)
	return &out
}

func (p *prose) page(page *run.Page) {
	if page == nil {
		return
	}
	p.add("Page: ", sentences(page.Title, "<"+page.URL+">"))
	p.add("Dialog: ", page.Dialog)
	p.add("In view:\n", page.Text)
	p.add("Field: ", page.Fields...)
	p.add("Off screen: ", page.Elsewhere...)
}

// State says where the browser is.
type State struct {
	Active     bool              `json:"active"`
	CurrentURL string            `json:"currentUrl,omitempty"`
	PageTitle  *string           `json:"pageTitle,omitempty"`
	Pages      []session.TabInfo `json:"pages,omitzero"`
	StartedAt  string            `json:"startedAt,omitempty"`
	Viewport   config.Viewport   `json:"viewport"`
}

// StateOf returns the state of a browser, which may be nil or lost.
func StateOf(b *session.Session) State {
	if b == nil || b.Err() != nil {
		return State{Pages: []session.TabInfo{}}
	}
	now := b.State()
	return State{
		Active: true, CurrentURL: now.URL, PageTitle: &now.Title, Pages: append([]session.TabInfo{}, now.Tabs...),
		StartedAt: now.StartedAt.UTC().Format(time.RFC3339), Viewport: config.Viewport{Width: now.Width, Height: now.Height},
	}
}

// state shows up to tabs tabs, and addresses of up to length bytes.
func (r room) state(s State, tabs, length int) State {
	s.CurrentURL = r.line(s.CurrentURL, length)
	if s.PageTitle != nil {
		s.PageTitle = new(r.line(*s.PageTitle, length/2))
	}
	if all := s.Pages; len(all) > 0 {
		s.Pages = nil
		for _, t := range all[:min(len(all), max(r.scale(tabs), 1))] {
			s.Pages = append(s.Pages, session.TabInfo{Index: t.Index, Title: r.line(t.Title, 100), URL: r.line(t.URL, length)})
		}
	}
	return s
}

func (p *prose) tabs(s State) {
	if len(s.Pages) < 2 {
		return
	}
	for _, t := range s.Pages {
		p.add(fmt.Sprintf("Tab %d: ", t.Index), sentences(t.Title, "<"+t.URL+">"))
	}
}
