// Package install registers the server in an MCP host's configuration file.
package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// ErrNotEditable means that a file was left alone, because rewriting it could
// lose something: it is TOML, has comments, or is not the JSON that the host expects.
var ErrNotEditable = errors.New("it is not plain JSON")

// Server is the command that a host starts.
type Server struct {
	Command string
	Args    []string // nil keeps those of an existing entry
}

// Outcome says what Register did.
type Outcome struct {
	Changed bool
	Backup  string // "" if there was no file
}

// Snippet returns the entry as it would stand alone in the host's file.
func (h Host) Snippet(s Server) (string, error) {
	if h.toml {
		// JSON's strings and arrays are valid TOML.
		command, _ := json.Marshal(s.Command)
		args, _ := json.Marshal(append([]string{}, s.Args...))
		return fmt.Sprintf("[%s.jev]\ncommand = %s\nargs = %s\nenv = { JEV_MCP_RESULTS = \"text\" }\n", h.key, command, args), nil
	}
	doc, err := h.merge([]byte("{}"), s)
	return string(doc), err
}

// Register adds or updates the entry in the file at path, after backing the file up.
func (h Host) Register(path string, s Server) (Outcome, error) {
	if h.toml {
		return Outcome{}, fmt.Errorf("%w but TOML", ErrNotEditable)
	}
	raw, err := os.ReadFile(path)
	exists := err == nil
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Outcome{}, err
	}
	before, err := io.ReadAll(input.Text(bytes.NewReader(raw)))
	if err != nil {
		return Outcome{}, err
	}
	if len(bytes.TrimSpace(before)) == 0 {
		before = []byte("{}")
	}
	after, err := h.merge(before, s)
	if err != nil {
		return Outcome{}, err
	}
	if bytes.Equal(after, indent(before)) {
		return Outcome{}, nil
	}
	out := Outcome{Changed: true}
	if exists {
		if out.Backup, err = writeNew(path, time.Now().Format(".20060102-150405-*.bak"), raw); err != nil {
			return Outcome{}, fmt.Errorf("backing up %s: %w", path, err)
		}
	}
	return out, replace(path, after)
}

// merge edits the text rather than a decoded copy, so every other key keeps
// its place and every other value its exact spelling.
func (h Host) merge(doc []byte, s Server) ([]byte, error) {
	// Unlike encoding/json, this refuses a repeated key, of which we might edit the one that the host ignores.
	if !jsontext.Value(doc).IsValid() {
		return nil, fmt.Errorf("%w: it has a comment, a trailing comma, a repeated key or another error", ErrNotEditable)
	}
	if servers := gjson.GetBytes(doc, h.key); !gjson.ParseBytes(doc).IsObject() || servers.Type != gjson.Null && !servers.IsObject() {
		return nil, fmt.Errorf("%w of the form {%q: {...}}", ErrNotEditable, h.key)
	}
	entry := h.key + ".jev"
	var err error
	set := func(path string, value any) {
		if err == nil {
			doc, err = sjson.SetBytes(doc, path, value)
		}
	}
	setDefault := func(path string, value any) {
		if !gjson.GetBytes(doc, path).Exists() {
			set(path, value)
		}
	}
	// Another program's address or arguments would break ours.
	if old := gjson.GetBytes(doc, entry); !strings.Contains(old.Get("command").String(), "jev-mcp") {
		set(entry, struct{}{})
		if env := old.Get("env"); env.IsObject() {
			set(entry+".env", json.RawMessage(env.Raw))
		}
	}
	if h.typed {
		set(entry+".type", "stdio")
	}
	set(entry+".command", s.Command)
	if s.Args != nil {
		set(entry+".args", s.Args)
	}
	setDefault(entry+".args", []string{})
	setDefault(entry+".env.JEV_MCP_RESULTS", "text")
	if h.images {
		setDefault(entry+".env.JEV_MCP_IMAGE_INPUT", "true")
	}
	if h.direct {
		setDefault(entry+".exposure", "direct")
	}
	return indent(doc), err
}

// indent formats valid JSON.
func indent(doc []byte) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, bytes.TrimSpace(doc), "", "  ")
	return append(out.Bytes(), '\n')
}

// replace swaps the file's content in one step. A link stays a link, and the file keeps its mode.
func replace(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := writeNew(path, ".*.tmp", data)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp) }()
	if info, err := os.Stat(path); err == nil {
		if err := os.Chmod(temp, info.Mode().Perm()); err != nil {
			return err
		}
	}
	return os.Rename(temp, path)
}

// writeNew writes a new private file beside path, since hosts' files hold keys.
func writeNew(path, suffixPattern string, data []byte) (string, error) {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+suffixPattern)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}
