package run

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/question"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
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
	// These are only in a trace.
	statusMissed  = "missed"
	statusSkipped = "skipped"
)

const notesKept = 12

// journal is the record of a run or a batch. It writes the trace, and tells the caller of each step.
type journal struct {
	*course
	*recorder
	vault  *vault.Vault
	camera *camera
	film   *film
	ledger *ledger
	onStep func(Step)
	// allowed is noted beside a blocked navigation.
	allowed []string
	// isBatch says that its actions are no steps of a run.
	isBatch bool

	executed, decisions, stops int
	// acts are the actions that were attempted or executed.
	acts    []trace.Act
	notes   []string
	outputs []Output
}

// recorder is where the records of a run go, and those of the batches beside it.
type recorder struct {
	trace    *trace.Writer
	onRecord func(trace.Record)
	// mu keeps calls of onRecord apart.
	mu sync.Mutex
	// ref counts the actions that have a record.
	ref    int
	trails []*trail
}

func (r *recorder) isKept() bool { return r.trace != nil || r.onRecord != nil }

// write is safe for concurrent use.
func (r *recorder) write(record trace.Record) {
	r.trace.Write(record)
	r.tell(record)
}

// tell leaves the trace out.
func (r *recorder) tell(record trace.Record) {
	if r.onRecord != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.onRecord(record)
	}
}

func (j *journal) note(notes ...string) { j.notes = textkit.Last(append(j.notes, notes...), notesKept) }

func (j *journal) announce(s Step) {
	if j.onStep != nil {
		j.onStep(s)
	}
}

// decided records a question, and what came of it.
func (j *journal) decided(s *trace.Step, page *match.Page) {
	s.Step, s.Status, s.Screenshot = j.executed+1, statusDecision, j.camera.latest
	s.Goal, s.URL, s.Title = j.vault.Hide(j.goal), j.vault.Clean(page.URL, evidence.MaxURL), j.vault.Clean(page.Title, 300)
	j.announce(shortMove(s.Move))
	j.write(s)
}

// acted records a stage of an action. page is nil if none has been read, and d if it caused nothing.
func (j *journal) acted(a trace.Act, page *match.Page, d *deed) {
	var trouble string
	if d != nil {
		effects := j.ledger.effectsOf(d)
		a.Receipt = strings.Join(caused(effects, j.vault), "; ")
		if slices.ContainsFunc(effects, receipt.IsBad) {
			trouble = a.Receipt
		}
	}
	a.Step, a.Note, a.Reason = j.executed+1, j.vault.Clean(a.Note, 300), j.vault.Clean(a.Reason, 300)
	if page != nil {
		a.URL = j.vault.Clean(page.URL, evidence.MaxURL)
	}
	if a.Status != statusExecuted {
		a.Input = "" // Only typing shows whether the text is a password.
	}
	if a.Status == statusAttempted || a.Status == statusStale {
		j.ref++
	}
	a.Ref, a.Batch = j.ref, j.isBatch
	switch a.Status {
	case statusAttempted:
		j.acts = append(j.acts, a)
	case statusExecuted:
		j.executed++
		a.Screenshot, a.Navigation = j.camera.latest, "settled"
		if strings.HasPrefix(a.Note, evidence.NoChange) {
			a.Navigation = "no_change"
		}
		j.acts = append(j.acts, a)
		j.remember(&a, strings.TrimSuffix(a.Note+"; "+trouble, "; "))
	case statusFailed:
		j.acts[len(j.acts)-1].Reason = a.Reason
	}
	j.announce(shortAct(&a))
	j.write(&a)
	j.recordEvidence()
}

// notDone records a written step that was missed or skipped. One that is missed again for the same reason has one record.
func (j *journal) notDone(s *step, status, why string) {
	if status == statusMissed && s.missed == why {
		return
	}
	s.missed = why
	j.ref++
	intent := s.intent(j.vault)
	j.write(&trace.Act{
		Move:  trace.Move{Step: j.executed + 1, Operation: intent.Operation, Target: intent.Target, Status: status, Reason: j.vault.Clean(why, maxMessage)},
		Input: intent.Input, Refused: true, Ref: j.ref, Line: s.line, Batch: j.isBatch,
	})
}

// remember adds an action to the history that a chooser is shown.
func (j *journal) remember(a *trace.Act, effect string) {
	j.history = textkit.Last(append(j.history, j.vault.Clean(a.Deed()+" → "+effect, 400)), question.HistoryLength)
	j.memory.keep(j.remembered)
}

const idleEnding = " → " + evidence.NoChange

// seemedIdle reports whether the history ends in an action that changed nothing.
func (j *journal) seemedIdle() bool {
	return len(j.history) > 0 && strings.HasSuffix(j.history[len(j.history)-1], idleEnding)
}

// amend corrects such a history with what has changed since.
func (j *journal) amend(change string) {
	last := &j.history[len(j.history)-1]
	if !strings.HasPrefix(change, evidence.NoChange) {
		*last = j.vault.Clean(strings.TrimSuffix(*last, idleEnding)+" → after a while: "+change, 400)
		j.memory.keep(j.remembered)
	}
}

// offLimits ends a run that tried to leave the allowed origins.
func (j *journal) offLimits(url, message string) *ending {
	j.write(&trace.Blocked{Step: j.executed, URL: j.vault.Clean(url, evidence.MaxURL), Allowed: append([]string{}, j.allowed...)})
	return &ending{status: Blocked, stopped: "blocked", message: message}
}

// stopped completes the record of a result, and writes it.
func (j *journal) stopped(result *Result, e *trace.Episode) {
	e.Goal, e.StartURL = result.Replay.Goal, result.Replay.URL
	e.Reached, e.Stopped, e.Status, e.Resumed = result.Status == Verified, result.Stopped, string(result.Status), j.stops > 0
	e.Message, e.Caveat, e.Failure = result.Message, result.Caveat, (*trace.Failure)(result.Failure)
	e.Steps, e.Decisions, e.ElapsedMS = result.Executed, result.Decisions, result.Elapsed.Milliseconds()
	j.stops++
	if result.Page != nil {
		e.FinalURL = result.Page.URL
	}
	for _, output := range result.Outputs {
		if output.Type == scriptOutput {
			e.Returned = output.Value
		}
	}
	for _, c := range result.Checks {
		e.Checks = append(e.Checks, trace.Check(c))
	}
	j.rest()
	e.InitialScreenshot, e.FinalScreenshot = result.InitialScreenshot, cmp.Or(result.FinalScreenshot, j.film.last)
	j.write(e)
}

// rest records what is left of the actions' evidence.
func (j *journal) rest() {
	j.film.stop()
	j.recordEvidence()
}

// steps redacts the records again, since a password may have been learnt after them.
func (j *journal) steps() []Step {
	steps := make([]Step, len(j.acts))
	for i := range j.acts {
		steps[i] = shortAct(&j.acts[i])
		steps[i].Target, steps[i].Reason = j.vault.Hide(steps[i].Target), j.vault.Hide(steps[i].Reason)
	}
	return steps
}

// remarks returns the notes since the last stop, and those of the page, which may be nil.
func (j *journal) remarks(page *match.Page) (notes []string) {
	all := slices.Concat(j.notes, j.camera.takeNotes())
	if page != nil {
		all = append(all, page.Notes...)
		if state := page.Unready(); state != "" && page.URL != "about:blank" {
			all = append(all, "the page is "+state)
		}
		if page.Overlay != "" {
			all = slices.Insert(all, 0, receipt.Overlay(page.Overlay))
		}
	}
	for _, note := range all {
		note = j.vault.Clean(note, 300)
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
