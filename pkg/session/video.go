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
	cdppage "github.com/chromedp/cdproto/page"
)

const (
	frameRate = 10
	// drainEvery is how often a recording is written out. A tab that closes
	// itself loses what was not.
	drainEvery   = time.Second
	maxVideoSize = 200 << 20
	// restAfter is how long a recording goes on, at the least, once nobody is using its session.
	restAfter = time.Second
	// shortestTake lets a take have frames after its first, which shows the page before the action that woke it.
	// It has to be a time: the recorder tells of no frame, and one that the browser has drawn may still be missing from the take.
	shortestTake = 3 * time.Second / frameRate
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

// rests reports whether a tab need not be recorded, as nobody is using or watching it. The lock must be held.
func (t *tab) rests() bool {
	v := &t.set.audience
	isUnused := !v.inUse && time.Since(v.usedAt) > restAfter
	return !v.window && (t != t.set.active || isUnused && v.watchers == 0)
}

// film records the tab into a file until ctx ends, and returns the file's size. It leaves only what can be played.
// The browser encodes for as long as it records, so each time that the tab is used is a take of its own.
func (t *tab) film(ctx context.Context, params cdppage.StartScreenRecordingParams, path string) (size int64, err error) {
	err = os.MkdirAll(filepath.Dir(path), 0o700)
	if err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	r := &reel{file: file}
	err = t.take(ctx, params, r)
	for err == nil && t.awaitUse(ctx) {
		err = t.take(ctx, params, r)
	}
	err = errors.Join(err, file.Truncate(r.size), file.Close())
	if r.size == 0 {
		err = errors.Join(err, os.Remove(path))
	}
	return r.size, err
}

// awaitUse waits while the tab rests. It reports false if the recording is over.
func (t *tab) awaitUse(ctx context.Context) bool {
	for ctx.Err() == nil {
		var isClosed bool
		isAwake, err := t.await(ctx, time.Now().Add(time.Hour), func() bool {
			isClosed = errors.Is(t.gone, errClosed)
			return isClosed || !t.rests()
		})
		if isAwake || err != nil {
			return isAwake && !isClosed
		}
	}
	return false
}
