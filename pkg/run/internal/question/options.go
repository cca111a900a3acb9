package question

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// The operations that an option's id begins with.
const (
	Click       = "CLICK"
	Type        = "TYPE_TEXT"
	Select      = "SELECT"
	Enter       = "PRESS_ENTER"
	Hover       = "HOVER"
	DoubleClick = "DOUBLE_CLICK"
	ScrollUp    = "SCROLL_UP"
	ScrollDown  = "SCROLL_DOWN"
	Accept      = "DIALOG_ACCEPT"
	Dismiss     = "DIALOG_DISMISS"
	Wait        = "WAIT"
	Escape      = "PRESS_ESCAPE"
	Back        = "BACK"
	// Drag picks a control up. The next question offers Drop and PutBack.
	Drag    = "DRAG"
	Drop    = "DROP"
	PutBack = "CANCEL_DRAG"
)

var kinds = map[string]action.Kind{
	Click: action.Click, Type: action.Type, Select: action.Select, Enter: action.Keypress,
	Hover: action.Move, DoubleClick: action.DoubleClick, ScrollUp: action.Scroll, ScrollDown: action.Scroll,
	Accept: action.Dialog, Dismiss: action.Dialog, Wait: action.Wait,
	Escape: action.Keypress, Back: action.Back, Drag: action.Drag, Drop: action.Drag,
}

// Choice is what an option's id stands for.
type Choice struct {
	Op, Target string
	// Index is the position of a select's option.
	Index int
}

// Kind returns the type of action that the choice is, or "" if it is none.
func (c Choice) Kind() action.Kind { return kinds[c.Op] }

// ID returns the option's id.
func (c Choice) ID() string {
	switch {
	case c.Op == Select:
		return c.Op + ":" + c.Target + ":" + strconv.Itoa(c.Index)
	case c.Target != "":
		return c.Op + ":" + c.Target
	}
	return c.Op
}

// Candidate is a choice on one reading of the page.
type Candidate struct {
	Choice
	Control *observe.Control
	// words are those of the passage that something may be dropped on.
	words string
	// repeat says that it only repeats what is there: the control has a likelier option, as a
	// button that can also be hovered has, or it is a link to this very page.
	repeat bool
}

// option words a candidate.
func (s *Scene) option(c Candidate) policy.Option {
	o := policy.Option{ID: c.ID()}
	switch c.Op {
	case Accept:
		o.Label = "accept the " + s.Vault.DescribeDialog(s.Page.Dialog)
	case Dismiss:
		o.Label = "dismiss the " + s.Vault.DescribeDialog(s.Page.Dialog)
	case ScrollDown, ScrollUp:
		o.Label = map[string]string{ScrollDown: "scroll down", ScrollUp: "scroll up"}[c.Op]
		if pane, found := s.Page.ByID(c.Target); found && pane.Name != "" {
			o.Label += " in the pane " + s.Vault.Quote(pane.Name, 60)
		}
	case Escape:
		o.Label = "press Escape, to close what is open"
	case Back:
		o.Label = "go back to the page before"
	case Drop:
		if c.Control == nil {
			o.Label, o.Name = "drop it on the text "+s.Vault.Quote(c.words, 80), s.Vault.Clean(c.words, 120)
		} else {
			o.Label, o.Name = "drop it on "+s.Vault.Describe(c.Control), s.Vault.Clean(c.Control.Name, 120)
		}
	case Select:
		option := c.Control.Options[c.Index]
		o.Name = s.Vault.Clean(option.Caption, 120)
		o.Label = `option "` + o.Name + `"`
		for _, part := range [][2]string{{" under ", option.Group}, {" of select ", c.Control.Name}, {" in ", c.Control.Context}, {", now ", c.Control.Value}} {
			if part[1] != "" {
				o.Label += part[0] + s.Vault.Clean(part[1], 60)
			}
		}
	default:
		verb := map[string]string{Type: "type into ", Enter: "press Enter in ", Hover: "hover over ", DoubleClick: "double-click ", Drag: "drag "}[c.Op]
		if c.Op == Type && strings.Contains(c.Control.Value, "\n") {
			verb = "replace all the text of "
		}
		o.Label, o.Name = verb+s.Vault.Describe(c.Control), s.Vault.Clean(c.Control.Name, 120)
	}
	return o
}

// stopOptions returns the options that follow the actions. MORE is among them.
func (s *Scene) stopOptions() []policy.Option {
	more := policy.Option{ID: policy.More, Label: "none of these fits: show other controls of this page"}
	if s.Dragged != nil {
		return []policy.Option{more, {ID: PutBack, Label: "drag nothing after all"}}
	}
	done := "the page shows that the goal is met"
	if s.Stuck != nil {
		done = "this step is already done or is not needed"
	}
	return slices.DeleteFunc([]policy.Option{
		{ID: Wait, Label: "wait for the page to finish loading"},
		more,
		{ID: policy.Done, Label: done},
		{ID: policy.Blocked, Label: "there is no way forward"},
		{ID: policy.Review, Label: "a person should decide the next step"},
	}, func(o policy.Option) bool {
		// A page with no text cannot show that anything is done.
		return o.ID == policy.Done && len(s.Page.Passages) == 0 || o.ID == Wait && s.Page.Dialog != nil
	})
}

// wireSize is the bytes that a value takes as JSON, with a separator.
func wireSize(v any) int {
	data, _ := json.Marshal(v) // Only strings and structs of them come here.
	return len(data) + 1
}

// OperationOf returns the name that an option would give a written action.
func OperationOf(a action.Action) string {
	switch {
	case a.Type == action.Type:
		return Type
	case a.Type == action.Move && a.Target != "":
		return Hover
	case a.Type == action.Dialog && *a.Accept:
		return Accept
	case a.Type == action.Dialog:
		return Dismiss
	case a.Type == action.Keypress && len(a.Keys) == 1 && strings.EqualFold(a.Keys[0], "Enter"):
		return Enter
	case a.Type == action.Keypress && len(a.Keys) == 1 && strings.EqualFold(a.Keys[0], "Escape"):
		return Escape
	case a.Type == action.Scroll && a.DeltaY != nil && *a.DeltaY < 0:
		return ScrollUp
	case a.Type == action.Scroll && a.DeltaY != nil && *a.DeltaY > 0:
		return ScrollDown
	}
	return strings.ToUpper(string(a.Type))
}
