package trace_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// checkout is a run with a written step, a chooser's step and a DONE, and text
// from the page wherever a page can put it.
func checkout(text, screenshot string) []trace.Record {
	decision := func(outcome, pick string, ms int64) *trace.Decision {
		return &trace.Decision{
			Outcome: outcome, Pick: &pick, Confidence: new(0.8), LatencyMS: ms, Provider: "jev", Model: new("jev-1.14.0"),
			InputTokens: new(1234), CostUSD: new(0.00005), Reason: "picked",
			Probabilities: map[string]float64{pick: 0.75, "CLICK:e2": 0.2, "WAIT": 0.05, "BLOCKED": 0},
		}
	}
	move := func(step int, operation, target, status string) trace.Move {
		return trace.Move{Step: step, Operation: operation, Target: target, Status: status, Screenshot: screenshot}
	}
	options := []trace.Option{{ID: "CLICK:e1", Label: `button "Cart"`}, {ID: "CLICK:e2", Label: text}}
	return []trace.Record{
		&trace.Act{Move: move(1, "TYPE_TEXT", `textbox "Search"`, "attempted")},
		&trace.Act{Move: move(1, "TYPE_TEXT", `textbox "Search"`, "executed"), URL: "https://shop.test/", Note: text},
		&trace.Step{
			Move: move(2, "CLICK", `button "Cart"`, "decision"), Goal: "Open the cart", URL: "https://shop.test/", Title: text,
			Candidates: 2, MatchedTotal: 9, Truncated: true, Decision: decision("act", "CLICK:e1", 100), State: text, Options: options,
		},
		&trace.Act{Move: move(2, "CLICK", `button "Cart"`, "attempted"), OptionID: "CLICK:e1"},
		&trace.Act{Move: move(2, "CLICK", `button "Cart"`, "executed"), OptionID: "CLICK:e1", URL: "https://shop.test/cart"},
		&trace.Step{Move: move(3, "DONE", "", "decision"), Goal: "Open the cart", Decision: decision("done", "DONE", 300)},
		&trace.Episode{
			Goal: "Open the cart", Stopped: "done", Status: "check_failed", Message: text, Steps: 2, Decisions: 2, ElapsedMS: 1500,
			FinalURL: "javascript:" + text, FinalScreenshot: screenshot,
			Checks: []trace.Check{{Spec: "url-contains:cart", Passed: true}, {Spec: "text-contains:Total", Detail: text}},
		},
	}
}

func write(t testing.TB, opts trace.Options, records []trace.Record) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "runs", "run.jsonl")
	w, err := trace.Create(path, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		w.Write(r)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) *trace.Trace {
	t.Helper()
	got, err := trace.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func save(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// The fixture is never regenerated: users keep files like it.
func TestVersion1StillOpensAndIsStillWritten(t *testing.T) {
	records := checkout("Größe", "")
	written := read(t, write(t, trace.Options{}, records))
	stored := read(t, filepath.Join("testdata", "v1.jsonl"))
	for _, got := range []*trace.Trace{written, stored} {
		if diff := cmp.Diff(records, got.Records, cmpopts.IgnoreFields(trace.Header{}, "Time")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWriterTotalsEachRunApart(t *testing.T) {
	var got []any
	write(t, trace.Options{Echo: func(r trace.Record) {
		if e, ok := r.(*trace.Episode); ok {
			got = append(got, []any{e.Provider, *e.MinLatencyMS, *e.MedianLatencyMS, *e.MaxLatencyMS, e.InputTokens, e.CostUSD, *e.StepsDetail[0].Action})
		}
	}}, append(checkout("a", ""), checkout("b", "")...))
	one := []any{"jev", int64(100), int64(200), int64(300), 2468, 0.0001, "click CLICK:e1"}
	if diff := cmp.Diff([]any{one, one}, got); diff != "" {
		t.Error(diff)
	}
}

func TestResumedRunCountsOnce(t *testing.T) {
	first, second := checkout("a", ""), checkout("b", "")
	end := &trace.Episode{Goal: "Open the cart", Reached: true, Resumed: true}
	second[len(second)-1] = end
	got := read(t, write(t, trace.Options{}, append(first, second...))).Summary()
	if got.Episodes != 1 || got.Reached != 1 || got.Steps != 4 || got.TotalInputTokens != 4*1234 || len(end.StepsDetail) != 4 {
		t.Errorf("%+v, with %d steps in detail", got, len(end.StepsDetail))
	}
}

func TestRedactionChangesStringsOnly(t *testing.T) {
	hide := strings.NewReplacer("1234", "{{PIN}}", `a"b`, "{{QUOTE}}", "state", "{{WORD}}").Replace
	path := write(t, trace.Options{Redact: hide}, checkout(`1234 a"b state`, ""))
	step, _ := read(t, path).Records[2].(*trace.Step)
	if step.State != "{{PIN}} {{QUOTE}} {{WORD}}" || step.Options[1].Label != step.State || *step.Decision.InputTokens != 1234 {
		t.Errorf("%s", contents(t, path))
	}
}

func TestOmitState(t *testing.T) {
	data := contents(t, write(t, trace.Options{OmitState: true}, checkout("page", "")))
	if bytes.Contains(data, []byte(`"state"`)) || bytes.Contains(data, []byte(`"options"`)) {
		t.Errorf("%s", data)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestFailureToWriteIsKeptAndEchoGoesOn(t *testing.T) {
	echoed, records := 0, checkout("", "")
	w := trace.NewWriter(fullDisk{}, trace.Options{Echo: func(trace.Record) { echoed++ }})
	for _, r := range records {
		w.Write(r)
	}
	if err := w.Close(); !errors.Is(err, os.ErrClosed) || echoed != len(records) {
		t.Errorf("%v after %d records", err, echoed)
	}
}

func TestJevPilotSummary(t *testing.T) {
	want := trace.Summary{
		Episodes: 2, Steps: 2, Reached: 1, Outcomes: map[string]int{"act": 1, "stuck": 1},
		MedianLatencyMS: new(int64(200)), TotalCostUSD: 0.000042, TotalInputTokens: 1000,
	}
	if diff := cmp.Diff(want, read(t, filepath.Join("testdata", "jev-pilot.jsonl")).Summary()); diff != "" {
		t.Error(diff)
	}
}

func TestTraceCutAtAnyByteKeepsItsWholeLines(t *testing.T) {
	data := contents(t, write(t, trace.Options{}, checkout("日本\"\\", "")[1:3]))
	path := filepath.Join(t.TempDir(), "cut.jsonl")
	for n := range len(data) {
		got := read(t, save(t, path, data[:n]))
		whole := bytes.Count(data[:n+1], []byte("\n"))
		cut := n > 0 && data[n] != '\n' && data[n-1] != '\n'
		if len(got.Records) != whole || got.CutOff != cut {
			t.Fatalf("cut at %d: %d records, cut off %t; want %d, %t", n, len(got.Records), got.CutOff, whole, cut)
		}
	}
}

func TestReadFileNamesTheBadLine(t *testing.T) {
	const good = "\ufeff{\"kind\":\"step\"}\r\n\r\n{\"kind\":\"of a later release\"}\r\n"
	for line, want := range map[string]string{
		"hello":                                  "t.jsonl:4: not a trace record",
		`{"tasks": []}`:                          `t.jsonl:4: not a trace record: it has no "kind"`,
		`{"kind":"step","index":"one"}`:          "t.jsonl:4: not a valid step record",
		`{"kind":"step","version":2}`:            "t.jsonl:4: trace version 2 needs a newer jev-mcp",
		"{\"kind\":\"step\"\n{\"kind\":\"act\"}": "t.jsonl:4: the record is incomplete",
	} {
		_, err := trace.ReadFile(save(t, filepath.Join(t.TempDir(), "t.jsonl"), []byte(good+line)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}
