package desktop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// idTable gives each node an id that is never used for another.
type idTable struct {
	known map[ref]string
	last  int
}

func (t *idTable) of(r ref) string {
	if id, ok := t.known[r]; ok {
		return id
	}
	if t.known == nil || len(t.known) >= 10*maxNodes {
		t.known = map[ref]string{}
	}
	t.last++
	t.known[r] = "e" + strconv.Itoa(t.last)
	return t.known[r]
}

// view is an observation, with the nodes that its ids stand for.
type view struct {
	observe.Observation
	ids   *idTable
	nodes map[string]*node
	// modal is the window that shuts out the others, if there is one.
	modal *node
	// front is the window that takes keys.
	front *node
	// hasContent reports that there is more to read than window titles.
	hasContent bool
}

// place is where in the view a node is.
type place struct {
	group     int
	coveredBy string
	form      *observe.Form
}

func newView(t *tree, ids *idTable) *view {
	v := &view{ids: ids, nodes: map[string]*node{}}
	windows := t.root.children
	var front *node
	for _, w := range windows {
		if w.is(stateModal) {
			v.modal = w
		}
		if w.name != "" && (front == nil || !front.is(stateActive|stateModal) || w.is(stateModal)) {
			front = w
		}
	}
	if front != nil {
		v.Title = front.name
	}
	if len(windows) > 0 {
		v.front = cmp.Or(v.modal, windows[len(windows)-1])
	}
	v.group(observe.Box, "", place{group: -1}, func(at place) {
		for _, w := range windows {
			v.addWindow(w, at)
		}
	})
	if t.cut.Load() {
		v.Notes = append(v.Notes, fmt.Sprintf(
			"only part of the application was read: the limits are %d nodes, %d children of one node, and %d characters of one text",
			maxNodes, maxChildren, maxText))
	}
	v.Notes = append(v.Notes, t.notes...)
	v.NameTwins()
	return v
}

// group adds a group around what fill adds.
func (v *view) group(kind observe.GroupKind, label string, at place, fill func(place)) {
	v.Groups = append(v.Groups, observe.Group{Kind: kind, Label: label, Parent: at.group, From: len(v.Passages)})
	at.group = len(v.Groups) - 1
	fill(at)
	v.Groups[at.group].To = len(v.Passages)
}

func (v *view) addWindow(w *node, at place) {
	kind := observe.Section
	if w.role == roleDialog || w.role == roleAlert || w.role == roleFileChooser {
		kind = observe.Modal
	}
	// Accessibility actions ignore a modal dialog, so the view has to enforce
	// it. Windows that came later, such as its menus, belong to it.
	if v.modal != nil && w.index < v.modal.index {
		at.coveredBy = strings.TrimSuffix("dialog "+strconv.Quote(v.modal.name), ` ""`)
	}
	at.form = formOf(w)
	v.group(kind, w.name, at, func(at place) {
		if w.name != "" {
			v.Passages = append(v.Passages, observe.Passage{Text: w.name, Shown: w.name, Heading: 1, Group: at.group})
		}
		v.addChildren(w, at)
	})
}

// formOf treats a window with a default button as a form, since Enter in one of
// its fields presses that button and the review guard has to know.
func formOf(window *node) *observe.Form {
	var buttons []string
	window.each(func(n *node) {
		if n.is(stateDefault) {
			buttons = append(buttons, nameOf(n))
		}
	})
	if buttons == nil {
		return nil
	}
	return &observe.Form{Method: "dialog", Submit: strings.Join(buttons, " or ")}
}

func (v *view) addChildren(n *node, at place) {
	if !n.isTable() {
		for _, child := range readingOrder(n.children) {
			v.add(child, at)
		}
		return
	}
	// A table lists its cells flat.
	for rest := n.children; len(rest) > 0; {
		first := rest[0]
		end := slices.IndexFunc(rest, func(c *node) bool { return c.role != first.role || c.row != first.row })
		if end < 0 {
			end = len(rest)
		}
		v.group(observe.Row, "", at, func(at place) {
			for _, cell := range rest[:end] {
				v.add(cell, at)
			}
		})
		rest = rest[end:]
	}
}

func (v *view) add(n *node, at place) {
	if n.inDropDown() && n.find((*node).editable) == nil || n.role == roleScrollBar {
		return
	}
	kind, grouped := groupKind(n)
	if !grouped {
		v.addNode(n, at)
		return
	}
	label := n.name
	if kind == observe.Cell || kind == observe.Item {
		label = ""
	}
	v.group(kind, label, at, func(at place) { v.addNode(n, at) })
}

func (v *view) addNode(n *node, at place) {
	var id string
	if control, ok := controlOf(n); ok {
		id = v.register(n)
		control.ID, control.Group, control.Passage, control.CoveredBy = id, at.group, len(v.Passages), at.coveredBy
		if n.isField() {
			control.Form = at.form
		}
		v.Controls = append(v.Controls, control)
		v.hasContent = true
	}
	if text := textOf(n); text != "" {
		if owner := n.closest(isControl); owner != nil && owner.role != rolePageTab {
			id = v.register(owner)
		}
		passage := observe.Passage{ID: id, Text: text, Group: at.group}
		if inView(n) {
			passage.Shown = text
		}
		v.Passages = append(v.Passages, passage)
		v.hasContent = true
	}
	if bar := scrollBar(n); bar != nil && at.coveredBy == "" {
		v.Panes = append(v.Panes, observe.Pane{
			ID: v.register(n), Name: paneName(n), Up: bar.span.now > bar.span.min, Down: bar.span.now < bar.span.max,
		})
	}
	v.addChildren(n, at)
}

func (v *view) register(n *node) string {
	id := v.ids.of(n.ref)
	v.nodes[id] = n
	return id
}

// textOf returns the line that n adds to the window's text. What the user puts
// into a field is no part of that, or typing the expected words would pass a check.
func textOf(n *node) string {
	if n.isField() && !n.displays || n.role == roleIcon {
		return ""
	}
	text := cmp.Or(strings.TrimSpace(n.text), n.name)
	// A frame or button is often named after a label that it holds.
	if text == "" || n.find(func(c *node) bool { return c.role == roleLabel && c.name == text }) != nil {
		return ""
	}
	return text
}

func groupKind(n *node) (kind observe.GroupKind, grouped bool) {
	switch {
	case n.isTable():
		return observe.Table, true
	case n.role == roleTableCell:
		return observe.Cell, n.parent.isTable()
	case n.role == roleList || n.role == roleListBox:
		return observe.List, true
	case n.role == roleListItem:
		return observe.Item, true
	case n.role == roleMenuBar:
		return observe.Nav, true
	case n.name != "" && (n.role == rolePanel || n.role == rolePageTab || n.role == roleMenu):
		return observe.Section, len(n.children) > 0
	}
	return observe.Box, len(n.children) > 1
}

// scrollBar returns the vertical bar of a scroll pane whose content overflows.
func scrollBar(n *node) *node {
	for _, c := range n.children {
		if c.role == roleScrollBar && c.is(stateVertical) && c.span != nil && c.span.max > c.span.min {
			return c
		}
	}
	return nil
}

func paneName(pane *node) string {
	content := pane.children[0]
	if content.isTable() {
		return cmp.Or(pane.name, content.name, "list")
	}
	return cmp.Or(pane.name, content.name, "pane")
}
