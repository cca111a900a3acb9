package e2e

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

const receiptsPage = `<title>Desk</title><h1>Desk</h1><p>Archive</p><label>Email address <input></label>
<button onclick="post('status=201'); toast('Saved the draft', 200)">Save</button>
<button onclick="setTimeout(toast, 900, 'Sync is over', 100)">Sync</button>
<button onclick="post('status=422&body=postcode+is+too+short')">Check</button>
<button onclick="missing()">Break</button> <button>Idle</button> <label><input type=checkbox> Urgent</label> <a href=/next>Next</a>
<button onclick="post('status=500&ms=3300&body=too+late')">Slow</button>
<script>
function toast(text, ms) { const t = document.createElement("p"); t.role = "alert"; t.append(text); document.body.append(t); setTimeout(() => t.remove(), ms) }
</script>`

func TestReceiptsSayWhatEachStepCaused(t *testing.T) {
	s, _ := newPages(t, map[string]string{"/desk": receiptsPage, "/next": `<p role=alert>We use cookies</p><a href=/desk>Desk</a>`})
	c := newMachine(t, nil).stdio(host{})
	r := s.do(c, "/desk", []obj{fill("Email", "a@b.test"), click("Save"), click("Next"), click("Desk"), click("Sync"), {"type": "wait", "ms": 1500}}).is("done_unverified")
	for _, line := range []string{
		`1. type: hit textbox "Email address"`, `2. click "Save": POST /reply?status=201 201; message "Saved the draft"`,
		`3. click "Next": went to /next` + "\n", `message "Sync is over"`,
	} {
		if !strings.Contains(r.text, line) {
			t.Errorf("the text lacks %q", line)
		}
	}
	if trace := string(must(os.ReadFile(r.TracePath))); !strings.Contains(trace, `"receipt":"POST /reply?status=201 201; message \"Saved the draft\""`) {
		t.Errorf("the trace lacks the receipt:\n%s", trace)
	}
	c.act(click("Check")).opens("A write failed", "422").says("postcode is too short")
	c.act(click("Break")).says("uncaught ReferenceError: missing is not defined")
	c.act(click("Idle")).says("nothing changed").lacks("ReferenceError")
	c.act(click("Urgent"), click("Urgent")).says("now checked", "now unchecked")
	c.act(click("Archive")).says("hit the plain text", "nothing changed")

	c.act(click("Slow")).opens("no reply", "is still open")
	eventually(t, "the late reply", func() bool { return strings.Contains(c.call("jev_logs", obj{}).text, "too late") })
	c.act(obj{"type": "wait", "ms": 1}).says("Since the last result: POST", "500: too late")
}

func TestAReloadThatNoStepAskedForIsNamed(t *testing.T) {
	t.Parallel()
	s, mux := newPages(t, map[string]string{"/form": `<label>Name <input></label><button>Save</button><script>new EventSource("/hot").onmessage = () => location.reload()</script>`})
	edits := make(chan struct{})
	mux.HandleFunc("/hot", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		select {
		case <-edits:
			_, _ = io.WriteString(w, "data: reload\n\n")
		case <-r.Context().Done():
		}
	})
	c := textClient(t)
	s.do(c, "/form", []obj{fill("Name", "Ana")}).lacks("reloaded")
	edits <- struct{}{}
	eventually(t, "the reload", func() bool { return strings.Count(c.call("jev_logs", obj{}).text, "navigation/") == 2 })
	c.act(click("Save")).says("Since the last result: the page reloaded")

	during := c.start("jev_actions", obj{"actions": []obj{fill("Name", "Ana"), {"type": "wait", "check": "field:Name="}, click("Save")}})
	eventually(t, "the typing", func() bool {
		return strings.Contains(c.call("jev_logs", obj{}).text, "still busy")
	})
	edits <- struct{}{}
	during.result().says(`1. type "Name": the page reloaded`)
}

func TestAPageThatDrawsLateIsWaitedForOrSaidToBeBlank(t *testing.T) {
	s, _ := newPages(t, map[string]string{
		"/late":  `<div id=root></div><script>let n = 0; setInterval(() => { if (++n == 15) root.innerHTML = "<h1>Orchard</h1>" }, 100)</script>`,
		"/empty": `<div id=root></div>`,
	})
	c := textClient(t)
	c.act(obj{"type": "navigate", "url": s.url + "/late"}).ok().says("# Orchard")
	s.do(c, "/late", []obj{{"type": "read"}}).says("# Orchard")
	c.call("jev_run", obj{"url": s.url + "/empty"}).says("the page is blank")
}
