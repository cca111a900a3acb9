package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

const (
	// maxRounds stays under the ten rounds after which clients give up on a call.
	maxRounds = 9
	roundKey  = "decision"
)

// round is a question that went to the host as input_required, which is how
// sampling travels from revision 2026-07-28 on.
type round struct {
	question *run.Question
	// number counts the rounds of one tool call, from 1.
	number int
	// notes are those of the call's earlier rounds.
	notes []string
}

// maxOptions is how many options the run's chooser takes; 0 is the default.
func maxOptions(set choosers.Set) int {
	if set.Chooser == nil {
		return policy.Chat{}.MaxOptions()
	}
	if capped, ok := set.Chooser.(policy.Capped); ok {
		return capped.MaxOptions()
	}
	return 0
}

// advance works until the run stops or, with a nil result, has opened a round.
// Each question goes to the policy's own model, else the host's, else the caller.
func (j *job) advance(ctx context.Context, set choosers.Set) *run.Result {
	j.run.PauseAt(j.call.pauseAt())
	if capabilities(ctx).Sampling != nil && !j.declined {
		if server.IsModernRequest(ctx) {
			return j.advanceByRounds(ctx, set)
		}
		if set.Chooser == nil {
			set.Chooser = j.host(sample)
		}
		if set.Writer == nil {
			set.Writer = j.host(sample)
		}
	}
	return j.run.Drive(ctx, set.Chooser, set.Writer)
}

// host is the host's model, reached through complete. Once the user has
// declined, they are not asked again in this run.
func (j *job) host(complete func(ctx context.Context, system, user string) (string, error)) policy.Chat {
	return policy.Chat{Provider: "host", Complete: func(ctx context.Context, system, user string) (string, error) {
		text, err := complete(ctx, system, user)
		if errors.Is(err, errDeclined) {
			j.declined = true
			j.call.notes = append(j.call.notes, fmt.Sprintf("This run's questions now come to you, as %v", err))
			return "", run.ErrAskCaller
		}
		return text, err
	}}
}

func (j *job) advanceByRounds(ctx context.Context, set choosers.Set) *run.Result {
	done := 0
	if j.round != nil {
		done = j.round.number
	}
	for {
		switch q, res := j.run.Advance(ctx); {
		case res != nil:
			return res
		case q.Choice != nil && set.Chooser != nil, q.Text != nil && set.Writer != nil:
			j.put(ctx, q, set.Chooser, set.Writer)
		case done == maxRounds:
			j.run.PauseAt(time.Now())
		default:
			j.round = &round{question: q, number: done + 1, notes: j.call.notes}
			return nil
		}
	}
}

func (j *job) put(ctx context.Context, q *run.Question, chooser policy.Chooser, writer policy.Writer) {
	// A model that hangs must leave the call time to stop where it can be resumed.
	ctx, cancel := context.WithDeadline(ctx, j.call.pauseAt())
	defer cancel()
	if q.Choice != nil {
		j.run.Answer(chooser.Choose(ctx, *q.Choice))
	} else {
		j.run.Write(writer.Write(ctx, *q.Text))
	}
}

// request asks the host for the round's answer. state names the job.
func (r *round) request(state string) *mcp.CallToolResult {
	var system, user string
	if r.question.Choice != nil {
		system, user = policy.ChoicePrompt(*r.question.Choice)
	} else {
		system, user = policy.TextPrompt(*r.question.Text)
	}
	return server.NewInputRequestBuilder(state).Sample(roundKey, samplingParams(system, user)).ToolResult()
}

// answerRound gives the host's answer to the round that the request names.
func (s *toolServer) answerRound(ctx context.Context, c *call) (*job, error) {
	j, err := s.lookup(c.request.Params.RequestState)
	if err != nil {
		return nil, err
	}
	if j.round == nil {
		return nil, errors.New("requestState: names no open round")
	}
	s.release(spent)
	j.call, c.notes = c, append(j.round.notes, c.notes...)
	host := j.host(func(context.Context, string, string) (string, error) {
		return sampledText(server.SamplingResponse(c.request.Params.InputResponses, roundKey))
	})
	j.put(ctx, j.round.question, host, host)
	return j, nil
}
