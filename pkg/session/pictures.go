package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// screenshotTimeout is short, since a result is worth more than its picture.
const screenshotTimeout = 5 * time.Second

// audience is whoever can see a session's pages: in a recording, a window or
// Watch. What changes is guarded by the monitor's lock.
type audience struct {
	videoDir                       string
	window, showCursor, showClicks bool
	// watchers counts the calls of Watch, and filmers those of Film.
	watchers, filmers int
	// inUse says that a call has the session's turn, and usedAt when the last one left it.
	inUse  bool
	usedAt time.Time
	// recordings counts the recordings that were begun, and videos has the finished ones.
	recordings int
	videos     []string
	// noVideo is set once recording has failed and that was said.
	noVideo bool
	// videoErr is why some recording is missing.
	videoErr error
}

func (v *audience) present() bool { return v.videoDir != "" || v.window || v.watchers > 0 }

// Screenshot returns a PNG of the active tab's viewport, in CSS pixels and without the cursor or click marks.
func (s *Session) Screenshot(ctx context.Context) ([]byte, error) {
	t := s.tabs.current()
	if t == nil {
		return nil, errors.New("no screenshot: no tab is open")
	}
	png, err := t.photograph(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("no screenshot: %w", err)
	}
	return png, nil
}

func (t *tab) capture(ctx context.Context, params cdppage.CaptureScreenshotParams) ([]byte, error) {
	ctx, done := t.bound(ctx, screenshotTimeout)
	defer done()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	shot, err := devtools.Call(ctx, t.target, cdppage.CaptureScreenshot, params)
	return shot.Data, err
}
