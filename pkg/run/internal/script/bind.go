package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// Bind makes an action of a call: its main arguments in order, and then an object of the rest and of its options.
func Bind(row catalog.Action, arguments json.RawMessage) (action.Action, error) {
	a := action.Action{Type: action.Kind(row.Type)}
	decoded, err := input.Read("its arguments", bytes.NewReader(arguments))
	if err != nil {
		return a, err
	}
	values, _ := decoded.([]any)
	fields := map[string]any{}
	if n := len(values); n > 0 {
		if rest, isObject := values[n-1].(map[string]any); isObject {
			fields, values = rest, values[:n-1]
		}
	}
	if err := place(row, values, fields); err != nil {
		return a, err
	}
	options, hasOptions := fields["options"].(map[string]any)
	if !hasOptions {
		options = map[string]any{}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_, isOption := row.Options[name]
		switch value := fields[name]; {
		case value == nil, value == "" && (name == "within" || name == "target"):
			return a, fmt.Errorf("%s is undefined or empty", name)
		case isOption:
			options[name], fields["options"] = value, options
			delete(fields, name)
		case !slices.Contains(row.Takes, name):
			return a, fmt.Errorf("it does not take %.40s; write it as %s", name, row.Call())
		case name == "text" && !isScalar(value):
			encoded, _ := json.Marshal(value) // It was just decoded.
			fields[name] = string(encoded)
		}
	}
	_, err = input.Decode(fields, &a)
	return a, err
}

func isScalar(value any) bool {
	kind := reflect.TypeOf(value).Kind()
	return kind != reflect.Map && kind != reflect.Slice
}

// place gives each value the first free field of its type. An optional field at the start is
// passed over if the values would not reach a needed one, as in type("words").
func place(row catalog.Action, values []any, fields map[string]any) error {
	free := slices.DeleteFunc(row.MainArguments(), func(name string) bool { return fields[name] != nil })
	if len(values) > len(free) {
		return errors.New("it has too many arguments; write it as " + row.Call())
	}
	if len(values) < len(free) && slices.Contains(row.Optional(), free[0]) && slices.Contains(row.Needs, free[len(free)-1]) {
		free = free[1:]
	}
	for _, value := range values {
		_, isNumber := value.(json.Number)
		i := max(slices.IndexFunc(free, func(name string) bool { return takesNumber[name] == isNumber }), 0)
		fields[free[i]] = value
		free = slices.Delete(free, i, i+1)
	}
	return nil
}

var takesNumber = numberFields()

func numberFields() map[string]bool {
	names := map[string]bool{}
	for field := range reflect.TypeFor[action.Action]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names[name] = slices.Contains([]string{"int", "float64"}, strings.TrimPrefix(field.Type.String(), "*"))
	}
	return names
}
