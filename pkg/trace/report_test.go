package trace_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func render(t testing.TB, path string) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := read(t, path).WriteReport(&page, "Nightly"); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

// publish returns the address of a trace's report.
func publish(t testing.TB, path string) string {
	t.Helper()
	dir := t.TempDir()
	save(t, filepath.Join(dir, "report.html"), render(t, path))
	return testkit.Serve(t, dir) + "/report.html"
}

func picture(t *testing.T) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 1280, 720))); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestReportInABrowser(t *testing.T) {
	t.Parallel()
	const markup = `</pre><img src="/x" onerror="document.title='run'"><button>Injected</button>`
	shot := save(t, filepath.Join(t.TempDir(), "shot.png"), picture(t))
	o := loopback.Look(t, publish(t, write(t, trace.Options{}, checkout(markup, shot))))
	o.Sees("main", "Failed", "Open the cart", "fail", "text-contains:Total", markup, "pass", "url-contains:cart", "2 actions · 2 decisions by jev",
		`1 Fill textbox "Search"`, `2 Click button "Cart"`, "The chooser says that the goal is met")
	o.Click("label", "Cart")
	o.Click("summary", "What the chooser was shown")
	o.Sees(".steps .pane", "100 ms", "2 of 9 candidates", "$0.00005", "75%", "20%", "5%", markup)
	o.Holds(`document.title == "Nightly" && !document.querySelector("button, script, a, img:not([src^='data:image/png'])")`)
	o.Holds(`document.querySelector(":checked ~ .pane img").naturalWidth == 1280`)

	// Each step stands under its own goal, and the failure comes first.
	o.Do(action.Action{Type: action.Navigate, URL: publish(t, filepath.Join("testdata", "jev-pilot.jsonl"))})
	o.Click("summary", "Alpha")
	o.Sees("main", "1 of 2 runs failed", "Open the Omega appendix", "url-contains:omega", "nothing leads there",
		"Open the Alpha report", "url-contains:alpha", `Click a "Alpha report"`)

	o.Do(action.Action{Type: action.Navigate, URL: publish(t, filepath.Join(testkit.Root(), "testdata", "released", "20b4229", "trace.jsonl"))})
	o.Click("summary", "Complete the profile")
	o.Click("summary", "Click Next")
	o.Sees("main", "All 2 runs passed", `1 Fill textbox "Email"`, `4 Choose option "Ecuador"`, `6 Click button "Save profile"`, `1 Click link "Next"`)
}

func TestReportTakesInPicturesOnly(t *testing.T) {
	moved := write(t, trace.Options{}, checkout("", filepath.Join(t.TempDir(), "screenshots", "1.png")))
	if page := render(t, moved); !bytes.Contains(page, []byte("1 screenshot could not be found")) {
		t.Error("missing screenshots are not mentioned")
	}
	beside := filepath.Join(filepath.Dir(moved), "screenshots", "1.png")
	save(t, beside, []byte("private notes"))
	if bytes.Contains(render(t, moved), []byte("<img")) {
		t.Error("a file that is no picture was taken in")
	}
	save(t, beside, picture(t))
	if page := render(t, moved); !bytes.Contains(page, []byte("data:image/png")) || bytes.Contains(page, []byte("could not be found")) {
		t.Error("a picture that was moved with its trace is not found")
	}
}

func TestWhatLooksLikeAPasswordIsInNoTitle(t *testing.T) {
	for goal, want := range map[string]string{
		`Sign in with the password "open sesame", then pay`: "Sign in with the password •••, then pay",
		"user ann, Password: hunter2; then pay":             "user ann, Password: •••; then pay",
		`Sign in with the password "{{ANN}}"`:               `Sign in with the password "{{ANN}}"`,
		"with the password: horse":                          "with the password: •••",
		"Set the password to correct-horse":                 "Set the password to •••",
		"with password `Tiger`":                             "with password •••",
		"See that a password is required.":                  "See that a password is required.",
		"Open the password settings":                        "Open the password settings",
	} {
		records := trace.Trace{Records: []trace.Record{&trace.Episode{Goal: goal}}}
		if got := timeline.RunsOf(records.Timeline())[0].Title; got != want {
			t.Errorf("%q is shown as %q", goal, got)
		}
	}
}

func TestACheckSaysWhatItExpects(t *testing.T) {
	for spec, want := range map[string]string{
		"request:POST /api?do=save = 2xx": "the request POST /api?do=save gets the status 2xx",
		"field:Sum=a=b":                   `the field "Sum" holds "a=b"`,
		" Text-Contains:a=b":              `the page says "a=b"`,
		"file-contains:out.csv::Ann":      `the file out.csv holds "Ann"`,
		"file-contains:out.csv":           "the file out.csv exists",
		"unheard-of:x":                    "",
	} {
		records := trace.Trace{Records: []trace.Record{&trace.Episode{Checks: []trace.Check{{Spec: spec}}}}}
		if got := timeline.RunsOf(records.Timeline())[0].Checks[0].Expected; got != want {
			t.Errorf("%q is shown as %q", spec, got)
		}
	}
}

func TestARejectedFormIsACause(t *testing.T) {
	records := trace.Trace{Records: []trace.Record{
		&trace.Act{Move: trace.Move{Operation: "CLICK", Status: "attempted"}, Ref: 1, URL: "/list"},
		&trace.Act{Move: trace.Move{Operation: "CLICK", Status: "executed"}, Ref: 1, URL: "/add"},
		&trace.Evidence{Ref: 1, Screenshot: "list.jpg", Box: [4]float64{.1, .1, .1, .1}},
		&trace.Evidence{Ref: 1, Lines: []trace.Line{{Source: "message", Text: "Welcome"}}},
		&trace.Act{Move: trace.Move{Operation: "CLICK"}, Ref: 2},
		&trace.Evidence{Ref: 2, Screenshot: "add.jpg", Box: [4]float64{.1, 4.9, .1, .1}},
		&trace.Evidence{Ref: 2, Lines: []trace.Line{{Source: "request", Text: "POST /add 200"}, {Source: "message", Text: "A name is required"}}},
		&trace.Episode{Status: "check_failed"},
	}}
	run := timeline.RunsOf(records.Timeline())[0]
	if len(run.Causes) != 1 || run.Causes[0].Text != "A name is required" {
		t.Errorf("the causes are %+v", run.Causes)
	}
	if got := run.Rows[0].URL; got != "/list" {
		t.Errorf("the picture of /list is said to be of %s", got)
	}
	if run.Rows[1].Picture.IsMarked() {
		t.Error("a mark outside its picture is said to be there")
	}
}

// longRun writes the trace of 1,000 steps, each with lines and a picture of its own. The pictures come to 60 MB.
// An error in step 300 fails it.
func longRun(t testing.TB) string {
	t.Helper()
	noise, random := image.NewGray(image.Rect(0, 0, 1280, 720)), rand.New(rand.NewPCG(1, 2))
	for i := range 1280 * 80 {
		noise.Pix[i] = uint8(random.UintN(256))
	}
	var frame bytes.Buffer
	if err := jpeg.Encode(&frame, noise, &jpeg.Options{Quality: 60}); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var records []trace.Record
	for n := 1; n <= 1000; n++ {
		// The bytes after a JPEG's end make it differ from the others.
		path := save(t, filepath.Join(dir, fmt.Sprint(n, ".jpg")), fmt.Append(frame.Bytes(), n))
		lines := []trace.Line{{Source: "console", Text: "log: saving"}, {Source: "request", Text: fmt.Sprintf("POST /rows/%d 200", n)}}
		if n == 300 {
			lines[1] = trace.Line{Source: "request", Text: "POST /rows/300 500", Error: true}
		}
		records = append(records,
			&trace.Act{Move: trace.Move{Step: n, Operation: "CLICK", Target: fmt.Sprintf(`button "Save" in row: %d`, n), Status: "executed"}, Ref: n, Note: "it is gone"},
			&trace.Evidence{Ref: n, Screenshot: path, Box: [4]float64{.1, .2, .1, .1}}, &trace.Evidence{Ref: n, Lines: lines, Receipt: lines[1].Text})
	}
	return write(t, trace.Options{}, append(records, &trace.Episode{Status: "check_failed", Form: "script"}))
}

func TestALongReportKeepsThePictureThatMatters(t *testing.T) {
	t.Parallel()
	path := longRun(t)
	if size := len(render(t, path)); size > 25<<20 {
		t.Errorf("the report has %d bytes", size)
	}
	o := loopback.Look(t, publish(t, path))
	o.Sees(".verdict, .notice", "Likely cause", "POST /rows/300 500", "1000 actions", "did not fit")
	o.Holds(`document.querySelectorAll(".steps > li").length == 1000`)
	o.Holds(`document.querySelector("#step0-300:checked ~ .pane img")?.naturalWidth == 1280`)
}

// BenchmarkOpeningALongReport times a report of 1,000 steps, from the request until it has loaded and been drawn.
func BenchmarkOpeningALongReport(b *testing.B) {
	address := publish(b, longRun(b))
	o := loopback.Look(b, "about:blank")
	for b.Loop() {
		o.Do(action.Action{Type: action.Navigate, URL: address})
		o.Holds(`new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, document.readyState == "complete")))`)
		if !strings.HasPrefix(o.Text("h1"), "Failed") {
			b.Fatal("the report is not shown")
		}
	}
}
