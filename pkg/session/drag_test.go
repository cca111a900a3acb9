package session_test

import (
	"fmt"
	"html"
	"testing"
)

func TestDraggingAndUploadingByHand(t *testing.T) {
	t.Parallel()
	const card = `<div draggable=true ondragstart="log(textContent)" style="width:99px" %s>Card A</div>`
	const zone = `<div style="height:99px" ondragover="return false" ondrop="log('dropped'); return false">Finished</div>`
	const drag = `{"type":"drag","target":"Card A","to":"Finished"}`
	const upload = `{"type":"upload","target":"Attach","name":"a.txt","text":%q}`
	const asks = `const f = Object.assign(document.createElement('input'), {type: 'file'});
		f.oncancel = () => log('cancelled'); f.onchange = () => log(f.files[0].name, f.files[0].size); f.click()`
	tryInputs(t, map[string]inputCase{
		"far below":          {html: fmt.Sprintf(card, "") + `<div style="height:3000px"></div>` + zone, actions: drag, log: "Card A|dropped"},
		"in a frame":         {html: fmt.Sprintf(card, "") + `<div style="height:900px"></div><iframe srcdoc="` + html.EscapeString(`<script>log = top.log</script>`+zone) + `"></iframe>`, actions: drag, log: "Card A|dropped"},
		"a recycled card":    {html: fmt.Sprintf(card, `onpointerenter="textContent = 'Card B'"`) + zone, actions: drag, stopped: "nothing matches"},
		"an input made late": {html: `<button onclick="setTimeout(() => {` + asks + `}, 100)">Attach</button>`, actions: fmt.Sprintf(upload, "hi"), log: "a.txt 2"},
		"an empty file":      {html: `<button onclick="` + asks + `">Attach</button>`, actions: fmt.Sprintf(upload, ""), log: "a.txt 0"},
		"hovering shows a button on it": {
			html: `<style>#c{position:relative;width:300px} #x{display:none;position:absolute;inset:0 40%} #c:hover #x{display:block}</style>
				<div id=c draggable=true>Card A<button id=x onclick="log('deleted')">Delete</button></div>` + zone,
			actions: drag, log: "dropped",
		},
		"the rows move up as it leaves": {
			html: `<ul ondragover="return false" ondrop="log(event.target.textContent); return false" style="line-height:30px">
				<li draggable=true ondragstart="setTimeout(() => hidden = true)">Card A<li>Finished<li>Trash<li>Work</ul>`,
			actions: drag, log: "Finished",
		},
		"not another field's input": {
			html:    `<label>Photo <input type=file onchange="log('photo')"></label><button onclick="` + asks + `">Attach</button>`,
			actions: fmt.Sprintf(upload, "hi"), log: "a.txt 2",
		},
		"a button that sends its input": {
			html:    `<input type=file onchange="log('chosen')"><button onclick="log('sent')">Attach</button>`,
			actions: fmt.Sprintf(upload, "hi"), log: "chosen",
		},
		"a page that swallows all drops": {
			html:    `<script>ondragover = ondrop = (e) => e.preventDefault()</script><p>Attach</p>`,
			actions: fmt.Sprintf(upload, "hi"), note: "it is no drop zone",
		},
		"words that take none":   {html: `<p>Attach</p>`, actions: fmt.Sprintf(upload, "hi"), stopped: "takes no dropped one"},
		"a button that does not": {html: `<script>ondragover = (e) => e.preventDefault()</script><label>Photo <input type=file onchange="log('photo')"></label><button onclick="log('pressed')">Attach</button>`, actions: fmt.Sprintf(upload, "hi"), log: "pressed", stopped: "it was clicked"},
	})
}
