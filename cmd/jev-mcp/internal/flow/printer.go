package flow

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// printer writes one flow's live lines.
type printer struct {
	mu      *sync.Mutex
	out     io.Writer
	prefix  string
	verbose bool
	// trouble is the last that was said of a plan's step that needs healing.
	trouble string
}

// printf writes one line. Control characters become spaces, so that a page's
// text can neither start a line of its own nor command the terminal.
func (p *printer) printf(format string, args ...any) {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, p.prefix+fmt.Sprintf(format, args...))
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = fmt.Fprintln(p.out, strings.TrimRight(line, " "))
}

func (p *printer) record(record trace.Record) {
	switch r := record.(type) {
	case *trace.Step:
		p.decision(r)
	case *trace.Act:
		p.act(r)
	case *trace.Episode:
		p.result(r)
	}
}

func (p *printer) decision(s *trace.Step) {
	d := s.Decision
	if d == nil {
		return
	}
	if s.Note != "" && s.Note != p.trouble {
		p.trouble = s.Note
		p.printf("  %s", s.Note)
	}
	facts := fmt.Sprintf("%s, %d ms", d.Outcome, d.LatencyMS)
	if d.Confidence != nil {
		facts = fmt.Sprintf("%s, confidence %.2f, %d ms", d.Outcome, *d.Confidence, d.LatencyMS)
	}
	p.printf("  step %d: %s (%s)", s.Step, words(cmp.Or(s.Operation, "no answer"), *cmp.Or(d.Label, new(""))), facts)
	if p.verbose {
		p.printf("    %s; %d of %d candidates were shown at %s", cmp.Or(d.Error, d.Reason), s.Candidates, s.MatchedTotal, s.URL)
	}
}

func (p *printer) act(a *trace.Act) {
	switch {
	case a.Status == "attempted" || a.Status == "missed":
		return
	case a.Status != "executed":
		p.printf("  step %d: %s (%s)", a.Step, words(a.Operation, a.Target), words(a.Status+":", a.Reason))
	case a.OptionID == "":
		// A chooser's pick already has its line.
		p.printf("  step %d: %s (plan)", a.Step, words(a.Operation, a.Target))
	}
	if p.verbose && a.Note != "" {
		p.printf("    %s", a.Note)
	}
	if a.Receipt != "" {
		p.printf("    %s", a.Receipt)
	}
}

func (p *printer) result(e *trace.Episode) {
	for _, check := range e.Checks {
		p.printf("  %s", checkLine(check))
	}
	if !e.Reached || e.Caveat != "" || p.verbose {
		p.printf("  %s", explain(e))
	}
	p.printf("  result: reached=%t stopped=%s steps=%d decisions=%d time=%dms cost=$%.6f",
		e.Reached, e.Stopped, e.Steps, e.Decisions, e.ElapsedMS, e.CostUSD)
}

// advice passes on a task's outputs and notes, and names the flag that would have let it go on.
func (p *printer) advice(t task, r *run.Result) {
	p.trouble = ""
	for _, output := range r.Outputs {
		if catalog.ActionOf(output.Type).Type == "" {
			p.printf("  the script's %s:", output.Type)
		} else {
			p.printf("  step %d returned:", output.Step)
		}
		for line := range strings.Lines(output.Value) {
			p.printf("    %s", line)
		}
	}
	for _, picture := range r.Pictures {
		p.printf("  step %d took %s", picture.Step, picture.Path)
	}
	for _, note := range r.Notes {
		p.printf("  note: %s", note)
	}
	switch {
	case r.Status == run.DoneUnverified:
		p.printf("  a task with no check is never reached: give it a --verify, or a \"verify\" in its file")
	case r.Approvable:
		p.printf("  pass --no-review to let the chooser do this, or write the step into a plan")
	case r.Status == run.StepLimit:
		p.printf("  raise --steps (and --max-steps-cap) to go further")
	case t.Script != "":
	case t.opts.PlanOnly && r.Stopped == "stuck":
		p.printf("  if the page has changed, pass --provider to repair the plan, and --save-plan to keep it")
	case t.opts.NoTyping && r.Stopped == "stuck":
		p.printf("  if the goal needs text typed, pass --allow-typing")
	case r.Status == run.NeedsDecision:
		p.printf("  put the text in the task's \"values\", or in a step of its plan")
	}
}

func (p *printer) question(q *policy.Question) {
	for line := range strings.Lines(q.State) {
		p.printf("%s", line)
	}
	p.printf("")
	p.printf("OPTIONS:")
	for _, o := range q.Options {
		p.printf("[%s] %s", o.ID, o.Label)
	}
}

func checkLine(c trace.Check) string {
	mark := "fail"
	if c.Passed {
		mark = "pass"
	}
	return fmt.Sprintf("%s: %s (%s)", mark, c.Spec, c.Detail)
}

// explain says why a task stopped.
func explain(e *trace.Episode) string {
	text := e.Message
	if e.Failure != nil && !strings.Contains(text, e.Failure.Detail) {
		text = words(text, e.Failure.Detail)
	}
	if !strings.Contains(text, e.Caveat) {
		text = strings.TrimSuffix(text, ".") + ". " + e.Caveat
	}
	return text
}

func words(a, b string) string { return strings.TrimSpace(a + " " + b) }
