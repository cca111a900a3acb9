// Package install registers the server in an MCP host's configuration file.
package install

import (
	"fmt"
	"slices"
)

// Result is a host's file with the entry in it.
type Result struct {
	Text    string
	Changed bool
	Backup  string // "" if there was no file
	// Notes and Warnings are for the user.
	Notes, Warnings []string
}

// Snippet returns the entry as it would stand alone in the host's file.
func (h Host) Snippet(s Server) (Result, error) { return h.merge("", s) }

// Register adds or updates the entry in the file at path, after backing the file up.
// A file that it does not understand gives a *NotEditableError.
func (h Host) Register(path string, s Server) (Result, error) {
	raw, text, err := readFile(path)
	if err != nil {
		return Result{}, err
	}
	result, err := h.merge(text, s)
	if err != nil || !result.Changed {
		return result, err
	}
	result.Backup, err = save(path, raw, result.Text)
	return result, err
}

func (h Host) merge(before string, s Server) (Result, error) {
	values, err := h.syntax.decode(before)
	if err != nil {
		return Result{}, err
	}
	err = h.checkShape(before, values)
	if err != nil {
		return Result{}, err
	}

	old := h.entryIn(values)
	text, at := before, []string{h.key, entryName}
	for _, c := range h.changes(old, s) {
		path := slices.Concat(at, c.path)
		if c.value == nil {
			text = h.syntax.remove(text, path)
		} else {
			text = h.syntax.set(text, path, c.value)
		}
		values, err = h.syntax.decode(text)
		if err != nil {
			return Result{}, &NotEditableError{Line: h.syntax.line(before, at), Problem: "the entry is written in a way that cannot be edited"}
		}
	}
	after := h.entryIn(values)
	result := Result{Text: text, Changed: text != before, Notes: h.notes(after, s), Warnings: h.warnings(after, s)}
	if result.Changed && old.startsOther(s.Command) {
		// The old command is not quoted, since it may hold a key.
		result.Warnings = append(result.Warnings, "the entry started the server in another way, which was replaced. Compare it with the earlier file, in case that named a settings file or set another guard")
	}
	if h.plainJSON && !isPlainJSON(text) {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the file has a comment or a trailing comma, and %s expects plain JSON", h))
	}
	return result, nil
}

// checkShape refuses a value of the wrong type where we would have to write over it.
func (h Host) checkShape(text string, values map[string]any) error {
	fault := func(path []string, rule string) error {
		return &NotEditableError{Line: h.syntax.line(text, path), Problem: fmt.Sprintf("%q must %s", path[len(path)-1], rule)}
	}
	for _, path := range [][]string{{h.key}, {h.key, entryName}, {h.key, entryName, h.env}} {
		value := lookup(values, path...)
		_, isObject := value.(map[string]any)
		if value != nil && !isObject {
			return fault(path, "hold keys and their values")
		}
	}
	for _, path := range [][]string{{h.key, entryName, "command"}, {h.key, entryName, "args"}} {
		value := lookup(values, path...)
		list, isList := value.([]any)
		if isList && len(wordsOf(list)) < len(list) {
			return fault(path, "hold only strings")
		}
	}
	return nil
}
