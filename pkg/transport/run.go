package transport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// run is jev_run: it begins a run, resumes one, or takes a round's answer.
func (s *toolServer) run(ctx context.Context, c *call, in runInput) (*mcp.CallToolResult, error) {
	ctx, done, err := s.drive(ctx, c)
	if err != nil {
		return nil, err
	}
	defer done()
	set, err := s.choosers.ForPolicy(c.settings)
	if err != nil {
		return nil, err
	}
	var j *job
	switch {
	case c.request.Params.RequestState != "":
		j, err = s.answerRound(ctx, c)
	case in.Resume != "":
		j, err = s.resume(in)
	default:
		j, err = s.begin(c, in)
	}
	if err != nil {
		return nil, err
	}
	j.call = c
	if in.ImageInput != nil {
		j.args.ImageInput = in.ImageInput
	}
	if j.run == nil {
		if err := s.start(ctx, j, set); errors.Is(err, browserfind.ErrPending) && ctx.Err() == nil {
			return s.conclude(ctx, j, &run.Result{Status: run.Paused, Resumable: true, Message: err.Error() + "."}), nil
		} else if err != nil {
			return nil, err
		}
	}
	work, cancel := c.withDeadline(ctx)
	defer cancel()
	res := j.advance(work, set)
	if res == nil {
		return j.round.request(s.hold(j)), nil
	}
	return s.conclude(ctx, j, res), nil
}

// begin checks a new run's arguments. Only then does it void the stopped run.
func (s *toolServer) begin(c *call, in runInput) (*job, error) {
	if strings.TrimSpace(in.Goal) == "" && len(in.Plan) == 0 && in.Choice == "" && !in.Approve {
		return nil, errors.New(`goal: is required, unless there is a plan or resume; to only open a page, send ` + openOnly)
	}
	for field, given := range map[string]bool{"choice": in.Choice != "", "text": in.Text != nil && *in.Text != "", "approve": in.Approve} {
		if given {
			return nil, fmt.Errorf("%s: needs resume, the token of the result that it answers", field)
		}
	}
	checks, err := verify.Parse(in.Verify...)
	if err != nil {
		return nil, fmt.Errorf("verify: %w", err)
	}
	j := &job{args: in, task: run.Task{Goal: in.Goal, URL: strings.TrimSpace(in.URL), Checks: checks, Values: in.Values, Plan: in.Plan}}
	if err := action.Validate("", []action.Action{{Type: action.Navigate, URL: j.task.URL}}); err != nil && j.task.URL != "" {
		return nil, fmt.Errorf("url: %w", errors.Unwrap(err))
	}
	if err := j.task.Validate(s.runOptions(c.settings)); err != nil {
		return nil, err
	}
	s.void("a new goal replaced its run")
	return j, nil
}

// resume gives the caller's answer to the stopped run. A refusal spends nothing.
func (s *toolServer) resume(in runInput) (*job, error) {
	j, err := s.lookup(strings.TrimSpace(in.Resume))
	if err != nil {
		return nil, err
	}
	// Models often repeat the first call's arguments, which is harmless.
	for field, changed := range map[string]bool{
		"goal":   in.Goal != "" && in.Goal != j.args.Goal,
		"url":    in.URL != "" && in.URL != j.args.URL,
		"verify": len(in.Verify) > 0 && !slices.Equal(in.Verify, j.args.Verify),
		"values": len(in.Values) > 0 && !maps.Equal(in.Values, j.args.Values),
	} {
		if changed {
			return nil, fmt.Errorf("%s: cannot change in a resumed run; leave it out, or leave out resume to start a new run", field)
		}
	}
	answer := run.Reply{Choice: strings.TrimSpace(in.Choice), Text: in.Text, Approve: in.Approve, Plan: in.Plan}
	// Some hosts make their model fill in every argument.
	if in.Text != nil && *in.Text == "" && !strings.HasPrefix(answer.Choice, "TYPE_TEXT") {
		answer.Text = nil
	}
	if j.run != nil {
		err = j.run.Resume(answer)
	} else if answer.Choice != "" || answer.Text != nil || answer.Approve || len(answer.Plan) > 0 {
		err = errors.New("resume: the run has not begun and has asked nothing; send only resume")
	}
	if err != nil {
		return nil, err
	}
	return s.release(spent), nil
}

// start gets a browser and makes the job's run.
func (s *toolServer) start(ctx context.Context, j *job, set choosers.Set) error {
	c := j.call
	b, err := s.open(ctx, c, j.args.over(c.settings))
	if err != nil {
		return err
	}
	path, err := b.folder.TracePath()
	if err == nil {
		j.trace, err = trace.Create(path, trace.Options{Redact: s.redactor.String})
	}
	if c.unsaved(err); err == nil {
		j.tracePath = path
	}

	opts := s.runOptions(c.settings)
	opts.Trace, opts.Allowed = j.trace, c.settings.AllowedOrigins
	opts.MinProbability = j.args.MinProbability
	opts.MaxOptions = maxOptions(set)
	if j.args.MaxSteps != nil {
		opts.MaxSteps = *j.args.MaxSteps
	}
	opts.SaveScreenshot = func(label string, png []byte) (string, error) {
		if label == "jev-initial" {
			j.opened = stateOf(b)
		}
		return b.folder.SaveScreenshot(label, png)
	}
	opts.OnStep = func(step run.Step) {
		s.viewer.feed.Step(step)
		if step.Status == stepExecuted {
			j.call.report(room{redactor: s.redactor, percent: 100}.line(describeStep(step), 200))
		}
	}
	if j.run, err = run.New(b.Session, j.task, opts); err != nil {
		return errors.Join(err, j.trace.Close())
	}
	s.viewer.feed.Begin(s.redactor.String(j.task.Goal))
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

// conclude keeps or ends the job, and makes the call's result.
func (s *toolServer) conclude(ctx context.Context, j *job, res *run.Result) *mcp.CallToolResult {
	c, b := j.call, s.browser.Load()
	j.round = nil
	out := runOutcome{Result: res, policy: c.settings.Policy, tracePath: j.tracePath, opened: j.opened, state: stateOf(b)}
	if res.Resumable {
		out.resume = s.hold(j)
		c.unsaved(j.trace.Err())
	} else {
		c.unsaved(j.trace.Close())
	}
	if res.Status == run.Verified || res.Status == run.DoneUnverified {
		var err error
		out.planPath, err = savePlan(b, res)
		c.unsaved(err)
	}
	out.notes = c.remarks(b, res.Notes)
	s.viewer.feed.End(res.Status, res.Message)
	var images []mcp.Content
	images, out.image = c.attach(ctx, j.args.ImageInput, res.FinalScreenshot)
	return out.reply(s.redactor).result(images...)
}
