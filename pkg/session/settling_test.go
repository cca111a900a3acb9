package session_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// after clicks a control and returns what the very next reading shows, and the
// action's notes. Unlike a plan's step, it gives the page no second chance.
func (d *driver) after(name string) (*observe.Observation, []string) {
	d.t.Helper()
	outcome := d.act(clickOn(d.control(`"` + name + `"`).ID))
	return d.look(), outcome.Notes
}

func TestP13WorkThatAnActionCausedIsWaitedFor(t *testing.T) {
	d := visit(t, `<a href="/hop?ms=500">Start</a>`,
		"/hop", `<script>setTimeout(() => location = "/shell", 200)</script>`,
		"/shell", `<div id=app></div><p id=out></p><script>
fetch("/slow?ms=800").then(() => { app.innerHTML = "<button id=save>Save</button><input id=city role=combobox aria-label=City>";
  save.onclick = () => { log("save"); save.disabled = true; setTimeout(() => { save.disabled = false; out.textContent = "Saved" }, 1500) };
  let timer; city.oninput = () => { clearTimeout(timer); timer = setTimeout(() => out.innerHTML = "<span role=option>Quito</span>", 400) } })</script>`)
	o, _ := d.after("Start")
	same(t, "controls", describe(o), []string{`button "Save"`, `combobox "City"`})
	o, _ = d.after("Save")
	has(t, o.Text(), "Saved")
	d.act(action.Action{Type: action.Type, Target: o.Controls[1].ID, Text: new("Qui")})
	has(t, describe(d.look()), `option "Quito"`)
	d.wantLog("save")
}

func TestEachCauseIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	causes := map[string]string{
		"fetch":             `fetch("/slow?ms=900").then(done)`,
		"XMLHttpRequest":    `const x = new XMLHttpRequest(); x.open("GET", "/slow?ms=300"); x.onload = done; x.send()`,
		"debounce, fetch":   `setTimeout(() => fetch("/slow?ms=300").then(() => setTimeout(done, 100)), 300)`,
		"fetch after fetch": `(async () => { for (let i = 0; i < 3; i++) await fetch("/slow?ms=150"); done() })()`,
		"unread reply":      `fetch("/unread").then(done)`,
		"lazy script":       `import("/lazy.js?ms=300").then(done)`,
		"spinner":           `out.textContent = "Loading…"; setTimeout(done, 1200)`,
		"animation":         `out.animate({opacity: [0, 1]}, 400).onfinish = done`,
		"script redirect":   `setTimeout(() => location = "/end?ms=300", 300)`,
		"another site":      `location = "CROSS/end?ms=200"`,
		"meta refresh":      `location = "/refresh"`,
		"form":              `form.submit()`,
		"frame":             `out.innerHTML = "<iframe src='CROSS/end?ms=300'></iframe>"`,
	}
	pages := []string{"/end", "Finished", "/refresh", `<meta http-equiv=refresh content="1;url=/end"><a href=/end>Go on</a>`}
	for name, cause := range causes {
		pages = append(pages, "/"+strings.ReplaceAll(name, " ", ""), `<button id=go>Go</button><p id=out></p><form id=form method=post action="/end?ms=300"></form>
<script>const done = () => { out.textContent = "Finished" }; go.onclick = () => { `+cause+` }</script>`)
	}
	d := visit(t, "", pages...)
	d.site.HandleFunc("/lazy.js", func(w http.ResponseWriter, r *http.Request) {
		hold(r)
		w.Header().Set("Content-Type", "text/javascript")
	})
	d.site.HandleFunc("/unread", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, `{"ok":true}`)
	})
	for name := range causes {
		d.open(d.site.URL + "/" + strings.ReplaceAll(name, " ", ""))
		if o, notes := d.after("Go"); !strings.Contains(o.Text(), "Finished") || len(notes) > 0 {
			t.Errorf("%s: the page shows %q, with the notes %q", name, o.Text(), notes)
		}
	}
}

func TestP14BackgroundWorkCostsNothing(t *testing.T) {
	d := visit(t, `<button onclick="fetch('/never'); location = '/busy'">Leave</button>`,
		"/busy", `<style>@keyframes spin{to{rotate:1turn}}</style><p id=clock></p><p style="animation:spin 1s infinite">*</p>
<button onclick="log('pressed')">Press</button><button onclick="fetch('/never')">Hang</button>
<button onclick="toast.textContent = 'Copied'; setTimeout(() => toast.textContent = '', 2900)">Copy</button><p id=toast></p>
<script>new EventSource("/never"); setInterval(() => fetch("/slow?ms=300&t=" + Date.now()), 200);
(function tick() { clock.textContent = new Date().toISOString(); setTimeout(tick, 100) })();
(async () => { for (;;) await fetch("/slow?ms=250&long-poll") })();
(function draw() { requestAnimationFrame(draw) })()</script>`)
	// Only reaching the cap gives a note.
	for _, name := range []string{"Leave", "Press", "Press", "Copy"} {
		o, notes := d.after(name)
		if len(notes) > 0 {
			t.Errorf("%s: %q", name, notes)
		}
		if name == "Copy" {
			has(t, o.Text(), "Copied")
		}
	}
	d.wantLog("pressed", "pressed")
	_, notes := d.after("Hang")
	has(t, notes, "still busy", "/never")
	_, notes = d.after("Press")
	same(t, "notes after the request became background", notes, nil)
}

func TestP15Dialogs(t *testing.T) {
	t.Parallel()
	d := visit(t, `<button onclick="alert('Hello'); log('alerted')">Alert</button>
<button onclick="log('confirm', confirm('Sure?'))">Confirm</button><button onclick="log('prompt', prompt('Name?', 'Ann'))">Prompt</button>
<button onclick="setTimeout(() => log('late', confirm('Later?')), 200)">Timer</button><a href=/loading>Load</a>
<input aria-label=Draft oninput="onbeforeunload = (e) => e.preventDefault()"><iframe src=CROSS/frame></iframe>`,
		"/loading", `<script>alert("Early")</script><p>Loaded`, "/frame", `<button onclick="log('frame', confirm('Inside?'))">Framed</button>`)
	for _, c := range []struct{ button, kind, message, answer, logged string }{
		{"Alert", "alert", "Hello", `true`, "alerted"},
		{"Confirm", "confirm", "Sure?", `false`, "confirm false"},
		{"Confirm", "confirm", "Sure?", `true`, "confirm true"},
		{"Prompt", "prompt", "Name?", `true,"text":"Bo"`, "prompt Bo"},
		{"Prompt", "prompt", "Name?", `true`, "prompt Ann"},
		{"Timer", "confirm", "Later?", `false`, "late false"},
		{"Framed", "confirm", "Inside?", `true`, "frame true"},
	} {
		o, _ := d.after(c.button)
		same(t, "dialog", o.Dialog, &observe.Dialog{Kind: c.kind, Message: c.message})
		has(t, d.try(`{"type":"click","x":5,"y":5}`).Stopped, "dialog", c.message)
		d.wantLog()
		d.do(`{"type":"dialog","accept":%s}`, c.answer)
		d.wantLog(c.logged)
	}

	d.click("Confirm")
	has(t, d.do(`{"type":"navigate","url":%q}`, d.site.URL).Notes, "dismissed")
	d.wantLog("confirm false")

	d.do(`{"type":"type","target":"Draft","text":"x"}`)
	o, _ := d.after("Load")
	same(t, "dialog", o.Dialog, &observe.Dialog{Kind: "beforeunload"})
	same(t, "address after staying", d.do(`{"type":"dialog","accept":false}`).Page.URL, d.site.URL+"/")
	d.click("Load")
	has(t, d.do(`{"type":"dialog","accept":true}`).Page.Dialog, "Early")
	same(t, "text", d.do(`{"type":"dialog","accept":true}`).Page.Text, "Loaded")
}

func TestP16PopupsAreFollowedAndLeft(t *testing.T) {
	t.Parallel()
	d := visit(t, `<title>Opener</title><a href="/tab?ms=200" target=_blank>Link</a><a href="CROSS/tab" target=_blank rel=noreferrer>Elsewhere</a>
<button onclick="setTimeout(() => open('/tab', '', 'width=400,height=300'), 300)">Late</button>
<button onclick="window.open().document.write('<title>Written</title><button onclick=window.close()>Done</button>')">Write</button>`,
		"/tab", `<title>Popup</title><button onclick="window.close()">Done</button><script>log("opened")</script>`)
	for name, title := range map[string]string{"Link": "Popup", "Elsewhere": "Popup", "Late": "Popup", "Write": "Written"} {
		o, _ := d.after(name)
		has(t, o.Events, "a new tab opened")
		same(t, name+": title and tabs", []any{o.Title, len(d.State().Tabs)}, []any{title, 2})
		same(t, "first tab", d.do(`{"type":"tab","index":0}`).Page.Title, "Opener")
		d.do(`{"type":"tab","index":1}`)
		o, _ = d.after("Done")
		has(t, o.Events, "back on tab 0")
		same(t, name+": title and tabs", []any{o.Title, len(d.State().Tabs)}, []any{"Opener", 1})
	}
	d.wantLog("opened", "opened", "opened")
}

func TestLogsExplainAFailure(t *testing.T) {
	t.Parallel()
	d := visit(t, `<button onclick="fetch('/orders', {method: 'POST'}).then(r => console.error('refused', {status: r.status})); missing()">Save</button>`)
	d.site.HandleFunc("/orders", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, `{"error": "postcode is required"}`, http.StatusUnprocessableEntity)
	})
	d.click("Save")
	entries, _ := d.Logs(0)
	has(t, entries, "missing is not defined", "refused {status: 422}", "POST "+d.site.URL+`/orders 422: {"error": "postcode is required"}`)
}
