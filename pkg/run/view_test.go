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

func TestExcerptKeepsARowWhole(t *testing.T) {
	s := newSite("/", `<table><tr><td><a href=/1>Lima</a><td>12 days<tr><td><a href=/2>Quito</a><td>30 days<tr><td><a href=/3>Cusco</a><td>45 days</table>`)
	page := drive(t, start(t, s, run.Task{Goal: "look", Checks: checks("text-contains:30 days")}, run.Options{}), nil, run.Verified).Page
	if got, want := page.Excerpt(24), "Quito\n30 days …"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFieldThatAClickFilledIsInTheEvidence(t *testing.T) {
	s := newSite("/", `<input id=d aria-label=Date value=none><input aria-label=Note><button id=day>15</button>`).on("day", "value=none", "value=2031-04-15")
	chooser, memory := picks("CLICK:day", "DONE"), new(run.Memory)
	task := run.Task{Goal: "pick a day", URL: home + "/"}
	page := drive(t, start(t, s, task, run.Options{Memory: memory}), chooser, run.DoneUnverified).Page
	const field = `textbox "Date" (value: 2031-04-15)`
	if len(page.Fields) != 1 || page.Fields[0] != field {
		t.Errorf("fields = %q, want only %q", page.Fields, field)
	}
	contains(t, chooser.asked[1].State, `- CLICK button "15" → now `+field)

	again, _ := start(t, s, task, run.Options{Memory: memory}).Advance(t.Context())
	contains(t, again.Choice.State, `- (before the page was opened again) CLICK button "15"`)
}
