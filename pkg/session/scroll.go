package session

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

func init() { onPage((*act).scroll, action.Scroll) }

func (a *act) scroll(ctx context.Context) error {
	dx, dy := deref(a.DeltaX), deref(a.DeltaY)
	var r page.Result
	var err error
	switch {
	case a.Target != "" && dx == 0 && dy == 0:
		_, _, err = a.onTarget(ctx, a.Target, "reveal")
	case a.Target != "":
		r, _, err = a.onTarget(ctx, a.Target, "scrollPane", dx, dy)
	case a.X != nil && a.Y != nil:
		return a.wheel(ctx, dx, dy)
	default:
		if err = a.armPage(ctx); err == nil {
			r, err = a.tab.call(ctx, a.doc, "scrollPane", 0, true, dx, dy)
		}
	}
	a.noteOf(r)
	return err
}

// wheelEvent is Input.dispatchMouseEvent with a zero delta kept, as the browser requires.
var wheelEvent = cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchMouseEvent}

func (a *act) wheel(ctx context.Context, dx, dy float64) error {
	at, err := a.aimAt(ctx, "hover")
	if err != nil {
		return err
	}
	a.mark(at, false)
	moved := mouse{a: a}.send("mouseMoved", at, false, 0)
	turned := devtools.Send(a.tab.target, wheelEvent, map[string]any{"type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": dx, "deltaY": dy})
	if err := a.deliver(ctx, batch{moved, turned}); err != nil {
		return err
	}
	// The compositor scrolls first, and tells the page a frame later.
	return a.tab.letDraw(ctx, a.doc)
}
