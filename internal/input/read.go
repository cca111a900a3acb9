// Package input reads what users and models write: JSON files as editors save
// them, and arguments whose types are nearly right. Its errors name the place.
// It also finds the user's folders, even in the almost empty environment that an
// MCP host may give.
package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that Read takes.
const MaxSize = 64 << 20

// Text returns r as UTF-8, going by its byte order mark if it has one.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile is Read for the file at path.
func ReadFile(path string) (any, error) {
	f, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return Read(path, f)
}

// Read parses one JSON value, ready for Decode. Numbers are json.Number. An
// error starts with name and, where there is one, the line and column.
func Read(name string, r io.Reader) (any, error) {
	data, err := readText(name, r, "JSON")
	if err != nil {
		return nil, err
	}
	value, err := parse(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(int(syntax.Offset)-1, 0)
		return nil, fmt.Errorf("%s:%s: not valid JSON: %s", name, position(data, at), cause(data, at, syntax))
	}
	return value, err
}

func parse(data []byte) (any, error) {
	// Unmarshal checks the whole text, which a Decoder does not.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	err := dec.Decode(&value)
	return value, err
}

// firstBadByte finds what encoding/json would silently replace, and the NULs
// of UTF-16 that has no byte order mark.
func firstBadByte(data []byte) int {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
}

func position(data []byte, at int) string {
	before := data[:at]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("%d:%d", line, column)
}

// cause words the usual slips of hand-written JSON.
func cause(data []byte, at int, err *json.SyntaxError) string {
	r, _ := utf8.DecodeRune(data[at:])
	switch {
	case strings.HasPrefix(err.Error(), "unexpected end"):
		return "it ends too early"
	case strings.Contains(err.Error(), "escape"):
		return `a backslash in a string must be doubled, as in "C:\\Users"`
	case r == '/' || r == '#':
		return "comments are not allowed"
	case r == '`':
		return "remove the Markdown fence around it"
	case strings.ContainsRune("'‘’“”", r):
		return `strings need straight double quotes (")`
	case (r == '}' || r == ']') && bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")):
		return fmt.Sprintf("remove the comma before %q", r)
	case r >= utf8.RuneSelf:
		return fmt.Sprintf("unexpected character %#U", r)
	}
	return err.Error()
}

// ReadText returns a text file as UTF-8.
func ReadText(path string) (string, error) {
	f, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := readText(path, f, "text")
	return string(data), err
}

func readText(name string, r io.Reader, expected string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(Text(r), MaxSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(data) > MaxSize:
		return nil, fmt.Errorf("%s: larger than the limit of %d MB", name, MaxSize>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, fmt.Errorf("%s: is empty; expected %s", name, expected)
	}
	if at := firstBadByte(data); at >= 0 {
		return nil, fmt.Errorf("%s:%s: not UTF-8 text; save it as UTF-8", name, position(data, at))
	}
	return data, nil
}
