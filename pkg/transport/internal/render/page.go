package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// pageSize is how much of a page a result shows: bytes of the outline and of the text in
// view, and how many passages from elsewhere, of how many bytes, and how many fields.
type pageSize struct{ outline, text, passages, passage, fields int }

var (
	fullPage = pageSize{outline: 1000, text: 1200, passages: 3, passage: 300, fields: 8}
	// besideQuestion is for a result whose question has the outline.
	besideQuestion = pageSize{outline: 200, text: 320, passages: 2, passage: 100}
	// addressOnly is for a result whose last step returned what the caller wanted to see.
	addressOnly = pageSize{}
	glimpse     = pageSize{outline: 300, text: 320, passages: 2, passage: 100}
)

func (r room) page(p *run.Page, size pageSize) *run.Page {
	if p == nil {
		return nil
	}
	out := *p
	out.URL, out.Title, out.Dialog = r.line(p.URL, 500), r.line(p.Title, 160), r.line(p.Dialog, 300)
	out.Text = r.hide(p.Text)
	out.Text, out.Elsewhere = r.text(out.Excerpt(r.scale(size.text)), size.text), r.lines(p.Elsewhere, size.passages, size.passage)
	out.Fields = r.lines(p.Fields[:min(len(p.Fields), size.fields)], size.fields, 160)
	out.Outline = r.outline(p, r.scale(size.outline))
	if size == addressOnly {
		out.Text, out.Elsewhere = "", nil
	}
	return &out
}

func (r room) outline(p *run.Page, size int) string {
	if p == nil || size == 0 {
		return ""
	}
	return strings.ToValidUTF8(r.hide(p.OutlineWithin(size)), "\uFFFD")
}

// outputs shares size bytes between the steps' outputs. A short one leaves its share to the rest.
func (r room) outputs(all []run.Output, size int) []run.Output {
	out := slices.Clone(all)
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(all[a].Value) - len(all[b].Value) })
	for n, i := range order {
		out[i] = all[i].Within(max(size/(len(all)-n), 40))
		out[i].Value = r.hide(out[i].Value)
		size -= len(out[i].Value)
	}
	return out
}

// endsOnOutput reports whether the last of so many executed steps returned something.
func endsOnOutput(outputs []run.Output, executed int) bool {
	return len(outputs) > 0 && outputs[len(outputs)-1].Step == executed
}

func (p *prose) outputs(all []run.Output) {
	for _, output := range all {
		label := string(output.Type)
		if catalog.ActionOf(output.Type).Type != "" { // What a script returns or logs is no step's.
			label = sentences(fmt.Sprintf("%d.", output.Step), label, output.Target)
		}
		p.add("", label+":", cmp.Or(output.Value, "(empty)"))
		if output.NextOffset > 0 {
			p.add("", fmt.Sprintf(`(%d more bytes were cut; read again with options {"offset":%d}, or with a narrower target)`, output.Left(), output.NextOffset))
		}
	}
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
