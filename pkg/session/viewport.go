package session

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/emulation"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

func init() { onBrowser((*act).setViewport, action.Viewport) }

func (a *act) setViewport(ctx context.Context) error {
	if err := a.armPage(ctx); err != nil {
		return err
	}
	ts := a.tab.set
	var metrics emulation.SetDeviceMetricsOverrideParams
	ts.locked(func() {
		ts.width, ts.height = cmp.Or(a.Width, ts.width), cmp.Or(a.Height, ts.height)
		ts.resized = action.Action{Type: action.Viewport, Width: ts.width, Height: ts.height}
		metrics = ts.metrics()
		for _, t := range ts.list {
			if t != a.tab {
				t.resize()
			}
		}
	})
	a.sent = true
	ctx, done := a.tab.bound(ctx, answerTimeout)
	defer done()
	_, err := devtools.Call(ctx, a.tab.target, emulation.SetDeviceMetricsOverride, metrics)
	return err
}
