package verify_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

type selectors struct{}

func (selectors) Matches(_ context.Context, selector string) (bool, error) {
	if selector == "((" {
		return true, errors.New("invalid selector")
	}
	return selector == "#done", nil
}

func evaluate(t *testing.T, obs *observe.Observation, m verify.Matcher, spec string) verify.Result {
	t.Helper()
	checks, err := verify.ParseLenient(spec)
	if err != nil {
		t.Fatal(err)
	}
	return verify.Evaluate(t.Context(), checks, obs, m)[0]
}

func TestEvaluate(t *testing.T) {
	obs := testkit.Page("https://app.example/Orders?id=7", `<h1>Order</h1><p off>was&nbsp;SAVED today</p>
		<input aria-label="Email *" name=mail value="a=b@c.example"><input aria-label=Note><input type=password aria-label=PIN>
		<input type=checkbox aria-label=Gift checked><input aria-label=Qty value=1><input aria-label=Qty value=2>
		<input type=radio name=size aria-label=S><input type=radio name=size aria-label=L checked>
		<select aria-label=Country><option>Chile<option selected>Peru</select>`)
	dir := t.TempDir()
	for name, content := range map[string]string{"plain": "total::12", "wide": "\xff\xfeo\x00k\x00"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file := "file-contains:" + dir + string(filepath.Separator)
	for spec, want := range map[string]bool{
		"url-contains:/Orders": true, "url-contains:/orders": false, " URL-Contains :id=7": true, "url-contains: id=7": false,
		`url-regex:id=\d+$`: true, "url-regex:^Orders": false,
		"text-contains:order  was\nsaved": true, "text-contains:c.example": false, "text-absent:saved": false, "text-absent:error": true,
		"selector:#done": true, "selector:#other": false, "selector:((": false,
		"field:email=a=b@c.example": true, "field:mail=a=b@c.example": true, "field:Email=a": false, "field:Note=": true, "field:Missing=": false,
		"field:PIN=": false, "field:Gift=checked": true, "field:Gift=false": false, "field:Qty=1": false,
		"field:size=L": true, "field:size=S": false, "field:Country=Peru": true,
		file + "plain::total::12": true, file + "plain::Total": false, file + "plain": true, file + "wide::ok": true, file + "none": false, file: false,
		"title:Order": false, "text-absent:": false, "text-contains: ": false, "Order": false,
	} {
		if got := evaluate(t, obs, selectors{}, spec); got.Passed != want || got.Spec != spec || got.Detail == "" {
			t.Errorf("%q = %+v, want passed %v", spec, got, want)
		}
	}
	if evaluate(t, obs, nil, "selector:#done").Passed {
		t.Error("a selector passed on a surface that has none")
	}
}

func TestNothingIsAbsentBehindADialog(t *testing.T) {
	if got := evaluate(t, &observe.Observation{Dialog: &observe.Dialog{Kind: "alert"}}, nil, "text-absent:error"); got.Passed {
		t.Errorf("got %+v", got)
	}
}

func TestParseRefuses(t *testing.T) {
	for spec, want := range map[string]string{
		"title:x": "unknown kind", "text-contains:": "empty value", "field:Email": "NAME=VALUE", "url-regex:a(?=b)": "no lookarounds",
	} {
		if _, err := verify.Parse("url-contains:x", spec); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), spec) {
			t.Errorf("%q: error %v, want one with %q", spec, err, want)
		}
	}
	if _, err := verify.ParseLenient("url-regex:("); err == nil {
		t.Error("ParseLenient took a bad regular expression")
	}
}

func TestNoChecksNeverPass(t *testing.T) {
	if verify.Passed(nil) {
		t.Error("an empty list passed")
	}
}

func TestEveryCheckOfTheCatalogIsEvaluated(t *testing.T) {
	unknown := verify.Evaluate(t.Context(), []verify.Check{{}}, &observe.Observation{}, nil)[0].Detail
	for _, row := range catalog.Checks {
		spec := strings.NewReplacer("METHOD", "POST", "STATUS", "2xx").Replace(row.Usage())
		if _, err := verify.Parse(spec); err != nil {
			t.Error(err)
		}
		if got := evaluate(t, &observe.Observation{}, selectors{}, spec); got.Detail == unknown {
			t.Errorf("%s has no code", row.Kind)
		}
	}
}
