package run

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// The statuses of a step record.
const (
	statusDecision  = "decision"
	statusAttempted = "attempted"
	statusExecuted  = "executed"
	statusStale     = "stale"
	statusRefused   = "refused"
	statusFailed    = "failed"
)

const notesKept = 12

// logbook is a run's record of what has happened.
type logbook struct {
	executed, decisions, stops int
	records                    []Step
	notes                      []string
	// done holds the actions as a saved plan will.
	done []action.Action
	// start is the first address, and visited the first on each origin.
	start   string
	visited []string
	// typed is the id of the field that the last action typed into.
	typed string
}

func (l *logbook) note(notes ...string) { l.notes = last(append(l.notes, notes...), notesKept) }

func (l *logbook) save(a *action.Action) {
	if a != nil {
		l.done = append(l.done, *a)
	}
}

func (l *logbook) visit(url string) {
	if l.start == "" {
		l.start = url
	}
	if url != "" && !slices.ContainsFunc(l.visited, func(seen string) bool {
		return origin.Of(seen) == origin.Of(url) && strings.HasPrefix(seen, "file:") == strings.HasPrefix(url, "file:")
	}) {
		l.visited = append(l.visited, url)
	}
}

// announce tells the caller of a record, and returns it as the trace has it.
func (r *Run) announce(s Step, description string) trace.Move {
	if r.opts.OnStep != nil {
		r.opts.OnStep(s)
	}
	return trace.Move{
		Step: s.Step, Operation: s.Operation, Target: description, Probability: s.Probability,
		ProviderConfidence: s.ProviderConfidence, Status: s.Status, LatencyMS: s.LatencyMS, Reason: s.Reason,
	}
}

func (r *Run) newStepRecord(move trace.Move) *trace.Step {
	move.Screenshot = r.camera.latest
	return &trace.Step{
		Move: move, Goal: r.vault.hide(r.task.Goal), URL: r.clean(r.page.URL, maxURL), Title: r.clean(r.page.Title, 300),
		NoProgress: r.progress.returns > 0,
	}
}

func (r *Run) recordDecision(o *offer, a policy.Answer, v policy.Verdict) {
	s := Step{
		Step: r.log.executed + 1, Operation: o.candidates[v.Option.ID].op, Target: v.Option.Name,
		Probability: a.Probability, ProviderConfidence: a.Confidence, Status: statusDecision, LatencyMS: sinceMS(o.asked),
	}
	record := r.newStepRecord(r.announce(s, v.Option.Label))
	record.Candidates, record.MatchedTotal, record.Truncated = o.offered, o.total, o.offered < o.total
	record.State = o.question.State
	for _, option := range o.question.Options {
		record.Options = append(record.Options, trace.Option{ID: option.ID, Label: option.Label})
	}
	if o.step != nil {
		record.Note = o.step.describe(r) + " failed: " + o.step.trouble.reason
	}
	d := &trace.Decision{
		Outcome: string(v.Outcome), Confidence: a.Certainty(), LatencyMS: s.LatencyMS, Provider: a.Provider,
		InputTokens: a.InputTokens, OutputTokens: a.OutputTokens, CostUSD: a.CostUSD,
		Reason: r.vault.hide(v.Reason), Probabilities: a.Probabilities,
	}
	if v.Outcome == policy.OutcomeAct || v.Outcome == policy.OutcomeEscalate {
		d.Pick, d.Label = &v.Option.ID, &v.Option.Label
	}
	if a.Model != "" {
		d.Model = &a.Model
	}
	if v.Err != nil {
		d.Error = r.clean(v.Err.Error(), 600)
	}
	record.Decision = d
	r.opts.Trace.Write(record)
}

func (r *Run) recordGate() {
	s := Step{Step: r.log.executed + 1, Operation: policy.Review, Status: statusDecision, Reason: "verification_gate"}
	r.opts.Trace.Write(r.newStepRecord(r.announce(s, "")))
}

func (r *Run) recordStale(p *pick, reason string) {
	s := Step{Step: r.log.executed + 1, Operation: "REOBSERVE", Target: p.verdict.Option.Name, Status: statusStale, Reason: reason}
	r.opts.Trace.Write(&trace.Act{Move: r.announce(s, p.verdict.Option.Label), OptionID: p.id(), URL: r.clean(r.page.URL, maxURL)})
}

// recordAct records a stage of a move. The detail is its effect, or why it failed.
func (r *Run) recordAct(m *move, status, detail string, tookMS int64) {
	s := Step{Step: r.log.executed + 1, Operation: m.op, Target: r.clean(m.target.Name, 120), Status: status}
	if m.target.ID == "" {
		s.Target = r.subjectOf(m)
	}
	record := &trace.Act{}
	if p := m.pick; p != nil {
		s.Probability, s.ProviderConfidence, s.LatencyMS = p.answer.Probability, p.answer.Confidence, p.latency
		record.OptionID = p.id()
	}
	if c := m.target.Control; c != nil {
		record.Tag = c.Role
	}
	description := r.subjectOf(m)
	if m.Type == action.Select && m.Text != nil {
		caption, _ := r.vault.fill(*m.Text)
		s.Target = r.clean(caption, 120)
		description = `option "` + s.Target + `" of ` + description
	}
	switch detail = r.clean(detail, 300); status {
	case statusAttempted:
		r.log.records = append(r.log.records, s)
	case statusExecuted:
		r.log.records = append(r.log.records, s)
		r.log.executed++
		if r.log.typed = ""; m.Type == action.Type {
			r.log.typed = m.target.ID
		}
		if record.Note, record.Navigation = detail, "settled"; strings.HasPrefix(detail, noChange) {
			record.Navigation = "no_change"
		}
	default:
		s.Reason = detail
		r.log.records[len(r.log.records)-1].Reason = detail
	}
	record.Move = r.announce(s, description)
	if record.LatencyMS = tookMS; status == statusExecuted {
		record.Screenshot = r.camera.latest
	} else if status == statusRefused {
		record.Status = statusFailed
	}
	if r.page != nil {
		record.URL = r.clean(r.page.URL, maxURL)
	}
	r.opts.Trace.Write(record)
}

func (r *Run) recordEpisode(result *Result) {
	e := &trace.Episode{
		Goal: result.Replay.Goal, StartURL: result.Replay.URL, Reached: result.Status == Verified, Stopped: result.Stopped,
		Status: string(result.Status), Message: result.Message, Failure: (*trace.Failure)(result.Failure),
		Steps: result.Executed, Decisions: result.Decisions, ElapsedMS: result.Elapsed.Milliseconds(),
		InitialScreenshot: result.InitialScreenshot, FinalScreenshot: result.FinalScreenshot, Resumed: r.log.stops > 0,
	}
	r.log.stops++
	if result.Page != nil {
		e.FinalURL = result.Page.URL
	}
	for _, c := range result.Checks {
		e.Checks = append(e.Checks, trace.Check(c))
	}
	r.opts.Trace.Write(e)
}
