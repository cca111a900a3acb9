// Command jev-mcp is an MCP server and a command line that reach a goal in a
// real browser.
package main

import (
	"os"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/cli"
)

func main() { os.Exit(cli.Main()) }
