package redact

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
)

// jsonString matches a string of compact JSON, and the string that is its value if it is a key.
var jsonString = regexp.MustCompile(`("(?:[^"\\]|\\.)*")(:("(?:[^"\\]|\\.)*")?)?`)

// JSON returns a value as compact JSON with hide applied to each string value. Keys and numbers
// stay, and so do the values of the keys in ours, which programs read and no page writes.
func JSON(value any, hide func(string) string, ours ...string) ([]byte, error) {
	data, err := marshal(value)
	if err != nil || hide == nil {
		return data, err
	}
	return jsonString.ReplaceAllFunc(data, func(found []byte) []byte {
		parts := jsonString.FindSubmatch(found)
		first, isKey, second := parts[1], parts[2] != nil, parts[3]
		switch {
		case !isKey:
			return hideLiteral(first, hide)
		case second == nil || slices.Contains(ours, string(bytes.Trim(first, `"`))):
			return found
		}
		return slices.Concat(first, []byte(":"), hideLiteral(second, hide))
	}), nil
}

func hideLiteral(literal []byte, hide func(string) string) []byte {
	var text string
	_ = json.Unmarshal(literal, &text) // It was just written as a string.
	hidden := hide(text)
	if hidden == text {
		return literal
	}
	literal, _ = marshal(hidden) // A string always has a JSON form.
	return literal
}

func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
