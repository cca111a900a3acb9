package timeline

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"strings"
	"sync"
)

// Style is the style sheet of the report and the viewer.
//
//go:embed timeline.css
var Style string

//go:embed timeline.html
var markup string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": func(p float64) string { return fmt.Sprintf("%.0f%%", p*100) },
		"place":   func(p float64) string { return fmt.Sprintf("%.2f%%", p*100) },
		"join":    strings.Join,
		"style":   func() template.CSS { return template.CSS(Style) }, //nolint:gosec // Our own file.
	}).Parse(markup))
})

// Report is a page that needs no other file.
type Report struct {
	Title, Time string
	// Tone, Verdict and Facts sum up the runs, unless there is just one.
	Tone    Tone
	Verdict string
	Facts   []string
	Notices []string
	Runs    []*Run
}

// Write writes the page.
func (r Report) Write(w io.Writer) error { return templates().ExecuteTemplate(w, "report", r) }

// Bar is the top of the viewer.
type Bar struct{ Sessions []Link }

// Address is a path on the viewer's server.
type Address string

// Link leads to a session's view.
type Link struct {
	Name    string
	Address Address
	// Note says that the session needs looking at.
	Note    string
	Tone    Tone
	Current bool
}

// Screen says what the live picture shows.
type Screen struct {
	// Label is "live", "idle", "stopped" or "gone".
	Label, Why string
	Title, URL string
}

// Console holds a browser's newest errors, apart from its other lines.
type Console struct{ Errors, Others []Line }

// Part returns the markup of one of the viewer's parts, which are named as their templates are.
// hide is applied to all the text of data, which must be a pointer or a slice, and is changed.
func Part(name string, data any, hide func(string) string) string {
	if hide != nil {
		hideAll(reflect.ValueOf(data), hide)
	}
	var html strings.Builder
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		return template.HTMLEscapeString(err.Error())
	}
	return html.String()
}

// hideAll rewrites each value of type string, so that a new field cannot be forgotten.
func hideAll(v reflect.Value, hide func(string) string) {
	switch v.Kind() {
	case reflect.Pointer:
		hideAll(v.Elem(), hide)
	case reflect.Slice:
		for i := range v.Len() {
			hideAll(v.Index(i), hide)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			hideAll(v.Field(i), hide)
		}
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.Len() > 0 {
			v.SetString(hide(v.String()))
		}
	}
}
