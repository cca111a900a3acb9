package install

import (
	"path/filepath"
	"testing"
)

// machine has variables that name paths under home.
func machine(home string, variables map[string]string) Machine {
	return Machine{Home: home, ConfigDir: filepath.Join(home, "config"), Getenv: func(name string) string {
		if variables[name] == "" {
			return ""
		}
		return filepath.Join(home, variables[name])
	}}
}

func TestTheFileThatTheHostReadsIsChosen(t *testing.T) {
	type set = map[string]string
	const (
		usual    = "config/Claude/claude_desktop_config.json"
		msix     = "local [1]/Packages/Claude_pzs8sxrjxfjjc/"
		packaged = msix + "LocalCache/Roaming/Claude/claude_desktop_config.json"
		global   = ".config/opencode/opencode.json"
	)
	windows := set{"LOCALAPPDATA": "local [1]"}
	for _, c := range []struct {
		host             string
		variables, files set
		want             string
	}{
		{"codex", set{"CODEX_HOME": "c"}, nil, "c/config.toml"},
		{"pi", set{"PI_CODING_AGENT_DIR": "p"}, nil, "p/mcp.json"},
		{"gemini", set{"GEMINI_CLI_HOME": "g"}, nil, "g/.gemini/settings.json"},
		{"claude-desktop", windows, nil, usual},
		{"claude-desktop", windows, set{msix + "Settings": ""}, packaged},
		{"claude-desktop", windows, set{msix + "Settings": "", usual: "{}"}, usual},
		{"claude-desktop", windows, set{packaged: "{}", usual: "{}"}, packaged},
		{"opencode", set{"XDG_CONFIG_HOME": "x"}, nil, "x/opencode/opencode.json"},
		{"opencode", nil, set{global: "{}", global + "c": "{}"}, global + "c"},
		{"opencode", nil, set{global: `{"mcp":{"jev":{}}}`, global + "c": "{}"}, global},
		{"opencode", set{"OPENCODE_CONFIG": "o.json"}, set{global: "{}", "o.json": "{}"}, "o.json"},
		{"opencode", set{"OPENCODE_CONFIG": "o.json", "OPENCODE_CONFIG_DIR": "d"}, set{"o.json": "{}", "d/opencode.json": "{}"}, "d/opencode.json"},
	} {
		home := t.TempDir()
		for name, content := range c.files {
			write(t, filepath.Join(home, name), content)
		}
		got := host(t, c.host).UserFile(machine(home, c.variables))
		if got != filepath.Join(home, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
