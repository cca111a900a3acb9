// Package loopback is the part of testkit that the packages under pkg/session cannot import.
package loopback

import (
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// Browser returns the options that start the tests' browser on loopback.
func Browser() session.BrowserOptions {
	return session.BrowserOptions{Path: testkit.BrowserPath(), Args: testkit.BrowserArgs}
}
