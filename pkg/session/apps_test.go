package session_test

import (
	"encoding/json"
	"errors"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

var apps = flag.String("apps", "django wordpress mediawiki dokuwiki", "the apps of scripts/apps to read; mlflow is one more")

func asIs(s string) string { return s }

// outlineOf returns a page's whole outline.
func outlineOf(o *observe.Observation) string {
	page := outline.New(o)
	return page.Writer(asIs).Document(page.All()).Text()
}

var iconGlyphs = regexp.MustCompile(`[\x{e000}-\x{f8ff}]`)

// compareNames counts the controls that Chromium names, and those of them that have that name.
// A style's capitals and an icon font's glyphs are no part of ours, and it ends after 400 characters.
func (d *driver) compareNames(o *observe.Observation) (named, agreed int) {
	d.t.Helper()
	names, err := d.BrowserNames(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	for _, c := range o.Controls {
		want := textkit.Squeeze(iconGlyphs.ReplaceAllString(names[c.ID], " "))
		if want == "" {
			continue
		}
		named++
		if strings.EqualFold(c.Name, want) && !c.Guessed {
			agreed++
		} else {
			d.t.Logf("%s: %s is %q to Chromium", o.URL, c.Describe(), want)
		}
	}
	return named, agreed
}

// markSeen marks the main content's visible controls and returns its visible words, by a rule simpler than the product's.
const markSeen = `(() => {
	const root = document.querySelector("main,[role=main],#content,#dokuwiki__content") ?? document.body;
	const clipped = (el) => el && (getComputedStyle(el).overflow != "visible" && Math.min(el.offsetWidth, el.offsetHeight) <= 1 || clipped(el.parentElement));
	const seen = (el, box) => el.checkVisibility({opacityProperty: true, visibilityProperty: true}) && Math.min(box.width, box.height, box.right, box.bottom) > 1 && !clipped(el);
	const controls = [...root.querySelectorAll("a[href],button,input,select,textarea,summary,[role=button],[role=tab],[role=combobox]")].filter((el) => seen(el, el.getBoundingClientRect()));
	controls.forEach((el) => el.dataset.seen = "");
	const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range(), words = [];
	while (texts.nextNode()) {
		range.selectNodeContents(texts.currentNode);
		if (seen(texts.currentNode.parentElement, range.getBoundingClientRect())) words.push(...texts.currentNode.data.match(/\w+/g) ?? []);
	}
	return {controls: controls.length, words};
})()`

// wantAllOfMain requires every visible control and word of the main content in the outline.
func (d *driver) wantAllOfMain() {
	var want struct {
		Controls int
		Words    []string
	}
	raw, err := d.InWorld(d.t.Context(), markSeen)
	if err := errors.Join(err, json.Unmarshal([]byte(raw), &want)); err != nil {
		d.t.Fatal(err)
	}
	o, err := d.ObserveMatching(d.t.Context(), "[data-seen]")
	if err != nil {
		d.t.Fatal(err)
	}
	controls := slices.DeleteFunc(slices.Clone(o.Matches), func(m observe.Match) bool { return o.Control(m.ID) == nil })
	text := strings.ToLower(outlineOf(o))
	slices.Sort(want.Words)
	missing := slices.DeleteFunc(slices.Compact(want.Words), func(word string) bool { return strings.Contains(text, strings.ToLower(word)) })
	if len(controls) != want.Controls || want.Controls == 0 || len(missing) > 0 {
		d.t.Errorf("%s has %d of %d controls, and lacks the words %q", o.URL, len(controls), want.Controls, missing)
	}
}

// knownFaults holds how the true findings of inspect begin, by app.
var knownFaults = map[string][]string{
	// The last of its breadcrumbs is faint, and the fields in its tables have no labels.
	"django":    {"hard to read, #c4dce8 on #79aec8", "nameless, no label"},
	"mediawiki": {"nameless, no label or aria-label: [e] input#mw-diff"},
	"dokuwiki":  {"nameless, no label or aria-label: [e] textarea#wiki__text", "nameless, no label or aria-label: [e] input.edit"},
	"mlflow":    {"nameless, no text or aria-label: [e] button.du-bois-light-btn"},
}

// wantNoFalseAlarm requires that inspect finds only known faults. A busy machine makes any request slow.
func (d *driver) wantNoFalseAlarm(app, path string) {
	allowed := append([]string{noFaults, "slow request", "  "}, knownFaults[app]...)
	for line := range strings.Lines(d.inspect("")) {
		if !slices.ContainsFunc(allowed, func(start string) bool { return strings.HasPrefix(line, start) }) {
			d.t.Errorf("%s: inspect says: %s", path, line)
		}
	}
}

// survey reads pages, and checks that each control is in the outline once, described like no other and named as by Chromium.
func (d *driver) survey(app, address string, paths []string, ready string) {
	named, agreed := 0, 0
	for _, path := range paths {
		d.open(address + path)
		d.do(`{"type":"wait","check":%q,"ms":30000}`, ready)
		o := d.look()
		n, a := d.compareNames(o)
		if named, agreed = named+n, agreed+a; n < 10 {
			d.t.Errorf("%s has only %d named controls", path, n)
		}
		shown := map[string]int{}
		for _, id := range regexp.MustCompile(`\[e\d+`).FindAllString(outlineOf(o), -1) {
			shown[id[1:]]++
		}
		described := map[string]bool{}
		for _, c := range o.Controls {
			if described[c.Describe()] || shown[c.ID] != 1 {
				d.t.Errorf("%s: %s is described like another, or is in the outline %d times", path, c.Describe(), shown[c.ID])
			}
			described[c.Describe()] = true
		}
		d.wantAllOfMain()
		d.wantNoFalseAlarm(app, path)
	}
	d.t.Logf("%d of %d names agree", agreed, named)
	if 100*agreed < 99*named {
		d.t.Errorf("only %d of %d names agree with Chromium's", agreed, named)
	}
}

func TestNamesAndOutlinesOfRealApps(t *testing.T) {
	// It runs alone: beside the widget tests, a heavy page takes longer to draw than settling waits.
	d := start(t, session.Options{})
	t.Run("python", func(t *testing.T) {
		d.t = t
		d.survey("python", testkit.PythonDocs(t), []string{"/index.html", "/library/index.html", "/library/functions.html"}, "selector:div.body")
	})
	for _, app := range testkit.Apps {
		if !slices.Contains(strings.Fields(*apps), app.Name) {
			continue
		}
		t.Run(app.Name, func(t *testing.T) {
			d.t = t
			address, stop, err := app.Serve(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer stop()
			result, err := run.Batch(t.Context(), d.Session, app.SignIn(address), run.Options{}, time.Time{})
			if err != nil || result.Stopped != "" {
				t.Fatal(err, result)
			}
			d.survey(app.Name, address, app.Pages, app.Ready)
		})
	}
}
