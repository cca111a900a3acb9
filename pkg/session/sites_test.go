package session_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// todoPlan adds, completes, renames, deletes and filters todos, in any framework.
const todoPlan = `[
	{"type":"type","target":"What needs to be done?","text":"Buy milk","submit":true},
	{"type":"type","target":"What needs to be done?","text":"Walk dog","submit":true},
	{"type":"type","target":"What needs to be done?","text":"Pay rent","submit":true},
	{"type":"type","target":"What needs to be done?","text":"Call Ana","submit":true},
	{"type":"click","target":"checkbox","within":"Buy milk"},
	{"type":"double_click","target":"Walk dog"},
	{"type":"keypress","keys":["Control","a"]},
	{"type":"type","text":"Walk cat","submit":true},
	{"type":"move","target":"Pay rent"},
	{"type":"click","target":"destroy","within":"Pay rent"},
	{"type":"click","target":"Active"}]`

// docs/pages.md names the examples that the plan cannot finish, and why.
var frameworks = flag.String("frameworks", "ampersand angularjs atmajs backbone backbone_marionette canjs closure dojo "+
	"emberjs exoskeleton gwt knockoutjs polymer ractive react sammyjs spine typescript-angular vanillajs vue", "the TodoMVC examples to run, or *")

var todoNames = regexp.MustCompile(`Buy milk|Walk \w+|Pay rent|Call Ana`)

func TestOnePlanInManyFrameworks(t *testing.T) {
	t.Parallel()
	root := testkit.NodeModule(t, "todomvc")
	site := serve(t, nil)
	site.Handle("/", http.FileServer(http.Dir(root)))
	// One example fails whenever a random id happens to be all digits, so chance is seeded.
	site.HandleFunc("/examples/{name}/{$}", func(w http.ResponseWriter, r *http.Request) {
		page, _ := os.ReadFile(filepath.Join(root, "examples", r.PathValue("name"), "index.html"))
		const seeded = `<script>{let seed = 7; Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647}</script></head>`
		_, _ = w.Write(bytes.Replace(page, []byte("</head>"), []byte(seeded), 1))
	})
	address := site.URL
	var pages []string
	for pattern := range strings.FieldsSeq(*frameworks) {
		found, _ := filepath.Glob(root + "/examples/" + pattern + "/index.html")
		if pages = append(pages, found...); len(found) == 0 {
			t.Errorf("there is no example %s", pattern)
		}
	}
	for _, page := range pages {
		name := filepath.Base(filepath.Dir(page))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := fresh(t, session.Options{})
			task := run.Task{URL: address + "/examples/" + name + "/"}
			noError(t, json.Unmarshal([]byte(todoPlan), &task.Plan))
			result, err := run.Do(t.Context(), d.Session, nil, task, run.Options{PlanOnly: true})
			if err != nil || result.Status != run.DoneUnverified {
				t.Fatal(err, result.Message, result.Failure)
			}
			same(t, "active", todoNames.FindAllString(result.Page.Text, -1), []string{"Walk cat", "Call Ana"})
			same(t, "completed", todoNames.FindAllString(d.click("Completed").Page.Text, -1), []string{"Buy milk"})
		})
	}
}

func TestJQueryUI(t *testing.T) {
	t.Parallel()
	// Debian's demos refer to their scripts by absolute path, one of them outdated.
	site := serve(t, nil)
	site.Handle("/usr/share/", http.FileServer(http.Dir("/")))
	site.Handle("/usr/share/nodejs/require.js", http.RedirectHandler("/usr/share/nodejs/requirejs/require.js", http.StatusFound))
	d := fresh(t, session.Options{})
	demo := func(name string, try func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			d.t = t
			d.open(site.URL + "/usr/share/doc/libjs-jquery-ui-docs/examples/" + name + ".html")
			try(t)
		})
	}
	demo("autocomplete/default", func(t *testing.T) {
		d.do(`{"type":"type","target":"Tags","text":"ja"}`)
		has(t, describe(d.look()), `"Java"`, `"JavaScript"`)
		d.click("JavaScript")
		same(t, "value", d.control("Tags").Value, "JavaScript")
	})
	demo("datepicker/default", func(t *testing.T) {
		same(t, "abilities", d.control("Date").Can, observe.Type|observe.Click)
		d.do(`{"type":"type","target":"Date","text":"03/01/2031"}`)
		d.click("Next", "17")
		same(t, "value", d.control("Date").Value, "04/17/2031")
	})
	demo("dialog/modal-form", func(t *testing.T) {
		d.click("Create new user")
		if opener := d.control(`button "Create new user"`); opener.CoveredBy == "" {
			t.Error("the page behind the dialog is not covered")
		}
		page := d.do(`{"type":"type","target":"Name","text":"Quinn"},{"type":"type","target":"Email","text":"q@example.com"},
			{"type":"click","target":"Create an account"}`).Page
		has(t, page.Text, "Quinn\nq@example.com")
	})
	demo("menu/default", func(t *testing.T) {
		has(t, d.try(`{"type":"click","target":"Toys (n/a)"}`).Stopped, "disabled")
		d.do(`{"type":"move","target":"Music"},{"type":"click","target":"Jazz"}`)
		has(t, describe(d.look()), `menuitem "Freejazz"`)
		lacks(t, d.click("Big Band").Page.Text, "Freejazz")
	})
	demo("slider/steps", func(t *testing.T) {
		d.do(`{"type":"keypress","target":"slider handle","keys":["ArrowRight"]}`)
		same(t, "value", d.control("Donation").Value, "$150")
		d.do(`{"type":"drag","target":"slider handle","to":"Increment slider values"}`) // A paragraph as wide as the track.
		same(t, "value", d.control("Donation").Value, "$250")
	})
	demo("sortable/default", func(t *testing.T) {
		has(t, d.do(`{"type":"drag","target":"Item 1","to":"Item 4"}`).Page.Text, "Item 2\nItem 3\nItem 4\nItem 1\nItem 5")
		has(t, d.do(`{"type":"drag","target":"Item 7","to":"Item 2"}`).Page.Text, "Item 7\nItem 2\nItem 3")
	})
	demo("tabs/default", func(t *testing.T) {
		text := d.click("Proin dolor").Page.Text
		has(t, text, "Morbi tincidunt")
		lacks(t, text, "Proin elit arcu")
		d.wantControls(`tab "Nunc tincidunt" (collapsed)`, `tab "Proin dolor" (expanded, selected)`, `tab "Aenean lacinia" (collapsed)`)
	})
	demo("selectmenu/default", func(t *testing.T) {
		d.do(`{"type":"select","target":"Select a speed","text":"Fast"}`)
		same(t, "value", d.look().Controls[0].Value, "Fast")
		d.click("Select a number", "7")
		same(t, "value", d.look().Controls[2].Value, "7")
	})
}
