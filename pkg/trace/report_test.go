package trace_test

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func render(t *testing.T, path string) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := read(t, path).WriteReport(&page, "Nightly"); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func picture(t *testing.T) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 1280, 720))); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := strings.ToLower(text)
	for _, part := range parts {
		_, after, found := strings.Cut(rest, strings.ToLower(part))
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
		rest = after
	}
}

func TestReportInABrowser(t *testing.T) {
	const markup = `</pre><img src="/x" onerror="document.title='run'"><button>Injected</button>`
	dir := t.TempDir()
	shot := save(t, filepath.Join(t.TempDir(), "shot.png"), picture(t))
	save(t, filepath.Join(dir, "ours.html"), render(t, write(t, trace.Options{}, checkout(markup, shot))))
	save(t, filepath.Join(dir, "pilot.html"), render(t, filepath.Join("testdata", "jev-pilot.jsonl")))
	site := testkit.Serve(t, dir)

	s, err := session.Open(t.Context(), session.Options{Browser: loopback.Browser(), Width: 375, Height: 720})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	after := func(a action.Action) *observe.Observation {
		t.Helper()
		if _, err := s.Act(t.Context(), a); err != nil {
			t.Fatal(err)
		}
		page, err := s.Observe(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return page
	}

	page := after(action.Action{Type: action.Navigate, URL: site + "/ours.html"})
	inOrder(t, page.ViewText(), "Not reached", "Open the cart", "pass", "url-contains:cart")
	inOrder(t, page.Text(), "fail", "text-contains:Total", markup, "Steps", `textbox "Search"`, "written step",
		`button "Cart"`, "100 ms", "$0.00005", "75%", "20%", "5%", "2 of 9 candidates", "DONE")
	if page.Title != "Nightly" || len(page.Notes) > 0 {
		t.Errorf("title %q, notes %q", page.Title, page.Notes)
	}
	for selector, want := range map[string]bool{
		`button, script, a:not([href^="#"]), img:not([src^="data:image/png"])`: false,
		".result img": true, ".step img": true, ".run li:nth-child(3)": true, ".run li:nth-child(4)": false,
	} {
		if got, err := s.Matches(t.Context(), selector); err != nil || got != want {
			t.Errorf("%s: %t, %v", selector, got, err)
		}
	}

	// Each step stands under its own goal.
	page = after(action.Action{Type: action.Navigate, URL: site + "/pilot.html"})
	inOrder(t, page.Text(), "1 of 2 goals reached", "url-contains:alpha", "url-contains:omega",
		"Steps: Open the Alpha report", `a "Alpha report"`, "95%", "Steps: Open the Omega appendix", "nothing leads there")
}

func TestReportTakesInPicturesOnly(t *testing.T) {
	moved := write(t, trace.Options{}, checkout("", filepath.Join(t.TempDir(), "screenshots", "1.png")))
	if page := render(t, moved); !bytes.Contains(page, []byte("2 screenshots could not be found")) {
		t.Error("missing screenshots are not mentioned")
	}
	beside := filepath.Join(filepath.Dir(moved), "screenshots", "1.png")
	save(t, beside, []byte("private notes"))
	if bytes.Contains(render(t, moved), []byte("<img")) {
		t.Error("a file that is no picture was taken in")
	}
	save(t, beside, picture(t))
	if n := bytes.Count(render(t, moved), []byte("data:image/png")); n != 2 {
		t.Errorf("%d pictures, want 2", n)
	}
}
