package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// maxLine is the longest record that ReadFile takes.
const maxLine = 64 << 20

// Trace is a trace that was read back.
type Trace struct {
	Records []Record
	// CutOff reports that the last line was incomplete and was left out.
	CutOff bool
	// dir is where the trace lay, and its screenshots may be.
	dir string
}

// ReadFile reads a trace of ours or of jev-browser-pilot. It skips records of
// unknown kinds, and takes a file whose writer died in mid-line.
func ReadFile(path string) (*Trace, error) {
	f, err := os.Open(path) //nolint:gosec // The caller names the file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	t := &Trace{dir: filepath.Dir(path)}
	lines := bufio.NewScanner(input.Text(f))
	lines.Buffer(nil, maxLine)
	var cut error
	n := 0
	for lines.Scan() {
		n++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		if cut != nil {
			return nil, cut
		}
		r, err := parseRecord(line)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			cut = fmt.Errorf("%s:%d: the record is incomplete; a trace has one JSON object on each line", path, n)
		case err != nil && !errors.Is(err, errUnknownKind):
			return nil, fmt.Errorf("%s:%d: %w", path, n, err)
		case err == nil:
			t.Records = append(t.Records, r)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, n+1, err)
	}
	t.CutOff = cut != nil
	return t, nil
}

var errUnknownKind = errors.New("unknown kind of record")

func parseRecord(line []byte) (Record, error) {
	// The version of a jev-browser-pilot record, which has none, is 0.
	var h Header
	if err := json.NewDecoder(bytes.NewReader(line)).Decode(&h); err != nil {
		return nil, fmt.Errorf("not a trace record: %w", err)
	}
	if h.Version > version {
		return nil, fmt.Errorf("trace version %d needs a newer jev-mcp", h.Version)
	}
	var r Record
	switch h.Kind {
	case "":
		return nil, errors.New(`not a trace record: it has no "kind"`)
	case kindStep:
		r = new(Step)
	case kindAct, kindAttempt:
		r = new(Act)
	case kindBlocked:
		r = new(Blocked)
	case kindVerified:
		r = new(Verified)
	case kindEpisode:
		r = new(Episode)
	case kindOpening:
		r = new(Opening)
	case kindEvidence:
		r = new(Evidence)
	default:
		return nil, errUnknownKind
	}
	if err := json.Unmarshal(line, r); err != nil {
		return nil, fmt.Errorf("not a valid %s record: %w", h.Kind, err)
	}
	return r, nil
}

// Summary holds the totals of a trace.
type Summary struct {
	Episodes int `json:"episodes"`
	// Steps counts the questions that were put, and Outcomes how they ended.
	Steps            int            `json:"steps"`
	Reached          int            `json:"reached"`
	Outcomes         map[string]int `json:"outcomes"`
	MedianLatencyMS  *int64         `json:"median_latency_ms"`
	TotalCostUSD     float64        `json:"total_cost_usd"`
	TotalInputTokens int            `json:"total_input_tokens"`
}

// Summary adds up the trace. Cost and tokens include a run that never ended.
func (t *Trace) Summary() Summary {
	s := Summary{Outcomes: map[string]int{}}
	var latencies []int64
	for _, run := range t.runs() {
		if run.ended {
			s.Episodes++
		}
		if run.result.Reached {
			s.Reached++
		}
		s.TotalCostUSD += run.result.CostUSD
		s.TotalInputTokens += run.result.InputTokens
		for _, step := range run.steps() {
			s.Steps++
			if d := step.Decision; d != nil {
				s.Outcomes[d.Outcome]++
				latencies = append(latencies, d.LatencyMS)
			}
		}
	}
	s.MedianLatencyMS, s.TotalCostUSD = median(latencies), roundCost(s.TotalCostUSD)
	return s
}

// run is the records of one goal.
type run struct {
	// records has an episode for each of its stops.
	records []Record
	// result is worked out from the records if the run never ended.
	result Episode
	ended  bool
}

// runs files each record under the episode that follows it. Batches that follow each other are one run.
func (t *Trace) runs() []run {
	var runs []run
	var open run
	for _, r := range t.Records {
		open.records = append(open.records, r)
		e, ok := r.(*Episode)
		if !ok {
			continue
		}
		if last := len(runs) - 1; last >= 0 && (e.Resumed || e.Form == formActions && runs[last].result.Form == formActions) {
			open.records, runs = append(runs[last].records, open.records...), runs[:last]
		}
		open.result, open.ended = *e, true
		runs, open = append(runs, open), run{}
	}
	if len(open.records) == 0 {
		return runs
	}
	if last := len(runs) - 1; last >= 0 && continues(open.records) {
		runs[last].records = append(runs[last].records, open.records...)
		return runs
	}
	steps := open.steps()
	open.result.tally(steps)
	for _, step := range steps {
		open.result.Goal = step.Goal
		open.result.StartURL = cmp.Or(open.result.StartURL, step.URL)
	}
	return append(runs, open)
}

// continues reports whether the records after a run's last episode are still that run's: they are of a batch
// beside it, or end with the outlook of a live view, which has the records of one run only.
func continues(records []Record) bool {
	_, isLive := records[len(records)-1].(*Outlook)
	_, isEvidence := records[0].(*Evidence)
	act, isAct := records[0].(*Act)
	return isLive || isEvidence || isAct && act.Batch
}

func (r run) steps() []Step {
	var steps []Step
	for _, record := range r.records {
		if step, ok := record.(*Step); ok {
			steps = append(steps, *step)
		}
	}
	return steps
}
