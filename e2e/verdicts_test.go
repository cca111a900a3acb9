package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

const savePage = `<title>Notes</title><h1>Notes</h1><p id=out></p>
<button onclick="post('status=201').then(() => out.append('Saved'))">Save</button>
<button onclick="out.append('Saved'); post('status=500&body=disk+full')">Hope</button>
<button onclick="post('status=503').then(() => out.append('Could not save'))">Admit</button>
<button onclick="out.append('Uploading'); fetch('/never', {method: 'PUT'})">Upload</button>
<label>Note <input id=note></label><button onclick="out.append(note.value); post('status=422')">Add</button>
<button onclick="out.append('Done'); fetch('/each', {method: 'POST', body: 7}).then(() => fetch('/each', {method: 'POST', body: 8}))">Both</button>
<button onclick="fetch('/each', {method: 'POST', body: 7}).then(r => out.append(r.ok ? 'Saved' : 'Busy'))">Try</button>
<button onclick="out.append('Opened'); fetch('/api/events', {method: 'POST'})">Open</button>
<button onclick="out.append('Saved'); fetch('/lists/3/track', {method: 'POST'})">Track</button>
<button onclick="out.append('Saved'); fetch('/trailing', {method: 'POST'}).then(r => r.text()).then(() => out.replaceChildren())">Trail</button>
<form method=post action="/reply?status=200&ms=100&body=Filed" onsubmit="fetch('/never', {method: 'POST'})"><button>File</button></form>
<button onclick="console.error('no such theme')">Complain</button>
<form method=post action="/reply?status=500&body=Trouble">Invoice 7 <button>Remove</button></form> <a href=/login>Log out</a>`

// cli runs the command line, and returns its output and exit code.
func (m *machine) cli(args ...string) (string, int) {
	out, err := m.command(testkit.Binary(m.t), args...).CombinedOutput()
	m.t.Logf("%s", out)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return string(out), exit.ExitCode()
	} else if err != nil {
		m.t.Fatal(err)
	}
	return string(out), 0
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestRequestAndErrorChecks(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/notes": savePage})
	m := newMachine(t, obj{"results": "text"})
	c := m.stdio(host{})
	for _, spec := range []string{"request:/reply=201", "request:POST /reply", "request:POST /reply=20", "request:SEND /reply=201", "request:POST =201", "no-errors:console"} {
		s.do(c, "/notes", []obj{click("Save")}, spec).refused("write it as")
		c.act(obj{"type": "navigate", "url": s.url + "/notes"}, click("Save"), obj{"type": "wait", "check": spec}).refused("actions[2].check")
		if out, code := m.cli("run", "--start", s.url+"/notes", "--provider", "mock", "--goal", "Save", "--verify", spec); code != 2 || !strings.Contains(out, "write it as") {
			t.Errorf("%s exits %d", spec, code)
		}
	}
	s.saw(t)

	saved := s.do(c, "/notes", []obj{click("Save")}, "request:post /reply?status=201=2xx", "no-errors").is("verified")
	s.do(c, "", []obj{click("Complain")}, "request:POST /reply=201", "no-errors").is("needs_decision").says("caused no such request", "console error: no such theme")
	s.do(c, "/notes", []obj{click("Save"), click("Admit")}, "request:POST /reply=201").is("needs_decision").says("status=503 503")
	c.act(click("Save"), obj{"type": "wait", "check": "request:POST /reply=201"}).ok()

	report := filepath.Join(m.home, "report.html")
	if _, code := m.cli("run", "--task-file", saved.PlanPath, "--report", report); code != 0 {
		t.Errorf("the replay exits %d", code)
	}
	holds(t, string(must(os.ReadFile(report))), "POST "+s.url+"/reply?status=201 201", "the run caused no error")
}

func TestTheFirstLineSaysWhatAVerdictIsWorth(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{
		"/notes": savePage, "/login": `<h1>Sign in</h1><input type=password aria-label=Password>`,
		"/eager": savePage + `<script>post("status=200")</script>`, "/polls": savePage + `<script>setInterval(post, 100, "status=200")</script>`,
	})
	c := textClient(t)
	s.do(c, "/notes", []obj{click("Hope")}, "text-contains:Saved").is("check_failed").opens("A write failed", "500").says("disk full")
	s.do(c, "/notes", []obj{click("Hope")}, "text-contains:Saved", "request:POST /reply=500").is("verified").opens("A write failed")
	s.do(c, "/notes", []obj{click("Admit")}, "text-contains:Could not save").is("verified").opens("A write failed", "503")
	s.do(c, "/notes", []obj{click("Upload")}, "text-contains:Uploading").is("verified").opens("PUT /never is still open")
	s.do(c, "/notes", []obj{click("Save")}, "text-contains:Notes").is("verified").opens("before the first step")
	s.do(c, "/eager", []obj{click("Save")}, "request:POST /reply=2xx").is("verified").lacks("before the first step")
	s.do(c, "/eager", []obj{click("Complain")}, "request:POST /reply=2xx").is("verified").opens("before the first step")
	s.do(c, "/polls", []obj{{"type": "wait", "check": "request:POST /reply=2xx"}}, "request:POST /reply=2xx").is("verified").opens("sends by itself")
	s.do(c, "/notes", []obj{click("Log out")}, "text-absent:Invoice 7").is("verified")
	c.call("jev_run", obj{"url": s.url + "/login", "verify": []string{"text-absent:Invoice 7"}}).is("verified")
	c.call("jev_run", obj{"url": s.url + "/gone", "verify": []string{"url-contains:/gone"}}).is("check_failed").says("the server answered 404")
	c.call("jev_run", obj{"url": s.url + "/gone", "verify": []string{"url-contains:/gone", "text-contains:not found"}}).is("verified")
}

func TestWhichFailuresOutweighPassingChecks(t *testing.T) {
	t.Parallel()
	s, mux := newPages(t, map[string]string{
		"/notes": savePage, "/login": `<h1>Sign in</h1><input type=password aria-label=Password>`,
		"/data": `<h1>Invoices</h1><script>fetch("/reply?status=500").then(() => document.body.append("Hm."))</script>`,
		"/jobs": `<table><tr><td>Job 1<td>Loading…</table>`,
	})
	var sevens atomic.Int64
	mux.HandleFunc("/each", func(w http.ResponseWriter, r *http.Request) {
		if string(must(io.ReadAll(r.Body))) == "7" && sevens.Add(1) < 3 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	for _, path := range []string{"/api/events", "/lists/3/track"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	}
	mux.HandleFunc("/trailing", func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		time.Sleep(3500 * time.Millisecond)
		_, _ = io.WriteString(w, "refused")
	})
	mux.Handle("/account/auth/invoices", http.RedirectHandler("/login?next=/account/auth/invoices", http.StatusFound))
	c := textClient(t)
	s.do(c, "/notes", []obj{click("Both")}, "text-contains:Done").is("check_failed")
	s.do(c, "/notes", []obj{click("Try"), click("Try")}, "text-contains:Saved").is("verified").lacks("A write failed")
	s.do(c, "/notes", []obj{fill("Note", "Buy milk"), click("Add")}, "text-contains:Buy milk").is("check_failed")
	s.do(c, "/notes", []obj{click("File")}, "text-contains:Filed").is("verified").lacks("abandoned")
	s.do(c, "/notes", []obj{click("Track")}, "text-contains:Saved").is("check_failed")
	s.do(c, "/notes", []obj{click("Open")}, "text-contains:Opened").is("verified").opens("/api/events 503")
	s.do(c, "/notes", []obj{click("Trail")}, "text-contains:Saved").is("needs_decision").says("A check fails")
	look := func(path, check string) result {
		return c.call("jev_run", obj{"url": s.url + path, "verify": []string{check}})
	}
	look("/account/auth/invoices", "url-contains:/invoices").is("check_failed").says("asks to sign in")
	look("/account/auth/invoices", "url-contains:/login").is("verified")
	look("/data", "text-absent:Invoice 7").is("check_failed").says("did not get its data")
	look("/jobs", "text-absent:Job 2").is("verified")
}

func TestTheExitCodeAndJUnitFollowTheVerdict(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/notes": savePage})
	m := newMachine(t, nil)
	for button, check := range map[string]string{"Remove": "text-absent:Invoice 7", "Hope": "text-contains:Saved"} {
		flow := m.write("flow.json", fmt.Sprintf(`{"start":%q,"tasks":[{"plan":[{"type":"click","target":%q}],"verify":[%q]}]}`, s.url+"/notes", button, check))
		junit := filepath.Join(m.home, "junit.xml")
		out, code := m.cli("run", "--task-file", flow, "--junit", junit)
		if code != 1 {
			t.Errorf("%s exits %d", button, code)
		}
		holds(t, out, "A write failed: POST /reply", " 500")
		holds(t, string(must(os.ReadFile(junit))), `failures="1"`, "A write failed: POST /reply")
	}
}

func TestARunNeverStartsOnThePageBefore(t *testing.T) {
	t.Parallel()
	const form = `<label>Name <input></label><button onclick="post('status=200&on=' + location.pathname); this.after('Saved')">Save</button>`
	s, _ := newPages(t, map[string]string{"/old": form + `<script>onbeforeunload = (e) => e.preventDefault()</script>`, "/new": form})
	c := newMachine(t, nil).stdio(host{})
	s.do(c, "/old", []obj{click("Name"), fill("Name", "Ana")})
	dismiss := obj{"type": "dialog", "accept": false}

	r := s.do(c, "/new", []obj{click("Save")}, "text-contains:Saved").is("needs_decision").says("beforeunload")
	c.call("jev_run", obj{"resume": r.Resume, "choice": "DIALOG_DISMISS"}).is("blocked").says("/new was not opened")
	r = s.do(c, "", []obj{{"type": "navigate", "url": s.url + "/new"}, click("Save")}).is("needs_decision")
	c.act(dismiss).ok()
	c.call("jev_run", obj{"resume": r.Resume}).is("blocked")
	s.do(c, "/new", []obj{dismiss, click("Save")}).is("blocked")
	c.call("jev_run", obj{"url": s.url + "/new", "verify": []string{"url-contains:127.0.0.1"}}).is("blocked").says("beforeunload")
	c.act(dismiss).ok()
	s.saw(t)

	r = s.do(c, "/new", []obj{click("Save")}, "text-contains:Saved").is("needs_decision")
	c.call("jev_run", obj{"resume": r.Resume, "plan": []obj{{"type": "dialog", "accept": true}}}).is("verified")
	s.saw(t, "POST /reply?status=200&on=/new")
}

func TestASlowDownloadHoldsUpOnlyItsOwnStep(t *testing.T) {
	t.Parallel()
	s, mux := newPages(t, map[string]string{"/files": `<a href=/big>Export</a> <button onclick="post('status=200'); this.after('Pinned')">Pin</button>`})
	pinned := make(chan struct{})
	mux.HandleFunc("/big", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=big.csv")
		_, _ = io.WriteString(w, strings.Repeat("a,b\n", 1000))
		w.(http.Flusher).Flush()
		select {
		case <-pinned:
			_, _ = io.WriteString(w, "the,end\n")
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { close(pinned) })
	m := newMachine(t, nil)
	flow := m.write("flow.json", fmt.Sprintf(`{"start":%q,"tasks":[
		{"plan":[{"type":"click","target":"Export"}],"verify":["text-contains:Export"]},
		{"plan":[{"type":"click","target":"Pin"}],"verify":["text-contains:Pinned"]},
		{"plan":[{"type":"navigate","url":%q}],"verify":["request:GET /release=200"]}]}`, s.url+"/files", s.url+"/release"))
	out, code := m.cli("run", "--task-file", flow, "--download-dir", filepath.Join(m.home, "downloads"))
	if code != 0 || strings.Count(out, "still busy") != 1 {
		t.Errorf("exits %d; want 0, and only the first step said to be busy", code)
	}
}
