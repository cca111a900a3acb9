package trace

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

//go:embed report.html
var reportHTML string

//go:embed report.css
var reportCSS string

// leadingOptions is how many probabilities a step shows.
const leadingOptions = 5

// WriteReport renders the trace as one HTML page that needs no other file and
// runs no script. It takes in the screenshots that can still be found.
func (t *Trace) WriteReport(w io.Writer, title string) error {
	tmpl, err := template.New("report").Funcs(template.FuncMap{
		"duration": duration, "cost": cost, "count": textkit.Count, "percent": percent, "contains": strings.Contains,
	}).Parse(reportHTML)
	if err != nil {
		return err
	}
	return tmpl.Execute(w, t.report(title))
}

type report struct {
	Title, Time string
	Style       template.CSS
	Verdict     verdict
	Summary     Summary
	Runs        []runView
	Actions     int
	ElapsedMS   int64
	CutOff      bool
	// LeftOut counts the screenshots that are missing or did not fit.
	LeftOut int
}

// verdict is a result in words. Its tone is "good", "open" or "bad".
type verdict struct{ Tone, Words string }

type runView struct {
	Episode
	Number      int
	Verdict     verdict
	Rows        []*row
	First, Last template.URL
}

// row is one entry in a run's list: a decision, an action, both, or an event.
type row struct {
	Step *Step
	Act  *Act
	// Move is the latest word on what was done.
	Move    Move
	Event   verdict
	Detail  string
	URL     string
	Odds    []odds
	Picture template.URL
}

type odds struct {
	Label       string
	Probability float64
	Picked      bool
}

func (t *Trace) report(title string) report {
	r := report{Title: title, Style: template.CSS(reportCSS), Summary: t.Summary(), CutOff: t.CutOff} //nolint:gosec // Our own file.
	if len(t.Records) > 0 {
		r.Time = strings.Replace(t.Records[0].header().Time, "T", " ", 1)
	}
	pictures := album{dir: t.dir}
	for i, run := range t.runs() {
		r.Runs = append(r.Runs, runView{
			Episode: run.result, Number: i + 1, Verdict: run.verdict(), Rows: run.rows(),
			Last: pictures.embed(run.result.FinalScreenshot), First: pictures.embed(run.result.InitialScreenshot),
		})
		r.ElapsedMS += run.result.ElapsedMS
	}
	// Steps get what room the pictures of the results have left.
	for _, run := range r.Runs {
		shown := run.InitialScreenshot
		for _, row := range run.Rows {
			if path := row.Move.Screenshot; path != "" && path != shown {
				row.Picture, shown = pictures.embed(path), path
			}
			if row.Act != nil && row.Act.Kind == kindAct {
				r.Actions++
			}
		}
	}
	r.Verdict, r.LeftOut = overall(r.Runs), pictures.leftOut
	return r
}

func overall(runs []runView) verdict {
	switch len(runs) {
	case 0:
		return verdict{"open", "No run was recorded"}
	case 1:
		return runs[0].Verdict
	}
	tones := map[string]int{}
	for _, run := range runs {
		tones[run.Verdict.Tone]++
	}
	v := verdict{"good", fmt.Sprintf("%d of %d goals reached", tones["good"], len(runs))}
	if tones["bad"] > 0 {
		v.Tone = "bad"
	} else if tones["open"] > 0 {
		v.Tone = "open"
	}
	return v
}

func (r run) verdict() verdict {
	switch e := r.result; {
	case !r.ended:
		return verdict{"open", "Unfinished"}
	case e.Reached:
		return verdict{"good", "Reached"}
	case e.Stopped == "done" && len(e.Checks) == 0:
		return verdict{"open", "Done, but not checked"}
	}
	return verdict{"bad", "Not reached"}
}

func (r run) rows() []*row {
	var rows []*row
	for _, record := range r.records {
		switch record := record.(type) {
		case *Step:
			rows = append(rows, stepRow(record))
		case *Act:
			if n := len(rows); n == 0 || !rows[n-1].awaits(record) {
				rows = append(rows, new(row))
			}
			rows[len(rows)-1].add(record)
		case *Blocked:
			rows = append(rows, &row{Detail: record.URL, Event: verdict{"bad", "Blocked: this address is not allowed"}})
		case *Episode:
			// Asking the caller and running out of a call's time are routine.
			if record.Status != "needs_decision" && record.Status != "paused" {
				rows = append(rows, &row{Detail: record.Message, Event: verdict{"open", "Stopped as " + record.Status + ", then resumed"}})
			}
		case *Verified:
			rows = append(rows, &row{Detail: record.URL, Event: verdict{"good", "The checks passed before a decision was needed"}})
		}
	}
	return rows
}

func stepRow(s *Step) *row {
	r := &row{Step: s, Move: s.Move, URL: s.URL}
	r.Move.Step = cmp.Or(s.Step, s.Index)
	d := s.Decision
	if d == nil {
		return r
	}
	r.Move.Operation = cmp.Or(s.Operation, d.Outcome)
	r.Move.Target = orZero(d.Label)
	if r.Move.Reason = cmp.Or(d.Error, s.Reason, d.Reason); r.Move.Reason == "picked" {
		r.Move.Reason = ""
	}
	labels := map[string]string{orZero(d.Pick): orZero(d.Label)}
	for _, o := range s.Options {
		// An option with no target, such as DONE, is clearest by its id.
		if strings.Contains(o.ID, ":") {
			labels[o.ID] = o.Label
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.Probabilities)) {
		if p := d.Probabilities[id]; p > 0 {
			picked := id == cmp.Or(orZero(d.Pick), s.Operation)
			r.Odds = append(r.Odds, odds{cmp.Or(labels[id], id), min(p, 1), picked})
		}
	}
	if len(r.Odds) == 0 && s.Probability != nil {
		r.Odds = []odds{{cmp.Or(r.Move.Target, r.Move.Operation), *s.Probability, true}}
	}
	slices.SortStableFunc(r.Odds, func(a, b odds) int { return cmp.Compare(b.Probability, a.Probability) })
	r.Odds = r.Odds[:min(len(r.Odds), leadingOptions)]
	return r
}

// awaits reports whether a tells how the row's decision or attempt ended.
func (r *row) awaits(a *Act) bool {
	if r.Act != nil {
		return r.Act.Status == "attempted" && a.Status != "attempted"
	}
	return r.Step != nil && r.Move.Step == a.Step
}

func (r *row) add(a *Act) {
	r.Act, r.URL = a, cmp.Or(a.URL, r.URL)
	r.Move = Move{
		Step: a.Step, Operation: cmp.Or(a.Operation, "click"), Target: cmp.Or(r.Move.Target, a.Target, a.Clicked),
		Status: a.Status, Reason: a.Reason, Screenshot: cmp.Or(a.Screenshot, r.Move.Screenshot),
	}
}

func duration(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}

func cost(usd float64) string {
	return "$" + strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(usd, 'f', 6, 64), "0"), ".")
}

func percent(p float64) string { return fmt.Sprintf("%.0f%%", p*100) }
