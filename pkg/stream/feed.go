package stream

import (
	"slices"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// maxSteps holds the longest plan and the chooser's steps after it.
const maxSteps = 300

// Feed holds the progress of the latest run. Keep it up to date whether or not
// a Viewer is open, so that one opened later shows the whole run. The zero
// value is ready; it is safe for concurrent use and never waits for a viewer.
type Feed struct {
	progress latest[progress]
}

type progress struct {
	Goal string `json:"goal"`
	// Status is empty before any run, then "running", then the run's status.
	Status  string     `json:"status"`
	Message string     `json:"message"`
	Steps   []run.Step `json:"steps"`
}

// Begin starts a new run and forgets the last one.
func (f *Feed) Begin(goal string) {
	f.progress.update(func(p *progress) { *p = progress{Goal: goal, Status: "running"} })
}

// Step adds a record, as run.Options.OnStep. The records of one action share a
// line. A run that had ended is running again.
func (f *Feed) Step(s run.Step) {
	f.progress.update(func(p *progress) {
		p.Status, p.Message = "running", ""
		keep := textkit.Last(p.Steps, maxSteps-1)
		if n := len(keep) - 1; n >= 0 && continues(keep[n], s) {
			if s.Probability == nil {
				s.Probability = keep[n].Probability
			}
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
	f.progress.update(func(p *progress) { p.Status, p.Message = string(status), message })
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
