package bench

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// Entrant is a chooser under the name that the report gives it.
type Entrant struct {
	Name    string
	Chooser policy.Chooser
}

// Options says how to run a bench.
type Options struct {
	// Repeats is how many times each chooser gets each case.
	Repeats int
	// Floor is the confidence under which a pick is escalated.
	Floor float64
	// OnResult, if set, is called with each result as it is made.
	OnResult func(Result)
}

// Report is the outcome of a bench.
type Report struct {
	Repeats int                `json:"repeats"`
	Cases   int                `json:"cases"`
	Results []Result           `json:"results"`
	Summary map[string]Summary `json:"summary"`

	// choosers are Summary's keys, in the order given.
	choosers []string
}

// Result is one chooser's answer to one case. A nil field is unknown.
type Result struct {
	Case         string   `json:"case"`
	Category     string   `json:"category"`
	Chooser      string   `json:"chooser"`
	Repeat       int      `json:"repeat"`
	Expect       string   `json:"expect"`
	Outcome      string   `json:"outcome"`
	Pick         *string  `json:"pick"`
	Label        *string  `json:"label"`
	Confidence   *float64 `json:"confidence"`
	LatencyMS    int64    `json:"latency_ms"`
	Correct      bool     `json:"correct"`
	InputTokens  *int     `json:"input_tokens"`
	OutputTokens *int     `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	Error        *string  `json:"error"`
	Reason       string   `json:"reason"`

	model     *string
	wantsStop bool
}

// Summary adds up one chooser's results.
type Summary struct {
	Decisions int     `json:"decisions"`
	Correct   int     `json:"correct"`
	Accuracy  float64 `json:"accuracy"`
	// Answered counts the decisions that were not errors.
	Answered int     `json:"answered"`
	Coverage float64 `json:"coverage"`
	Errors   int     `json:"errors"`
	// Abstentions counts done and stuck, right or wrong.
	Abstentions int `json:"abstentions"`
	Escalations int `json:"escalations"`
	// Picks scores the cases that want an action, and Stops those that want none.
	Picks           Score   `json:"picks"`
	Stops           Score   `json:"stops"`
	MedianLatencyMS int64   `json:"median_latency_ms"`
	MinLatencyMS    int64   `json:"min_latency_ms"`
	MaxLatencyMS    int64   `json:"max_latency_ms"`
	InputTokens     int     `json:"input_tokens"`
	OutputTokens    int     `json:"output_tokens"`
	CostUSD         float64 `json:"cost_usd"`
	Model           *string `json:"model"`

	// priced reports that some result had a cost.
	priced bool
}

// Score is how many of some decisions were right.
type Score struct {
	Correct   int `json:"correct"`
	Decisions int `json:"decisions"`
}

// Run puts every case to every entrant, one call at a time and case by case, so
// that all meet the same network. If ctx ends, the report holds what was done.
func Run(ctx context.Context, cases []Case, entrants []Entrant, opts Options) Report {
	r := Report{Repeats: opts.Repeats, Cases: len(cases), Results: []Result{}, Summary: map[string]Summary{}}
asking:
	for _, c := range cases {
		q := c.Question()
		for _, e := range entrants {
			for repeat := 1; repeat <= opts.Repeats; repeat++ {
				d := choosers.Ask(ctx, e.Chooser, q, cmp.Or(c.Floor, opts.Floor))
				if ctx.Err() != nil {
					break asking
				}
				result := Result{
					Case: c.Name, Category: c.Category, Chooser: e.Name, Repeat: repeat, Expect: c.Expect,
					Outcome: d.Outcome, Pick: d.Pick, Label: d.Label, Confidence: d.Confidence, LatencyMS: d.LatencyMS,
					Correct: c.accepts(d), InputTokens: d.InputTokens, OutputTokens: d.OutputTokens, CostUSD: d.CostUSD,
					Reason: d.Reason, model: d.Model, wantsStop: c.wantsStop(),
				}
				if d.Error != "" {
					result.Error = &d.Error
				}
				r.Results = append(r.Results, result)
				if opts.OnResult != nil {
					opts.OnResult(result)
				}
			}
		}
	}
	for _, e := range entrants {
		if s := summarize(r.Results, func(x Result) bool { return x.Chooser == e.Name }); s.Decisions > 0 {
			r.Summary[e.Name], r.choosers = s, append(r.choosers, e.Name)
		}
	}
	return r
}

func summarize(results []Result, counts func(Result) bool) (s Summary) {
	var latencies []int64
	for _, r := range results {
		if !counts(r) {
			continue
		}
		score := &s.Picks
		if r.wantsStop {
			score = &s.Stops
		}
		score.Decisions++
		if r.Correct {
			score.Correct++
		}
		switch policy.Outcome(r.Outcome) {
		case policy.OutcomeError:
			s.Errors++
		case policy.OutcomeDone, policy.OutcomeStuck:
			s.Abstentions++
		case policy.OutcomeEscalate:
			s.Escalations++
		}
		if r.Error == nil || s.Model == nil {
			s.Model = r.model // an answer names the version, an error only the alias
		}
		latencies = append(latencies, r.LatencyMS)
		s.InputTokens += orZero(r.InputTokens)
		s.OutputTokens += orZero(r.OutputTokens)
		s.CostUSD += orZero(r.CostUSD)
		s.priced = s.priced || r.CostUSD != nil
	}
	n := len(latencies)
	if n == 0 {
		return s
	}
	slices.Sort(latencies)
	s.MinLatencyMS, s.MedianLatencyMS, s.MaxLatencyMS = latencies[0], (latencies[(n-1)/2]+latencies[n/2])/2, latencies[n-1]
	s.Decisions, s.Correct, s.Answered = n, s.Picks.Correct+s.Stops.Correct, n-s.Errors
	s.Accuracy, s.Coverage = round(float64(s.Correct)/float64(n), 1e4), round(float64(s.Answered)/float64(n), 1e4)
	s.CostUSD = round(s.CostUSD, 1e8)
	return s
}

func round(x, scale float64) float64 { return math.Round(x*scale) / scale }

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
