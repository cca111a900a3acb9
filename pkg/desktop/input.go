package desktop

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const notKept = "the field did not keep the text as it was typed"

// input turns one action into accessibility calls on its target.
type input struct {
	bus     *bus
	node    *node
	control *observe.Control
	notes   []string
	// direct is a connection of this action's own, if the application offers one.
	direct *bus
}

func (in *input) do(ctx context.Context, act action.Action) error {
	switch act.Type {
	case action.Click:
		return in.click(ctx)
	case action.Type:
		return in.fill(ctx, act)
	case action.Select:
		return in.choose(ctx, act)
	case action.Scroll:
		return in.scroll(ctx, act)
	default: // A double click or Enter.
		i, err := in.enterAction()
		if err != nil {
			return err
		}
		if cell := cellOf(in.node); cell != nil {
			if err := in.selectRow(ctx, cell); err != nil {
				return err
			}
		}
		return in.perform(ctx, i)
	}
}

func (in *input) what() string { return fmt.Sprintf("%s %q", in.control.Role, in.control.Name) }

// send makes a call that reports whether the application went along with it.
func (in *input) send(ctx context.Context, b *bus, r ref, method string, args ...any) error {
	done, err := call[bool](ctx, b, r, method, args...)
	if err == nil && !done {
		return fmt.Errorf("the application declined the action on %s", in.what())
	}
	return err
}

// perform runs one of the node's own actions. GTK runs a modal dialog inside
// the call that opened it, and serves that connection no further until the
// dialog closes. So the call goes over a connection that nothing else needs.
func (in *input) perform(ctx context.Context, index int) error {
	via := in.bus
	address, err := call[string](ctx, in.bus, ref{in.node.ref.Name, rootPath}, "Application.GetApplicationBusAddress")
	if err == nil && strings.HasPrefix(address, "unix:") && !strings.Contains(address, ";") {
		if conn, err := dial(ctx, address, nil); err == nil {
			in.direct = &bus{conn: conn}
			via = in.direct
		}
	}
	return in.send(ctx, via, in.node.ref, "Action.DoAction", int32(index))
}

func (in *input) close() {
	if in.direct != nil {
		_ = in.direct.conn.Close()
	}
}

func (in *input) enterAction() (int, error) {
	i := in.node.action(enterActions...)
	if i < 0 {
		return 0, refuse("%s offers no accessibility action for Enter or a double click", in.what())
	}
	return i, nil
}

func (in *input) click(ctx context.Context) error {
	n := in.node
	if n.isField() {
		return in.send(ctx, in.bus, n.ref, "Component.GrabFocus")
	}
	if i := n.action(clickActions...); i >= 0 {
		return in.perform(ctx, i)
	}
	if cell := cellOf(n); cell != nil {
		if err := in.selectRow(ctx, cell); err != nil {
			return err
		}
		if i := n.action(expandAction); i >= 0 && n.is(stateExpandable) {
			return in.perform(ctx, i)
		}
		return nil
	}
	if n.is(stateSelectable) && n.parent.implements("Selection") {
		return in.send(ctx, in.bus, n.parent.ref, "Selection.SelectChild", n.index)
	}
	if len(n.actions) > 0 {
		// By convention the first action is the default one.
		return in.perform(ctx, 0)
	}
	return refuse("%s offers no accessibility action", in.what())
}

func (in *input) selectRow(ctx context.Context, cell *node) error {
	if cell.is(stateSelected) {
		return nil
	}
	return in.send(ctx, in.bus, cell.parent.ref, "Table.AddRowSelection", cell.row)
}

func (in *input) fill(ctx context.Context, act action.Action) error {
	text := typedText(act)
	enter, err := in.enterAction()
	if act.Submit && err != nil {
		return err
	}
	if in.node.span != nil {
		err = in.setNumber(ctx, text)
	} else {
		err = in.setText(ctx, text)
	}
	if err != nil || !act.Submit {
		return err
	}
	return in.perform(ctx, enter)
}

func (in *input) setNumber(ctx context.Context, text string) error {
	s := in.node.span
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) || value < s.min || value > s.max {
		return refuse("%s takes a number from %g to %g", in.what(), s.min, s.max)
	}
	return in.bus.setValue(ctx, in.node.ref, value)
}

func (in *input) setText(ctx context.Context, text string) error {
	if err := in.send(ctx, in.bus, in.node.ref, "EditableText.SetTextContents", text); err != nil {
		return err
	}
	if in.node.role == rolePassword {
		return nil
	}
	after := node{ref: in.node.ref, role: in.node.role, interfaces: in.node.interfaces}
	var t tree
	err := t.readText(ctx, in.bus, &after)
	if err == nil && after.text != text && !t.cut.Load() {
		in.notes = append(in.notes, notKept)
	}
	return err
}

func (in *input) choose(ctx context.Context, act action.Action) error {
	items := options(in.node)
	i := slices.IndexFunc(items, func(item *node) bool { return act.Text != nil && item.name == textkit.Squeeze(*act.Text) })
	if act.Index != nil && *act.Index >= 0 && *act.Index < len(items) &&
		(act.Text == nil || items[*act.Index].name == textkit.Squeeze(*act.Text)) {
		i = *act.Index
	}
	switch {
	case i < 0:
		return refuse("%s has no such option", in.what())
	case !items[i].enabled():
		return refuse("the option %q is disabled", items[i].name)
	}
	return in.send(ctx, in.bus, in.node.ref, "Selection.SelectChild", items[i].index)
}

func (in *input) scroll(ctx context.Context, act action.Action) error {
	pane := in.node.closest(func(n *node) bool { return scrollBar(n) != nil })
	if pane != nil && act.DeltaY != nil {
		bar := scrollBar(pane)
		// Only what is showing is read, so a longer move would skip rows unseen.
		most := float64(pane.box.Height) * 0.8
		to := bar.span.now + min(max(*act.DeltaY, -most), most)
		if to = min(max(to, bar.span.min), bar.span.max); to != bar.span.now {
			return in.bus.setValue(ctx, bar.ref, to)
		}
	}
	in.notes = append(in.notes, "nothing scrolled")
	return nil
}
