// Package trace records runs as JSON Lines, reads them back, and renders them
// as one self-contained HTML page.
//
// To record a run, pass the [Writer] from [Create] as run.Options.Trace. [ReadFile] reads
// the file, and [Trace.WriteReport] writes the page. The server and the command line write the
// same format, which extends that of jev-browser-pilot. docs/traces.md describes it.
package trace

import (
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// version is that of the format that a Writer writes.
const version = 1

// Record is one line of a trace: a *Step, *Act, *Blocked, *Verified, *Episode, *Opening or *Evidence.
// An *Outlook is one too. Later releases may add more.
type Record interface {
	header() *Header
	kind() string
}

// Header is on every record. A Writer fills it in.
type Header struct {
	Kind    string `json:"kind,omitempty"`
	Version int    `json:"version,omitempty"`
	// Time is local, in whole seconds, with no zone.
	Time string `json:"ts,omitempty"`
}

func (h *Header) header() *Header { return h }

// Move is what a decision and the action that follows it have in common.
type Move struct {
	// Step counts from 1 within a run.
	Step int `json:"step"`
	// Operation is CLICK, TYPE_TEXT, DONE, REOBSERVE and so on.
	Operation string `json:"operation,omitempty"`
	// Target describes the control, as in `link "Library Reference"`.
	Target string `json:"target,omitempty"`
	// Name is the bare name of what was acted on.
	Name               string   `json:"name,omitempty"`
	Probability        *float64 `json:"probability,omitempty"`
	ProviderConfidence *float64 `json:"providerConfidence,omitempty"`
	// Status is "decision" in a Step. In an Act it is "attempted" before the
	// input is sent, then "executed", or "stale" or "failed" with a Reason. A written
	// step that could not be tried is "missed", and one that a batch left undone is "skipped".
	Status string `json:"status,omitempty"`
	// LatencyMS is how long the decision or the action took.
	LatencyMS int64  `json:"latencyMs"`
	Reason    string `json:"reason,omitempty"`
	// Screenshot is the path of a picture: before a Step, after an Act.
	Screenshot string `json:"screenshot,omitempty"`
}

// Step is one question and its answer. It is written before the action.
type Step struct {
	Header
	Move
	// Index repeats Move.Step. A Writer fills it in.
	Index int    `json:"index"`
	Goal  string `json:"goal"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Candidates were offered, out of MatchedTotal on the page.
	Candidates   int  `json:"candidates"`
	MatchedTotal int  `json:"matched_total"`
	Truncated    bool `json:"truncated"`
	// Action and Verified are null on a line of their own, as nothing has been
	// done yet. A Writer fills them in for Episode.StepsDetail.
	Action     *string   `json:"action"`
	Verified   *bool     `json:"verified"`
	NoProgress bool      `json:"no_progress"`
	Decision   *Decision `json:"decision,omitempty"`
	// State and Options are what the chooser was shown.
	State   string   `json:"state,omitempty"`
	Options []Option `json:"options,omitempty"`
	Note    string   `json:"note,omitempty"`
}

// Option is one answer that was on offer.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Decision is a chooser's answer. A nil field is unknown, not zero.
type Decision struct {
	// Outcome is "act", "done", "stuck", "escalate" or "error".
	Outcome       string             `json:"outcome"`
	Pick          *string            `json:"pick"`
	Label         *string            `json:"label"`
	Confidence    *float64           `json:"confidence"`
	LatencyMS     int64              `json:"latency_ms"`
	Provider      string             `json:"provider"`
	Model         *string            `json:"model"`
	InputTokens   *int               `json:"input_tokens"`
	OutputTokens  *int               `json:"output_tokens"`
	CostUSD       *float64           `json:"cost_usd"`
	Reason        string             `json:"reason"`
	Error         string             `json:"error,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
}

// NewDecision returns the record of an answer and of the verdict on it.
func NewDecision(a policy.Answer, v policy.Verdict, latency time.Duration) Decision {
	d := Decision{
		Outcome: string(v.Outcome), Reason: v.Reason, Confidence: a.Certainty(), Probabilities: a.Probabilities,
		LatencyMS: latency.Round(time.Millisecond).Milliseconds(), Provider: a.Provider,
		InputTokens: a.InputTokens, OutputTokens: a.OutputTokens, CostUSD: a.CostUSD,
	}
	if a.Model != "" {
		d.Model = &a.Model
	}
	if v.Outcome == policy.OutcomeAct || v.Outcome == policy.OutcomeEscalate {
		d.Pick, d.Label = &v.Option.ID, &v.Option.Label
	}
	if v.Err != nil {
		d.Error = v.Err.Error()
	}
	return d
}

// Act is the one record of an action, picked by a chooser or named by a plan.
// Results, a chooser's history, the viewer and the report all render it. Its
// kind is "act" once it was executed, and "attempt" with any other status.
type Act struct {
	Header
	Move
	// Clicked repeats Move.Target. A Writer fills it in.
	Clicked string `json:"clicked"`
	// OptionID is the chooser's pick. It is empty for a plan's step.
	OptionID string `json:"option_id"`
	// Tag is the control's role.
	Tag string `json:"tag"`
	// Navigation is "settled", "no_change" or "timeout".
	Navigation string `json:"navigation,omitempty"`
	// URL is the address after the action.
	URL    string `json:"url"`
	Engine string `json:"engine,omitempty"`
	// Input says what was typed, pressed or sent, as in `with "tea", then Enter`.
	Input string `json:"input,omitempty"`
	// Note says what the action changed.
	Note string `json:"note,omitempty"`
	// Receipt says what it caused: writes and their statuses, errors and messages.
	Receipt string `json:"receipt,omitempty"`
	// Refused says of a failed action that no input was sent.
	Refused bool `json:"refused,omitempty"`
	// DecisionMS is how long the chooser took to pick it.
	DecisionMS int64 `json:"decisionMs,omitempty"`
	// Ref ties the records of one action to each other, and to their Evidence.
	Ref int `json:"ref,omitempty"`
	// Line is that of the script that asked for it.
	Line int `json:"line,omitempty"`
	// Batch says that it is one of a batch of actions, which are no steps of a run.
	Batch bool `json:"batch,omitempty"`
}

// Aim says what was done and to what, without any text that was typed.
func (a *Act) Aim() string { return strings.TrimSpace(a.Operation + " " + a.Target) }

// Deed says in full what was done.
func (a *Act) Deed() string { return strings.TrimSpace(a.Aim() + " " + a.Input) }

// Blocked is a navigation off the allowed origins.
type Blocked struct {
	Header
	Step    int      `json:"step"`
	URL     string   `json:"url"`
	Allowed []string `json:"allowed"`
}

// Verified says that the checks passed before a decision was needed.
type Verified struct {
	Header
	Step int    `json:"step"`
	URL  string `json:"url"`
}

// Episode is the result of a run. It follows the run's other records, and a run
// that is resumed has one for each stop.
type Episode struct {
	Header
	// Type is "result". A Writer fills it in.
	Type     string `json:"type,omitempty"`
	Goal     string `json:"goal"`
	StartURL string `json:"start_url"`
	// Reached reports that every check passed, and that there was one.
	Reached bool `json:"reached"`
	// Stopped is the command line's word for Status.
	Stopped string `json:"stopped"`
	Status  string `json:"status,omitempty"`
	Message string `json:"message,omitempty"`
	// Gist is Message for a person, where that is written for the caller.
	Gist string `json:"gist,omitempty"`
	// Flow names the task file that the run is from.
	Flow string `json:"flow,omitempty"`
	// Form is "plan", "script" or "actions", or empty if there was only a goal.
	Form string `json:"form,omitempty"`
	// Waiting is what the run needs in order to go on, and Ahead the written steps that it has not come to.
	Waiting *Waiting `json:"waiting,omitempty"`
	Ahead   []Intent `json:"ahead,omitempty"`
	// Caveat names a write that failed or has no reply, or says that passing checks prove little.
	Caveat  string   `json:"caveat,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
	// Returned is what a script returned.
	Returned string `json:"returned,omitempty"`
	// Resumed reports that the run went on from the episode before, which this
	// one includes and replaces.
	Resumed bool `json:"resumed,omitempty"`
	// Steps counts plan steps and chooser steps. Decisions counts questions.
	Steps             int     `json:"steps"`
	Decisions         int     `json:"decisions"`
	FinalURL          string  `json:"final_url"`
	ElapsedMS         int64   `json:"elapsedMs"`
	Checks            []Check `json:"checks"`
	InitialScreenshot string  `json:"initialScreenshot,omitempty"`
	FinalScreenshot   string  `json:"finalScreenshot,omitempty"`

	// A Writer works out the rest from the run's steps.
	Provider        string  `json:"provider"`
	Model           *string `json:"model"`
	MedianLatencyMS *int64  `json:"median_latency_ms"`
	MinLatencyMS    *int64  `json:"min_latency_ms"`
	MaxLatencyMS    *int64  `json:"max_latency_ms"`
	InputTokens     int     `json:"input_tokens"`
	OutputTokens    int     `json:"output_tokens"`
	CostUSD         float64 `json:"cost_usd"`
	StepsDetail     []Step  `json:"steps_detail,omitzero"`
}

// Check is the result of one postcondition.
type Check struct {
	Spec   string `json:"spec"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// Failure says why a run was interrupted.
type Failure struct {
	Stage    string `json:"stage"`
	Category string `json:"category"`
	Detail   string `json:"detail"`
}

const (
	kindStep     = "step"
	kindAct      = "act"
	kindAttempt  = "attempt"
	kindBlocked  = "blocked"
	kindVerified = "verified_before_decision"
	kindEpisode  = "episode"
)

func (*Step) kind() string     { return kindStep }
func (*Blocked) kind() string  { return kindBlocked }
func (*Verified) kind() string { return kindVerified }
func (*Episode) kind() string  { return kindEpisode }

func (a *Act) kind() string {
	if a.Status == "" || a.Status == "executed" {
		return kindAct
	}
	return kindAttempt
}
