package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

const listPage = `<title>Errands</title><nav><a href=/list>Errands</a> <a href=/other>Settings</a></nav><h1>Errands</h1>
<p>Things to do before the ferry leaves on Saturday.</p><label>Errand <input id=errand></label>
<button onclick="post('status=201&n=' + list.children.length); list.appendChild(document.createElement('li')).append(errand.value)">Add</button>
<button onclick="list.firstChild.remove()">Drop first</button> <button onclick="list.append(list.firstChild)">Rotate</button>
<label>Day <select><option>Friday<option>Saturday</select></label><ul id=list><li>Post the parcel<li>Collect the key</ul>`

func TestTheTextFormIsChosenByFlagSettingOrVariable(t *testing.T) {
	t.Parallel()
	flagged := newMachine(t, obj{"results": "both"})
	for name, c := range map[string]*client{
		"flag":     connect(t, flagged.command(testkit.Binary(t), "--results", "text"), host{}),
		"setting":  textClient(t),
		"variable": newMachine(t, nil, "JEV_MCP_RESULTS=text").stdio(host{}),
	} {
		for _, r := range []result{c.call("jev_state", obj{}), c.call("jev_stop", obj{}), c.call("jev_run", obj{"gaol": "x"})} {
			if r.structured != "" || r.text == "" {
				t.Errorf("by the %s, got the text %q and structuredContent %s", name, r.text, r.structured)
			}
		}
	}
	if out, err := flagged.command(testkit.Binary(t), "--results", "json").CombinedOutput(); err == nil || !strings.Contains(string(out), "both or text") {
		t.Errorf("an unknown form gave %v: %s", err, out)
	}
}

func TestSizesOnASmallPage(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/list": listPage})
	c := textClient(t)
	var long []obj
	for i := range 40 {
		long = append(long, fill("Errand", fmt.Sprint("Errand number ", i)), click("Add"))
	}
	r := s.do(c, "/list", long, "text-contains:Errand number 39", "request:POST /reply=201", "no-errors").is("verified").within(500)
	r.says("n=41 201", "more receipts").lacks("tracePath", "screenshot")
	if _, err := os.Stat(r.PlanPath); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(c.call("jev_state", obj{}).TracePath); err != nil {
		t.Error(err)
	}
	s.do(c, "/list", []obj{fill("Errand", "Milk"), click("Append")}).is("needs_decision").within(900).says("step 2 of 2", `button "Add"`, "Collect the key")
	c.act(obj{"type": "navigate", "url": s.url + "/list"}, click("Append")).is("blocked").within(900).says(`button "Add"`)
	c.act(click("Drop first")).ok().within(450).says("Gone: - Post the parcel").lacks("ferry", "Collect the key", "planPath")
}

func TestSizesOnThePythonDocsIndex(t *testing.T) {
	t.Parallel()
	c, docs := textClient(t), &site{url: testkit.PythonDocs(t)}
	for _, path := range []string{"/index.html", "/genindex-all.html"} {
		c.call("jev_run", obj{"url": docs.url + path}).is("done_unverified").within(2500).says("[e")
		c.act(obj{"type": "scroll", "deltaY": 600}).ok().within(2500)
		docs.do(c, path, []obj{click("No such link")}).is("needs_decision").within(2500)
		c.call("jev_run", obj{"url": docs.url + path, "goal": "Open the glossary"}).is("needs_decision").within(2500)
		docs.do(c, path, []obj{{"type": "scroll", "deltaY": 600}, {"type": "scroll", "deltaY": -100}}, "text-contains:Python").is("verified").within(900)
	}
	goal := c.call("jev_run", obj{"url": docs.url + "/index.html", "goal": "Open the glossary", "verify": []string{"url-contains:glossary"}})
	c.call("jev_run", obj{"resume": goal.Resume, "plan": []obj{{"type": "navigate", "url": docs.url + "/glossary.html"}}}).is("verified").within(700).says("# Glossary")
	r := c.act(obj{"type": "read"}).ok().says("more bytes were cut", `{"offset":`)
	_, rest, _ := strings.Cut(r.text, `{"offset":`)
	offset, _, _ := strings.Cut(rest, "}")
	lines := strings.Split(r.text, "\n")
	c.act(obj{"type": "read", "options": obj{"offset": offset}}).ok().lacks(lines[len(lines)/2])
}

func TestAResultShowsWhatChangedForItsOwnClient(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/list": listPage, "/other": `<nav><a href=/list>Errands</a> <a href=/other>Settings</a></nav><p>Quiet hours`})
	m := newMachine(t, obj{"results": "text"})
	address := m.listen("http")
	first, second := m.relay("v1", "http", address, host{}), m.relay("v1", "http", address, host{})
	first.call("jev_run", obj{"url": s.url + "/list"}).says("ferry", "Post the parcel")
	first.act(fill("Errand", "Milk"), click("Add")).says("Changed:", "- Milk").lacks("ferry", "Post the parcel", "Page: ")
	first.act(click("Rotate")).says("Changed or moved:", "- Post the parcel").lacks("Gone", "Milk")
	first.act(obj{"type": "wait", "ms": 1}).says("as last shown")
	second.act(click("Drop first")).says("ferry", "Milk", "Page: Errands")
	first.act(obj{"type": "wait", "ms": 1}).says("Gone: - Collect the key", "Another client").lacks("ferry")

	// What a verified run or a read leaves unshown comes with the next result.
	s.do(first, "", []obj{fill("Errand", "Bread"), click("Add")}, "request:POST /reply=201").is("verified").lacks("Bread")
	first.act(fill("Errand", "Eggs"), obj{"type": "read", "target": "Errand", "index": 0}).lacks("Bread")
	first.act(obj{"type": "wait", "ms": 1}).says("- Bread").lacks("ferry")
	first.act(click("Settings")).says("Quiet hours", "menus as before").lacks("Errands")
}

func TestAResultDoesNotRepeatItsOwnRead(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<main><h1>Invoices</h1><p>Alder Books owes 84.50<p id=elm>Elm and Company owes 312.00</p>
		<button onclick="note.textContent = 'Exported'">Export</button> <button onclick="elm.remove()">Settle</button></main><p id=note>`})
	c := textClient(t)
	read := obj{"type": "read", "target": "main"}
	r := c.call("jev_run", obj{"url": s.url, "plan": []obj{read, click("Export")}}).says("Exported", "the last read still holds")
	if strings.Count(r.text, "Alder Books") != 1 {
		t.Errorf("want the invoices once:\n%s", r.text)
	}
	r = c.call("jev_run", obj{"url": s.url + "/?again", "plan": []obj{read, click("Settle")}}).lacks("still holds")
	if strings.Count(r.text, "Alder Books") != 2 {
		t.Errorf("want the invoices before and after:\n%s", r.text)
	}
}

func TestAChangeSaysWhatWentAndWhere(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<h2>Pears</h2><p>In stock</p><h2>Plums</h2><p id=plums>In stock</p><button onclick="plums.textContent = 'Sold out'">Sell</button>`})
	c := textClient(t)
	c.call("jev_run", obj{"url": s.url})
	c.act(click("Sell")).within(450).says("## Plums\nSold out\nGone: In stock").lacks("Pears")
}

func TestWhatADialogCoversIsShownOnceItCloses(t *testing.T) {
	t.Parallel()
	var rows string
	for i := range 20 {
		rows += fmt.Sprintf("<p>Shelf %d holds the seed trays and the labels <button>Count</button>", i)
	}
	s, _ := newPages(t, map[string]string{"/": rows + `<dialog id=news><form method=dialog>What is new <button>Close</button></form></dialog><script>news.showModal()</script>`})
	c := textClient(t)
	c.call("jev_run", obj{"url": s.url}).within(900).says("What is new", "Close]").lacks("Shelf 12")
	c.act(click("Close")).says("not shown before", "Shelf 12")
}

func TestMenusAreLeftOutOfTheContent(t *testing.T) {
	t.Parallel()
	menu := `<nav><table><tr><td><a href=/a>Customers</a></table>` + strings.Repeat(`<p><a href=/b>Orders of another year</a></p>`, 12) + `</nav>`
	s, _ := newPages(t, map[string]string{"/": `<p>Welcome</p>` + menu + `<h1>Stock</h1><table><tr><td>Pens<td>17</table>`})
	c := textClient(t)
	c.call("jev_run", obj{"url": s.url}).within(450).says("Customers, Orders", "| Pens | 17 |")
	c.act(obj{"type": "read", "target": "table"}).says("Pens").lacks("Customers")
	c.act(obj{"type": "read", "target": "main"}).says("Welcome\n# Stock").lacks("Orders")
	c.act(obj{"type": "read", "target": "nav"}).says("Customers]")
}

func TestAnyControlAnswersAQuestion(t *testing.T) {
	t.Parallel()
	var links strings.Builder
	for i := range 60 {
		fmt.Fprintf(&links, `<button onclick="post('status=200&n=%d')">%[1]d</button> `, i)
	}
	s, _ := newPages(t, map[string]string{"/list": listPage + links.String()})
	c := newMachine(t, nil).stdio(host{})
	r := c.call("jev_run", obj{"url": s.url + "/list", "goal": "Plan the week", "verify": []string{"request:POST n=57=200"}}).is("needs_decision")
	idBefore := func(words string) string {
		before, _, _ := strings.Cut(r.shown, " "+words)
		return before[strings.LastIndex(before, "[")+1:]
	}
	last := idBefore("57]")
	if strings.Contains(r.text, "CLICK:") || slices.ContainsFunc(r.Question.Options, func(o testkit.ModelOption) bool { return o.ID == "CLICK:"+last }) {
		t.Fatal("want no list of options in the text, and the button not among those of structuredContent")
	}
	c.call("jev_run", obj{"resume": r.Resume, "choice": "TYPE_TEXT:" + last, "text": "x"}).refused("did you mean CLICK:" + last)
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": idBefore(`textbox "Errand"`), "text": "Milk"}).says(": Milk")
	r = c.call("jev_run", obj{"resume": r.Resume, "choice": idBefore(`select "Day"`), "text": "saturday"}).says(": Saturday")
	c.call("jev_run", obj{"resume": r.Resume, "choice": last}).is("verified")
	s.saw(t, "POST /reply?status=200&n=57")
}
