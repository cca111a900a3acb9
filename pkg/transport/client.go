package transport

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/wire"
)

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

// clientOf tells one client from another. Over HTTP, revision 2026-07-28 has no
// sessions, and so tells only by the client's name and version.
func clientOf(ctx context.Context) string {
	var id string
	if session := server.ClientSessionFromContext(ctx); session != nil {
		id = session.SessionID()
	}
	if info := server.RequestProtocolInfoFromContext(ctx); id == "" && info != nil && info.ClientInfo != nil {
		id = info.ClientInfo.Name + " " + info.ClientInfo.Version
	}
	return id
}

func declaresImages(ctx context.Context) bool {
	declared := capabilities(ctx).Experimental["imageInput"]
	return declared != nil && declared != false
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
