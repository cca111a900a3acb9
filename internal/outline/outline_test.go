package outline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

func asIs(s string) string { return s }

func whole(obs *observe.Observation, hide func(string) string) outline.Document {
	page := outline.New(obs)
	return page.Writer(hide).Document(page.All())
}

func TestSurfaceWithNoSpans(t *testing.T) {
	obs := &observe.Observation{
		Passages: []observe.Passage{{Text: "Count", Heading: 1}, {Text: "Press Increase to go on"}},
		Controls: []observe.Control{
			{ID: "e1", Role: "button", Name: "Increase", Can: observe.Click, Passage: 1},
			{ID: "e2", Role: "textbox", Name: "Step", Value: "2", Can: observe.Type, Passage: 2},
		},
	}
	const want = "# Count\nPress [e1 Increase] to go on\n[e2 textbox \"Step\": 2]"
	if got := whole(obs, asIs).Text(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretThatRunsAcrossALink(t *testing.T) {
	const secret = "sesame-open-now"
	hide := strings.NewReplacer(secret, "{{KEY}}").Replace
	for from := 1; from < len(secret)-4; from++ {
		obs := &observe.Observation{
			Passages: []observe.Passage{{Text: "Before"}, {Text: "Key: " + secret + "."}, {Text: "After"}},
			Controls: []observe.Control{{ID: "e1", Role: "link", Name: secret[from : from+4], Can: observe.Click, Passage: 1}},
		}
		got := strings.Join(strings.Fields(strings.Replace(whole(obs, hide).Text(), "[e1]", "", 1)), " ")
		if got != "Before Key: {{KEY}}. After" {
			t.Errorf("with the link at %d: %q", from, got)
		}
	}
}

// randomPage has headings, prose and links, in a menu and outside it.
func randomPage(r *rand.Rand) *observe.Observation {
	obs := &observe.Observation{URL: "https://app.example/", Groups: []observe.Group{{Parent: -1}, {Kind: observe.Nav, Part: observe.NavPart, ID: "e0"}}}
	for i := range 1 + r.IntN(80) {
		name := fmt.Sprintf("línk%d", i)
		p := observe.Passage{Text: strings.Repeat("wörd 語 ", r.IntN(1+r.IntN(60))) + name, Group: r.IntN(5) / 4, Heading: max(r.IntN(12)-9, 0)}
		if i < 20 {
			p.Shown = p.Text
		}
		obs.Passages = append(obs.Passages, p)
		obs.Controls = append(obs.Controls, observe.Control{
			ID: fmt.Sprint("e", i+1), Role: "link", Name: name, Href: obs.URL + strings.Repeat("path/", r.IntN(40)), Passage: i, Group: p.Group, InView: i < 20,
		})
	}
	return obs
}

func TestExcerptFitsAndAdmitsACut(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 1))
	for n := range 100 {
		obs, limit := randomPage(r), 400+r.IntN(3000)
		page, all := outline.New(obs), whole(obs, asIs).Text()
		got := page.Writer(asIs).Excerpt(make([]int, len(page.Lines))).Outline(limit, "(cut)")
		if len(got) > limit || !utf8.ValidString(got) || got != all && (len(all) <= limit || !strings.HasSuffix(got, "(cut)")) {
			t.Fatalf("page %d, of %d bytes, within %d:\n%s", n, len(all), limit, got)
		}
	}
}

func TestPagesAddUpToTheWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 2))
	oneLine := strings.NewReplacer("\n", "").Replace
	for n := range 100 {
		document, size := whole(randomPage(r), asIs), 40+r.IntN(900)
		if _, next := document.TextPage(0, len(document.Text())); next != 0 {
			t.Fatalf("page %d is cut, though it just fits", n)
		}
		var text strings.Builder
		for offset, first := 0, true; first || offset > 0; first = false {
			var part string
			part, offset = document.TextPage(offset, size)
			if len(part) > size || !utf8.ValidString(part) {
				t.Fatalf("page %d: a part of at most %d bytes is %q", n, size, part)
			}
			text.WriteString(part)
		}
		if oneLine(text.String()) != oneLine(document.Text()) {
			t.Fatalf("page %d in parts of %d:\n%s\nwant\n%s", n, size, text.String(), document.Text())
		}
	}
}
