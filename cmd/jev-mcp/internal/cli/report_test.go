package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestReportsOfRealRunsInABrowser(t *testing.T) {
	t.Parallel()
	site := testkit.Serve(t, filepath.Join("testdata", "app"))
	u := newUser(t, map[string]any{})
	in := func(name string) string { return filepath.Join(u.dir, name) }
	u.model(`"Cities"`, "Quito")
	_, served := u.prove(map[string]any{"url": site, "goal": "Edit Quito", "verify": []string{"text-contains:Editing Quito"}})
	u.model(`"Cities"`, "BLOCKED")
	u.run(1, "--start", site, "--goal", "Edit Cusco", "--verify", "text-contains:Editing Cusco", "--trace", in("cli.jsonl"))
	whole, err := os.ReadFile(served)
	if err == nil {
		err = os.WriteFile(in("cut.jsonl"), whole[:len(whole)-40], 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}

	browser, err := session.Open(t.Context(), session.Options{Browser: loopback.Browser()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = browser.Close() }()
	reports := testkit.Serve(t, u.dir)
	const firstStep = `link "Cities"|decided in|tokens in|$0.0|90%|What the chooser was shown`
	for _, c := range []struct{ name, trace, inOrder, pictures string }{
		{"mcp", served, "Reached|pass|Editing Quito|" + firstStep + "|in row: Quito", ".result img"},
		{"cli", in("cli.jsonl"), "Not reached|fail|Editing Cusco|" + firstStep + "|BLOCKED", "body:has(.result img) .step img"},
		{"cut", in("cut.jsonl"), "Unfinished|cut off|" + firstStep + "|in row: Quito", "body:not(:has(.result img))"},
	} {
		if out, err := exec.CommandContext(t.Context(), "jev-mcp", "report", "--trace", c.trace, "--out", in(c.name+".html")).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.name, err, out)
		}
		if _, err := browser.Act(t.Context(), action.Action{Type: action.Navigate, URL: reports + "/" + c.name + ".html"}); err != nil {
			t.Fatal(err)
		}
		page, err := browser.Observe(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if want := "(?is)" + strings.ReplaceAll(regexp.QuoteMeta(c.inOrder), `\|`, ".*"); !regexp.MustCompile(want).MatchString(page.Text()) {
			t.Errorf("%s: want %s in:\n%s", c.name, want, page.Text())
		}
		if found, err := browser.Matches(t.Context(), c.pictures); !found || strings.Contains(page.Text(), "could not be found") {
			t.Errorf("%s: pictures are missing (%v)", c.name, err)
		}
	}
}
