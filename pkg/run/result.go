package run

import (
	"time"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Status says why a run stopped.
type Status string

// The statuses.
const (
	Verified        Status = "verified"         // every check passed
	DoneUnverified  Status = "done_unverified"  // said to be done, with no check
	CheckFailed     Status = "check_failed"     // said to be done, though a check fails
	NeedsDecision   Status = "needs_decision"   // only the caller can answer
	NeedsReview     Status = "needs_review"     // a consequential action, REVIEW, or a human check
	Uncertain       Status = "uncertain"        // the pick was not sure enough
	Blocked         Status = "blocked"          // no way forward, circles, or a forbidden address
	Paused          Status = "paused"           // the call's time ran out
	StepLimit       Status = "step_limit"       // MaxSteps actions were taken
	EvaluationLimit Status = "evaluation_limit" // twice as many decisions were
	Interrupted     Status = "interrupted"      // see Failure
	DryRun          Status = "dry_run"          // stopped before the first action, as asked
)

// Result is a run's account of itself when it stops. All its text is redacted,
// and its counts span the whole run.
type Result struct {
	Status Status
	// Stopped is the command line's word for it: reached, done, stuck,
	// escalate, no_progress, blocked, budget, error or dry_run.
	Stopped string
	Message string
	Failure *Failure
	// Caveat names a write that failed or has no reply, or says that passing checks prove little.
	Caveat string
	// Resumable reports that [Run.Resume] can continue the run, and Approvable
	// that it can do so with Approve.
	Resumable, Approvable bool
	// Question is what the caller can answer, where there is something.
	Question *Prompt

	// Executed counts actions, and Decisions the questions that were put.
	Executed, Decisions int
	// Elapsed leaves out the time that the run stood stopped.
	Elapsed time.Duration
	// Steps has a record for each action that was attempted or executed.
	Steps  []Step
	Checks []verify.Result
	// Receipts are those of the steps since the last stop that have one.
	Receipts []Receipt
	// Outputs holds what the steps since the last stop returned.
	Outputs []Output
	// Pictures are those that screenshot steps took since the last stop.
	Pictures []Picture
	// Page is nil if the surface was never read.
	Page *Page
	// Notes are short facts since the last stop: a new tab, a page still busy.
	Notes []string
	// InitialScreenshot and FinalScreenshot are paths, or empty.
	InitialScreenshot, FinalScreenshot string

	// Replay is the task that does again what was really done, by names and
	// never by ids. Secrets and typed passwords stand in it as {{NAME}}.
	Replay Task
	// Visited holds one address for each origin that the run was on.
	Visited []string
}

// Failure says what interrupted a run.
type Failure struct {
	// Stage is observation, evaluation, text_helper, action or
	// post_action_observation.
	Stage string `json:"stage"`
	// Category is cancelled, rate_limited, overloaded, navigation_context,
	// timeout, document_not_ready or unexpected_error.
	Category string `json:"category"`
	Detail   string `json:"detail"`
}

// Prompt is a question in the short form that a caller reads: at most 30
// options and 5,000 bytes. It has no options when it asks for a field's text.
type Prompt struct {
	Prompt  string          `json:"prompt"`
	Options []policy.Option `json:"options"`
	// Mends says that it is about one written step, which the rest of the plan will follow.
	Mends bool `json:"-"`
	// Secrets holds the placeholders of those that a field on the page may take.
	Secrets []string `json:"-"`
}

// Step is the short form of a trace's record. A pick gives a decision record, and
// an action an attempted and then an executed one.
type Step struct {
	Step      int    `json:"step"`
	Operation string `json:"operation"`
	// Target is the name of what was acted on.
	Target             string   `json:"target,omitempty"`
	Probability        *float64 `json:"probability,omitempty"`
	ProviderConfidence *float64 `json:"providerConfidence,omitempty"`
	// Status is decision, attempted, executed, stale, refused or failed.
	Status string `json:"status"`
	// LatencyMS is the time that the decision took.
	LatencyMS int64  `json:"latencyMs"`
	Reason    string `json:"reason,omitempty"`
}

func shortMove(m trace.Move) Step {
	return Step{
		Step: m.Step, Operation: m.Operation, Target: m.Name, Probability: m.Probability,
		ProviderConfidence: m.ProviderConfidence, Status: m.Status, LatencyMS: m.LatencyMS, Reason: m.Reason,
	}
}

func shortAct(a *trace.Act) Step {
	s := shortMove(a.Move)
	s.LatencyMS = a.DecisionMS
	if a.Refused {
		s.Status = statusRefused
	}
	return s
}

// Page is the evidence of where a run or batch ended.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Targets and Offscreen count the controls in and out of view.
	Targets   int  `json:"targets"`
	Offscreen int  `json:"offscreen"`
	Scrolled  bool `json:"scrolled"`
	// Text is what is in view, up to 6,000 bytes.
	Text string `json:"text"`
	// Outline shows the page with its controls where they stand, up to 6,000 bytes.
	Outline string `json:"outline,omitempty"`
	// Elsewhere holds a few off-screen passages that match the goal or a check.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Fields describes a few fields, whose content is not in Text: those that
	// were changed, then those in view that are filled, ticked or invalid.
	Fields []string `json:"fields,omitempty"`
	// Dialog describes the native dialog that holds the page, if one does.
	Dialog string `json:"dialog,omitempty"`

	view
}

// view gives the server's results the page's lines, and adds nothing to what is exported.
type view = outline.Holder

// Excerpt returns Text within limit bytes. What a check looks for, what the run
// brought up and headings are kept first, and menus last.
func (p *Page) Excerpt(limit int) string {
	if excerpt := outline.Held(p); excerpt != nil {
		return excerpt.Plain(limit)
	}
	return textkit.Cut(p.Text, limit)
}

// OutlineWithin returns Outline within limit bytes, cut in the same way.
func (p *Page) OutlineWithin(limit int) string {
	if excerpt := outline.Held(p); excerpt != nil {
		return excerpt.Outline(limit, outline.CutNote)
	}
	return textkit.Cut(p.Outline, limit)
}
