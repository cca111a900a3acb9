package session_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

var ids = regexp.MustCompile(`\be\d+\b`)

// unnumbered writes every id as "e".
func unnumbered(text string) string { return ids.ReplaceAllString(text, "e") }

// pages serves several pages to one session, which is quicker than a session for each.
func pages(t *testing.T, html map[string]string) (d *driver, show func(t *testing.T, name string)) {
	paths := map[string]string{}
	for name, page := range html {
		paths["/"+strings.ReplaceAll(name, " ", "-")] = page
	}
	d = fresh(t, session.Options{})
	d.site = serve(t, paths)
	return d, func(t *testing.T, name string) {
		d.t = t
		d.open(d.site.URL + "/" + strings.ReplaceAll(name, " ", "-"))
	}
}

const pixel = `src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==" width=16 height=16`

func TestOutline(t *testing.T) {
	t.Parallel()
	cases := map[string][2]string{
		"a grid whose rows were moved": {
			`<div role=grid><div role=rowgroup style="position:relative;height:60px">
			<div role=row aria-rowindex=2 style="position:absolute;top:30px"><div role=gridcell>Second</div></div>
			<div role=row aria-rowindex=1 style="position:absolute;top:0"><div role=gridcell>First</div></div></div></div>`,
			"| First |\n| Second |",
		},
		"one line of flex boxes": {
			`<div style="display:flex;gap:4px"><div><a href=/1>Basket is empty</a></div><div>opened</div><time>today</time><div>by <a href=/dev>dev</a></div></div>
			<div style="display:flex;flex-direction:column"><div>Above</div><div>Below</div></div>
			<div style="margin-top:2000px"><div style="float:left">Far</div><div style="float:right">apart</div></div>`,
			"[e Basket is empty] opened today by [e dev]\nAbove\nBelow\nFar apart",
		},
		"form": {
			`<h1>Add order</h1><p><label for=a>Customer:</label> <input id=a required></p><div><label for=b>Deliver on</label></div><input id=b value=Monday placeholder=Day>
			<p><label><input type=checkbox checked> Gift</label> <input aria-label=Code placeholder="Ask us"> <input type=password aria-label=PIN value=1234>
			<p><label>Size <select><option>S<option selected>M</select></label>
			<p><button aria-label=Close><svg width=9 height=9></svg></button><button disabled>Save</button> or <a href=/x>cancel</a>.`,
			`# Add order
[e textbox "Customer", required]
[e textbox "Deliver on": Monday]
[e checkbox "Gift", checked] [e textbox "Code", placeholder "Ask us"] [e textbox "PIN", password]
[e select "Size": M, options "S" "M"]
[e Close] [e Save, disabled] or [e cancel].`,
		},
		"table": {
			`<table><tr><th>Product<th>Quantity<th>In stock<th>
			<tr><td rowspan=2>Lamp | tall<td><input type=number value=1><td><img alt=False ` + pixel + `><td><a href=/r>Remove</a>
			<tr><td colspan=2>sold<br>out<td>none</table>`,
			`| Product | Quantity | In stock | |
| Lamp \| tall | [e spinbutton: 1] | (image: False) | [e Remove] |
| | sold; out | | none |`,
		},
		"grid with a pinned column": {
			`<div role=grid style="display:flex"><div><div role=row aria-rowindex=1><div role=gridcell>Lima</div></div><div role=row aria-rowindex=2><div role=gridcell>Quito</div></div></div>
			<div><div role=row aria-rowindex=1><div role=gridcell>12</div></div><div role=row aria-rowindex=2><div role=gridcell>30</div></div></div></div>`,
			"| Lima | 12 |\n| Quito | 30 |",
		},
		"code and editors": {
			"<pre>if a:\n    <b>b</b>()</pre><textarea aria-label=Note>one\n  two</textarea>" +
				`<div contenteditable aria-label=Body><p>first</p><p><br></p><p>` + strings.Repeat("long ", 80) + `end</p></div>`,
			"```\nif a:\n    b()\n```\n[e textbox \"Note\":\none\n  two]\n[e textbox \"Body\":\nfirst\n\n" + strings.Repeat("long ", 80) + "end]",
		},
		"lists and rows that take clicks": {
			`<ul><li>One<ul><li>Inner</ul><li>Two</ul><table><tr style="cursor:pointer"><td>Quito<td><button>Edit</button></table>`,
			"- One\n  - Inner\n- Two\n| [e] Quito | [e Edit] |",
		},
		"frames and shadow roots": {
			`<p>Before <button>A</button></p><iframe title=Pay src="CROSS/inner"></iframe>
			<div><template shadowrootmode=open>In <button>shade</button> <slot></slot></template>slotted</div><p>After <button>Z</button>`,
			"Before [e A]\n(frame: Pay)\n[e textbox \"Card\"] then [e Pay]\nIn [e shade] slotted\nAfter [e Z]",
		},
		"inner": {`<label>Card <input></label> then <button>Pay</button>`, `[e textbox "Card"] then [e Pay]`},
		"dialog and alert": {
			`<p>Saved <span role=alert>Too late</span></p><dialog open aria-label=Leave style="margin-top:99px"><p>Really?</p><button>Yes</button></dialog>`,
			"Saved\nalert: Too late\ndialog e \"Leave\":\n  Really?\n  [e Yes]",
		},
		"shapes": {
			`<style>body{margin:0}.color{width:20px;height:20px;cursor:pointer}</style>
			<div class=color style="background:#e11"></div><div class=color style="background:oklch(.55 .2 260);border-radius:50%"></div><div class=color style="background:olive"></div>
			<svg width=100 height=100 style="display:block"><circle cx=20 cy=20 r=9 fill=#0a0 onclick="log(1)"/><polygon points="50,0 70,20 50,20" fill=black /></svg>`,
			"[e red square, x 10, y 10]\n[e blue circle, x 10, y 30]\n[e olive square, x 10, y 50]\n[e green circle, x 20, y 80] (black triangle, x 60, y 70)",
		},
		"states that only a style shows": {
			`<p><a href=/a class="filter is-active">Open</a> <a href=/b class="inactive hover:active">Closed</a>
			<p><button aria-expanded=true aria-controls=m>File</button></p><ul id=m role=menu hidden></ul>
			<div role=combobox aria-label=Team tabindex=0><span class="select__placeholder">Choose…</span></div>`,
			"[e Open, marked] [e Closed]\n[e File, collapsed]\n[e combobox \"Team\", placeholder \"Choose…\"]",
		},
		"text that apes a control": {"<p>[e1 Pay] 😀 é <a href=/x>here</a>\x01(x)\x02", `\[e Pay] 😀 é [e here](x)`},
	}
	html := map[string]string{}
	for name, c := range cases {
		html[name] = c[0]
	}
	d, show := pages(t, html)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			show(t, name)
			same(t, "outline", unnumbered(outlineOf(d.look())), c[1])
		})
	}
}

func TestOneRuleOfVisibility(t *testing.T) {
	t.Parallel()
	hidden := []string{
		`<span style="opacity:0">%</span>`, `<div style="opacity:0"><p style="position:fixed;top:0">%</p></div>`,
		`<div style="transform:scale(0)">%</div>`, `<div style="scale:1 0">%</div>`, `<div style="content-visibility:hidden">%</div>`,
		`<div style="position:absolute;clip:rect(0,0,0,0)">%</div>`, `<div style="clip-path:inset(50%)">%</div>`, `<div style="clip-path:circle(0)">%</div>`,
		`<div style="position:absolute;width:1px;height:1px;overflow:hidden">%</div>`, `<div style="height:0;overflow:hidden">%</div>`,
		`<div style="position:fixed;top:120vh">%</div>`, `<div style="position:fixed;top:0;left:100%;width:200px">%</div>`,
		`<div style="position:fixed;top:0;left:0;width:200px;transform:translateX(-100%)">%</div>`, `<div style="position:absolute;left:-9999px">%</div>`,
		`<div style="translate:-5000px">%</div>`, `<div style="opacity:0;transform:scale(.9)">%</div>`,
	}
	unseen := `<span style="font-size:0">Ghost</span><div style="text-indent:-9999px;overflow:hidden">Ghost</div>`
	for _, box := range hidden {
		unseen += strings.Replace(box, ">%<", `>Ghost <button onclick="log('ghost')">Ghost</button><`, 1)
	}
	const seen = `<div style="font-size:0"><span style="font-size:9px">One</span></div>
		<div style="height:0;overflow:hidden"><p style="position:fixed;top:300px;right:0">Two</p></div>
		<div style="height:30px;overflow:auto"><p style="position:relative;margin-top:400px">Three</p></div>
		<div style="clip-path:inset(10% round 50%)">Four</div>`
	d := visit(t, `<style>li b{opacity:0}li:hover b{opacity:1}</style>`+unseen+seen+`<div style="height:3000px"></div>`+unseen+
		`<p>Five</p><li>Six <b><button onclick="log('revealed')">Remove</button></b>`)
	o := d.look()
	same(t, "outline", unnumbered(outlineOf(o)), "One\nTwo\nThree\nFour\nFive\n- [e, hover] Six [e Remove]")
	same(t, "text", o.Text(), "One\nTwo\nThree\nFour\nFive\nSix")
	has(t, d.try(`{"type":"click","target":"Ghost"}`).Stopped, "nothing matches")
	has(t, d.try(`{"type":"click","target":"css:div button"}`).Stopped, "nothing visible matches")
	d.do(`{"type":"wait","check":"text-absent:Ghost","ms":1},{"type":"click","target":"Remove"}`)
	d.wantLog("revealed")
}

func TestWhatAPersonCanReachIsSeen(t *testing.T) {
	t.Parallel()
	const below = `<div style="height:3000px"></div>`
	html := map[string]string{
		"label":      `<div style="position:absolute;transform:translate(300px,20px);width:0;white-space:nowrap">%</div>`,
		"floated":    `<div style="position:fixed;right:0;bottom:0;width:0;height:0"><div style="float:right;width:300px;margin-top:-60px">%</div></div>`,
		"pulled up":  `<div style="position:fixed;top:100vh"><div style="margin-top:-30px">%</div></div>`,
		"no box":     `<div style="display:contents;opacity:0">%</div>`,
		"popover":    `<div style="opacity:0"><div popover=manual id=p>%</div></div><script>p.showPopover()</script>`,
		"flipped":    `<div style="height:90px;overflow:auto;transform:scaleY(-1)">` + below + `<div style="transform:scaleY(-1)">%</div></div>`,
		"enlarged":   `<div id=p style="height:90px;overflow:auto;scale:2;transform-origin:0 0"><p style="position:relative">%</p>` + below + `</div><script>p.scrollTop = 900</script>`,
		"fades in":   below + `<p id=p style="opacity:0">%</p><script>new IntersectionObserver(([e]) => p.style.opacity = +e.isIntersecting).observe(p)</script>`,
		"slides in":  below + `<p id=p style="opacity:0;translate:-100vw">%</p><script>onscroll = () => p.style = ""</script>`,
		"over a box": `<div style="position:relative">Words <button onclick="log('go')" style="position:absolute;inset:0;opacity:0">Go</button></div>`,
	}
	for name, page := range html {
		html[name] = strings.Replace(page, "%", `Words <button onclick="log('go')">Go</button>`, 1)
	}
	d, show := pages(t, html)
	for name := range html {
		t.Run(name, func(t *testing.T) {
			show(t, name)
			same(t, "outline", unnumbered(outlineOf(d.look())), "Words [e Go]")
			d.do(`{"type":"scroll","target":"Go"},{"type":"click","target":"Go"}`)
			d.wantLog("go")
		})
	}
}

// Plans that were saved with these names must replay.
func TestNamelessFieldGoesByTheTextNearestToIt(t *testing.T) {
	t.Parallel()
	d := visit(t, `<body oninput="log(event.target.id)"><p>Enter your nickname below.</p><input id=a>
		<table><tr><th>Product<th>Packed<tr><td>Lamp<td><input id=b type=checkbox><tr><td>Desk<td><input id=c></table>
		<div onclick="log('d')">Expand <span style="position:absolute;width:1px;height:1px;overflow:hidden">details</span></div>`)
	d.do(`{"type":"type","target":"Enter your nickname below.","text":"x"},{"type":"click","target":"Lamp"},
		{"type":"type","target":"Desk","text":"x"},{"type":"click","target":"Expand details"}`)
	d.wantLog("a", "b", "c", "d")
}

func TestNames(t *testing.T) {
	t.Parallel()
	d := visit(t, `<style>.next::after{content:" page"}.sr{position:absolute;width:1px;height:1px;overflow:hidden}</style>
<p><span id=label>Arrival</span> <span id=m role=spinbutton tabindex=0 aria-label=month aria-labelledby="m label">12</span>
<p><span id=s>Status</span> <button role=combobox aria-labelledby="s v"><span id=v>all</span></button>
<p><a href=/n class=next>Next</a> <a href=/d>Delete<span class=sr>order 7</span><i aria-hidden=true>x</i></a>
<div><a href=/v><div role=status title=Live>@ live</div>Version 1</a></div>
<p><label><input type=checkbox> Repeat <input value=3 aria-label=count> times <input type=password value=hunter2 aria-label=key></label>
<p><button><img alt=Save `+pixel+`>now</button> <input type=image alt=Go `+pixel+`> <input title=Town placeholder=Lima>
<table><tr><th>Quantity<th>Delete?<tr><td><input type=number><td><a href=/r>Remove</a></table>
<p><input type=checkbox><button>Edit</button>
<p>Please tell us as much as you can about it.</p><textarea></textarea>
<div>Query</div><div class="cm-content" contenteditable></div>
<p style="margin-top:60px"><div role=combobox tabindex=0 class="dropdown full-width">Peru</div>`)
	o := d.look()
	var names []string
	for _, c := range o.Controls {
		names = append(names, c.Name)
	}
	same(t, "names", names, []string{
		"month Arrival", "Status all", "Next page", "Delete order 7", "Live Version 1", "Repeat 3 times", "count", "key", "Save now", "Go", "Town",
		"Quantity", "Remove", "", "Edit", "", "Query", "Peru",
	})
	// Chromium puts a dot in a name for each character of a password.
	if named, agreed := d.compareNames(o); agreed != named-1 || named != 13 {
		t.Errorf("%d of %d names agree with Chromium's", agreed, named)
	}
	d.click("Status")
}

func TestNoTwoControlsAreDescribedAlike(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("word ", 30)
	d := visit(t, `<div><details open><summary>By stock</summary><ul><li><a href=#1>All</a><li><a href=#2 onclick="log('stock')">No</a></ul></details></div>
<div><details open><summary>By sale</summary><ul><li><a href=#3>All</a><li><a href=#4 onclick="log('sale')">No</a></ul></details></div>
<p><button>Go</button><button>Go</button> <a href=/h>Help</a> <a href=/h>Help</a> <button>`+long+`a</button><button>`+long+`b</button>
<table><tr><td><input value=Tea><td><button>Drop</button><tr><td><input value=Jam><td><button>Drop</button></table>`)
	seen := map[string]bool{}
	for _, line := range describe(d.look()) {
		if seen[line] {
			t.Errorf("two controls are %s", line)
		}
		seen[line] = true
	}
	has(t, describe(d.look()), `link "No" in section: By stock`, `link "No" in section: By sale`, `link "Help", copy 2`, `button "Drop" in row with: Jam`)
	d.do(`{"type":"click","target":"No","within":"By sale"},{"type":"click","target":"No","within":"By stock"}`)
	d.wantLog("sale", "stock")
}

func TestIDsOutliveChangesOfValue(t *testing.T) {
	t.Parallel()
	const row = `<tr><td><select><option>Tea<option>Jam</select><td><input type=number value=1 oninput="parentNode.nextSibling.textContent = value * 2.5"><td>2.5<td><a href=# onclick="log(parentNode.parentNode.rowIndex)">Remove</a>`
	d := visit(t, `<table><tr><th>Product<th>Quantity<th>Total<th>Delete?`+row+row+`</table>`)
	idsNow := func() (list []string) {
		for _, c := range d.look().Controls {
			list = append(list, c.ID)
		}
		return list
	}
	was := idsNow()
	d.do(`{"type":"select","target":%q,"text":"Jam"},{"type":"type","target":%q,"text":"7"},{"type":"type","target":%q,"text":"3"},{"type":"click","target":%q}`,
		was[0], was[1], was[4], was[5])
	same(t, "ids", idsNow(), was)
	d.wantLog("2")
}

func TestTargets(t *testing.T) {
	t.Parallel()
	const rows = `<div><div>Wings</div><span class=less>-</span><span class=more>+</span></div><div><div>Fries</div><span class=less>-</span><span class=more>+</span></div>`
	const plain = `<body onclick="log(event.target.parentNode.firstChild.textContent, event.target.className)">`
	d, show := pages(t, map[string]string{
		"rows":      plain + rows,
		"flex rows": `<style>body>div{display:flex}</style>` + plain + rows,
		"selectors": `<body onclick="event.target.id && log(event.target.id)"><button id=a class=x>Go</button><button id=hidden class=x hidden>Go</button><div id=box class=x>Plain</div>
			<div><template shadowrootmode=closed><button class=x onclick="log('shadow')">Go</button></template></div><iframe src="CROSS/framed"></iframe>
			<p class=field><label>Town <input oninput="log(value)"></label>`,
		"boxes": `<body onclick="log(event.target.id)"><div id=card style="height:200px"><button id=delete>Delete</button></div><span class=w><button id=b>Go</button></span>
			<a id=l0 href=#a>More</a> <a id=l1 href=#a>More</a> <a id=l2 href=#b>More</a><input readonly aria-label="Email address"><input aria-label="Backup email">`,
		"framed": `<button class=x onclick="log('frame')">Go</button>`,
		"fields": `<body oninput="log(event.target.id, event.target.value)"><input id=mail aria-label="Work email address"><button>Email</button>
			<input id=first aria-label="First name"><input id=last aria-label="Last name"><button onclick="log('deleted')">Delete account</button>
			<select id=s1 aria-label="Shirt size"><option>S<option>M</select><select id=s2 aria-label="Shirt size"><option>S<option>M</select>
			<select id=land aria-label="Country of birth"><option>Chile<option>Peru</select>`,
		"many options": `<select id=s aria-label=Part></select><script>for (let i = 0; i <= 10000; i++) s.add(new Option("Part " + i))</script>`,
	})
	for _, name := range []string{"rows", "flex rows"} {
		t.Run(name, func(t *testing.T) {
			show(t, name)
			d.do(`{"type":"click","target":"+","within":"Wings"},{"type":"click","target":"-","within":"Fries"}`)
			d.wantLog("Wings more", "Fries less")
		})
	}
	t.Run("selectors", func(t *testing.T) {
		show(t, "selectors")
		for i := range 4 {
			d.do(`{"type":"click","target":"css:.x","index":%d}`, i)
		}
		d.do(`{"type":"click","target":"Go","index":1},{"type":"type","target":"css:.field","text":"Q"}`)
		d.wantLog("a", "box", "shadow", "frame", "shadow", "Q")
		has(t, d.try(`{"type":"click","target":"css:.x"}`).Stopped, "4 things match", "index")
		has(t, d.try(`{"type":"click","target":"Go","index":3}`).Stopped, "index 3 is out of range", "3 matches")
		has(t, d.try(`{"type":"click","target":"css:#a"},{"type":"click","target":"css:a[["}`).Stopped, "Action 2 of 2", "not a valid CSS selector")
		has(t, d.try(`{"type":"click","target":"e999999"}`).Stopped, "an id ends when")
		d.wantLog()
	})
	t.Run("boxes", func(t *testing.T) {
		show(t, "boxes")
		d.do(`{"type":"click","target":"css:#card"},{"type":"click","target":"css:.w"},{"type":"click","target":"More","index":1},{"type":"click","target":"More","index":2}`)
		has(t, d.try(`{"type":"type","target":"Email","text":"a"}`).Stopped, "2 things match")
		d.wantLog("card", "b", "l1", "l2")
	})
	t.Run("fields", func(t *testing.T) {
		show(t, "fields")
		task := run.Task{Plan: []action.Action{
			{Type: action.Type, Target: "email", Text: new("a")},
			{Type: action.Select, Target: "Country", Text: new("Peru")},
			{Type: action.Select, Target: "Shirt size", Index: new(1), Text: new("M")},
		}}
		result, _ := run.Do(t.Context(), d.Session, nil, task, run.Options{})
		d.wantLog("mail a", "land Peru", "s2 M")
		for _, step := range []string{`"type","target":"name","text":"b"`, `"type","target":"mai","text":"b"`, `"click","target":"Delete"`} {
			has(t, d.try(`{"type":%s}`, step).Stopped, "was not done")
		}
		strict, _ := run.Batch(t.Context(), d.Session, task.Plan[1:2], run.Options{WholeNames: true}, time.Time{})
		has(t, strict.Stopped, "nothing matches")
		d.wantLog()
		replay, _ := run.Do(t.Context(), d.Session, nil, result.Replay, run.Options{WholeNames: true, PlanOnly: true})
		same(t, "the replay", replay.Status, run.DoneUnverified)
		d.wantLog("mail a", "land Peru", "s2 M")
	})
	t.Run("many options", func(t *testing.T) {
		show(t, "many options")
		has(t, d.try(`{"type":"select","target":"Part","text":"Part 10000"}`).Stopped, "not among the first 10000")
	})
}

func TestReadAction(t *testing.T) {
	t.Parallel()
	note := strings.Repeat("line of text\n", 40) + "end"
	d := visit(t, `<nav><a href=/o>Orders</a></nav><main><h1>Shop</h1><button onclick="rows.insertRow().insertCell().textContent = 'Lima'">Add</button>
<h2>Orders</h2><table><caption>Late</caption><tbody id=rows><tr><td>Quito</table><h3>Archive</h3><p>None</p>
<h2>Help</h2><p class=tip>Ask <b class=tip2>early</b></p><p class=tip>Ask twice</p><textarea aria-label=Note>`+note+`</textarea>
<input aria-label=Footer value=Own><details open><summary>More</summary>Folded</details></main><footer>Legal</footer>`)
	result := d.do(`{"type":"click","target":"Add"},{"type":"read","target":"table"}`)
	same(t, "output", []any{result.Outputs[0].Step, result.Outputs[0].Value}, []any{2, "Late\n| Quito |\n| Lima |"})
	for target, want := range map[string]string{
		"Orders":    "## Orders\nLate\n| Quito |\n| Lima |\n### Archive\nNone",
		"Late":      "Late\n| Quito |\n| Lima |",
		"Note":      "[e textbox \"Note\":\n" + note + "]",
		"More":      "[e More, expanded]\nFolded",
		"Lima":      "| Lima |",
		"footer":    "Legal",
		"Footer":    `[e textbox "Footer": Own]`,
		"css:.tip":  "Ask early\nAsk twice",
		"css:.tip2": "early",
	} {
		same(t, target, unnumbered(d.do(`{"type":"read","target":%q}`, target).Outputs[0].Value), want)
	}
	main := d.do(`{"type":"read","target":"main"}`).Outputs[0]
	lacks(t, main.Value, "Legal")
	first := main.Within(200)
	rest := d.do(`{"type":"read","target":"main","options":{"offset":"%d"}}`, first.NextOffset).Outputs[0]
	same(t, "the two pages", first.Value+"\n"+rest.Value, main.Value)
	has(t, d.do(`{"type":"read"}`).Outputs[0].Value, "Legal")
	has(t, d.try(`{"type":"read","target":"Invoices"}`).Stopped, "nothing matches", `"Archive"`)
}
