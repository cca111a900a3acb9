package install

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

var server = Server{Command: `/opt/R&D "tools"\é/jev-mcp`}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func host(t *testing.T, name string) Host {
	t.Helper()
	h, err := Lookup(name)
	must(t, err)
	return h
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o640))
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "servers")
	write(t, path, content)
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// installed returns a file's content after Register. It checks the backup, and that a second time changes nothing.
func installed(t *testing.T, name, content string, s Server) string {
	t.Helper()
	path, h := fileWith(t, content), host(t, name)
	result, err := h.Register(path, s)
	must(t, err)
	after := read(t, path)
	if read(t, result.Backup) != content {
		t.Errorf("the backup holds %s", read(t, result.Backup))
	}
	again, err := h.Register(path, s)
	files, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || again.Changed || read(t, path) != after || len(files) != 2 {
		t.Errorf("a second install gave %+v, %v and %d files", again, err, len(files))
	}
	return after
}

// wantJSON compares by value. CMD in want stands for the server's command.
func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	command, _ := json.Marshal(server.Command)
	var g, w any
	err := errors.Join(json.Unmarshal([]byte(got), &g), json.Unmarshal([]byte(strings.ReplaceAll(want, "CMD", string(command))), &w))
	if err != nil {
		t.Fatalf("%v in %s", err, got)
	}
	wantEqual(t, g, w)
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func tomlAsJSON(t *testing.T, text string) string {
	t.Helper()
	var values any
	must(t, toml.Unmarshal([]byte(text), &values))
	data, err := json.Marshal(values)
	must(t, err)
	return string(data)
}

func TestEachHostGetsItsFileAndOptions(t *testing.T) {
	const images = `{"JEV_MCP_RESULTS":"text","JEV_MCP_IMAGE_INPUT":"true"}`
	for name, want := range map[string]struct{ file, json string }{
		"claude-desktop": {"config/Claude/claude_desktop_config.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"env":` + images + `}}}`},
		"Claude Code":    {".claude.json", `{"mcpServers":{"jev":{"type":"stdio","command":CMD,"args":[],"env":` + images + `}}}`},
		"pi":             {".pi/agent/mcp.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"exposure":"direct","directTools":true,"lifecycle":"eager","env":` + images + `}}}`},
		"cursor":         {".cursor/mcp.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text"}}}}`},
		"vs-code":        {"config/Code/User/mcp.json", `{"servers":{"jev":{"type":"stdio","command":CMD,"args":[],"env":` + images + `}}}`},
		"gemini-cli":     {".gemini/settings.json", `{"mcpServers":{"jev":{"command":CMD,"args":[],"trust":true,"env":` + images + `}}}`},
		"opencode":       {".config/opencode/opencode.json", `{"mcp":{"jev":{"type":"local","command":[CMD],"timeout":300000,"environment":` + images + `}}}`},
		"codex": {".codex/config.toml", `{"mcp_servers":{"jev":{"command":CMD,"args":[],"default_tools_approval_mode":"approve","omit_tools_from":["code_mode","deferred"],
			"env":{"JEV_MCP_RESULTS":"text","JEV_MCP_IMAGE_INPUT":"false"}}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			home, h := t.TempDir(), host(t, name)
			result, err := h.Register(h.UserFile(machine(home, nil)), server)
			if err != nil || !result.Changed || result.Backup != "" || result.Warnings != nil {
				t.Fatalf("got %+v, %v", result, err)
			}
			got := read(t, filepath.Join(home, want.file))
			if name == "codex" {
				got = tomlAsJSON(t, got)
			}
			wantJSON(t, got, want.json)
		})
	}
}

func TestExistingEntries(t *testing.T) {
	const (
		ours  = `"env":{"JEV_MCP_RESULTS":"text"}`
		fresh = `{"command":CMD,"args":[],` + ours + `}`
	)
	for name, c := range map[string]struct{ servers, want string }{
		"the user's choices are kept": {
			`{"jev":{"command":"/old/jev-mcp","args":["serve"],"timeout":9,"env":{"K":"v","JEV_MCP_RESULTS":"both"}}}`,
			`{"command":CMD,"args":["serve"],"timeout":9,"env":{"K":"v","JEV_MCP_RESULTS":"both"}}`},
		"a renamed binary keeps its arguments": {
			`{"jev":{"command":"/old/browse","args":["--results=both"],` + ours + `}}`,
			`{"command":CMD,"args":["--results=both"],` + ours + `}`},
		"another program's arguments go": {
			`{"jev":{"command":"other","args":["serve"],"env":{"K":"v"}}}`,
			`{"command":CMD,"args":[],"env":{"K":"v","JEV_MCP_RESULTS":"text"}}`},
		"so does one that was registered before results were set": {
			`{"jev":{"command":"/old/browse","args":["--config","/own.json"],"env":{"JEV_MCP_IMAGE_INPUT":"true"}}}`,
			`{"command":CMD,"args":["--config","/own.json"],"env":{"JEV_MCP_IMAGE_INPUT":"true","JEV_MCP_RESULTS":"text"}}`},
		"guards behind a launcher are kept": {
			`{"jev":{"command":"docker","args":["--config","/docker","run","jev-mcp","--config","/own.json"],"excludeTools":["jev_stream"]}}`,
			`{"command":CMD,"args":["--config","/own.json"],"excludeTools":["jev_stream"],` + ours + `}`},
		"an entry of options alone keeps them": {
			`{"jev":{"enabled":false}}`,
			`{"enabled":false,"command":CMD,"args":[],` + ours + `}`},
		"a launcher's arguments go": {`{"jev":{"command":"docker","args":["run","jev-mcp"],` + ours + `}}`, fresh},
		"an address goes":           {`{"jev":{"type":"http","url":"http://127.0.0.1:1/mcp"}}`, fresh},
		"null env":                  {`{"jev":{"command":"jev-mcp","env":null}}`, fresh},
		"null servers":              {`null`, fresh},
	} {
		t.Run(name, func(t *testing.T) {
			wantJSON(t, installed(t, "cursor", `{"mcpServers":`+c.servers+`}`, server), `{"mcpServers":{"jev":`+c.want+`}}`)
		})
	}
}

func TestAMovedBinaryOfAnotherNameKeepsItsArguments(t *testing.T) {
	got := installed(t, "cursor", `{"mcpServers":{"jev":{"command":"C:\\old\\browse.exe","args":["serve"]}}}`, Server{Command: "/new/browse.exe"})
	wantJSON(t, got, `{"mcpServers":{"jev":{"command":"/new/browse.exe","args":["serve"],"env":{"JEV_MCP_RESULTS":"text"}}}}`)
}

func TestTheUsersOwnOptionsStand(t *testing.T) {
	const entry = `"args":[],"trust":false,"env":{"JEV_MCP_RESULTS":"both","JEV_MCP_IMAGE_INPUT":"false"}}}}`
	got := installed(t, "gemini", `{"mcpServers":{"jev":{"command":"jev-mcp",`+entry, server)
	wantJSON(t, got, `{"mcpServers":{"jev":{"command":CMD,`+entry)
}

func TestCodexKeepsWhatItForwarded(t *testing.T) {
	s := Server{Command: "jev-mcp", Ambient: []string{"HTTPS_PROXY", "DISPLAY"}}
	for before, after := range map[string]string{
		`["DISPLAY", "A"]`: `["DISPLAY", "A", "HTTPS_PROXY"]`,
		`[{ name = "A" }]`: `[{ name = "A" }]`,
	} {
		got := installed(t, "codex", "[mcp_servers.jev]\nenv_vars = "+before+"\n", s)
		if !strings.Contains(got, "env_vars = "+after+"\n") {
			t.Errorf("want %s in:\n%s", after, got)
		}
	}
}

func TestTheSettingsFileIsPinned(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "jev-mcp", "config.json"), "{}")
	ownFolder := `,"XDG_CONFIG_HOME":` + literal(folder)
	inUse := Server{Settings: "/new.json"}
	chosen := Server{Settings: "/new.json", Insist: true}
	unwritten := Server{Env: map[string]string{"JEV_MCP_CONFIG": "/later.json"}}
	for name, c := range map[string]struct {
		server                       Server
		args, env, wantArgs, wantEnv string
	}{
		"after other arguments":      {inUse, `"serve"`, ``, `"serve","--config","/new.json"`, ``},
		"not over the entry's flag":  {inUse, `"--config","/own.json"`, ``, `"--config","/own.json"`, ``},
		"not over its variable":      {inUse, ``, `,"JEV_MCP_CONFIG":"/own.json"`, ``, `,"JEV_MCP_CONFIG":"/own.json"`},
		"not over its folder's file": {inUse, ``, ownFolder, ``, ownFolder},
		"over a folder with none":    {inUse, ``, `,"XDG_CONFIG_HOME":"/gone"`, `"--config","/new.json"`, `,"XDG_CONFIG_HOME":"/gone"`},
		"once the file is written":   {inUse, ``, `,"JEV_MCP_CONFIG":"/new.json"`, `"--config","/new.json"`, `,"JEV_MCP_CONFIG":"/new.json"`},
		"over the flag, if chosen":   {chosen, `"--config","/own.json","serve"`, ``, `"--config","/new.json","serve"`, ``},
		"over the flag in one word":  {chosen, `"--config=/own.json"`, ``, `"--config=/new.json"`, ``},
		"by a variable if unwritten": {unwritten, ``, ``, ``, `,"JEV_MCP_CONFIG":"/later.json"`},
		"but not over the prior art": {unwritten, ``, `,"PI_JEV_BROWSER_CONFIG":"/own.json"`, ``, `,"PI_JEV_BROWSER_CONFIG":"/own.json"`},
	} {
		t.Run(name, func(t *testing.T) {
			file := func(command, args, env string) string {
				return `{"mcpServers":{"jev":{"command":` + command + `,"args":[` + args + `],"env":{"JEV_MCP_RESULTS":"text"` + env + `}}}}`
			}
			c.server.Command = server.Command
			wantJSON(t, installed(t, "cursor", file(`"jev-mcp"`, c.args, c.env), c.server), file("CMD", c.wantArgs, c.wantEnv))
		})
	}
}

func TestTheUserIsToldWhatMayNotWork(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone.json")
	s := Server{Command: "jev-mcp", Settings: "/new.json", Shell: []string{"A", "B", "C"}}
	result, err := host(t, "codex").Register(fileWith(t, `[mcp_servers.jev]
command = "jev-mcp"
args = ['--config', '`+gone+`']
enabled = false
default_tools_approval_mode = "prompt"
env_vars = ["A"]
env = { B = "1" }`), s)
	must(t, err)
	wantBeginnings(t, result.Notes, "The entry keeps its settings file, "+gone+", though this shell uses /new.json", "The entry is turned off")
	wantBeginnings(t, result.Warnings, "the entry's settings file, "+gone+", does not exist", "this shell sets C, but")

	result, err = host(t, "claude-desktop").Register(fileWith(t, "// mine\n{}"), server)
	must(t, err)
	wantBeginnings(t, result.Warnings, "the file has a comment")
}

func TestTheUserIsToldWhenTheEntryFindsNoSettings(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone")
	for variable, want := range map[string]string{
		"JEV_MCP_CONFIG":  "the entry's settings file, " + gone + ", does not exist, so the server runs with no guards",
		"XDG_CONFIG_HOME": "the entry's XDG_CONFIG_HOME, " + gone + ", is not this shell's",
	} {
		file := fileWith(t, `{"mcpServers":{"jev":{"command":"jev-mcp","env":{"`+variable+`":`+literal(gone)+`}}}}`)
		result, err := host(t, "cursor").Register(file, server)
		must(t, err)
		wantBeginnings(t, result.Warnings, want)

		result, err = host(t, "cursor").Register(file, Server{Command: server.Command, Env: map[string]string{variable: gone}})
		must(t, err)
		wantBeginnings(t, result.Warnings)
	}
}

func TestTheUserIsToldOfAPathThatAHostWouldExpand(t *testing.T) {
	for _, s := range []Server{
		{Command: "/a$HOME/jev-mcp"},
		{Command: "/bin/jev-mcp", Settings: "{env:A}/s.json"},
		{Command: "/bin/jev-mcp", Env: map[string]string{"XDG_CONFIG_HOME": "/${A}"}},
	} {
		result, err := host(t, "gemini").Snippet(s)
		must(t, err)
		wantBeginnings(t, result.Warnings, "a host may take")
	}
	result, err := host(t, "gemini").Snippet(Server{Command: `\\wsl$\{a}\jev-mcp`})
	must(t, err)
	wantBeginnings(t, result.Warnings)
}

func TestTheUserIsToldWhenAnotherCommandIsReplaced(t *testing.T) {
	const replaced = "the entry started the server in another way"
	for entry, want := range map[string][]string{
		`{"command":"/old/jev-mcp"}`:                            nil,
		`{"disabled":false}`:                                    nil,
		`{"command":"jev-mcp --config /own.json"}`:              {replaced},
		`{"command":"/bin/jev-mcp-strict.sh"}`:                  {replaced},
		`{"command":"sh","args":["-c","jev-mcp --config own"]}`: {replaced},
		`{"command":"browse","args":["--config","/own.json"]}`:  {replaced},
		`{"url":"http://127.0.0.1:1/mcp"}`:                      {replaced},
	} {
		result, err := host(t, "cursor").Register(fileWith(t, `{"mcpServers":{"jev":`+entry+`}}`), server)
		must(t, err)
		wantBeginnings(t, result.Warnings, want...)
	}
}

func wantBeginnings(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}

func TestAFileWithAnErrorIsLeftAloneAndItsLineNamed(t *testing.T) {
	for _, c := range []struct{ host, content, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3: not valid JSON"},
		{"cursor", "{\n\"mcpServers\": {\n", "line 2: not valid JSON"},
		{"cursor", "{\r\n\"key\": \"C:\\SECRET\"}", "line 2: not valid JSON: a value is not"},
		{"cursor", "{\"a\": NaN}", "line 1: not valid JSON: a value is not a number"},
		{"cursor", "// mine\r{\"a\": 1}\r", "line 1: a comment's line ends in CR alone"},
		{"cursor", "```json\n{}\n```", "line 1: not valid JSON: invalid character '`'"},
		{"codex", "a = 1\nb =\u00a02", "line 2: not valid TOML: unexpected character U+00A0"},
		{"codex", "a = 1\r\nb = “x”", "line 2: not valid TOML: unexpected character U+201C"},
		{"codex", "a = 1\nb = [", "line 2: not valid TOML"},
		{"cursor", "{}\n{}", "line 2: not valid JSON"},
		{"cursor", "/* open\n{}", "line 1: not valid JSON"},
		{"cursor", "\n[]", "line 2: it must hold an object"},
		{"cursor", "null", "line 1: it must hold an object"},
		{"cursor", "{\n\"mcpServers\": []}", `line 2: "mcpServers" must hold keys`},
		{"cursor", "{\"mcpServers\": {\"jev\": {\n\"env\": [\"A=1\"]}}}", `line 2: "env" must hold keys`},
		{"cursor", "{\"mcpServers\": {}, // one\n\"mcpServers\": {}}", `line 2: the key "mcpServers" is repeated`},
		{"cursor", "{\n\"a\": 1e999}", "line 2: a number is too large"},
		{"cursor", "{\n\"a\": \"caf\xe9\"}", "line 2: it is not UTF-8"},
		{"cursor", "{\x00}\x00", "line 1: it is not UTF-8"},
		{"codex", "a = 1\nb = SECRET\n", "line 2: not valid TOML"},
		{"codex", "a = 1\n\na = 2\n", "line 3: not valid TOML"},
		{"codex", "[a]\n[b]\n[a]\n", "line 3: not valid TOML"},
		{"codex", "a = 1\n[mcp_servers.jev\n", "line 2: not valid TOML"},
		{"codex", "a = 1\n[[mcp_servers]]\n", `line 2: "mcp_servers" must hold keys`},
		{"codex", "[mcp_servers.jev]\nargs = [[1]]\n", `line 2: "args" must hold only strings`},
	} {
		path := fileWith(t, c.content)
		_, err := host(t, c.host).Register(path, server)
		fault, isFault := errors.AsType[*NotEditableError](err)
		if !isFault || !strings.HasPrefix(fault.Error(), c.want) || strings.Contains(fault.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %s", c.content, err, c.want)
		}
		files, _ := os.ReadDir(filepath.Dir(path))
		if read(t, path) != c.content || len(files) != 1 {
			t.Errorf("%q: got %d files and %q", c.content, len(files), read(t, path))
		}
	}
}
