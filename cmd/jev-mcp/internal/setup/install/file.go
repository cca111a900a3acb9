package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// readFile returns a file's bytes, which are nil if it is missing, and its text.
func readFile(path string) (raw []byte, text string, err error) {
	raw, err = os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	decoded, err := io.ReadAll(input.Text(bytes.NewReader(raw)))
	if err != nil {
		return nil, "", err
	}
	for i, line := range strings.Split(string(decoded), "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, "", &NotEditableError{Line: i + 1, Problem: "it is not UTF-8 text"}
		}
	}
	return raw, string(decoded), nil
}

// save writes text to path, and its earlier bytes, unless they are nil, to a backup that it names.
func save(path string, earlier []byte, text string) (backup string, err error) {
	if earlier == nil {
		return "", replace(path, text)
	}
	// On Unix, a rename would replace it all the same.
	info, err := os.Stat(path)
	if err == nil && info.Mode().Perm()&0o200 == 0 {
		return "", fmt.Errorf("%s is read-only", path)
	}
	backup, err = writeNew(path, time.Now().Format(".20060102-150405-*.bak"), earlier)
	if err != nil {
		return "", fmt.Errorf("backing up %s: %w", path, err)
	}
	err = replace(path, text)
	if err != nil {
		_ = os.Remove(backup)
		return "", err
	}
	return backup, nil
}

// replace swaps the file's content in one step. A link stays a link, and the file keeps its mode.
func replace(path, text string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	path = followLinks(path)
	err = os.MkdirAll(filepath.Dir(path), 0o700)
	if err != nil {
		return err
	}
	temp, err := writeNew(path, ".*.tmp", []byte(text))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp) }()
	info, err := os.Stat(path)
	if err == nil {
		err = os.Chmod(temp, info.Mode().Perm())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(temp, path)
}

// followLinks is filepath.EvalSymlinks for an absolute path whose end may be missing.
func followLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return path
	}
	folder := followLinks(filepath.Dir(path))
	path = filepath.Join(folder, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	if target == path {
		return path
	}
	return followLinks(target)
}

// writeNew writes a new private file beside path, since hosts' files hold keys.
func writeNew(path, suffixPattern string, data []byte) (string, error) {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+suffixPattern)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close())
	if err != nil {
		_ = os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}
