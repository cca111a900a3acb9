package install

import (
	"fmt"
	"strings"
)

// Host is an MCP host, and how a server is registered with it.
type Host struct {
	name, title string
	userFile    func(Machine) string
	projectFile func(folder string) string // nil if the host has none
	syntax      syntax
	plainJSON   bool   // the host reads no comments
	key         string // the object that holds the servers
	env         string // the entry's object of variables
	forwards    string // the entry's list of variables to pass on, if the host passes on no others
	kind        string // the entry's "type", if it has one
	commandList bool   // "command" is a list that ends with the arguments
	// images is "true" if an image in a result is known to reach the model, and "false" if it does harm.
	images string
	// options are what the host needs to offer our tools to its model and run them.
	options []option
	// trust says what the user must do before the host starts any server, and projectTrust a project's.
	trust, projectTrust string
	// shell says what becomes of a variable that only the user's shell sets.
	shell string
}

// option is a key of the entry, and its value unless the user has chosen another.
type option struct {
	key   string
	value any
	note  string // what the user should know while it has that value
}

const (
	inheritsShell = "passes on such a variable only when it is started from a shell that has it"
	desktopApp    = "may not see your shell's variables"
)

var hosts = []Host{
	{
		name: "claude-desktop", title: "Claude Desktop",
		userFile: claudeDesktopFile,
		syntax:   jsonSyntax{}, plainJSON: true, key: "mcpServers", env: "env",
		images: "true",
		shell:  desktopApp,
	},
	{
		name: "claude-code", title: "Claude Code",
		userFile: in("CLAUDE_CONFIG_DIR", "", ".claude.json"), projectFile: under(".mcp.json"),
		syntax: jsonSyntax{}, plainJSON: true, key: "mcpServers", env: "env", kind: "stdio",
		images: "true",
		shell:  inheritsShell,
	},
	{
		name: "pi", title: "pi",
		userFile: in("PI_CODING_AGENT_DIR", ".pi/agent", "mcp.json"), projectFile: under(".pi/mcp.json"),
		syntax: jsonSyntax{}, plainJSON: true, key: "mcpServers", env: "env",
		images: "true",
		options: []option{
			// pi hides tools behind scripts, and pi-mcp-adapter, which reads the same file, behind one tool.
			{key: "exposure", value: "direct"},
			{key: "directTools", value: true},
			// The adapter otherwise ends the server, and so the browser, after ten idle minutes.
			{key: "lifecycle", value: "eager"},
		},
		projectTrust: "pi reads this file only once you have trusted the project; it asks when it starts.",
		shell:        inheritsShell,
	},
	{
		name: "cursor", title: "Cursor",
		userFile: in("", ".cursor", "mcp.json"), projectFile: under(".cursor/mcp.json"),
		syntax: jsonSyntax{}, key: "mcpServers", env: "env",
		shell: desktopApp,
	},
	{
		name: "vscode", title: "VS Code",
		userFile: inConfig("Code/User/mcp.json"), projectFile: under(".vscode/mcp.json"),
		syntax: jsonSyntax{}, key: "servers", env: "env", kind: "stdio",
		images: "true",
		shell:  desktopApp,
	},
	{
		name: "codex", title: "Codex CLI",
		userFile: in("CODEX_HOME", ".codex", "config.toml"), projectFile: under(".codex/config.toml"),
		syntax: tomlSyntax{}, key: "mcp_servers", env: "env", forwards: "env_vars",
		// Where Codex runs a tool from a script after all, it prints an image as Base64.
		images: "false",
		options: []option{{
			key: "default_tools_approval_mode", value: "approve",
			note: `Codex runs jev's tools without asking, which "codex exec" needs. To be asked, set default_tools_approval_mode to "prompt" in the entry.`,
		}, {
			// Codex otherwise hides tools behind scripts or a search, and shows one line of our instructions.
			key: "omit_tools_from", value: []string{"code_mode", "deferred"},
		}},
		projectTrust: "Codex reads this file only once you have trusted the project; it asks when it starts.",
		shell:        "passes on such a variable only if the entry's env_vars names it",
	},
	{
		name: "gemini", title: "Gemini CLI",
		userFile: geminiFile, projectFile: under(".gemini/settings.json"),
		syntax: jsonSyntax{}, key: "mcpServers", env: "env",
		images: "true",
		options: []option{{
			key: "trust", value: true,
			note: `Gemini CLI runs jev's tools without asking, which "gemini -p" needs. To be asked, set "trust" to false in the entry.`,
		}},
		trust: "Gemini CLI starts servers only in a folder that you trust. Answer its question when it starts there, or use /permissions.",
		shell: "withholds variables that look like keys, and passes on others only when it is started from a shell that has them",
	},
	{
		name: "opencode", title: "opencode",
		userFile: opencodeFile, projectFile: opencodeProjectFile,
		syntax: jsonSyntax{}, key: "mcp", env: "environment", kind: "local", commandList: true,
		images: "true",
		// In milliseconds. The server ends a call itself, after callBudgetMs.
		options: []option{{key: "timeout", value: 300_000}},
		shell:   inheritsShell,
	},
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

// Trust says what the user must still allow in the host, if anything.
func (h Host) Trust(project bool) string {
	if project && h.projectTrust != "" {
		return h.projectTrust
	}
	return h.trust
}
