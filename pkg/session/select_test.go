package session_test

import (
	"fmt"
	"html"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// fruitBox is a combobox in a box that opens on mousedown, with an input of 1 px.
const fruitBox = `<label for=f>Fruit</label>
<div style="border:1px solid;width:200px" onmousedown="show(true); f.focus(); return false"><span id=v>Apple</span>
<input id=f role=combobox aria-controls=l aria-expanded=false readonly style="width:1px;padding:0;border:0"
  onkeydown="if (event.key == 'Escape' && !l.hidden) { event.preventDefault(); show(false) }"></div>
<div id=l role=listbox hidden style="position:absolute" onclick="log(v.textContent = event.target.textContent); show(false)">
<div role=option aria-selected=true>Apple</div><div role=option aria-disabled=true>Fig</div>
<div role=group aria-label=Red><div role=option>Plum</div></div><div role=group aria-label=Blue><div role=option onclick="log('blue')">Plum</div></div></div>
<script>function show(open) { l.hidden = !open; f.ariaExpanded = open }</script>`

func TestSelectFromPlainAria(t *testing.T) {
	t.Parallel()
	pick := func(text string) string { return fmt.Sprintf(`{"type":"select","target":"Fruit","text":%q}`, text) }
	tryInputs(t, map[string]inputCase{
		"a click opens it":       {html: fruitBox, actions: `{"type":"click","target":"Fruit"},{"type":"click","target":"Apple"}`, log: "Apple"},
		"it is open already":     {html: fruitBox, actions: `{"type":"click","target":"Fruit"},` + pick("plum (red)"), log: "Plum"},
		"twins need their group": {html: fruitBox, actions: pick("Plum"), stopped: `2 options match "Plum". Valid choices: "Plum (Red)", "Plum (Blue)"`},
		"by its group":           {html: fruitBox, actions: pick("Plum (Blue)"), log: "blue|Plum"},
		"by its index":           {html: fruitBox, actions: `{"type":"select","target":"Fruit","index":3}`, log: "blue|Plum"},
		"a disabled option":      {html: fruitBox, actions: pick("Fig"), stopped: `"Fig" is disabled`},
		"part of a caption":      {html: fruitBox, actions: pick("Plu"), stopped: `there is no option "Plu"`},
		"the chosen one":         {html: fruitBox, actions: pick("Apple"), note: "already chosen"},
		"a dialog stays open": {
			html:    `<dialog id=d onclose="log('closed')" style="height:300px">` + fruitBox + `</dialog><script>d.showModal()</script>`,
			actions: pick("Kiwi"), stopped: `"Apple"`,
		},
		"a button that sends a form":  {html: `<form onsubmit="log('sent'); return false"><button>Fruit</button></form>`, actions: pick("Kiwi"), stopped: "is no select"},
		"a button that opens nothing": {html: `<button onclick="log('pressed')">Fruit</button>`, actions: pick("Kiwi"), log: "pressed", stopped: "opened no list"},
		"an option with no caption": {
			html: `<select aria-label=Fruit onchange="log('[' + value + ']')"><option></option><option selected>Apple</select>`, actions: pick(""), log: "[]",
		},
	})
}

func TestAChooserMendsARenamedOption(t *testing.T) {
	t.Parallel()
	d := visit(t, fruitBox)
	chooser := &firstBatch{t: t, picks: []string{"CLICK|Fruit", "CLICK|Plum|Blue"}}
	task := run.Task{Plan: []action.Action{{Type: action.Select, Target: "Fruit", Text: new("Damson")}}}
	result, err := run.Do(t.Context(), d.Session, chooser, task, run.Options{})
	same(t, "status", fmt.Sprint(result.Status, err), "done_unverified<nil>")
	d.wantLog("blue", "Plum")
}

// people is a list that draws only the rows in view, and fetches none.
const people = `<div id=pane style="height:300px;overflow:auto"><div id=rows style="height:%dpx;position:relative"></div></div><script>
(pane.onscroll = () => rows.innerHTML = Array.from({length: 11}, (_, i) => Math.floor(pane.scrollTop / 30) + i).filter((n) => 30 * n < rows.clientHeight).map((n) =>
  "<div class=row style='position:absolute;top:" + 30 * n + "px'>Person " + n + " <button onclick='log(" + n + ")'>Edit</button></div>").join(""))()</script>`

func TestRowsThatAreNotDrawn(t *testing.T) {
	t.Parallel()
	d, show := pages(t, map[string]string{"short": fmt.Sprintf(people, 6000), "endless": fmt.Sprintf(people, 30_000_000)})
	const edit = `{"type":"click","target":"Edit","within":"Person %d"}`
	show(t, "short")
	d.do(edit+","+edit+","+edit, 199, 0, 120)
	d.wantLog("199", "0", "120")
	has(t, d.do(`{"type":"read","target":"Person 42"}`).Outputs, "Person 42 [e")

	before := d.look().Text()
	stopped := d.try(edit, 200).Stopped
	has(t, stopped, "nothing matches")
	lacks(t, stopped, "limit")
	same(t, "the rows after a search in vain", d.look().Text(), before)

	show(t, "endless")
	d.look()
	limit, err := d.Seek(t.Context(), time.Now().Add(300*time.Millisecond), func(*observe.Observation) bool { return false })
	has(t, fmt.Sprint(limit, err), "of scrolling<nil>")
	has(t, d.look().Text(), "Person 0 ")
	d.wantLog()
}

func TestDraggingAndUploadingByHand(t *testing.T) {
	t.Parallel()
	const card = `<div draggable=true ondragstart="log(textContent)" style="width:99px" %s>Card A</div>`
	const zone = `<div style="height:99px" ondragover="return false" ondrop="log('dropped'); return false">Finished</div>`
	const drag = `{"type":"drag","target":"Card A","to":"Finished"}`
	const upload = `{"type":"upload","target":"Attach","name":"a.txt","text":%q}`
	const asks = `const f = Object.assign(document.createElement('input'), {type: 'file'});
		f.oncancel = () => log('cancelled'); f.onchange = () => log(f.files[0].name, f.files[0].size); f.click()`
	tryInputs(t, map[string]inputCase{
		"far below":              {html: fmt.Sprintf(card, "") + `<div style="height:3000px"></div>` + zone, actions: drag, log: "Card A|dropped"},
		"in a frame":             {html: fmt.Sprintf(card, "") + `<div style="height:900px"></div><iframe srcdoc="` + html.EscapeString(`<script>log = top.log</script>`+zone) + `"></iframe>`, actions: drag, log: "Card A|dropped"},
		"a recycled card":        {html: fmt.Sprintf(card, `onpointerenter="textContent = 'Card B'"`) + zone, actions: drag, stopped: "nothing matches"},
		"an input made late":     {html: `<button onclick="setTimeout(() => {` + asks + `}, 100)">Attach</button>`, actions: fmt.Sprintf(upload, "hi"), log: "a.txt 2"},
		"an empty file":          {html: `<button onclick="` + asks + `">Attach</button>`, actions: fmt.Sprintf(upload, ""), log: "a.txt 0"},
		"not the input beside":   {html: `<button onclick="` + asks + `">Attach</button><input type=file onchange="log('beside')">`, actions: fmt.Sprintf(upload, "hi"), log: "a.txt 2"},
		"words that take none":   {html: `<p>Attach</p>`, actions: fmt.Sprintf(upload, "hi"), stopped: "takes no dropped one"},
		"a button that does not": {html: `<button onclick="log('pressed')">Attach</button>`, actions: fmt.Sprintf(upload, "hi"), log: "pressed", stopped: "it was clicked"},
	})
}
