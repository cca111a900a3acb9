package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	// linePixels is what one line of scrolling is taken to move.
	linePixels = 40
	maxLines   = 50
)

// driverInput turns one action into calls of cua-driver's tools.
type driverInput struct {
	*driverBackend
	outcome action.Outcome
}

func (d *driverBackend) do(ctx context.Context, act action.Action, n *node, _ *observe.Control) (action.Outcome, error) {
	in := &driverInput{driverBackend: d}
	before := d.last
	var err error
	switch act.Type {
	case action.Click, action.DoubleClick:
		err = in.send(ctx, string(act.Type), n, args{})
	case action.Keypress:
		err = in.press(ctx, n, act.Keys...)
	case action.Type:
		err = in.fill(ctx, n, act)
	case action.Select:
		err = in.choose(ctx, n, act)
	case action.Scroll:
		err = in.scroll(ctx, n, act)
	}
	// An application may show an action's effect well after the driver has answered.
	if err == nil && (act.Type != action.Type || act.Submit) {
		if act.Type == action.Type {
			before = d.last
		}
		_, err = d.awaitChangeFrom(ctx, before)
	}
	return in.outcome, err
}

// send gives a tool its target. If the driver answers that it sent nothing, as this
// input works only on the front window, it is allowed to bring the window there.
func (in *driverInput) send(ctx context.Context, tool string, n *node, with args) error {
	with["pid"], with["window_id"] = in.pid, n.window.ID
	if n.token != "" {
		with["element_token"] = n.token
	}
	_, err := in.call(ctx, tool, with, nil)
	f, failed := errors.AsType[*fault](err)
	if !failed || f.code != needsForeground || !errors.Is(err, action.ErrRefused) || !in.takes(tool, "delivery_mode") {
		return err
	}
	if n.token != "" || tool == "scroll" {
		err = in.uncover(ctx, n)
		if err != nil {
			return err
		}
	}
	with["delivery_mode"] = "foreground"
	_, err = in.call(ctx, tool, with, nil)
	return err
}

// uncover makes sure that the real pointer would reach n. The driver raises the
// window, but does not look whether another application's has stayed on top.
func (in *driverInput) uncover(ctx context.Context, n *node) error {
	covered, err := in.covered(ctx, n)
	if err != nil || !covered {
		return err
	}
	_, err = in.call(ctx, "bring_to_front", args{"pid": in.pid, "window_id": n.window.ID}, nil)
	for limit := time.Now().Add(changeLimit); err == nil && covered; {
		if time.Now().After(limit) {
			return refuse("this needs the real pointer, and another application's window stays over the target; move that window")
		}
		_, err = wait(ctx, nil, startPoll)
		if err == nil {
			covered, err = in.covered(ctx, n)
		}
	}
	return err
}

// covered reports whether another application's window lies over the centre of n or, if n has no place, over any of its window.
func (in *driverInput) covered(ctx context.Context, n *node) (bool, error) {
	all, err := in.listWindows(ctx, args{})
	aim := n.window.area()
	if hasPlace(n) {
		x, y := int(n.box.X+n.box.Width/2), int(n.box.Y+n.box.Height/2)
		aim = image.Rect(x, y, x+1, y+1)
	}
	for _, w := range all {
		if w.ID == n.window.ID {
			break
		}
		if (w.PID != in.pid || in.only != 0) && w.area().Overlaps(aim) {
			return true, err
		}
	}
	return false, err
}

func (w *window) area() image.Rectangle {
	b := w.Bounds
	return image.Rect(int(b.X), int(b.Y), int(b.X+b.Width), int(b.Y+b.Height))
}

// again finds a node in a new reading, since its token does not outlast the old one.
func (in *driverInput) again(ctx context.Context, n *node) (*node, error) {
	t, err := in.read(ctx)
	if err != nil {
		return nil, err
	}
	return t.root.find(func(c *node) bool { return c.ref == n.ref && c.token != "" }), nil
}

// halfDone reports a failure after some input was sent, which must not pass for an action without effect.
func halfDone(what string, err error) error {
	if errors.Is(err, action.ErrStale) || errors.Is(err, action.ErrRefused) {
		return fmt.Errorf("%s, but then: %s", what, err.Error())
	}
	return err
}

func (in *driverInput) fill(ctx context.Context, n *node, act action.Action) error {
	text := typedText(act)
	in.typed[n.ref] = true
	err := in.setText(ctx, n, text)
	f, failed := errors.AsType[*fault](err)
	if failed {
		f.message = withoutText(f.message, text)
	}
	if err != nil {
		return err
	}
	after, err := in.again(ctx, n)
	if err != nil {
		return err
	}
	switch {
	case after == nil && act.Submit:
		return errors.New("the text was typed, but the field was gone before Enter was pressed")
	case after == nil || after.text == text:
	case after.role == rolePassword || after.text == "":
		// On Windows a password field may differ from others only in giving nothing back.
		in.outcome.Password = true
		if after.role != rolePassword {
			in.outcome.Notes = append(in.outcome.Notes, "the field shows nothing of the text, so that is treated as a password")
		}
	case after.role == roleText:
		in.outcome.Notes = append(in.outcome.Notes, notKept)
	}
	if !act.Submit {
		return nil
	}
	return halfDone("the text was typed", in.press(ctx, after, "Enter"))
}

// setText replaces a field's content. On Linux the driver's set_value then activates
// a field of one line, which may submit its dialog, so such a field gets real keys.
func (in *driverInput) setText(ctx context.Context, n *node, text string) error {
	if !n.is(stateATSPI) || !n.editable() || n.action(enterActions...) < 0 {
		return in.send(ctx, "set_value", n, args{"value": text})
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return refuse("a field of one line takes no line break, tab or other control character")
	}
	err := in.press(ctx, n, "Control+a")
	if err != nil {
		return err
	}
	// With a token or in the background, type_text appends, and cuts short a text that is not ASCII.
	focused := &node{window: n.window}
	if text == "" {
		return in.press(ctx, focused, "Backspace")
	}
	return halfDone("the field was selected", in.send(ctx, "type_text", focused, args{"text": text, "delivery_mode": "foreground"}))
}

// withoutText cuts a message before it repeats a text that may be a secret, as it is or quoted and escaped.
func withoutText(message, text string) string {
	if text != "" {
		message, _, _ = strings.Cut(message, text)
	}
	quote := strings.IndexAny(message, "'\"`")
	if quote >= 0 {
		return message[:quote] + "…"
	}
	return message
}

// choose opens a drop-down list, as only then are its options in the tree, and clicks one.
func (in *driverInput) choose(ctx context.Context, n *node, act action.Action) error {
	closed := in.last
	err := in.send(ctx, "click", n, args{})
	if err != nil {
		return err
	}
	_, err = in.awaitChangeFrom(ctx, closed)
	if err == nil {
		_, err = in.settle(ctx)
	}
	if err != nil {
		return err
	}
	known := map[ref]bool{}
	closed.root.each(func(c *node) { known[c.ref] = true })
	var items []*node
	var choices []observe.Option
	in.last.root.each(func(c *node) {
		if (c.role == roleMenuItem || c.role == roleListItem) && !known[c.ref] {
			items = append(items, c)
			choices = append(choices, observe.Option{Caption: nameOf(c), Disabled: !c.enabled()})
		}
	})
	i, missing := match.Option(choices, act.Text, act.Index)
	if missing == nil {
		return halfDone("the list was opened", in.send(ctx, "click", items[i], args{}))
	}
	// With no list open, Escape might close the dialog around it.
	if len(items) > 0 {
		err = halfDone("the list was opened", in.press(ctx, &node{window: n.window}, "Escape"))
	}
	if err != nil {
		return err
	}
	return missing
}

func (in *driverInput) scroll(ctx context.Context, n *node, act action.Action) error {
	if act.DeltaY == nil || *act.DeltaY == 0 {
		in.outcome.Notes = append(in.outcome.Notes, "nothing scrolled")
		return nil
	}
	pane := n.closest(func(p *node) bool { return scrollBar(p) != nil })
	if pane != nil && slices.Contains(pane.actions, "scroll") {
		n = pane
	} else if pane != nil {
		n = scrollBar(pane)
	}
	direction := "down"
	if *act.DeltaY < 0 {
		direction = "up"
	}
	lines := min(math.Ceil(math.Abs(*act.DeltaY)/linePixels), maxLines)
	return in.send(ctx, "scroll", n, args{"direction": direction, "by": "line", "amount": int(lines)})
}

func (in *driverInput) press(ctx context.Context, n *node, names ...string) error {
	with, err := keyArguments(names, runtime.GOOS)
	if err != nil {
		return err
	}
	return in.send(ctx, "press_key", n, with)
}

func (*driverBackend) checkKeys(act action.Action) error {
	_, err := keyArguments(act.Keys, runtime.GOOS)
	return err
}

// keyArguments names a chord as press_key does on a system.
func keyArguments(names []string, system string) (args, error) {
	chord, err := keys.Parse(names)
	if err != nil {
		return nil, refuse("%v", err)
	}
	key, held := chord[len(chord)-1], chord.Modifiers()
	if slices.IndexFunc(chord, func(k keys.Key) bool { return k.Modifier == 0 }) != len(chord)-1 {
		return nil, refuse("a desktop window takes one key at a time, after its modifiers")
	}
	name := strings.TrimPrefix(strings.ToLower(key.Name), "arrow")
	switch {
	case name == "enter":
		name = "return"
	case name == " ":
		name = "space"
	case name == "delete" && system == "darwin":
		name = "forward_delete"
	case len(name) == 1 && name != key.Name && held == 0:
		held = keys.Shift // The driver ignores a letter's case.
	}
	switching := name == "tab" && held&(keys.Alt|keys.Meta) != 0 || name == "escape" && held != 0 || name == "space" && held&keys.Meta != 0
	if switching || system != "darwin" && (held&keys.Meta != 0 || held&keys.Control != 0 && held&keys.Alt != 0) {
		return nil, refuse("those keys go to the system, not to the application")
	}
	var modifiers []string
	for i, modifier := range []string{"alt", "ctrl", "cmd", "shift"} { // In the order of their bits.
		if held&(1<<i) != 0 {
			modifiers = append(modifiers, modifier)
		}
	}
	if modifiers == nil {
		return args{"key": name}, nil
	}
	return args{"key": name, "modifiers": modifiers}, nil
}
