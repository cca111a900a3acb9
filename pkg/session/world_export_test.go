package session

import (
	"context"

	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// InWorld evaluates an expression beside the page scripts, and returns its value as JSON.
func (s *Session) InWorld(ctx context.Context, expression string) (string, error) {
	params := runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true)}
	var tab devtools.Target
	s.locked(func() { tab, params.UniqueContextID = s.tabs.active.target, s.tabs.active.main.doc.Context })
	res, err := devtools.Call(ctx, tab, runtime.Evaluate, params)
	if err != nil {
		return "", err
	}
	return string(res.Result.Value), nil
}
