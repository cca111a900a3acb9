package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// optionWait is how long a list that is still loading may take to bring an option.
const optionWait = 5 * time.Second

func init() { onPage((*act).selectOption, action.Select) }

func (a *act) selectOption(ctx context.Context) error {
	var c *observe.Control
	if a.reader.shown != nil {
		c = a.reader.shown.Control(a.Target)
	}
	if c == nil || len(c.Options) == 0 && c.Role != "select" {
		return (&picking{act: a, known: map[observe.Option]bool{}, deadline: time.Now().Add(sweepTime)}).pick(ctx)
	}
	index := slices.IndexFunc(c.Options, func(o observe.Option) bool { return o.Caption == deref(a.Text) })
	if a.Index != nil {
		index = *a.Index
	}
	if _, err := a.reachField(ctx, "focusOn"); err != nil {
		return err
	}
	if index < 0 || index >= len(c.Options) {
		return fmt.Errorf("%w: it has no such option", action.ErrRefused)
	}
	a.sent = true
	return verdict(a.tab.call(ctx, a.doc, "pick", index, c.Options[index].Caption))
}

// picking selects from a combobox, listbox or menu as a person does: it opens it,
// searches or scrolls until the option shows, clicks that, and closes it.
type picking struct {
	*act
	// widget is the picker at the last reading, and found the option in it that matches.
	widget page.Picker
	found  *page.PickerOption
	// failure is why none does, and seen holds every option that has shown.
	failure *match.OptionError
	seen    []observe.Option
	// known has the caption and group of each of those.
	known map[observe.Option]bool
	// limit is what cut the scrolling short, if anything did.
	limit string
	// deadline ends all its waiting and scrolling.
	deadline time.Time
}

func (p *picking) pick(ctx context.Context) error {
	if _, _, err := p.onTarget(ctx, p.Target, "inspectPicker"); err != nil {
		return err
	}
	if err := p.open(ctx); err != nil {
		return err
	}
	query := p.widget.Query
	if err := p.search(ctx); err != nil {
		return err
	}
	if p.found != nil && !p.found.Selected {
		return p.choose(ctx)
	}
	if len(p.seen) == 0 && !p.widget.Announced {
		return errors.New("it was clicked, but opened no list of options")
	}
	if err := p.restore(ctx, query); err != nil {
		return err
	}
	if p.found != nil || p.isShown() {
		p.note("it was already chosen")
		return nil
	}
	if len(p.failure.Found) == 0 {
		p.failure.Options, p.failure.Limit = p.seen, p.limit
	}
	return p.failure
}

// look reads the page, and reports whether the search is over.
func (p *picking) look(ctx context.Context) (bool, error) {
	err := p.readAgain(ctx)
	if err != nil {
		return false, err
	}
	reading, done := p.tab.bound(ctx, answerTimeout)
	defer done()
	p.widget, err = p.doc.Picker(reading)
	if err != nil {
		return false, err
	}
	options := make([]observe.Option, len(p.widget.Options))
	for i, o := range p.widget.Options {
		options[i] = o.Option
		p.remember(o.Option)
	}
	var index int
	p.found = nil
	index, p.failure = match.Option(options, p.Text, p.Index)
	if p.failure == nil {
		p.found = &p.widget.Options[index]
	}
	return p.isOver(), nil
}

// remember adds an option to those that were seen, unless its like is there.
func (p *picking) remember(o observe.Option) {
	key := observe.Option{Caption: o.Caption, Group: o.Group}
	if len(p.seen) < observe.MaxOptions && !p.known[key] {
		p.known[key] = true
		p.seen = append(p.seen, o)
	}
}

// isOver reports whether anything matches, even if it cannot be picked.
func (p *picking) isOver() bool { return p.found != nil || len(p.failure.Found) > 0 }

// isShown reports whether the widget has the option as its value, and so may have left it out of its list.
func (p *picking) isShown() bool {
	shown := make([]observe.Option, len(p.widget.Shown))
	for i, value := range p.widget.Shown {
		shown[i].Caption = value
	}
	return !p.isOver() && p.Text != nil && len(match.Choices(shown, *p.Text)) > 0
}

// do does a part of the work, and looks at what came of it.
func (p *picking) do(ctx context.Context, part action.Action) error {
	if err := p.doPart(ctx, part); err != nil {
		return err
	}
	_, err := p.look(ctx)
	return err
}

func pressing(keys ...string) action.Action { return action.Action{Type: action.Keypress, Keys: keys} }

func (p *picking) open(ctx context.Context) error {
	if _, err := p.look(ctx); err != nil {
		return err
	}
	if len(p.widget.Options) > 0 && (p.widget.Open || p.widget.Standing) {
		return nil
	}
	// One that is open may not say which list is its own. Opening it anew tells.
	if p.widget.Open {
		if err := p.close(ctx); err != nil {
			return err
		}
		if _, _, err := p.onTarget(ctx, p.Target, "inspectPicker"); err != nil {
			return err
		}
	}
	err := p.do(ctx, action.Action{Type: action.Click, Target: p.Target})
	isClosed := !p.widget.Open && len(p.widget.Options) == 0
	if err != nil || !isClosed || p.widget.Search == 0 {
		return err
	}
	return p.do(ctx, pressing("Alt", "ArrowDown"))
}

// search looks for the option under its caption and, since a server may know it by less, under
// its first word. A list that filters by something else is then looked through whole.
func (p *picking) search(ctx context.Context) error {
	if p.widget.Search == 0 || p.Text == nil {
		return p.lookThrough(ctx)
	}
	// What it offers unasked is worth listing, should the option be missing.
	if err := p.awaitOptions(ctx, func() bool { return len(p.widget.Options) > 0 }); err != nil {
		return err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(*p.Text), " ")
	queries := slices.Compact([]string{*p.Text, first})
	if p.widget.Query == "" {
		queries = append(queries, "")
	}
	for _, query := range queries {
		if p.isOver() || p.isShown() || p.widget.Search == 0 || p.limit != "" {
			break
		}
		if err := p.filter(ctx, query); err != nil {
			return err
		}
		if err := p.lookThrough(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *picking) filter(ctx context.Context, query string) error {
	return p.do(ctx, action.Action{Type: action.Type, Target: p.doc.ID(p.widget.Search), Text: &query})
}

// awaitOptions waits while the list may be loading.
func (p *picking) awaitOptions(ctx context.Context, enough func() bool) error {
	deadline := time.Now().Add(optionWait)
	for !enough() && p.widget.Pending && time.Now().Before(deadline) && time.Now().Before(p.deadline) {
		if err := p.do(ctx, action.Action{Type: action.Wait}); err != nil {
			return err
		}
	}
	return nil
}

// lookThrough waits for the list as it is filtered, and scrolls through it.
func (p *picking) lookThrough(ctx context.Context) error {
	err := p.awaitOptions(ctx, p.isOver)
	if err != nil || p.isOver() || p.widget.Pane == 0 {
		return err
	}
	p.limit, err = p.sweep(ctx, p.doc, p.widget.Pane, p.deadline, p.look)
	return err
}

func (p *picking) choose(ctx context.Context) error {
	option := *p.found
	click := func() error { return p.doPart(ctx, action.Action{Type: action.Click, Target: p.doc.ID(p.found.Local)}) }
	err := click()
	// A list that was still being drawn has put another element in the option's place.
	if errors.Is(err, action.ErrStale) {
		if _, err = p.look(ctx); err == nil && p.found == nil {
			err = fmt.Errorf("%w: the option went away before it could be clicked", action.ErrRefused)
		}
		if err == nil {
			err = click()
		}
	}
	if errors.Is(err, action.ErrRefused) {
		return errors.Join(err, p.close(ctx))
	}
	if err != nil || option.Opens {
		return err
	}
	if _, err := p.look(ctx); err != nil {
		return err
	}
	takenOut := option.Marked && p.found != nil && p.found.Local == option.Local && !p.found.Marked && p.widget.Open
	if err := p.close(ctx); err != nil || !takenOut {
		return err
	}
	return errors.New("the option was chosen already, and the click took it out")
}

// restore closes the widget, with the text that it had.
func (p *picking) restore(ctx context.Context, text string) error {
	found, failure := p.found, p.failure
	defer func() { p.found, p.failure = found, failure }()
	// Closing may empty the field once more.
	for range 2 {
		if p.widget.Search != 0 && p.widget.Query != text {
			if err := p.putBack(ctx, text); err != nil {
				return err
			}
		}
		if err := p.close(ctx); err != nil {
			return err
		}
	}
	return nil
}

// putBack types the widget's old text. Typing may have made it forget the option behind that text, which is then picked again.
func (p *picking) putBack(ctx context.Context, text string) error {
	if err := p.filter(ctx, text); err != nil {
		return err
	}
	old := slices.IndexFunc(p.widget.Options, func(o page.PickerOption) bool { return o.Caption == text })
	if text == "" || old < 0 || p.widget.Options[old].Selected {
		return nil
	}
	return p.do(ctx, action.Action{Type: action.Click, Target: p.doc.ID(p.widget.Options[old].Local)})
}

// close tries each way to close the list until one has. Escape is not pressed where it might close a dialog too.
func (p *picking) close(ctx context.Context) error {
	ways := []func() error{
		func() error { return p.do(ctx, pressing("Escape")) },
		func() error { return p.do(ctx, action.Action{Type: action.Click, Target: p.Target}) },
		func() error {
			p.doc.Post("leavePicker")
			return p.do(ctx, action.Action{Type: action.Wait})
		},
	}
	if p.widget.Layered {
		ways = ways[1:]
	}
	for _, way := range ways {
		if !p.widget.Open {
			return nil
		}
		err := way()
		if err != nil && !errors.Is(err, action.ErrRefused) && !errors.Is(err, action.ErrStale) {
			return err
		}
	}
	const stillOpen = "its list is still open"
	if p.widget.Open && !slices.Contains(p.outcome.Notes, stillOpen) {
		p.note(stillOpen)
	}
	return nil
}
