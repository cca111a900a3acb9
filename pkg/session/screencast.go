package session

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// watchEvery is the least time between two frames of Watch.
const watchEvery = 66 * time.Millisecond

// screencast is a tab's moving picture, shared by Watch and the pictures of actions. It is guarded by the monitor's lock.
//
// A protocol session has one capturer, and the video holds that of the tab's own. So this has a session to itself.
// The browser encodes a frame only after the last has been acknowledged, and that is put off until one is wanted.
type screencast struct {
	to                 devtools.Target
	attaching, running bool
	// newest is nil until a frame has come since it was last started.
	newest *shot
	// unanswered is the acknowledgement that newest is owed, if any.
	unanswered *cdppage.ScreencastFrameAckParams
}

// shot is one frame of a screencast.
type shot struct {
	jpeg  []byte
	drawn time.Time
	// width and height are how much of the page it shows, and scrollY from where, in CSS pixels.
	width, height, scrollY float64
}

// tune runs the screencast of the active tab, while anybody wants it, and no other. The lock must be held.
func (ts *tabSet) tune() {
	for _, t := range ts.list {
		c := &t.cast
		wanted := t == ts.active && ts.audience.watchers+ts.audience.filmers > 0
		switch {
		case wanted == c.running || c.attaching:
		case c.to.Session == "":
			c.attaching = true
			devtools.Post(ts.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(t.main.id), Flatten: new(true)})
		case wanted:
			c.running, c.newest, c.unanswered = true, nil, nil
			devtools.Post(c.to, cdppage.StartScreencast, cdppage.StartScreencastParams{
				Format: "jpeg", Quality: new(int64(60)), MaxWidth: 1600, MaxHeight: 1200, MaxFramesInFlight: 1, SendLastFrame: new(true),
			})
		default:
			c.running = false
			devtools.Post(c.to, cdppage.StopScreencast, cdp.Empty{})
		}
	}
}

// adoptScreencast takes in a session that tune asked for, and reports whether it was one.
func (ts *tabSet) adoptScreencast(e *target.EventAttachedToTarget) bool {
	t, f := ts.frame(cdp.FrameID(e.TargetInfo.TargetID))
	if t == nil || f != t.main || !t.cast.attaching {
		return false
	}
	t.cast.to, t.cast.attaching = ts.lane.Claim(e.SessionID), false
	ts.byTarget[e.SessionID] = t
	ts.tune()
	return true
}

func (c *screencast) onFrame(e *cdppage.EventScreencastFrame) {
	m := e.Metadata
	c.newest = &shot{
		jpeg: e.Data, drawn: time.UnixMicro(int64(m.Timestamp * 1e6)),
		width: m.DeviceWidth / m.PageScaleFactor, height: m.DeviceHeight / m.PageScaleFactor, scrollY: m.ScrollOffsetY,
	}
	c.unanswered = &cdppage.ScreencastFrameAckParams{SessionID: e.SessionID}
}

// ask has the browser send the newest frame that it has drawn since the last one, or else the next that it draws.
func (c *screencast) ask() {
	if c.unanswered != nil {
		devtools.Post(c.to, cdppage.ScreencastFrameAck, *c.unanswered)
		c.unanswered = nil
	}
}

// attend counts one more of those who want the screencast, until leave is called.
func (s *Session) attend(count *int) (leave func()) {
	add := func(n int) {
		s.locked(func() {
			*count += n
			s.tabs.tune()
			s.notify()
		})
	}
	add(1)
	return func() { add(-1) }
}

// Watch calls show with a JPEG of the active tab whenever it changes, up to 15 times a second,
// until ctx ends or the browser is lost. A slow show loses frames and delays nothing else.
func (s *Session) Watch(ctx context.Context, show func(jpeg []byte)) error {
	defer s.attend(&s.tabs.audience.watchers)()
	pace := time.NewTicker(watchEvery)
	defer pace.Stop()
	var shown *shot
	for {
		var next *shot
		_, err := s.await(ctx, time.Now().Add(time.Hour), func() bool {
			t := s.tabs.active
			if t == nil {
				return false
			}
			t.cast.ask()
			next = t.cast.newest
			return next != nil && next != shown
		})
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if next != nil && next != shown {
			shown = next
			show(next.jpeg)
		}
		<-pace.C
	}
}
