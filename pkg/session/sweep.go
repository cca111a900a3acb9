package session

import (
	"context"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// How far and how long a search scrolls through lists that draw only the rows in view.
const sweepScreens = 1000

var sweepTime = 20 * time.Second

// Seek scrolls through the lists and grids of the last observation that draw only the rows in view,
// until found accepts a reading. If it accepts none, they are put back as they were, and limit
// names what ended the search early, if anything did. It stops at the deadline, if that is not zero.
func (s *Session) Seek(ctx context.Context, deadline time.Time, found func(*observe.Observation) bool) (limit string, err error) {
	defer s.takeTurn()()
	t, err := s.tabs.ready(ctx)
	if err != nil {
		return "", err
	}
	latest := time.Now().Add(sweepTime)
	if deadline.IsZero() || deadline.After(latest) {
		deadline = latest
	}
	a := &act{reader: &s.reader, tab: t}
	isFound := false
	look := func(ctx context.Context) (bool, error) {
		err := a.readAgain(ctx)
		isFound = err == nil && found(a.reader.shown)
		return isFound, err
	}
	for _, frame := range s.reader.parts {
		limit, err = a.sweep(ctx, frame.doc, 0, deadline, look)
		if isFound || limit != "" || err != nil {
			break
		}
	}
	if isInterruption(err) {
		return "", nil
	}
	return limit, s.tabs.mend(ctx, t, err)
}

// sweep scrolls through a pane or, for 0, through those of a document that hold more than they
// draw, until look reports that it has seen enough.
func (a *act) sweep(ctx context.Context, doc *page.Document, pane int, deadline time.Time, look func(context.Context) (bool, error)) (limit string, err error) {
	began := time.Now()
	r, err := a.tab.call(ctx, doc, "beginSweep", pane)
	if err != nil || r.Missed {
		return "", err
	}
	a.tab.arm(nil)
	for screens := 0; ; {
		r, err = a.tab.call(ctx, doc, "sweepOn")
		if err != nil || r.Missed {
			return "", err
		}
		// The rows may have to be fetched.
		if _, err := a.tab.await(ctx, time.Now().Add(settleCap), func() bool { return a.tab.pending() == "" }); err != nil {
			return "", err
		}
		enough, err := look(ctx)
		if err != nil || enough {
			return "", err
		}
		if r.Scrolled {
			screens++
		}
		if screens >= sweepScreens || time.Now().After(deadline) {
			_, err := a.tab.call(ctx, doc, "endLane")
			return fmt.Sprintf("%d screens and %v of scrolling", screens, time.Since(began).Round(time.Second)), err
		}
	}
}
