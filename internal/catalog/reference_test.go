package catalog_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the tables of the reference pages")

var word = regexp.MustCompile(`[\w.]+`)

// code puts the names in a phrase such as "target or x and y" in backticks.
func code(phrase string) string {
	return word.ReplaceAllStringFunc(phrase, func(w string) string {
		if w == "or" || w == "and" {
			return w
		}
		return "`" + w + "`"
	})
}

func TestReferencePagesShowTheTables(t *testing.T) {
	actions := [][]string{{"type", "needs", "also takes", "notes"}}
	for _, a := range catalog.Actions {
		actions = append(actions, []string{code(a.Type), code(strings.Join(a.Needs, "; ")), code(strings.Join(a.Optional(), ", ")), a.Doc})
	}
	checks := [][]string{{"check", "passes when"}}
	for _, c := range catalog.Checks {
		checks = append(checks, []string{"`" + c.Usage() + "`", c.Doc})
	}
	choosers := [][]string{{"chooser", "server `policy`", "`--provider`", "needs", "probability", "writes field text"}}
	for _, c := range catalog.Choosers {
		choosers = append(choosers, []string{c.Doc, code(c.Policy), code(c.Flag), c.Needs, c.Probability, c.Writes})
	}
	calls := [][]string{{"action", "as a function"}}
	for _, a := range catalog.Actions {
		calls = append(calls, []string{code(a.Type), "`" + a.Call() + "`"})
	}
	wantTable(t, "scripts.md", calls)
	wantTable(t, "plans.md", actions)
	wantTable(t, "plans.md", checks)
	wantTable(t, "choosers.md", choosers)
}

// wantTable compares rows with the page's table that has the same first heading.
func wantTable(t *testing.T, page string, rows [][]string) {
	path := filepath.Join(testkit.Root(), "docs", page)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.ReplaceAll("| "+strings.Join(row, " | ")+" |\n", "  ", " "))
	}
	want := strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(rows[0]))+"|\n"), "")
	got := regexp.MustCompile(`(?m)^\| ` + rows[0][0] + ` \|.*\n(\|.*\n)+`).FindString(string(text))
	if *update && got != "" {
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), got, want, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s is out of date; run with -update:\n%s", page, diff)
	}
}
