package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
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

// samplingTokens leaves a reasoning model room to think: hosts pass the limit
// on as it is, and count thinking against it.
const samplingTokens = 4096

var errDeclined = errors.New("the host declined sampling")

// rounds carries questions to the host as input_required results, which is how
// sampling travels from revision 2026-07-28 on.
type rounds struct {
	// count is that of one tool call, and notes are those of its earlier rounds.
	count int
	notes []string
	// system and user are the prompt of the open round.
	system, user string
	// responses are the host's to that round, until they are used.
	responses mcp.InputResponses
	answered  bool
}

// complete returns the host's answer if it is to this very prompt, and otherwise opens a round.
func (r *rounds) complete(_ context.Context, system, user string) (string, error) {
	answered := r.answered && system == r.system && user == r.user
	r.answered = false
	if answered {
		return sampledText(server.SamplingResponse(r.responses, roundKey))
	}
	r.count, r.system, r.user = r.count+1, system, user
	return "", run.ErrLater
}

// request asks the host for the open round's answer. token names the job.
func (r *rounds) request(token string) *mcp.CallToolResult {
	return server.NewInputRequestBuilder(token).Sample(roundKey, samplingParams(r.system, r.user)).ToolResult()
}

// drive works until the run stops or, with a nil result, has opened a round.
// Each question goes to the policy's own model, else the host's, else the caller.
func (j *job) drive(ctx context.Context, set choosers.Set) *run.Result {
	if capabilities(ctx).Sampling != nil && !j.declined {
		host := policy.Chat{Provider: "host", Complete: j.askHost}
		set.Chooser, set.Writer = cmp.Or[policy.Chooser](set.Chooser, &host), cmp.Or[policy.Writer](set.Writer, &host)
	}
	j.run.PauseAt(j.call.pauseAt())
	result := j.run.Drive(ctx, set.Chooser, set.Writer)
	if result == nil && j.rounds.count > maxRounds {
		j.run.PauseAt(time.Now())
		result = j.run.Drive(ctx, set.Chooser, set.Writer)
	}
	return result
}

// askHost asks the host's model. Once the user has declined, they are not asked again in this run.
func (j *job) askHost(ctx context.Context, system, user string) (string, error) {
	complete := sample
	if server.IsModernRequest(ctx) {
		complete = j.rounds.complete
	}
	text, err := complete(ctx, system, user)
	if errors.Is(err, errDeclined) {
		j.declined = true
		j.call.note(fmt.Sprintf("This run's questions now come to you, as %v", err))
		return "", run.ErrAskCaller
	}
	return text, err
}

// samplingParams keeps to the fields that every sampling host takes.
func samplingParams(system, user string) mcp.CreateMessageParams {
	return mcp.CreateMessageParams{
		SystemPrompt: system,
		Messages:     []mcp.SamplingMessage{{Role: mcp.RoleUser, Content: mcp.NewTextContent(user)}},
		MaxTokens:    samplingTokens,
	}
}

// sample asks the host's model. A refusal hands the question to the caller;
// hosts word it in so many ways that every error counts as one.
func sample(ctx context.Context, system, user string) (string, error) {
	//nolint:staticcheck // Clients of revisions before 2026-07-28 have no other way to sample.
	result, err := server.ServerFromContext(ctx).RequestSampling(ctx, mcp.CreateMessageRequest{CreateMessageParams: samplingParams(system, user)})
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errDeclined, err)
	}
	return sampledText(result)
}

func sampledText(result *mcp.CreateMessageResult) (string, error) {
	if result == nil {
		return "", fmt.Errorf("%w: it sent no answer", errDeclined)
	}
	content, err := mcp.ParseSamplingContent(result.Content)
	if err != nil {
		return "", fmt.Errorf("reading the host's answer: %w", err)
	}
	blocks, _ := content.([]mcp.Content)
	if block, ok := content.(mcp.Content); ok {
		blocks = append(blocks, block)
	}
	var text strings.Builder
	for _, block := range blocks {
		if block, ok := mcp.AsTextContent(block); ok {
			text.WriteString(block.Text)
		}
	}
	return text.String(), nil
}
