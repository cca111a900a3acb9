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
	at := []string{h.key, entryName}
	for _, path := range [][]string{{h.key}, at, {h.key, entryName, h.env}} {
		value := lookup(values, path...)
		_, isObject := value.(map[string]any)
		if value != nil && !isObject {
			problem := fmt.Sprintf("%q must hold keys and their values", path[len(path)-1])
			return Result{}, &NotEditableError{Line: h.syntax.line(before, path), Problem: problem}
		}
	}

	text := before
	for _, c := range h.changes(h.entryIn(values), s) {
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
	return Result{Text: text, Changed: text != before, Notes: h.notes(after, s), Warnings: h.warnings(after, s)}, nil
}
