package trace

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

// WriteReport renders the trace as one HTML page that needs no other file and
// runs no script. It takes in the screenshots that can still be found.
func (t *Trace) WriteReport(w io.Writer, title string) error {
	report := timeline.Report{Title: title, Runs: timeline.RunsOf(t.Timeline()), Facts: t.totals()}
	if len(t.Records) > 0 {
		report.Time = strings.Replace(t.Records[0].header().Time, "T", " ", 1)
	}
	sortFailuresFirst(report.Runs)
	report.Tone, report.Verdict = overall(report.Runs)
	if len(report.Runs) == 1 || report.Tone == timeline.Bad {
		worst := slices.MinFunc(report.Runs, func(a, b *timeline.Run) int { return cmp.Compare(urgency(a.Tone), urgency(b.Tone)) })
		telling(worst).Picked = true
	}
	if t.CutOff {
		report.Notices = append(report.Notices, "The trace is cut off in mid-line. Its last record is left out.")
	}
	if leftOut := fillAlbum(t.dir, report.Runs); leftOut > 0 {
		report.Notices = append(report.Notices, textkit.Count(leftOut, "screenshot")+" could not be found or did not fit.")
	}
	return report.Write(w)
}

func urgency(tone timeline.Tone) int {
	return slices.Index([]timeline.Tone{timeline.Bad, timeline.Open, timeline.Plain, timeline.Good}, tone)
}

// sortFailuresFirst keeps the runs of a flow together, and in their order.
func sortFailuresFirst(runs []*timeline.Run) {
	ranks := map[*timeline.Run]int{}
	for start := 0; start < len(runs); {
		end, worst := start+1, urgency(runs[start].Tone)
		for ; end < len(runs) && runs[start].Flow != "" && runs[end].Flow == runs[start].Flow; end++ {
			worst = min(worst, urgency(runs[end].Tone))
		}
		for ; start < end; start++ {
			ranks[runs[start]] = worst
		}
	}
	slices.SortStableFunc(runs, func(a, b *timeline.Run) int { return cmp.Compare(ranks[a], ranks[b]) })
}

func overall(runs []*timeline.Run) (timeline.Tone, string) {
	counts := map[timeline.Tone]int{}
	for _, r := range runs {
		counts[r.Tone]++
	}
	switch {
	case len(runs) == 0:
		return timeline.Open, "No run was recorded"
	case counts[timeline.Bad] > 0:
		return timeline.Bad, fmt.Sprintf("%d of %d runs failed", counts[timeline.Bad], len(runs))
	case counts[timeline.Good] < len(runs):
		return timeline.Open, fmt.Sprintf("%d of %d runs passed", counts[timeline.Good], len(runs))
	}
	return timeline.Good, fmt.Sprintf("All %d runs passed", len(runs))
}

// telling returns the row that says most about how a run ended: the one that failed it, or else the last with a picture.
func telling(r *timeline.Run) *timeline.Row {
	if r.Tone == timeline.Bad && len(r.Causes) > 0 {
		return r.Causes[0].Row
	}
	pictured := new(timeline.Row)
	for _, row := range slices.Backward(r.Rows) {
		if row.State == timeline.Held || row.State == timeline.Failed && r.Tone != timeline.Good {
			return row
		}
		if pictured.Picture.Path == "" {
			pictured = row
		}
	}
	return pictured
}

func (t *Trace) totals() []string {
	var actions, decisions int
	var elapsedMS int64
	for _, r := range t.runs() {
		done, asked := r.counts()
		actions, decisions, elapsedMS = actions+done, decisions+asked, elapsedMS+r.result.ElapsedMS
	}
	summary := t.Summary()
	facts := []string{textkit.Count(actions, "action"), textkit.Count(decisions, "decision")}
	if elapsedMS > 0 {
		facts = append(facts, duration(elapsedMS))
	}
	return append(facts, spending(summary.TotalInputTokens, 0, summary.TotalCostUSD)...)
}
