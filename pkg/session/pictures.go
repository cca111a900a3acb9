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

// Screenshot returns a PNG of the active tab's viewport.
func (s *Session) Screenshot(ctx context.Context) ([]byte, error) {
	return s.capture(ctx, cdppage.CaptureScreenshotParams{Format: "png", OptimizeForSpeed: new(true)})
}

func (s *Session) capture(ctx context.Context, params cdppage.CaptureScreenshotParams) ([]byte, error) {
	var t *tab
	if s.locked(func() { t = s.active }); t == nil {
		return nil, errors.New("no screenshot: no tab is open")
	}
	ctx, done := t.bound(ctx, screenshotTimeout)
	defer done()
	err := context.Cause(ctx)
	var shot cdppage.CaptureScreenshotResult
	if err == nil {
		shot, err = devtools.Call(ctx, t.target, cdppage.CaptureScreenshot, params)
	}
	if err != nil {
		return nil, fmt.Errorf("no screenshot: %w", err)
	}
	return shot.Data, nil
}

// Watch calls show with a JPEG of the active tab whenever it changes, until ctx
// ends or the browser is lost. A slow show loses frames and delays nothing else.
func (s *Session) Watch(ctx context.Context, show func(jpeg []byte)) error {
	frames := make(chan []byte, 1)
	quality := new(int64(60))
	var watched *tab
	s.locked(func() { s.watchers[frames] = true })
	defer s.locked(func() {
		if delete(s.watchers, frames); watched != nil && len(s.watchers) == 0 {
			devtools.Post(watched.target, cdppage.StopScreencast, cdp.Empty{})
		}
	})
	for {
		var changed chan struct{}
		was := watched
		s.locked(func() {
			if changed = s.changed; watched == s.active {
				return
			}
			if watched != nil {
				devtools.Post(watched.target, cdppage.StopScreencast, cdp.Empty{})
			}
			if watched = s.active; watched != nil {
				devtools.Post(watched.target, cdppage.StartScreencast, cdppage.StartScreencastParams{
					Format: "jpeg", Quality: quality, MaxWidth: 1600, MaxHeight: 1200, SendLastFrame: new(true),
				})
			}
		})
		// A still page sends no first frame while it is being recorded.
		if watched != was {
			if jpeg, err := s.capture(ctx, cdppage.CaptureScreenshotParams{Format: "jpeg", Quality: quality}); err == nil {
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
		case <-s.b.conn.Done():
			return s.Err()
		}
	}
}

func (t *tab) onScreencastFrame(e *cdppage.EventScreencastFrame) {
	devtools.Post(t.target, cdppage.ScreencastFrameAck, cdppage.ScreencastFrameAckParams{SessionID: e.SessionID})
	for frames := range t.s.watchers {
		select {
		case <-frames: // The newest frame replaces one that was not taken.
		default:
		}
		frames <- e.Data
	}
}
