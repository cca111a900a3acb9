package desktop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Act does a click, double click, type, select, scroll, wait or keypress,
// and returns when the application is still. Other kinds are refused.
func (a *App) Act(ctx context.Context, act action.Action) (action.Outcome, error) {
	if act.Type == action.Wait && act.MS != nil {
		_, err := wait(ctx, nil, time.Duration(*act.MS)*time.Millisecond)
		return action.Outcome{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if act.Type == action.Wait {
		changed, err := a.backend.awaitChange(ctx)
		if err == nil && !changed {
			return action.Outcome{}, nil
		}
		return a.finish(ctx, err)
	}
	if err := a.supported(act); err != nil {
		return action.Outcome{}, err
	}
	n, control, err := a.target(ctx, act)
	if err != nil {
		return action.Outcome{}, err
	}
	outcome, err := a.backend.do(ctx, act, n, control)
	a.mayClose = a.mayClose || !errors.Is(err, action.ErrRefused) && !errors.Is(err, action.ErrStale)
	settled, err := a.finish(ctx, err)
	outcome.Notes = append(outcome.Notes, settled.Notes...)
	outcome.Password = outcome.Password || act.Type == action.Type && n.role == rolePassword
	return outcome, err
}

// finish settles after an action that ended with err.
func (a *App) finish(ctx context.Context, err error) (action.Outcome, error) {
	var quiet bool
	if err == nil {
		quiet, err = a.backend.settle(ctx)
	}
	switch {
	case errors.Is(err, action.ErrLost) && a.closedByAction(ctx):
		return action.Outcome{Notes: []string{"the application closed"}}, nil
	case err == nil && !quiet:
		return action.Outcome{Notes: []string{"the application was still busy"}}, nil
	}
	return action.Outcome{}, err
}

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", action.ErrRefused, fmt.Sprintf(format, args...))
}

// supported refuses what accessibility actions cannot express.
func (a *App) supported(act action.Action) error {
	switch act.Type {
	case action.Click, action.DoubleClick:
		if len(act.Keys) > 0 || act.Button != "" && act.Button != "left" {
			return refuse("a desktop window takes only plain left clicks")
		}
	case action.Keypress:
		return a.backend.checkKeys(act)
	case action.Type:
		if act.Origin != nil && !act.Origin("") {
			return refuse("this secret may be typed only on its web origins")
		}
		// Neither D-Bus nor a C string can carry a NUL.
		if strings.ContainsRune(typedText(act), 0) {
			return refuse("the text holds a NUL character")
		}
	case action.Scroll:
		if act.DeltaX != nil && *act.DeltaX != 0 {
			return refuse("a desktop window scrolls only up and down")
		}
	case action.Select:
	default:
		return refuse("a desktop window does not take %q; it takes click, double_click, type, select, scroll, wait and keypress", act.Type)
	}
	if act.Target == "" && act.Type != action.Scroll {
		return refuse("on a desktop window, %s needs a target", act.Type)
	}
	return nil
}

func typedText(act action.Action) string {
	if act.Text == nil {
		return ""
	}
	return *act.Text
}

// target reads the application again, and returns the action's node if it is
// still what was observed and a person could operate it.
func (a *App) target(ctx context.Context, act action.Action) (*node, *observe.Control, error) {
	now, err := a.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	// Only cua-driver can aim at a window as a whole.
	if act.Target == "" && now.front != nil && now.front.window != nil && (act.Type == action.Keypress || len(now.Panes) == 0) {
		return now.front, nil, nil
	}
	if act.Target == "" {
		if len(now.Panes) != 1 {
			return nil, nil, refuse("the window has %d panes that scroll; name a target in one", len(now.Panes))
		}
		return now.nodes[now.Panes[0].ID], nil, nil
	}
	n := now.nodes[act.Target]
	if n == nil || a.seen == nil || a.seen.nodes[act.Target] == nil {
		return nil, nil, fmt.Errorf("%w: %s is not showing", action.ErrStale, act.Target)
	}
	is, was := now.Control(act.Target), a.seen.Control(act.Target)
	switch {
	case is == nil || was == nil:
		if act.Type != action.Scroll {
			return nil, nil, refuse("%s is not a control", act.Target)
		}
	case is.Name != was.Name || is.Role != was.Role || rowText(n) != rowText(a.seen.nodes[act.Target]),
		// cua-driver does not say which element is which, so twins are known only by their places.
		n.window != nil && is.Context != was.Context:
		return nil, nil, fmt.Errorf("%w: %s is now %s", action.ErrStale, was.Describe(), is.Describe())
	case is.CoveredBy != "":
		return nil, nil, refuse("%s %q is covered by %s", is.Role, is.Name, is.CoveredBy)
	case is.Disabled:
		return nil, nil, refuse("%s %q is disabled", is.Role, is.Name)
	case act.Type == action.Type && !is.Can.Has(observe.Type):
		return nil, nil, refuse("%s %q takes no text", is.Role, is.Name)
	case act.Type == action.Select && !is.Can.Has(observe.Select):
		return nil, nil, refuse("%s %q is not a drop-down list; click a row or a menu item instead", is.Role, is.Name)
	}
	return n, is, nil
}

// cellOf returns the child of a table that holds n, or nil.
func cellOf(n *node) *node {
	return n.closest(func(c *node) bool { return c.role == roleTableCell && c.parent.isTable() })
}

// rowText identifies the row around n, since a table may reuse a cell for another.
func rowText(n *node) string {
	cell := cellOf(n)
	if cell == nil {
		return ""
	}
	var text strings.Builder
	for _, c := range cell.parent.children {
		if c.role == roleTableCell && c.row == cell.row {
			text.WriteString(c.name + "\n")
		}
	}
	return text.String()
}
