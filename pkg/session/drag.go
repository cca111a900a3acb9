package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// dragStart is how many pixels the pointer moves for a page to take a press as a drag.
	dragStart = 12
	// maxCorrections is how often a drag follows a destination that has moved.
	maxCorrections = 6
)

func init() { onPage((*act).drag, action.Drag) }

type dragData struct {
	Data devtools.Raw `json:"data"`
}

// dragEvent is Input.dispatchDragEvent with the page's data passed through.
var dragEvent = cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchDragEvent}

// dragging is a button that is held. A native drag would be the operating system's, so it carries that too.
type dragging struct {
	mouse
	at     point
	native *dragData
}

func (a *act) drag(ctx context.Context) error {
	m, err := a.mouse()
	if err != nil {
		return err
	}
	t := a.tab
	devtools.Post(t.target, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer devtools.Post(t.target, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	t.locked(func() { t.dragged = nil })
	d := &dragging{mouse: m}
	if a.Target == "" {
		return d.alongPath(ctx)
	}
	return d.toTarget(ctx)
}

func (d *dragging) alongPath(ctx context.Context) error {
	var path []point
	for _, p := range d.a.Path {
		if len(p) == 2 {
			path = append(path, point{p[0], p[1]})
		}
	}
	if len(path) < 2 {
		return fmt.Errorf("%w: a drag needs two points", action.ErrRefused)
	}
	err := d.a.armPage(ctx)
	if err != nil {
		return err
	}
	err = d.press(ctx, path[0])
	if err == nil {
		err = d.awaitPage(ctx, true)
	}
	if err == nil {
		err = d.move(ctx, path[1:]...)
	}
	return errors.Join(err, d.release(ctx, true))
}

func (d *dragging) toTarget(ctx context.Context) error {
	a := d.a
	if _, err := a.locate(ctx, a.To, "hover"); err != nil {
		return err
	}
	there := a.doc
	there.Post("markDestination")
	from, err := a.approach(ctx, "drag")
	if err != nil {
		a.tellDocuments("releasePointer")
		return err
	}
	there.Post("markRow")
	a.guardOtherDocuments(ctx, "expectNoPress")
	origin := point{from.X, from.Y}
	var pressed page.Result
	err = d.press(ctx, origin)
	if err == nil {
		pressed, err = a.tab.call(ctx, a.doc, "pressArrival")
	}
	if err == nil && !pressed.Missed {
		err = d.carry(ctx, from, there)
	}
	if err != nil && d.native == nil {
		_ = d.move(ctx, origin) // It is let go where it was.
	}
	// The guard stays until the button is up, or that would click what the press was kept from.
	err = errors.Join(err, d.release(ctx, err == nil))
	a.releasePointer()
	return err
}

// carry takes what is held to the destination in one leap, so that nothing on the way is disturbed.
func (d *dragging) carry(ctx context.Context, from page.Result, there *page.Document) error {
	if err := d.awaitPage(ctx, true); err != nil {
		return err
	}
	// Along its longer side, the pointer stays on it.
	start := point{dragStart, 0}
	if from.Height > 2*from.Width {
		start = point{0, dragStart}
	}
	if err := d.move(ctx, d.at.plus(start, 0.5), d.at.plus(start, 1), d.at.plus(start, 0.9)); err != nil {
		return err
	}
	var last point
	for round := range maxCorrections {
		if err := d.awaitPage(ctx, false); err != nil {
			return err
		}
		if round == 0 {
			there.Post("markPlace")
		}
		place, lead, err := d.destination(ctx, there)
		if err != nil {
			return err
		}
		if round > 0 && math.Hypot(place.x-last.x, place.y-last.y) < 1 {
			// What was still moving took no notice of the pointer.
			if err := d.move(ctx, place.plus(lead, 1)); err != nil {
				return err
			}
			return d.awaitPage(ctx, false)
		}
		last = place
		// A list goes by the direction of the last moves.
		if err := d.move(ctx, place.plus(lead, 0.25), place.plus(lead, 0.5), place.plus(lead, 0.75)); err != nil {
			return err
		}
	}
	d.a.note("the destination kept moving, so it may have been dropped beside it")
	return nil
}

// destination scrolls to where the drag must end, and returns that point and how far past it to go.
func (d *dragging) destination(ctx context.Context, there *page.Document) (place, lead point, err error) {
	a := d.a
	r, err := a.tab.call(ctx, there, "locateDestination")
	frame := slices.IndexFunc(a.reader.parts, func(p part) bool { return p.doc == there })
	if err == nil && (r.Stale || frame < 0) {
		err = errors.New("the destination went away during the drag")
	}
	if err != nil {
		return place, lead, err
	}
	r, err = a.outward(ctx, r, frame, true)
	if err == nil {
		err = a.tab.letDraw(ctx, there)
	}
	return point{r.X, r.Y}, point{r.Lead.X, r.Lead.Y}, err
}

func (p point) plus(way point, part float64) point { return point{p.x + part*way.x, p.y + part*way.y} }

// awaitPage waits for what the last move set going or, if holding, for the delay before a drag.
func (d *dragging) awaitPage(ctx context.Context, holding bool) error {
	waiting, done := d.a.tab.bound(ctx, settleCap)
	defer done()
	_, err := d.a.doc.Call(waiting, "awaitDrag", holding)
	if errors.Is(err, errHung) {
		return nil // A page whose scripts are off runs no timers.
	}
	return err
}

func (d *dragging) press(ctx context.Context, at point) error {
	d.at = at
	d.a.mark(at, true)
	return d.a.deliver(ctx, batch{d.send("mouseMoved", at, false, 0), d.send("mousePressed", at, true, 1)})
}

func (d *dragging) carrying(kind string) devtools.Reply[cdp.Empty] {
	return devtools.Send(d.a.tab.target, dragEvent, map[string]any{"type": kind, "x": d.at.x, "y": d.at.y, "data": d.native.Data, "modifiers": d.modifiers})
}

// notice sees whether the page has begun a native drag, and enters that.
func (d *dragging) notice() batch {
	if d.native != nil {
		return nil
	}
	d.a.tab.locked(func() { d.native = d.a.tab.dragged })
	if d.native == nil {
		return nil
	}
	return batch{d.carrying("dragEnter")}
}

func (d *dragging) move(ctx context.Context, path ...point) error {
	for _, d.at = range path {
		d.a.mark(d.at, false)
		events := d.notice()
		if d.native != nil {
			events = append(events, d.carrying("dragOver"))
		} else {
			events = append(events, d.send("mouseMoved", d.at, true, 0))
		}
		if err := d.a.deliver(ctx, events); err != nil {
			return err
		}
	}
	return nil
}

// release lets the button up, whatever happened. Unless drop is set, it first calls the drag off.
func (d *dragging) release(ctx context.Context, drop bool) error {
	// The browser hears of a native drag a moment after the move that began it.
	_ = d.a.tab.letDraw(ctx, d.a.doc)
	events := d.notice()
	switch {
	case d.native != nil && drop:
		events = append(events, d.carrying("dragOver"), d.carrying("drop"))
	case d.native != nil:
		events = append(events, d.carrying("dragCancel"))
	}
	return d.a.deliver(ctx, append(events, d.send("mouseReleased", d.at, false, 1)))
}
