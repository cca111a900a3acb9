package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// The parts of the viewer and the report.
const (
	verdictCard = ".verdict"
	stepRows    = ".steps label"
	pickedPane  = ".steps .pane"
)

// byDefault undoes what newMachine changes of the default settings.
func byDefault() obj { return obj{"recordVideo": true} }

// watch opens the live view of a session that has a browser.
func (c *client) watch() *loopback.Onlooker {
	c.t.Helper()
	return loopback.Look(c.t, c.call("jev_stream", obj{"action": "start"}).ok().URL)
}

// reportOf returns the address of a trace's report.
func (m *machine) reportOf(tracePath string) string {
	m.t.Helper()
	dir := m.t.TempDir()
	out, err := m.command(testkit.Binary(m.t), "report", "--trace", tracePath, "--out", filepath.Join(dir, "report.html")).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%v: %s", err, out)
	}
	return testkit.Serve(m.t, dir) + "/report.html"
}

func visitAt(o *loopback.Onlooker, address string) {
	o.Do(action.Action{Type: action.Navigate, URL: address})
}

func addTea(name string) obj { return obj{"type": "click", "target": "Add", "within": name} }

// colourAt is code for the strongest of red, green and blue at a point of a picture, which is given in fractions.
func colourAt(img, x, y string) string {
	return fmt.Sprintf(`(img => {
		if (!img?.naturalWidth || !img.checkVisibility()) return "no picture";
		const canvas = new OffscreenCanvas(1, 1).getContext("2d");
		canvas.drawImage(img, (%s) * img.naturalWidth, (%s) * img.naturalHeight, 1, 1, 0, 0, 1, 1);
		const rgb = [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
		return Math.max(...rgb) - Math.min(...rgb) < 100 ? "pale" : ["red", "green", "blue"][rgb.indexOf(Math.max(...rgb))];
	})(%s)`, x, y, img)
}

// showsColour waits for the live picture to be of a page that paint has made.
func showsColour(o *loopback.Onlooker, colour string) {
	o.Holds(colourAt(`document.getElementById("frame")`, ".9", ".9") + fmt.Sprintf(" == %q", colour))
}

func paint(colour string) obj {
	return evaluate(fmt.Sprintf("document.documentElement.style.background = %q", colour))
}

// marksTheButtonOfRow requires that the picked step's mark lies on the blue button in a row of the tea shop's table.
func marksTheButtonOfRow(o *loopback.Onlooker, row int) {
	const mark = `document.querySelector(":checked ~ .pane rect")`
	x, y := fmt.Sprintf(`parseFloat(%s.getAttribute("x")) / 100`, mark), fmt.Sprintf(`parseFloat(%s.getAttribute("y")) / 100`, mark)
	o.Holds(mark + " != null")
	o.Holds(colourAt(`document.querySelector(":checked ~ .pane img")`, x+" + .008", y+" + .015") + ` == "blue"`)
	o.Holds(fmt.Sprintf(`Math.floor((%s * 720 - 125) / 66) == %d`, y, row))
}

func TestLivePictureMoves(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]obj{"by default": byDefault(), "with no video": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, c := newSite(t), newMachine(t, settings).stdio(host{})
			open := func(path string) obj { return obj{"type": "navigate", "url": s.url + path} }
			c.call("jev_actions", do(open("/step/0"), paint("red"))).ok()
			o := c.watch()
			showsColour(o, "red")
			o.Sees("#screen", "idle", "Step 0")

			c.call("jev_actions", do(paint("blue"))).ok()
			showsColour(o, "blue")
			c.call("jev_actions", do(click("Next"), paint("green"))).ok()
			showsColour(o, "green")
			c.call("jev_actions", do(evaluate(`document.querySelector("a").target = "_blank"`), click("Next"), paint("red"))).ok()
			showsColour(o, "red")
			c.call("jev_actions", do(obj{"type": "tab", "index": 0})).ok()
			showsColour(o, "green")

			// A page that moves by itself is live, though no call drives it.
			c.call("jev_actions", do(evaluate(`setInterval(() => document.body.append("."), 200), 1`))).ok()
			o.Sees("#screen", "live", "Step 1")

			c.call("jev_stop", nil).ok()
			o.Sees("#screen", "stopped", "jev_stop")
			c.call("jev_actions", do(open("/step/5"), paint("blue"))).ok()
			showsColour(o, "blue")
			o.Sees("#screen", "idle", "Step 5")

			c.call("jev_stream", obj{"action": "stop"}).ok()
			o.Sees("#screen", "stopped", "This view was closed")
		})
	}
}

func TestAFailureIsExplained(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	plan := []obj{addTea("Oolong"), fill("Deliver to", "12 Kiln Lane"), {"type": "keypress", "keys": []string{"Tab"}}, addTea("Matcha")}
	r := c.call("jev_run", obj{"url": s.url + "/teas.html", "plan": plan, "verify": []string{"field:Deliver to=12 Kiln Lane", "text-contains:Cart: 2"}}).is("needs_decision")
	s.saw(t, "Oolong")

	tells := func(o *loopback.Onlooker) {
		o.Sees(verdictCard,
			"A check fails", `fail Expected the page says "Cart: 2"`, "Found the text is not on the page", `pass Expected the field "Deliver to" holds "12 Kiln Lane"`,
			"Likely cause", "POST /stock 500", `{"error":"no <b>stock</b> service"}`, "Step 4", "Matcha")
		o.Sees(stepRows, "Open "+s.url, `1 Click button "Add" in row: Oolong`, "POST /record?what=Oolong 200", `new text "Cart: 1"`,
			`2 Fill textbox "Deliver to" with "12 Kiln Lane"`, "3 Press Tab", `4 Click button "Add" in row: Matcha`, "POST /stock 500")
		o.Click(stepRows, "Oolong")
		o.Sees(pickedPane, "log: adding <b>tea</b>", "POST /record?what=Oolong 200")
		marksTheButtonOfRow(o, 1)
		o.Press("ArrowDown", "ArrowDown", "ArrowDown")
		o.Sees(pickedPane, "Step 4", "POST /stock 500", "no <b>stock</b> service")
		marksTheButtonOfRow(o, 2)
		o.Holds(`document.querySelector("main i, .line b, pre b") == null`)
	}
	// The viewer is opened late, and has the whole run.
	o := c.watch()
	tells(o)
	o.Sees("#screen", "Tea <i>shop</i>")
	o.Audit("viewer-failure", ".checks")

	visitAt(o, m.reportOf(r.TracePath))
	o.Sees(pickedPane, "Step 4")
	o.Audit("report-failure", ".checks")
	tells(o)
}

func TestAPassAndItsScript(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	script := "click('Add', {within: 'Sencha'})\ntry { click('Gift wrap') } catch {}\nclick('Add', {within: 'Oolong'})\nreturn 'two teas'"
	r := c.call("jev_run", obj{"url": s.url + "/teas.html", "script": script, "verify": []string{"text-contains:Cart: 2"}}).is("verified")
	o := c.watch()
	for _, name := range []string{"viewer-pass", "report-pass"} {
		o.Sees(verdictCard, "Passed", "A script at "+s.url, `pass Expected the page says "Cart: 2"`, "two teas", "2 actions")
		o.Sees(stepRows, "Sencha", "line 1", `Click "Gift wrap" failed line 2`, "Oolong", "line 3", "The end")
		o.Lacks("Earlier")
		o.Audit(name, ".checks")
		// The keyboard alone reaches the steps.
		o.Until("the focus to reach a step", func() string { o.Press("Tab"); return o.Eval("document.activeElement.name") }, func(name string) bool { return name == "step" })
		o.Until("the first step", func() string { o.Press("ArrowDown"); return o.Text(pickedPane) }, func(text string) bool { return strings.Contains(text, "Step 1") })
		marksTheButtonOfRow(o, 0)
		visitAt(o, m.reportOf(r.TracePath))
	}
}

func TestStepsNowAndToCome(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	c.call("jev_run", s.open("/teas.html")).is("done_unverified")
	o := c.watch()
	never := obj{"type": "wait", "check": "text-contains:Sold out", "ms": 30_000}
	waiting := c.start("jev_run", obj{"plan": []obj{addTea("Sencha"), never, fill("Deliver to", "Unsent")}, "verify": []string{"no-errors"}})
	for range 2 {
		o.Sees(verdictCard, "Running", `Now: Wait until the page says "Sold out"`, "not yet", "no-errors")
		o.Sees(stepRows, "1 Click", `2 Wait until the page says "Sold out" now`, `3 Fill "Deliver to" to come`)
		o.Sees("#screen", "live")
		o.Do(action.Action{Type: action.Reload})
	}
	o.Lacks("Unsent")
	waiting.cancel()
	waiting.result()
	o.Sees(verdictCard, "Interrupted")

	never["ms"] = 100
	r := c.call("jev_run", obj{"plan": []obj{click("Use coupon"), never, addTea("Oolong")}}).is("check_failed")
	// Chatter pushes the exception out of neither the step nor the console.
	c.call("jev_actions", do(click("Chat"), click("Gift wrap"), addTea("Sencha"))).is("blocked")
	o.Do(action.Action{Type: action.Reload})
	o.Sees("#console", "Errors", "coupon is not defined", "Console", "chatter")
	for range 2 {
		o.Sees(verdictCard, "Failed", "did not pass within 100 ms", "Likely cause", "exception", "coupon is not defined", "Use coupon")
		o.Sees(stepRows, "Use coupon", `Wait until the page says "Sold out" failed`, `Click button "Chat" by jev_actions`, `Click "Gift wrap" failed`,
			`within "Sencha" skipped`, `within "Oolong" skipped`)
		visitAt(o, m.reportOf(r.TracePath))
	}
	s.saw(t, "Sencha")
}

func TestWhatARunWaitsFor(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	const goal = "Order an oolong tea for 12 Kiln Lane"
	r := c.call("jev_run", obj{"goal": goal, "url": s.url + "/teas.html", "verify": []string{"text-contains:Recorded"}}).is("needs_decision")
	o := c.watch()
	o.Sees(verdictCard, "Waiting for the agent", goal, "What is the next step?", `Click button "Add" in row: Oolong`, `Type into textbox "Deliver to"`)
	answer := func(reply obj) {
		reply["resume"] = r.Resume
		r = c.call("jev_run", reply)
	}
	answer(obj{"choice": r.option("Oolong")})

	c.call("jev_actions", do(click("Start again"))).ok()
	o.Sees(".waiting", "A dialog holds the page", "Empty the <b>cart</b>?")
	c.call("jev_actions", do(obj{"type": "dialog", "accept": false})).ok()
	o.Holds(`!document.querySelector(".waiting")`)

	answer(obj{"choice": r.option("TYPE_TEXT", "Deliver to"), "text": "12 Kiln Lane"})
	order := r.option("Place order")
	answer(obj{"choice": order})
	r.is("needs_review")
	o.Sees(verdictCard, "Waiting for you", "To be approved", `Click button "Place order"`, `textbox "Deliver to" (value: 12 Kiln Lane)`)
	o.Audit("viewer-approval", ".waiting")
	view := o.State().URL
	visitAt(o, m.reportOf(r.TracePath))
	o.Sees(verdictCard, "Stopped for a person", "To be approved", `Click button "Place order"`)
	o.Audit("report-approval", ".waiting")

	visitAt(o, view)
	answer(obj{"approve": true})
	r.is("verified")
	s.saw(t, "Oolong", "12 Kiln Lane")
	for _, address := range []string{m.reportOf(r.TracePath), view} {
		o.Sees(verdictCard, "Passed", fmt.Sprintf("%d decisions", r.Decisions))
		o.Sees(stepRows, `Click button "Place order" approved`)
		if rows := o.Text(stepRows); strings.Count(rows, "Place order") != 1 || o.Text(".waiting") != "" {
			t.Errorf("want the order once, and no wait: %s", rows)
		}
		visitAt(o, address)
	}

	r = c.call("jev_run", obj{"goal": "Place the order", "url": s.url + "/teas.html"}).is("needs_decision")
	answer(obj{"choice": r.option("Place order")})
	o.Sees(".waiting", "To be approved")
	c.call("jev_stop", nil).ok()
	o.Sees(verdictCard, "Stopped for a person", "waits for nothing now")
	o.Sees(stepRows, `Click button "Place order" skipped`)
	o.Lacks("To be approved")
}

func TestABatchLeavesARecord(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	first := c.call("jev_actions", do(obj{"type": "navigate", "url": s.url + "/teas.html"})).ok()
	second := c.call("jev_actions", do(addTea("Sencha"))).ok()
	if first.TracePath != second.TracePath {
		t.Errorf("batches in a row have the traces %s and %s", first.TracePath, second.TracePath)
	}
	o := loopback.Look(t, m.reportOf(second.TracePath))
	o.Sees("main", "Done", "Actions", "2 actions", "1 Go to "+s.url, `2 Click button "Add" in row: Sencha`)
	o.Click(stepRows, "Sencha")
	marksTheButtonOfRow(o, 0)

	// What a batch did beside a run is part of that run.
	r := c.call("jev_run", obj{"goal": "Get a second tea", "verify": []string{"text-contains:Cart: 2"}}).is("needs_decision")
	c.call("jev_actions", do(addTea("Oolong"))).ok()
	r = c.call("jev_run", obj{"resume": r.Resume}).is("verified").lacks("no action taken")
	visitAt(o, m.reportOf(r.TracePath))
	o.Sees("main", "Passed", "1 action", `Click button "Add" in row: Oolong`)
	o.Lacks("no action taken")
}

func TestAChoosersErrorIsShown(t *testing.T) {
	t.Parallel()
	settings, _ := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N == 0 {
			return testkit.ModelReply{Choice: r.Find("Sencha")}
		}
		return testkit.ModelReply{Status: http.StatusUnauthorized}
	})
	settings["recordVideo"] = true
	s, c := newSite(t), newMachine(t, settings).stdio(host{})
	r := c.call("jev_run", obj{"goal": "Get two teas", "url": s.url + "/teas.html"}).is("interrupted")
	o := c.watch()
	o.Sees(verdictCard, "Interrupted", "The chooser gave no usable answer", r.Failure.Detail)
	o.Sees(stepRows, "Sencha", "90% likely", "Ask the chooser for the next step failed", "401")
	o.Lacks(testkit.ModelKey, "Resume to ask")
}

func TestSessionsAreSwitchedBetweenAndSecretsHidden(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	c.call("jev_actions", do(obj{"type": "navigate", "url": s.url + "/step/0"}, paint("red"))).ok()
	o := c.watch()
	// Nothing says that these words are a password until they are typed.
	r := c.call("jev_run", obj{"session": "ann", "goal": "Sign in as ann@example.test, using " + password, "url": s.url + "/login.html#/echo"}).is("needs_decision")
	o.Sees("nav", "default", "ann waiting")
	showsColour(o, "red")
	o.Click("nav a", "ann")
	o.Sees(verdictCard, "Waiting for the agent", "Sign in as ann@example.test")
	showsColour(o, "pale")
	if address := c.call("jev_stream", obj{"action": "status", "session": "ann"}).URL; address != o.State().URL {
		t.Errorf("jev_stream gives %s for the view at %s", address, o.State().URL)
	}
	if address := c.call("jev_stream", obj{"action": "start", "session": "unused"}).URL; !strings.Contains(get(address), "jev-mcp live") {
		t.Errorf("jev_stream gives %s, where there is no view", address)
	}

	r = c.call("jev_run", obj{"resume": r.Resume, "plan": []obj{fill("Email", "ann@example.test"), {"type": "type", "target": "Password", "text": password, "submit": true}}})
	s.saw(t, "step 0", "signed in ann@example.test")
	o.Sees("#console", "Hello {{PASSWORD}}")
	for range 2 {
		o.Sees("main", "using {{PASSWORD}}", `Fill textbox "Password" with "{{PASSWORD}}", then Enter`)
		o.Lacks("c0rrect", "h0rse", url.QueryEscape(password))
		visitAt(o, m.reportOf(r.TracePath))
	}
}

func TestTheViewerOnlyShows(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, obj{"stepPictures": false})
	c := m.stdio(host{})
	r := c.call("jev_run", obj{"url": s.url + "/teas.html", "plan": []obj{addTea("Sencha")}}).is("done_unverified")
	if _, err := os.Stat(filepath.Join(filepath.Dir(r.TracePath), "frames")); err == nil {
		t.Error("steps got pictures, though that is turned off")
	}
	view := c.call("jev_stream", obj{"action": "start"}).URL
	final := "pictures/1/" + filepath.Base(r.FinalScreenshot.ArtifactPath)
	status := func(method, address string) int {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), method, address, nil)))
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		return response.StatusCode
	}
	root := strings.Join(strings.Split(view, "/")[:3], "/") + "/"
	for _, request := range []struct {
		method, address string
		want            int
	}{
		{"GET", view + final, 200}, {"GET", view + "s/default/" + final, 200}, {"GET", root + final, 404}, {"GET", root + "s/default/view", 404},
		{"GET", view + "pictures/1/" + filepath.Base(r.TracePath), 404}, {"GET", view + "pictures/1/..%2Fconfig.json", 404},
		{"GET", view + "s/nobody/", 404}, {"POST", view + "view", 405}, {"DELETE", view + final, 405},
	} {
		if got := status(request.method, request.address); got != request.want {
			t.Errorf("%+v: %d", request, got)
		}
	}
	c.call("jev_stop", nil).ok()
	if got := status("GET", view+"events"); got != http.StatusServiceUnavailable {
		t.Errorf("the events of a session with no browser: %d", got)
	}
	if c.call("jev_stream", obj{"action": "stop"}).ok().Active || get(view) != "" {
		t.Error("the view outlived stop")
	}
}
