package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	stepAttempted = "attempted"
	stepExecuted  = "executed"
)

// Run is all that a jev_run result may tell.
type Run struct {
	*run.Result
	Policy, Resume, TracePath, PlanPath string
	// Look says that the call only opened a page, and Planned that it began with a plan or, if Scripted, a script.
	Look, Planned, Scripted bool
	ImageInput              bool
	Remarks                 Remarks
	// Opened and Now are the browser as the two screenshots show it.
	Opened, Now State
}

// runData is jev_run's structuredContent.
type runData struct {
	Status            run.Status      `json:"status"`
	Message           string          `json:"message"`
	Guidance          string          `json:"guidance"`
	Resume            string          `json:"resume,omitempty"`
	Question          *run.Prompt     `json:"question,omitempty"`
	Failure           *run.Failure    `json:"failure,omitempty"`
	Checks            []verify.Result `json:"checks"`
	ChecksOmitted     int             `json:"checksOmitted,omitempty"`
	Notes             []string        `json:"notes,omitempty"`
	Receipts          []run.Receipt   `json:"receipts,omitempty"`
	Outputs           []run.Output    `json:"outputs,omitempty"`
	FinalPage         *run.Page       `json:"finalPage"`
	Steps             []run.Step      `json:"steps"`
	StepsOmitted      int             `json:"stepsOmitted,omitempty"`
	Policy            string          `json:"policy"`
	Executed          int             `json:"executed"`
	Decisions         int             `json:"decisions"`
	ElapsedMS         int64           `json:"elapsedMs"`
	TracePath         string          `json:"tracePath,omitempty"`
	PlanPath          string          `json:"planPath,omitempty"`
	InitialScreenshot *screenshot     `json:"initialScreenshot"`
	FinalScreenshot   *screenshot     `json:"finalScreenshot"`
	Screenshots       []run.Picture   `json:"screenshots,omitempty"`
}

type screenshot struct {
	ArtifactPath string `json:"artifactPath"`
	State        State  `json:"state"`
}

// Render returns the result.
func (o Run) Render(form Form) *mcp.CallToolResult {
	images, image := o.album().attach()
	// An attempt is news only if it is not known to have been executed.
	var steps []run.Step
	for i, step := range o.Steps {
		if step.Status != stepAttempted || i+1 == len(o.Steps) || o.Steps[i+1].Status != stepExecuted {
			steps = append(steps, step)
		}
	}
	limit, shown := finishedLimit, len(steps)
	if o.Question != nil {
		limit = resultLimit
	}
	if o.Status == run.NeedsDecision {
		// A caller that takes every step has seen the earlier ones.
		shown = min(shown, 3)
	}
	out := o.story(form, image).fit(form, o.Outputs, limit, shown, func(r room, shown int, outputs []run.Output) any {
		data := o.data(r, steps, shown, image)
		data.Outputs = outputs
		return data
	})
	return form.result(out, images...)
}

func (o Run) album() Album {
	return Album{Asked: o.Pictures, Final: cmp.Or(FinalPicture(o.Pictures, o.Executed), o.FinalScreenshot), Wanted: o.ImageInput}
}

func (o Run) pageSize() pageSize {
	switch finished := o.Status == run.Verified || o.Status == run.DoneUnverified; {
	case finished && endsOnOutput(o.Outputs, o.Executed):
		return addressOnly
	case showsPage(o.Question):
		return besideQuestion
	case o.Status == run.Verified:
		return glimpse // Passing checks are the proof; without them the page has to be.
	}
	return fullPage
}

// data has the last shown of the steps.
func (o Run) data(r room, steps []run.Step, shown int, image string) runData {
	d := runData{
		Status: o.Status, Message: r.line(o.Message, 1400), Guidance: sentences(o.Caveat, o.guidance(), image, untrusted),
		Resume: o.Resume, Question: r.question(o.Question), Failure: r.failure(o.Failure),
		Checks: r.checks(o.Checks), Notes: r.remarks(o.Remarks), Receipts: r.receipts(o.Receipts), FinalPage: r.page(o.Page, o.pageSize()),
		Steps: []run.Step{}, StepsOmitted: len(steps) - shown,
		Policy: o.Policy, Executed: o.Executed, Decisions: o.Decisions, ElapsedMS: o.Elapsed.Milliseconds(),
		TracePath: o.TracePath, PlanPath: o.PlanPath,
		InitialScreenshot: r.screenshot(o.InitialScreenshot, o.Opened), FinalScreenshot: r.screenshot(o.album().Final, o.Now),
		Screenshots: textkit.Last(o.Pictures, maxNamedImages),
	}
	d.ChecksOmitted = len(o.Checks) - len(d.Checks)
	for _, step := range steps[d.StepsOmitted:] {
		step.Target, step.Reason = r.line(step.Target, 80), r.line(step.Reason, 120)
		d.Steps = append(d.Steps, step)
	}
	return d
}

// guidance says what the caller has to do or to verify.
func (o Run) guidance() string {
	const again = "Call jev_run with resume"
	switch {
	case o.Status == run.Verified:
		return "Only the checks were verified."
	case o.Status == run.DoneUnverified && o.Look:
		return "jev_state can find or read more of it."
	case o.Status == run.DoneUnverified && o.PlanPath != "":
		return "Report success only if the page shows it. The saved plan has no checks, so its replay will exit 1."
	case o.Status == run.DoneUnverified:
		return "Report success only if the page shows it."
	case !o.Resumable:
		return "The goal is not verified."
	case o.hasNoPage():
		return "Not verified: no page is open. Call jev_run with a url and no resume."
	case o.Approvable:
		return "Not verified yet. Ask the user; if they agree, call jev_run with resume and approve: true."
	case o.Status == run.Paused || o.Question == nil:
		return "Not verified yet. " + again + " alone to go on."
	case len(o.Question.Options) == 0:
		return "Not verified yet. " + again + " and text."
	case o.Status == run.NeedsDecision && o.Question.Mends:
		return "Not verified yet. " + again + " and a choice or plan for this step only; the rest follows. To replace the plan, send a new one with no resume or url."
	case o.Status == run.NeedsDecision:
		return "Not verified yet. " + again + " and choice (an option id, plus text for TYPE_TEXT), or with resume and a plan of several steps, whose targets may be ids (e12)."
	default:
		return "Not verified. " + again + " and choice (an option id) or plan, or with resume alone to try again."
	}
}

func (o Run) hasNoPage() bool {
	return o.Executed == 0 && o.Page != nil && o.Page.URL == "about:blank" && o.Page.Text == "" && o.Status != run.Paused
}

// showsPage reports whether q's prompt already has the page's address and text.
func showsPage(q *run.Prompt) bool { return q != nil && len(q.Options) > 0 }

func (r room) question(q *run.Prompt) *run.Prompt {
	if q == nil {
		return nil
	}
	out := &run.Prompt{Prompt: r.text(q.Prompt, 3500), Options: []policy.Option{}}
	for _, option := range q.Options {
		out.Options = append(out.Options, policy.Option{ID: option.ID, Label: r.line(option.Label, 400)})
	}
	return out
}

func (r room) failure(f *run.Failure) *run.Failure {
	if f == nil {
		return nil
	}
	return &run.Failure{Stage: f.Stage, Category: f.Category, Detail: r.line(f.Detail, 500)}
}

// checks leaves out passing checks first, if it must leave out any.
func (r room) checks(all []verify.Result) []verify.Result {
	out := []verify.Result{}
	for _, check := range all {
		out = append(out, verify.Result{Spec: r.line(check.Spec, 400), Passed: check.Passed, Detail: r.line(check.Detail, 200)})
	}
	for len(out) > max(r.scale(50), 1) {
		i := slices.IndexFunc(out, func(c verify.Result) bool { return c.Passed })
		if i < 0 {
			i = len(out) - 1
		}
		out = slices.Delete(out, i, i+1)
	}
	return out
}

func (r room) screenshot(path string, state State) *screenshot {
	if path == "" {
		return nil
	}
	// A single tab would only repeat the address and the title.
	state.StartedAt = ""
	if len(state.Pages) == 1 {
		state.Pages = nil
	}
	return &screenshot{ArtifactPath: path, State: r.state(state, 4, 160)}
}

// Progress returns the line that tells of a step as it is made, or "" if it is not yet executed.
func Progress(redactor *redact.Redactor, step run.Step) string {
	if step.Status != stepExecuted {
		return ""
	}
	line := sentences(fmt.Sprintf("%d.", step.Step), step.Operation, step.Target)
	if step.Probability != nil {
		line += fmt.Sprintf(" (p %.2f)", *step.Probability)
	}
	return room{hide: redactor.String, percent: 100}.line(line, 200)
}
