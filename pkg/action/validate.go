package action

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/keys"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// The limits on an action's fields.
const (
	maxWaitMS     = 30_000
	maxText       = 100_000
	maxUpload     = 10 << 20
	maxMockBody   = 1 << 20
	maxName       = 2000
	maxPathPoints = 1000
	maxCoordinate = 1_000_000
)

// scheme matches the start of a whole address, which "localhost:3000" is not.
var scheme = regexp.MustCompile(`^\s*[a-zA-Z][a-zA-Z0-9+.-]*:\D`)

var (
	offset = regexp.MustCompile(`^\d{0,9}$`)
	status = regexp.MustCompile(`^([2-5]\d\d)?$`)
	method = regexp.MustCompile(`^[A-Za-z]{0,20}$`)
	// oneLine matches what may stand in a header.
	oneLine = regexp.MustCompile(`^[ -~]{0,200}$`)
)

// Validate checks a whole list, so that none of it runs if any of it is wrong.
// The error names the list, the index and the field, as in "actions[2].x".
func Validate(list string, actions []Action) error {
	for i, a := range actions {
		row := catalog.ActionOf(a.Type)
		for _, rule := range append(a.typeRules(row), a.fieldRules()...) {
			if rule.broken {
				return fmt.Errorf("%s[%d].%s: %w", list, i, rule.field, errors.New(rule.message))
			}
		}
	}
	return nil
}

type rule struct {
	broken         bool
	field, message string
}

// typeRules holds an action to its row of the table.
func (a Action) typeRules(row catalog.Action) (rules []rule) {
	if row.Type == "" {
		return []rule{{true, "type", fmt.Sprintf("%.40q is not one of %s", a.Type, strings.Join(catalog.ActionTypes(), ", "))}}
	}
	present, given := a.fields()
	// A field that would be ignored means that the caller expects something
	// else to happen. Zero values pass, since some models fill in every field.
	unwanted := fmt.Sprintf("%s does not take it; it takes %s", a.Type, cmp.Or(strings.Join(row.Takes, ", "), "nothing"))
	for _, field := range given {
		rules = append(rules, rule{!slices.Contains(row.Takes, field), field, unwanted})
	}
	for _, need := range row.Needs {
		met := slices.ContainsFunc(strings.Fields(need), func(field string) bool { return slices.Contains(present, field) })
		field, others, hasOthers := strings.Cut(need, " or ")
		message := "is required for " + row.Type
		if hasOthers {
			message += ", or else " + others
		}
		rules = append(rules, rule{!met, field, message})
	}
	known := strings.Join(slices.Sorted(maps.Keys(row.Options)), ", ")
	for _, key := range slices.Sorted(maps.Keys(a.Options)) {
		values, exists := row.Options[key]
		rules = append(rules,
			rule{!exists, "options", fmt.Sprintf("%s has no option %.40q; it has %s", a.Type, key, known)},
			rule{values != nil && !slices.Contains(values, a.Options[key]), "options." + key, "must be " + strings.Join(values, " or ")})
	}
	return rules
}

// fields lists the fields that are there, and those of them that hold more than a zero value.
func (a Action) fields() (present, given []string) {
	for field, value := range reflect.ValueOf(a).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isList := value.Kind() == reflect.Slice || value.Kind() == reflect.Map
		if name == "type" || name == "-" || value.IsZero() || isList && value.Len() == 0 {
			continue
		}
		present = append(present, name)
		if !reflect.Indirect(value).IsZero() {
			given = append(given, name)
		}
	}
	return present, given
}

// fieldRules say what each field may hold, in any action that takes it.
func (a Action) fieldRules() []rule {
	blank := func(s string) bool { return s != "" && strings.TrimSpace(s) == "" }
	wild := func(n *float64) bool { return n != nil && !(math.Abs(*n) <= maxCoordinate) }
	outside := func(n, least, most int) bool { return n != 0 && (n < least || n > most) }
	tooFar := fmt.Sprintf("must be within ±%d", maxCoordinate)
	tooLong := fmt.Sprintf("must be at most %d bytes", maxName)
	tooLarge := fmt.Sprintf("the file must be at most %d MB", maxUpload>>20)
	text := *cmp.Or(a.Text, new(""))
	content, notBase64 := base64.StdEncoding.DecodeString(a.Base64)
	_, badKeys := keys.Parse(a.Keys)
	delay, _ := strconv.Atoi(a.Options["delayMs"])
	isWeb := a.Type != Mock
	return []rule{
		{blank(a.Target), "target", "is blank"},
		{len(a.Target) > maxName, "target", tooLong},
		{len(a.Within) > maxName, "within", tooLong},
		{a.Within != "" && a.Target == "", "target", "is required with within"},
		{blank(a.To), "to", "is blank"},
		{len(a.To) > maxName, "to", tooLong},
		{a.X == nil && a.Y != nil, "x", "is required with y"},
		{a.Y == nil && a.X != nil, "y", "is required with x"},
		{wild(a.X), "x", tooFar},
		{wild(a.Y), "y", tooFar},
		{wild(a.DeltaX), "deltaX", tooFar},
		{wild(a.DeltaY), "deltaY", tooFar},
		{!slices.Contains([]string{"", "left", "right", "wheel"}, a.Button), "button", "must be left, right or wheel"},
		{len(a.Keys) > 0 && badKeys != nil, "keys", fmt.Sprint(badKeys)},
		{a.Type != Upload && a.Type != Mock && len(text) > maxText, "text", fmt.Sprintf("must be at most %d bytes", maxText)},
		{a.Type == Mock && len(text) > maxMockBody, "text", fmt.Sprintf("a mock's body must be at most %d MB", maxMockBody>>20)},
		{len(text) > maxUpload, "text", tooLarge},
		{a.Type == Evaluate && a.Text != nil && strings.TrimSpace(text) == "", "text", "is blank"},
		{a.Index != nil && *a.Index < 0, "index", "must be 0 or more"},
		{a.Index != nil && *a.Index > 0 && a.Target == "" && a.Type != Tab, "target", "is required with index"},
		{strings.TrimSpace(a.Target) == "css:", "target", "has no selector after css:"},
		{!offset.MatchString(a.Options["offset"]), "options.offset", "must be a whole number, 0 or more"},
		{!status.MatchString(a.Options["status"]), "options.status", "must be from 200 to 599"},
		{!method.MatchString(a.Options["method"]), "options.method", "must be one method, such as POST"},
		{!oneLine.MatchString(a.Options["contentType"]), "options.contentType", "must be a media type, such as application/json"},
		{!offset.MatchString(a.Options["delayMs"]) || delay > maxWaitMS, "options.delayMs", fmt.Sprintf("must be from 0 to %d", maxWaitMS)},
		{a.Options["fullPage"] == "true" && a.Target != "", "options.fullPage", "cannot be given with target"},
		{a.Type == Mock && strings.TrimSpace(a.URL) == "" && (text != "" || len(a.Options) > 0), "url", "is required with a body or options; a mock with nothing clears all mocks"},
		{a.Type == Mock && len(a.URL) > maxName, "url", tooLong},
		{len(a.Path) > 0 && a.Target+a.To != "", "path", "cannot be given with target or to"},
		{outside(len(a.Path), 2, maxPathPoints), "path", fmt.Sprintf("must have 2 to %d points", maxPathPoints)},
		{slices.ContainsFunc(a.Path, func(p []float64) bool { return len(p) != 2 }), "path", "each point must be [x, y]"},
		{a.MS != nil && outside(*a.MS, 0, maxWaitMS), "ms", fmt.Sprintf("must be from 0 to %d", maxWaitMS)},
		{isWeb && a.URL != "" && !scheme.MatchString(a.URL), "url", "must be a whole address, beginning with http:// or https://"},
		{isWeb && origin.HasBrokenLogin(a.URL), "url", origin.BrokenLogin},
		{outside(a.Width, 320, 2560), "width", "must be from 320 to 2560"},
		{outside(a.Height, 200, 1600), "height", "must be from 200 to 1600"},
		{a.Type == SaveLogin && !textkit.IsName(a.Name), "name", textkit.NameRule},
		{isPath(a.Name), "name", "must be a file's name, not a path; give the content as text or base64"},
		{text != "" && a.Base64 != "", "base64", "cannot be given with text"},
		{notBase64 != nil, "base64", "is not valid base64"},
		{len(content) > maxUpload, "base64", tooLarge},
	}
}

func isPath(name string) bool {
	return strings.ContainsAny(name, "/\\\x00") || name == "." || name == ".." || len(name) > 255
}
