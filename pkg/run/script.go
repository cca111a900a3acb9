package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/script"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

const (
	maxScriptActions = 1000
	// lastThought is how long a script may compute past the time to pause, so that one between two steps is paused and not ended.
	lastThought = 500 * time.Millisecond
)

// scripted is a task's script, from which the agenda gets one step at a time.
type scripted struct {
	source string
	mark   mark
	// running is nil until the task's address is open.
	running *script.Script
	// call is the one that the script waits on, if any, and step is the call's once it has been put on the agenda.
	call *script.Message
	step *step

	actions, queries int
	// asked holds the queries since the last action.
	asked map[string]bool
	logs  []string
	// thrown holds what failed steps have said to the script.
	thrown []string
}

// Close ends a run that will not be resumed. It is needed for one that is left with a question open, or stopped in a script.
func (r *Run) Close() {
	r.journal.film.stop()
	r.journal.tell(&trace.Outlook{Closed: true})
	if r.script != nil {
		r.endScript(nil)
		r.result = &Result{Status: Interrupted, Stopped: stoppedWords[Interrupted], Message: "The run was closed."}
	}
}

// stopScript readies a script for a stop of its run, which ends it unless the run can go on.
func (r *Run) stopScript(end *ending) {
	s := r.script
	if s == nil {
		return
	}
	if s.call != nil && !strings.Contains(end.message, s.place()) && end.status != NeedsDecision {
		end.message = s.place() + ": " + end.message
	}
	if end.resumable {
		r.flushLogs()
	} else {
		r.endScript(nil)
	}
}

// advanceScript answers the script's last call, and takes its next one.
func (r *Run) advanceScript(ctx context.Context) *ending {
	s := r.script
	if s.running == nil {
		var err error
		s.running, err = script.Start(s.mark.put(s.source), append(catalog.ActionTypes(), queryNames...))
		if err != nil {
			return interrupted(ctx, stageAction, err)
		}
		r.setVeiled(true)
	}
	if s.call != nil {
		return r.serveCall(ctx)
	}
	thinking, cancel := ctx, func() {}
	if !r.budget.pauseAt.IsZero() {
		deadline := time.Now().Add(max(time.Until(r.budget.pauseAt), lastThought))
		thinking, cancel = context.WithDeadlineCause(ctx, deadline, errors.New("it was still running when the call's time budget (callBudgetMs) ran out"))
	}
	defer cancel()
	m, err := s.running.Next(thinking)
	switch {
	case err != nil && ctx.Err() != nil:
		return interrupted(ctx, stageAction, err)
	case err != nil:
		return r.scriptFailed(ctx, "The script was ended: "+err.Error())
	case m.Function != "":
		s.call, s.step = &m, nil
		return nil
	case m.FromStep:
		s.thrown = s.thrown[:max(len(s.thrown)-1, 0)]
		return r.scriptFailed(ctx, m.Error)
	case m.Error != "":
		return r.scriptFailed(ctx, scriptPlace(m.Line)+": "+s.mark.remove(m.Error))
	case m.Value == nil && s.actions == 0 && s.logs == nil:
		r.journal.note("the script did nothing and returned nothing; write return before its answer")
	}
	r.endScript(m.Value)
	return nil
}

// setVeiled has the next reading be redacted, or no longer.
func (r *Run) setVeiled(veiled bool) {
	was := r.vault.IsVeiling()
	r.vault.SetVeiled(veiled)
	r.reader.fresh = r.reader.fresh && was == r.vault.IsVeiling()
}

func scriptPlace(line int) string {
	if line == 0 {
		return "The script"
	}
	return fmt.Sprintf("Line %d of the script", line)
}

// place names the line of the call that the script waits on.
func (s *scripted) place() string { return scriptPlace(s.call.Line) }

// noteCall tells the caller something about that call.
func (r *Run) noteCall(text string) { r.journal.note(r.script.place() + ": " + text) }

// serveCall puts an action on the agenda or, once it has left that, gives the script what it returned.
func (r *Run) serveCall(ctx context.Context) *ending {
	s := r.script
	row := catalog.ActionOf(s.call.Function)
	switch {
	case row.Type == "":
		return r.serveQuery(ctx)
	case s.step != nil && s.step.output != nil && s.step.output.cut:
		r.throw(s.place() + " (evaluate) was done, but its value is too large to be given whole; return less from the page. " +
			"The limits are 1,000 items in a list, 20,000 characters in a text and 100,000 in all")
		return nil
	case s.step != nil:
		s.answer(valueOf(s.step.output))
		return nil
	case s.actions == maxScriptActions:
		return r.scriptFailed(ctx, fmt.Sprintf("%s: it has asked for %d actions, which is the limit", s.place(), maxScriptActions))
	}
	s.actions++
	a, err := s.bind(row)
	if err == nil && a.Type == action.Navigate {
		a.URL = r.wholeAddress(ctx, a.URL)
	}
	if err == nil {
		err = validateSteps("", []action.Action{a}, r.task.Values, r.opts)
	}
	if err != nil {
		r.refuseCall(strings.TrimPrefix(err.Error(), "[0]."))
		return nil
	}
	if !row.Inert {
		s.asked = nil
	}
	r.stepFor(a)
	return nil
}

// stepFor puts the step of the script's call on the agenda.
func (r *Run) stepFor(a action.Action) {
	s := r.script
	s.step = &step{Action: r.sealed([]action.Action{a})[0], label: s.place(), line: max(s.call.Line, 1), opening: true}
	r.agenda.steps, r.agenda.vetted = []*step{s.step}, false
}

// valueOf returns a step's output, which may be nil, as a script gets it. That of evaluate is data again.
func valueOf(o *Output) any {
	switch {
	case o == nil || o.Type == action.Evaluate && o.Value == "undefined":
		return nil
	case o.Type == action.Evaluate && json.Valid([]byte(o.Value)):
		return json.RawMessage(o.Value)
	}
	return o.Value
}

func (s *scripted) answer(value any) {
	s.call = nil
	s.running.Answer(script.Reply{Value: value})
}

// throw makes the script's call fail.
func (r *Run) throw(message string) {
	s := r.script
	message = r.vault.Clean(message, maxMessage)
	s.call, s.thrown, r.agenda.steps = nil, append(s.thrown, message), nil
	s.running.Answer(script.Reply{Error: message})
}

func (r *Run) refuseCall(why string) {
	call := r.script.call
	r.journal.notDone(&step{foreseen: &trace.Intent{Operation: strings.ToUpper(call.Function)}, line: call.Line}, statusMissed, why)
	r.throw(fmt.Sprintf("%s (%s) was refused: %s", r.script.place(), r.script.call.Function, why))
}

// throwsFor hands a scripted step's failure to the script, and reports whether it did. A dialog
// or a guard stops the run instead, as it would a plan.
func (r *Run) throwsFor(s *step, t *trouble, end *ending) bool {
	switch {
	case s.line == 0:
		return false
	case end != nil && end.thrown != "":
		r.throw(s.describe(r.vault) + " failed: " + end.thrown)
	case end == nil && t != nil && r.reader.Page.Dialog == nil:
		r.throw(s.describe(r.vault) + " failed: " + t.String())
	default:
		return false
	}
	return true
}

func (r *Run) scriptFailed(ctx context.Context, message string) *ending {
	r.endScript(nil)
	r.reader.lookAgain(ctx)
	done := "No step had been done. "
	if n := r.journal.executed; n > 0 {
		done = "After " + textkit.Count(n, "step") + ": "
	}
	return &ending{status: Blocked, message: done + message}
}

// endScript keeps what the script logged and returned, and tells of the failures that did not stop it.
func (r *Run) endScript(value *string) {
	s := r.script
	if s.running != nil {
		s.running.Close()
	}
	r.flushLogs()
	if value != nil {
		r.journal.outputs = append(r.journal.outputs, Output{Step: r.journal.executed, Type: scriptOutput, Value: r.vault.Hide(s.mark.remove(*value))})
	}
	if n := len(s.thrown); n > 0 {
		first, _, _ := strings.Cut(s.thrown[0], ". Nearest: ")
		r.journal.note(fmt.Sprintf("the script went on after %s; the first: %s", textkit.Count(n, "failed step"), first))
	}
	r.script = nil
	r.setVeiled(false)
}

// The types of the outputs that hold what a script returned and logged.
const (
	scriptOutput action.Kind = "return"
	logOutput    action.Kind = "console.log"
)

func (r *Run) flushLogs() {
	if s := r.script; len(s.logs) > 0 {
		r.journal.outputs = append(r.journal.outputs, Output{Step: r.journal.executed, Type: logOutput, Value: r.vault.Hide(strings.Join(s.logs, "\n"))})
		s.logs = nil
	}
}
