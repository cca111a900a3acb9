package transport

import (
	"fmt"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	stepAttempted = "attempted"
	stepExecuted  = "executed"
)

// runOutcome is all that a jev_run result may tell.
type runOutcome struct {
	*run.Result
	policy, resume, tracePath, planPath string
	// image says whether a screenshot is attached.
	image         string
	notes         []string
	opened, state pageState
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
}

type screenshot struct {
	ArtifactPath string    `json:"artifactPath"`
	State        pageState `json:"state"`
}

func (o runOutcome) reply(redactor *redact.Redactor) reply {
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
	return fit(redactor, limit, 5, shown, func(r room) reply {
		data := o.data(r, steps)
		return reply{data: data, text: data.text()}
	})
}

func (o runOutcome) data(r room, steps []run.Step) runData {
	// Passing checks are the proof; without them the page's text has to be.
	size := fullPage
	if o.Status == run.Verified || showsPage(o.Question) {
		size = glimpse
	}
	d := runData{
		Status: o.Status, Message: r.line(o.Message, 1400), Guidance: sentences(o.guidance(), o.image, untrusted),
		Resume: o.resume, Question: r.question(o.Question), Failure: r.failure(o.Failure),
		Checks: r.checks(o.Checks), Notes: r.lines(o.notes, 8, 300), FinalPage: r.page(o.Page, size),
		Steps: []run.Step{}, StepsOmitted: len(steps) - r.items,
		Policy: o.policy, Executed: o.Executed, Decisions: o.Decisions, ElapsedMS: o.Elapsed.Milliseconds(),
		TracePath: o.tracePath, PlanPath: o.planPath,
		InitialScreenshot: r.screenshot(o.InitialScreenshot, o.opened), FinalScreenshot: r.screenshot(o.FinalScreenshot, o.state),
	}
	d.ChecksOmitted = len(o.Checks) - len(d.Checks)
	for _, step := range steps[d.StepsOmitted:] {
		step.Target, step.Reason = r.line(step.Target, 80), r.line(step.Reason, 120)
		d.Steps = append(d.Steps, step)
	}
	return d
}

// guidance says what the caller has to do or to verify.
func (o runOutcome) guidance() string {
	const again = "Call jev_run with resume"
	switch {
	case o.Status == run.Verified:
		return "Only the checks were verified."
	case o.Status == run.DoneUnverified && o.planPath != "":
		return "Report success only if the page shows it. The saved plan has no checks, so its replay will exit 1."
	case o.Status == run.DoneUnverified:
		return "Report success only if the page shows it."
	case !o.Resumable:
		return "The goal is not verified."
	case o.Executed == 0 && o.Page != nil && o.Page.URL == "about:blank" && o.Page.Text == "" && o.Status != run.Paused:
		return "Not verified: no page is open. Call jev_run with a url and no resume."
	case o.Approvable:
		return "Not verified yet. Ask the user; if they agree, call jev_run with resume and approve: true."
	case o.Status == run.Paused || o.Question == nil:
		return "Not verified yet. " + again + " alone to go on."
	case len(o.Question.Options) == 0:
		return "Not verified yet. " + again + " and text."
	case o.Status == run.NeedsDecision:
		return "Not verified yet. " + again + " and choice (an option id, plus text for TYPE_TEXT), or with resume and a plan of several steps, whose targets may be ids (e12)."
	default:
		return "Not verified. " + again + " and choice (an option id) or plan, or with resume alone to try again."
	}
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

// pageSize is how much of a page a result shows: bytes of the text in view, and
// how many passages from elsewhere, of how many bytes, and how many fields.
type pageSize struct{ text, passages, passage, fields int }

var (
	fullPage = pageSize{text: 1200, passages: 3, passage: 300, fields: 8}
	glimpse  = pageSize{text: 320, passages: 2, passage: 100}
)

func (r room) page(p *run.Page, size pageSize) *run.Page {
	if p == nil {
		return nil
	}
	out := *p
	out.URL, out.Title, out.Dialog = r.line(p.URL, 500), r.line(p.Title, 160), r.line(p.Dialog, 300)
	out.Text = r.redactor.String(p.Text)
	out.Text, out.Elsewhere = r.text(out.Excerpt(r.scale(size.text)), size.text), r.lines(p.Elsewhere, size.passages, size.passage)
	out.Fields = r.lines(p.Fields[:min(len(p.Fields), size.fields)], size.fields, 160)
	return &out
}

func (r room) screenshot(path string, state pageState) *screenshot {
	if path == "" {
		return nil
	}
	// A single tab would only repeat the address and the title.
	if state.StartedAt = ""; len(state.Pages) == 1 {
		state.Pages = nil
	}
	return &screenshot{ArtifactPath: path, State: r.state(state, 4, 160)}
}

func (d runData) text() string {
	var out, page prose
	if d.Status == run.Verified || d.Status == run.DoneUnverified {
		out.add(string(d.Status)+": ", sentences(d.Message, d.Guidance))
	} else {
		// Other messages quote the page.
		out.add(string(d.Status)+": ", d.Guidance)
		page.add("", d.Message)
	}
	out.add("resume: ", d.Resume)
	page.failure(d.Failure)
	for _, check := range d.Checks {
		verdict := "FAIL "
		if check.Passed {
			verdict = "PASS "
		}
		page.add(verdict, check.Spec+": "+check.Detail)
	}
	page.omitted(d.ChecksOmitted, "more checks")
	// The question that a caller answers at every step lists the actions itself.
	if d.Status != run.NeedsDecision || !showsPage(d.Question) {
		page.omitted(d.StepsOmitted, "earlier steps")
		for _, step := range d.Steps {
			page.add("", describeStep(step))
		}
	}
	page.add("Note: ", d.Notes...)
	if showsPage(d.Question) && d.FinalPage != nil {
		page.add("Off screen: ", d.FinalPage.Elsewhere...)
	} else {
		page.page(d.FinalPage)
	}
	if d.Question != nil {
		page.add("Question: ", d.Question.Prompt)
		for _, option := range d.Question.Options {
			page.add(option.ID, " "+option.Label)
		}
	}
	out.fence(page)
	out.add("", fmt.Sprintf("policy %s, executed %d, decisions %d, %d ms", d.Policy, d.Executed, d.Decisions, d.ElapsedMS))
	out.add("planPath: ", d.PlanPath)
	out.add("tracePath: ", d.TracePath)
	if d.FinalScreenshot != nil {
		out.add("screenshot: ", d.FinalScreenshot.ArtifactPath)
	}
	return out.String()
}

func describeStep(step run.Step) string {
	line := sentences(fmt.Sprintf("%d.", step.Step), step.Operation, step.Target)
	if step.Probability != nil {
		line += fmt.Sprintf(" (p %.2f)", *step.Probability)
	}
	if step.Status != stepExecuted {
		line = sentences(line, "["+step.Status+"]", step.Reason)
	}
	return line
}

func (p *prose) failure(f *run.Failure) {
	if f != nil {
		p.add("Failure: ", fmt.Sprintf("%s in %s: %s", f.Category, f.Stage, f.Detail))
	}
}

func (p *prose) omitted(n int, what string) {
	if n > 0 {
		p.add("", fmt.Sprintf("(%d %s left out)", n, what))
	}
}

func (p *prose) page(page *run.Page) {
	if page == nil {
		return
	}
	p.add("Page: ", sentences(page.Title, "<"+page.URL+">"))
	p.add("Dialog: ", page.Dialog)
	p.add("In view:\n", page.Text)
	p.add("Field: ", page.Fields...)
	p.add("Off screen: ", page.Elsewhere...)
}
