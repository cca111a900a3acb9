package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// run is jev_run: it begins a run, resumes one, or takes a round's answer.
func (s *toolServer) run(ctx context.Context, c *call, in runInput) (*mcp.CallToolResult, error) {
	if strings.TrimSpace(in.Script) == "" {
		in.Script = "" // Some hosts make their model fill in every argument.
	}
	token := cmp.Or(c.request.Params.RequestState, strings.TrimSpace(in.Resume))
	ctx, err := s.drive(ctx, c, in.Session, token)
	if err != nil {
		return nil, err
	}
	set, err := s.choosers.ForPolicy(c.settings)
	if err != nil {
		return nil, err
	}
	var j *job
	if token == "" {
		j, err = begin(c, in)
	} else {
		j, err = resume(c, in, token)
	}
	if err != nil {
		return nil, err
	}
	j.call, j.args.ImageInput = c, cmp.Or(in.ImageInput, j.args.ImageInput)
	j.seesImages = c.seesImages(ctx, j.args.ImageInput)
	if j.run == nil {
		err = j.start(ctx)
	}
	if errors.Is(err, browserfind.ErrPending) && ctx.Err() == nil {
		return j.conclude(s.form(ctx, c), &run.Result{Status: run.Paused, Resumable: true, Message: err.Error() + "."}), nil
	} else if err != nil {
		return nil, err
	}
	c.visit(ctx, true)
	work, cancel := c.withDeadline(ctx)
	defer cancel()
	if result := j.drive(work, set); result != nil {
		return j.conclude(s.form(ctx, c), result), nil
	}
	j.rounds.notes, c.comesBack = c.notes, c.session.Stopped.Hold(j)
	return j.rounds.request(c.comesBack), nil
}

func (in runInput) hasSteps() bool { return len(in.Plan) > 0 || in.Script != "" }

// looks reports whether the call gives an address and nothing to do there.
func (in runInput) looks() bool {
	return in.Goal == "" && !in.hasSteps() && strings.TrimSpace(in.URL) != ""
}

// begin checks a new run's arguments. Only then does it void the stopped run.
func begin(c *call, in runInput) (*job, error) {
	if strings.TrimSpace(in.Goal) == "" && !in.hasSteps() && !in.looks() && in.Choice == "" && !in.Approve {
		return nil, errors.New("goal: is required, unless there is a plan, a script or resume; to only open a page, send only url")
	}
	for field, given := range map[string]bool{"choice": in.Choice != "", "text": in.Text != nil && *in.Text != "", "approve": in.Approve} {
		if given {
			return nil, fmt.Errorf("%s: needs resume, the token of the result that it answers", field)
		}
	}
	if in.Script != "" && !c.settings.Scripts {
		return nil, config.ErrNoScripts
	}
	checks, err := verify.Parse(in.Verify...)
	if err != nil {
		return nil, fmt.Errorf("verify: %w", err)
	}
	j := &job{args: in, trace: new(app.Trace), task: run.Task{Goal: in.Goal, URL: strings.TrimSpace(in.URL), Checks: checks, Values: in.Values, Plan: in.Plan, Script: in.Script}}
	opening := []action.Action{{Type: action.Navigate, URL: j.task.URL}}
	if err := action.Validate("", opening); err != nil && j.task.URL != "" {
		return nil, fmt.Errorf("url: %w", errors.Unwrap(err))
	}
	if in.looks() {
		j.task.URL, j.task.Plan = "", opening
	}
	if err := j.task.Validate(c.session.RunOptions(c.settings)); err != nil {
		return nil, err
	}
	if in.Login != "" {
		if j.loginPath, err = config.LoginPath(in.Login); err != nil {
			return nil, fmt.Errorf("login: %w", err)
		}
	}
	c.session.Stopped.Void("a new goal replaced its run")
	return j, nil
}

// resume gives the stopped run the host's answer to a round, or else the caller's.
// A refusal spends nothing.
func resume(c *call, in runInput, token string) (*job, error) {
	held, err := c.session.Stopped.Lookup(token)
	if err != nil {
		return nil, err
	}
	j := held.(*job)
	switch params := c.request.Params; {
	case params.RequestState == "":
		err = j.answer(in)
	case j.rounds.count == 0:
		err = errors.New("requestState: names no open round")
	default:
		j.rounds.responses, j.rounds.answered = params.InputResponses, true
		c.note(j.rounds.notes...)
	}
	if err != nil {
		return nil, err
	}
	c.session.Stopped.Spend()
	return j, nil
}
