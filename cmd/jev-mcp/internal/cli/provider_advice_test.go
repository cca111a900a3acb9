package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// mishap is a way for a chooser to fail that its user can mend.
type mishap struct {
	// only is the one provider that it can happen to, if it is not both.
	only  string
	reply testkit.ModelReply
	// change spoils a sound set-up.
	change func(*setUp)
	// words are in the error.
	words string
}

type setUp struct {
	provider, url, key, model string
	timeoutMS                 int
}

var mishaps = []mishap{
	{words: "needs a model", only: choosers.OpenAI, change: func(s *setUp) { s.model = "" }},
	{words: "line break", change: func(s *setUp) { s.key = "two\nlines" }},
	{words: "rejected the API key", change: func(s *setUp) { s.key = "a-wrong-key" }},
	{words: "no such route", change: func(s *setUp) { s.url += "/wrong" }},
	{words: "timed out", reply: testkit.ModelReply{Hang: true}, change: func(s *setUp) { s.timeoutMS = 10 }},
	{words: "denied access", reply: testkit.ModelReply{Status: 403, Body: `{"error": {"code": "unsupported_country_region_territory"}}`}},
	{words: "too large", reply: testkit.ModelReply{Status: 413}},
	{words: "redirected", reply: testkit.ModelReply{Status: 307}},
	{words: "not this API's JSON", reply: testkit.ModelReply{Status: 200, Body: "<html>"}},
	{words: "spent its", only: choosers.OpenAI, reply: testkit.ModelReply{Thinking: 1e6}},
	{words: "between the two", only: choosers.OpenAI, reply: testkit.ModelReply{Thinking: 1e6}, change: func(s *setUp) { s.model = testkit.OpenAIShort }},
}

// named finds what advice may name: a flag, a variable, or a setting or field with a dot in it.
var named = regexp.MustCompile(`--[a-z-]+|\b[A-Z]+(_[A-Z]+)+\b|\b[A-Za-z]+(\.[A-Za-z]+)+\b`)

func TestAdviceNamesWhatExistsWhereItIsGiven(t *testing.T) {
	places := map[string]func(*testing.T, setUp) (advice string, exists func(string) bool){
		"library": inLibrary,
		"server":  onServer,
		"decide": func(t *testing.T, s setUp) (string, func(string) bool) {
			request := tempFile(t, `{"goal": "Go", "options": [{"id": "1"}]}`)
			return inCommand(t, s, newDecideCommand, "--provider", s.provider, "--file", request)
		},
		"bench": func(t *testing.T, s setUp) (string, func(string) bool) {
			cases := tempFile(t, `[{"name": "a", "goal": "Go", "state": "Here", "options": [{"id": "1"}], "expect": "1"}]`)
			return inCommand(t, s, newBenchCommand, "--chooser", s.provider, "--fixtures", cases)
		},
	}
	for _, m := range mishaps {
		for provider, start := range map[string]func(func(testkit.ModelRequest) testkit.ModelReply) *testkit.ModelServer{
			choosers.Jev: testkit.SystemOneServer,
			choosers.OpenAI: func(f func(testkit.ModelRequest) testkit.ModelReply) *testkit.ModelServer {
				return testkit.ChatServer(f)
			},
		} {
			if cmp.Or(m.only, provider) != provider {
				continue
			}
			srv := start(func(testkit.ModelRequest) testkit.ModelReply { return m.reply })
			s := setUp{provider: provider, url: srv.URL, key: testkit.ModelKey, model: "small"}
			if m.change != nil {
				m.change(&s)
			}
			for place, fail := range places {
				advice, exists := fail(t, s)
				names := named.FindAllString(advice, -1)
				if !strings.Contains(advice, m.words) || len(names) == 0 {
					t.Errorf("%s, %s: want %q and what to change, got: %s", place, provider, m.words, advice)
				}
				for _, name := range names {
					if !exists(name) {
						t.Errorf("%s has no %s: %s", place, name, advice)
					}
				}
			}
			srv.Close()
		}
	}
}

func failureOf(t *testing.T, c policy.Chooser, err error) string {
	if err == nil {
		_, err = c.Choose(t.Context(), policy.Question{Options: []policy.Option{{ID: "1"}}})
	}
	return fmt.Sprint(err)
}

func inLibrary(t *testing.T, s setUp) (string, func(string) bool) {
	fieldOf := func(config any) func(string) bool {
		kind := reflect.TypeOf(config)
		return func(name string) bool {
			field, typed := strings.CutPrefix(name, kind.Name()+".")
			_, found := kind.FieldByName(field)
			return typed && found
		}
	}
	timeout := time.Duration(s.timeoutMS) * time.Millisecond
	if s.provider == choosers.Jev {
		config := policy.SystemOneConfig{BaseURL: s.url, APIKey: s.key, Model: s.model, Timeout: timeout}
		c, err := policy.NewSystemOne(config)
		return failureOf(t, c, err), fieldOf(config)
	}
	config := policy.OpenAIConfig{BaseURL: s.url, APIKey: s.key, Model: s.model, Timeout: timeout}
	c, err := policy.NewOpenAI(config)
	return failureOf(t, c, err), fieldOf(config)
}

func onServer(t *testing.T, s setUp) (string, func(string) bool) {
	settings, _, err := config.Load(s.file(t), noVariables)
	if err != nil {
		t.Fatal(err)
	}
	var pool choosers.Pool
	defer pool.Close()
	set, err := pool.ForPolicy(settings)
	return failureOf(t, set.Chooser, err), func(name string) bool { return isSetting(t, name) }
}

func inCommand(t *testing.T, s setUp, newCommand func(*process) *cobra.Command, args ...string) (string, func(string) bool) {
	var stdout, stderr bytes.Buffer
	cmd := newCommand(&process{stdout: &stdout, stderr: &stderr, getenv: noVariables, configPath: s.file(t)})
	cmd.SetArgs(args)
	cmd.SetErr(&stderr)
	cmd.SilenceUsage = true
	_ = cmd.ExecuteContext(t.Context()) // It prints the error.
	return stderr.String(), func(name string) bool {
		flag := cmd.Flags().Lookup(strings.TrimPrefix(name, "--"))
		return flag != nil && flag.Deprecated == "" || isSetting(t, name)
	}
}

// isSetting reports whether the settings read a variable or a key.
func isSetting(t *testing.T, name string) bool {
	asked := false
	file, _ := sjson.Set("{}", name, nil)
	_, warnings, err := config.Load(tempFile(t, file), func(variable string) string {
		asked = asked || variable == name
		return ""
	})
	return asked || err == nil && len(warnings) == 0
}

func noVariables(string) string { return "" }

func (s setUp) file(t *testing.T) string {
	name := map[string]string{choosers.Jev: config.PolicyTypeSafe, choosers.OpenAI: config.PolicyOpenAI}[s.provider]
	return tempFile(t, fmt.Sprintf(`{"policy": %q, %[1]q: {"baseUrl": %q, "apiKey": %q, "model": %q, "timeoutMs": %d}}`, name, s.url, s.key, s.model, s.timeoutMS))
}

func tempFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file.json")
	err := os.WriteFile(path, []byte(content), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
