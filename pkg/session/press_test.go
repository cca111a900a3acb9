package session_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAPressReachesWhatWasNamed(t *testing.T) {
	t.Parallel()
	const heard = `<script>addEventListener("click", (e) => log("click", e.target.id || e.target.localName))</script>`
	const name = `{"type":"type","target":"Name","text":"x"},`
	const save = `{"type":"click","target":"Save"}`
	const people = `<table><tr><td id=a>Ann<td><button onclick="log(a.textContent)" onpointerenter="%s">Delete</button>
		<tr><td id=b>Bob<td><button onclick="log(b.textContent)">Delete</button></table>`
	const deleteAnn = `{"type":"click","target":"Delete","within":"Ann"}`
	tryInputs(t, map[string]inputCase{
		"a blur moves it": {
			html: heard + `<input aria-label=Name onblur="tip.hidden = false"><p id=tip hidden style="height:90px">Too short</p>
				<p><button id=save>Save</button><p><button id=other>Discard</button>`,
			actions: name + save, log: "click save",
		},
		"a blur puts another in its place": {
			html:    heard + `<input aria-label=Name onchange="tip.remove()"><p id=tip><button>Help</button><p><button id=save>Save</button><p><button id=other>Discard</button>`,
			actions: name + save, log: "click save",
		},
		"a blur redraws it": {
			html:    heard + `<input aria-label=Name onchange="box.innerHTML = '<p>Noted</p>' + box.innerHTML"><div id=box><button id=save>Save</button></div>`,
			actions: name + save, log: "click save",
		},
		"a blur takes it out and puts it back": {
			html:    heard + `<input aria-label=Name onchange="document.body.append(box)"><p id=box><button id=save>Save</button>`,
			actions: name + save, log: "click save",
		},
		"a blur disables it": {
			html:    heard + `<input aria-label=Name onblur="save.disabled = true"><button id=save>Save</button>`,
			actions: name + save, stopped: "it is disabled",
		},
		"the press removes it": {
			html:    heard + `<div id=row><button onmousedown="log('press'); this.remove()">Save</button><button id=other>Discard</button></div>`,
			actions: save, log: "press", note: "a press and no click",
		},
		"it acts as the button comes up": {
			html:    `<input aria-label=Name><button onmouseup="log('up'); this.replaceWith(cloneNode(true))">Save</button>`,
			actions: name + save, log: "up",
		},
		"hovering shows a button at its middle": {
			html: heard + `<style>#row{cursor:pointer;position:relative;height:40px} #x{display:none;position:absolute;inset:0 40%} #row:hover #x{display:block}</style>
				<div id=row>Invoice 7<button id=x>Delete</button></div>`,
			actions: `{"type":"click","target":"Invoice 7"}`, log: "click row",
		},
		"hovering makes a plain box at its middle": {
			html: heard + `<div id=row role=option style="position:relative;height:40px" onpointerenter="
				insertAdjacentHTML('beforeend', '<span id=x onclick=0 style=&quot;position:absolute;inset:0 40%&quot;>Delete</span>')" aria-label="Invoice 7"></div>`,
			actions: `{"type":"click","target":"Invoice 7"}`, log: "click row",
		},
		"hovering covers all of it": {
			html: heard + `<style>#x{display:none;position:absolute;inset:0} #box:hover #x{display:block}</style>
				<div id=box style="position:relative"><button>Save</button><button id=x>Delete</button></div>`,
			actions: save, stopped: "button#x 'Delete'",
		},
		"its row is recycled and the name moves on": {
			html:    fmt.Sprintf(people, `a.textContent = 'Cy'; b.textContent = 'Ann'`),
			actions: deleteAnn, log: "Ann",
		},
		"its row is recycled and the name is gone": {
			html:    fmt.Sprintf(people, `a.textContent = 'Cy'`),
			actions: deleteAnn, stopped: "nothing matches",
		},
		"a later cell of its row is recycled": {
			html: `<table><tr><td>Seat one<td id=a>ann@x.com<td><button onclick="log(a.textContent)" onpointerenter="a.textContent = 'cy@x.com'">Delete</button>
				<tr><td>Seat two<td>bob@x.com<td><button>Delete</button></table>`,
			actions: `{"type":"click","target":"Delete","within":"ann@x.com"}`, stopped: "nothing matches",
		},
		"a blur recycles its row": {
			html:    `<input aria-label=Name onchange="a.textContent = 'Bob'; b.textContent = 'Ann'">` + fmt.Sprintf(people, ""),
			actions: name + deleteAnn, log: "Ann",
		},
		"a blur changes what it says": {
			html:    `<input aria-label=Name onchange="pay.textContent = 'Pay $500'"><button id=pay onclick="log('paid')">Pay $5</button>`,
			actions: name + `{"type":"click","target":"Pay $5"}`, stopped: "nothing matches",
		},
		"a blur changes a sum in its row": {
			html:    `<ul><li><input aria-label=Name onchange="sum.textContent = '12.00'"> <b id=sum>0.00</b> <span onclick="log('saved')">Save</span></ul>`,
			actions: name + save, log: "saved",
		},
		"a field that names its row is recycled": {
			html: `<table><tr><td><input id=a aria-label=Name value=Ann><td><button onpointerenter="a.value = 'Cy'" onclick="log(a.value)">Delete</button>
				<tr><td><input aria-label=Name value=Bob><td><button>Delete</button></table>`,
			actions: deleteAnn, stopped: "nothing matches",
		},
		"it says something else while it is hovered": {
			html:    `<button style="margin:40px" onmouseenter="textContent = 'Unfollow'" onmouseleave="textContent = 'Following'" onclick="log('left')">Following</button>`,
			actions: `{"type":"click","target":"Following"}`, log: "left",
		},
		"it says something else from then on": {
			html:    `<button style="margin:40px" onmouseenter="textContent = 'Delete all'" onclick="log('deleted')">Save</button>`,
			actions: save, stopped: "nothing matches",
		},
		"a clock runs in its row": {
			html: `<ul><li>Tea timer <span id=t></span> <button onclick="log('stop')">Stop</button></ul>
				<script>let n = 0; onpointermove = () => t.textContent = ++n; setInterval(onpointermove, 1)</script>`,
			actions: `{"type":"click","target":"Stop"}`, log: "stop",
		},
		"a cover fades out": {
			html: heard + `<button id=save>Save</button><div id=veil style="position:fixed;inset:0" onclick="
				event.stopPropagation(); let ticks = 0; setInterval(() => ++ticks > 1 && veil.remove(), 250)"><p style="margin:99px">Close</div>`,
			actions: `{"type":"click","target":"Close"},` + save, log: "click save",
		},
		"the tooltip of the last target covers it": {
			html: heard + `<style>#tip{display:none;position:absolute;top:100%;width:200px;height:90px} #box:hover #tip{display:block}</style>
				<div id=box style="position:relative;margin-top:50px"><button id=help>Help</button><div id=tip>Opens the manual</div></div><button id=save>Save</button>`,
			actions: `{"type":"click","target":"Help"},` + save, log: "click help|click save",
		},
		"the first of two clicks brings a cover": {
			html:    heard + `<button id=save onclick="veil.hidden = false">Save</button><div id=veil hidden style="position:fixed;inset:0"></div>`,
			actions: `{"type":"double_click","target":"Save"}`, log: "click save", note: "second click was withheld",
		},
		"its words are also part of an address": {
			html:    heard + `<p><b id=jo>jo.ann@x.com</b> and <b id=ann>ann@x.com</b>`,
			actions: `{"type":"click","target":"ann@x.com"}`, log: "click ann",
		},
		"only a longer address has a row": {
			html:    heard + `<table><tr><td>jo.ann@x.com<td><button>Delete</button></table>`,
			actions: `{"type":"click","target":"Delete","within":"ann@x.com"}`, stopped: "nothing matches",
		},
	})
}

// inputCase is actions on a page, with what the page must log, and words of why they stop and of a note, if they do.
type inputCase struct{ html, actions, log, stopped, note string }

func tryInputs(t *testing.T, cases map[string]inputCase) {
	html := map[string]string{}
	for title, c := range cases {
		html[title] = c.html
	}
	d, show := pages(t, html)
	for title, c := range cases {
		t.Run(title, func(t *testing.T) {
			d.t = t
			d.do(`{"type":"move","x":900,"y":600}`)
			show(t, title)
			result := d.try("%s", c.actions)
			same(t, "log", strings.Join(d.site.take(), "|"), c.log)
			if (result.Stopped == "") != (c.stopped == "") {
				t.Errorf("stopped: %q %v", result.Stopped, result.Failure)
			}
			has(t, fmt.Sprint(result.Stopped, result.Failure), c.stopped)
			has(t, result.Notes, c.note)
			if c.note == "" {
				lacks(t, result.Notes, "the field", "was cut", "no click", "withheld")
			}
			lacks(t, describe(d.look()), "expanded")
			same(t, "tabs", len(d.State().Tabs), 1)
		})
	}
}

// restless is a list that the page disturbs as the pointer arrives, as it presses, as a field
// loses the focus, and on a timer. It keeps every press and click, with the row as it stood.
const restless = `<style>li{height:30px} #veil{position:fixed;inset:0} .trap{position:absolute;margin-left:-40px;width:60px}</style>
<input id=field aria-label=Note><div id=gap></div><ul id=list></ul><div id=veil hidden></div><pre id=record hidden></pre>
<script>
let seed = SEED;
const random = (n) => (seed = seed * 48271 % 2147483647) % n;
const names = "ann@x.com jo.ann@x.com prod prod-backup 1/12 11/2 $10 €10".split(" ");
const shuffle = () => names.forEach((_, i) => { const j = random(i + 1); [names[i], names[j]] = [names[j], names[i]] });
const draw = () => list.innerHTML = names.map((name) => "<li><span>" + name + "</span> <button>Open</button> <button>Drop</button>").join("");
const upsets = [
  () => gap.style.height = 30 * random(4) + "px",
  () => { veil.hidden = false; setTimeout(() => veil.hidden = true, 15) },
  () => { shuffle(); draw() },
  () => { shuffle(); list.querySelectorAll("span").forEach((span, i) => span.textContent = names[i]) },
  () => list.append(list.children[random(names.length)]),
  () => { const trap = Object.assign(document.createElement("i"), {className: "trap", textContent: "Trap"});
    list.children[random(names.length)].children[1].after(trap); setTimeout(() => trap.remove(), 15) },
];
let left = 0, upset = 0;
const disturb = (odds, kinds) => () => { if (left > 0 && random(odds) == 0) { left--; upset++; upsets[random(kinds)]() } };
draw();
addEventListener("pointermove", disturb(2, upsets.length));
field.onblur = disturb(1, upsets.length);
addEventListener("mousedown", disturb(4, 2));
setInterval(disturb(8, upsets.length), 7);
addEventListener("next", () => { left = 2; record.textContent = ""; record.dataset.upsets = upset; if (random(2)) field.focus() });
for (const type of ["pointerdown", "mouseup", "click"]) addEventListener(type, (e) => {
  const row = e.target.closest("li");
  if (e.isTrusted) record.textContent += type + " " + (row ? e.target.textContent + " " + row.firstChild.textContent : e.target.localName) + ";";
}, true);
</script>`

func TestFiveHundredClicksOnARestlessPage(t *testing.T) {
	t.Parallel()
	const pageCount, clicks = 4, 125
	names := strings.Fields("ann@x.com jo.ann@x.com prod prod-backup 1/12 11/2 $10 €10")
	for seed := range uint64(pageCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := visit(t, strings.Replace(restless, "SEED", fmt.Sprint(seed+1), 1))
			inPage := func(expression string) (text string) {
				value, err := d.InWorld(t.Context(), "String("+expression+")")
				if err != nil || json.Unmarshal([]byte(value), &text) != nil {
					t.Fatal(value, err)
				}
				return text
			}
			random := rand.New(rand.NewPCG(seed, 15))
			landed := 0
			for range clicks {
				button, row := []string{"Open", "Drop"}[random.IntN(2)], names[random.IntN(len(names))]
				inPage(`dispatchEvent(new Event("next"))`)
				result := d.try(`{"type":"click","target":%q,"within":%q}`, button, row)
				record := inPage(`record.textContent`)
				for event := range strings.SplitSeq(strings.TrimSuffix(record, ";"), ";") {
					if _, on, _ := strings.Cut(event, " "); event != "" && on != button+" "+row {
						t.Errorf("%s in %s: the page got %s", button, row, record)
					}
				}
				got := strings.Count(record, "click ")
				isClaimed := result.Stopped == "" && !strings.Contains(fmt.Sprint(result.Notes), "no click")
				if got > 1 || (got == 1) != isClaimed {
					t.Errorf("%s in %s: the page got %s and the result is %q %v", button, row, record, result.Stopped, result.Notes)
				}
				landed += got
			}
			var upsets int
			_, _ = fmt.Sscan(inPage(`record.dataset.upsets`), &upsets)
			t.Logf("%d of %d clicks landed, amid %d upsets", landed, clicks, upsets)
			if landed < clicks*9/10 || upsets < clicks {
				t.Error("that is too few")
			}
		})
	}
}
