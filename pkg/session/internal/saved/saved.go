// Package saved keeps files whose names and contents come from a page.
package saved

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	maxStem      = 80
	maxExtension = 16
)

// unsafe matches what a shell or some system would take for more than a part of a name.
var unsafe = regexp.MustCompile(`[^\pL\pM\pN._+@=,-]+`)

// Move moves a file into a folder, for its user alone, and returns its path. It gets a name
// like the one given that is no path, and that no other file has.
func Move(from string, folder func() (string, error), name string) (string, error) {
	defer func() { _ = os.Remove(from) }()
	dir, err := folder()
	if err != nil {
		return "", err
	}
	source, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	file, err := create(dir, name)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, source)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func create(dir, name string) (*os.File, error) {
	name = strings.Trim(unsafe.ReplaceAllString(name, "_"), "._-")
	extension := filepath.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	stem = cmp.Or(stem[:textkit.RuneStart(stem, min(len(stem), maxStem))], "download")
	if !filepath.IsLocal(stem + extension) { // Windows has names of its own, such as NUL.
		stem = "_" + stem
	}
	for n := 1; ; n++ {
		name = stem + extension
		if n > 1 {
			name = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// Start returns up to size bytes of a text file, and "" for any other.
func Start(path string, size int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(input.Text(file), size)) // Part of it will do.
	if !strings.HasPrefix(http.DetectContentType(start), "text/") {
		return ""
	}
	return strings.ToValidUTF8(string(start), "\uFFFD")
}
