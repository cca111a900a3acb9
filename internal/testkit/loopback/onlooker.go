package loopback

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

var pictures = flag.String("pictures", "", "save pictures of the viewer and the report in this folder")

// Onlooker is a person's own browser, in which they read the viewer or a report.
type Onlooker struct {
	*session.Session
	t testing.TB
}

// Look opens an address in a new browser, 1280 pixels wide.
func Look(t testing.TB, address string) *Onlooker {
	t.Helper()
	s, err := session.Open(t.Context(), session.Options{Browser: Browser(), DevOrigins: []string{"http://127.0.0.1:*"}, Height: 800})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	o := &Onlooker{s, t}
	o.Do(action.Action{Type: action.Navigate, URL: address})
	return o
}

// Do does an action, and returns its value.
func (o *Onlooker) Do(a action.Action) string {
	o.t.Helper()
	outcome, err := o.Act(o.t.Context(), a)
	if err != nil {
		o.t.Fatalf("%s: %v", a.Type, err)
	}
	return outcome.Value
}

// Eval returns the value of some code, as JSON unless it is a string.
func (o *Onlooker) Eval(code string) string {
	o.t.Helper()
	value := o.Do(action.Action{Type: action.Evaluate, Text: &code, MS: new(60_000)})
	var text string
	if json.Unmarshal([]byte(value), &text) == nil {
		return text
	}
	return value
}

// Text returns the visible text of what a selector matches, on one line, with " | " between the elements.
func (o *Onlooker) Text(selector string) string {
	o.t.Helper()
	return o.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText.replace(/\s+/g, " ").trim()).join(" | ")`, selector))
}

// Until waits for what read returns to be as wanted.
func (o *Onlooker) Until(what string, read func() string, isWanted func(string) bool) {
	o.t.Helper()
	ticks := time.NewTicker(50 * time.Millisecond)
	defer ticks.Stop()
	deadline := time.Now().Add(time.Minute)
	for got := read(); !isWanted(got); got = read() {
		if time.Now().After(deadline) {
			o.t.Fatalf("gave up waiting for %s; there is:\n%s", what, got)
		}
		<-ticks.C
	}
}

// Sees waits until the text of what a selector matches has some parts, in order.
func (o *Onlooker) Sees(selector string, parts ...string) {
	o.t.Helper()
	o.Until(fmt.Sprintf("%q in %s", parts, selector), func() string { return o.Text(selector) }, func(text string) bool {
		for _, part := range parts {
			_, rest, found := strings.Cut(text, part)
			if !found {
				return false
			}
			text = rest
		}
		return true
	})
}

// Holds waits until an expression is true.
func (o *Onlooker) Holds(expression string) {
	o.t.Helper()
	o.Until(expression, func() string { return o.Eval(expression) }, func(value string) bool { return value == "true" })
}

// Lacks requires that the page's markup, shown or not, has none of some texts.
func (o *Onlooker) Lacks(texts ...string) {
	o.t.Helper()
	for _, text := range texts {
		found := o.Eval(fmt.Sprintf(`(document.documentElement.textContent + document.documentElement.outerHTML).includes(%q)`, text))
		if found != "false" {
			o.t.Errorf("the page has %q", text)
		}
	}
}

// Click clicks the first element that a selector matches and that has a text.
func (o *Onlooker) Click(selector, text string) {
	o.t.Helper()
	var at [2]float64
	place := o.Eval(fmt.Sprintf(`(() => {
		const e = [...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q));
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector, text))
	if err := json.Unmarshal([]byte(place), &at); err != nil {
		o.t.Fatal(err)
	}
	o.Do(action.Action{Type: action.Click, X: &at[0], Y: &at[1]})
}

// Press presses keys, one after another.
func (o *Onlooker) Press(keys ...string) {
	o.t.Helper()
	for _, key := range keys {
		o.Do(action.Action{Type: action.Keypress, Keys: []string{key}})
	}
}

// Audit requires that the page fits a phone and a desktop, in light and in dark, with no serious finding of
// axe-core and no error of its own. On the phone, all that the selector first matches must be above the fold.
func (o *Onlooker) Audit(name, first string) {
	o.t.Helper()
	axe, err := os.ReadFile(filepath.Join(testkit.NodeModule(o.t, "axe-core"), "axe.min.js"))
	if err != nil {
		o.t.Fatal(err)
	}
	if o.Eval("typeof axe") == "undefined" {
		o.Eval("(() => {" + string(axe) + "\n})()")
	}
	for _, size := range [][2]int{{375, 667}, {1280, 800}} {
		o.Do(action.Action{Type: action.Viewport, Width: size[0], Height: size[1]})
		for _, scheme := range []string{"dark", "light"} {
			o.Do(action.Action{Type: action.Emulate, Options: map[string]string{"colorScheme": scheme}})
			faults := o.Eval(fmt.Sprintf(`(async () => {
				scrollTo(0, 0);
				const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
				const faults = violations.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary);
				if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
				if (document.querySelector(%q).getBoundingClientRect().bottom > innerHeight) faults.push("what comes first is below the fold");
				return faults.join("\n");
			})()`, first))
			if faults != "" {
				o.t.Errorf("%s, %d pixels wide, %s: %s", name, size[0], scheme, faults)
			}
			o.save(fmt.Sprintf("%s-%d-%s.png", name, size[0], scheme))
		}
	}
	entries, _ := o.Logs(0)
	for _, e := range entries {
		if e.Level == "error" {
			o.t.Errorf("%s has an error of its own: %s", name, e.Text)
		}
	}
}

func (o *Onlooker) save(name string) {
	o.t.Helper()
	if *pictures == "" {
		return
	}
	png, err := o.Screenshot(o.t.Context())
	if err == nil {
		err = os.WriteFile(filepath.Join(*pictures, name), png, 0o600)
	}
	if err != nil {
		o.t.Fatal(err)
	}
}
