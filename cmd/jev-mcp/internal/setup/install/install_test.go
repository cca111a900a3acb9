package install

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var server = Server{Command: `/opt/R&D "tools"/jev-mcp`}

func host(t *testing.T, name string) Host {
	t.Helper()
	h, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wantJSON compares by value. CMD in want stands for the server's command.
func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	command, _ := json.Marshal(server.Command)
	var g, w any
	if err := errors.Join(json.Unmarshal([]byte(got), &g), json.Unmarshal([]byte(strings.ReplaceAll(want, "CMD", string(command))), &w)); err != nil {
		t.Fatalf("%v in %s", err, got)
	}
	if diff := cmp.Diff(w, g); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachHostGetsItsFileAndOptions(t *testing.T) {
	const images = `"env":{"JEV_MCP_RESULTS":"text","JEV_MCP_IMAGE_INPUT":"true"}`
	for name, want := range map[string]struct{ file, json string }{
		"claude-desktop": {"config/Claude/claude_desktop_config.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],` + images + `}}}`},
		"Claude Code":    {".claude.json", `{"mcpServers":{"jev":{"type":"stdio","command":CMD,"args":[],` + images + `}}}`},
		"pi":             {".pi/agent/mcp.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"exposure":"direct",` + images + `}}}`},
		"cursor":         {".cursor/mcp.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text"}}}}`},
		"vs-code":        {"config/Code/User/mcp.json", `{"servers":{"jev":{"type":"stdio","command":CMD,"args":[],` + images + `}}}`},
		"gemini-cli":     {".gemini/settings.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],` + images + `}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			home, h := t.TempDir(), host(t, name)
			m := Machine{Home: home, ConfigDir: filepath.Join(home, "config"), Getenv: func(string) string { return "" }}
			if out, err := h.Register(h.UserFile(m), server); err != nil || out != (Outcome{Changed: true}) {
				t.Fatalf("got %+v, %v", out, err)
			}
			wantJSON(t, read(t, filepath.Join(home, want.file)), want.json)
		})
	}
}

func TestTheRestOfTheFileSurvivesAndIsBackedUp(t *testing.T) {
	const before = `{"z":12345678901234567890,"mcpServers":{"a.b":{"url":"http://x/?a=1&b=<é>"}},"a":1.50}`
	path, h := fileWith(t, before), host(t, "cursor")
	out, err := h.Register(path, Server{Command: "/bin/jev-mcp"})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"z":12345678901234567890,"mcpServers":{"a.b":{"url":"http://x/?a=1&b=<é>"},"jev":{"command":"/bin/jev-mcp","args":[],"env":{"JEV_MCP_RESULTS":"text"}}},"a":1.50}`
	if got := strings.Join(strings.Fields(read(t, path)), ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := read(t, out.Backup); got != before {
		t.Errorf("the backup holds %s", got)
	}
	if again, err := h.Register(path, Server{Command: "/bin/jev-mcp"}); err != nil || again != (Outcome{}) {
		t.Errorf("a second install gave %+v, %v; want no change", again, err)
	}
	if moved, err := h.Register(path, server); err != nil || moved.Backup == out.Backup || read(t, out.Backup) != before {
		t.Errorf("a later install gave %+v, %v; want the first backup kept", moved, err)
	}
}

func TestExistingEntries(t *testing.T) {
	const fresh = `{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text","JEV_MCP_IMAGE_INPUT":"true"},"exposure":"direct"}`
	for name, c := range map[string]struct{ servers, want string }{
		"the user's choices are kept": {
			`{"jev":{"command":"/old/jev-mcp","args":["serve"],"timeout":9,"exposure":"deferred","env":{"K":"v","JEV_MCP_RESULTS":"both","JEV_MCP_IMAGE_INPUT":"false"}}}`,
			`{"command":CMD,"args":["serve"],"timeout":9,"exposure":"deferred","env":{"K":"v","JEV_MCP_RESULTS":"both","JEV_MCP_IMAGE_INPUT":"false"}}`},
		"another program's arguments go": {
			`{"jev":{"command":"npx","args":["other"],"env":{"K":"v"}}}`,
			`{"command":CMD,"args":[],"exposure":"direct","env":{"K":"v","JEV_MCP_RESULTS":"text","JEV_MCP_IMAGE_INPUT":"true"}}`},
		"an address goes": {`{"jev":{"type":"http","url":"http://127.0.0.1:1/mcp"}}`, fresh},
		"null env":        {`{"jev":{"command":"jev-mcp","env":null}}`, fresh},
		"null servers":    {`null`, fresh},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, `{"mcpServers":`+c.servers+`}`)
			if _, err := host(t, "pi").Register(path, server); err != nil {
				t.Fatal(err)
			}
			wantJSON(t, read(t, path), `{"mcpServers":{"jev":`+c.want+`}}`)
		})
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const text = "{\r\n\t\"theme\": \"café\"\r\n}\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, content := range map[string]string{"CRLF": text, "BOM": "\ufeff" + text, "UTF-16": utf16} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, content)
			if _, err := host(t, "cursor").Register(path, server); err != nil {
				t.Fatal(err)
			}
			wantJSON(t, read(t, path), `{"theme":"café","mcpServers":{"jev":{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text"}}}}`)
		})
	}
}

func TestWhatIsNotPlainJSONIsLeftAlone(t *testing.T) {
	for _, content := range []string{
		"// mine\n{}", `{"a":1,}`, `{"mcpServers":{`, `[]`, `null`, `{"mcpServers":[]}`, `{"mcpServers":{},"mcpServers":{}}`, "{\"a\":\"caf\xe9\"}",
	} {
		path := fileWith(t, content)
		_, err := host(t, "cursor").Register(path, server)
		files, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, ErrNotEditable) || read(t, path) != content || len(files) != 1 {
			t.Errorf("%q: got %v, %d files and %q", content, err, len(files), read(t, path))
		}
	}
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	target, link := fileWith(t, ""), filepath.Join(t.TempDir(), "mcp.json")
	before, _ := os.Stat(target)
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if _, err := host(t, "cursor").Register(link, server); err != nil {
		t.Fatal(err)
	}
	wantJSON(t, read(t, target), `{"mcpServers":{"jev":{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text"}}}}`)
	if after, _ := os.Stat(target); after.Mode() != before.Mode() {
		t.Errorf("mode %v became %v", before.Mode(), after.Mode())
	}
}

func TestCodexGetsTOML(t *testing.T) {
	got, err := host(t, "codex").Snippet(Server{Command: `C:\Tools\jev-mcp.exe`, Args: []string{"--config", "a b"}})
	const want = "[mcp_servers.jev]\ncommand = \"C:\\\\Tools\\\\jev-mcp.exe\"\nargs = [\"--config\",\"a b\"]\nenv = { JEV_MCP_RESULTS = \"text\" }\n"
	if err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
