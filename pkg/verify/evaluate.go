package verify

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxFileSize is the most of a file that file-contains reads.
const maxFileSize = 256 << 20

// Matcher answers selector checks.
type Matcher interface {
	Matches(ctx context.Context, selector string) (bool, error)
}

// Scripter is a [Matcher] that also answers js checks.
type Scripter interface {
	// Holds reports whether an expression is truthy in the page, and gives its value as JSON.
	Holds(ctx context.Context, expression string) (truthy bool, value string, err error)
}

// Evaluate runs checks against an observation. With a nil Matcher, selector checks fail. So do request,
// no-errors and download-contains checks unless it is a [History], and js checks unless it is a [Scripter].
// If all the checks are about absence or the address, they fail on an error page, and on
// one that is blank or loading. A detail quotes the page in full: redact it before cutting it.
func Evaluate(ctx context.Context, checks []Check, obs *observe.Observation, m Matcher) []Result {
	page := match.New(obs)
	var broken string
	if !slices.ContainsFunc(checks, func(c Check) bool { return !catalog.CheckOf(c.kind).Weak && c.kind != NoErrors }) {
		broken = brokenness(obs)
	}
	var results []Result
	for _, c := range checks {
		passed, detail := c.evaluate(ctx, page, m)
		if passed && broken != "" && c.kind != NoErrors {
			passed, detail = false, "it proves nothing here, as "+broken
		}
		results = append(results, Result{Spec: c.spec, Passed: passed, Detail: detail})
	}
	return results
}

// brokenness says why a page is not the app's content, or returns "".
func brokenness(obs *observe.Observation) string {
	if state := obs.Unready(); state != "" {
		return "the page is " + state
	}
	return obs.Fault
}

func (c Check) evaluate(ctx context.Context, page *match.Page, m Matcher) (passed bool, detail string) {
	if c.flaw != "" {
		return false, c.flaw
	}
	if catalog.CheckOf(c.kind).Content && page.Dialog != nil {
		return false, "a dialog is open, so the page cannot be read"
	}
	history, hasHistory := m.(History)
	if c.kind.usesHistory() && !hasHistory {
		return false, "this surface keeps no record of requests and errors"
	}
	switch c.kind {
	case Request:
		return c.request(history.Caused())
	case NoErrors:
		return noErrors(history.Caused(), page.Overlay)
	case DownloadContains:
		return c.download(history.Caused())
	case JS:
		return c.script(ctx, m)
	case URLContains:
		return strings.Contains(page.URL, c.value), "the URL is " + page.URL
	case URLRegex:
		return c.pattern.MatchString(page.URL), "the URL is " + page.URL
	case FileContains:
		return c.file(c.subject)
	case Field:
		return c.field(page)
	case Selector:
		return c.selector(ctx, m)
	case TextContains, TextAbsent:
		if strings.Contains(page.Folded(), match.Fold(c.value)) {
			return c.kind == TextContains, "the text is on the page"
		}
		return c.kind == TextAbsent, "the text is not on the page"
	}
	return false, "the check was not made by Parse"
}

func (c Check) selector(ctx context.Context, m Matcher) (bool, string) {
	if m == nil {
		return false, "this surface has no selectors"
	}
	switch found, err := m.Matches(ctx, c.value); {
	case err != nil:
		return false, err.Error()
	case found:
		return true, "an element matches"
	}
	return false, "no element matches"
}

func (c Check) script(ctx context.Context, m Matcher) (bool, string) {
	scripter, runsScripts := m.(Scripter)
	if !runsScripts {
		return false, "this surface runs no JavaScript"
	}
	truthy, value, err := scripter.Holds(ctx, c.value)
	if err != nil {
		return false, err.Error()
	}
	return truthy, "it is " + value
}

func (c Check) file(path string) (bool, string) {
	// Opening a pipe or a device could wait for ever.
	if info, err := os.Stat(path); err != nil {
		return false, err.Error()
	} else if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return false, fmt.Sprintf("%s is not a regular file of at most %d MB", path, maxFileSize>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err.Error()
	}
	defer func() { _ = f.Close() }()
	content, err := io.ReadAll(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return false, err.Error()
	case bytes.Contains(content, []byte(c.value)):
		return true, "the text is in the file"
	}
	return false, "the text is not in the file"
}

func isField(c *observe.Control) bool {
	return c.Can.Has(observe.Type|observe.Select) || c.Value != "" || c.Password || isToggle(c) ||
		slices.Contains([]string{"textbox", "searchbox", "combobox", "spinbutton"}, c.Role)
}

func isToggle(c *observe.Control) bool {
	return slices.Contains(c.States, "checked") || slices.Contains(c.States, "unchecked")
}

// field finds a field by its label or else by the name that its form submits.
func (c Check) field(page *match.Page) (bool, string) {
	var fields []*observe.Control
	for _, t := range page.Named(c.subject, "", isField) {
		fields = append(fields, t.Control)
	}
	if len(fields) == 0 {
		for i := range page.Controls {
			if f := &page.Controls[i]; f.Field == c.subject && isField(f) {
				fields = append(fields, f)
			}
		}
	}
	if len(fields) == 0 {
		return false, "no field has that name"
	}
	want := textkit.Squeeze(c.value)
	if len(fields) > 1 && fields[0].Role == "radio" {
		for _, f := range fields {
			if slices.Contains(f.States, "checked") {
				return f.Name == want, `the choice is "` + f.Name + `"`
			}
		}
		return want == "", "nothing is chosen"
	}
	switch f := fields[0]; {
	case len(fields) > 1:
		return false, fmt.Sprintf("%d fields have that name", len(fields))
	case f.Password:
		return false, "a password field is never read"
	case isToggle(f) && slices.Contains(f.States, "checked"):
		return slices.Contains([]string{"checked", "true", "on"}, strings.ToLower(want)), "it is checked"
	case isToggle(f):
		return slices.Contains([]string{"unchecked", "false", "off"}, strings.ToLower(want)), "it is unchecked"
	default:
		return textkit.Squeeze(f.Value) == want, `the value is "` + f.Value + `"`
	}
}
