package session

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// dragSteps is how many moves a drag between two targets makes. Pages begin a
// drag only after some movement, and reorder as the pointer passes.
const dragSteps = 8

type point struct{ x, y float64 }

// batch is input events that are written at once, and awaited together.
type batch []devtools.Reply[cdp.Empty]

// deliver waits until the page has handled a batch.
func (a *act) deliver(ctx context.Context, events batch) error {
	a.sent = true
	return a.tab.handle(ctx, events)
}

func (t *tab) handle(ctx context.Context, events batch) (err error) {
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	for _, event := range events {
		if _, failed := event.Wait(ctx); err == nil {
			err = failed
		}
	}
	return err
}

// mouse holds the button and modifiers of an action's mouse events.
type mouse struct {
	a         *act
	button    input.MouseButton
	bit       int64
	modifiers int64
}

func (a *act) mouse() (mouse, error) {
	m := mouse{a: a, button: "left", bit: 1}
	switch a.Button {
	case "right":
		m.button, m.bit = "right", 2
	case "wheel":
		m.button, m.bit = "middle", 4
	}
	if len(a.Keys) > 0 {
		chord, err := keys.Parse(a.Keys)
		if err != nil {
			return m, fmt.Errorf("%w: %w", action.ErrRefused, err)
		}
		m.modifiers = chord.Modifiers()
	}
	return m, nil
}

// send sends one event. down says whether the button is held once it is done.
func (m mouse) send(kind input.DispatchMouseEventType, at point, down bool, clicks int64) devtools.Reply[cdp.Empty] {
	p := input.DispatchMouseEventParams{Type: kind, X: at.x, Y: at.y, Modifiers: m.modifiers, ClickCount: clicks}
	if down || clicks > 0 {
		p.Button = m.button
	}
	if down {
		p.Buttons = m.bit
	}
	return devtools.Send(m.a.tab.target, input.DispatchMouseEvent, p)
}

// mark shows the pointer to whoever can see the page.
func (a *act) mark(at point, click bool) {
	s := a.s
	s.locked(func() {
		seen := s.opts.VideoDir != "" || s.opts.Browser.Headful || len(s.watchers) > 0
		if click = click && s.opts.ShowClicks; seen && a.tab.main.doc != nil && (click || s.opts.ShowCursor) {
			a.tab.main.doc.Post("showPointer", at.x, at.y, s.opts.ShowCursor, click)
		}
	})
}

func (a *act) click(ctx context.Context) error {
	m, err := a.mouse()
	if err != nil {
		return err
	}
	purpose, clicks := "click", int64(1)
	switch a.Type {
	case action.Move:
		purpose, clicks = "hover", 0
	case action.DoubleClick:
		clicks = 2
	default:
	}
	defer a.releasePointer()
	at, err := a.aimAt(ctx, purpose)
	if err != nil {
		return err
	}
	a.mark(at, clicks > 0)
	// A move alone is held for the next frame; the press behind it flushes it.
	events := batch{m.send("mouseMoved", at, false, 0)}
	for n := int64(1); n <= clicks; n++ {
		events = append(events, m.send("mousePressed", at, true, n), m.send("mouseReleased", at, false, n))
	}
	return a.deliver(ctx, events)
}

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
	a.s.locked(func() { t.dragged = nil })
	var native *dragData
	carry := func(kind string, at point) devtools.Reply[cdp.Empty] {
		return devtools.Send(t.target, dragEvent, map[string]any{"type": kind, "x": at.x, "y": at.y, "data": native.Data, "modifiers": m.modifiers})
	}
	// began notices a native drag, and enters it at a point.
	began := func(at point) (events batch) {
		if native == nil {
			if a.s.locked(func() { native = t.dragged }); native != nil {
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
	if r.Note != "" {
		a.note("%s", r.Note)
	}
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
