package transport

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/wire"
)

// samplingTokens leaves a reasoning model room to think: hosts pass the limit
// on as it is, and count thinking against it.
const samplingTokens = 4096

var errDeclined = errors.New("the host declined sampling")

// capabilities returns what the calling client declared, in either era.
func capabilities(ctx context.Context) mcp.ClientCapabilities {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientCapabilities != nil {
		return *info.ClientCapabilities
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientCapabilities()
	}
	return mcp.ClientCapabilities{}
}

func declaresImages(ctx context.Context) bool {
	declared := capabilities(ctx).Experimental["imageInput"]
	return declared != nil && declared != false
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

// progress returns a function that reports to the client, if it asked for that.
func progress(ctx context.Context, request mcp.CallToolRequest) func(message string) {
	meta := request.Params.Meta
	count := 0
	return func(message string) {
		if meta == nil || meta.ProgressToken == nil || ctx.Err() != nil {
			return
		}
		count++
		// A client that has gone away cancels the call by itself.
		_ = wire.Notify(ctx, string(mcp.MethodNotificationProgress),
			map[string]any{"progressToken": meta.ProgressToken, "progress": count, "message": message})
	}
}
