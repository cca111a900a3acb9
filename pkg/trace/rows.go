package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

// leadingOptions is how many probabilities a step shows.
const leadingOptions = 5

// row is a timeline's row, while the records are being folded into it.
type row struct {
	timeline.Row
	// step and act are its newest records, if it has them.
	step *Step
	act  *Act
	// before and after are pictures, and box marks the target in the first.
	before, after string
	box           [4]float64
	// from is the address before it.
	from string
	// isStep says that it has a number.
	isStep bool
}

// fold turns a run's records into rows, one record at a time.
type fold struct {
	rows  []*row
	byRef map[int]*row
	// picked is the row of a decision whose action has yet to come.
	picked *row
	// stop is the newest episode, and running says that the run has gone on since.
	stop    *Episode
	running bool
	opened  bool
	// judged is the last row that the stop knew of, and lapsed says that its approval is no longer to be had.
	judged *row
	lapsed bool
	// outlook is the run's newest, and batch that of a batch under way.
	outlook, batch *Outlook
}

func (f *fold) take(record Record) {
	switch r := record.(type) {
	case *Opening:
		f.opened = true
		f.goOn()
		f.byRef[r.Ref] = f.add(timeline.Remark, "Open "+r.URL)
	case *Step:
		f.goOn()
		f.decision(r)
	case *Act:
		if !r.Batch {
			f.goOn()
		}
		f.action(r)
	case *Evidence:
		f.evidence(r)
	case *Blocked:
		f.add(timeline.Failed, "Go to "+r.URL).Reason = "The address is outside the allowed origins."
	case *Verified:
		f.add(timeline.Remark, "The checks passed with no action taken").URL = r.URL
	case *Episode:
		f.episode(r)
	case *Outlook:
		if r.Form == formActions {
			f.batch = r
			return
		}
		f.outlook = r
		f.goOn()
	}
}

func (f *fold) add(state timeline.State, words string) *row {
	r := &row{Row: timeline.Row{ID: len(f.rows) + 1, State: state, Words: words}}
	f.rows = append(f.rows, r)
	return r
}

func (f *fold) addStep(state timeline.State, words string) *row {
	r := f.add(state, words)
	r.isStep = true
	return r
}

// last returns the newest row, or an empty one.
func (f *fold) last() *row {
	if len(f.rows) == 0 {
		return new(row)
	}
	return f.rows[len(f.rows)-1]
}

// goOn notes that the run is working. Asking the caller and running out of a call's time are routine, and get no row.
func (f *fold) goOn() {
	if !f.running && f.stop != nil && !slices.Contains([]string{"needs_decision", "needs_review", "paused"}, f.stop.Status) {
		f.add(timeline.Remark, "The run stopped, and was resumed").Effect = cmp.Or(f.stop.Gist, f.stop.Message)
	}
	f.running = true
}

func (f *fold) episode(e *Episode) {
	f.stop, f.running, f.outlook, f.batch = e, false, nil, nil
	last := f.last()
	f.judged, f.lapsed = last, false
	last.after = cmp.Or(last.after, e.FinalScreenshot)
	if f.picked == nil || e.Status != "needs_review" {
		return
	}
	f.picked.State = timeline.Held
	if e.Waiting != nil && e.Waiting.Approval != nil {
		f.picked.Words = e.Waiting.Approval.words()
	}
}

// remarks holds the words for a chooser's answers that are no action.
var remarks = map[string]string{
	"DONE": "The chooser says that the goal is met", "BLOCKED": "The chooser finds no way forward", "STUCK": "The chooser finds no way forward",
	"REVIEW": "A person is asked to look", "MORE": "The chooser asks for more options",
}

func (f *fold) decision(s *Step) {
	f.dropPick()
	d := cmp.Or(s.Decision, new(Decision))
	operation := cmp.Or(s.Operation, map[string]string{"done": "DONE", "stuck": "STUCK"}[d.Outcome], "CLICK")
	label := cmp.Or(orZero(d.Label), s.Target)
	words := optionWords(operation+":", label)
	var r *row
	switch {
	case d.Outcome == "error":
		r = f.add(timeline.Failed, "Ask the chooser for the next step")
		r.Reason = cmp.Or(d.Error, d.Reason)
	case operation == "DONE" && s.Note != "":
		r = f.failedStep(s.Note)
		r.State, r.Effect = timeline.Skipped, "The chooser says that it needs no action."
	case remarks[operation] != "":
		r = f.add(timeline.Remark, remarks[operation])
	case d.Outcome == "escalate":
		r = f.addStep(timeline.Skipped, words)
		r.Reason = "The chooser was not sure enough: " + d.Reason
	case operation == "DRAG":
		r = f.add(timeline.Remark, "Pick up "+strings.TrimPrefix(label, "drag "))
	case operation == "CANCEL_DRAG":
		r = f.add(timeline.Remark, words)
	default:
		r = f.addStep(timeline.Current, words)
		f.picked = r
	}
	if r.State == timeline.Remark && s.Operation == "" {
		r.Effect = d.Reason // Only a trace of jev-browser-pilot has one in words.
	}
	r.step, r.URL, r.Shown, r.Options, r.Odds = s, s.URL, s.State, optionsOf(s.Options), oddsOf(s, d)
	r.after = cmp.Or(s.Screenshot, r.after)
	r.Facts = decisionFacts(s)
	if s.Probability != nil {
		r.Tags = append(r.Tags, fmt.Sprintf("%.0f%% likely", *s.Probability*100))
	}
}

// failedStep returns the row of the written step that is in trouble. An older trace has only a note of it.
func (f *fold) failedStep(note string) *row {
	for _, r := range slices.Backward(f.rows) {
		if r.State == timeline.Failed && r.act != nil && r.act.OptionID == "" && !r.act.Batch {
			return r
		}
	}
	return f.addStep(timeline.Failed, note)
}

// dropPick gives up on the action of the last decision.
func (f *fold) dropPick() {
	if f.picked != nil {
		f.picked.State, f.picked = timeline.Skipped, nil
	}
}

func oddsOf(s *Step, d *Decision) (odds []timeline.Odds) {
	labels := map[string]string{orZero(d.Pick): orZero(d.Label)}
	for _, o := range s.Options {
		// An option with no target, such as DONE, is clearest by its id.
		if strings.Contains(o.ID, ":") {
			labels[o.ID] = o.Label
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.Probabilities)) {
		if p := d.Probabilities[id]; p > 0 {
			odds = append(odds, timeline.Odds{Words: optionWords(id, labels[id]), Probability: min(p, 1), Picked: id == cmp.Or(orZero(d.Pick), s.Operation)})
		}
	}
	if len(odds) == 0 && s.Probability != nil {
		return []timeline.Odds{{Words: cmp.Or(s.Target, s.Operation), Probability: *s.Probability, Picked: true}}
	}
	slices.SortStableFunc(odds, func(a, b timeline.Odds) int { return cmp.Compare(b.Probability, a.Probability) })
	return odds[:min(len(odds), leadingOptions)]
}

func decisionFacts(s *Step) (facts []string) {
	d := s.Decision
	if d == nil {
		return nil
	}
	facts = append(facts, "decided in "+duration(d.LatencyMS))
	if s.Truncated {
		facts = append(facts, fmt.Sprintf("%d of %d candidates offered", s.Candidates, s.MatchedTotal))
	}
	if d.Confidence != nil {
		facts = append(facts, fmt.Sprintf("confidence %.0f%%", *d.Confidence*100))
	}
	return append(facts, spending(orZero(d.InputTokens), orZero(d.OutputTokens), orZero(d.CostUSD))...)
}

func spending(input, output int, usd float64) (facts []string) {
	if input > 0 {
		facts = append(facts, textkit.Count(input, "token")+" in")
	}
	if output > 0 {
		facts = append(facts, textkit.Count(output, "token")+" out")
	}
	if usd > 0 {
		facts = append(facts, cost(usd))
	}
	return facts
}

var actStates = map[string]timeline.State{
	"": timeline.Done, "executed": timeline.Done, "attempted": timeline.Current, "stale": timeline.Skipped, "skipped": timeline.Skipped,
}

func (f *fold) action(a *Act) {
	r := f.rowOf(a)
	if r.State == timeline.Held && a.Status != "stale" {
		r.Tags = append(r.Tags, "approved")
	}
	if r.act == nil && a.Line > 0 {
		r.Tags = append(r.Tags, fmt.Sprintf("line %d", a.Line))
	}
	if r.act == nil && a.Batch && f.stop != nil && f.stop.Form != formActions {
		r.Tags = append(r.Tags, "by jev_actions")
	}
	if a.Status == "attempted" {
		r.from = a.URL
	}
	r.act, f.byRef[a.Ref] = a, r
	r.State, r.Reason = cmp.Or(actStates[a.Status], timeline.Failed), a.Reason
	r.Effect, r.Receipt, r.URL = a.Note, a.Receipt, cmp.Or(a.URL, r.URL)
	if a.Status == "stale" {
		r.Reason = "Its target changed before it could be done."
		return
	}
	// What was seen while it waited for approval is not what it led to.
	r.after = a.Screenshot
	if a.Operation != "" || r.step == nil {
		r.Words = Intent{cmp.Or(a.Operation, "CLICK"), cmp.Or(a.Target, a.Clicked), a.Input}.words()
	}
	if a.LatencyMS > 0 {
		r.Facts = append(r.Facts, "took "+duration(a.LatencyMS))
	}
}

// rowOf returns the row that an action's record belongs to, which may be new.
func (f *fold) rowOf(a *Act) *row {
	last, picked := f.last(), f.picked
	switch {
	case picked != nil && a.OptionID != "":
		f.picked = nil
		return picked
	case last.act == nil:
	case last.act.Status == "attempted" && a.Status != "attempted":
		return last
	case last.act.Status == "failed" && last.act.Refused && a.Status == "stale":
		return last
	case last.act.Status == "failed" && last.act.Refused && a.OptionID == "" && a.Ref == last.act.Ref+1 && a.Aim() == last.act.Aim() && a.Line == last.act.Line:
		return last // It got no input, and was looked for again.
	}
	if !a.Batch {
		f.dropPick()
	}
	return f.addStep(timeline.Current, "")
}

func (f *fold) evidence(e *Evidence) {
	r := f.byRef[e.Ref]
	switch {
	case e.Lapsed:
		f.lapsed = true
		f.dropPick()
	case e.Ref == 0:
		f.last().after = e.Screenshot
	case r == nil:
	case e.Screenshot != "":
		r.before, r.box = e.Screenshot, e.Box
	default:
		r.Receipt, r.Omitted, r.Lines = e.Receipt, e.Omitted, nil
		for _, line := range e.Lines {
			r.Lines = append(r.Lines, timeline.Line(line))
		}
	}
}

// foresee adds the rows of what is under way and what is to come.
func (f *fold) foresee(o *Outlook) {
	isShown := f.last().State == timeline.Current || f.picked != nil && f.picked.State == timeline.Current
	if o.Now.Operation != "" && !isShown {
		r := f.add(timeline.Current, o.Now.words())
		r.isStep = !slices.Contains([]string{"CHOOSE", "WRITE", "CHECK"}, o.Now.Operation)
		r.Options = optionsOf(o.Options)
	}
	f.addAhead(o.Ahead, timeline.Ahead)
}

func (f *fold) addAhead(intents []Intent, state timeline.State) {
	for _, intent := range intents {
		f.addStep(state, intent.words())
	}
}

// finish numbers the rows and gives each its picture.
func (f *fold) finish() (rows []*timeline.Row) {
	number := 0
	for _, r := range f.rows {
		if r.isStep {
			number++
			r.Number = number
		}
		rows = append(rows, &r.Row)
	}
	// A step with no target to mark is shown by what it led to, which is what the next one found.
	var next timeline.Picture
	for _, r := range slices.Backward(f.rows) {
		own := timeline.Picture{Path: timeline.Path(r.before), Box: r.box, Caption: "The page just before this step, with its target marked"}
		switch {
		case own.IsMarked():
			r.Picture, r.URL = own, cmp.Or(r.from, r.URL)
		case r.after != "":
			r.Picture = timeline.Picture{Path: timeline.Path(r.after), Caption: "The page at this point"}
		case r.State == timeline.Ahead || r.State == timeline.Skipped && r.step == nil:
		case next.Path != "":
			r.Picture = next
		default:
			r.Picture = timeline.Picture{Path: own.Path, Caption: "The page just before this step"}
		}
		if r.before != "" || r.changesPage() {
			next = timeline.Picture{Path: own.Path, Caption: fmt.Sprintf("The page just before step %d", r.Number)}
		} else if r.after != "" {
			next = timeline.Picture{Path: timeline.Path(r.after), Caption: "The page where the run next stopped"}
		}
	}
	return rows
}

func (r *row) changesPage() bool {
	if r.act == nil || r.State != timeline.Done {
		return false
	}
	return r.act.Operation != "WAIT" && !catalog.ActionOf(strings.ToLower(r.act.Operation)).Inert
}
