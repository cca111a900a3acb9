package session

import (
	"context"
	"math"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// drawTime is about how long the browser takes to draw what a page has settled on.
	drawTime = 12 * time.Millisecond
	// lastDrawTime is that for the last frame, which must show the outcome: a moving page goes on drawing its old content for a frame or two.
	lastDrawTime = 37 * time.Millisecond
	// framePatience is how long a frame is waited for. A page that does not change draws none.
	framePatience = 300 * time.Millisecond
)

// Film gives each action's outcome a Frame, until stop is called. No action waits for its frame,
// which is one that the browser draws anyway.
func (s *Session) Film() (stop func()) { return s.attend(&s.tabs.audience.filmers) }

// sighting is where an action's target was seen.
type sighting struct {
	box page.Box
	// within lists the frames around it, from the inside out.
	within []embedding
}

type embedding struct {
	doc   *page.Document
	frame string
}

// sight notes where a page script found the action's target, in the part at an index. A target that has moved is filmed again.
func (a *act) sight(r page.Result, at int) {
	if r.Box == nil || a.sent {
		return
	}
	if a.seen != nil && !r.Moved && a.seen.box.X == r.Box.X && a.seen.box.Y == r.Box.Y {
		return
	}
	if r.Moved {
		a.loseSight()
	}
	a.seen = &sighting{box: *r.Box}
	for parts := a.reader.parts; parts[at].parent >= 0; at = parts[at].parent {
		a.seen.within = append(a.seen.within, embedding{parts[parts[at].parent].doc, string(parts[at].frame)})
	}
	a.film()
}

// loseSight notes that the page was scrolled, so that the target is filmed again where it is next found.
func (a *act) loseSight() {
	a.seen = nil
	a.tab.locked(func() { a.tab.stirredAt, a.tab.settledAt = time.Now(), time.Now().Add(drawTime) })
}

// LastFrame sets out to get the picture of the active tab as it stands. It returns nil unless Film is on.
// There is no picture if the browser has drawn none since the last action.
func (s *Session) LastFrame() <-chan action.Frame {
	t := s.tabs.current()
	if t == nil {
		return nil
	}
	return t.frameOf(nil, true)
}

// film sets out to get the picture of the page as the action finds it.
func (a *act) film() { a.outcome.Frame = a.tab.frameOf(a.seen, false) }

// frameOf sets out to get the picture of the tab, with a target if one was seen. It returns nil if none is wanted.
// isLast says that no action follows.
func (t *tab) frameOf(seen *sighting, isLast bool) <-chan action.Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.set.audience.filmers == 0 || t.life.Err() != nil {
		return nil
	}
	frames := make(chan action.Frame, 1)
	oldest, stirred, due := t.main.committed, t.stirredAt, t.settledAt.Add(drawTime)
	if isLast {
		due = t.settledAt.Add(lastDrawTime)
	}
	if isLast && stirred.After(oldest) {
		oldest = stirred
	}
	t.work(func() {
		defer close(frames)
		box := seen.inTab(t)
		s := t.shotAt(stirred, due, isLast, func(s *shot) bool {
			return s.drawn.After(oldest) && (box.ScrollY == nil || math.Abs(s.scrollY-*box.ScrollY) < 2)
		})
		if s == nil {
			return
		}
		frames <- action.Frame{JPEG: s.jpeg, Target: [4]float64{box.X / s.width, box.Y / s.height, box.Width / s.width, box.Height / s.height}}
	})
	return frames
}

// inTab returns the target's box in the tab's viewport. It is empty if there is no target, or its frame has gone.
func (s *sighting) inTab(t *tab) page.Box {
	if s == nil {
		return page.Box{}
	}
	ctx, cancel := context.WithTimeout(t.life, framePatience)
	defer cancel()
	box := s.box
	for _, outer := range s.within {
		r, _ := t.call(ctx, outer.doc, "boxThrough", outer.frame, box)
		if r.Box == nil {
			return page.Box{}
		}
		box = *r.Box
	}
	return box
}

// shotAt returns what the tab shows when a time is due, or nil if no frame fits. One from before
// the page was last stirred is only taken if no other follows it, as then nothing changed.
// A later one may show what the next action did, so it is second best unless none follows.
func (t *tab) shotAt(stirred, due time.Time, isLast bool, fits func(*shot) bool) *shot {
	_, _ = t.await(t.life, due, func() bool { return false })
	asked := time.Now()
	var best, last *shot
	_, _ = t.await(t.life, asked.Add(framePatience), func() bool {
		if s := t.cast.newest; s != nil {
			isLater, arrived := s.drawn.After(asked), last != nil && s != last
			if fits(s) && s.drawn.After(stirred) && (best == nil || !isLater || isLast) {
				best = s
			}
			if best != nil && (arrived || isLater) {
				return true
			}
			last = s
		}
		t.cast.ask()
		return t.set.audience.filmers == 0
	})
	if best == nil && last != nil && fits(last) {
		return last
	}
	return best
}
