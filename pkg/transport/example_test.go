package transport_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"

	"github.com/mark3labs/mcp-go/client"
	clienttransport "github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/pkg/transport"
)

// Serve streamable HTTP at http://127.0.0.1:8931/mcp until the program is interrupted.
// With the zero Options, Serve uses standard input and output instead.
// This never ends by itself, so the tests compile it and do not run it.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := transport.Serve(ctx, transport.Options{Transport: transport.HTTP, Results: "text"})
	if err != nil {
		log.Print(err)
	}
}

// Serve over a pair of pipes, and call a tool from an MCP client in the same program.
func ExampleServe() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button onclick="this.after('Free for 30 days')">Returns</button>`)
	}))
	defer site.Close()

	// These settings keep the server's files in a temporary folder, and its browser off the network.
	dir, err := os.MkdirTemp("", "jev-mcp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	settings, err := json.Marshal(map[string]any{
		"outputDir": dir,
		"browser": map[string]any{
			"args":     []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"},
			"download": map[string]any{"enabled": false},
		},
	})
	if err != nil {
		panic(err)
	}
	configPath := filepath.Join(dir, "config.json")
	err = os.WriteFile(configPath, settings, 0o600)
	if err != nil {
		panic(err)
	}

	ctx := context.Background()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error)
	go func() {
		defer serverOut.Close()
		served <- transport.Serve(ctx, transport.Options{ConfigPath: configPath, Results: "text", Stdin: serverIn, Stdout: serverOut})
	}()

	host := client.NewClient(clienttransport.NewIO(clientIn, clientOut, nil))
	err = host.Start(ctx)
	if err != nil {
		panic(err)
	}
	_, err = host.Initialize(ctx, mcp.InitializeRequest{})
	if err != nil {
		panic(err)
	}
	result, err := host.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: "jev_run",
		Arguments: map[string]any{
			"url":    site.URL,
			"plan":   []any{map[string]any{"type": "click", "target": "Returns"}},
			"verify": []string{"text-contains:30 days"},
		},
	}})
	if err != nil {
		panic(err)
	}
	// A result's text begins with the run's status.
	text := mcp.GetTextFromContent(result.Content[0])
	fmt.Println(regexp.MustCompile(`^\w+`).FindString(text))

	// When its client goes away, Serve closes the browser and returns.
	host.Close()
	fmt.Println("error:", <-served)
	// Output:
	// verified
	// error: <nil>
}
