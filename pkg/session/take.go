package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// betweenDocuments is the browser's refusal while a tab is changing its document. The command has had no effect.
const betweenDocuments = "Not attached to an active page"

// askRecorder makes calls to a tab's recorder, once it takes them. They outlast ctx, which only says when to finish.
func askRecorder(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	pace := time.NewTicker(time.Second / frameRate)
	defer pace.Stop()
	for {
		err := do(ctx)
		refusal, isRefusal := errors.AsType[*cdproto.Error](err)
		if !isRefusal || refusal.Message != betweenDocuments {
			return err
		}
		select {
		case <-pace.C:
		case <-ctx.Done():
			return err
		}
	}
}

// take records until ctx ends, the tab rests, or its viewport outgrows the take,
// which the browser keeps at the size at which it began.
func (t *tab) take(ctx context.Context, params cdppage.StartScreenRecordingParams, r *reel) error {
	maxWidth, maxHeight := int(params.MaxWidth), int(params.MaxHeight)
	width, height := maxWidth, maxHeight
	// An action may resize the tab while the take is starting.
	noteSize := func() { width, height = min(width, t.set.width), min(height, t.set.height) }
	isOutgrown := func() bool { return min(maxWidth, t.set.width) > width || min(maxHeight, t.set.height) > height }
	t.locked(noteSize)
	var stream cdpio.StreamHandle
	err := askRecorder(ctx, func(ctx context.Context) error {
		started, err := devtools.Call(ctx, t.target, cdppage.StartScreenRecording, params)
		stream = started.Stream
		return err
	})
	if err != nil {
		return err
	}
	defer devtools.Post(t.target, cdpio.Close, cdpio.CloseParams{Handle: stream})
	began := time.Now()
	r.beginTake(began)
	t.locked(noteSize)
	isEmpty := true
	drain := func(ctx context.Context) error {
		for {
			chunk, err := devtools.Call(ctx, t.target, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 1 << 20})
			_, isRefusal := errors.AsType[*cdproto.Error](err)
			if isRefusal && isEmpty {
				return nil // The browser refuses to read a stream that it has yet to write to.
			}
			if err != nil || len(chunk.Data) == 0 {
				return err
			}
			isEmpty = false
			err = r.add(chunk.Data)
			if err != nil {
				return err
			}
		}
	}
	for isOver := false; err == nil && !isOver; {
		_, ended := t.await(ctx, time.Now().Add(drainEvery), isOutgrown)
		if ended != nil {
			time.Sleep(time.Until(began.Add(shortestTake))) //nolint:forbidigo // The recorder raises no event for a frame.
			break
		}
		err = askRecorder(ctx, drain)
		t.locked(func() { isOver = t.rests() || isOutgrown() || errors.Is(t.gone, errClosed) })
		if err == nil && r.size+int64(len(r.unread)) > maxVideoSize {
			err = fmt.Errorf("the recording reached %d MB", maxVideoSize>>20)
		}
	}
	return errors.Join(err, askRecorder(ctx, func(ctx context.Context) error {
		_, err := devtools.Call(ctx, t.target, cdppage.StopScreenRecording, cdp.Empty{})
		if err != nil {
			return err
		}
		return drain(ctx)
	}))
}
