package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

const (
	formActions = "actions"
	mostCauses  = 3
)

// verdict is a status in a person's words. pending replaces them while the run can still go on.
type verdict struct {
	tone           timeline.Tone
	words, pending string
}

var verdicts = map[string]verdict{
	"verified":         {timeline.Good, "Passed", ""},
	"done_unverified":  {timeline.Open, "Done, but not checked", ""},
	"check_failed":     {timeline.Bad, "Failed", ""},
	"needs_decision":   {timeline.Open, "Stopped at a question", "Waiting for the agent"},
	"uncertain":        {timeline.Open, "Stopped at a question", "Waiting for the agent"},
	"needs_review":     {timeline.Open, "Stopped for a person", "Waiting for you"},
	"paused":           {timeline.Open, "Stopped part-way", "Paused"},
	"dry_run":          {timeline.Open, "Dry run", ""},
	"blocked":          {timeline.Bad, "Blocked", ""},
	"step_limit":       {timeline.Bad, "Out of steps", ""},
	"evaluation_limit": {timeline.Bad, "Out of decisions", ""},
	"interrupted":      {timeline.Bad, "Interrupted", ""},
}

func verdictOf(e *Episode) verdict {
	v, isKnown := verdicts[e.Status]
	switch {
	case e.Form == formActions && e.Status == "done_unverified":
		return verdict{timeline.Plain, "Done", ""}
	case e.Form == formActions:
		return verdict{timeline.Bad, "Stopped early", ""}
	case e.Status == "needs_decision" && e.Form != "" && e.Waiting != nil && e.Waiting.Mends:
		return verdict{timeline.Bad, "A step failed", "A step failed"}
	case e.Status == "needs_decision" && e.Waiting != nil && e.Waiting.Dialog != "":
		return v
	case e.Status == "needs_decision" && e.Form != "" && e.Ahead == nil && slices.ContainsFunc(e.Checks, func(c Check) bool { return !c.Passed }):
		return verdict{timeline.Bad, "A check fails", "A check fails"}
	case isKnown:
		return v
	case e.Reached: // A trace of jev-browser-pilot has no status.
		return verdicts["verified"]
	case e.Stopped == "done" && len(e.Checks) == 0:
		return verdicts["done_unverified"]
	}
	return verdicts["check_failed"]
}

// Timeline folds the trace for this module's viewer and report. Its result is of no use elsewhere.
func (t *Trace) Timeline() timeline.Story {
	var runs []*timeline.Run
	for i, r := range t.runs() {
		view := r.timeline()
		view.ID = i
		runs = append(runs, view)
	}
	return timeline.Tell(runs)
}

func (r run) timeline() *timeline.Run {
	f := &fold{byRef: map[int]*row{}}
	for _, record := range r.records {
		f.take(record)
	}
	e := r.result
	view := &timeline.Run{Flow: e.Flow}
	if o := f.outlook; o != nil {
		e.Goal, e.Form = o.Goal, o.Form
	}
	if f.stop == nil && !f.running {
		e.Form = formActions
	}
	isOver := f.stop != nil && !f.running && (f.batch == nil || f.stop.Form != formActions)
	if isOver {
		f.conclude(view, &e)
	} else {
		f.carryOn(view)
	}
	f.addStart(&e)
	view.Title = titleOf(e.Goal, e.Form, e.StartURL)
	view.Rows, view.Facts = f.finish(), r.facts()
	for _, row := range f.rows {
		// The goal may have held a password that was not yet known to be one.
		if row.step != nil && row.step.Goal != "" {
			row.Shown = strings.ReplaceAll(row.Shown, textkit.Line(row.step.Goal, 300), view.Title)
		}
	}
	if isOver && view.Tone != timeline.Good {
		view.Causes = causesOf(f.rows[:f.rowsJudged()], view.Tone == timeline.Bad)
	}
	return view
}

// carryOn describes a run that has no result.
func (f *fold) carryOn(view *timeline.Run) {
	o := cmp.Or(f.batch, f.outlook, &Outlook{Closed: true})
	for _, spec := range o.Checks {
		view.Checks = append(view.Checks, timeline.Check{Tone: timeline.Plain, Spec: spec, Expected: expectation(spec)})
	}
	if !o.Closed {
		view.Tone, view.Verdict = timeline.Busy, "Running"
		f.foresee(o)
		return
	}
	view.Tone, view.Verdict = timeline.Open, "Unfinished"
	f.dropPick()
	if last := f.last(); last.State == timeline.Current {
		last.State, last.Reason = timeline.Failed, "The record ends here, so it may have taken effect."
	}
	f.addAhead(o.Ahead, timeline.Skipped)
}

// conclude describes a run that has stopped.
func (f *fold) conclude(view *timeline.Run, e *Episode) {
	v := verdictOf(e)
	view.Tone, view.Verdict, view.Pending, view.Returned = v.tone, v.words, v.pending, e.Returned
	view.Said, view.Waiting = explain(e), waitingOf(e.Waiting)
	f.catchUp(view)
	for _, c := range e.Checks {
		check := timeline.Check{Tone: timeline.Bad, Spec: c.Spec, Expected: expectation(c.Spec), Found: c.Detail}
		if c.Passed {
			check.Tone = timeline.Good
		} else if v.pending != "" && v.tone != timeline.Bad {
			check.Tone = timeline.Plain
		}
		view.Checks = append(view.Checks, check)
	}
	slices.SortStableFunc(view.Checks, func(a, b timeline.Check) int { return cmp.Compare(urgency(a.Tone), urgency(b.Tone)) })
	if f.picked != nil && f.picked.State != timeline.Held {
		f.picked.State = timeline.Ahead
	}
	if f.batch != nil {
		f.foresee(f.batch)
	}
	if v.pending != "" || e.Waiting != nil {
		f.addAhead(e.Ahead, timeline.Ahead)
		return
	}
	f.addAhead(e.Ahead, timeline.Skipped)
	if e.FinalScreenshot != "" {
		end := f.add(timeline.Remark, "The end")
		end.after, end.URL = e.FinalScreenshot, e.FinalURL
	}
}

// rowsJudged counts the rows up to the run's stop. Those after it are of batches, which cannot explain it.
func (f *fold) rowsJudged() int { return slices.Index(f.rows, f.judged) + 1 }

// catchUp takes back what batches beside a stopped run have outdated.
func (f *fold) catchUp(view *timeline.Run) {
	if !slices.ContainsFunc(f.rows[f.rowsJudged():], (*row).changesPage) && !f.lapsed {
		return
	}
	view.Said = append(view.Said, "The agent has acted on the page since. This is how the run stood before that.")
	switch {
	case f.lapsed:
		view.Waiting, view.Pending = nil, verdicts["needs_decision"].pending
		view.Said = append(view.Said, "The action that was held no longer waits for approval.")
	case view.Waiting != nil && view.Waiting.Deed == "":
		view.Waiting = nil
	}
}

// addStart gives the run's first picture a row.
func (f *fold) addStart(e *Episode) {
	switch {
	case e.InitialScreenshot == "":
	case !f.opened:
		start := &row{Row: timeline.Row{State: timeline.Remark, Words: "The start", URL: e.StartURL}, after: e.InitialScreenshot}
		f.rows = slices.Insert(f.rows, 0, start)
	case f.rows[0].State == timeline.Remark:
		f.rows[0].after = e.InitialScreenshot
	}
}

// explain returns what is to be said of a result, each thing once.
func explain(e *Episode) (said []string) {
	message := cmp.Or(e.Gist, e.Message)
	if e.Failure != nil && !strings.Contains(message, e.Failure.Detail) {
		said = append(said, e.Failure.Detail)
	}
	if !strings.Contains(message, e.Caveat) {
		said = append(said, e.Caveat)
	}
	if message == "" || e.Waiting != nil && e.Waiting.Approval != nil {
		return said
	}
	return slices.Insert(said, 0, message)
}

func waitingOf(w *Waiting) *timeline.Waiting {
	if w == nil {
		return nil
	}
	view := &timeline.Waiting{Question: w.Question, Options: optionsOf(w.Options), Dialog: w.Dialog}
	if a := w.Approval; a != nil {
		view.Deed, view.Reason, view.URL, view.Fields = a.words(), a.Reason, a.URL, slices.Clone(a.Fields)
	}
	return view
}

// causesOf returns the latest steps' errors, and a step's requests and exceptions before what it logged.
// For a failure, what the page said to its last action follows: a form may be rejected with no error.
func causesOf(rows []*row, failed bool) (causes []timeline.Cause) {
	add := func(r *row, isWanted func(timeline.Line) bool) {
		for _, line := range r.Lines {
			isNew := !slices.ContainsFunc(causes, func(c timeline.Cause) bool { return c.Text == line.Text })
			if isWanted(line) && isNew && len(causes) < mostCauses {
				causes = append(causes, timeline.Cause{Line: line, Row: &r.Row})
			}
		}
	}
	var last *row
	for _, r := range slices.Backward(rows) {
		add(r, func(l timeline.Line) bool { return l.Error && l.Source != "console" })
		add(r, func(l timeline.Line) bool { return l.Error })
		if last == nil && r.changesPage() {
			last = r
		}
	}
	if failed && last != nil && !last.HasError() {
		add(last, func(l timeline.Line) bool { return l.Source == "message" })
	}
	return causes
}

// counts returns how many actions were done, and how many choices were made.
func (r run) counts() (actions, decisions int) {
	for _, record := range r.records {
		switch record.kind() {
		case kindAct:
			actions++
		case kindStep:
			decisions++
		}
	}
	return actions, decisions
}

func (r run) facts() []string {
	e := r.result
	actions, decisions := r.counts()
	facts := []string{textkit.Count(actions, "action")}
	if decisions > 0 {
		by := strings.TrimSpace(e.Provider + " " + orZero(e.Model))
		facts = append(facts, strings.TrimSuffix(textkit.Count(decisions, "decision")+" by "+by, " by "))
	}
	if e.ElapsedMS > 0 && e.Form != formActions {
		facts = append(facts, duration(e.ElapsedMS))
	}
	return append(facts, spending(e.InputTokens, e.OutputTokens, e.CostUSD)...)
}
