package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

const shipAdasOrders = `let found = 0, seen = 0;
for (let page = 1; page <= 8; page++) {
  navigate(url().split("?")[0] + "?p=" + page);
  const rows = table("Order");
  seen += rows.length;
  const due = rows.filter(row => row.Customer.startsWith("Ada ") && row.Status != "Shipped");
  for (const row of due) click("checkbox", {within: row.Order});
  if (!due.length) continue;
  select("Action", "Mark selected orders as shipped");
  click("Go");
  found += due.length;
}
return {seen, found};`

func TestOneScriptPagesThroughARealAppAndActs(t *testing.T) {
	t.Parallel()
	address, stop, err := testkit.Django.Serve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	c := textClient(t)
	c.call("jev_actions", obj{"actions": testkit.Django.SignIn(address)}).ok()
	orders := address + "/admin/shop/order/"
	count := func(query, want string) {
		t.Helper()
		c.call("jev_run", obj{"url": orders + "?" + query, "verify": []string{"text-contains:" + want + " (200 total)"}}).is("verified")
	}
	count("q=Ada&status__exact=shipped", "10 results")
	c.call("jev_run", obj{"url": orders, "script": shipAdasOrders}).is("done_unverified").
		says(`{"seen":200,"found":23}`, "POST /admin/shop/order/?p=1 302", "(and 7 like it)").lacks("startsWith").within(599)
	count("q=Ada&status__exact=shipped", "33 results")
}

const latePage = `<table><tr><th>Id<th>Status<th><tr><td>7<td>late<td><button onclick="post('status=200&id=7')">Chase</button>
	<tr><td>8<td>paid<td><button onclick="post('status=200&id=8')">Chase</button><tr><td>9<td>late<td><button onclick="post('status=200&id=9')">Chase</button></table>`

const chaseLate = `for (const row of table().filter(row => row.Status == "late")) await click("Chase", {within: row.Id})`

func TestAScriptIsSavedAsAPlanAndRunsOnTheCommandLine(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": latePage})
	m := newMachine(t, nil)
	c := m.stdio(host{})
	const check = "request:POST id=9=200"
	r := c.call("jev_run", obj{"url": s.url, "script": chaseLate, "verify": []string{check}}).is("verified").says("id=7 200").lacks("filter")
	for _, path := range []string{r.PlanPath, r.TracePath} {
		if text := string(must(os.ReadFile(path))); strings.Contains(text, "filter") || strings.Count(text, "Chase") < 2 {
			t.Errorf("%s has the script, or lacks its steps:\n%s", path, text)
		}
	}
	file := m.write("chase.js", "\ufeff"+chaseLate+"\r\nreturn 'chased'\r\n")
	out, code := m.cli("run", "--start", s.url, "--script", file, "--verify", check)
	holds(t, out, "chased", "reached=true")

	m.configure(obj{"scripts": false})
	c.call("jev_run", obj{"url": s.url, "script": chaseLate}).refused("setting scripts")
	if strings.Contains(string(c.request("tools/list", obj{})), `"script"`) {
		t.Error("script is listed though it is off")
	}
	_, off := m.cli("run", "--start", s.url, "--script", file)
	_, replayed := m.cli("run", r.PlanPath)
	if code != 0 || off != 2 || replayed != 0 {
		t.Errorf("the exit codes are %d, %d with scripts off, and %d for the replay", code, off, replayed)
	}
	once := []string{"POST /reply?status=200&id=7", "POST /reply?status=200&id=9"}
	s.saw(t, append(append(once, once...), once...)...)
}

func TestAScriptThatFailsSaysWhereAndWhy(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": latePage})
	m := newMachine(t, obj{"results": "text"})
	c := m.stdio(host{})
	script := func(source string) result { return c.call("jev_run", obj{"url": s.url, "script": source}) }
	script("click('Chase', {within: '7'})\nif (").refused("script: line 2: SyntaxError")
	c.call("jev_run", obj{"script": "1", "plan": []obj{click("Chase")}}).refused("cannot be given with a plan")
	if _, err := os.Stat(m.output); err == nil {
		t.Error("a script that was refused started a browser")
	}
	script("click('Chase', {within: '7'})\n\nclick('Chaze', {within: '8'})").is("blocked").
		says("After 1 step", `Line 3 of the script (click "Chaze" within "8") failed`, "Nearest: ", "id=7 200", "| 9 | late |").within(900)
	script("await page.click('text=Chase')").is("blocked").says("Line 1", `click("Save")`).lacks("text=Chase")
	s.saw(t, "POST /reply?status=200&id=7")
}

func TestAnEndlessScriptEndsAndOtherSessionsCarryOn(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": latePage})
	m := newMachine(t, obj{"results": "text"})
	c := m.stdio(host{})
	const endless = `click("Chase", {within: "7"}); [].indexOf.call({length: 2 ** 53 - 1}, 1)`
	spinning := c.start("jev_run", obj{"session": "spin", "url": s.url, "script": endless})
	eventually(t, "the script's step", func() bool {
		_, progress := c.transcript()
		return len(progress) > 0
	})
	c.call("jev_run", obj{"url": s.url, "script": "table().length"}).is("done_unverified").says("return:\n3")
	c.call("jev_stop", obj{"session": "spin"}).ok()
	spinning.result().is("interrupted").says("jev_stop")

	m.configure(obj{"results": "text", "callBudgetMs": 1500})
	c.call("jev_run", obj{"script": "for (;;) {}"}).is("blocked").says("callBudgetMs")
	r := c.call("jev_run", obj{"script": `for (const within of ["8", "9"]) { click("Chase", {within}); wait(1300) } return "all"`}).is("paused").says("callBudgetMs")
	m.configure(obj{"results": "text"})
	c.call("jev_run", obj{"resume": r.Resume}).is("done_unverified").says("all")
	s.saw(t, "POST /reply?status=200&id=7", "POST /reply?status=200&id=8", "POST /reply?status=200&id=9")
}
