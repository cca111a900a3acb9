package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/go-viper/mapstructure/v2"
)

// FieldError is a fault in one field of the input.
type FieldError struct {
	// Field is the field's path, as in "tasks[0].goal". It is empty for the
	// input as a whole.
	Field   string
	Problem string
}

func (e *FieldError) Error() string {
	if e.Field == "" {
		return e.Problem
	}
	return e.Field + ": " + e.Problem
}

// Decode stores a parsed JSON value in what into points to, by its json tags,
// and then applies Validate. It returns the paths of the keys that have no
// field. A null leaves its field as it was.
//
// It takes what is plainly meant: a quoted number or boolean, a number or
// boolean for a string, a list or object encoded as a JSON string, and one
// item for a list. Its error is a *FieldError.
func Decode(value, into any) (unknown []string, err error) {
	return decode(value, into, true)
}

// DecodeExact is Decode without the conversions, for a file that a person types.
// It takes a key in any style: allowed_origins is allowedOrigins.
func DecodeExact(value, into any) (unknown []string, err error) {
	return decode(value, into, false)
}

func decode(value, into any, lenient bool) ([]string, error) {
	var meta mapstructure.Metadata
	matches := strings.EqualFold
	if !lenient {
		matches = func(key, field string) bool { return bare(key) == bare(field) }
	}
	dec, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: into, Metadata: &meta, TagName: "json", Squash: true, MatchName: matches,
		DecodeHook: func(_, to reflect.Type, v any) (any, error) {
			if lenient {
				v = convert(v, to)
			}
			return fit(v, to)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := dec.Decode(value); err != nil {
		if field, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
			return nil, &FieldError{Field: field.Name(), Problem: field.Unwrap().Error()}
		}
		return nil, &FieldError{Problem: err.Error()}
	}
	slices.Sort(meta.Unused)
	return meta.Unused, Validate(into)
}

var separator = regexp.MustCompile(`([\pL\d])[ _-]`)

// bare returns a key in lower case, with nothing between its words.
func bare(key string) string { return strings.ToLower(separator.ReplaceAllString(key, "$1")) }

// Resembles reports whether a key begins with a name, or is a slip of the hand from it.
func Resembles(key, name string) bool {
	key, name = bare(key), bare(name)
	slips := min(len(name)/3, 2)
	return strings.HasPrefix(key, name) || strings.HasPrefix(key, name[:1]) && levenshtein.ComputeDistance(key, name) <= slips
}

// convert returns what v plainly means for the type, or else v.
func convert(v any, to reflect.Type) any {
	want := jsonType(to)
	if s, ok := v.(string); ok && want != typeString && want != "" {
		if want == typeBoolean {
			s = strings.ToLower(s)
		}
		if inner, err := parse([]byte(s)); err == nil && jsonType(reflect.TypeOf(inner)) == want {
			return inner
		}
	}
	switch got := jsonType(reflect.TypeOf(v)); {
	case want == typeString && (got == typeNumber || got == typeBoolean):
		if f, ok := v.(float64); ok {
			return strconv.FormatFloat(f, 'f', -1, 64)
		}
		return fmt.Sprint(v)
	case want == typeList && v == "":
		return []any{}
	case want == typeList && got != typeList && got == jsonType(indirect(to).Elem()):
		return []any{v}
	}
	return v
}

// fit refuses a value of the wrong JSON type, in JSON's own words.
func fit(v any, to reflect.Type) (any, error) {
	want, got := jsonType(to), jsonType(reflect.TypeOf(v))
	switch {
	case want == "" || got == "":
		return v, nil
	case want != got:
		return nil, fmt.Errorf("must be %s, not %s", want, describe(v, got, want))
	case indirect(to).Kind() == reflect.Struct:
		// mapstructure takes the tag that hides a field for the field's name.
		if object, _ := v.(map[string]any); object["-"] != nil {
			return nil, errors.New(`has an unknown key "-"`)
		}
		return v, nil
	case want != typeNumber:
		return v, nil
	}
	// A number too large to hold is left for the field's own limit to refuse.
	f, _ := strconv.ParseFloat(fmt.Sprint(v), 64)
	f = min(max(f, -(1<<53)), 1<<53)
	if kind := indirect(to).Kind(); kind < reflect.Float32 && f != math.Trunc(f) {
		return nil, fmt.Errorf("must be a whole number, not %v", f)
	}
	return f, nil
}

// describe shows a short string that stands for a number or a boolean. Any
// other string may be a password.
func describe(v any, got, want string) string {
	if s, ok := v.(string); ok && len(s) <= 12 && (want == typeNumber || want == typeBoolean) {
		return "the string " + strconv.Quote(s)
	}
	return got
}

const (
	typeString  = "a string"
	typeNumber  = "a number"
	typeBoolean = "a boolean (true or false)"
	typeList    = "a list"
	typeObject  = "an object"
)

// jsonType names the JSON type that t holds. It is empty if t takes any.
func jsonType(t reflect.Type) string {
	if t == nil {
		return ""
	}
	t = indirect(t)
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[json.Number](), kind >= reflect.Int && kind <= reflect.Float64:
		return typeNumber
	case kind == reflect.String:
		return typeString
	case kind == reflect.Bool:
		return typeBoolean
	case kind == reflect.Slice:
		return typeList
	case kind == reflect.Struct, kind == reflect.Map:
		return typeObject
	}
	return ""
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
