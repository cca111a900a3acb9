package run_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/pkg/run"
)

func TestExcerptKeepsWhatMatters(t *testing.T) {
	filler := "<p>" + strings.Repeat("Lorem ipsum é. ", 100) + "</p>"
	s := newSite("/", `<nav><p>Home</p><p>About</p></nav>`+filler+`<h1>Cart</h1><p>Tea</p><p>Total 3</p><button id=add>Add</button>`).
		on("add", "<p>Total 3", "<p>Only two left</p><p>Saved</p><p>Total 3")
	page := drive(t, start(t, s, run.Task{Goal: "buy", Checks: checks("text-contains:saved", "text-contains:total")}, run.Options{}), picks("CLICK:add"), run.Verified).Page
	if got := page.Excerpt(len(page.Text)); got != page.Text || !strings.HasPrefix(got, "Home\nAbout\nLorem") {
		t.Errorf("with room for all: %q", got)
	}
	if got, want := page.Excerpt(60), "Cart …\nOnly two left\nSaved\nTotal 3 …"; got != want {
		t.Errorf("in 60 bytes: %q, want %q", got, want)
	}
	for limit := range len(page.Text) {
		if got := page.Excerpt(limit); len(got) > limit || !utf8.ValidString(got) {
			t.Fatalf("in %d bytes: %q", limit, got)
		}
	}
}
