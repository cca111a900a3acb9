package session_test

import (
	"fmt"
	"strings"
	"testing"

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

// toggled is a combobox that a click opens and closes, and whose list stays open.
func toggled(value, options string) string {
	return `<div id=f role=combobox aria-label=Fruit tabindex=0 aria-controls=l aria-expanded=false onclick="show(l.hidden)"
		onkeydown="event.key == 'Escape' && show(false)">` + value + `</div>
		<div id=l role=listbox hidden style="position:absolute" onclick="log(event.target.textContent)">` + options + `</div>
		<script>function show(open) { l.hidden = !open; f.ariaExpanded = open }</script>`
}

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
			html:    `<dialog id=d onclose="log('closed')" style="height:300px">` + toggled("Apple", `<div role=option>Apple</div>`) + `</dialog><script>d.showModal()</script>`,
			actions: pick("Kiwi"), stopped: `"Apple"`,
		},
		"part of its value": {
			html: toggled("Apple, red", `<div role=option aria-selected=true>Apple, red</div>`), actions: pick("Apple"), stopped: "there is no option",
		},
		"one of two that are selected": {
			html:    toggled("2 chosen", `<div role=option aria-selected=true>Apple</div><div role=option aria-selected=true>Fig</div>`),
			actions: pick("Fig"), note: "already chosen",
		},
		"a click takes it out": {
			html:    toggled("1 chosen", `<div role=option aria-selected=true onclick="ariaSelected = false">Fig</div>`),
			actions: pick("Fig"), log: "Fig", stopped: "the click took it out",
		},
		"it is named by its value": {
			html:    `<p onclick=0>Fruit:</p>` + strings.Replace(toggled("Any", `<div role=option>Fig</div>`), "aria-label=Fruit", "aria-label=Any", 1),
			actions: pick("Fig"), log: "Fig",
		},
		"a ticked box": {html: toggled("Any", `<label><input type=checkbox checked>Fig</label>`), actions: pick("Fig"), note: "already chosen"},
		"another field in its list": {
			html: toggled("Any", `<input aria-label=Note value=Ripe oninput="log(value)"><div role=option>Fig</div>`), actions: pick("Kiwi"), stopped: "there is no option",
		},
		"the option removes it": {
			html: `<div id=row>` + toggled("Any", `<div role=option onclick="row.remove()">Fig</div>`) + `</div><p>Rest`, actions: pick("Fig"), log: "Fig",
		},
		"the option opens a dialog with a list": {
			html: `<button aria-haspopup=menu onclick="l.hidden = !l.hidden">Fruit</button><div id=l role=menu hidden style="position:absolute">
				<button role=menuitem onclick="l.hidden = true; d.showModal(); log('asked')">Move</button></div>
				<dialog id=d onclose="log('closed')"><div role=listbox><div role=option>Basket</div></div></dialog>`,
			actions: pick("Move"), log: "asked",
		},
		"typing makes it forget its option": {
			html: `<input id=f aria-label=Fruit role=combobox aria-controls=l value=Fig onclick="show(true)" oninput="code = 0; show(true)">
				<div id=l role=listbox style="position:absolute" onclick="log(code = 7); show(false)"></div><script>
				function show(open) { f.ariaExpanded = open; l.innerHTML = open && "Fig".includes(f.value) ? "<div role=option>Fig</div>" : "" }</script>`,
			actions: pick("Kiwi"), log: "7", stopped: `Valid choices: "Fig"`,
		},
		"a select with no options":    {html: `<select aria-label=Fruit></select>`, actions: pick("Fig"), stopped: "no such option"},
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
	task := taskOf(t, `{"type":"select","target":"Fruit","text":"Damson"}`)
	result, err := run.Do(t.Context(), d.Session, chooser, task, run.Options{})
	same(t, "status", fmt.Sprint(result.Status, err), "done_unverified<nil>")
	d.wantLog("blue", "Plum")
}
