// Package sourcemaps turns places in the files that a browser got into places in those that were written.
package sourcemaps

import (
	"fmt"
	"path"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/jev-mcp/jev-mcp/internal/origin"
)

// Place is a position in a script or a style sheet. Lines and columns count from 1.
type Place struct {
	// File is an address or, once it is mapped, a path in the project.
	File         string
	Line, Column int
	// Code is the original line, if the map holds it.
	Code string
}

// String returns the place in short, as in "src/App.jsx:12".
func (p Place) String() string { return fmt.Sprintf("%s:%d", Path(p.File), p.Line) }

// Path returns an address as a path in the project: with no origin, query or bundler's prefix.
func Path(address string) string {
	address = origin.WithoutQuery(address)
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		return address
	}
	_, rest, _ = strings.Cut(rest, "/")
	if rest == "" {
		return "/"
	}
	return strings.TrimPrefix(path.Clean(rest), "@fs")
}

// Map is one file's source map. A nil one maps nothing.
type Map struct{ consumer *sourcemap.Consumer }

// Parse reads a map whose sources are relative to an address. It returns nil for one that is not valid.
func Parse(base string, content []byte) *Map {
	defer ignoreFlaw()
	consumer, err := sourcemap.Parse(origin.WithoutQuery(base), content)
	if err != nil {
		return nil
	}
	return &Map{consumer}
}

// Original returns where a place was written, or the place itself if the map does not say.
func (m *Map) Original(p Place) (original Place) {
	original = p
	if m == nil {
		return original
	}
	defer ignoreFlaw()
	source, _, line, column, found := m.consumer.Source(p.Line, p.Column-1)
	if !found || source == "" {
		return original
	}
	original = Place{File: Path(source), Line: line, Column: column + 1}
	if lines := strings.SplitN(m.consumer.SourceContent(source), "\n", line+1); line <= len(lines) {
		original.Code = strings.TrimSpace(lines[line-1])
	}
	return original
}

// ignoreFlaw is deferred around the library, which panics on some maps that a page can serve.
func ignoreFlaw() { _ = recover() }
