package session

import (
	"context"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Trips counts the protocol's round trips so far.
func (s *Session) Trips() int64 { return s.browser.conn.Trips() }

// FullAXTree fetches what other tools read a page from, and decodes none of it.
func (s *Session) FullAXTree(ctx context.Context) error {
	_, err := devtools.Call(ctx, s.reader.seen.target, cdp.Command[cdp.Empty, cdp.Empty]{Method: accessibility.CommandGetFullAXTree}, cdp.Empty{})
	return err
}
