package desktop

import "slices"

// role is a value of AT-SPI's AtspiRole.
type role uint32

const (
	roleAlert         role = 2
	roleCheckBox      role = 7
	roleCheckMenuItem role = 8
	roleComboBox      role = 11
	roleDialog        role = 16
	roleFileChooser   role = 19
	roleIcon          role = 26
	roleLabel         role = 29
	roleList          role = 31
	roleListItem      role = 32
	roleMenu          role = 33
	roleMenuBar       role = 34
	roleMenuItem      role = 35
	rolePageTab       role = 37
	rolePanel         role = 39
	rolePassword      role = 40
	roleButton        role = 43
	roleRadioButton   role = 44
	roleRadioMenuItem role = 45
	roleScrollBar     role = 48
	roleScrollPane    role = 49
	roleSlider        role = 51
	roleSpinButton    role = 52
	roleTable         role = 55
	roleTableCell     role = 56
	roleColumnHeader  role = 57
	roleText          role = 61
	roleToggleButton  role = 62
	roleTreeTable     role = 66
	roleWindow        role = 69
	roleLink          role = 88
	roleTreeItem      role = 91
	roleListBox       role = 98
	roleMenuButton    role = 129
	roleSwitch        role = 130
)

// ariaRoles names the roles that are controls. Text fields are known by their
// state instead.
var ariaRoles = map[role]string{
	roleCheckBox:      "checkbox",
	roleCheckMenuItem: "menuitemcheckbox",
	roleComboBox:      "combobox",
	roleListItem:      "option",
	roleMenu:          "menuitem",
	roleMenuItem:      "menuitem",
	rolePageTab:       "tab",
	rolePassword:      "textbox",
	roleButton:        "button",
	roleRadioButton:   "radio",
	roleRadioMenuItem: "menuitemradio",
	roleSlider:        "slider",
	roleSpinButton:    "spinbutton",
	roleTableCell:     "gridcell",
	roleColumnHeader:  "columnheader",
	roleToggleButton:  "button",
	roleLink:          "link",
	roleTreeItem:      "treeitem",
	roleMenuButton:    "button",
	roleSwitch:        "switch",
}

// states is a set of AT-SPI's AtspiStateType.
type states uint64

const (
	stateActive     states = 1 << 1
	stateChecked    states = 1 << 4
	stateEditable   states = 1 << 7
	stateEnabled    states = 1 << 8
	stateExpandable states = 1 << 9
	stateExpanded   states = 1 << 10
	stateModal      states = 1 << 16
	statePressed    states = 1 << 20
	stateSelectable states = 1 << 22
	stateSelected   states = 1 << 23
	stateSensitive  states = 1 << 24
	stateShowing    states = 1 << 25
	stateVertical   states = 1 << 29
	stateVisible    states = 1 << 30
	stateRequired   states = 1 << 33
	stateInvalid    states = 1 << 36
	stateDefault    states = 1 << 39
	// These two are ours: cua-driver read the node from AT-SPI; it did not say whether the node is checked.
	stateATSPI  states = 1 << 62
	stateUntold states = 1 << 63
)

// box is a node's place in its window.
type box struct{ X, Y, Width, Height int32 }

// span is the range of a slider, spin button or scroll bar.
type span struct{ min, max, now float64 }

// node is what was read of one accessible object.
type node struct {
	ref      ref
	parent   *node
	children []*node
	// index is the position among all the parent's children, showing or not.
	index       int32
	role        role
	states      states
	interfaces  []string
	name        string
	description string
	// label is the text that the application ties to a field.
	label string
	// text is always empty for a password field.
	text    string
	actions []string
	box     box
	span    *span
	// row is a cell's row in its table.
	row int32

	// The rest is set only by cua-driver. A token lasts until its window is next read.
	window *window
	token  string
	// displays marks a field that may be a read-only display, so that its content counts as text.
	displays bool
}

// is reports whether n has any of the states.
func (n *node) is(s states) bool { return n.states&s != 0 }

func (n *node) implements(iface string) bool { return slices.Contains(n.interfaces, atspi+iface) }

func (n *node) enabled() bool { return n.is(stateEnabled | stateSensitive) }

func (n *node) editable() bool { return n.is(stateEditable) && n.implements("EditableText") }

// isField reports whether n holds a value that the user gives it.
func (n *node) isField() bool {
	return n.editable() || slices.Contains([]role{rolePassword, roleComboBox, roleSlider, roleSpinButton}, n.role)
}

func (n *node) isTable() bool { return n.role == roleTable || n.role == roleTreeTable }

// action returns the index of the first of the named actions that n has, or -1.
func (n *node) action(names ...string) int {
	for _, name := range names {
		if i := slices.Index(n.actions, name); i >= 0 {
			return i
		}
	}
	return -1
}

// closest returns n or the nearest of its ancestors that matches, or nil.
func (n *node) closest(match func(*node) bool) *node {
	for n != nil && !match(n) {
		n = n.parent
	}
	return n
}

// find returns the first of n's descendants that matches, or nil.
func (n *node) find(match func(*node) bool) *node {
	for _, child := range n.children {
		if match(child) {
			return child
		}
		if found := child.find(match); found != nil {
			return found
		}
	}
	return nil
}

// each visits n and then its descendants.
func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}

// inDropDown reports whether n is part of a combo box's list of options.
func (n *node) inDropDown() bool {
	return !n.isField() && n.closest(func(p *node) bool { return p.role == roleComboBox }) != nil
}
