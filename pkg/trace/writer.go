package trace

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/redact"
)

// Options say what a Writer leaves out and who else hears of a record.
type Options struct {
	// OmitState leaves out what the chooser was shown, what was typed, and the lines that are no errors.
	OmitState bool
	// Flow is given to each Episode.
	Flow string
	// Redact is applied to every string that is written.
	Redact func(string) string
	// Echo is called with each record as it was written, even if writing failed.
	Echo func(Record)
}

// Writer writes the records of one run after another, each line as it comes.
// It is safe for concurrent use, and a nil Writer discards everything.
type Writer struct {
	opts Options

	mu   sync.Mutex
	out  io.Writer
	file *os.File
	// steps are the newest run's. The first told of them are in an episode.
	steps []Step
	told  int
	err   error
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer, opts Options) *Writer { return &Writer{out: out, opts: opts} }

// Create returns a Writer to an emptied file that is private to the user.
func Create(path string, opts Options) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) //nolint:gosec // The caller names the file.
	if err != nil {
		return nil, err
	}
	return &Writer{out: f, file: f, opts: opts}, nil
}

// Write fills in r's derived fields and writes it. A full disk must not stop a
// run, so a failure is kept for Err and Close.
func (w *Writer) Write(r Record) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.complete(r)
	line, err := redact.JSON(r, w.opts.Redact, "kind", "type", "status", "stopped", "ts", "form", "source")
	if w.err == nil && err == nil {
		_, w.err = w.out.Write(append(line, '\n'))
	}
	if err == nil && w.opts.Echo != nil {
		var written Record
		if written, err = parseRecord(line); err == nil {
			w.opts.Echo(written)
		}
	}
	if w.err == nil {
		w.err = err
	}
}

// Err returns the first failure to write, if any.
func (w *Writer) Err() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Close closes the file that Create opened, and returns the first failure.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file != nil {
		w.err = errors.Join(w.err, w.file.Close())
		w.file = nil
	}
	return w.err
}

func (w *Writer) complete(r Record) {
	*r.header() = Header{Kind: r.kind(), Version: version, Time: time.Now().Format("2006-01-02T15:04:05")}
	switch r := r.(type) {
	case *Step:
		r.Index = r.Step
		if w.opts.OmitState {
			r.State, r.Options = "", nil
		}
		detail := *r
		detail.Header, detail.State, detail.Options = Header{}, "", nil
		w.steps = append(w.steps, detail)
	case *Act:
		r.Clicked = r.Target
		if w.opts.OmitState {
			r.Input = ""
		}
		if n := len(w.steps); n > w.told && r.Kind == kindAct && !r.Batch && w.steps[n-1].Step == r.Step {
			w.steps[n-1].Action = new(strings.TrimSpace(strings.ToLower(r.Operation) + " " + r.OptionID))
			w.steps[n-1].Verified = new(false)
		}
	case *Evidence:
		if w.opts.OmitState {
			r.Lines = slices.DeleteFunc(slices.Clone(r.Lines), func(l Line) bool { return !l.Error })
		}
	case *Episode:
		r.Flow = cmp.Or(r.Flow, w.opts.Flow)
		if w.opts.OmitState {
			r.Waiting, r.Ahead = nil, nil
		}
		if !r.Resumed {
			w.steps = w.steps[w.told:]
		}
		if n := len(w.steps); n > 0 && w.steps[n-1].Verified != nil {
			w.steps[n-1].Verified = new(r.Reached)
		}
		r.Type, r.StepsDetail = "result", append([]Step{}, w.steps...)
		r.Checks = append([]Check{}, r.Checks...)
		r.tally(w.steps)
		w.told = len(w.steps)
	}
}

// tally works out the totals of a run from its steps.
func (e *Episode) tally(steps []Step) {
	e.InputTokens, e.OutputTokens, e.CostUSD = 0, 0, 0
	var latencies []int64
	for _, step := range steps {
		d := step.Decision
		if d == nil {
			continue
		}
		latencies = append(latencies, d.LatencyMS)
		e.InputTokens += orZero(d.InputTokens)
		e.OutputTokens += orZero(d.OutputTokens)
		e.CostUSD += orZero(d.CostUSD)
		if d.Provider != "" {
			e.Provider, e.Model = d.Provider, d.Model
		}
	}
	e.CostUSD = roundCost(e.CostUSD)
	if e.MedianLatencyMS = median(latencies); e.MedianLatencyMS != nil {
		e.MinLatencyMS, e.MaxLatencyMS = new(slices.Min(latencies)), new(slices.Max(latencies))
	}
}

func median(values []int64) *int64 {
	n := len(values)
	if n == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[(n-1)/2] + values[n/2]) / 2)
}

func roundCost(usd float64) float64 { return math.Round(usd*1e8) / 1e8 }

func orZero[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}
