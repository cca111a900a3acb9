package transport

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/sjson"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/wire"
)

// Loader reads the settings afresh.
type Loader func() (s config.Settings, warnings []string, err error)

// toolServer holds what outlasts a call. Making one starts nothing and writes
// nothing, since some clients start a server only to probe it.
type toolServer struct {
	load     Loader
	log      *slog.Logger
	sessions *app.Sessions
	choosers choosers.Pool
	// warned holds the settings warnings that have been given.
	warned sync.Map
}

// newServer returns a server. Close it when done.
func newServer(load Loader, log *slog.Logger) *toolServer {
	return &toolServer{load: load, log: log, sessions: app.NewSessions(log)}
}

// MCP returns the protocol's side of the server, ready for a transport.
func (s *toolServer) MCP() *server.MCPServer {
	hooks := new(server.Hooks)
	hooks.AddAfterListTools(s.arrangeTools)
	hooks.AddOnError(wire.OnError)
	srv := server.NewMCPServer("jev-mcp", app.Version,
		server.WithInstructions(instructions),
		server.WithToolCapabilities(false),
		server.WithHooks(hooks),
		server.WithRecovery(),
	)
	srv.AddTools(s.catalog()...)
	return srv
}

// arrangeTools puts jev_run first, and lists jev_decide only where there is a
// chooser of our own to ask, and script only where that is on.
func (s *toolServer) arrangeTools(_ context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
	settings, _, _ := s.load() // With an error come the defaults.
	list.Tools = nil
	for _, tool := range s.catalog() {
		if !settings.Scripts {
			tool.Tool.RawInputSchema, _ = sjson.DeleteBytes(tool.Tool.RawInputSchema, "properties.script") // The path is valid.
		}
		if tool.Tool.Name != decideTool || settings.Policy != config.PolicyHost {
			list.Tools = append(list.Tools, tool.Tool)
		}
	}
}

// Close ends every call, finishes the videos and closes the browser.
func (s *toolServer) Close() {
	s.sessions.Close()
	s.choosers.Close()
}

// define makes a tool of a handler whose input is the struct In.
func define[In any](s *toolServer, name, doc string, hints mcp.ToolAnnotation, handle func(context.Context, *call, In) (*mcp.CallToolResult, error)) server.ServerTool {
	return server.ServerTool{
		Tool: mcp.Tool{Name: name, Description: doc, RawInputSchema: schemaFor[In](), Annotations: hints},
		Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			c := &call{request: request, started: time.Now(), report: progress(ctx, request), placed: sync.OnceFunc(func() { wire.Placed(ctx) })}
			defer c.leave()
			var in In
			if err := decode(request, &in); err != nil {
				return render.Refusal(s.form(ctx, c), err, nil), nil
			}
			result, err := handle(ctx, c, in)
			if err != nil {
				return render.Refusal(s.form(ctx, c), err, c.notes), nil
			}
			return result, nil
		},
	}
}

// configure reads the settings for a call, and hides what is secret in them.
func (s *toolServer) configure(c *call) error {
	settings, warnings, err := s.load()
	if err != nil {
		return err
	}
	c.settings = settings
	for _, warning := range warnings {
		// Few users ever see a server's stderr, so the caller hears of it too.
		if _, again := s.warned.LoadOrStore(warning, true); !again {
			s.log.Warn(warning)
			c.note("Settings: " + warning)
		}
	}
	for name, secret := range settings.Secrets {
		s.sessions.Redactor.Add(name, secret.Value)
	}
	for name, key := range map[string]string{"TYPESAFE_API_KEY": settings.TypeSafe.APIKey, "OPENAI_API_KEY": settings.OpenAI.APIKey, "JEV_MCP_TOKEN": settings.Token} {
		// Local servers are given dummies such as "none", which pages say too.
		if len(key) >= 12 {
			s.sessions.Redactor.Add(name, key)
		}
	}
	return nil
}
