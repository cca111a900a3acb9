package session

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

func init() { onPage((*act).click, action.Click, action.DoubleClick, action.Move) }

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
	t, v := a.tab, &a.tab.set.audience
	click = click && v.showClicks
	t.locked(func() {
		if v.present() && t.main.doc != nil && (click || v.showCursor) {
			t.marked = t.main.doc
			t.main.doc.Post("showPointer", at.x, at.y, v.showCursor, click)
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
