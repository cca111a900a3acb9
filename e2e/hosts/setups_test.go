//go:build hosts

package hosts

import (
	"fmt"
	"path/filepath"
)

const prompt = "Order some socks in the shop."

// setup is a host as a user has it before jev-mcp is installed.
type setup struct {
	// name is the test's, and host is what `jev-mcp install` calls it.
	name, host string
	api        protocol
	// prepare points the host at the model, with no telemetry and no updates, and returns its command.
	prepare func(m *machine, modelURL string) []string
	// added are the arguments that the host tells its model to send with every call.
	added obj
	// samples says that the host's model answers a run's questions within the call.
	samples bool
}

var setups = []setup{
	{name: "gemini", host: "gemini", api: generateContent, prepare: gemini, added: obj{"wait_for_previous": false}},
	{name: "codex", host: "codex", api: responses, prepare: codex()},
	// Unlike the default model, this one has no scripts, and is given its tools in the usual place.
	{name: "codex gpt-5.5", host: "codex", api: responses, prepare: codex("--model", "gpt-5.5")},
	{name: "opencode", host: "opencode", api: chatCompletions, prepare: opencode},
	{name: "pi", host: "pi", api: chatCompletions, prepare: pi},
	{name: "pi-mcp-adapter", host: "pi", api: chatCompletions, prepare: piWithAdapter},
	{name: "pi-mcp-adapter sampling", host: "pi", api: chatCompletions, prepare: piWithSampling, samples: true},
}

func gemini(m *machine, modelURL string) []string {
	m.env = append(m.env, "GEMINI_CLI_HOME="+filepath.Join(m.home, "gemini"), "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=none")
	m.write("gemini/.gemini/settings.json", `{
  // Nothing leaves this machine.
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}
`)
	m.write("gemini/.gemini/trustedFolders.json", encode(obj{m.project: "TRUST_FOLDER"}))
	return []string{"gemini", "--model", "gemini-3-pro-preview", "--prompt", prompt}
}

func codex(flags ...string) func(*machine, string) []string {
	return func(m *machine, modelURL string) []string {
		m.write(".codex/config.toml", fmt.Sprintf(`# Nothing leaves this machine.
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = %q
wire_api = "responses"
`, modelURL))
		return append([]string{"codex", "exec", "--skip-git-repo-check", prompt}, flags...)
	}
}

func opencode(m *machine, modelURL string) []string {
	m.env = append(m.env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	m.write("config/opencode/opencode.jsonc", fmt.Sprintf(`{
  // Nothing leaves this machine.
  "autoupdate": false,
  "share": "disabled",
  "model": "scripted/scripted",
  "enabled_providers": ["scripted"],
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": %q, "apiKey": "none"},
      "models": {"scripted": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
    },
  },
}
`, modelURL))
	return []string{"opencode", "run", prompt}
}

func pi(m *machine, modelURL string) []string {
	m.env = append(m.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0")
	models := []obj{{"id": "scripted", "input": []string{"text", "image"}}}
	provider := obj{"baseUrl": modelURL, "api": "openai-completions", "apiKey": "none", "models": models}
	m.write(".pi/agent/models.json", encode(obj{"providers": obj{"scripted": provider}}))
	return []string{"pi", "--model", "scripted/scripted", "--print", prompt}
}

func piWithAdapter(m *machine, modelURL string) []string {
	command := pi(m, modelURL)
	m.run("pi", "install", filepath.Join(packages, "pi-mcp-adapter"))
	return command
}

// piWithSampling gives the consent to sampling that a user at a terminal is asked for.
func piWithSampling(m *machine, modelURL string) []string {
	m.write(".pi/agent/mcp.json", `{"settings": {"samplingAutoApprove": true}}`)
	return piWithAdapter(m, modelURL)
}
