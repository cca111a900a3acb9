package run

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// The operations that an option's id begins with.
const (
	opClick       = "CLICK"
	opType        = "TYPE_TEXT"
	opSelect      = "SELECT"
	opEnter       = "PRESS_ENTER"
	opHover       = "HOVER"
	opDoubleClick = "DOUBLE_CLICK"
	opScrollUp    = "SCROLL_UP"
	opScrollDown  = "SCROLL_DOWN"
	opAccept      = "DIALOG_ACCEPT"
	opDismiss     = "DIALOG_DISMISS"
	opWait        = "WAIT"
)

var kinds = map[string]action.Kind{
	opClick: action.Click, opType: action.Type, opSelect: action.Select, opEnter: action.Keypress,
	opHover: action.Move, opDoubleClick: action.DoubleClick, opScrollUp: action.Scroll, opScrollDown: action.Scroll,
	opAccept: action.Dialog, opDismiss: action.Dialog, opWait: action.Wait,
}

// choice is what an option's id stands for.
type choice struct {
	op, target string
	option     int
}

func (c choice) id() string {
	switch {
	case c.op == opSelect:
		return c.op + ":" + c.target + ":" + strconv.Itoa(c.option)
	case c.target != "":
		return c.op + ":" + c.target
	}
	return c.op
}

// candidate is a choice on one reading of the page.
type candidate struct {
	choice
	control *observe.Control
}

// candidates lists all that a chooser may do on the page, in reading order.
func (r *Run) candidates() []candidate {
	if d := r.page.Dialog; d != nil {
		list := []candidate{{choice: choice{op: opAccept}}, {choice: choice{op: opDismiss}}}
		if d.Kind == "prompt" && r.opts.NoTyping {
			return list[1:]
		}
		return list
	}
	controls := r.usableControls()
	list := make([]candidate, 0, len(controls)+2*len(r.page.Panes))
	for _, c := range controls {
		add := func(op string, offered bool) {
			if offered {
				list = append(list, candidate{choice{op: op, target: c.ID}, c})
			}
		}
		typing := c.Can.Has(observe.Type) && r.mayType(c)
		add(opType, typing)
		add(opEnter, c.Can.Has(observe.Type) && (c.Value != "" || c.Password && typing && r.log.typed == c.ID))
		// Clicking a plain field does nothing that typing would not.
		add(opClick, c.Can.Has(observe.Click) && !c.Password && !c.Can.Has(observe.Upload) &&
			(!c.Can.Has(observe.Type) || c.Role == "combobox") && len(c.Options) == 0)
		add(opDoubleClick, c.Can.Has(observe.DoubleClick))
		add(opHover, c.Can.Has(observe.Hover))
		for i, o := range c.Options {
			if c.Can.Has(observe.Select) && !o.Disabled && !o.Selected {
				list = append(list, candidate{choice{opSelect, c.ID, i}, c})
			}
		}
	}
	for _, pane := range r.page.Panes {
		if pane.Down {
			list = append(list, candidate{choice: choice{op: opScrollDown, target: pane.ID}})
		}
		if pane.Up {
			list = append(list, candidate{choice: choice{op: opScrollUp, target: pane.ID}})
		}
	}
	return list
}

// usableControls leaves out what is disabled or covered, and the copies of a
// control, which would only split a chooser's vote.
func (r *Run) usableControls() []*observe.Control {
	controls := make([]*observe.Control, 0, len(r.page.Controls))
	for i := range r.page.Controls {
		if c := &r.page.Controls[i]; !c.Disabled && c.CoveredBy == "" {
			controls = append(controls, c)
		}
	}
	return r.page.Distinct(controls)
}

func (r *Run) mayType(c *observe.Control) bool {
	if s := r.stuckStep(); s != nil && s.Type == action.Type {
		return r.vault.admits(*s.Text, c)
	}
	return !r.opts.NoTyping && (!c.Password || len(r.vault.secretsFor(c)) > 0)
}

// option words a candidate.
func (r *Run) option(c candidate) policy.Option {
	o := policy.Option{ID: c.id()}
	switch c.op {
	case opAccept:
		o.Label = "accept the " + r.describeDialog(r.page.Dialog)
	case opDismiss:
		o.Label = "dismiss the " + r.describeDialog(r.page.Dialog)
	case opScrollDown, opScrollUp:
		o.Label = map[string]string{opScrollDown: "scroll down", opScrollUp: "scroll up"}[c.op]
		if pane, found := r.page.ByID(c.target); found && pane.Name != "" {
			o.Label += ` in the pane "` + r.clean(pane.Name, 60) + `"`
		}
	case opSelect:
		option := c.control.Options[c.option]
		o.Name = r.clean(option.Caption, 120)
		o.Label = `option "` + o.Name + `"`
		for _, part := range [][2]string{{" under ", option.Group}, {" of select ", c.control.Name}, {" in ", c.control.Context}, {", now ", c.control.Value}} {
			if part[1] != "" {
				o.Label += part[0] + r.clean(part[1], 60)
			}
		}
	default:
		verb := map[string]string{opType: "type into ", opEnter: "press Enter in ", opHover: "hover over ", opDoubleClick: "double-click "}[c.op]
		o.Label, o.Name = verb+match.Describe(c.control, r.vault.hide), r.clean(c.control.Name, 120)
	}
	return o
}

// stopOptions returns the options that follow the actions. MORE is among them.
func (r *Run) stopOptions() []policy.Option {
	done := "the page shows that the goal is met"
	if r.stuckStep() != nil {
		done = "this step is already done or is not needed"
	}
	return slices.DeleteFunc([]policy.Option{
		{ID: opWait, Label: "wait for the page to finish loading"},
		{ID: policy.More, Label: "none of these fits: show other controls of this page"},
		{ID: policy.Done, Label: done},
		{ID: policy.Blocked, Label: "there is no way forward"},
		{ID: policy.Review, Label: "a person should decide the next step"},
	}, func(o policy.Option) bool {
		// A page with no text cannot show that anything is done.
		return o.ID == policy.Done && len(r.page.Passages) == 0 || o.ID == opWait && r.page.Dialog != nil
	})
}

// wireSize is the bytes that a value takes as JSON, with a separator.
func wireSize(v any) int {
	data, _ := json.Marshal(v) // Only strings and structs of them come here.
	return len(data) + 1
}
