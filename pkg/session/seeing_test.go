package session_test

import (
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

func TestP01ScriptedControls(t *testing.T) {
	t.Parallel()
	d := visit(t, `
<div id=card style="cursor:pointer"><span>Open</span> <span>card</span></div>
<p id=plain>Plain handler</p>
<table id=grid><tr style="cursor:pointer"><td>Quito<td>Ecuador</table>
<div style="cursor:pointer;width:24px" onclick="log('icon')"><svg id=settings width=24 height=24><circle r=9 cx=12 cy=12 /></svg></div>
<p>Only words</p>
<script>
card.addEventListener("click", () => log("card")); plain.onclick = () => log("plain"); grid.addEventListener("click", () => log("row"));
</script>`)
	d.wantControls(`clickable "Open card"`, `clickable "Plain handler"`, `clickable "Quito Ecuador"`, `clickable "settings"`)
	d.click("Open card", "Plain handler", "Quito Ecuador", "settings")
	d.wantLog("card", "plain", "row", "icon")
}

func TestP02StyledCheckboxes(t *testing.T) {
	t.Parallel()
	d := visit(t, `<body onchange="log(event.target.id, event.target.checked)">
<p><input type=checkbox id=a style="display:none"><label for=a>Not displayed</label>
<p><label style="position:relative"><input type=checkbox id=b checked style="opacity:0;position:absolute"><span style="position:relative;background:#eee">Transparent</span></label>
<p><input type=checkbox id=c style="position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)"><label for=c>Clipped</label>
<div hidden><input type=checkbox id=d><label for=d>Hidden</label></div>`)
	d.wantControls(`checkbox "Not displayed" (unchecked)`, `checkbox "Transparent" (checked)`, `checkbox "Clipped" (unchecked)`)
	d.click("Not displayed", "Transparent", "Clipped")
	d.wantLog("a true", "b false", "c true")
	d.wantControls(`checkbox "Not displayed" (checked)`, `checkbox "Transparent" (unchecked)`, `checkbox "Clipped" (checked)`)
}

func TestP03ShadowRoots(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"open", "closed"} {
		t.Run(mode, func(t *testing.T) {
			d := visit(t, strings.ReplaceAll(`<chat-box></chat-box>
<div><template shadowrootmode=MODE><button onclick="log('declared')">Declared</button></template></div>
<script>
customElements.define("send-button", class extends HTMLElement { constructor() { super();
  const root = this.attachShadow({mode: "MODE"}); root.innerHTML = "<button><slot></slot></button>";
  root.firstChild.onclick = () => log("sent", this.previousSibling.value) } });
customElements.define("chat-box", class extends HTMLElement { constructor() { super();
  const root = this.attachShadow({mode: "MODE"});
  root.innerHTML = "How can we help?<input aria-label=Message><send-button>Go on</send-button><div>Minimise</div>";
  root.lastChild.addEventListener("click", () => log("small")) } });
</script>`, "MODE", mode))
			d.wantControls(`textbox "Message"`, `button "Go on"`, `clickable "Minimise"`, `button "Declared"`)
			has(t, d.look().Text(), "How can we help?")
			d.do(`{"type":"type","target":"Message","text":"hello"}`)
			d.click("Go on", "Minimise", "Declared")
			d.wantLog("sent hello", "small", "declared")
		})
	}
}

func TestP04Frames(t *testing.T) {
	t.Parallel()
	const inner = `<input id=f><button id=b onclick="log(location.search.slice(1), f.value)"></button>
<script>f.ariaLabel = "Field " + location.search.slice(1); b.textContent = "Go " + location.search.slice(1)</script>`
	other := serve(t, map[string]string{"/inner": inner})
	d := visit(t, `<style>iframe{display:block;margin:20px 0 0 200px;border:9px solid;padding:7px;height:90px}</style>
<button style="position:absolute;left:0;top:0;width:190px;height:400px" onclick="log('decoy')">Decoy</button>
<iframe src="/inner?same"></iframe><iframe src="`+other.URL+`/inner?port"></iframe><iframe src="CROSS/inner?cross"></iframe>
<iframe title=Weather src="http://127.0.0.1:1/"></iframe>
<div style="height:3000px"></div><iframe src="CROSS/outer" style="height:200px;width:700px"></iframe>`,
		"/inner", inner, "/outer", `<div style="height:900px"></div><iframe style="margin-left:90px" src="SAME/inner?nested"></iframe>`)
	for _, name := range []string{"same", "port", "cross", "nested", "same"} {
		d.do(`{"type":"type","target":"Field %[1]s","text":"in %[1]s"},{"type":"click","target":"Go %[1]s"}`, name)
	}
	d.wantLog("same in same", "cross in cross", "nested in nested", "same in same")
	same(t, "the other port's log", other.take(), []string{"port in port"})
	has(t, d.look().Notes, "the frame Weather is unread")
}

func TestNamesFromWhatIsNear(t *testing.T) {
	t.Parallel()
	d := visit(t, `
<div>Postcode</div><input>
<p>Town: <input></p>
<table><tr><td>Phone<td><input></table>
<p><input type=checkbox> Keep me signed in</p>
<p><input name=promo_code style="margin-top:90px"></p>
<button><i class="fa fa-trash-can" style="display:inline-block;width:9px;height:9px"></i></button>
<button><svg width=9 height=9><use href="#share"/></svg></button>
<button title=Print>🖨</button>
<a href=/cart><img src="/img/basket@2x.png" width=9 height=9></a>`)
	d.wantControls(`textbox "Postcode"`, `textbox "Town"`, `textbox "Phone"`, `checkbox "Keep me signed in" (unchecked)`,
		`textbox "promo code"`, `button "trash can"`, `button "share"`, `button "🖨" (Print)`, `link "basket"`)
}

func TestStateIsShown(t *testing.T) {
	t.Parallel()
	d := visit(t, `<form><label>Email <input type=email required value=nobody></label>
<label>Secret <input type=password value=hunter2></label><input type=hidden name=token value=abc123>
<button disabled>Join</button></form>
<details><summary>More</summary><a href=/x>Folded away</a></details>
<div role=tablist><div role=tab aria-selected=true tabindex=0>First</div><div role=tab tabindex=-1>Second</div></div>
<ul role=tree><li role=treeitem aria-expanded=true>src<ul role=group><li role=treeitem>main.go</ul></ul>
<div role=slider tabindex=0 aria-label=Volume aria-valuemin=0 aria-valuemax=9 aria-valuenow=4 style="height:9px"></div>
<div role=switch aria-checked=true tabindex=0>Alerts</div>`)
	o := d.look()
	lines := describe(o)
	has(t, lines[0], `textbox "Email" (value: nobody, required, invalid: `, "'@'")
	same(t, "controls", lines[1:], []string{
		`textbox "Secret" (password)`, `button "Join" (disabled)`, `button "More" (collapsed)`, `tab "First" (selected)`, `tab "Second"`,
		`treeitem "src" (expanded)`, `treeitem "main.go"`, `slider "Volume" (value: 4, 0 to 9)`, `switch "Alerts" (checked)`,
	})
	lacks(t, *o, "hunter2", "abc123", "Folded away")
}

func TestTwinsCarryTheirPlace(t *testing.T) {
	t.Parallel()
	d := visit(t, `<body onclick="event.target.id && log(event.target.id)">
<table><tr><td>Lima<td><button id=lima>Edit</button><tr><td>Quito<td><button id=quito>Edit</button></table>
<div class=card><h3>Kettle</h3><p>Boils fast</p><button id=kettle>Add</button></div>
<div class=card><h3>Toaster</h3><p>Two slots</p><button id=toaster>Add</button></div>
<fieldset><legend>Billing</legend><label>City <input></label></fieldset>
<fieldset><legend>Shipping</legend><label>City <input oninput="log('shipping', value)"></label></fieldset>`)
	d.wantControls(`button "Edit" in row: Lima`, `button "Edit" in row: Quito`, `button "Add" in card: Kettle`, `button "Add" in card: Toaster`,
		`textbox "City" in section: Billing`, `textbox "City" in section: Shipping`)
	d.do(`{"type":"click","target":"Edit","within":"Quito"},{"type":"click","target":"Add","within":"Kettle"},
		{"type":"type","target":"City","within":"Shipping","text":"X"}`)
	has(t, d.try(`{"type":"click","target":"Edit"}`).Stopped, "Lima", "Quito")
	d.wantLog("quito", "kettle", "shipping X")
}

func TestHoverAndDoubleClickOnlyWhereTheyDoSomething(t *testing.T) {
	t.Parallel()
	d := visit(t, `<style>.menu a{display:none}.menu:hover a{display:block}</style>
<div class=menu>Products<a href=# onclick="log('kettles')">Kettles</a></div>
<p ondblclick="log('rename')">Draft</p><button>Plain</button>`)
	same(t, "abilities", []observe.Ability{d.control("Products").Can, d.control("Draft").Can, d.control("Plain").Can},
		[]observe.Ability{observe.Hover, observe.DoubleClick, observe.Click})
	d.do(`{"type":"move","target":"Products"},{"type":"click","target":"Kettles"},{"type":"double_click","target":"Draft"}`)
	d.wantLog("kettles", "rename")
}

func TestTextIsWhatAPersonSees(t *testing.T) {
	t.Parallel()
	d := visit(t, `<h1>Orders</h1><p>One <b>bold</b>word<span hidden>hidden</span><span style="visibility:hidden">invisible</span>
<div style="height:0;overflow:hidden">collapsed</div><textarea>typed</textarea><div contenteditable>also typed</div>
<p style="margin-top:3000px">Far below`)
	o := d.look()
	same(t, "text", o.Text(), "Orders\nOne boldword\nFar below")
	same(t, "text in view", o.ViewText(), "Orders\nOne boldword")
}
