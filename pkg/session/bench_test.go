package session_test

import (
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// onLargePage measures a call on a freshly loaded page of 17,000 elements.
func onLargePage(b *testing.B, before, measured func(*driver)) {
	address := testkit.PythonDocs(b) + "/library/stdtypes.html"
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
	onLargePage(b, func(*driver) {}, func(d *driver) { d.look() })
}

func BenchmarkObserveAgain(b *testing.B) {
	onLargePage(b, func(d *driver) { d.look() }, func(d *driver) { d.look() })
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
