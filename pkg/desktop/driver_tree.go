package desktop

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

var (
	// masked matches what a password field shows in place of its content.
	masked = regexp.MustCompile(`^[•●∙*\x{f79a}]+$`)
	// secretName matches the name or id of a field that is taken for a password field.
	secretName = regexp.MustCompile(`(?i)pass(word|wort|wd|code|phrase)|contraseña|mot de passe|\bpin\b`)
	// dismissing matches the buttons that Enter does not press.
	dismissing = regexp.MustCompile(`(?i)^(cancel|close|help|no|back|apply|minimi[sz]e|maximi[sz]e|restore|)$`)
)

// buildTree makes of the driver's windows, the front one first, the tree that AT-SPI would give.
func buildTree(states []windowState, typed map[ref]bool) *tree {
	t := &tree{root: new(node)}
	modal := map[uint64]bool{}
	for _, s := range states {
		for _, dialog := range s.Dialogs {
			modal[dialog.ID] = dialog.Modal
		}
	}
	inFront := map[sighting]bool{}
	for _, s := range states {
		w := &node{role: roleWindow, name: textkit.Squeeze(s.window.Title), window: s.window}
		content := w.adopt(new(node))
		nest(content, s.rows())
		content.dropUnseen(inFront, content.find(hasPlace) == nil)
		if w.name == "" && len(content.children) == 0 {
			continue // Such as a shadow or an overlay, which must not be sent the keys.
		}
		content.each(func(n *node) { inFront[sightingOf(n)] = hasPlace(n) })
		content.each(straighten)
		content.each(markRows)
		content.each(finishField)
		identify(w, typed)
		guessDefault(w)
		if modal[s.window.ID] {
			w.role, w.states = roleDialog, stateModal
		}
		t.root.children = slices.Concat([]*node{w}, liftSheets(content), t.root.children)
		if s.Truncated || s.Degraded != "" {
			t.notes = append(t.notes, fmt.Sprintf("cua-driver read only part of the window %q", w.name))
		}
	}
	var index int32
	for _, w := range t.root.children {
		w.parent, w.index = t.root, index
		index++
	}
	return t
}

func (n *node) adopt(child *node) *node {
	child.parent, child.window = n, n.window
	n.children = append(n.children, child)
	return child
}

// nest adds rows under top. The driver leaves out the boxes that have no name, but not their depth.
func nest(top *node, rows []element) {
	// open holds, for each depth, the node that takes the rows of that depth.
	open := []*node{top}
	indexes := map[*node]int{}
	var field *element
	for i := range rows {
		e := &rows[i]
		n := nodeOf(e)
		// A field may repeat its content in a text of its own.
		inField := field != nil && e.Depth > field.Depth
		if inField && n.role == roleLabel && (masked.MatchString(n.name) || n.name == textkit.Squeeze(cmp.Or(field.Value, field.Label))) {
			continue
		}
		if !inField {
			field = nil
		}
		depth := min(max(e.Depth, 0), maxDepth)
		open = open[:min(len(open), depth+1)]
		// A row that merely follows a control at a greater depth lies in a box that was left out.
		for len(open) > 1 && e.Token != "" && open[len(open)-1].token != "" && (e.Parent == nil || *e.Parent != indexes[open[len(open)-1]]) {
			open = open[:len(open)-1]
		}
		for len(open) <= depth {
			open = append(open, open[len(open)-1].adopt(new(node)))
		}
		open[depth].adopt(n)
		indexes[n] = e.Index
		switch {
		case n.isField():
			field = e
		case n.role != roleLabel:
			open = append(open, n)
		}
	}
}

const maxDepth = 200

func nodeOf(e *element) *node {
	n := &node{role: roleOf(e), name: textkit.Squeeze(e.Label), token: e.Token, actions: e.Actions}
	if e.Frame != nil {
		n.box = box{int32(e.Frame.X), int32(e.Frame.Y), int32(e.Frame.W), int32(e.Frame.H)}
	}
	set := func(holds bool, s states) {
		if holds {
			n.states |= s
		}
	}
	checkable := slices.Contains([]role{roleCheckBox, roleRadioButton, roleCheckMenuItem, roleRadioMenuItem, roleButton}, n.role)
	// macOS gives a box's state as its value.
	byValue := checkable && strings.HasPrefix(e.Role, "AX") && (e.Value == "0" || e.Value == "1")
	selected := e.Selected != nil && *e.Selected
	set(e.Token != "" && (e.Enabled == nil || *e.Enabled), stateEnabled)
	set(n.role == roleListItem && e.Token != "", stateSelectable)
	set(hasPlace(n), stateShowing)
	set(selected, stateSelected)
	set(checkable && !byValue && selected || byValue && e.Value == "1", stateChecked)
	set(!byValue && (!checkable || e.Selected == nil), stateUntold)
	set(fromATSPI(e.Role), stateATSPI)
	set(n.role == roleText || n.role == rolePassword, stateEditable)
	if n.is(stateEditable) {
		n.interfaces = []string{atspi + "EditableText"}
	}
	// A slider's label gives its number as "37", and its value as "37.0".
	isValue := n.name == textkit.Squeeze(e.Value) || n.name+".0" == e.Value
	switch {
	case n.role == roleLabel:
		n.text = cmp.Or(e.Value, e.Label)
		n.name = textkit.Squeeze(n.text)
	case n.role == roleWindow || n.role == roleDialog:
		n.name = "" // The title is the window's own.
	case n.role == roleScrollBar:
		n.name, n.text = "", e.Value
		n.span = scrollSpan(e)
		set(n.box.Height > n.box.Width, stateVertical)
	case isValue && (n.isField() || byValue):
		n.name = ""
	case e.unnamed && !isValue:
		n.name, n.description = "", n.name
	}
	if n.isField() {
		n.text = e.Value
		// The driver does not say whether an area of text can be edited. A line of it has an action for Enter.
		isArea := e.Role == "AXTextArea" || e.Role == "Document" || e.Role == "text" && len(e.Actions) == 0
		n.displays = n.role == roleText && (isArea || e.Token == "") && strings.TrimSpace(e.Value) != ""
	}
	return n
}

// scrollSpan guesses a scroll bar's range, of which the driver gives at most the position.
func scrollSpan(e *element) *span {
	now, err := strconv.ParseFloat(e.Value, 64)
	switch {
	case err != nil:
		return &span{0, 2, 1}
	case e.Role == "AXScrollBar":
		return &span{0, 1, now}
	}
	return &span{0, now + 1, now}
}

func hasPlace(n *node) bool { return n.box.Width > 0 && n.box.Height > 0 }

// sighting tells that two windows list one control, as they do a menu bar, an open menu or an owned dialog.
type sighting struct {
	role role
	name string
	box  box
}

func sightingOf(n *node) sighting { return sighting{n.role, n.name, n.box} }

// dropUnseen drops what a window in front has listed, and what is hidden: the driver lists
// that too, with no place. Such a control is kept if reachable, as it is in a pane that scrolls.
func (n *node) dropUnseen(inFront map[sighting]bool, reachable bool) {
	reachable = reachable || scrollBar(n) != nil && n.role != roleWindow
	n.children = slices.DeleteFunc(n.children, func(c *node) bool {
		hidden := c.token != "" && !reachable && !hasPlace(c) && c.find(hasPlace) == nil
		// The Apple menu is in every application's bar, and is the system's.
		return hidden || inFront[sightingOf(c)] && c.role != roleWindow && c.role != 0 || c.role == roleMenu && c.name == "Apple"
	})
	for _, c := range n.children {
		c.dropUnseen(inFront, reachable)
	}
}

// straighten turns round the children of a GTK grid, which come last first. The driver
// names a control that has no name after the label listed before it, which is then the wrong one.
func straighten(n *node) {
	list := n.children
	if len(list) < 2 || list[len(list)-1].role != roleLabel || !list[len(list)-1].is(stateATSPI) {
		return
	}
	placed := slices.DeleteFunc(slices.Clone(list), func(c *node) bool { return !hasPlace(c) })
	reversed := len(placed) == 1 && placed[0].isField() && list[0].role != roleLabel
	if len(placed) > 1 {
		order := readingOrder(placed)
		reversed = slices.Index(order, placed[0]) > slices.Index(order, placed[len(placed)-1])
	}
	if !reversed {
		return
	}
	for i, c := range list[1:] {
		if c.role != roleLabel && list[i].role == roleLabel && c.name == list[i].name {
			c.name = ""
		}
	}
	slices.Reverse(list)
}

// markRows makes a table of a box that holds column headers and then cells.
func markRows(n *node) {
	var columns, cells int32
	for _, c := range n.children {
		if c.role == roleColumnHeader {
			columns++
		}
		if c.role == roleTableCell && columns > 0 {
			n.role, c.row = roleTable, cells/columns
			cells++
		}
	}
}

// finishField sorts out a field's name and content, and empties a password field.
func finishField(n *node) {
	if !n.isField() {
		return
	}
	// On Linux these two have their content as their label, and no value.
	if n.is(stateATSPI) && (n.role == rolePassword || n.role == roleComboBox) && n.name != "" {
		window := n.closest(func(p *node) bool { return p.parent == nil })
		if window.find(func(c *node) bool { return c.role == roleLabel && c.name == n.name }) == nil {
			n.name, n.text = "", n.name
		}
	}
	n.label, n.name = n.name, ""
	// The driver does not mark a password field on Windows or macOS.
	secret := masked.MatchString(n.text) || secretName.MatchString(nameOf(n)+" "+n.description)
	if n.role == roleText && !n.is(stateATSPI) && secret {
		n.role = rolePassword
	}
	if n.role == rolePassword {
		n.text, n.displays = "", false
	}
}

// identify gives each control and pane of a window a reference that lasts from one reading to the
// next, which a token does not. Twins are numbered, and all get new ones when their count changes.
func identify(w *node, typed map[ref]bool) {
	twins := map[string][]*node{}
	w.each(func(n *node) {
		switch {
		case isControl(n):
			// A field can turn out to be a password field once it has content.
			kind := n.role
			if kind == rolePassword {
				kind = roleText
			}
			key := fmt.Sprint(kind, " ", nameOf(n))
			twins[key] = append(twins[key], n)
		case scrollBar(n) != nil:
			twins["pane"] = append(twins["pane"], n)
		}
	})
	for key, list := range twins {
		for i, n := range list {
			n.ref = ref{strconv.FormatUint(w.window.ID, 10), dbus.ObjectPath(fmt.Sprintf("%d/%d %s", i, len(list), key))}
			n.displays = n.displays && !typed[n.ref]
		}
	}
}

// guessDefault marks the button that Enter presses in a dialog, which the review guard has to know
// and the driver does not say. It is taken to be the last that does something, if there is a Cancel.
// Disabled ones after it are marked too: typing may enable one, but it may also be a text that poses as one.
func guessDefault(w *node) {
	var last []*node
	var cancels bool
	w.each(func(n *node) {
		if n.role == roleButton && !dismissing.MatchString(n.name) {
			if n.enabled() {
				last = nil
			}
			last = append(last, n)
		}
		cancels = cancels || n.role == roleButton && strings.EqualFold(n.name, "cancel")
	})
	if !cancels {
		return
	}
	for _, n := range last {
		n.states |= stateDefault
	}
}

// liftSheets takes macOS's sheets out of their window, as the modal dialogs that they are.
func liftSheets(content *node) []*node {
	var sheets []*node
	for {
		sheet := content.find(func(n *node) bool { return n.role == roleDialog && !n.is(stateATSPI) })
		if sheet == nil {
			return sheets
		}
		sheet.parent.children = slices.DeleteFunc(sheet.parent.children, func(n *node) bool { return n == sheet })
		sheet.states |= stateModal
		sheets = append(sheets, sheet)
	}
}
