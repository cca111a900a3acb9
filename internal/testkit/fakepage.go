package testkit

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

var groupKinds = map[string]observe.GroupKind{
	"body": observe.Box, "div": observe.Box, "p": observe.Box, "h1": observe.Box, "h2": observe.Box, "h3": observe.Box,
	"table": observe.Table, "tr": observe.Row, "td": observe.Cell, "ul": observe.List, "li": observe.Item,
	"article": observe.Card, "section": observe.Section, "form": observe.Section, "nav": observe.Nav, "dialog": observe.Modal,
}

type builder struct {
	observe.Observation
	base *url.URL
	text string
}

// place is what an element inherits.
type place struct {
	id             string
	group, heading int
	off, covered   bool
	form           *observe.Form
}

// Page builds an observation from a little HTML, for tests that run with no
// browser. It is a notation, not a model of how browsers read pages, and panics
// on a bad address.
//
// A control's name is its text or aria-label, and its id is its id attribute.
// The attributes "off" and "covered" put an element's content out of view or
// under a banner, and "guessed" marks a borrowed name.
func Page(address, markup string) *observe.Observation {
	base, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		panic(err)
	}
	b := &builder{Observation: observe.Observation{URL: address}, base: base}
	b.walk(root, place{group: -1})
	b.NameTwins()
	return &b.Observation
}

func attr(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func value(n *html.Node, name string) string { v, _ := attr(n, name); return v }
func has(n *html.Node, name string) bool     { _, found := attr(n, name); return found }

func textOf(n *html.Node) (text string) {
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text += d.Data
		}
	}
	return text
}

func (b *builder) flush(at place) {
	if text := textkit.Squeeze(b.text); text != "" {
		p := observe.Passage{ID: at.id, Text: text, Heading: at.heading, Group: at.group}
		if !at.off {
			p.Shown = text
		}
		b.Passages = append(b.Passages, p)
	}
	b.text = ""
}

func (b *builder) walk(n *html.Node, outer place) {
	at := outer
	at.off, at.covered = at.off || has(n, "off"), at.covered || has(n, "covered")
	kind, isGroup := groupKinds[n.Data]
	switch {
	case n.Type == html.TextNode:
		b.text += n.Data
		return
	case n.Data == "title":
		b.Title = textOf(n)
		return
	case n.Data == "a" || n.Data == "button" || n.Data == "input" || n.Data == "select":
		b.control(n, at)
		return
	case isGroup:
		b.flush(outer)
		at.group, at.heading = len(b.Groups), 0
		at.id = cmp.Or(value(n, "id"), fmt.Sprintf("t%d", at.group))
		b.Groups = append(b.Groups, observe.Group{Kind: kind, Label: value(n, "aria-label"), Parent: outer.group, From: len(b.Passages)})
		if n.Data[0] == 'h' {
			at.heading = int(n.Data[1] - '0')
		}
		if n.Data == "form" {
			at.form = &observe.Form{Action: b.resolve(value(n, "action")), Method: cmp.Or(value(n, "method"), "get")}
		}
	}
	for child := range n.ChildNodes() {
		b.walk(child, at)
	}
	if isGroup {
		b.flush(at)
		b.Groups[at.group].To = len(b.Passages)
	}
}

func (b *builder) resolve(reference string) string {
	u, _ := b.base.Parse(reference)
	return u.String()
}

func (b *builder) control(n *html.Node, at place) {
	c := observe.Control{
		ID: cmp.Or(value(n, "id"), fmt.Sprintf("e%d", len(b.Controls)+1)), Name: value(n, "aria-label"), Role: n.Data, Can: observe.Click,
		Field: value(n, "name"), Form: at.form, Origin: origin.Of(b.URL), Group: at.group, Passage: len(b.Passages),
		InView: !at.off, Disabled: has(n, "disabled"), Guessed: has(n, "guessed"),
	}
	if at.covered {
		c.CoveredBy = "banner"
	}
	switch kind := value(n, "type"); {
	case n.Data == "a" || n.Data == "button":
		c.Name, b.text = cmp.Or(c.Name, textOf(n)), b.text+" "+textOf(n)+" "
		if n.Data == "a" {
			c.Role, c.Href = "link", b.resolve(value(n, "href"))
		} else if c.Submits = at.form != nil; c.Submits {
			at.form.Submit = c.Name
		}
	case n.Data == "select":
		c.Role, c.Can = "combobox", observe.Select
		for o := range n.Descendants() {
			if o.Type == html.ElementNode && o.Data == "option" {
				c.Options = append(c.Options, observe.Option{Caption: textOf(o), Group: value(o.Parent, "label"), Disabled: has(o, "disabled"), Selected: has(o, "selected")})
				if has(o, "selected") {
					c.Value = textOf(o)
				}
			}
		}
	case kind == "checkbox" || kind == "radio":
		if c.Role, c.States = kind, []string{"unchecked"}; has(n, "checked") {
			c.States[0] = "checked"
		}
	case kind == "file":
		c.Role, c.Can = kind, observe.Upload
	default:
		c.Role, c.Can, c.Value, c.Password = "textbox", observe.Type|observe.Click, value(n, "value"), kind == "password"
		if c.Password && at.form != nil {
			at.form.Passwords++
		}
	}
	b.Controls = append(b.Controls, c)
}
