package input

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"
	"github.com/go-playground/validator/v10/non-standard/validators"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
)

// embedded stands in a field's path for a struct that JSON does not show.
const embedded = "<embedded>"

var validate = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(f reflect.StructField) string {
		if f.Anonymous {
			return embedded
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		return name
	})
	_ = v.RegisterValidation("notblank", validators.NotBlank) // It fails only for an empty tag.
	v.RegisterAlias("policy", "oneofci="+strings.Join(catalog.Policies(), " "))
	return v
})

// Validate checks a struct's validate tags, "notblank" and "policy" included, and returns
// the first fault as a *FieldError. Anything but a struct passes.
func Validate(v any) error {
	t := indirect(reflect.TypeOf(v))
	if t.Kind() != reflect.Struct {
		return nil
	}
	err := validate().Struct(v)
	faults, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	field := strings.TrimPrefix(faults[0].Namespace(), t.Name()+".")
	return &FieldError{Field: strings.ReplaceAll(field, embedded+".", ""), Problem: problem(faults[0])}
}

func problem(f validator.FieldError) string {
	bound := func(words string) string {
		switch jsonType(f.Type()) {
		case typeString:
			return fmt.Sprintf("must have %s %s characters", words, f.Param())
		case typeList, typeObject:
			return fmt.Sprintf("must have %s %s items", words, f.Param())
		}
		return fmt.Sprintf("must be %s %s, not %v", words, f.Param(), f.Value())
	}
	switch tag := f.ActualTag(); {
	case strings.HasPrefix(tag, "required"):
		return "is required"
	case tag == "notblank", tag == "min" && f.Param() == "1" && jsonType(f.Type()) != typeNumber:
		return "must not be empty"
	case tag == "min", tag == "gte":
		return bound("at least")
	case tag == "max", tag == "lte":
		return bound("at most")
	case tag == "gt":
		return bound("more than")
	case tag == "len":
		return bound("exactly")
	case tag == "oneof", tag == "oneofci":
		return fmt.Sprintf("must be one of %s, not %.40q", strings.ReplaceAll(f.Param(), " ", ", "), fmt.Sprint(f.Value()))
	case tag == "http_url":
		return "must be an http:// or https:// address"
	case tag == "url":
		return "must be a full address, with its scheme"
	case tag == "unique":
		return "must not repeat an item"
	default:
		return "must be valid " + tag
	}
}
