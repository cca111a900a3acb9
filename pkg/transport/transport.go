// Package transport is the MCP server. [Serve] offers jev-mcp's tools on stdio, SSE or
// streamable HTTP, with the same settings as the jev-mcp command.
// docs/tools.md describes the tools.
package transport

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/wire"
)

// Kind names a transport.
type Kind string

// The transports.
const (
	Stdio Kind = "stdio"
	SSE   Kind = "sse"  // at /sse
	HTTP  Kind = "http" // streamable HTTP, at /mcp
)

// DefaultAddress is where SSE and HTTP listen unless told otherwise.
const DefaultAddress = "127.0.0.1:8931"

// Options says how to serve. The zero value is the process's own stdio.
type Options struct {
	Transport Kind
	// Address is the HOST:PORT of SSE and HTTP. Off loopback it needs
	// JEV_MCP_TOKEN.
	Address string
	// ConfigPath names the settings file. If it is empty, the usual places are tried.
	ConfigPath string
	// Results is "both" or "text". Unless it is empty, it replaces the setting.
	Results string
	// Stdin and Stdout carry the protocol on Stdio. Stderr takes the address
	// that is listened on, and warnings.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Serve serves until ctx ends or, on Stdio, the client goes away. It closes
// the browser before it returns. A process can have one Stdio server at a time.
func Serve(ctx context.Context, opts Options) error {
	stderr := cmp.Or[io.Writer](opts.Stderr, os.Stderr)
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	results := strings.ToLower(opts.Results)
	if results != "" && results != config.ResultsBoth && results != config.ResultsText {
		return fmt.Errorf("unknown form of results %q; use both or text", opts.Results)
	}
	load := func() (config.Settings, []string, error) {
		settings, warnings, err := config.Load(opts.ConfigPath, os.Getenv)
		settings.Results = cmp.Or(results, settings.Results)
		return settings, warnings, err
	}
	server := newServer(load, log)
	defer server.Close()

	switch opts.Transport {
	case "", Stdio:
		// Bad settings are the first call's error: a host would hide one at the start.
		return wire.Stdio(ctx, server.MCP(), cmp.Or[io.Reader](opts.Stdin, os.Stdin), cmp.Or[io.Writer](opts.Stdout, os.Stdout), log)
	case SSE, HTTP:
	default:
		return fmt.Errorf("unknown transport %q; use stdio, sse or http", opts.Transport)
	}

	settings, _, err := load()
	if err != nil {
		return err
	}
	listener, err := wire.Listen(ctx, cmp.Or(opts.Address, DefaultAddress), settings.Token)
	if err != nil {
		return err
	}
	var handler http.Handler
	var path string
	if opts.Transport == SSE {
		handler, path = wire.SSE(server.MCP()), wire.SSEPath
	} else {
		handler, path = wire.Streamable(ctx, server.MCP(), log), wire.HTTPPath
	}
	fmt.Fprintf(stderr, "jev-mcp: listening on http://%s%s\n", listener.Addr(), path)
	return wire.Serve(ctx, listener, handler, settings.Token, log)
}
