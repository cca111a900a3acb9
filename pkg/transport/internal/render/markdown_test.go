package render_test

import (
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

func TestRender(t *testing.T) {
	for markup, want := range map[string]string{
		`<h2>Fares</h2><p>See <a href="/a(1)">the [old] list</a> <a href="#top">top</a> or <a href="https://other.test/x">more</a></p>`: "" +
			"## Fares\n\nSee [the \\[old\\] list](/a%281%29) [top](#top) or [more](https://other.test/x)",
		`<table><tr><td>City<td>Note<td>Days<tr><td>Quito<td><td>3|4</table><p>After</p>`: "" +
			"| City | Note | Days |\n| --- | --- | --- |\n| Quito |  | 3\\|4 |\n\nAfter",
		`<ul><li>One<ul><li>Inner</ul><li>Two</ul>`: "- One\n  - Inner\n- Two",
		`<p><input aria-label=Name value=Ann></p>`:  `[textbox "Name" (value: Ann)]`,
	} {
		if got := render.Markdown(testkit.Page("https://site.test/page", markup)); got != want {
			t.Errorf("%s:\ngot  %q\nwant %q", markup, got, want)
		}
	}
}
