// Package demo shows the main job: as an MCP client it gives the real server a
// goal on a small embedded shop.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
)

const (
	goal      = "Go to Kitchen, open the blue enamel kettle, and add to basket"
	timeLimit = 3 * time.Minute
)

var checks = []string{"url-contains:/basket", "text-contains:1 × Blue enamel kettle"}

// Options are all that the demo takes from the user's settings.
type Options struct {
	// Server is the jev-mcp executable.
	Server      string
	Browser     string
	BrowserArgs []string
	Headless    bool
	OutputDir   string
}

// Run prints the demo to out, and returns an error unless the goal was verified.
// The server's own messages go to log.
func Run(ctx context.Context, opts Options, out, log io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var store shop
	site := &http.Server{Handler: store.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = site.Serve(listener) }()
	defer func() { _ = site.Close() }()
	address := "http://" + listener.Addr().String()

	dir, err := os.MkdirTemp("", "jev-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	settings := filepath.Join(dir, "config.json")
	if err := writeSettings(settings, opts, address); err != nil {
		return err
	}
	host, err := connect(ctx, opts.Server, settings, log)
	if err != nil {
		return fmt.Errorf("starting the server: %w", err)
	}
	defer func() { _ = host.Close() }()

	printCall(out, address)
	var res result
	if err := call(ctx, host, "jev_run", map[string]any{"url": address, "goal": goal, "verify": checks}, &res); err != nil {
		return err
	}
	var stopped stopResult
	if err := call(ctx, host, "jev_stop", map[string]any{}, &stopped); err != nil {
		return err
	}
	printResult(out, res, stopped, store.contents())
	if res.Status != "verified" {
		return fmt.Errorf("the run ended %s: %s", res.Status, res.Message)
	}
	return nil
}

func writeSettings(path string, opts Options, address string) error {
	data, err := json.Marshal(map[string]any{
		"policy":         config.PolicyKeyword,
		"allowedOrigins": []string{address},
		"callBudgetMs":   timeLimit.Milliseconds(),
		"headless":       opts.Headless,
		"outputDir":      opts.OutputDir,
		"browser":        map[string]any{"path": opts.Browser, "args": opts.BrowserArgs},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// connect starts the server on stdio, as a host would.
func connect(ctx context.Context, server, settings string, log io.Writer) (*client.Client, error) {
	command := func(_ context.Context, name string, _, args []string) (*exec.Cmd, error) {
		cmd := exec.Command(name, args...)
		cmd.Env, cmd.Stderr = slices.DeleteFunc(os.Environ(), Ignores), log
		return cmd, nil
	}
	host, err := client.NewStdioMCPClientWithOptions(server, nil, []string{"serve", "--config", settings}, transport.WithCommandFunc(command))
	if err != nil {
		return nil, err
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "jev-mcp-demo", Version: app.Version}
	if _, err := host.Initialize(ctx, hello); err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return host, nil
}

func call(ctx context.Context, host *client.Client, tool string, arguments map[string]any, into any) error {
	var req mcp.CallToolRequest
	req.Params.Name, req.Params.Arguments = tool, arguments
	res, err := host.CallTool(ctx, req)
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	if res.IsError {
		return fmt.Errorf("%s: %s", tool, mcp.GetTextFromContent(res.Content[0]))
	}
	data, err := json.Marshal(res.StructuredContent)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// chooserVariables start the names of the variables that choose a policy or reach its server.
var chooserVariables = []string{"JEV_MCP_POLICY", "TYPESAFE_", "OPENAI_"}

// Ignores reports whether the demo runs without the environment variable called name.
func Ignores(name string) bool {
	return slices.ContainsFunc(chooserVariables, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
