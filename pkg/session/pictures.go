package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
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
	watchers                       map[chan []byte]bool
	// filmed counts the recordings that were begun, and videos has the finished ones.
	filmed int
	videos []string
	// noVideo is set once recording has failed and that was said.
	noVideo bool
}

func (v *audience) present() bool { return v.videoDir != "" || v.window || len(v.watchers) > 0 }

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

// Watch calls show with a JPEG of the active tab whenever it changes, until ctx
// ends or the browser is lost. A slow show loses frames and delays nothing else.
func (s *Session) Watch(ctx context.Context, show func(jpeg []byte)) error {
	frames := make(chan []byte, 1)
	quality := new(int64(60))
	watchers := s.tabs.audience.watchers
	var watched *tab
	s.locked(func() { watchers[frames] = true })
	defer s.locked(func() {
		delete(watchers, frames)
		if watched != nil && len(watchers) == 0 {
			devtools.Post(watched.target, cdppage.StopScreencast, cdp.Empty{})
		}
	})
	for {
		var changed chan struct{}
		was := watched
		s.locked(func() {
			changed = s.changed
			if watched == s.tabs.active {
				return
			}
			if watched != nil {
				devtools.Post(watched.target, cdppage.StopScreencast, cdp.Empty{})
			}
			watched = s.tabs.active
			if watched != nil {
				devtools.Post(watched.target, cdppage.StartScreencast, cdppage.StartScreencastParams{
					Format: "jpeg", Quality: quality, MaxWidth: 1600, MaxHeight: 1200, SendLastFrame: new(true),
				})
			}
		})
		// A still page sends no first frame while it is being recorded.
		if watched != was && watched != nil {
			if jpeg, err := watched.capture(ctx, cdppage.CaptureScreenshotParams{Format: "jpeg", Quality: quality}); err == nil {
				show(jpeg)
			}
		}
		select {
		case jpeg := <-frames:
			show(jpeg)
		case <-changed:
		case <-ctx.Done():
			return nil
		case <-s.life.Done():
			return s.Err()
		case <-s.browser.conn.Done():
			return s.Err()
		}
	}
}

func (t *tab) onScreencastFrame(e *cdppage.EventScreencastFrame) {
	devtools.Post(t.target, cdppage.ScreencastFrameAck, cdppage.ScreencastFrameAckParams{SessionID: e.SessionID})
	for frames := range t.set.audience.watchers {
		select {
		case <-frames: // The newest frame replaces one that was not taken.
		default:
		}
		frames <- e.Data
	}
}
