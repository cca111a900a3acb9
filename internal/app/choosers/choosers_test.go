package choosers_test

import (
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

func TestRunsShareAConnectionUntilTheKeyChanges(t *testing.T) {
	srv := testkit.SystemOneServer(testkit.ModelScript(policy.Done))
	defer srv.Close()
	var pool choosers.Pool
	defer pool.Close()
	ask := func(key string) error {
		set, err := pool.ForPolicy(config.Settings{
			Policy:   config.PolicyTypeSafe,
			TypeSafe: config.TypeSafe{BaseURL: srv.URL, APIKey: key, Price: new(1.0)},
		})
		if err == nil {
			_, err = set.Chooser.Choose(t.Context(), policy.Question{Options: []policy.Option{{ID: policy.Done}}})
		}
		return err
	}
	for range 3 {
		if err := ask(testkit.ModelKey); err != nil {
			t.Fatal(err)
		}
	}
	if n := srv.Connections(); n != 1 {
		t.Errorf("three runs opened %d connections", n)
	}
	if err := ask("a-new-key"); err == nil || !strings.Contains(err.Error(), "rejected the API key") {
		t.Errorf("the new key was not used: %v", err)
	}
}

func TestAKeyAloneChoosesNobody(t *testing.T) {
	srv := testkit.ChatServer(testkit.ModelScript(policy.Done))
	defer srv.Close()
	for _, c := range []struct {
		policy, textModel string
		chooser, writer   bool
	}{
		{config.PolicyHost, "", false, false},
		{config.PolicyHost, config.PolicyOpenAI, false, true},
		{config.PolicyKeyword, "", true, false},
		{config.PolicyTypeSafe, config.PolicyHost, true, false},
		{config.PolicyTypeSafe, config.PolicyOpenAI, true, true},
		{config.PolicyOpenAI, "", true, true},
	} {
		var pool choosers.Pool
		set, err := pool.ForPolicy(config.Settings{
			Policy: c.policy, TextModel: c.textModel,
			TypeSafe: config.TypeSafe{BaseURL: srv.URL, APIKey: testkit.ModelKey},
			OpenAI:   config.OpenAI{BaseURL: srv.URL, APIKey: testkit.ModelKey, Model: "small"},
		})
		if err != nil || c.chooser != (set.Chooser != nil) || c.writer != (set.Writer != nil) {
			t.Errorf("%+v gave %+v (%v)", c, set, err)
		}
	}
}

func TestScript(t *testing.T) {
	q := policy.Question{Options: []policy.Option{{ID: "CLICK:e1", Name: "Home"}, {ID: "CLICK:e2", Name: "DONE"}, {ID: policy.Done}}}
	script := choosers.Script("CLICK:e2", "Home", "nonsense", policy.Done)
	for call, want := range []string{"CLICK:e2", "CLICK:e1", "nonsense", policy.Done, policy.Done} {
		if a, err := script.Choose(t.Context(), q); err != nil || a.Choice != want {
			t.Errorf("call %d picked %q (%v), want %q", call, a.Choice, err, want)
		}
	}
}

func TestEveryChooserOfTheCatalogIsBuilt(t *testing.T) {
	var pool choosers.Pool
	defer pool.Close()
	settings := config.Settings{TypeSafe: config.TypeSafe{APIKey: "k"}, OpenAI: config.OpenAI{APIKey: "k"}}
	for _, row := range catalog.Choosers {
		if row.Flag == "" {
			continue
		}
		if set, err := pool.ForProvider(row.Flag, settings, choosers.Flags{Model: "m"}); err != nil || set.Chooser == nil || set.Provider != row.Name {
			t.Errorf("%s: got %+v, %v", row.Flag, set, err)
		}
	}
}
