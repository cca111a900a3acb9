package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// job is a run together with what the server keeps about it between calls.
type job struct {
	// args are those of the call that began it.
	args runInput
	task run.Task
	// loginPath is the file of its login, if it names one.
	loginPath string
	// setup is what earlier calls had emulated and mocked when it began.
	setup []action.Action
	// run is nil while the browser is still being downloaded.
	run   *run.Run
	trace *app.Trace
	// opened is the browser as the run's first screenshot shows it.
	opened render.State
	// call is the one that is driving the run now.
	call *call
	// seesImages says that its caller takes pictures in a result.
	seesImages bool
	rounds     rounds
	// declined is set once the host has refused to sample for this run.
	declined bool
	// raisedCap is the token cap for the host's model, once the usual one has proved too low.
	raisedCap int
}

// End closes the job's script and its trace. Its last result has told of any failure to write.
func (j *job) End() {
	if j.run != nil {
		j.run.Close()
	}
	_ = j.trace.Close()
}

// answer gives the caller's reply to the stopped run.
func (j *job) answer(in runInput) error {
	// Models often repeat the first call's arguments, which is harmless.
	for field, changed := range map[string]bool{
		"goal":   in.Goal != "" && in.Goal != j.args.Goal,
		"url":    in.URL != "" && in.URL != j.args.URL,
		"login":  in.Login != "" && in.Login != j.args.Login,
		"script": in.Script != "" && in.Script != j.args.Script,
		"verify": len(in.Verify) > 0 && !slices.Equal(in.Verify, j.args.Verify),
		"values": len(in.Values) > 0 && !maps.Equal(in.Values, j.args.Values),
	} {
		if changed {
			return fmt.Errorf("%s: cannot change in a resumed run; leave it out, or leave out resume to start a new run", field)
		}
	}
	answer := run.Reply{
		Choice: strings.TrimSpace(in.Choice), Text: in.Text, Approve: in.Approve, Plan: in.Plan,
		MaxSteps: *cmp.Or(in.MaxSteps, new(0)), MinProbability: in.MinProbability,
	}
	// Some hosts make their model fill in every argument.
	if in.Text != nil && *in.Text == "" && !strings.HasPrefix(answer.Choice, "TYPE_TEXT") {
		answer.Text = nil
	}
	if j.run != nil {
		return j.run.Resume(answer)
	}
	if answer.Choice != "" || answer.Text != nil || answer.Approve || len(answer.Plan) > 0 {
		return errors.New("resume: the run has not begun and has asked nothing; send only resume")
	}
	j.args.MaxSteps, j.args.MinProbability = cmp.Or(in.MaxSteps, j.args.MaxSteps), cmp.Or(in.MinProbability, j.args.MinProbability)
	return nil
}

// start gets a browser and makes the job's run.
func (j *job) start(ctx context.Context) error {
	c, w := j.call, j.call.session
	if err := j.openBrowser(ctx); err != nil {
		return err
	}
	j.setup = w.Browser().Setup(cmp.Or(strings.TrimSpace(j.args.URL), w.Browser().State().URL))
	j.trace = w.NewTrace()
	opts := w.RunOptions(c.settings)
	opts.Trace, opts.PlanOnly = j.trace.Writer, j.args.looks()
	opts.MaxSteps, opts.MinProbability = *cmp.Or(j.args.MaxSteps, new(0)), j.args.MinProbability
	opts.SaveScreenshot = func(label string, png []byte) (string, error) {
		if label == "jev-initial" {
			j.opened = render.StateOf(w.Browser())
		}
		return w.Folder.SaveScreenshot(label, png)
	}
	if c.settings.Results == config.ResultsText {
		opts.WantsFinalScreenshot = j.wantsFinalPicture
	}
	opts.OnStep = func(step run.Step) {
		if line := render.Progress(w.Redactor, step); line != "" {
			j.call.report(line)
		}
	}
	var err error
	j.run, err = w.NewRun(j.task, opts)
	if err != nil {
		j.End()
	}
	return err
}

// attachesFinalPicture reports whether a result ends with a picture of the page. In the text form
// a verified one has its checks as proof, so it does only if the call itself asks.
func (j *job) attachesFinalPicture(status run.Status) bool {
	if status == run.Verified && j.call.settings.Results == config.ResultsText {
		return j.args.ImageInput != nil && *j.args.ImageInput
	}
	return j.seesImages
}

// wantsFinalPicture reports whether the text form has a use for one: to attach, or for the report of a run that stopped short.
func (j *job) wantsFinalPicture(status run.Status) bool {
	finished := status == run.Verified || status == run.DoneUnverified
	return j.attachesFinalPicture(status) || j.call.settings.StepPictures && !finished
}

// openBrowser opens one if the session has none, or is to start again from a login. A call that repeats
// the login and opens no address goes on where the last one ended.
func (j *job) openBrowser(ctx context.Context) error {
	c, w, login := j.call, j.call.session, j.args.Login
	goesOn := login == "" || login == w.Login && strings.TrimSpace(j.args.URL) == ""
	if w.Browser() != nil && goesOn {
		return nil
	}
	settings := j.args.over(c.settings)
	if login != "" {
		settings.Browser.StorageState = j.loginPath
	}
	if w.Browser() != nil {
		w.Shut("the session started again from a login")
		c.effectsBefore = 0
		c.note("The session started afresh from the login " + login + ", without its earlier tabs, mocks and emulation")
	}
	if err := c.start(ctx, settings); err != nil {
		return err
	}
	w.Login = login
	return nil
}

// over applies the call's choices for a new browser to the settings.
func (in runInput) over(s config.Settings) config.Settings {
	for setting, arg := range map[*bool]*bool{
		&s.Headless: in.Headless, &s.RecordVideo: in.RecordVideo, &s.ShowCursor: in.ShowCursor, &s.ShowClickIndicators: in.ShowClickIndicators,
	} {
		if arg != nil {
			*setting = *arg
		}
	}
	return s
}

// plan returns the file that replays a finished run, from the login and under the set-up that it had.
func (j *job) plan(result *run.Result) files.TaskFile {
	w := j.call.session
	plan := files.PlanOf(nil, result)
	plan.Login = w.Login
	for i, a := range j.setup {
		j.setup[i].URL = w.Redactor.String(a.URL)
		if a.Text != nil {
			j.setup[i].Text = new(w.Redactor.String(*a.Text))
		}
	}
	plan.Tasks[0].Plan = slices.Insert(plan.Tasks[0].Plan, 0, j.setup...)
	return plan
}

// conclude keeps or ends the job, and makes the call's result.
func (j *job) conclude(form render.Form, result *run.Result) *mcp.CallToolResult {
	c, w := j.call, j.call.session
	j.rounds = rounds{}
	out := render.Run{
		Result: result, Policy: c.settings.Policy, TracePath: j.trace.Path, Look: j.args.looks(), Planned: j.args.hasSteps(), Scripted: j.args.Script != "",
		ImageInput: j.attachesFinalPicture(result.Status) || j.seesImages && len(result.Pictures) > 0,
		Opened:     j.opened, Now: render.StateOf(w.Browser()),
	}
	if result.Resumable {
		out.Resume = w.Stopped.Hold(j)
	} else {
		_ = j.trace.Close() // Err tells of it.
	}
	c.unsaved(j.trace.Err())
	if result.Status == run.DoneUnverified && out.Look {
		result.Message = "The page is open."
	} else if result.Status == run.Verified || result.Status == run.DoneUnverified {
		var err error
		out.PlanPath, err = w.SavePlan(j.plan(result))
		c.unsaved(err)
	}
	out.Remarks = c.remarks(result.Notes)
	if j.run != nil {
		w.Feed.End(result.Status, result.Message)
	}
	w.LastFiles.Store(&app.LastFiles{TracePath: j.trace.Path, PlanPath: out.PlanPath, ArtifactPath: result.FinalScreenshot})
	return out.Render(form)
}
