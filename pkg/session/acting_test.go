package session_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// refuse does an action that must fail with want, and returns the error.
func (d *driver) refuse(want error, a action.Action) error {
	d.t.Helper()
	_, err := d.Act(d.t.Context(), a)
	if !errors.Is(err, want) {
		d.t.Fatalf("%s %s: got %v, want %v", a.Type, a.Target, err, want)
	}
	return err
}

func clickOn(id string) action.Action { return action.Action{Type: action.Click, Target: id} }

func TestP05Covers(t *testing.T) {
	t.Parallel()
	const page = `<button onclick="log('buy')">Buy</button><button onclick="veil.hidden = false">Ask</button>
<div id=veil %s style="position:fixed;inset:0;background:#0005;%s" onclick="log('veil')">
<p style="margin:200px">We use cookies <button onclick="event.stopPropagation(); veil.remove()">Accept</button></div>`
	t.Run("from the start", func(t *testing.T) {
		d := visit(t, fmt.Sprintf(page, "", ""))
		has(t, d.control(`"Buy"`).CoveredBy, "We use cookies")
		has(t, d.try(`{"type":"click","target":"Buy"}`).Stopped, "covered by", "We use cookies")
		d.click("Accept", "Buy")
		d.wantLog("buy")
	})
	t.Run("after the observation", func(t *testing.T) {
		d := visit(t, fmt.Sprintf(page, "hidden", ""))
		buy := d.control(`"Buy"`)
		d.act(clickOn(d.control(`"Ask"`).ID))
		has(t, d.refuse(action.ErrRefused, clickOn(buy.ID)), "We use cookies")
		d.wantLog()
	})
	t.Run("lets the pointer through", func(t *testing.T) {
		d := visit(t, fmt.Sprintf(page, "", "pointer-events:none"))
		d.click("Buy")
		d.wantLog("buy")
	})
	t.Run("arrives with the pointer", func(t *testing.T) {
		d := visit(t, fmt.Sprintf(page, "hidden", "")+`<script>onpointermove = () => { veil.hidden = false };
addEventListener("pointerdown", () => log("seen"), true)</script>`)
		has(t, d.try(`{"type":"click","target":"Buy"}`).Stopped, "covered by")
		d.wantLog()
	})
	t.Run("a modal covers what is out of view too", func(t *testing.T) {
		d := visit(t, `<button style="margin-top:3000px">Far</button><dialog id=box aria-label=Terms><button>OK</button></dialog><script>box.showModal()</script>`)
		d.wantControls(`button "Far" (covered by dialog#box 'Terms')`, `button "OK"`)
	})
	t.Run("a sticky bar is scrolled away from", func(t *testing.T) {
		d := visit(t, `<div style="height:680px"></div><button onclick="log('under')">Under</button><div style="height:2000px"></div>
<div style="position:fixed;bottom:0;left:0;right:0;height:90px;background:#ccc">Sale</div>`)
		d.wantControls(`button "Under"`)
		d.click("Under")
		d.wantLog("under")
	})
}

func TestP06PointsThatHit(t *testing.T) {
	t.Parallel()
	d := visit(t, `<body onclick="log(event.target.id || event.target.localName)" style="margin:0">
<p style="width:20ch;font:16px/3 monospace">aaaaaaaaaaaaaa <a id=split href=# onclick="return false">two words</a> b</p>
<button id=edge style="position:absolute;top:710px;height:60px">Edge</button>`)
	d.click("two words", "Edge")
	d.wantLog("split", "edge")
}

func TestP07IdsNeverMove(t *testing.T) {
	t.Parallel()
	const page = `<ul id=list></ul><a href=/>Again</a>
<button onclick="list.prepend(row('Zeta'))">Insert</button>
<button onclick="list.children[1].remove()">Remove</button>
<button onclick="list.children[1].firstChild.textContent = 'Omega '">Reuse</button>
<script>function row(name) { const li = document.createElement("li");
  li.innerHTML = "<span>" + name + " </span><button onclick='log(previousSibling.textContent.trim())'>Delete</button>"; return li }
list.append(...["Alpha", "Beta", "Gamma"].map(row))</script>`
	d := visit(t, page)
	for _, change := range []string{"Insert", "Remove", "Reuse", "Again"} {
		for _, lookAgain := range []bool{true, false} {
			d.open(d.site.URL)
			beta := d.control("row: Beta")
			if d.act(clickOn(d.control(change).ID)); lookAgain {
				d.look()
			}
			if change == "Insert" {
				d.act(clickOn(beta.ID))
				d.wantLog("Beta")
			} else {
				_ = d.refuse(action.ErrStale, clickOn(beta.ID))
				d.wantLog()
			}
		}
	}
}

func TestP08TypingReplaces(t *testing.T) {
	t.Parallel()
	d := visit(t, `<form onsubmit="log(full.value, empty.value, tracked, model); return false">
<input id=full aria-label=Full value=old><input id=empty aria-label=Empty><input id=react aria-label=Tracked>
<div id=editor contenteditable aria-label=Editor>draft</div><input aria-label=Short maxlength=3><button>Send</button></form>
<script>
let tracked = "", assigned = "", model = "draft";
const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
Object.defineProperty(react, "value", { get: native.get, set(v) { native.set.call(this, assigned = v) } });
react.oninput = () => { if (react.value !== assigned) tracked = react.value };
editor.onbeforeinput = (e) => { e.preventDefault();
  model = (getSelection().isCollapsed ? model : "") + (e.data ?? ""); editor.textContent = model; getSelection().collapse(editor, 1) };
</script>`)
	result := d.do(`{"type":"type","target":"Full","text":"one"},{"type":"type","target":"Empty","text":"two"},
		{"type":"type","target":"Tracked","text":"three"},{"type":"type","target":"Editor","text":"four"},{"type":"click","target":"Send"}`)
	d.wantLog("one two three four")
	same(t, "notes", result.Notes, nil)
	has(t, d.do(`{"type":"type","target":"Short","text":"abcde"}`).Notes, "cut", `"abc"`)
	d.do(`{"type":"type","target":"Full","text":""},{"type":"type","target":"Empty","text":"a\tb","submit":true}`)
	d.wantLog(" a\tb three four")
}

func TestP09AnyScript(t *testing.T) {
	t.Parallel()
	d := visit(t, `<textarea id=f aria-label=Text onkeydown="keys.push(event.key)"></textarea>
<button onclick="log(f.value); log(keys.join('')); keys = []">Show</button><script>keys = []</script>`)
	const text = "Aą č!日本語 👩‍💻 שלום z"
	d.do(`{"type":"type","target":"Text","text":"%s"},{"type":"click","target":"Show"}`, text)
	d.wantLog(text, text)
	long := strings.Repeat("line of text\n", 300)
	d.do(`{"type":"type","target":"Text","text":%q},{"type":"click","target":"Show"}`, long)
	same(t, "long text", d.site.take()[0], long)
}

func TestP10DatesAndTimes(t *testing.T) {
	t.Parallel()
	site := serve(t, map[string]string{"/": `<body oninput="log('input')" onchange="log(event.target.value)">
<input type=date aria-label=Day><input type=time aria-label=Hour><input type=month aria-label=Month><input type=datetime-local aria-label=Both>`})
	for _, locale := range []string{"en-US", "de-DE"} {
		d := start(t, session.Options{Browser: session.BrowserOptions{Args: []string{"--lang=" + locale}}})
		d.site = site
		d.open(site.URL)
		d.wantControls(`textbox "Day" (format YYYY-MM-DD)`, `textbox "Hour" (format HH:MM)`, `textbox "Month" (format YYYY-MM)`,
			`textbox "Both" (format YYYY-MM-DDTHH:MM)`)
		for _, entry := range [][2]string{{"Day", "2031-04-05"}, {"Hour", "17:30"}, {"Month", "2031-04"}, {"Both", "2031-04-05T17:30"}} {
			d.do(`{"type":"type","target":%q,"text":%q}`, entry[0], entry[1])
			d.wantLog("input", entry[1])
		}
		has(t, d.try(`{"type":"type","target":"Day","text":"2031-02-30"}`).Stopped, "YYYY-MM-DD")
		same(t, "the value", d.control(`"Day"`).Value, "2031-04-05")
		d.wantLog()
	}
}

func TestP11Selects(t *testing.T) {
	t.Parallel()
	d := visit(t, `<select aria-label=City oninput="log('input')" onchange="log(value)" onclick="log('click')">
<option value=1>Lima<option value=2>Quito<option value=3 disabled>Cusco
<optgroup label=France><option value=4>Paris</optgroup><optgroup label=Texas><option value=5>Paris</optgroup></select>`)
	const pick = `{"type":"select","target":"City","text":%q}`
	d.do(pick, "Quito")
	d.do(pick, "Paris (Texas)")
	has(t, d.try(pick, "Paris").Stopped, "Paris (France)", "Paris (Texas)")
	has(t, d.try(pick, "Cusco").Stopped, "disabled")
	has(t, d.try(pick, "Oslo").Stopped, `"Lima"`, `"Quito"`)
	d.wantLog("input", "2", "input", "5")
}

func TestP12InnerPanes(t *testing.T) {
	t.Parallel()
	d := visit(t, `<body style="margin:0;height:100vh;overflow:hidden;display:flex">
<nav aria-label=Sidebar style="width:200px;overflow:auto"><div style="height:3000px"></div><button onclick="log('side')">Side end</button></nav>
<main style="flex:1;overflow:auto"><div style="height:3000px"></div><button onclick="log('main')">Main end</button></main>`)
	panes := func() (lines []string) {
		for _, p := range d.look().Panes {
			lines = append(lines, fmt.Sprint(p.Name, " up:", p.Up, " down:", p.Down))
		}
		return lines
	}
	same(t, "panes", panes(), []string{"main up:false down:true", "Sidebar up:false down:true"})
	d.do(`{"type":"scroll","target":"Sidebar","deltaY":500}`)
	same(t, "panes", panes(), []string{"main up:false down:true", "Sidebar up:true down:true"})
	d.click("Side end", "Main end")
	d.wantLog("side", "main")
	same(t, "panes", panes(), []string{"main up:true down:false", "Sidebar up:true down:false"})
	has(t, d.do(`{"type":"scroll","deltaY":500}`).Notes, "nothing scrolled")
}

func TestScrollingFeedsLazyAndVirtualLists(t *testing.T) {
	t.Parallel()
	d := visit(t, `<div id=pane aria-label=People style="height:300px;overflow:auto"><div id=rows style="height:30000px;position:relative"></div></div>
<div id=feed style="padding-top:1000px"></div><p id=end>…</p>
<script>
const cells = Array.from({length: 11}, () => rows.appendChild(document.createElement("div")));
(pane.onscroll = () => cells.forEach((cell, i) => { const n = Math.floor(pane.scrollTop / 30) + i;
  cell.style.cssText = "position:absolute;top:" + 30 * n + "px"; cell.innerHTML = "<button onclick='log(textContent)'>Person " + n + "</button>" }))();
new IntersectionObserver(async ([e]) => { if (!e.isIntersecting) return;
  await fetch("/slow?ms=200"); feed.innerHTML = "<button onclick='log(textContent)'>Late post</button>" }).observe(end);
</script>`)
	d.do(`{"type":"scroll","target":"People","deltaY":15000},{"type":"click","target":"Person 503"},{"type":"scroll","deltaY":2000}`)
	has(t, describe(d.look()), "Late post")
	d.wantLog("Person 503")
}

func TestP17BrokenText(t *testing.T) {
	t.Parallel()
	d := visit(t, `<button id=b onclick="log('hit')"></button><input id=f aria-label=Field><div id=more></div>
<script>document.title = b.textContent = f.value = "half \ud83d here"; console.error("half \ud83d here");
for (const cap of [60, 80, 120, 400]) more.appendChild(document.createElement("button")).textContent = "x".repeat(cap - 1) + "😀😀";
</script>`)
	o := d.look()
	const mended = "half \ufffd here"
	same(t, "title, caption and value", []string{o.Title, o.Controls[0].Name, o.Controls[1].Value}, []string{mended, mended, mended})
	entries, _ := d.Logs(0)
	has(t, entries, mended)
	for _, c := range o.Controls[2:] {
		if text := c.Name + c.Describe(); !utf8.ValidString(text) || strings.ContainsRune(text, utf8.RuneError) {
			t.Errorf("cut inside a character: %q", text)
		}
	}
	d.click(mended)
	d.wantLog("hit")
}

func TestP18EverythingOnALongPageIsReached(t *testing.T) {
	d := visit(t, `<select id=s aria-label=Code onchange="log(value)"></select><button onclick="log('continue')">Continue</button><table id=rows></table>
<script>s.innerHTML = Array.from({length: 1000}, (_, i) => "<option>Code " + i).join("");
rows.innerHTML = Array.from({length: 5000}, (_, i) => "<tr><td>Order " + i + "<td><a href='/o/" + (i == 7 ? "x".repeat(1e5) : i) + "' onclick='log(pathname); return false'>Open</a>").join("")</script>`)
	result := d.do(`{"type":"select","target":"Code","text":"Code 999"},{"type":"click","target":"Continue"},{"type":"click","target":"Open","within":"Order 4999"}`)
	d.wantLog("Code 999", "continue", "/o/4999")
	if page := result.Page; page.Targets+page.Offscreen != 5002 || len(page.Text) > 6000 {
		t.Errorf("%d controls in view, %d out of it, and %d bytes of text", page.Targets, page.Offscreen, len(page.Text))
	}
}

// A large page is not read again until it changes, in whatever way.
func TestALargePageIsReadAgainWhenItChanges(t *testing.T) {
	site := serve(t, map[string]string{"/": `<input id=f aria-label=Field><p id=note>Before</p><p id=extra>Extra</p><style id=sheet></style><div id=filler></div>
<script>filler.innerHTML = "<p><a href=/x>link</a></p>".repeat(3000);
const changes = [() => note.textContent = "After", () => f.value = "set", () => sheet.sheet.insertRule("#extra{display:none}")];
new EventSource("/changes").onmessage = () => { changes.shift()(); navigator.sendBeacon("/changed") }</script>`})
	change, changed := make(chan bool), make(chan bool)
	site.HandleFunc("/changes", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for range change {
			_, _ = io.WriteString(w, "data: go\n\n")
			_ = http.NewResponseController(w).Flush()
		}
	})
	site.HandleFunc("/changed", func(http.ResponseWriter, *http.Request) { changed <- true })
	defer close(change)
	d := fresh(t, session.Options{})
	d.open(site.URL)
	if first, second := d.look(), d.look(); &first.Controls[0] != &second.Controls[0] {
		t.Error("the unchanged page was read again")
	}
	for _, want := range []string{"After\nExtra\nlink|", "After\nExtra\nlink|set", "After\nlink\nlink|set"} {
		change <- true
		<-changed
		o := d.look()
		same(t, "page", strings.Join(strings.Split(o.Text(), "\n")[:3], "\n")+"|"+o.Controls[0].Value, want)
	}
}

func TestKeysCoordinatesAndButtons(t *testing.T) {
	t.Parallel()
	d := visit(t, `<input id=f aria-label=Field value=abc style="position:absolute;left:0;top:0" onchange="log(value)">
<div style="position:absolute;left:300px;top:300px;width:99px;height:99px" onmousedown="log(event.button, event.shiftKey)" oncontextmenu="return false"></div>
<div style="height:3000px"></div><script>onscrollend = () => log("scrolled", scrollY)</script>`)
	same(t, "panes", d.look().Panes, []observe.Pane{{Down: true}})
	d.do(`{"type":"click","x":100,"y":10},{"type":"keypress","keys":["CTRL","a"]},{"type":"type","text":"Xy"},{"type":"keypress","keys":["Backspace"]},
		{"type":"keypress","keys":["Tab"]},{"type":"click","x":350,"y":350,"button":"right"},{"type":"click","x":350,"y":350,"keys":["Shift"]},
		{"type":"scroll","x":600,"y":600,"deltaY":400}`)
	d.wantLog("X", "2 false", "0 true", "scrolled 400")
	has(t, d.try(`{"type":"click","x":5000,"y":10}`).Stopped, "outside")
}

func TestHistory(t *testing.T) {
	t.Parallel()
	d := visit(t, `<title>One</title><a href=/two>Next</a><script>log("one")</script>`, "/two", `<title>Two</title><a href=#part>Part</a><script>log("two")</script>`)
	var seen []string
	for _, step := range []string{`"click","target":"Next"`, `"click","target":"Part"`, `"back"`, `"back"`, `"forward"`, `"reload"`} {
		page := d.do(`{"type":%s}`, step).Page
		seen = append(seen, page.Title+" "+strings.TrimPrefix(page.URL, d.site.URL))
	}
	same(t, "pages", seen, []string{"Two /two", "Two /two#part", "Two /two", "One /", "Two /two", "Two /two"})
	d.wantLog("one", "two", "one", "two", "two")
}

func TestNativeDrag(t *testing.T) {
	t.Parallel()
	d := visit(t, `<div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card 7')" style="width:99px">Write docs</div>
<div style="margin:200px;height:99px" ondragover="return false" ondrop="log(event.dataTransfer.getData('text/plain')); return false">Finished</div>`)
	d.do(`{"type":"drag","target":"Write docs","to":"Finished"}`)
	d.wantLog("card 7")
}

func TestUploads(t *testing.T) {
	t.Parallel()
	d := visit(t, `<script>async function got(where, [f]) { log(where, f.name, f.type, await f.text()) }</script>
<label>Photo <input type=file onchange="got('plain', files)"></label>
<p><button onclick="nextSibling.click()">Attach</button><input type=file hidden onchange="got('hidden', files)"></p>
<div><div ondragover="return false" ondrop="got('zone', event.dataTransfer.files); return false">Drop files here</div></div>`)
	for _, target := range []string{"Photo", "Attach", "Drop files here"} {
		d.do(`{"type":"upload","target":%q,"name":"é.html","text":"hé"}`, target)
	}
	d.wantLog("plain é.html text/html hé", "hidden é.html text/html hé", "zone é.html text/html hé")
	has(t, d.click("Attach").Notes, "use an upload action")
}

func TestViewportNamesWhatOverflows(t *testing.T) {
	t.Parallel()
	d := visit(t, `<main><p>Fits</p><table id=prices style="width:600px"><tr><td>Prices</table></main><script>onresize = () => log(innerWidth)</script>`)
	same(t, "notes", d.look().Notes, nil)
	has(t, d.do(`{"type":"viewport","width":375,"height":667}`).Notes, "375", "table#prices")
	d.wantLog("375")
}

func TestAriaSliderTakesAValue(t *testing.T) {
	t.Parallel()
	d := visit(t, `<div role=slider tabindex=0 aria-label=Volume aria-valuenow=2 aria-valuemax=9 style="height:9px"
onkeydown="this.ariaValueNow -= {ArrowUp: -1, ArrowDown: 1}[event.key]; log(this.ariaValueNow)"></div>`)
	d.do(`{"type":"type","target":"Volume","text":"5"},{"type":"type","target":"Volume","text":"4"}`)
	d.wantLog("3", "4", "5", "4")
}

func TestEveryActionOfTheTableHasItsCode(t *testing.T) {
	for _, row := range catalog.Actions {
		same(t, row.Type+" has code", session.Performs(row.Type), row.Type != "read")
	}
}

func TestClosingTheLastTabLeavesABlankOne(t *testing.T) {
	t.Parallel()
	d := visit(t, `<script>log(document.cookie); document.cookie = "k=1"</script>`)
	has(t, d.do(`{"type":"tab","options":{"close":"true"}}`).Notes, "last tab")
	same(t, "tabs", d.State().Tabs, []session.TabInfo{{Title: d.State().Title, URL: "about:blank"}})
	d.site.take()
	d.open(d.site.URL)
	d.wantLog("k=1")
}
