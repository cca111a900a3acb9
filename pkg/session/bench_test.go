package session_test

import (
	"os"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// largePage has 17,000 elements.
const largePage = "/library/stdtypes.html"

// onPage measures a call on a freshly loaded page.
func onPage(b *testing.B, address string, before, measured func(*driver)) {
	d := start(b, session.Options{})
	for b.Loop() {
		b.StopTimer()
		d.open("about:blank")
		d.open(address)
		before(d)
		b.StartTimer()
		measured(d)
	}
}

func BenchmarkObserveFirst(b *testing.B) {
	onPage(b, testkit.PythonDocs(b)+largePage, func(*driver) {}, func(d *driver) { d.look() })
}

// BenchmarkObserveForeign has the page's style sheets on another origin, where scripts cannot read them.
func BenchmarkObserveForeign(b *testing.B) {
	html, err := os.ReadFile(testkit.PythonDocsDir + largePage)
	if err != nil {
		b.Fatal(err)
	}
	site := serve(b, map[string]string{"/": `<base href="` + testkit.PythonDocs(b) + largePage + `">` + string(html)})
	onPage(b, site.URL, func(*driver) {}, func(d *driver) { d.look() })
}

func BenchmarkObserveAgain(b *testing.B) {
	onPage(b, testkit.PythonDocs(b)+largePage, func(d *driver) { d.look() }, func(d *driver) { d.look() })
}

func BenchmarkFullAXTree(b *testing.B) {
	onPage(b, testkit.PythonDocs(b)+largePage, func(*driver) {}, func(d *driver) {
		if err := d.FullAXTree(b.Context()); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkStep is a click and the reading after it.
func BenchmarkStep(b *testing.B) {
	d := visit(b, `<button onclick="count.textContent++">Count</button><p id=count>0`)
	id := d.control("Count").ID
	before := d.Trips()
	for b.Loop() {
		d.act(clickOn(id))
		d.look()
	}
	b.ReportMetric(float64(d.Trips()-before)/float64(b.N), "trips/op")
}
