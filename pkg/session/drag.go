package session

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// dragSteps is how many moves a drag between two targets makes. Pages begin a
// drag only after some movement, and reorder as the pointer passes.
const dragSteps = 8

func init() { onPage((*act).drag, action.Drag) }

// dragPath returns the points of a drag.
func (a *act) dragPath(ctx context.Context) ([]point, error) {
	var path []point
	if a.Target == "" {
		for _, p := range a.Path {
			if len(p) == 2 {
				path = append(path, point{p[0], p[1]})
			}
		}
		if len(path) < 2 {
			return nil, fmt.Errorf("%w: a drag needs two points", action.ErrRefused)
		}
		return path, a.armPage(ctx)
	}
	// Both ends must be in view at once.
	if _, err := a.locate(ctx, a.To, "hover"); err != nil {
		return nil, err
	}
	from, err := a.approach(ctx, "hover")
	if err != nil {
		return nil, err
	}
	to, err := a.locate(ctx, a.To, "stay")
	if err != nil {
		return nil, fmt.Errorf("%w (both ends of a drag must fit in the viewport)", err)
	}
	// A list reorders once the pointer is past an item's middle.
	dx, dy := to.X-from.X, to.Y-from.Y
	if math.Abs(dy) > math.Abs(dx) {
		dy += math.Copysign(min(to.Height/5, 8), dy)
	} else {
		dx += math.Copysign(min(to.Width/5, 8), dx)
	}
	for i := range dragSteps + 1 {
		path = append(path, point{from.X + dx*float64(i)/dragSteps, from.Y + dy*float64(i)/dragSteps})
	}
	return append(path, path[dragSteps]), nil
}

type dragData struct {
	Data devtools.Raw `json:"data"`
}

// dragEvent is Input.dispatchDragEvent with the page's data passed through.
var dragEvent = cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchDragEvent}

func (a *act) drag(ctx context.Context) error {
	m, err := a.mouse()
	if err != nil {
		return err
	}
	path, err := a.dragPath(ctx)
	if err != nil {
		return err
	}
	t := a.tab
	// A native drag would be the operating system's. We carry it instead.
	devtools.Post(t.target, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer devtools.Post(t.target, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	a.tab.locked(func() { t.dragged = nil })
	var native *dragData
	carry := func(kind string, at point) devtools.Reply[cdp.Empty] {
		return devtools.Send(t.target, dragEvent, map[string]any{"type": kind, "x": at.x, "y": at.y, "data": native.Data, "modifiers": m.modifiers})
	}
	// began notices a native drag, and enters it at a point.
	began := func(at point) (events batch) {
		if native == nil {
			a.tab.locked(func() { native = t.dragged })
			if native != nil {
				events = batch{carry("dragEnter", at)}
			}
		}
		return events
	}
	at := path[0]
	a.mark(at, true)
	err = a.deliver(ctx, batch{m.send("mouseMoved", at, false, 0), m.send("mousePressed", at, true, 1)})
	for i := 1; i < len(path) && err == nil; i++ {
		at = path[i]
		a.mark(at, false)
		if events := began(at); native != nil {
			err = a.deliver(ctx, append(events, carry("dragOver", at)))
		} else {
			err = a.deliver(ctx, batch{m.send("mouseMoved", at, true, 0)})
		}
	}
	if err == nil && native == nil {
		// The browser hears of a native drag a moment after the move that began it.
		err = t.letDraw(ctx, a.doc)
	}
	// The button comes up whatever happened.
	events := began(at)
	if native != nil {
		events = append(events, carry("dragOver", at), carry("drop", at))
	}
	return errors.Join(err, a.deliver(ctx, append(events, m.send("mouseReleased", at, false, 1))))
}
