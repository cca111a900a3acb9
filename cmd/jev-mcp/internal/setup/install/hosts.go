package install

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Host is an MCP host, and how a server is registered with it.
type Host struct {
	name, title string
	userFile    func(Machine) string
	projectFile string // "" if the host has none
	key         string // the object that holds the servers
	toml        bool
	typed       bool // entries carry "type": "stdio"
	images      bool // an image in a result is known to reach the model
	direct      bool // tools are hidden behind scripts without "exposure": "direct"
}

// Machine says where the user's files are.
type Machine struct {
	Home      string
	ConfigDir string // as os.UserConfigDir
	Getenv    func(string) string
}

// in returns file in the folder that the variable names, or else in folder under the user's home.
func in(variable, folder, file string) func(Machine) string {
	return func(m Machine) string {
		if variable != "" && m.Getenv(variable) != "" {
			return filepath.Join(m.Getenv(variable), file)
		}
		return filepath.Join(m.Home, folder, file)
	}
}

func inConfig(file string) func(Machine) string {
	return func(m Machine) string { return filepath.Join(m.ConfigDir, file) }
}

var hosts = []Host{
	{name: "claude-desktop", title: "Claude Desktop", key: "mcpServers", images: true,
		userFile: inConfig("Claude/claude_desktop_config.json")},
	{name: "claude-code", title: "Claude Code", key: "mcpServers", images: true, typed: true,
		userFile: in("CLAUDE_CONFIG_DIR", "", ".claude.json"), projectFile: ".mcp.json"},
	{name: "pi", title: "pi", key: "mcpServers", images: true, direct: true,
		userFile: in("PI_CODING_AGENT_DIR", ".pi/agent", "mcp.json"), projectFile: ".pi/mcp.json"},
	{name: "cursor", title: "Cursor", key: "mcpServers",
		userFile: in("", ".cursor", "mcp.json"), projectFile: ".cursor/mcp.json"},
	{name: "vscode", title: "VS Code", key: "servers", images: true, typed: true,
		userFile: inConfig("Code/User/mcp.json"), projectFile: ".vscode/mcp.json"},
	{name: "codex", title: "Codex CLI", key: "mcp_servers", toml: true,
		userFile: in("CODEX_HOME", ".codex", "config.toml")},
	{name: "gemini", title: "Gemini CLI", key: "mcpServers", images: true,
		userFile: in("", ".gemini", "settings.json"), projectFile: ".gemini/settings.json"},
}

// Names lists the hosts as the command line spells them.
func Names() []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.name
	}
	return names
}

// Lookup finds a host by its name or its title, ignoring case, spaces and hyphens.
func Lookup(name string) (Host, error) {
	fold := func(s string) string { return strings.ToLower(strings.NewReplacer(" ", "", "-", "").Replace(s)) }
	for _, h := range hosts {
		if fold(name) == fold(h.name) || fold(name) == fold(h.title) {
			return h, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q; the hosts are %s", name, strings.Join(Names(), ", "))
}

func (h Host) String() string { return h.title }

// UserFile returns the file that holds the user's servers.
func (h Host) UserFile(m Machine) string { return h.userFile(m) }

// ProjectFile returns the file that holds the servers of the project in the working folder.
func (h Host) ProjectFile() (string, error) {
	if h.projectFile == "" {
		return "", fmt.Errorf("--project is not available for %s", h)
	}
	return filepath.Abs(h.projectFile)
}
