package run

import (
	"context"
	"errors"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// Run is one task in progress. It is not safe for concurrent use.
type Run struct{}

// Memory remembers the last ten actions of recent goals. The zero value is ready.
type Memory struct{}

// Question is what a run needs to know next. Exactly one field is set.
type Question struct {
	Choice *policy.Question
	Text   *policy.TextQuestion
}

// Reply is the caller's word to a stopped run. The zero value observes and asks again.
type Reply struct {
	Choice  string
	Text    *string
	Approve bool
	Plan    []action.Action
}

// BatchResult says what a batch did. Its text is redacted.
type BatchResult struct {
	Executed []action.Kind
	// Stopped says why the rest did not run, and is empty if all did.
	Stopped string
	// Status is empty if all ran; otherwise Blocked, NeedsReview, Paused or Interrupted.
	Status  Status
	Failure *Failure
	Notes   []string
	Page    *Page
}

// ErrAskCaller, from a chooser or writer, hands the question to the caller.
var ErrAskCaller = errors.New("ask the caller")

// Validate reports what New would refuse, with no surface.
func (t Task) Validate(opts Options) error { return nil }

// New checks the task and returns a run that has done nothing yet.
func New(s Surface, t Task, opts Options) (*Run, error) { return &Run{}, nil }

// Do is New and Drive. A chooser that is a policy.Writer writes text too.
func Do(ctx context.Context, s Surface, c policy.Chooser, t Task, opts Options) (*Result, error) {
	return nil, nil
}

// Drive loops Advance until the run stops. With a nil chooser or writer, its questions stop the run as NeedsDecision.
func (r *Run) Drive(ctx context.Context, c policy.Chooser, w policy.Writer) *Result { return nil }

// PauseAt makes the run stop as Paused instead of starting anything after t. Set it before each call.
func (r *Run) PauseAt(t time.Time) {}

// Advance works until there is a question or a result. Unanswered, it gives the same question again.
func (r *Run) Advance(ctx context.Context) (*Question, *Result) { return nil, nil }

// Answer gives a chooser's answer to the open Choice question, or its error. A bad answer interrupts the run.
func (r *Run) Answer(a policy.Answer, err error) {}

// Write gives a writer's answer to the open Text question, or its error.
func (r *Run) Write(text string, err error) {}

// Resume readies a stopped run to go on; then Drive or Advance it. An error leaves it as it was.
func (r *Run) Resume(reply Reply) error { return nil }

// ValidateBatch reports what Batch would refuse, with no surface.
func ValidateBatch(actions []action.Action, opts Options) error { return nil }

// Batch carries out written actions. The error is for a batch refused whole. A zero pauseAt is no limit.
func Batch(ctx context.Context, s Surface, actions []action.Action, opts Options, pauseAt time.Time) (*BatchResult, error) {
	return nil, nil
}

// Batch does so beside a stopped run, whose history and saved plan then hold the actions.
func (r *Run) Batch(ctx context.Context, actions []action.Action, pauseAt time.Time) (*BatchResult, error) {
	return nil, nil
}
