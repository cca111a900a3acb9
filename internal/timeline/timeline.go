// Package timeline draws runs for a person: frozen in a report, and live in the viewer.
// pkg/trace folds a run's records into a [Run].
package timeline

import (
	"cmp"
	"html/template"
)

// Tone is the colour of a verdict or a check.
type Tone string

// The tones.
const (
	Good  Tone = "good"
	Bad   Tone = "bad"
	Open  Tone = "open"
	Busy  Tone = "busy"
	Plain Tone = "plain"
)

// State is how far a row has come, in the word that is shown.
type State string

// The states. A Remark is no step.
const (
	Done    State = "done"
	Current State = "now"
	Ahead   State = "ahead"
	Held    State = "held"
	Skipped State = "skipped"
	Failed  State = "failed"
	Remark  State = "remark"
)

// Path is that of a picture's file.
type Path string

// Story is a list of runs that shows nothing of itself outside this module.
type Story struct{ runs []*Run }

// Tell returns the story of some runs.
func Tell(runs []*Run) Story { return Story{runs} }

// RunsOf returns the runs of a story.
func RunsOf(s Story) []*Run { return s.runs }

// Run is one run, or a series of batches. Each field of type string may hold a page's text or a secret.
type Run struct {
	// ID tells it from the others on a page.
	ID          int
	Flow, Title string
	Tone        Tone
	// Verdict says how it ended, and Pending what it is waiting for while it can still go on.
	Verdict, Pending string
	// Said explains the verdict.
	Said     []string
	Waiting  *Waiting
	Checks   []Check
	Causes   []Cause
	Returned string
	Facts    []string
	Rows     []*Row
}

// Waiting is what a run needs in order to go on.
type Waiting struct {
	Question string
	Options  []Option
	Dialog   string
	// Deed is the action to be approved, on the page at URL, whose form has Fields.
	Deed, Reason, URL string
	Fields            []string
}

// Option is an answer that is on offer.
type Option struct{ ID, Words string }

// Check is a check, with what it expected and what it found.
type Check struct {
	Tone                  Tone
	Spec, Expected, Found string
}

// Cause is an error that may explain a failure.
type Cause struct {
	Line
	Row *Row
}

// Line is a request, a console line or another thing that a page did.
type Line struct {
	Source, Text, Detail string
	Error                bool
}

// Row is a step, or a remark between steps.
type Row struct {
	// ID tells it from the run's other rows, and Number counts the steps. A remark has no Number.
	ID, Number int
	State      State
	Words      string
	Tags       []string
	// Effect says what it changed, Receipt what it caused, and Reason why it was not done.
	Effect, Receipt, Reason string
	URL                     string
	Facts                   []string
	Lines                   []Line
	Omitted                 int
	Odds                    []Odds
	// Shown and Options are what a chooser was given.
	Shown   string
	Options []Option
	Picture Picture
	// Picked says that the page opens on it.
	Picked bool
}

// Odds is the probability that a chooser gave an option.
type Odds struct {
	Words       string
	Probability float64
	Picked      bool
}

// Picture is a picture of the page.
type Picture struct {
	Path    Path
	Caption string
	// Box is the left, top, width and height of the mark, as fractions of the picture. It is zero if there is none.
	Box [4]float64
	// Address is where the page loads it from. It is not shown without one.
	Address template.URL
}

// IsMarked reports whether the picture has a mark that can be seen.
func (p Picture) IsMarked() bool {
	left, top, width, height := p.Box[0], p.Box[1], p.Box[2], p.Box[3]
	return min(left+width, 1) > max(left, 0) && min(top+height, 1) > max(top, 0)
}

// HasError reports whether the step caused an error.
func (r *Row) HasError() bool {
	for _, line := range r.Lines {
		if line.Error {
			return true
		}
	}
	return false
}

// Current returns the row that is under way, or nil.
func (r *Run) Current() *Row {
	for _, row := range r.Rows {
		if row.State == Current {
			return row
		}
	}
	return nil
}

// Await shows the run as one that can still go on. dialog describes the one that now holds its page, if any.
func (r *Run) Await(dialog string) {
	r.Verdict = cmp.Or(r.Pending, r.Verdict)
	r.Waiting = cmp.Or(r.Waiting, new(Waiting))
	r.Waiting.Dialog = dialog
	if r.Waiting.Deed != "" {
		r.Said = append(r.Said, "Tell your agent whether you agree. This page only shows.")
	}
	if r.Waiting.Deed+r.Waiting.Question+dialog == "" {
		r.Waiting = nil
	}
}

// Abandon shows the run as one that will not go on.
func (r *Run) Abandon() {
	if r.Pending != "" {
		r.Said = append(r.Said, "It was not resumed, and waits for nothing now.")
	}
	r.Waiting = nil
	for _, row := range r.Rows {
		if row.State == Ahead || row.State == Held {
			row.State = Skipped
		}
	}
}
