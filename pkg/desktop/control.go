package desktop

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// The names that toolkits give their accessibility actions.
var (
	clickActions = []string{"toggle", "click", "press", "jump", "showmenu"}
	enterActions = []string{"activate"}
)

const expandAction = "expand or contract"

// isControl reports whether a person can operate n, when it is enabled.
func isControl(n *node) bool {
	switch n.role {
	case roleMenu:
		// The box around a context menu's items has the role too.
		return n.name != ""
	case roleTableCell:
		return len(n.children) == 0 && (n.name != "" || n.action("toggle") >= 0)
	case roleListItem:
		return n.is(stateSelectable) || len(n.actions) > 0
	default:
		return ariaRoles[n.role] != "" || n.editable()
	}
}

// controlOf describes n, all but its place in the observation.
func controlOf(n *node) (observe.Control, bool) {
	if !isControl(n) || n.inDropDown() {
		return observe.Control{}, false
	}
	c := observe.Control{
		Role: cmp.Or(ariaRoles[n.role], "textbox"), Name: nameOf(n), Can: observe.Click,
		InView: inView(n), Disabled: !n.enabled(), Password: n.role == rolePassword,
	}
	switch {
	case n.role == roleComboBox && n.window != nil:
		// cua-driver lists the options only while they are open.
		c.Can, c.Value = observe.Select|observe.Click, n.text
	case n.role == roleComboBox:
		c.Can = observe.Select
		for _, item := range options(n) {
			// The items of a closed list need not say which is chosen.
			chosen := item.name == n.name || n.name == "" && item.is(stateSelected)
			c.Options = append(c.Options, observe.Option{Caption: item.name, Disabled: !item.enabled(), Selected: chosen})
			if chosen {
				c.Value = item.name
			}
		}
	case n.span != nil && n.isField():
		c.Can, c.Value = observe.Type, strconv.FormatFloat(n.span.now, 'f', -1, 64)
		c.States = append(c.States, fmt.Sprintf("from %g to %g", n.span.min, n.span.max))
	case n.isField():
		c.Can, c.Value = observe.Type, n.text
	case n.role == roleTableCell && n.action("toggle") >= 0:
		c.Role = "checkbox"
	case n.role == roleTableCell && n.action(enterActions...) >= 0:
		c.Can |= observe.DoubleClick
	}
	c.States = append(c.States, statesOf(n, c.Role)...)
	return c, true
}

func nameOf(n *node) string {
	switch {
	case n.role == roleComboBox:
		// GTK names a combo box after its choice.
		return cmp.Or(n.label, labelBefore(n), n.description, n.name)
	case n.isField():
		if combo := n.parent.closest(func(p *node) bool { return p.role == roleComboBox }); combo != nil {
			return nameOf(combo)
		}
		return cmp.Or(n.label, n.name, labelBefore(n), n.description)
	case n.name != "" || n.role == roleTableCell:
		return n.name
	case n.role != rolePageTab:
		if inner := n.find(func(c *node) bool { return c.role == roleLabel && c.name != "" }); inner != nil {
			return inner.name
		}
		return cmp.Or(n.label, n.description, labelBefore(n))
	}
	return cmp.Or(n.label, n.description)
}

// options returns a combo box's items.
func options(combo *node) []*node {
	list := combo.find(func(n *node) bool { return n.role == roleMenu || n.role == roleList || n.role == roleListBox })
	if list == nil {
		return nil
	}
	var items []*node
	for _, item := range list.children {
		if item.name != "" {
			items = append(items, item)
		}
	}
	return items
}

func statesOf(n *node, ariaRole string) []string {
	var out []string
	add := func(holds bool, state string) {
		if holds {
			out = append(out, state)
		}
	}
	switch ariaRole {
	case "checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio":
		add(n.is(stateChecked), "checked")
		add(!n.is(stateChecked|stateUntold), "unchecked")
	case "button":
		add(n.is(stateChecked|statePressed), "pressed")
	case "tab", "option", "gridcell", "treeitem":
		add(n.is(stateSelected), "selected")
	}
	expanded := n.is(stateExpanded) || n.role == roleMenu && len(n.children) > 0
	add(expanded, "expanded")
	add(!expanded && (n.is(stateExpandable) || n.role == roleMenu), "collapsed")
	add(n.is(stateRequired), "required")
	add(n.is(stateInvalid), "invalid")
	return out
}
