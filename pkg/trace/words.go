package trace

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

// verbs holds a person's words for the operations whose own names will not do.
var verbs = map[string]string{
	"TYPE_TEXT": "Fill", "SELECT": "Choose", "DOUBLE_CLICK": "Double-click", "HOVER": "Hover over", "MOVE": "Move the pointer",
	"PRESS_ENTER": "Press Enter", "PRESS_ESCAPE": "Press Escape", "KEYPRESS": "Press",
	"DIALOG_ACCEPT": "Accept the dialog", "DIALOG_DISMISS": "Dismiss the dialog",
	"NAVIGATE": "Go to", "BACK": "Go back", "FORWARD": "Go forward", "TAB": "Switch or close tab", "VIEWPORT": "Resize the page to",
	"UPLOAD": "Upload to", "SCREENSHOT": "Take a screenshot",
	"EVALUATE": "Run JavaScript", "REQUESTS": "List the requests",
	"CHOOSE": "Choose the next step", "WRITE": "Write the text for", "CHECK": "Run the checks",
}

// words says what is done, as a person would.
func (i Intent) words() string {
	verb := verbs[i.Operation]
	if verb == "" && i.Operation != "" {
		verb = strings.ToUpper(i.Operation[:1]) + strings.ToLower(strings.ReplaceAll(i.Operation[1:], "_", " "))
	}
	parts := []string{verb, i.Target, i.Input}
	switch {
	case i.Operation == "TYPE_TEXT" && i.Target == "":
		parts = []string{"Type", strings.TrimPrefix(i.Input, "with ")}
	case strings.HasPrefix(verb, "Press") && i.Target != "":
		parts = []string{verb, i.Input, "in", i.Target}
	case i.Operation == "WAIT" && i.Target != "":
		check := strings.TrimPrefix(i.Target, "until ")
		spec := strings.TrimSuffix(strings.TrimPrefix(check, `"`), `"`)
		parts = []string{verb, "until", cmp.Or(expectation(spec), check)}
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// optionWords says what picking an option does. Most labels say so themselves.
func optionWords(id, label string) string {
	operation, _, hasTarget := strings.Cut(id, ":")
	switch {
	case label == "":
		return id
	case hasTarget && (operation == "CLICK" || operation == "SELECT"):
		return Intent{Operation: operation, Target: label}.words()
	}
	first, size := utf8.DecodeRuneInString(label)
	return string(unicode.ToUpper(first)) + label[size:]
}

func optionsOf(options []Option) (list []timeline.Option) {
	for _, o := range options {
		list = append(list, timeline.Option{ID: o.ID, Words: optionWords(o.ID, o.Label)})
	}
	return list
}

// expectation says what a check looks for, or returns "" for one that is not known.
func expectation(spec string) string {
	kind, value, _ := strings.Cut(spec, ":")
	row := catalog.CheckOf(strings.ToLower(strings.TrimSpace(kind)))
	subject := ""
	if row.Separator != "" {
		subject, value, _ = strings.Cut(value, row.Separator)
	}
	// A request's address may hold an equals sign of its own.
	last := strings.LastIndex(value, "=")
	switch {
	case row.Kind == "request" && last >= 0:
		subject, value = value[:last], strings.TrimSpace(value[last+1:])
	case row.Kind == "file-contains" && value == "":
		row.Expects = "the file SUBJECT exists"
	}
	return strings.NewReplacer("SUBJECT", strings.TrimSpace(subject), "VALUE", value).Replace(row.Expects)
}

// titleOf names a run by its goal, if it has one.
func titleOf(goal, form, address string) string {
	if goal != "" {
		return redact.Told(goal)
	}
	title := cmp.Or(map[string]string{"script": "A script", formActions: "Actions"}[form], "A plan")
	if address != "" {
		title += " at " + address
	}
	return title
}

func duration(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}

func cost(usd float64) string {
	return "$" + strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(usd, 'f', 6, 64), "0"), ".")
}
