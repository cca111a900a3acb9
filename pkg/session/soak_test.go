//go:build unix

package session_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// footprint returns the live heap and the fewest goroutines seen over a moment,
// which leaves out those that are just ending.
func footprint() (heap int64, goroutines int) {
	goroutines = runtime.NumGoroutine()
	for range 5 {
		runtime.GC()
		goroutines = min(goroutines, runtime.NumGoroutine())
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc), goroutines
}

// Each round is a run of ten steps and then a fault. The server counts the clicks.
func TestSoak(t *testing.T) {
	const rounds, warmUp, stepsPerRound = 100, 20, 10
	out := newWitness(t)
	home := serve(t, map[string]string{
		// The log is filled first, so that its growth to its limit is not taken for a leak.
		"/noisy": `<script>for (let i = 0; i < 5000; i++) console.log("a line of about the usual length, number", i)</script>`,
		"/": out.in(`<h1>Home</h1><input aria-label=Name><select aria-label=Size><option>S<option>L</select>
			<button onclick="log('add'); fetch('/missing'); console.log('added')">Add</button>
			<a href="/second">Next</a> <a href="OUT/x">Out</a> <a href="/never">Silent</a>
			<button onclick="alert('Hello')">Alert</button> <button onclick="window.open('/popup')">Popup</button>`),
		"/second": `<h1>Second</h1><iframe src="/popup"></iframe>`,
		"/popup":  `<button onclick="window.close()">Close</button>`,
	})
	d := start(t, session.Options{AllowedOrigins: []string{home.URL}})
	d.site = home
	d.open(home.URL + "/noisy")
	task := taskOf(t, `{"type":"navigate","url":"`+home.URL+`"},{"type":"type","target":"Name","text":"Ann"},{"type":"select","target":"Size","text":"L"},
		{"type":"click","target":"Add"},{"type":"click","target":"Add"},{"type":"click","target":"Add"},{"type":"keypress","keys":["Tab"]},
		{"type":"click","target":"Next"},{"type":"back"},{"type":"click","target":"Add"}`, "text-contains:Home")
	silent := taskOf(t, `{"type":"click","target":"Silent"}`)
	faults := []func(){
		func() { d.kill("renderer"); until(t, "the crash", d.TabLost) },
		func() { d.closeTab(); until(t, "the tab to close", d.TabLost) },
		func() { same(t, "status", d.try(`{"type":"click","target":"Out"}`).Status, run.Blocked) },
		func() { d.click("Alert") },
		func() { d.click("Popup", "Close") },
		func() {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			result, err := run.Do(ctx, d.Session, nil, silent, run.Options{})
			noError(t, err)
			wantStatus(t, result, run.Interrupted)
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var heap int64
	var goroutines, processes int
	for round := 1; round <= rounds; round++ {
		_, result := d.pursue(nil, task, run.Options{})
		wantStatus(t, result, run.Verified)
		same(t, "steps", result.Executed, stepsPerRound)
		d.wantLog(strings.Fields("add add add add")...)
		if round == warmUp {
			heap, goroutines = footprint()
			processes = len(d.processes(""))
		}
		if round < rounds {
			faults[random.IntN(len(faults))]()
		}
	}
	heapNow, goroutinesNow := footprint()
	processesNow := len(d.processes(""))
	t.Logf("from step %d to %d: heap %d to %d KB, goroutines %d to %d, browser processes %d to %d",
		warmUp*stepsPerRound, rounds*stepsPerRound, heap>>10, heapNow>>10, goroutines, goroutinesNow, processes, processesNow)
	// The browser keeps up to six connections to a server, each with three goroutines here.
	if heapNow > heap+1<<20 || goroutinesNow > goroutines+18 || processesNow > processes+3 {
		t.Error("the footprint grew")
	}
	requests, _ := out.seen()
	same(t, "requests outside", requests, nil)
}
