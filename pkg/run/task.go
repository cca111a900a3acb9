// Package run carries out a task on a [Surface], such as a browser session or a native window.
// Code observes the surface, a plan, a script or a chooser gives the next step, code does
// that step, and code checks the result.
//
// Start with [Do], which runs a [Task] until it stops and returns a [Result].
// To continue a run that stopped with a question, use [New], [Run.Drive] and [Run.Resume].
// To receive each question yourself, call [Run.Advance].
// [Batch] does a list of actions with no goal or chooser.
//
// The examples of package session use a real browser. docs/library.md is the guide.
package run

import (
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Task is what a run is to do. It needs a goal, a plan or a script.
type Task struct {
	Goal string
	// URL is opened first. If it is empty, the run starts where the surface is.
	URL string
	// Checks must all pass for the run to be verified.
	Checks []verify.Check
	// Values are named texts that a chooser may pick to type, and that
	// {{name}} in a step's text stands for.
	Values map[string]string
	// Plan is run first, to its end.
	Plan []action.Action
	// Script is JavaScript that gives the steps in place of Plan; see docs/scripts.md. It runs in a
	// child process of this program. Call [Run.Close] on a run with one that is left stopped.
	Script string
}

// Secret is a text that is typed by name and never shown.
type Secret struct {
	Name, Value string
	// Allows reports whether the secret may be typed into a frame of an origin.
	// If it is nil, the secret is typed nowhere.
	Allows func(origin string) bool
}

// Redactor hides secrets and typed passwords in text.
type Redactor interface {
	Add(name, value string)
	String(s string) string
}

// Options says how to run. The zero value is ready to use.
type Options struct {
	// MaxSteps limits the chooser's actions; decisions are limited to twice as
	// many. The default is 20.
	MaxSteps int
	// MaxOptions limits the options in one question, as does a chooser that is
	// policy.Capped. The default is 255.
	MaxOptions int
	// MinProbability stops the run as uncertain when the probability of a pick
	// is lower or unknown. Zero turns it off.
	MinProbability float64
	// ConfidenceFloor does so when the confidence in an action is known and lower.
	ConfidenceFloor float64
	// WorkBudget limits the run's time, not counting the time that it stands
	// stopped. The default is 100 s, or 15 minutes for a script; a negative one is no limit.
	WorkBudget time.Duration
	// DecisionTimeout limits one call of a chooser or writer. Zero is no limit.
	DecisionTimeout time.Duration

	// NoReview lifts the guard that stops before a consequential pick.
	NoReview bool
	// NoTyping keeps a chooser from typing. Written steps still type.
	NoTyping bool
	// DryRun stops before the first action, the opening of Task.URL aside.
	DryRun bool
	// PlanOnly ends the run where it would otherwise ask a question.
	PlanOnly bool
	// WholeNames keeps type and select from taking a part of a field's name, as a replay should.
	WholeNames bool
	// AllowFiles admits file-contains checks, which read local files.
	AllowFiles bool
	// ExtraLines are added to the state that a chooser is shown.
	ExtraLines []string

	Secrets []Secret
	// Redactor learns the secrets and every typed password. Share one between
	// the runs on a surface, so that a later run hides an earlier one's password.
	Redactor Redactor
	// Memory carries a goal's last actions from one run to the next.
	Memory *Memory

	// Trace gets every decision and action, and a result each time the run stops.
	Trace *trace.Writer
	// Allowed is noted in the trace beside a blocked navigation. It is the
	// surface that does the blocking.
	Allowed []string
	// SaveScreenshot stores a picture and returns its path. The labels are
	// "jev-initial", "jev-final", "step-N" and, for a screenshot step, "asked". If it is nil, none is taken.
	SaveScreenshot func(label string, png []byte) (path string, err error)
	// StepScreenshots also takes a picture at every step, for a report.
	StepScreenshots bool
	// AskedScreenshotsOnly takes none but those of screenshot steps.
	AskedScreenshotsOnly bool
	// WantsFinalScreenshot, if set, says at which stops the last picture is taken. There is then no first one.
	WantsFinalScreenshot func(Status) bool
	// SaveFrame stores a JPEG of the page as an action found it, and returns its path for the trace.
	// It is called beside the run, which does not wait for it before it stops. If it is nil, there are none.
	SaveFrame func(jpeg []byte) (path string, err error)
	// OnRecord is given each record of the trace, even if there is no Trace, and an Outlook before each
	// piece of work. Its calls do not overlap, but may come from any goroutine. It must not change a record.
	OnRecord func(trace.Record)
	// OnStep is called with every step record as it is made.
	OnStep func(Step)
}
