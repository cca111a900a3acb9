package session

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"mime"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// maxArrows is how many steps a slider is moved at most.
	maxArrows = 1000
	// maxReadBack is how many UTF-16 units of a field js/controls.js reads.
	maxReadBack = 200_000
)

func init() {
	onPage((*act).typeText, action.Type)
	onPage((*act).selectOption, action.Select)
	onPage((*act).upload, action.Upload)
}

func (a *act) typeText(ctx context.Context) error {
	text := strings.ReplaceAll(deref(a.Text), "\r\n", "\n")
	var field page.Result
	var err error
	if a.Target == "" {
		field, err = a.findFocus(ctx)
	} else {
		field, err = a.reachField(ctx, "inspectField", text)
	}
	if err != nil {
		return err
	}
	if a.Origin != nil && !a.Origin(a.doc.Origin) {
		return fmt.Errorf("%w: the secret is not allowed on %s, the origin of that field", action.ErrRefused, a.doc.Origin)
	}
	a.outcome.Password = field.Password
	if a.Target == "" {
		err = a.deliver(ctx, a.strokes(text))
	} else {
		err = a.replaceText(ctx, field, text)
	}
	if err == nil && a.Submit {
		enter, _ := keys.Parse([]string{"Enter"})
		err = a.deliver(ctx, a.press(enter))
	}
	return err
}

// reachField runs a script that checks a field and brings it into view. What
// covers the field's frame covers the field too.
func (a *act) reachField(ctx context.Context, script string, args ...any) (page.Result, error) {
	r, at, err := a.onTarget(ctx, a.Target, script, args...)
	if err == nil && at > 0 && r.Width > 0 {
		var outer page.Result
		outer, err = a.locate(ctx, a.Target, "hover")
		r.X, r.Y = outer.X, outer.Y
	}
	if err == nil && r.Width > 0 {
		a.mark(point{r.X, r.Y}, false)
	}
	return r, err
}

// findFocus starts an action in the document that has the keyboard focus.
func (a *act) findFocus(ctx context.Context) (page.Result, error) {
	if err := a.armPage(ctx); err != nil {
		return page.Result{}, err
	}
	for _, doc := range slices.Insert(a.documents(), 0, a.doc) {
		if r, err := a.tab.call(ctx, doc, "atFocus"); err != nil {
			return r, err
		} else if !r.Stale {
			a.doc = doc
			if r.Note != "" {
				a.note("%s", r.Note)
			}
			return r, nil
		}
	}
	return page.Result{}, fmt.Errorf("%w: nothing has the keyboard focus; give a target", action.ErrRefused)
}

func (a *act) replaceText(ctx context.Context, field page.Result, text string) error {
	a.sent = field.Entry == "set"
	err := verdict(a.tab.call(ctx, a.doc, "beginEntry", field.Entry, text))
	switch {
	case err != nil:
		return err
	case field.Entry == "arrows":
		err = a.slide(ctx, text)
	case field.Entry == "editor":
		// Only its script knows the whole text, so it can be neither selected nor read back from outside.
		return a.replaceInEditor(ctx, text)
	case field.Entry == "keys" && text == "":
		backspace, _ := keys.Parse([]string{"Backspace"})
		err = a.deliver(ctx, a.press(backspace))
	case field.Entry == "keys":
		err = a.deliver(ctx, a.strokes(text))
	}
	if err != nil || field.Password {
		return err
	}
	// The field is read once the page has had its say, unless Enter may empty it first.
	if a.Submit {
		a.readBack(ctx, text)
	} else {
		a.after = func(ctx context.Context) error {
			a.readBack(ctx, text)
			return nil
		}
	}
	return nil
}

// replaceInEditor replaces the text of an editor that draws its own.
func (a *act) replaceInEditor(ctx context.Context, text string) error {
	modifier := "Control"
	if runtime.GOOS == "darwin" {
		modifier = "Meta"
	}
	all, _ := keys.Parse([]string{modifier, "a"})
	backspace, _ := keys.Parse([]string{"Backspace"})
	if err := a.deliver(ctx, a.press(all)); err != nil {
		return err
	}
	if text == "" {
		return a.deliver(ctx, a.press(backspace))
	}
	// An editor indents what is typed, and closes its brackets.
	pasted, err := a.tab.call(ctx, a.doc, "paste", text)
	if err != nil || pasted.Value == "true" {
		return err
	}
	return a.deliver(ctx, a.insert(text))
}

// readBack notes a field that does not hold what was typed.
func (a *act) readBack(ctx context.Context, typed string) {
	r, err := a.tab.call(ctx, a.doc, "readBack")
	if err != nil || r.Stale || slices.Equal(strings.Fields(r.Value), strings.Fields(typed)) {
		return
	}
	a.outcome.Kept = r.Value
	kept, wanted := utf8.RuneCountInString(r.Value), utf8.RuneCountInString(typed)
	switch {
	case r.Value == "":
		a.note("the field is empty after typing")
	case a.Origin != nil:
		a.note("the field does not hold the whole secret")
	case !strings.HasPrefix(typed, r.Value):
		a.note("the field holds \"%s\", not the text as typed", a.tab.logs.cleanTo(r.Value, 120))
	case kept < maxReadBack/2:
		a.note("the text was cut: the field kept %d of %d characters, \"%s\"", kept, wanted, a.tab.logs.cleanTo(r.Value, 120))
	}
}

// slide moves an ARIA slider or spin button toward a value with the arrow keys.
func (a *act) slide(ctx context.Context, text string) error {
	want, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	direction, last := 0, ""
	for range maxArrows {
		r, err := a.tab.call(ctx, a.doc, "readBack")
		if err != nil {
			return err
		}
		now, _ := strconv.ParseFloat(r.Value, 64)
		toward := cmp.Compare(want, now)
		if toward == 0 || toward == -direction || r.Value == last {
			break
		}
		direction, last = toward, r.Value
		arrow, _ := keys.Parse([]string{map[int]string{1: "ArrowUp", -1: "ArrowDown"}[toward]})
		if err := a.deliver(ctx, a.press(arrow)); err != nil {
			return err
		}
	}
	return nil
}

func (a *act) selectOption(ctx context.Context) error {
	var options []observe.Option
	if a.reader.shown != nil {
		if c := a.reader.shown.Control(a.Target); c != nil {
			options = c.Options
		}
	}
	if len(options) == 0 {
		return fmt.Errorf("%w: it is not a select with options; click it, then click the option", action.ErrRefused)
	}
	index := slices.IndexFunc(options, func(o observe.Option) bool { return o.Caption == deref(a.Text) })
	if a.Index != nil {
		index = *a.Index
	}
	if _, err := a.reachField(ctx, "focusOn"); err != nil {
		return err
	}
	if index < 0 || index >= len(options) {
		return fmt.Errorf("%w: it has no such option", action.ErrRefused)
	}
	a.sent = true
	return verdict(a.tab.call(ctx, a.doc, "pick", index, options[index].Caption))
}

func (a *act) upload(ctx context.Context) error {
	content := a.Base64
	if a.Text != nil {
		content = base64.StdEncoding.EncodeToString([]byte(*a.Text))
	}
	if a.Origin != nil {
		return fmt.Errorf("%w: a secret is not put in a file", action.ErrRefused)
	}
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(a.Name)), ";")
	if _, _, err := a.onTarget(ctx, a.Target, "reveal"); err != nil {
		return err
	}
	a.sent = true
	return verdict(a.tab.call(ctx, a.doc, "upload", a.Name, kind, content))
}
