package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

// newHome keeps the test away from the user's own settings.
func newHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	return home
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path string, e env) config.Settings {
	t.Helper()
	s, warnings, err := config.Load(path, e.get)
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	return s
}

func TestPiJevBrowserFileWorksUnchanged(t *testing.T) {
	home := newHome(t)
	want := config.Defaults()
	want.Path = filepath.Join(testkit.Root(), "testdata", "settings", "pi-jev-browser.json")
	want.Policy = config.PolicyTypeSafe
	want.AllowedOrigins = []string{"https://*.example.com", "http://localhost:*"}
	want.Headless, want.RecordVideo, want.ShowCursor, want.ShowClickIndicators = false, false, false, false
	want.OutputDir = filepath.Join(home, ".pi", "agent", "data", "jev-browser")
	want.Viewport = config.Viewport{Width: 1440, Height: 900}
	want.Stream = config.Stream{Enabled: true, IntervalMS: 500}
	want.TypeSafe = config.TypeSafe{APIKey: "file-key", Model: "jev-1.14"}
	if diff := cmp.Diff(want, load(t, "", env{"PI_JEV_BROWSER_CONFIG": want.Path})); diff != "" {
		t.Error(diff)
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	newHome(t)
	want := config.Defaults()
	want.Path = filepath.Join(testkit.Root(), "testdata", "settings", "full.json")
	want.Policy, want.TextModel = "openai", "openai"
	want.TypeSafe = config.TypeSafe{Model: "jev-latest", BaseURL: "http://127.0.0.1:8100", MaxOptions: 26, Price: new(0.021)}
	want.OpenAI = config.OpenAI{APIKey: "file-key", Model: "small", BaseURL: "http://127.0.0.1:8200/v1"}
	want.Browser = config.Browser{
		Path: "/opt/Zoë's browser/chrome", Args: []string{"--lang=de"}, CDPURL: "ws://127.0.0.1:9222/devtools",
		Proxy: "http://127.0.0.1:3128", StorageState: "/srv/state.json", InsecureOrigins: []string{"https://localhost:8443"},
		Download: browserfind.Download{Mirror: "http://127.0.0.1:8300"},
	}
	want.AllowedOrigins, want.ResourceOrigins = []string{}, []string{"https://cdn.example"}
	want.Secrets = map[string]config.Secret{"PASSWORD": {Env: "APP_PASSWORD", Origins: []string{"https://app.example"}, Value: " hunter2"}}
	want.Review, want.ImageInput, want.CallBudgetMS = false, true, 20000
	got := load(t, want.Path, env{"APP_PASSWORD": " hunter2"})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	secret := got.RunSecrets()[0]
	if !secret.Allows("https://app.example") || secret.Allows("https://other.example") {
		t.Error("the secret is not bound to its origin")
	}
	if unset := load(t, want.Path, nil); len(unset.RunSecrets()) != 0 {
		t.Error("a secret with no value is on offer")
	}
}

func TestFirstFileWins(t *testing.T) {
	home := newHome(t)
	e := env{}
	model := func(flag string) string { return load(t, flag, e).TypeSafe.Model }
	named := func(path, name string) string { return write(t, path, `{"typesafe": {"model": "`+name+`"}}`) }
	got := []string{model("")}
	named(filepath.Join(home, ".pi", "agent", "pi-jev-browser.config.json"), "pi default")
	got = append(got, model(""))
	named(config.DefaultPath(), "default")
	got = append(got, model(""))
	for _, name := range []string{"PI_JEV_BROWSER_CONFIG", "JEV_MCP_CONFIG"} {
		e[name] = named(filepath.Join(home, name), name)
		got = append(got, model(""))
	}
	got = append(got, model(named(filepath.Join(home, "flag"), "flag")))
	if diff := cmp.Diff([]string{"jev-latest", "pi default", "default", "PI_JEV_BROWSER_CONFIG", "JEV_MCP_CONFIG", "flag"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEnvironmentBeatsFile(t *testing.T) {
	newHome(t)
	s := load(t, filepath.Join(testkit.Root(), "testdata", "settings", "full.json"), env{
		"JEV_MCP_POLICY": "Keyword", "OPENAI_API_KEY": "  ", "OPENAI_MODEL": "large\n", "JEV_PILOT_CHROME": "/opt/pilot",
		"JEV_MCP_IMAGE_INPUT": "0", "JEV_MCP_DOWNLOAD": "TRUE",
		"JEV_MCP_BROWSER_ARGS": `--a=x;y '--rules=MAP * ~NOTFOUND, EXCLUDE x' --agent="two words"`,
	})
	got := []any{s.Policy, s.OpenAI.APIKey, s.OpenAI.Model, s.Browser.Path, s.ImageInput, s.Browser.Download.Enabled, s.Browser.Args}
	want := []any{"keyword", "file-key", "large", "/opt/pilot", false, true, []string{"--a=x;y", "--rules=MAP * ~NOTFOUND, EXCLUDE x", "--agent=two words"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKeyAloneChangesNoPolicy(t *testing.T) {
	newHome(t)
	if s := load(t, "", env{"TYPESAFE_API_KEY": "k", "OPENAI_API_KEY": "k"}); s.Policy != config.PolicyHost {
		t.Errorf("policy is %s", s.Policy)
	}
}

func TestNumbersClampAndNullIsDefault(t *testing.T) {
	path := write(t, filepath.Join(newHome(t), "c.json"),
		`{"viewport": {"width": 1e30, "height": -1}, "stream": {"intervalMs": 0}, "typesafe": {"maxOptions": 900, "timeoutMs": 1e30}, "openai": {"maxTokens": -1}, "headless": null, "browser": null}`)
	s := load(t, path, nil)
	got := []any{s.Viewport, s.Stream.IntervalMS, s.TypeSafe.MaxOptions, s.Headless, s.Browser.Download.Enabled, s.TypeSafe.TimeoutMS, s.OpenAI.MaxTokens}
	if diff := cmp.Diff([]any{config.Viewport{Width: 2560, Height: 480}, 250, 255, true, true, 3_600_000, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWarnings(t *testing.T) {
	home := newHome(t)
	path := write(t, filepath.Join(home, "c.json"), `{"_allowedOrigins": [], "viewport": {"depth": 1}}`)
	_, warnings, err := config.Load(path, env{}.get)
	want := []string{path + `: unknown key "_allowedOrigins" is ignored`, path + `: unknown key "viewport.depth" is ignored`}
	if diff := cmp.Diff(want, warnings); err != nil || diff != "" {
		t.Error(err, diff)
	}
	_, warnings, err = config.Load("", env{"JEV_MCP_CONFIG": filepath.Join(home, "gone.json")}.get)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "gone.json") {
		t.Error(err, warnings)
	}
}

func TestAGuardIsNeverIgnoredForItsSpelling(t *testing.T) {
	path := filepath.Join(newHome(t), "c.json")
	for _, key := range []string{"allowed_origins", "allowed-origins", "ALLOWED_ORIGINS"} {
		s := load(t, write(t, path, `{"`+key+`": ["https://a.test"], "browser": {"cdp_url": "ws://b.test"}}`), nil)
		if diff := cmp.Diff([]any{[]string{"https://a.test"}, "ws://b.test"}, []any{s.AllowedOrigins, s.Browser.CDPURL}); diff != "" {
			t.Error(key, diff)
		}
	}
	if _, warnings, err := config.Load(write(t, path, `{"preview": 1, "prod": 1, "stream": {"view": 1}, "// allowedOrigins": []}`), env{}.get); err != nil || len(warnings) != 4 {
		t.Errorf("keys that are meant for no guard: %v, %q", err, warnings)
	}
	for text, want := range map[string]string{
		`{"allowedOrigin": []}`:                         `"allowedOrigin" is unknown, but resembles the guard "allowedOrigins"`,
		`{"allowOrigins": []}`:                          `"allowedOrigins"`,
		`{"allowed_hosts": []}`:                         `"allowedOrigins"`,
		`{"browser": {"allowedOrigins": []}}`:           `"browser.allowedOrigins"`,
		`{"allowedOrigins": [], "allowed_origins": []}`: `"allowed_origins"`,
		`{"resourcesOrigins": []}`:                      `"resourceOrigins"`,
		`{"allowedSites": []}`:                          `"allowedOrigins"`,
		`{"devOrigin": []}`:                             `"devOrigins"`,
		`{"secret": {}}`:                                `"secrets"`,
		`{"proxy": "http://p.test"}`:                    `"browser.proxy"`,
	} {
		if _, _, err := config.Load(write(t, path, text), env{}.get); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %s", text, err, want)
		}
	}
}

func TestErrorsNameSourceKeyAndCause(t *testing.T) {
	home := newHome(t)
	for _, c := range []struct {
		file string
		env  env
		want string
	}{
		{file: `[]`, want: "c.json: must be an object, not a list"},
		{file: `null`, want: "c.json: must be an object, not null"},
		{file: "{\n\"policy\" \"pi\"}", want: "c.json:2:10: not valid JSON"},
		{file: `{"policy": "typsafe"}`, want: `c.json: policy: must be one of pi, typesafe, openai, keyword, not "typsafe"`},
		{file: `{"headless": "false"}`, want: `c.json: headless: must be a boolean (true or false), not the string "false"`},
		{file: `{"allowedOrigins": "https://a.example"}`, want: "c.json: allowedOrigins: must be a list, not a string"},
		{file: `{"allowedOrigins": ["https://a*.example"]}`, want: `c.json: allowedOrigins: origin "https://a*.example"`},
		{file: `{"secrets": {"P": {"env": "P"}}}`, want: "c.json: secrets[P].origins: is required"},
		{file: `{"secrets": {"P": "hunter2"}}`, want: "c.json: secrets[P]: must be an object, not a string"},
		{file: `{"browser": {"download": {"sha256": "abc"}}}`, want: "browser.download.sha256: must have exactly 64 characters"},
		{file: `{"devOrigins": ["localhost:3000"]}`, want: `devOrigins: origin "localhost:3000": it must start with http://`},
		{file: `{"browser": {"headers": [{"name": "X-A", "value": "1"}]}}`, want: "browser.headers[0].origins: is required"},
		{file: `{"browser": {"headers": [{"name": "X-A", "value": "1\nHost: b", "origins": ["*"]}]}}`, want: "browser.headers[0]: is not a valid header"},
		{file: `{"browser": {"headers": [{"name": "Cookie", "value": "a=1", "origins": ["*"]}]}}`, want: "only the browser may set Cookie"},
		{file: `{"browser": {"httpCredentials": [{"username": "ana", "origins": ["*"]}]}}`, want: "browser.httpCredentials[0]: needs either password or env"},
		{file: `{}`, env: env{"JEV_MCP_POLICY": "jev"}, want: "JEV_MCP_POLICY: policy: must be one of"},
		{file: `{}`, env: env{"TYPESAFE_BASE_URL": "localhost:80"}, want: "TYPESAFE_BASE_URL: typesafe.baseUrl: must be an http"},
		{file: `{}`, env: env{"JEV_MCP_IMAGE_INPUT": "maybe"}, want: "JEV_MCP_IMAGE_INPUT: must be true or false"},
		{file: `{}`, env: env{"JEV_MCP_BROWSER_ARGS": "'--open"}, want: "JEV_MCP_BROWSER_ARGS: Unterminated single-quoted string"},
	} {
		_, _, err := config.Load(write(t, filepath.Join(home, "c.json"), c.file), c.env.get)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %s", c.file, c.env, err, c.want)
		}
	}
	if _, _, err := config.Load(filepath.Join(home, "gone.json"), env{}.get); err == nil {
		t.Error("a --config file that does not exist was accepted")
	}
}
