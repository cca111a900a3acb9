package action

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/keys"
)

// The limits on an action's fields.
const (
	maxWaitMS     = 30_000
	maxText       = 100_000
	maxUpload     = 10 << 20
	maxName       = 2000
	maxPathPoints = 1000
	maxCoordinate = 1_000_000
)

// scheme matches the start of a whole address, which "localhost:3000" is not.
var scheme = regexp.MustCompile(`^\s*[a-zA-Z][a-zA-Z0-9+.-]*:\D`)

// takes lists the fields that each kind reads, besides its type.
var takes = map[Kind][]string{
	Click:       {"target", "within", "x", "y", "button", "keys"},
	DoubleClick: {"target", "within", "x", "y", "button", "keys"},
	Move:        {"target", "within", "x", "y", "keys"},
	Scroll:      {"target", "within", "x", "y", "deltaX", "deltaY", "keys"},
	Type:        {"target", "within", "text", "submit"},
	Select:      {"target", "within", "text", "index"},
	Keypress:    {"target", "within", "keys"},
	Drag:        {"target", "within", "to", "path", "button", "keys"},
	Wait:        {"ms", "check"},
	Navigate:    {"url"},
	Back:        nil,
	Forward:     nil,
	Reload:      nil,
	Screenshot:  nil,
	Dialog:      {"accept", "text"},
	Tab:         {"index"},
	Viewport:    {"width", "height"},
	Upload:      {"target", "within", "name", "text", "base64"},
}

// Validate checks a whole list, so that none of it runs if any of it is wrong.
// The error names the list, the index and the field, as in "actions[2].x".
func Validate(list string, actions []Action) error {
	for i, a := range actions {
		if field, err := a.validate(); err != nil {
			return fmt.Errorf("%s[%d].%s: %w", list, i, field, err)
		}
	}
	return nil
}

func (a Action) validate() (field string, err error) {
	fields, known := takes[a.Type]
	if !known {
		var kinds []string
		for kind := range takes {
			kinds = append(kinds, string(kind))
		}
		slices.Sort(kinds)
		return "type", fmt.Errorf("%.40q is not one of %s", a.Type, strings.Join(kinds, ", "))
	}
	// A field that would be ignored means that the caller expects something
	// else to happen. Zero values pass, since some models fill in every field.
	for _, f := range a.given() {
		if !slices.Contains(fields, f) {
			return f, fmt.Errorf("%s does not take it; it takes %s", a.Type, cmp.Or(strings.Join(fields, ", "), "nothing"))
		}
	}
	for _, rule := range append(a.commonRules(), a.kindRules()...) {
		if rule.broken {
			return rule.field, errors.New(rule.message)
		}
	}
	if len(a.Keys) > 0 {
		if _, err := keys.Parse(a.Keys); err != nil {
			return "keys", err
		}
	}
	return "", nil
}

// given lists the fields that hold more than a zero value.
func (a Action) given() []string {
	var names []string
	value := reflect.ValueOf(a)
	for i := range value.NumField() {
		name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ",")
		f := reflect.Indirect(value.Field(i))
		if name != "type" && name != "-" && f.IsValid() && !f.IsZero() && (f.Kind() != reflect.Slice || f.Len() > 0) {
			names = append(names, name)
		}
	}
	return names
}

type rule struct {
	broken         bool
	field, message string
}

func (a Action) commonRules() []rule {
	wild := func(n *float64) bool { return n != nil && !(math.Abs(*n) <= maxCoordinate) }
	tooFar, tooLong := fmt.Sprintf("must be within ±%d", maxCoordinate), fmt.Sprintf("must be at most %d bytes", maxName)
	return []rule{
		{a.Target != "" && strings.TrimSpace(a.Target) == "", "target", "is blank"},
		{len(a.Target) > maxName, "target", tooLong},
		{len(a.Within) > maxName, "within", tooLong},
		{len(a.To) > maxName, "to", tooLong},
		{a.Within != "" && a.Target == "", "target", "is required with within"},
		{a.X == nil && a.Y != nil, "x", "is required with y"},
		{a.Y == nil && a.X != nil, "y", "is required with x"},
		{wild(a.X), "x", tooFar},
		{wild(a.Y), "y", tooFar},
		{wild(a.DeltaX), "deltaX", tooFar},
		{wild(a.DeltaY), "deltaY", tooFar},
		{!slices.Contains([]string{"", "left", "right", "wheel"}, a.Button), "button", "must be left, right or wheel"},
		{a.Type != Upload && a.Text != nil && len(*a.Text) > maxText, "text", fmt.Sprintf("must be at most %d bytes", maxText)},
		{a.Index != nil && *a.Index < 0, "index", "must be 0 or more"},
	}
}

func (a Action) kindRules() []rule {
	required := "is required for " + string(a.Type)
	switch a.Type {
	case Click, DoubleClick, Move:
		return []rule{{a.Target == "" && a.X == nil, "target", required + ", or else x and y"}}
	case Scroll:
		return []rule{
			{a.Target == "" && a.DeltaY == nil && a.DeltaX == nil, "deltaY", required + ", or else deltaX or target"},
		}
	case Type:
		return []rule{{a.Text == nil, "text", required}}
	case Select:
		return []rule{{a.Target == "", "target", required}, {a.Text == nil && a.Index == nil, "text", required + ": the option's caption"}}
	case Keypress:
		return []rule{{len(a.Keys) == 0, "keys", required}}
	case Drag:
		return a.dragRules()
	case Wait:
		return []rule{{a.MS != nil && (*a.MS < 0 || *a.MS > maxWaitMS), "ms", fmt.Sprintf("must be from 0 to %d", maxWaitMS)}}
	case Navigate:
		return []rule{{a.URL == "", "url", required}, {!scheme.MatchString(a.URL), "url", "must be a whole address, beginning with http:// or https://"}}
	case Dialog:
		return []rule{{a.Accept == nil, "accept", required + ": true or false"}}
	case Tab:
		return []rule{{a.Index == nil, "index", required}}
	case Viewport:
		return []rule{{a.Width < 320 || a.Width > 2560, "width", "must be from 320 to 2560"}, {a.Height < 200 || a.Height > 1600, "height", "must be from 200 to 1600"}}
	case Upload:
		return a.uploadRules()
	default:
		return nil
	}
}

func (a Action) dragRules() []rule {
	if len(a.Path) == 0 {
		const message = "is required for drag, or else path"
		return []rule{{a.Target == "", "target", message}, {strings.TrimSpace(a.To) == "", "to", message}}
	}
	return []rule{
		{a.Target != "" || a.To != "", "path", "cannot be given with target or to"},
		{len(a.Path) < 2 || len(a.Path) > maxPathPoints, "path", fmt.Sprintf("must have 2 to %d points", maxPathPoints)},
		{slices.ContainsFunc(a.Path, func(p []float64) bool { return len(p) != 2 }), "path", "each point must be [x, y]"},
	}
}

func (a Action) uploadRules() []rule {
	content, err := base64.StdEncoding.DecodeString(a.Base64)
	tooLarge := fmt.Sprintf("the file must be at most %d MB", maxUpload>>20)
	return []rule{
		{a.Target == "", "target", "is required for upload"},
		{a.Name == "", "name", "is required for upload"},
		{strings.ContainsAny(a.Name, "/\\\x00") || a.Name == "." || a.Name == ".." || len(a.Name) > 255, "name", "must be a file's name, not a path; give the content as text or base64"},
		{a.Text == nil && a.Base64 == "", "text", "is required for upload, or else base64"},
		{a.Text != nil && *a.Text != "" && a.Base64 != "", "base64", "cannot be given with text"},
		{err != nil, "base64", "is not valid base64"},
		{len(content) > maxUpload, "base64", tooLarge},
		{a.Text != nil && len(*a.Text) > maxUpload, "text", tooLarge},
	}
}
