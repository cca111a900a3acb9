package session_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const codePage = `<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'">
<h1>Cart <b>3 items</b></h1><table><tr><td>Tea</table><div class=card><button style="width:100%">Buy</button></div><p hidden id=tip>Psst</p>
<script>const store = {count: 3}; function reset() { log("reset") } function fail() { null.x }</script>`

func TestEvaluateReturnsReadableValues(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": codePage})
	for _, c := range [][2]string{
		{`store.count + 1;`, `4`},
		{`{a: 1, b: "x"}`, `{"a":1,"b":"x"}`},
		{`const store = 5; store * 2`, `10`},
		{`const store = 6; store * 2 // declared again`, `12`},
		{"if (store.count) return 'some'\nreturn 'none'", `"some"`},
		{"const r = await fetch('/slow?ms=20')\nr.status", `200`},
		{`let n = 0; for (const i of [1, 2]) n += i; Promise.resolve(n)`, `3`},
		{`() => document.title.length`, `0`},
		{`async function () { return await 7 }`, `7`},
		{"// A function after a comment.\n(() => 8);", `8`},
		{`const el = document.querySelector("b"); return el.tagName`, `"B"`},
		{`var el = 1; el`, `1`},
		{`({length: 1, get() {}, *[Symbol.iterator]() { yield 4 }})`, `[4]`},
		{`reset`, `"[function reset]"`},
		{`"{{name}}"`, `"{{name}}"`},
		{`undefined`, `undefined`},
		{`let nothing;`, `undefined`},
		{`null`, `null`},
		{`[NaN, -Infinity, 10n, undefined, Symbol("s"), /a/g, new Date(0), new Error("no")]`, `["NaN","-Infinity","10n","[undefined]","Symbol(s)","/a/g","1970-01-01T00:00:00.000Z","Error: no"]`},
		{`({m: new Map([["k", new Set([1])]]), h: new Headers({a: "b"}), u: new Uint8Array(2)})`, `{"m":{"k":[1]},"h":{"a":"b"},"u":[0,0]}`},
		{`document.querySelectorAll("b")`, `["<b>3 items</b>"]`},
		{`[window, document, Promise.resolve()]`, `["[Window]","[HTMLDocument]","[Promise]"]`},
		{`const a = {n: 1}; a.self = a; [a, a]`, `[{"n":1,"self":"[circular]"},{"n":1,"self":"[circular]"}]`},
		{`({get broken() { throw new Error("no") }, get: 1})`, `{"broken":"[Error: no]","get":1}`},
		{`localStorage.theme = "dark"; localStorage`, `{"theme":"dark"}`},
		{`"\ud83d"`, "\"\ufffd\""},
	} {
		same(t, c[0], d.eval(c[0]), c[1])
	}
	d.wantLog()

	for code, sign := range map[string]string{
		`"x".repeat(5e7)`: "(50000000 characters)", `Array(3e6).fill(1)`: `"2999000 more"`,
		`Array(900).fill(Array(900).fill({a: "words"}))`: " more", `let o = {}; for (let i = 0; i < 1e5; i++) o = {o}; o`: "[too deep]",
	} {
		value := d.eval(code)
		has(t, value[max(len(value)-200, 0):], sign)
		if len(value) > 300_000 || !json.Valid([]byte(value)) {
			t.Errorf("%s gave %d bytes, or no JSON: %.80s", code, len(value), value)
		}
	}

	for _, c := range [][3]string{
		{"Buy", `el.tagName`, `"BUTTON"`}, {"css:.card", `e => e.className`, `"card"`}, {"3 items", `this.tagName`, `"B"`},
		{"table", `const n = el.rows.length; n`, `1`}, {"css:#tip", `const {id} = el; return id`, `"tip"`},
	} {
		same(t, c[1], d.returned(`{"type":"evaluate","target":%q,"text":%q}`, c[0], c[1]), c[2])
	}
	same(t, "what is left behind", d.eval(`"jevElement" in window`), "false")
	lacks(t, d.logged("error"), "pageerror")
}

func TestEvaluateThatFailsSaysWhyAndLeavesThePageWorking(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": codePage + `<button onclick="log('works')">Go</button>`})
	for code, want := range map[string]string{
		"log('once');\n\nstore.lines.length":                "threw TypeError: Cannot read properties of undefined (reading 'length'), at line 3",
		"log('once');\nawait 1;\nreturn missing":            "threw ReferenceError: missing is not defined, at line 3",
		"() => {\nlog('once'); throw new RangeError('no')}": "threw RangeError: no, at line 2",
		"log('once');\nfail()":                              "(reading 'x') (:5), at line 2",
		"log('once'); Promise.reject({code: 5})":            "threw Object code: 5",
		"log('once');\nthrow 'plain'":                       `threw "plain"`,
		"log('once'); Promise.reject(new Error('late'))":    "threw Error: late, at line 1",
		"log('once'); while (true) {}":                      "still running after 300ms, and was stopped",
		"log('once'); await 1; for (;;) {}":                 "still running after 300ms, and was stopped",
		"log('once'); new Promise(() => {})":                "had not settled after 300ms",
	} {
		ms := 10000
		if strings.Contains(want, "300ms") {
			ms = 300
		}
		result := d.try(`{"type":"evaluate","text":%q,"ms":%d},{"type":"click","target":"Buy"}`, code, ms)
		same(t, code, []any{result.Status, len(result.Executed)}, []any{run.Blocked, 0})
		has(t, result.Stopped, want)
		d.click("Go")
		d.wantLog("once", "works")
	}
	has(t, d.try(`{"type":"evaluate","text":"log('never');\nlet = = 1"}`).Stopped, "SyntaxError", "at line 2", "none of it ran")
	d.wantLog()

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if _, err := d.Act(ctx, action.Action{Type: action.Evaluate, Text: new("for (;;) {}")}); err == nil {
		t.Error("a cancelled evaluate did not fail")
	}
	same(t, "the page's state after all that", d.eval("store.count"), "3")

	has(t, d.do(`{"type":"evaluate","text":"confirm('Sure?')"}`).Page.Dialog, "Sure?")
	d.do(`{"type":"dialog","accept":false}`)
	has(t, d.do(`{"type":"evaluate","text":"fetch('/slow', {method: 'POST'}); 1"}`).Receipts, "POST /slow 200")
}

func TestStarredActionsGoByTheFrameThatTheyRunIn(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{
			"/": `<a href=/away>Away</a><a href=CROSS/other target=_blank>Popup</a><iframe src=CROSS/other></iframe>
				<iframe sandbox=allow-scripts src=/boxed></iframe><iframe src=/mine></iframe>`,
			"/other": `<button onclick="fetch('/slow?secret').then(r => log('got', r.status))">Theirs</button><iframe src=SAME/nested></iframe>`,
			"/boxed": `<button>Boxed</button>`, "/mine": `<button>Mine</button>`, "/nested": `<button>Nested</button>`,
		})
		home.Handle("/away", http.RedirectHandler(home.cross()+"/other", http.StatusFound))
		d := enter(t, b, home, session.Options{DevOrigins: ownOrigins})
		in := func(target string) *run.BatchResult {
			return d.try(`{"type":"evaluate","target":%q,"text":"log('ran', location.pathname)"}`, target)
		}
		has(t, in("Theirs").Stopped, "devOrigins", home.cross())
		has(t, in("Boxed").Stopped, "devOrigins")
		in("Mine")
		in("Nested")
		d.wantLog("ran /mine", "ran /nested")

		d.do(`{"type":"mock","url":"/slow","options":{"status":"418"}}`)
		d.do(`{"type":"mock","url":%q,"text":"<h1>Forged</h1>"}`, home.cross()+"/other")
		d.click("Theirs")
		d.wantLog("got 200")
		has(t, d.requests("secret"), "Refused", "devOrigins")
		lacks(t, d.requests("/other"), "Theirs")

		for _, link := range []string{"Popup", "Away"} {
			d.open(home.URL)
			d.click(link, "Theirs")
			d.wantLog("got 200")
			has(t, d.try(`{"type":"evaluate","text":"log('ran')"}`).Stopped, "devOrigins")
			has(t, d.try(`{"type":"mock","url":"/x"}`).Stopped, "devOrigins")
			has(t, d.requests("/other"), "GET /other 200", "Refused", "devOrigins")
			lacks(t, d.requests("/other"), "Theirs", "content-type")
			result := d.check("js:log('ran') || true")
			wantStatus(t, result, run.CheckFailed)
			has(t, result.Checks, "devOrigins")
			d.wantLog()
		}
	})
}

func TestJSChecksAndTheirLimits(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": codePage})
	wantStatus(t, d.check("js:store.count == 3", "js:() => Promise.resolve([])"), run.Verified)
	result := d.check("js:store.count - 3", "js:store.no.such", "js:Promise.resolve(false)")
	wantStatus(t, result, run.CheckFailed)
	has(t, result.Checks, "it is 0", "TypeError", "it is false")
	d.do(`{"type":"evaluate","text":"setTimeout(() => store.count = 9, 900)"},{"type":"wait","check":"js:store.count == 9"}`)

	// A placeholder in code is never filled, since code could send a secret anywhere.
	secrets := []run.Secret{{Name: "KEY", Value: "open-sesame-42", Allows: func(string) bool { return true }}}
	task := taskOf(t, `{"type":"evaluate","text":"log('{{KEY}}')"}`, `js:!log("{{KEY}}")`)
	_, result = d.pursue(nil, task, run.Options{Secrets: secrets})
	wantStatus(t, result, run.Verified)
	lacks(t, d.site.take(), "sesame")
}

func TestNoChooserIsOfferedOrAskedToMendATool(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{"/": codePage})
	d := enter(t, borrow(t, testkit.BrowserPath()), home, session.Options{})
	for _, step := range []string{`{"type":"evaluate","text":"1"}`, `{"type":"mock","url":"/x"}`, `{"type":"screenshot","target":"Nothing"}`} {
		chooser := &picker{}
		_, result := d.pursue(chooser, taskOf(t, step), run.Options{})
		wantStatus(t, result, run.Blocked)
		same(t, "questions", len(chooser.asked), 0)
	}
	chooser := &picker{}
	d.pursue(chooser, taskOf(t, ""), run.Options{})
	lacks(t, strings.ToLower(asJSON(t, chooser.asked[0].Options)), "evaluate", "mock", "emulate", "inspect", "requests", "login")
}
