package stream

import (
	"cmp"
	"slices"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

const (
	// maxSteps is how many steps a "run" event carries.
	maxSteps = 300
	// A Feed keeps the newest runs, while they have no more records than this in all. A script of 1,000 actions has about 4,000.
	maxRuns    = 20
	maxRecords = 10_000
)

// Feed holds the newest runs. Keep it up to date whether or not a Viewer is open,
// so that one opened later shows the whole run. The zero value is ready; it is safe
// for concurrent use and never waits for a viewer.
type Feed struct {
	history latest[history]
}

// history is a Feed's content. Readers may hold a copy, so its lists are only ever added to or replaced.
type history struct {
	// earlier is oldest first.
	earlier []entry
	current entry
}

// entry is one run, or a series of batches.
type entry struct {
	// id counts from 1.
	id      int
	records []trace.Record
	// outlook is that of the run while it works, and batch that of the last batch since it stopped.
	outlook, batch *trace.Outlook
	// stop is the run's result while it stands, and closed says that it will not go on.
	stop     *trace.Episode
	closed   bool
	progress progress
}

// progress is the data of a "run" event.
type progress struct {
	Goal string `json:"goal"`
	// Status is empty before any run, then "running", then the run's status.
	Status  string     `json:"status"`
	Message string     `json:"message"`
	Steps   []run.Step `json:"steps"`
}

// Begin starts a new run.
func (f *Feed) Begin(goal string) {
	f.history.update(func(h *history) {
		if h.current.id > 0 {
			h.earlier = textkit.Last(append(h.earlier, h.current), maxRuns-1)
		}
		h.current = entry{id: h.current.id + 1, progress: progress{Goal: goal, Status: "running"}}
	})
}

// Record adds to the run, as run.Options.OnRecord. A run that has records needs neither Step
// nor End to be shown, and is shown with its checks, its steps' effects and what it waits for.
func (f *Feed) Record(record trace.Record) {
	f.history.update(func(h *history) {
		e := &h.current
		switch r := record.(type) {
		case *trace.Outlook:
			e.foresee(r)
			return
		case *trace.Episode:
			e.stop, e.outlook, e.batch = r, nil, nil
		}
		e.records = append(e.records, record)
		h.trim()
	})
}

func (e *entry) foresee(o *trace.Outlook) {
	switch {
	case o.Closed:
		e.closed = true
	case o.Form == "actions":
		e.batch = o
	default:
		e.stop, e.outlook, e.batch = nil, o, nil
	}
}

// trim forgets the oldest runs, and then the start of the current one.
func (h *history) trim() {
	h.current.records = textkit.Last(h.current.records, maxRecords)
	room := maxRecords - len(h.current.records)
	for i, e := range slices.Backward(h.earlier) {
		room -= len(e.records)
		if room < 0 {
			h.earlier = slices.Clone(h.earlier[i+1:])
			return
		}
	}
}

// Step adds a record, as run.Options.OnStep. The records of one action share a
// line. A run that had ended is running again.
func (f *Feed) Step(s run.Step) {
	f.history.update(func(h *history) {
		p := &h.current.progress
		p.Status, p.Message = "running", ""
		keep := textkit.Last(p.Steps, maxSteps-1)
		if n := len(keep) - 1; n >= 0 && continues(keep[n], s) {
			s.Probability = cmp.Or(s.Probability, keep[n].Probability)
			keep = keep[:n]
		}
		p.Steps = append(slices.Clip(keep), s) // a copy, as viewers may be reading
	})
}

func continues(last, s run.Step) bool {
	return last.Step == s.Step && last.Operation == s.Operation && s.Status != "decision" &&
		(last.Status == "decision" || last.Status == "attempted")
}

// End says why the run stopped.
func (f *Feed) End(status run.Status, message string) {
	f.history.update(func(h *history) { h.current.progress.Status, h.current.progress.Message = string(status), message })
}

// latest is a value whose readers see only the newest, and never hold up a writer.
type latest[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{}
}

func (l *latest[T]) update(change func(*T)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.value)
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// get also returns a channel that the next update closes.
func (l *latest[T]) get() (T, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.value, l.changed
}
