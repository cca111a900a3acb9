package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const (
	frameRate = 10
	// drainEvery is how often a recording is written out. A tab that closes
	// itself loses what was not.
	drainEvery   = time.Second
	maxVideoSize = 200 << 20
	// methodNotFound is the protocol's error for a command that a browser lacks.
	methodNotFound = -32601
)

var (
	errNoRecorder = errors.New("it needs Chrome 153 or later; update the browser, or set recordVideo to false")
	errNoFootage  = errors.New("a tab or the browser ended before its first pictures were written")
)

// Videos returns the finished recordings, oldest first. Each can be played. Close finishes them all.
func (s *Session) Videos() (paths []string) {
	s.locked(func() { paths = slices.Sorted(slices.Values(s.tabs.audience.videos)) })
	return paths
}

// VideoErr says why a tab has no recording among Videos, or why recording stopped. It is nil if neither is so.
func (s *Session) VideoErr() (err error) {
	s.locked(func() { err = s.tabs.audience.videoErr })
	return err
}

// record starts a tab's recording. The lock must be held.
func (v *audience) record(t *tab) {
	if v.videoDir == "" || v.noVideo || t.life.Err() != nil {
		return
	}
	v.recordings++
	path := filepath.Join(v.videoDir, fmt.Sprintf("%d-tab-%d.mp4", time.Now().UnixMilli(), v.recordings))
	params := cdppage.StartScreenRecordingParams{MaxWidth: int64(t.set.width), MaxHeight: int64(t.set.height), FrameRate: frameRate}
	recording, stop := context.WithCancel(t.life)
	finished := make(chan struct{})
	t.stopVideo = func() {
		stop()
		<-finished
	}
	t.work(func() {
		defer close(finished)
		defer stop()
		size, err := t.film(recording, params, path)
		t.locked(func() {
			if size > 0 {
				v.videos = append(v.videos, path)
			}
			refusal, isRefusal := errors.AsType[*cdproto.Error](err)
			switch {
			case v.noVideo:
			case isRefusal && refusal.Code == methodNotFound:
				v.giveUp(t, errNoRecorder)
			case err != nil && t.gone == nil && t.browser.Err() == nil:
				v.giveUp(t, err)
			case size == 0:
				v.videoErr = errNoFootage
			}
		})
	})
}

// giveUp starts no more recordings, and says why. The lock must be held.
func (v *audience) giveUp(t *tab, why error) {
	v.noVideo, v.videoErr = true, why
	t.tell("video is not being recorded: %v", why)
}

// finishVideo ends the tab's recording, if it has one. The lock must not be held.
func (t *tab) finishVideo() {
	var stop func()
	t.locked(func() { stop = t.stopVideo })
	if stop != nil {
		stop()
	}
}

// film records the tab into a file until ctx ends, and returns the file's size. It leaves only what can be played.
func (t *tab) film(ctx context.Context, params cdppage.StartScreenRecordingParams, path string) (size int64, err error) {
	// Calls outlast ctx, which only says when to finish.
	limited := func(do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
		defer cancel()
		return do(ctx)
	}
	var stream cdpio.StreamHandle
	if err := limited(func(ctx context.Context) error {
		started, err := devtools.Call(ctx, t.target, cdppage.StartScreenRecording, params)
		stream = started.Stream
		return err
	}); err != nil {
		return 0, err
	}
	defer devtools.Post(t.target, cdpio.Close, cdpio.CloseParams{Handle: stream})
	var file *os.File
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		devtools.Post(t.target, cdppage.StopScreenRecording, cdp.Empty{})
		return 0, err
	}
	defer func() {
		size = playableLength(file, size)
		err = errors.Join(err, file.Truncate(size), file.Close())
		if size == 0 {
			err = errors.Join(err, os.Remove(path))
		}
	}()
	drain := func(ctx context.Context) error {
		for {
			chunk, err := devtools.Call(ctx, t.target, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 1 << 20})
			if err != nil || len(chunk.Data) == 0 {
				return err
			}
			written, err := file.Write(chunk.Data)
			size += int64(written)
			if err != nil {
				return err
			}
		}
	}
	ticker := time.NewTicker(drainEvery)
	defer ticker.Stop()
	for err == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			if err = limited(drain); err == nil && size > maxVideoSize {
				err = fmt.Errorf("the recording reached %d MB", maxVideoSize>>20)
			}
		}
	}
	err = errors.Join(err, limited(func(ctx context.Context) error {
		if _, err := devtools.Call(ctx, t.target, cdppage.StopScreenRecording, cdp.Empty{}); err != nil {
			return err
		}
		return drain(ctx)
	}))
	return size, err
}
