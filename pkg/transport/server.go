package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// Loader reads the settings afresh.
type Loader func() (s config.Settings, warnings []string, err error)

// toolServer holds what outlasts a call. Making one starts nothing and writes
// nothing, since some clients start a server only to probe it.
type toolServer struct {
	load Loader
	log  *slog.Logger
	// redactor learns secrets and typed passwords for the server's whole life.
	redactor *redact.Redactor
	choosers choosers.Pool
	finder   browserfind.Finder
	viewer   viewer
	// warned holds the settings warnings that have been given.
	warned sync.Map

	gate gate
	// The gate guards these.
	memory    run.Memory
	held      *job
	voided    []voidedToken
	gone      string // why the last browser went away, until a caller is told
	idle      *time.Timer
	idleLimit time.Duration

	// browser is changed only behind the gate, but read by anyone.
	browser atomic.Pointer[browser]
}

// newServer returns a server. Close it when done.
func newServer(load Loader, log *slog.Logger) *toolServer {
	return &toolServer{load: load, log: log, redactor: redact.New(), idleLimit: 30 * time.Minute}
}

// MCP returns the protocol's side of the server, ready for a transport.
func (s *toolServer) MCP() *server.MCPServer {
	hooks := new(server.Hooks)
	hooks.AddAfterListTools(s.arrangeTools)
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
// chooser of our own to ask.
func (s *toolServer) arrangeTools(_ context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
	settings, _, _ := s.load() // With an error come the defaults.
	list.Tools = nil
	for _, tool := range s.catalog() {
		if tool.Tool.Name != decideTool || settings.Policy != config.PolicyHost {
			list.Tools = append(list.Tools, tool.Tool)
		}
	}
}

// Close ends any call, finishes the video and closes the browser.
func (s *toolServer) Close() {
	leave, _ := s.gate.seize(context.Background(), errors.New("the server is shutting down")) // Only its context could fail it.
	defer leave()
	s.shut("the server shut down")
	s.finder.Close()
	s.choosers.Close()
}

// call is one tool call.
type call struct {
	request  mcp.CallToolRequest
	started  time.Time
	report   func(message string)
	settings config.Settings
	// notes are things to tell the caller that are not part of a run.
	notes []string
	// saveErr is the first failure to write a file.
	saveErr error
}

// define makes a tool of a handler whose input is the struct In.
func define[In any](s *toolServer, name, doc string, hints mcp.ToolAnnotation, handle func(context.Context, *call, In) (*mcp.CallToolResult, error)) server.ServerTool {
	return server.ServerTool{
		Tool: mcp.Tool{Name: name, Description: doc, RawInputSchema: schemaFor[In](), Annotations: hints},
		Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var in In
			if err := decode(request, &in); err != nil {
				return s.refusal(err), nil
			}
			result, err := handle(ctx, &call{request: request, started: time.Now(), report: progress(ctx, request)}, in)
			if err != nil {
				return s.refusal(err), nil
			}
			return result, nil
		},
	}
}

func decode(request mcp.CallToolRequest, into any) error {
	args := request.Params.Arguments
	if raw := request.Params.RawArguments; len(raw) > 0 {
		// The raw form keeps a number's digits, which may be text to type.
		var err error
		if args, err = input.Read("arguments", bytes.NewReader(raw)); err != nil {
			return err
		}
	}
	unknown, err := input.Decode(args, into)
	// A misspelt "verify" must not pass for a run with no checks. A tool with no
	// arguments has nothing to lose, and some hosts invent one for it.
	if len(unknown) == 0 {
		return err
	}
	// The error lists what would have been known in that place.
	known := schemaOf(reflect.TypeOf(into))
	for list := range strings.SplitSeq(unknown[0], ".") {
		if name, _, isItem := strings.Cut(list, "["); isItem && known.Properties[name] != nil && known.Properties[name].Items != nil {
			known = known.Properties[name].Items
		}
	}
	if len(known.Properties) == 0 {
		return err
	}
	return fmt.Errorf("%s: is unknown; the fields are %s", unknown[0], strings.Join(slices.Sorted(maps.Keys(known.Properties)), ", "))
}

// refusal is the result of a call that was refused whole.
func (s *toolServer) refusal(err error) *mcp.CallToolResult {
	result := fit(s.redactor, finishedLimit, 0, 0, func(r room) reply {
		message := r.text(err.Error(), 3000)
		return reply{data: map[string]string{"error": message}, text: "Nothing was done: " + message}
	}).result()
	result.IsError = true
	return result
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
			c.notes = append(c.notes, "Settings: "+warning)
		}
	}
	for name, secret := range settings.Secrets {
		s.redactor.Add(name, secret.Value)
	}
	for name, key := range map[string]string{"TYPESAFE_API_KEY": settings.TypeSafe.APIKey, "OPENAI_API_KEY": settings.OpenAI.APIKey, "JEV_MCP_TOKEN": settings.Token} {
		// Local servers are given dummies such as "none", which pages say too.
		if len(key) >= 12 {
			s.redactor.Add(name, key)
		}
	}
	return nil
}

// pauseAt is when a call starts nothing more, so that what it has begun can
// end within its budget.
func (c *call) pauseAt() time.Time {
	budget := time.Duration(c.settings.CallBudgetMS) * time.Millisecond
	return c.started.Add(budget - min(budget/5, 8*time.Second))
}

// withDeadline ends what is still going at the end of the call's budget. An
// action that began in time is always left long enough to settle.
func (c *call) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	const toReply, toSettle = 500 * time.Millisecond, 4 * time.Second
	budget := time.Duration(c.settings.CallBudgetMS) * time.Millisecond
	left := max(time.Until(c.started.Add(budget-toReply)), time.Until(c.pauseAt())+toSettle, toSettle)
	return context.WithTimeoutCause(ctx, left, fmt.Errorf("the call's %v (callBudgetMs) ran out: %w", budget, context.DeadlineExceeded))
}

// runOptions are what a run and a batch have in common.
func (s *toolServer) runOptions(settings config.Settings) run.Options {
	return run.Options{NoReview: !settings.Review, Secrets: settings.RunSecrets(), Redactor: s.redactor, Memory: &s.memory}
}
