package session_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

var widgetDir = flag.String("widgets", filepath.Join(testkit.Root(), "testdata", "widgets"), "the folder of the widget pages and their cases")

// widgetCase is an entry of testdata/widgets/NAME.json.
type widgetCase struct {
	Name string
	Plan json.RawMessage
	// Picks do the same by a chooser's options, as firstBatch takes them.
	Picks []string
	// Script stands in place of the rest, and must return Returns.
	Script, Returns string
	// State is what the library must then hold.
	State map[string]any
	// Stopped holds words of the error, if the plan must fail, and Notes those of its notes. With none, it must have no notes on its typing.
	Stopped, Notes []string
}

// serveWidgets bundles the pages with their libraries, and returns the pages' names.
func serveWidgets(t *testing.T) (s *site, names []string) {
	sources, _ := filepath.Glob(filepath.Join(*widgetDir, "*.jsx"))
	if len(sources) == 0 {
		t.Fatal("there are no pages in", *widgetDir)
	}
	built := t.TempDir()
	options := strings.Fields(`--bundle --splitting --format=esm --jsx=automatic --minify --log-level=error --define:process.env.NODE_ENV="production"
		--loader:.ttf=dataurl --loader:.svg=dataurl --loader:.woff2=dataurl --loader:.png=dataurl`)
	esbuild := exec.Command(filepath.Join(testkit.NodeModule(t, ".bin"), "esbuild"), append(append(sources, options...), "--outdir="+built)...)
	if out, err := esbuild.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	pages := map[string]string{}
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".jsx")
		names = append(names, name)
		if _, err := os.Stat(filepath.Join(built, name+".css")); err == nil {
			pages["/"+name] = fmt.Sprintf(`<link rel=stylesheet href=/built/%s.css>`, name)
		}
		pages["/"+name] += fmt.Sprintf(`<body><script type=module src=/built/%s.js></script>`, name)
	}
	s = serve(t, pages)
	s.Handle("/built/", http.StripPrefix("/built/", http.FileServer(http.Dir(built))))
	return s, names
}

// wantState compares some keys of the library's own state.
func (d *driver) wantState(want map[string]any) {
	d.t.Helper()
	encoded, err := d.InWorld(d.t.Context(), `document.dispatchEvent(new Event("report")), JSON.parse(document.documentElement.dataset.state)`)
	var state map[string]any
	if err != nil || json.Unmarshal([]byte(encoded), &state) != nil || len(want) == 0 {
		d.t.Fatal("no state to compare:", encoded, err)
	}
	for key := range want {
		same(d.t, key, state[key], want[key])
	}
	if d.t.Failed() {
		d.t.Log(outlineOf(d.look()))
	}
}

func (c widgetCase) byPlan(d *driver) {
	result := d.try("%s", strings.Trim(string(c.Plan), "[]"))
	if (result.Stopped == "") != (c.Stopped == nil) {
		d.t.Errorf("stopped: %q %v", result.Stopped, result.Failure)
	}
	has(d.t, fmt.Sprint(result.Stopped, result.Failure), c.Stopped...)
	has(d.t, result.Notes, c.Notes...)
	if c.Notes == nil {
		lacks(d.t, result.Notes, "the field", "was cut", "no click", "still open", "kept moving")
	}
	d.wantState(c.State)
}

func (c widgetCase) byPicks(d *driver) {
	chooser := &firstBatch{t: d.t, picks: c.Picks}
	goal := c.Name + ": " + strings.Join(c.Picks, ", ")
	result, err := run.Do(d.t.Context(), d.Session, chooser, run.Task{Goal: goal}, run.Options{NoReview: true})
	if err != nil || len(chooser.asked) != len(c.Picks)+1 {
		d.t.Error(err, result.Status, result.Message, result.Failure)
	}
	d.wantState(c.State)
}

func TestWidgetLibraries(t *testing.T) {
	t.Parallel()
	site, names := serveWidgets(t)
	browser, err := session.Launch(t.Context(), loopback.Browser())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Close() })
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cases []widgetCase
			data, err := os.ReadFile(filepath.Join(*widgetDir, name+".json"))
			if err != nil || json.Unmarshal(data, &cases) != nil {
				t.Fatal("the cases cannot be read:", err)
			}
			s, err := browser.NewSession(t.Context(), session.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			afresh := func(title string, try func(*driver)) {
				t.Run(title, func(t *testing.T) {
					d := &driver{Session: s, t: t}
					d.open(site.URL + "/" + name)
					try(d)
				})
			}
			for _, c := range cases {
				if c.Script != "" {
					afresh(c.Name+" by script", func(d *driver) { same(d.t, "the value", d.value(c.Script), c.Returns) })
					continue
				}
				afresh(c.Name+" by plan", c.byPlan)
				if c.Picks != nil {
					afresh(c.Name+" by picks", c.byPicks)
				}
			}
		})
	}
}
