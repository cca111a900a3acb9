package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// syntax edits one kind of file as text, so that all but the edited value keeps its spelling.
// A path is a value's keys from the top. Only decode takes text that may not be valid.
type syntax interface {
	decode(text string) (map[string]any, error)
	// set replaces or adds a value, and adds the objects above it that are missing.
	set(text string, path []string, value any) string
	remove(text string, path []string) string
	// line finds a value that exists.
	line(text string, path []string) int
}

// NotEditableError says why a file was left alone.
type NotEditableError struct {
	Line    int
	Problem string
}

func (e *NotEditableError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// lookup returns the decoded value at path, or nil.
func lookup(value any, path ...string) any {
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// literal spells a string, number, boolean, list of strings or empty object, in a way that JSON and TOML share.
func literal(value any) string {
	list, isList := value.([]string)
	if isList {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = literal(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // These types cannot fail.
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\x7f", `\u007f`)
}

// span is a decoded string and its place in the text.
type span struct {
	start, end int
	value      string
}

// replaceValue writes value in place of the text from start to end. A list that does not shrink
// is changed item by item, which keeps the comments in it.
func replaceValue(text string, start, end int, items []span, value any) string {
	list, isList := value.([]string)
	if !isList || text[start] != '[' || len(list) < len(items) {
		return text[:start] + literal(value) + text[end:]
	}
	after, comma := start+1, ""
	if len(items) > 0 {
		after, comma = items[len(items)-1].end, ", "
	}
	if len(list) > len(items) {
		added := literal(list[len(items):])
		text = text[:after] + comma + added[1:len(added)-1] + text[after:]
	}
	for i, item := range slices.Backward(items) {
		if item.value != list[i] {
			text = text[:item.start] + literal(list[i]) + text[item.end:]
		}
	}
	return text
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// lineStart returns the offset of the line that holds offset.
func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// indentAt returns the indentation of the line that holds offset.
func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newline returns the file's own line ending.
func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// endLine ends the last line, if there is one.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newline(text)
}
