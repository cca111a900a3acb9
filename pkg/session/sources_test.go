package session_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// wantOverlay breaks a file of a project that is being served, and mends it again.
func (d *driver) wantOverlay(file string, says ...string) {
	d.t.Helper()
	sound, err := os.ReadFile(file)
	noError(d.t, err)
	noError(d.t, os.WriteFile(file, append([]byte("const = broken;\n"), sound...), 0o600))
	until(d.t, "the overlay", func() bool { return d.look().Overlay != "" })
	result := d.check("no-errors", "text-absent:Sold out")
	wantStatus(d.t, result, run.CheckFailed)
	for _, said := range []any{result.Checks[0], result.Notes} {
		has(d.t, said, append(says, "the dev server shows an error")...)
	}
	has(d.t, result.Checks[1], "proves nothing")
	noError(d.t, os.WriteFile(file, sound, 0o600))
	until(d.t, "the overlay to go", func() bool { return d.look().Overlay == "" })
}

func TestErrorsUnderViteNameTheirSource(t *testing.T) {
	t.Parallel()
	dir := testkit.Project(t, "devapp")
	address := testkit.Vite(t, dir)
	d := fresh(t, session.Options{DevOrigins: ownOrigins})
	has(t, d.do(`{"type":"navigate","url":%q}`, address+"/#/deliveries").Page.Text, "Deliveries")
	has(t, d.click("Details for PW-1043").Receipts, "uncaught TypeError: Cannot read properties of null (reading 'name') (src/Deliveries.jsx:10) `setDetails(")
	has(t, d.logged("error"), "(src/Deliveries.jsx:10:", "(src/Deliveries.jsx:17:")
	d.wantOverlay(filepath.Join(dir, "src", "Deliveries.jsx"), "src/Deliveries.jsx:1:")
}

func TestErrorsUnderWebpackNameTheirSource(t *testing.T) {
	t.Parallel()
	b := borrow(t, testkit.BrowserPath())
	for _, devtool := range []string{"source-map", "eval-source-map"} {
		dir := testkit.Project(t, "webpack")
		d := enter(t, b, &site{URL: testkit.DevServer(t, dir, "serve.cjs", devtool)}, session.Options{DevOrigins: ownOrigins})
		if devtool == "source-map" {
			d.wantOverlay(filepath.Join(dir, "src", "cart.js"), "src/cart.js", "Unexpected token")
			d.do(`{"type":"reload"}`)
		}
		has(t, d.click("Total").Receipts, "(reading 'lines') (src/cart.js:4) `return cart.lines.reduce(")
	}
}

func TestSourceMapsThatAreBrokenOrElsewhereAreLeftAlone(t *testing.T) {
	t.Parallel()
	outside := newWitness(t)
	d := develop(t, map[string]string{"/": `<script src=/a.js></script><script src=/b.js></script><script src=/c.js></script>
		<button onclick=a()>A</button><button onclick=b()>B</button><button onclick=c()>C</button><button onclick="console.error('%s of %d%c', 'two', 3, 'color:red', 'more')">D</button>`})
	for path, content := range map[string]string{
		"/a.js": "function a() { debugger; null.a }\n//# sourceMappingURL=a.map", "/a.map": `{"version":3,"sources":[],"mappings":"AKAA"}`,
		"/b.js": "function b() { null.b }\n//# sourceMappingURL=" + outside.URL + "/b.map",
		"/c.js": "\nfunction c() { throw 'plain' }\n//# sourceMappingURL=c.map", "/c.map": `{"version":3,"sections":[{}]}`,
	} {
		d.site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) })
	}
	d.do(`{"type":"reload"}`)
	has(t, d.click("A", "A").Receipts, "(reading 'a') (a.js:1)")
	has(t, d.click("B").Receipts, "(reading 'b') (b.js:1)")
	has(t, d.click("C").Receipts, "uncaught plain (c.js:2)")
	has(t, d.click("D").Receipts, "console error: two of 3 more")
	same(t, "the outside was asked", outside.got("/b.map"), false)
}
