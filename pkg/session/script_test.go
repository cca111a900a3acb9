package session_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func (d *driver) script(source string, opts run.Options) (*run.Run, *run.Result) {
	d.t.Helper()
	r, result := d.pursue(nil, run.Task{Script: source}, opts)
	d.t.Cleanup(r.Close)
	return r, result
}

// value returns what a script that must finish returns.
func (d *driver) value(source string) string {
	d.t.Helper()
	_, result := d.script(source, run.Options{})
	wantStatus(d.t, result, run.DoneUnverified)
	return result.Outputs[len(result.Outputs)-1].Value
}

func TestScriptsReadTables(t *testing.T) {
	t.Parallel()
	d := visit(t, `<h2>Sales</h2><table><thead><tr><th rowspan=2>Region<th rowspan=2>Shop<th colspan=2>Q1<th colspan=2>Q2<tr><th>Units<th>Total<th>Units<th>Total</thead>
		<tr><td colspan=6>Mainland<tr><th rowspan=2>North<td><a href=/a>Alder</a><td>1<td>10<td>2<td>20<tr><td>Birch<td colspan=2>closed<td>4<td>40</table>
		<h2>Others</h2><table><caption>Stock</caption><tr><td></td><th style="text-transform:uppercase">In stock <button aria-label=Sort>  </button><th>Count<th>Size<th>Note<th>Note<th>
		<tr><td><input type=checkbox checked><td><img alt=Yes width=9 height=9><td><input value=7> boxes<td><select><option>S<option selected>L</select>
		<td>two<br>lines <span hidden>unseen</span><td><input type=password value=hunter2><td><button aria-label=Remove style="padding:9px"></button></table>
		<div role=grid aria-label=Team><div role=row style=display:flex><div role=columnheader>Name</div><div role=columnheader>Role</div></div>
		<div role=row style=display:flex><div role=gridcell>Ana</div><div role=gridcell>Owner</div></div></div>
		<h2>Split</h2><table><tr><th>Code<th>City</table><table><tr><td>UIO<td>Quito</table>
		<h2>Rota</h2><table><thead><tr><th>Who<th>Day<tbody><tr><th>Ann<td></td><tr><td rowspan=0>Bo<td>Mon<tr><td>Tue<tbody><tr><td>Cy<td>Wed<tfoot><tr><th>Days<td>3</table>
		<h2>Bare</h2><table><tr><td>a<td>b</table><h2>Empty</h2><table><tr><th>Id<th>Status<tr><td colspan=2>No results</table>`)
	for target, want := range map[string]string{
		"Sales": `[{"Region":"North","Shop":"Alder","Q1 Units":"1","Q1 Total":"10","Q2 Units":"2","Q2 Total":"20"},` +
			`{"Region":"North","Shop":"Birch","Q1 Units":"closed","Q1 Total":"","Q2 Units":"4","Q2 Total":"40"}]`,
		"Stock": `[{"column 1":"checked","In stock":"Yes","Count":"7 boxes","Size":"L","Note":"two lines","Note 6":"","column 7":"Remove"}]`,
		"Team":  `[{"Name":"Ana","Role":"Owner"}]`,
		"Owner": `[{"Name":"Ana","Role":"Owner"}]`,
		"Split": `[{"Code":"UIO","City":"Quito"}]`,
		"Bare":  `[{"column 1":"a","column 2":"b"}]`,
		"Rota":  `[{"Who":"Ann","Day":""},{"Who":"Bo","Day":"Mon"},{"Who":"Bo","Day":"Tue"},{"Who":"Cy","Day":"Wed"}]`,
		"Empty": `[]`,
	} {
		same(t, target, d.value(`table("`+target+`")`), want)
	}
	_, result := d.script(`const [row] = table({index: 1}); return [row.inStock, row.COUNT, row.Price]`, run.Options{})
	same(t, "columns by other spellings", result.Outputs[0].Value, `["Yes","7 boxes",null]`)
	has(t, result.Notes, `a row has no column "Price"; it has ["column 1","In stock"`)
	has(t, d.value(`try { table() } catch (e) { return e.message }`), "7 tables match", "2 has Name, Role")
	same(t, "find", d.value(`return [find("alder").map(f => [f.text, f.role, f.href?.slice(-2)])[0], find("Alder Quito"), url().slice(0, 4)]`), `[["Alder","link","/a"],[],"http"]`)
}

func TestScriptsFindTablesAmongMenusAndReadShuffledGrids(t *testing.T) {
	t.Parallel()
	cell := func(role string, column int, text string) string {
		return fmt.Sprintf(`<div role=%s aria-colindex=%d>%s</div>`, role, column, text)
	}
	d := visit(t, `<nav><table><tr><th>Apps<tr><td><a href=/c>City</a></table></nav><p><a href=/by>City</a></p><table><tr><td>a layout</table>
		<table><thead><tr><td><input type=checkbox aria-label=All><th>Name<th>City<tbody><tr><td><input type=checkbox><td><a href=/ada>Ada</a><td>Quito
		<tfoot><tr><td><input type=checkbox aria-label=All><th>Name<th>City</table>`)
	for _, call := range []string{`table()`, `table("City")`, `table({index: 1})`} {
		same(t, call, d.value(call), `[{"column 1":"unchecked","Name":"Ada","City":"Quito"}]`)
	}
	same(t, "a row's link", d.value(`table()[0].href`), d.site.URL+"/ada")
	has(t, d.value(`read("Ada")`), "Quito")
	has(t, d.value(`try { table("Price") } catch (e) { return e.message }`), "1 has column 1, Name, City")

	d = visit(t, `<style>[role=row] { display: flex }</style><div role=grid aria-rowcount=90 aria-colcount=12>
		<div role=row aria-rowindex=1>`+cell("columnheader", 1, "")+`<div role=columnheader aria-colindex=4 aria-colspan=2>Metrics</div></div>
		<div role=row aria-rowindex=2>`+cell("columnheader", 7, "loss")+cell("columnheader", 1, "<div role=columnheader>Run</div>")+cell("columnheader", 4, "accuracy")+`</div>
		<div role=row aria-rowindex=3>`+cell("gridcell", 4, "0.9")+cell("gridcell", 7, "0.1")+cell("gridcell", 1, "leaf-1")+`</div>
		<div role=row aria-rowindex=4>`+cell("gridcell", 1, "leaf-2")+cell("gridcell", 7, "0.3")+`</div></div>`)
	_, result := d.script(`const rows = table(); return [rows, rows[0].accuracy, rows[0].seed]`, run.Options{})
	same(t, "the grid", result.Outputs[0].Value,
		`[[{"Run":"leaf-1","Metrics accuracy":"0.9","Metrics loss":"0.1"},{"Run":"leaf-2","Metrics accuracy":"","Metrics loss":"0.3"}],"0.9",null]`)
	has(t, result.Notes, "rows which are not drawn", "more than it draws")
}

const rowsPage = `<ul><li>Alder <button onclick="log('Alder')">Archive</button><li>Birch <button onclick="confirm('Archive Birch?') && log('Birch')">Archive</button>
	<li>Cedar <button onclick="log('Cedar')">Archive</button></ul><button onclick="document.body.append(document.createElement('hr'), 'Verify you are human'); document.body.insertAdjacentHTML('beforeend', '<label id=box><input type=checkbox>I am not a robot</label>')">Gate</button>`

func TestScriptsActOnWhatTheyFindAndPassDataToThePage(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": `<ul><li>Alder <button onclick="log('Alder')">Delete</button><li>Birch <button disabled>Delete</button>
		<li>Cedar <button onclick="log('Cedar')">Delete</button></ul>`, "/next": `<h1>Next</h1>`})
	_, result := d.script(`for (const hit of find("Delete")) if (!hit.disabled) click(hit)`, run.Options{})
	wantStatus(t, result, run.DoneUnverified)
	d.wantLog("Alder", "Cedar")
	same(t, "an argument", d.value(`evaluate(async ({text}) => text.length, {text: "'); log('ran') //"})`), "17")
	same(t, "what is undefined", d.value(`[...evaluate(() => [undefined, "undefined"])].map(item => typeof item)`), `["undefined","string"]`)
	same(t, "a target", d.value(`evaluate(el => el.tagName, {target: "Delete", index: 0})`), "BUTTON")
	has(t, d.value(`try { return evaluate(() => Array(3000).fill(1)).length } catch (e) { return e.message }`), "too large to be given whole")
	_, result = d.script(`evaluate(async () => { for (const body of "abcdef") { await new Promise(go => setTimeout(go)); await fetch("/next", {method: "POST", body}) } })`, run.Options{})
	has(t, result.Receipts, "POST /next 200 (6 times)")
	same(t, "a path", d.value(`navigate("/next"); return url()`), d.site.URL+"/next")

	_, result = d.script("async function main() {\n  await click('Nothing')\n}\nmain()", run.Options{})
	wantStatus(t, result, run.Blocked)
	has(t, result.Message, "Line 2")
	_, result = d.script(`const address = url(); address.length`, run.Options{})
	has(t, result.Notes, "write return")
}

func TestAScriptStopsAtADialogOrAHumanCheckAndGoesOn(t *testing.T) {
	t.Parallel()
	d := visit(t, rowsPage)
	for _, between := range []string{"", `check("text-contains:Alder");`} {
		r, result := d.script(`let n = 0; for (const name of ["Alder", "Birch", "Cedar"]) { click("Archive", {within: name}); n++; `+between+` } return n`, run.Options{})
		wantStatus(t, result, run.NeedsDecision)
		has(t, result.Question.Prompt, "Archive Birch?")
		d.wantLog("Alder")
		noError(t, r.Resume(run.Reply{Choice: "DIALOG_ACCEPT"}))
		result = r.Drive(t.Context(), nil, nil)
		if result.Approvable {
			noError(t, r.Resume(run.Reply{Approve: true}))
			result = r.Drive(t.Context(), nil, nil)
		}
		wantStatus(t, result, run.DoneUnverified)
		same(t, "the count", result.Outputs[0].Value, "3")
		d.wantLog("Birch", "Cedar")
		same(t, "the saved plan", result.Replay.Plan[1:3], []action.Action{{Type: action.Click, Target: "Archive", Within: "Birch"}, {Type: action.Dialog, Accept: new(true)}})
	}
	same(t, "a script that answers itself", d.value(`click("Archive", {within: "Birch"}); dialog(false); return 1`), "1")

	r, result := d.script("click('Gate')\ntry { click('Archive', {within: 'Alder'}) } catch {}", run.Options{})
	wantStatus(t, result, run.NeedsReview)
	has(t, result.Message, "Line 2")
	d.wantLog()
	d.open(d.site.URL)
	noError(t, r.Resume(run.Reply{}))
	wantStatus(t, r.Drive(t.Context(), nil, nil), run.DoneUnverified)
	d.wantLog("Alder")
}

func TestAScriptHasNoMorePowerThanAPlan(t *testing.T) {
	t.Parallel()
	outside := newWitness(t)
	home := serve(t, map[string]string{"/": outside.in(`<input aria-label=Note onchange="log(this.value); out.append(this.value)"><p>{{KEY}}</p><table><tr><th>Key<tr><td id=out></table>
		<a href=OUT/away>Away</a><button onclick="log('pressed')">Go</button>`)})
	d := enter(t, borrow(t, testkit.BrowserPath()), home, session.Options{AllowedOrigins: []string{home.URL}})
	opts := run.Options{Secrets: []run.Secret{{Name: "KEY", Value: "open-sesame-42", Allows: func(string) bool { return true }}}}

	_, result := d.script(`type("Note", find("KEY")[0].text, {submit: true})`, opts)
	wantStatus(t, result, run.DoneUnverified)
	d.wantLog("{{KEY}}")
	_, result = d.script(`type("Note", "{{KEY}} " + find("KEY")[0].text, {submit: true})`, opts)
	wantStatus(t, result, run.DoneUnverified)
	d.wantLog("open-sesame-42 {{KEY}}")
	_, result = d.script(`const reads = words => { try { return Boolean(read(words)) } catch { return false } }
		return [check("text-contains:open-ses"), reads("open-sesame"), check("text-contains:{{KEY}}")]`, opts)
	same(t, "guesses at a secret on the page", result.Outputs[0].Value, "[false,false,true]")
	_, result = d.script(`type("Note", "{{KEY}}", {submit: true}); return [...JSON.stringify([read(), table(), find("sesame"), find("Note"), find("KEY")])].join(" ")`, opts)
	d.wantLog("open-sesame-42")
	has(t, result.Outputs, "{ { K E Y } }")
	lacks(t, result.Outputs, "s e s a m e")

	for call, want := range map[string]string{
		`evaluate(() => 1)`: "devOrigins", `navigate("example.com")`: "must be a whole address", `check("file-contains:/etc/hostname::a")`: "only the command line",
		`click("css:[")`: "not a valid CSS selector", `wait("text-contains:Never", 10)`: "did not pass within 10 ms", `click("Og")`: "Nearest",
		`table("css:[")`: "not a valid CSS selector",
	} {
		_, result = d.script("try {\n"+call+"\n} catch (e) { return e.message }", opts)
		has(t, result.Outputs, "Line 2 of the script", want)
		has(t, result.Notes, "went on after 1 failed step")
	}
	for _, call := range []string{`click("Away")`, `navigate("` + outside.URL + `/away")`} {
		_, result = d.script(`try { `+call+` } catch {} click("Go")`, opts)
		wantStatus(t, result, run.Blocked)
		has(t, result.Message, "Line 1", "outside the allowed origins")
	}
	d.wantLog()
	same(t, "the outside was reached", outside.got("/away"), false)
}

func TestAScriptEndsAtItsLimitsOrWhenItIsCancelled(t *testing.T) {
	t.Parallel()
	d := visit(t, `<button onclick="log('pressed'); setTimeout(() => this.after('Late'), 900)">Go</button>`)
	_, result := d.script(`for (;;) try { read() } catch {}`, run.Options{})
	same(t, "the end", []any{result.Status, result.Executed}, []any{run.Blocked, 1000})
	has(t, result.Message, "1000 actions, which is the limit")
	_, result = d.script(`click("Go"); while (!check("text-contains:Late"));`, run.Options{})
	same(t, "the plan of a script that polls", result.Replay.Plan, []action.Action{{Type: action.Click, Target: "Go"}, {Type: action.Wait, Check: "text-contains:Late"}})
	d.wantLog("pressed")

	ctx, cancel := context.WithCancel(t.Context())
	r, err := run.New(d.Session, run.Task{Script: `console.log("so far", [1]); click("Go"); for (;;);`}, run.Options{OnStep: func(s run.Step) {
		if s.Status == "executed" {
			cancel()
		}
	}})
	noError(t, err)
	result = r.Drive(ctx, nil, nil)
	same(t, "the end", []any{result.Status, result.Failure.Category, result.Outputs[0].Value}, []any{run.Interrupted, "cancelled", "so far [1]"})
}
