package session_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const noFaults = "no faults found"

var controlID = regexp.MustCompile(`\[e\d+\]`)

// inspect returns what inspect says of a target, or of the page, with every id as [e].
func (d *driver) inspect(target string) string {
	d.t.Helper()
	return controlID.ReplaceAllString(d.returned(`{"type":"inspect","target":%q}`, target), "[e]")
}

// inspection is a page and what inspect must say of it. A part that begins with "!" must not be said.
type inspection struct {
	name, html, target string
	want               []string
}

// inspectAll checks the cases in one browser, 400 px wide. Each page's markup begins on line 3.
func inspectAll(t *testing.T, files map[string]string, cases []inspection) {
	t.Parallel()
	pages := map[string]string{}
	for i, c := range cases {
		pages[fmt.Sprint("/", i, "/page")] = c.html
	}
	site := serve(t, pages)
	for path, content := range files {
		site.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, path, time.Time{}, strings.NewReader(content))
		})
	}
	d := fresh(t, session.Options{})
	d.site = site
	d.act(action.Action{Type: action.Viewport, Width: 400, Height: 600})
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d.t = t
			d.open(fmt.Sprint(site.URL, "/", i, "/page"))
			got := strings.ReplaceAll(d.inspect(c.target), fmt.Sprint(i, "/page"), "page")
			lacks(t, got, "could not be read")
			for _, part := range c.want {
				if unwanted, found := strings.CutPrefix(part, "!"); found {
					lacks(t, got, unwanted)
				} else {
					has(t, got, part)
				}
			}
			d.wantLog()
		})
	}
}

func says(parts ...string) []string { return parts }

const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="700" height="20"/>`

func TestInspectNamesTheCauseOfOverflow(t *testing.T) {
	const prose = `<p>Words that wrap wherever they must, and so are never the cause of anything that is too wide for the page.</p>`
	long := strings.Repeat("unbreakable", 9)
	inspectAll(t, map[string]string{"/wide.svg": picture, "/app.css": "body { margin: 0 }\n.route { min-width: 630px }"}, []inspection{
		{"min-width under stretched ancestors", `<link rel=stylesheet href=/app.css><main style="display:grid"><section>` + prose + `<div class=route>A</div></section></main>`, "",
			says("scrolls sideways by 230 px at a width of 400 px: div.route 'A' is 630 px wide\n  .route { min-width: 630px } app.css:2", "!section", "!also")},
		{"logical width", `<style>.a { inline-size: 500px }</style><div class=a>` + prose + `</div>`, "", says(".a { inline-size: 500px } page:3")},
		{"100vw", `<style>.a { width: 100vw }</style><div class=a>A</div>`, "", says("by 8 px", ".a { width: 100vw }")},
		{"content-box", `<style>.a { width: 100%; padding: 0 20px }</style><div class=a>A</div>`, "", says("content-box adds", ".a { width: 100%; padding: 0 20px }")},
		{"nowrap", `<style>main { white-space: nowrap }</style><main>` + prose + `</main>`, "", says("may not wrap", "main { white-space: nowrap } page:3, inherited")},
		{"word", `<p>See <b>` + long + `</b></p>`, "", says(": b ", "cannot break")},
		{"word in a table", `<table><tr><td>A<td>` + prose + `<tr><td>B<td class=code>` + long + `</table>`, "", says("td.code", "cannot break", "!also")},
		{"columns of a table", `<table><tr>` + strings.Repeat("<td>Column", 12) + `</table>`, "", says("12 columns that do not fit")},
		{"image", `<p><img src=/wide.svg alt=Map></p>`, "", says("img 'Map' is 700 px wide, with no max-width")},
		{"grid", `<style>.g { display: grid; grid-template-columns: repeat(3, 200px) }</style><div class=g><p>A<p>B<p>C</div>`, "", says(".g { grid-template-columns: repeat(3, 200px) }")},
		{"flex row", `<style>nav { display: flex } nav p { flex: 0 0 150px }</style><nav><p>A<p>B<p>C</nav>`, "", says("3 items in a row", "nav { display: flex }")},
		{"flex item", `<div style="display:flex"><p>A</p><main><pre style="overflow:auto">` + long + `</pre></main></div>`, "", says("pre ", "main is a flex or grid item, which needs min-width: 0")},
		{"absolute", `<style>.a { position: absolute; left: 380px; width: 90px }</style><div style="overflow:hidden"><div class=a>A</div></div>`, "", says("placed out to 470 px", "left: 380px")},
		{"translated", `<style>.a { transform: translateX(50%) }</style><div class=a>A</div>`, "", says(".a { transform: translateX(50%) }")},
		{"negative margin", `<style>.a { margin: 0 -30px }</style><div class=a>A</div>`, "", says("negative margin", ".a { margin: 0 -30px }")},
		{"pseudo-element", `<style>h1 { position: relative } h1::after { content: ""; position: absolute; width: 600px; height: 2px }</style><h1>A</h1>`, "", says("h1::after { position: absolute; width: 600px }")},
		{"right to left", `<html dir=rtl><div style="width:500px">A</div>`, "", says("by 108 px", "style attribute { width: 500px }")},
		{"shadow root", `<div><template shadowrootmode=open><style>p { width: 500px }</style><p>A</p></template></div>`, "", says("p { width: 500px } page:3")},
		{"an icon at the end of a stretched box", `<div style="position:relative;float:left"><i style="position:absolute;right:0;width:9px">x</i><p style="width:500px">A</div>`, "", says(": p 'A' is 500 px wide", "!also")},
		{"a wide button", `<input type=submit style="max-width:900px" value=` + long + `>`, "", says("sticks out of its parent")},
		{"in a scroller", `<div style="overflow:auto"><p style="width:900px">A</div>`, "", says(noFaults)},
		{"clipped by the root", `<body style="overflow-x:hidden"><p style="width:900px">A`, "", says(noFaults)},
	})
}

func TestInspectFindsWhatCannotBeReadOrClicked(t *testing.T) {
	const (
		veil    = `<style>.box { position: relative } .veil { position: absolute; inset: 0; opacity: 0; background: red }</style>`
		veiled  = `<div class=box><button>Book</button><div class=veil></div></div>`
		gap     = `<div style="height:2000px"></div>`
		scrolls = `<script>onscroll = () => log("scrolled to", scrollY)</script>`
	)
	inspectAll(t, map[string]string{"/text.png": "no picture", "/wide.svg": picture}, []inspection{
		{"faint text, by cause", "<style>:root { --ink: oklch(0.95 0 0) }\n.card { background: #fff }\n@media (max-width: 500px) { p { color: var(--ink) } }</style><div class=card><p>A<p>B<p>C<p>D</div>", "",
			says("hard to read, #eeeeee on #ffffff, contrast 1.1: p 'A', p 'B', p 'C' and 1 more\n  p { color: var(--ink) } page:5 under @media (max-width: 500px)\n" +
				"  :root { --ink: oklch(0.95 0 0) } page:3\n  .card { background: #fff } page:4")},
		{"dark canvas", `<style>:root { color-scheme: dark } body { color: #222 }</style><p>A`, "", says("#222222 on #121212", "body { color: #222 } page:3, inherited", "color-scheme: dark")},
		{"alpha and opacity", `<div style="opacity:.4"><p style="color:rgb(0 0 0 / 40%)">A</div>`, "", says("#d6d6d6 on #ffffff", "opacity: .4")},
		{"a field's text", `<input aria-label=Code type=password value=hunter2 style="color:#fff">`, "", says("hard to read", "!hunter2")},
		{"faint text that is no fault", `<body style="color:#fff"><button disabled style="color:#eee">A</button><p hidden>B<p style="background:linear-gradient(red,blue)">C
			<p class=placeholder style="color:#ccc">Pick<p style="color:#999">D<p style="position:absolute;left:-999px">E<div style="height:0;overflow:hidden">F</div>
			<div style="position:relative"><img alt="" src=/wide.svg width=300 height=40><span style="position:absolute;left:0">G</span></div>`, "", says(noFaults)},

		{"invisible cover", veil + veiled, "", says("covered by div.veil, which is invisible but takes the clicks: [e] button 'Book'\n  .veil { position: absolute; inset: 0; opacity: 0 } page:3")},
		{"below the fold", veil + gap + veiled + gap, "", says("covered by div.veil")},
		{"stretched link", `<style>a::after { content: ""; position: absolute; inset: 0 }</style><div style="position:relative"><a href=/a>More</a> <button>Buy</button></div>`, "", says("covered by a::after", "inset: 0")},
		{"under a footer for good", gap + `<button>Pay</button><footer style="position:fixed;inset:auto 0 0;height:80px;background:#ccc">Cookies</footer>`, "", says("covered by footer 'Cookies': [e] button 'Pay'")},
		{"backdrop left behind", `<button>Pay</button><div class=backdrop style="position:fixed;inset:0;background:#0008"></div>`, "", says("covered by div.backdrop")},
		{"pointer-events", `<style>form { pointer-events: none }</style><form><button>Pay</button></form>`, "", says("takes no clicks: [e] button 'Pay'\n  form { pointer-events: none } page:3, inherited")},
		{"modal", `<button>Pay</button><dialog><button>Close</button></dialog><script>document.querySelector("dialog").showModal()</script>`, "", says(noFaults)},
		{"modal with no role", `<button>Pay</button><div style="position:fixed;inset:0;background:#0008"><p style="margin:200px 0"><button>Close</button></div>`, "", says(noFaults)},
		{"sticky header", `<header style="position:sticky;top:0;height:90px;background:#ccc">Shop</header><button>Pay</button>` + gap + `<script>scrollTo(0, 60)</script>`, "", says(noFaults)},
		{"floating label", `<div style="position:relative"><input aria-label=Name><span style="position:absolute;inset:0;background:#fff">Name</span></div>`, "", says(noFaults)},
		{"a twin that submits the same form", `<form style="position:relative"><button>Go</button><button style="position:absolute;left:0">Go</button></form>`, "", says(noFaults)},
		{"a handle that passes clicks to its row", `<div role=option tabindex=0>Row <button style="pointer-events:none">Drag</button></div>`, "", says(noFaults)},
		{"a bar over a scroller", `<div style="position:relative"><div style="height:90px;overflow:auto"><p style="margin:65px 0 200px"><button>Pay</button></div>
			<div style="position:absolute;inset:auto 0 0;height:30px"></div></div>`, "", says(noFaults)},
		{"a sound page is not scrolled", scrolls + gap + `<button>Pay</button>`, "", says(noFaults)},

		{"nameless", `<button class=close><svg width=9 height=9></svg></button><input name=q><button aria-label=Open></button>`, "",
			says("nameless, no text or aria-label: [e] button.close\n", "nameless, no label or aria-label: [e] input")},
		{"broken images", `<img alt=A src=/gone.png><img alt=B src=/text.png><img alt=C src="http://nowhere.test/c.png"><img alt=D src=/wide.svg width=9>`, "",
			says("img 'A': /gone.png answered 404", "/text.png answered 200 with what is not an image", "http://nowhere.test/c.png failed: ", "!'D'")},
		{"in a frame", `<iframe srcdoc='` + veil + veiled + `'></iframe>`, "", says("in a frame, covered by div.veil", "opacity: 0")},
	})
}

func TestInspectTellsAllAboutAnElement(t *testing.T) {
	// Both maps send the first line of their file to the seventh of its source.
	const mapped = `{"version":3,"sources":["%s"],"names":[],"mappings":"AAMA,kEAAA"}`
	files := map[string]string{
		"/built.css": "p { color: navy }\n/*# sourceMappingURL=built.css.map */", "/built.css.map": fmt.Sprintf(mapped, "src/theme.scss"),
		"/built.js": "function save() { return 'source' }\n//# sourceMappingURL=built.js.map", "/built.js.map": fmt.Sprintf(mapped, "src/Form.jsx"),
		"/src/look.css": "",
	}
	inspectAll(t, files, []inspection{
		{"all of it", "<style>body { margin: 0; font: 20px/1 serif }\nbutton { all: unset; display: block; width: 100px; margin: 4px; padding: 5px 10px; background: navy; color: #fff }</style><button class=go>Go</button>", "Go",
			says("[e] button 'Go' (button.go): 120×30 px at (4, 4), block, margin 4px, padding 5px 10px\nnothing covers it\n",
				"text: 20px 400 serif, #ffffff on #000080, contrast 16.0\n",
				"body { font: 20px/1 serif } page:3, inherited", "width: 100px; margin: 4px; padding: 5px 10px; background: navy; color: #fff } page:4", "no listeners")},
		{"specificity and shorthands", `<style>#a { margin: var(--gap) } p { margin-top: 9px; colr: red; /* top: 0 */ }</style><p id=a>A`, "css:p",
			says("#a { margin: var(--gap) }", "--gap is not set", "p { margin-top: 9px } page:3 loses to #a", "colr: red } page:3 is not valid", "!top: 0")},
		{"importance and inline styles", `<style>p { top: 1px !important; left: 1px }</style><p style="top: 2px; left: 2px">A`, "css:p",
			says("style attribute { top: 2px } loses to !important in p", "p { left: 1px } page:3 loses to style attribute")},
		{"layers", `<style>p { top: 1px; left: 1px !important } @layer base { #a { top: 2px; left: 2px !important } }</style><p id=a>A`, "css:p",
			says("#a { top: 2px } page:3, in @layer base, loses to p", "p { left: 1px !important } page:3 loses to !important in #a")},
		{"nesting", `<style>main { p { top: 1px } }</style><main><p>A</main>`, "css:p", says("main p { top: 1px }")},
		{"source map", `<link rel=stylesheet href=/built.css><p>A`, "css:p", says("p { color: navy } src/theme.scss:7")},
		{"Vite", `<p>A<script type=module>await fetch("/src/look.css"); const s = document.createElement("style"); s.dataset.viteDevId = "/home/ana/shop/src/look.css"
			s.textContent = "\np { top: 1px }"; document.head.append(s)</script>`, "css:p", says("p { top: 1px } src/look.css:2", "!/home")},
		{"rules by a script", `<style></style><p>A<script>document.styleSheets[0].insertRule("p { top: 1px }")</script>`, "css:p", says("p { top: 1px } added by a script")},
		{"hidden by an ancestor", `<style>.menu { display: none }</style>Shop<div class=menu><p>A</div>`, "css:p", says("not seen: its ancestor div.menu has display: none\n  .menu { display: none } page:3")},
		{"cut off", `Shop<div style="max-height:0;overflow:hidden"><p>A</div>`, "css:p", says("its ancestor div cuts it off", "max-height: 0; overflow: hidden")},
		{"hidden input", `Shop<input type=hidden value=token-7>`, "css:input", says("it is a hidden input", "!token-7")},
		{"password", `<input type=password value=hunter2>`, "css:input", says("px at", "!hunter2")},
		{"covered", `<button>Go</button><div style="position:fixed;inset:0;z-index:3"></div>`, "Go", says("covered by div, which is invisible", "z-index: 3")},
		{"in another site's frame", `<iframe src="CROSS/0/page"></iframe>`, "Go", says("color: #fff } 0/page:4")},
		{"listeners", `<script src=/built.js></script><form id=f><button>Go</button></form>` + "\n" +
			`<script>document.querySelector("button").addEventListener("click", save.bind(null)); f.onsubmit = function send() {}</script>`, "Go",
			says("listeners: click save() src/Form.jsx:7; submit on form#f send() page:4", "!source")},
		{"in a closed shadow root", `<div><template shadowrootmode=closed><style>button { top: 1px }</style><button onclick="void 0">Go</button></template></div>`, "Go",
			says("button { top: 1px } page:3", "listeners: click onclick() page:3")},
		{"React's handlers", `<script src=/built.js></script><div id=root><button>Go</button></div><script>
			for (const key in root) if (key.startsWith("on")) root.addEventListener(key.slice(2), function dispatch() {})
			Object.assign(document.querySelector("button"), {__reactProps$1: {onClick: save}, onclick: function noop() {}})</script>`, "Go",
			says("listeners: onClick save() src/Form.jsx:7", "!dispatch", "!noop")},
	})
}

func TestInspectLeavesThePageAsItWas(t *testing.T) {
	t.Parallel()
	site := serve(t, nil)
	var loads atomic.Int32
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		loads.Add(1)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, preamble+`<style>.veil { position: absolute; inset: 0 }</style><script>
			const events = new EventSource("/events"); events.onmessage = () => fetch("/slow?ms=1100").then(() => document.body.append("Loaded"))</script>
			<div style="margin:2000px 0;position:relative"><button>Pay</button><div class=veil></div></div>`)
	})
	site.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "retry: 60000\ndata: go\n\n")
		_ = http.NewResponseController(w).Flush()
		r.URL.RawQuery = "ms=1050"
		hold(r)
	})
	d := fresh(t, session.Options{})
	d.open(site.URL)
	d.do(`{"type":"wait","check":"text-contains:Loaded"}`)
	state := func() string {
		got, err := d.InWorld(t.Context(), `[scrollY, document.documentElement.outerHTML]`)
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	before := state()
	_, lastEffect := d.Effects(0)
	got := d.inspect("")
	has(t, got, "mostly waiting for the server: /slow", ".veil { position: absolute; inset: 0 } (index):3")
	lacks(t, got, "/events")
	has(t, d.inspect("Pay"), "covered by div.veil")
	effects, _ := d.Effects(lastEffect)
	same(t, "effects", effects, nil)
	same(t, "page", state(), before)
	same(t, "loads", loads.Load(), 1)
}

func TestInspectOnAPhoneInTheDark(t *testing.T) {
	t.Parallel()
	d := visit(t, `<meta name=viewport content="width=device-width"><meta name=color-scheme content="light dark">
		<body style="margin:0;color:#222"><header style="position:fixed;inset:0 0 auto">Shop</header><main><p class=route style="min-width:610px;margin-top:40px">A</main>`)
	d.do(`{"type":"emulate","options":{"device":"iPhone 12","colorScheme":"dark"}}`)
	got := d.inspect("")
	has(t, got, "scrolls sideways by 220 px at a width of 390 px: p.route", "#222222 on #121212")
	lacks(t, got, "also too wide")
	has(t, d.look().Notes, "the page overflows the 390 px width, to 610 px: p.route")
}

func TestInspectIsBoundedOnAHugePage(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&rows, `<p class=row%d style="color:#eee%03d;min-width:%dpx">Row <button></button><img src=data:,%d>`, i, i%1000, 2000+i, i)
	}
	got := visit(t, rows.String()).inspect("")
	has(t, got, "scrolls sideways", "hard to read", "broken image", " more")
	if len(got) > 4100 {
		t.Errorf("it takes %d bytes", len(got))
	}
}
