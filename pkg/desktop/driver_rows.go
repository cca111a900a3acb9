package desktop

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// windowState is the result of get_window_state.
type windowState struct {
	// Elements holds only what can be acted on. Labels, disabled controls and the nesting are only in Markdown.
	Elements  []element
	Markdown  string `json:"tree_markdown"`
	Truncated bool
	Degraded  string `json:"degraded_reason"`
	// Dialogs are the windows over this one. Only Linux lists them.
	Dialogs []struct {
		ID    uint64 `json:"window_id"`
		Modal bool
	}
	window *window
}

// element is one row of a window's tree. One that cannot be acted on has no token.
type element struct {
	Index   int    `json:"element_index"`
	Token   string `json:"element_token"`
	Parent  *int   `json:"parent_index"`
	Depth   int
	Role    string
	Subrole string
	// Label is the name or, if there is none, the value, an id or a hint.
	Label, Value      string
	Actions           []string
	Enabled, Selected *bool
	Frame             *struct{ X, Y, W, H float64 }
	// unnamed reports that Label is not a name.
	unnamed bool
}

var (
	// A row is `- [3] role "name" = "value" (description) [attributes]`, indented by its depth. Each system leaves some of that out.
	rowStart = regexp.MustCompile(`^((?:  )*)- (?:\[(\d+)\] )?([A-Za-z][A-Za-z ]*?)( [="(\[].*|)$`)
	rowRest  = regexp.MustCompile(`(?s)^(?: "(.*?)")?(?: = "(.*)")?(?: \((.*)\))?$`)
)

// imitated reports that the Markdown has two rows for one element. The driver
// escapes nothing, so one of them is a text in the window, and either may be.
func (s *windowState) imitated() bool {
	count := map[string]int{}
	for line := range strings.SplitSeq(s.Markdown, "\n") {
		parts := rowStart.FindStringSubmatch(line)
		if parts != nil {
			count[parts[2]+parts[3]]++
		}
	}
	return slices.ContainsFunc(s.Elements, func(e element) bool { return count[strconv.Itoa(e.Index)+e.Role] > 1 })
}

// rows returns all of a window's rows, in the order of its tree. Elements whose
// rows are missing or in doubt come first, where no text can lend them its name.
func (s *windowState) rows() []element {
	imitated := s.imitated()
	waiting := map[int]element{}
	markdown := s.Markdown
	for _, e := range s.Elements {
		waiting[e.Index] = e
		// A line of a field's content could pass for a row.
		for _, text := range []string{e.Label, e.Value, strings.TrimSpace(e.Value)} {
			if strings.Contains(text, "\n") {
				markdown = strings.ReplaceAll(markdown, `"`+text+`"`, `"…"`)
			}
		}
	}
	var rows []element
	lines := strings.Split(markdown, "\n")
	for i := 0; i < len(lines); i++ {
		parts := rowStart.FindStringSubmatch(lines[i])
		if parts == nil {
			continue
		}
		rest := parts[4]
		index, err := strconv.Atoi(parts[2])
		if err == nil {
			e, listed := waiting[index]
			if listed && e.Role == parts[3] && !imitated {
				e.unnamed = !strings.HasPrefix(rest, ` "`) && !strings.Contains(rest, "("+e.Label+")")
				rows = append(rows, e)
				delete(waiting, index)
			}
			continue
		}
		// A text of several lines goes on until its closing quote.
		for !rowRest.MatchString(rest) && i+1 < len(lines) && !startsRow(lines[i+1]) {
			i++
			rest += "\n" + lines[i]
		}
		told := rowRest.FindStringSubmatch(rest)
		if told == nil {
			continue
		}
		e := element{Depth: len(parts[1]) / 2, Role: parts[3], Label: cmp.Or(told[1], told[3]), Value: told[2]}
		if fromATSPI(e.Role) {
			e.Label, e.Value = told[2], ""
		}
		rows = append(rows, e)
	}
	unlisted := slices.SortedFunc(maps.Values(waiting), func(a, b element) int { return cmp.Compare(a.Index, b.Index) })
	return append(unlisted, rows...)
}

// startsRow tells a row from a bullet in a text.
func startsRow(line string) bool {
	parts := rowStart.FindStringSubmatch(line)
	return parts != nil && (parts[2] != "" || strings.HasPrefix(parts[4], ` "`) || strings.HasPrefix(parts[4], ` = "`))
}

// fromATSPI reports a role as the driver names it on Linux. Windows and macOS begin theirs with a capital.
func fromATSPI(role string) bool { return role == strings.ToLower(role) }

// driverRoles lists the driver's names for a role: Linux's, then Windows', then those of macOS.
var driverRoles = map[role][]string{
	roleButton:        {"push button", "button", "toggle button", "Button", "SplitButton", "AXButton", "AXMenuButton", "AXDisclosureTriangle"},
	roleCheckBox:      {"check box", "CheckBox", "AXCheckBox"},
	roleCheckMenuItem: {"check menu item"},
	roleColumnHeader:  {"table column header", "column header", "HeaderItem"},
	roleComboBox:      {"combo box", "ComboBox", "AXPopUpButton"},
	roleDialog:        {"dialog", "alert", "file chooser", "AXSheet"},
	roleIcon:          {"icon", "image", "Image", "AXImage"},
	roleLabel:         {"label", "static", "Text", "AXStaticText"},
	roleLink:          {"link", "Hyperlink", "AXLink"},
	roleList:          {"list", "list box", "List", "Tree", "AXList", "AXTable", "AXOutline"},
	roleListItem:      {"list item", "ListItem", "DataItem", "AXRow"},
	roleMenu:          {"menu", "AXMenuBarItem"},
	roleMenuBar:       {"menu bar", "MenuBar", "AXMenuBar"},
	roleMenuItem:      {"menu item", "MenuItem", "AXMenuItem"},
	rolePageTab:       {"page tab", "TabItem"},
	rolePanel:         {"panel", "Group", "AXGroup"},
	rolePassword:      {"password text", "AXSecureTextField"},
	roleRadioButton:   {"radio button", "RadioButton", "AXRadioButton"},
	roleRadioMenuItem: {"radio menu item"},
	roleScrollBar:     {"scroll bar", "ScrollBar", "AXScrollBar"},
	roleSlider:        {"slider", "Slider", "AXSlider"},
	roleSpinButton:    {"spin button", "Spinner", "AXIncrementor"},
	roleTableCell:     {"table cell"},
	roleText:          {"text", "entry", "Edit", "Document", "AXTextField", "AXTextArea", "AXComboBox"},
	roleTreeItem:      {"tree item", "TreeItem"},
	roleWindow:        {"frame", "window", "Window", "TitleBar", "AXWindow"},
}

func roleOf(e *element) role {
	switch {
	case e.Subrole == "AXSecureTextField":
		return rolePassword
	case e.Role == "Document" && !slices.Contains(e.Actions, "set_value"):
		return 0
	}
	for r, names := range driverRoles {
		if slices.Contains(names, e.Role) {
			return r
		}
	}
	if slices.Contains(e.Actions, "invoke") || slices.Contains(e.Actions, "AXPress") {
		return roleButton
	}
	return 0
}
