package run

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/script"
)

// mark is put into each {{name}} that a script's author wrote, to tell it from one that the script
// has read on a page. Only the author's are filled in. No page ever sees the mark.
type mark string

func newMark() mark { return mark("_" + rand.Text() + "_") }

func (m mark) put(source string) string {
	for _, name := range action.Placeholders(source) {
		source = strings.ReplaceAll(source, "{{"+name+"}}", "{{"+string(m)+name+"}}")
		source = strings.ReplaceAll(source, "{{ "+name+" }}", "{{"+string(m)+name+"}}")
	}
	return source
}

func (m mark) remove(text string) string { return strings.ReplaceAll(text, string(m), "") }

// keepOwn removes the marks from a text, and has disarm rewrite all of it but the marked placeholders.
func (m mark) keepOwn(text string, disarm func(string) string) string {
	parts := strings.Split(text, "{{"+string(m))
	out := disarm(parts[0])
	for _, part := range parts[1:] {
		out += "{{" + disarm(part)
	}
	return m.remove(out)
}

// bindUnmarked makes an action of the script's call, as it was written.
func (s *scripted) bindUnmarked(row catalog.Action) (action.Action, error) {
	return script.Bind(row, []byte(s.mark.remove(string(s.call.Arguments))))
}

// bind is bindUnmarked for a step, whose text or address may have only its author's placeholders filled in.
func (s *scripted) bind(row catalog.Action) (action.Action, error) {
	a, err := s.bindUnmarked(row)
	if err != nil {
		return a, err
	}
	isTyped := a.Text != nil && row.Text != catalog.TextPlain
	if !isTyped && a.Type != action.Navigate {
		return a, nil
	}
	marked, err := script.Bind(row, s.call.Arguments)
	if err != nil {
		return a, err
	}
	if isTyped {
		a.Text = new(s.mark.keepOwn(*marked.Text, action.Escape))
		return a, nil
	}
	a.URL = s.mark.keepOwn(marked.URL, strings.NewReplacer("{{", "%7B%7B").Replace)
	return a, nil
}

// wholeAddress puts the page's origin before an address that is only a path.
func (r *Run) wholeAddress(ctx context.Context, address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") {
		return address
	}
	if r.reader.Page == nil {
		r.reader.lookAgain(ctx)
	}
	if r.reader.Page == nil {
		return address
	}
	return origin.Of(r.reader.Page.URL) + address
}
