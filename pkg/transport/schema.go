package transport

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// schema is the part of JSON Schema that every host and model provider takes:
// one type for each property, items for each array, and no references.
type schema struct {
	Type                 string             `json:"type"`
	Description          string             `json:"description,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Minimum              *float64           `json:"minimum,omitempty"`
	Maximum              *float64           `json:"maximum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitzero"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
}

// checkHelp stands for {checks} in a doc tag.
var checkHelp = catalog.CheckHelp()

// schemaFor describes a tool's input from its json, validate and doc tags.
func schemaFor[T any]() json.RawMessage {
	data, err := json.Marshal(schemaOf(reflect.TypeFor[T]()))
	if err != nil {
		panic(err)
	}
	return data
}

func schemaOf(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.String, reflect.Interface: // What takes any value is asked for as text.
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Struct:
		return objectSchema(t)
	default:
		panic(fmt.Sprintf("no schema for %v", t))
	}
}

func objectSchema(t reflect.Type) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || field.Anonymous {
			continue
		}
		property := schemaOf(field.Type)
		property.Description = strings.ReplaceAll(field.Tag.Get("doc"), "{checks}", checkHelp)
		rules, _, _ := strings.Cut(field.Tag.Get("validate"), "dive")
		for rule := range strings.SplitSeq(rules, ",") {
			if rule == "required" || rule == "notblank" {
				s.Required = append(s.Required, name)
			}
			property.constrain(rule)
		}
		s.Properties[name] = property
	}
	if t == reflect.TypeFor[action.Action]() {
		s.Required, s.Properties["type"].Enum = []string{"type"}, catalog.ActionTypes()
	}
	return s
}

// constrain shows a validator rule, if it is a list of words or a number's bound.
func (s *schema) constrain(rule string) {
	name, value, _ := strings.Cut(rule, "=")
	bound, err := strconv.ParseFloat(value, 64)
	isBound := err == nil && (s.Type == "integer" || s.Type == "number")
	switch {
	case name == "oneof":
		s.Enum = strings.Fields(value)
	case name == "min" && isBound:
		s.Minimum = &bound
	case name == "max" && isBound:
		s.Maximum = &bound
	}
}
