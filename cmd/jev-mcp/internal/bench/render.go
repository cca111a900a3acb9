package bench

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table is rows of cells, the headings first.
type table [][]string

// Table is the summary, overall and by category, in columns for a terminal.
func (r Report) Table() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for i, t := range r.summaries() {
		if i > 0 {
			fmt.Fprintln(w)
		}
		for _, row := range t {
			fmt.Fprintln(w, joinCells(row, printable, "\t"))
		}
	}
	_ = w.Flush() // a Builder cannot fail
	return b.String()
}

// Markdown is the summary, then every result.
func (r Report) Markdown() string {
	results := table{{"case", "chooser", "expect", "got", "correct", "confidence", "ms"}}
	for _, x := range r.Results {
		correct, confidence := "no", ""
		if x.Correct {
			correct = "yes"
		}
		if x.Confidence != nil {
			confidence = fmt.Sprintf("%.2f", *x.Confidence)
		}
		results = append(results, []string{x.Case, x.Chooser, x.Expect, x.got(), correct, confidence, fmt.Sprint(x.LatencyMS)})
	}
	var b strings.Builder
	for i, t := range append(r.summaries(), results) {
		if i > 0 {
			b.WriteString("\n")
		}
		for j, row := range t {
			fmt.Fprintf(&b, "| %s |\n", joinCells(row, escapeMarkdown, " | "))
			if j == 0 {
				b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
	}
	return b.String()
}

// String is the result as one line of progress.
func (x Result) String() string {
	verdict := "MISS"
	if x.Correct {
		verdict = "ok"
	}
	return fmt.Sprintf("%-4s  %s", verdict, printable(fmt.Sprintf("%s, %s: %s (%d ms)", x.Case, x.Chooser, x.got(), x.LatencyMS)))
}

func (x Result) got() string {
	switch {
	case x.Error != nil:
		return "error: " + *x.Error
	case x.Label != nil:
		return x.Outcome + ": " + *x.Label
	}
	return x.Outcome
}

func (s Score) String() string { return fmt.Sprintf("%d/%d", s.Correct, s.Decisions) }

func (r Report) summaries() []table {
	overall := table{{"chooser", "correct", "accuracy", "coverage", "picks", "stops", "abstained", "escalated", "median ms", "range ms", "tokens in", "cost"}}
	for _, name := range r.choosers {
		s, cost := r.Summary[name], "-"
		if s.priced {
			cost = fmt.Sprintf("$%.6f", s.CostUSD)
		}
		overall = append(overall, []string{
			name, Score{s.Correct, s.Decisions}.String(), fmt.Sprintf("%.0f%%", 100*s.Accuracy), fmt.Sprintf("%.0f%%", 100*s.Coverage),
			s.Picks.String(), s.Stops.String(), fmt.Sprint(s.Abstentions), fmt.Sprint(s.Escalations),
			fmt.Sprint(s.MedianLatencyMS), fmt.Sprintf("%d-%d", s.MinLatencyMS, s.MaxLatencyMS), fmt.Sprint(s.InputTokens), cost,
		})
	}
	var categories []string
	for _, x := range r.Results {
		categories = append(categories, x.Category)
	}
	slices.Sort(categories)
	if categories = slices.Compact(categories); len(categories) < 2 {
		return []table{overall}
	}
	byCategory := table{append([]string{"category"}, r.choosers...)}
	for _, category := range categories {
		row := []string{category}
		for _, name := range r.choosers {
			s := summarize(r.Results, func(x Result) bool { return x.Chooser == name && x.Category == category })
			row = append(row, Score{s.Correct, s.Decisions}.String())
		}
		byCategory = append(byCategory, row)
	}
	return []table{overall, byCategory}
}

func joinCells(row []string, escape func(string) string, separator string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = escape(cell)
	}
	return strings.Join(cells, separator)
}

// printable keeps a page's text from breaking a line or steering a terminal.
func printable(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

var markdown = strings.NewReplacer(`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "<", "&lt;", "&", "&amp;")

func escapeMarkdown(s string) string { return markdown.Replace(printable(s)) }
