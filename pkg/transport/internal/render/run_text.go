package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// story gathers the text half of the result. image says whether a screenshot is attached.
func (o Run) story(form Form, image string) *story {
	s := &story{receipts: o.Receipts, notes: o.Remarks.Notes, state: o.Now, size: storySize}
	verified := o.Status == run.Verified
	finished := verified || o.Status == run.DoneUnverified
	asksForText := o.Question != nil && len(o.Question.Options) == 0
	// The checks of a plan are its proof, and its writer knows where it led.
	last := cmp.Or(textkit.Last(o.Outputs, 1)...)
	hasRead := endsOnOutput(o.Outputs, o.Executed) && (finished || last.Type == action.Read && last.Target == "")
	hidesPage := verified && o.Planned || asksForText || hasRead
	s.look(o.Page, form.Shown, !hidesPage)
	if !o.ImageInput && (form.TextOnly || o.Status != run.DoneUnverified || o.Look || hidesPage) {
		image = ""
	}
	s.head = sentences(string(o.Status)+":", o.Caveat, o.advice(), image)
	if o.Look && len(o.Receipts) == 1 {
		s.receipts = []run.Receipt{o.Receipts[0]}
		s.receipts[0].Step, s.receipts[0].Action = 0, "open"
	}
	switch {
	case !finished:
		s.facts = o.facts()
	case !o.Planned && !hidesPage && o.Page != nil && len(o.Page.Elsewhere) > 0:
		s.facts = []string{"Off screen: " + o.Page.Elsewhere[0]}
	}
	amiss := o.Caveat != "" || len(s.notes) > 0 || slices.ContainsFunc(o.Receipts, func(r run.Receipt) bool { return r.Trouble })
	switch {
	case (verified && o.Planned || finished && o.Scripted && hidesPage) && !amiss:
		s.size = verifiedSize
	case verified && !o.Planned:
		s.size = goalSize
	case verified, o.Scripted && o.Status == run.Blocked && s.isSmall(), o.Question != nil && o.Question.Mends && s.isSmall():
		s.size = briefSize
	case o.Scripted && o.Status == run.Blocked, o.Status == run.NeedsDecision && o.Question != nil && (o.Question.Mends || o.Planned && o.Decisions == 1):
		s.size = failedSize
	}

	s.tail.add("resume: ", o.Resume)
	s.name("planPath: ", o.PlanPath, verified, form)
	s.name("tracePath: ", o.TracePath, false, form)
	o.album().name(s, false, form)
	return s
}

// advice says in few words how the run went, and what the caller has to do.
func (o Run) advice() string {
	steps := textkit.Count(o.Executed, "step")
	switch q := o.Question; {
	case o.Status == run.Verified && o.Executed == 0 && len(o.Replay.Plan) > 0:
		return "Every check passed after your actions."
	case o.Status == run.Verified && o.Executed == 0:
		return "Every check passed with no action taken."
	case o.Status == run.Verified:
		return "Every check passed after " + steps + "."
	case o.Status == run.DoneUnverified && o.Look:
		return "The page is open."
	case o.Status == run.DoneUnverified:
		return steps + " done, no check; verify from the text."
	case o.Status == run.CheckFailed && q == nil:
		return "Not verified."
	case !o.Resumable || o.Approvable || o.Status == run.Paused || q == nil || len(q.Options) == 0 || o.hasNoPage():
		return o.guidance()
	case q.Mends:
		return "Resume with a plan or choice for the failed step, and the rest follows; or send a new plan with no resume."
	}
	return "Resume with a plan, or with choice: a control's id (plus text to type or select), or " + strings.Join(o.otherChoices(), ", ") + "."
}

// otherChoices lists the options that the outline does not show, and whose ids say what they do.
func (o Run) otherChoices() (ids []string) {
	for _, option := range o.Question.Options {
		if option.Name == "" && !strings.Contains(option.ID, ":") && option.ID != policy.More && option.ID != policy.Review {
			ids = append(ids, option.ID)
		}
	}
	return ids
}

// facts say why a run stopped short.
func (o Run) facts() []string {
	var out prose
	if !strings.HasSuffix(o.Message, "yours to pick.") {
		out.add("", strings.TrimSpace(strings.TrimPrefix(o.Message, o.Caveat)))
	}
	out.failure(o.Failure, o.Message)
	for _, check := range o.Checks {
		if !check.Passed && o.Question == nil && o.Failure == nil && !strings.Contains(o.Message, check.Spec) && o.Status != run.Paused {
			out.add("FAIL ", check.Spec+": "+check.Detail)
		}
	}
	q := cmp.Or(o.Question, &run.Prompt{})
	var places []string
	for _, option := range q.Options {
		if strings.HasPrefix(option.ID, "DROP:") || strings.HasPrefix(option.ID, "SCROLL_") && strings.Contains(option.ID, ":") && !q.Mends {
			places = append(places, option.ID+" "+textkit.Cut(option.Label, 60))
		}
	}
	out.add("Other choices: ", strings.Join(places, "; "))
	out.add("Text may be: ", strings.Join(q.Secrets, ", "))
	return out.lines
}

// failure adds a failure's detail, unless a message has it.
func (p *prose) failure(f *run.Failure, message string) {
	if f != nil && !strings.Contains(message, f.Detail) {
		p.add("Failure: ", f.Category+" in "+f.Stage+": "+f.Detail)
	}
}
