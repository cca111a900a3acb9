package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// maxReadBack is how many UTF-16 units of a field js/controls.js reads.
const maxReadBack = 200_000

var (
	lineBreaks     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	codeSeparators = strings.NewReplacer("-", "", " ", "")
)

func init() { onPage((*act).typeText, action.Type) }

func (a *act) typeText(ctx context.Context) error {
	text := lineBreaks.Replace(deref(a.Text))
	field, err := a.findField(ctx, text)
	defer a.tellDocuments("releaseKeys")
	if err != nil {
		return err
	}
	if a.Origin != nil && !a.Origin(a.doc.Origin) {
		return fmt.Errorf("%w: the secret is not allowed on %s, the origin of that field", action.ErrRefused, a.doc.Origin)
	}
	a.outcome.Password = field.Password
	if field.OneLine && strings.Contains(text, "\n") {
		// The browser takes a line break there for Enter.
		text = strings.ReplaceAll(strings.Trim(text, "\n"), "\n", " ")
		a.note("the field has one line, so line breaks were left out or typed as spaces")
	}
	if a.Origin != nil && field.Entry == "segments" {
		return fmt.Errorf("%w: a secret is not typed into the segments of a date, whose parts could not be hidden", action.ErrRefused)
	}
	if a.Origin != nil && field.Boxes > 0 {
		a.doc.Post("hideBoxes")
	}
	// A code is often written with the dash that stands between its boxes.
	bare := codeSeparators.Replace(text)
	if field.Boxes > 1 && utf8.RuneCountInString(bare) == field.Boxes {
		text = bare
	}
	a.guardOtherDocuments(ctx, "expectKeys")
	if a.Target == "" {
		err = a.addText(ctx, field, text)
	} else {
		err = a.replaceText(ctx, field, text)
	}
	if err != nil || !a.Submit {
		return err
	}
	return a.submit(ctx)
}

func (a *act) findField(ctx context.Context, text string) (page.Result, error) {
	if a.Target != "" {
		return a.reachField(ctx, "inspectField", text)
	}
	if err := a.armPage(ctx); err != nil {
		return page.Result{}, err
	}
	for _, doc := range slices.Insert(a.documents(), 0, a.doc) {
		field, err := a.tab.call(ctx, doc, "atFocus")
		if err != nil {
			return field, err
		}
		if !field.Stale {
			a.doc = doc
			a.noteOf(field)
			return field, nil
		}
	}
	return page.Result{}, fmt.Errorf("%w: nothing has the keyboard focus; give a target", action.ErrRefused)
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

// addText types at the caret.
func (a *act) addText(ctx context.Context, field page.Result, text string) error {
	isEditor := field.Entry == "editor" || field.Entry == "drawn"
	if isEditor && strings.Contains(text, "\n") {
		return a.paste(ctx, text)
	}
	return a.typeKeys(ctx, text, field.Boxes > 0 || field.Entry == "segments")
}

func (a *act) replaceText(ctx context.Context, field page.Result, text string) error {
	a.sent = field.Entry == "set"
	begun, err := a.tab.call(ctx, a.doc, "beginEntry", field.Entry, text)
	err = verdict(begun, err)
	switch {
	case err != nil, field.Entry == "set":
	case field.Entry == "editor" || field.Entry == "drawn":
		return a.replaceInEditor(ctx, text, field.Entry == "drawn", begun.Value != "")
	case field.Entry == "arrows":
		err = a.slide(ctx, text)
	case field.Entry == "segments":
		err = a.fillSegments(ctx, field.Parts)
	case text != "":
		err = a.fillField(ctx, text, field.Boxes > 0)
	case begun.Value != "" || field.Password:
		// In an empty field the key would delete something else, such as the last tag.
		err = a.hit(ctx, "Backspace")
	}
	if err != nil {
		return err
	}
	readBack := func(ctx context.Context) error {
		r, err := a.tab.call(ctx, a.doc, "readBack", text)
		isValue := field.Entry == "set" || field.Entry == "arrows"
		if err == nil && !r.Stale && !r.Same && (!isValue || !sameValue(r.Value, text)) {
			a.compare(r, text)
		}
		return nil
	}
	// The field is read once the page has had its say, unless Enter may empty it first.
	if a.Submit {
		return readBack(ctx)
	}
	a.after = readBack
	return nil
}

// fillField types over a field's selected text. A mask may take characters of its own, as in
// "+1 (", for the user's when they come one by one. It then gets the text whole over the result.
func (a *act) fillField(ctx context.Context, text string, boxed bool) error {
	err := a.typeKeys(ctx, text, boxed)
	if err != nil || !a.rewritten || boxed {
		return err
	}
	held, err := a.tab.call(ctx, a.doc, "readBack", text)
	kept, typed := wordCharacters(held.Value), wordCharacters(text)
	// A field that holds less has put some elsewhere, as one for tags does.
	garbled := len(kept) >= len(typed) && !strings.Contains(kept, typed)
	if err != nil || held.Stale || !garbled {
		return err
	}
	if err := verdict(a.tab.call(ctx, a.doc, "beginEntry", "keys", text)); err != nil {
		return nil // The read-back will tell what it holds.
	}
	return a.insert(ctx, text)
}

// wordCharacters returns the letters and digits of a text, in lower case.
func wordCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// submit presses Enter in the field, and nowhere else.
func (a *act) submit(ctx context.Context) error {
	before, err := a.tab.call(ctx, a.doc, "keysTaken", false)
	if err != nil {
		return err
	}
	if before.Note != "" {
		return errors.New("the text was typed, but Enter was not pressed: " + before.Note)
	}
	return a.hit(ctx, "Enter")
}

// sameValue reports whether two texts are one number, or one colour.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(strings.TrimSpace(a), 64)
	y, errY := strconv.ParseFloat(strings.TrimSpace(b), 64)
	return errX == nil && errY == nil && x == y || strings.EqualFold(a, strings.TrimSpace(b))
}

// sameText leaves aside what editors do not keep apart: kinds of space and of line break, and those at the very end.
func sameText(a, b string) bool {
	plain := func(s string) string {
		return strings.TrimRight(strings.ReplaceAll(lineBreaks.Replace(s), "\u00a0", " "), " \n")
	}
	return plain(a) == plain(b)
}

// compare notes a field that does not hold what was typed.
func (a *act) compare(field page.Result, typed string) {
	if field.Password && a.Origin != nil {
		a.note("the field does not hold the whole secret")
		return
	}
	if field.Password {
		a.note("the field does not hold the password as typed")
		return
	}
	if sameText(field.Value, typed) {
		return
	}
	a.outcome.Kept = field.Value
	kept, wanted := utf8.RuneCountInString(field.Value), utf8.RuneCountInString(typed)
	switch {
	case field.Value == "":
		a.note("the field is empty after typing")
	case a.Origin != nil:
		a.note("the field does not hold the whole secret")
	case slices.Equal(strings.Fields(field.Value), strings.Fields(typed)):
		a.note("the field holds the words with other spaces or line breaks than were typed")
	case !strings.HasPrefix(typed, field.Value):
		a.note("the field holds \"%s\", not the text as typed", a.tab.logs.cleanTo(field.Value, 120))
	case kept < maxReadBack/2:
		a.note("the text was cut: the field kept %d of %d characters, \"%s\"", kept, wanted, a.tab.logs.cleanTo(field.Value, 120))
	}
}
