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
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

const (
	// maxRounds stays under the ten rounds after which clients give up on a call.
	maxRounds = 9
	roundKey  = "decision"
)

// Hosts pass a token cap on as it is, and count thinking against it. The first is the
// most that every model takes; the second is for one that spends the first on thinking.
const (
	samplingTokens     = 4096
	moreSamplingTokens = 16384
)

var (
	errDeclined = errors.New("the host declined sampling")
	errNoAnswer = errors.New("the host's model gave no answer")
)

// prompt is one request to the host's model.
type prompt struct {
	system, user string
	maxTokens    int
}

// rounds carries questions to the host as input_required results, which is how
// sampling travels from revision 2026-07-28 on.
type rounds struct {
	// count is that of one tool call, and notes are those of its earlier rounds.
	count int
	notes []string
	// open is the prompt of the open round.
	open prompt
	// responses are the host's to that round, until they are used.
	responses mcp.InputResponses
	answered  bool
}

// complete returns the host's answer if it is to this very prompt, and otherwise opens a round.
func (r *rounds) complete(_ context.Context, p prompt) (string, error) {
	answered := r.answered && p == r.open
	r.answered = false
	if answered {
		return sampledText(server.SamplingResponse(r.responses, roundKey))
	}
	r.count, r.open = r.count+1, p
	return "", run.ErrLater
}

// request asks the host for the open round's answer. token names the job.
func (r *rounds) request(token string) *mcp.CallToolResult {
	return server.NewInputRequestBuilder(token).Sample(roundKey, r.open.params()).ToolResult()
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

// askHost asks the host's model. Once the user has declined, or the model has spent its highest cap
// with no answer, it is not asked again in this run.
func (j *job) askHost(ctx context.Context, system, user string) (string, error) {
	complete := sample
	if server.IsModernRequest(ctx) {
		complete = j.rounds.complete
	}
	p := prompt{system, user, cmp.Or(j.call.settings.SamplingMaxTokens, j.raisedCap, samplingTokens)}
	text, err := complete(ctx, p)
	if errors.Is(err, errNoAnswer) && j.call.settings.SamplingMaxTokens == 0 && j.raisedCap == 0 {
		j.raisedCap = moreSamplingTokens
		return j.askHost(ctx, system, user)
	}
	if errors.Is(err, errNoAnswer) {
		err = fmt.Errorf("%w in %d tokens, thinking included; the setting samplingMaxTokens allows it more", err, p.maxTokens)
	}
	if errors.Is(err, errDeclined) || errors.Is(err, errNoAnswer) {
		j.declined = true
		j.call.note(fmt.Sprintf("This run's questions now come to you, as %v", err))
		return "", run.ErrAskCaller
	}
	return text, err
}

// params keeps to the fields that every sampling host takes.
func (p prompt) params() mcp.CreateMessageParams {
	return mcp.CreateMessageParams{
		SystemPrompt: p.system,
		Messages:     []mcp.SamplingMessage{{Role: mcp.RoleUser, Content: mcp.NewTextContent(p.user)}},
		MaxTokens:    p.maxTokens,
	}
}

// sample asks the host's model. A refusal hands the question to the caller;
// hosts word it in so many ways that every error counts as one.
func sample(ctx context.Context, p prompt) (string, error) {
	//nolint:staticcheck // Clients of revisions before 2026-07-28 have no other way to sample.
	result, err := server.ServerFromContext(ctx).RequestSampling(ctx, mcp.CreateMessageRequest{CreateMessageParams: p.params()})
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	// This is how pi-mcp-adapter tells of a reply that was all thinking.
	if err != nil && strings.Contains(err.Error(), "did not contain text content") {
		return "", errNoAnswer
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
	answer := strings.TrimSpace(text.String())
	if answer == "" || result.StopReason == "maxTokens" && !textkit.IsWholeAnswer(answer) {
		return "", errNoAnswer
	}
	return text.String(), nil
}
