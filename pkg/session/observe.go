package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// maxReads is how often a page that keeps replacing itself is read.
	maxReads = 8
	// frameReadTimeout is how long an embedded frame may take to be read.
	frameReadTimeout = 4 * time.Second
)

// part is a frame that an observation came from.
type part struct {
	frame cdp.FrameID
	doc   *page.Document
	// parent indexes the part that embeds this one, or is -1.
	parent int
}

// Observe reads the active tab and its frames. A read that a navigation cuts
// short is made again.
func (s *Session) Observe(ctx context.Context) (*observe.Observation, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	read, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	s.shown = read
	o := *read
	s.locked(func() { o.Events, o.Blocked, s.events, s.blocked = s.events, s.blocked, nil, "" })
	return &o, nil
}

func (s *Session) look(ctx context.Context) (*observe.Observation, error) {
	for attempt := 1; ; attempt++ {
		t, err := s.ready(ctx)
		if err != nil {
			return nil, err
		}
		o, err := s.readTab(ctx, t)
		swapped := errors.Is(err, page.ErrReplaced) || errors.Is(err, errClosed) || errors.Is(err, errDialog)
		if !swapped || attempt == maxReads {
			s.seen = t
			return o, s.mend(ctx, t, err)
		}
	}
}

func (s *Session) readTab(ctx context.Context, t *tab) (*observe.Observation, error) {
	var main frame
	var dialog *observe.Dialog
	var title string
	var active bool
	peek := func() { main, dialog, title, active = *t.main, t.dialog, t.title, s.active == t }
	s.locked(peek)
	s.parts = nil
	if dialog != nil {
		return &observe.Observation{URL: main.url, Title: title, Dialog: dialog}, nil
	}
	// A page that arrived by itself, since the last action, is waited for too.
	if main.navigating || !main.settled && main.url != "about:blank" {
		note, err := s.settle(ctx, nil)
		if err != nil {
			return nil, err
		}
		if note != "" {
			s.locked(func() { s.tell("%s", note) })
		}
	}
	doc, err := s.document(ctx, t)
	if err != nil {
		return nil, err
	}
	if s.locked(peek); !active || main.doc != doc {
		return nil, page.ErrReplaced
	}
	if main.unreachable != "" {
		// The address is that of the error page, so no check passes on a page that did not load.
		return &observe.Observation{URL: main.url, Notes: []string{fmt.Sprintf("%s did not load: %s", main.unreachable, main.failure)}}, nil
	}
	reading, done := t.bound(ctx, answerTimeout)
	defer done()
	o, err := s.readFrame(reading, t, part{main.id, doc, -1}, nil)
	s.locked(func() {
		if peek(); err == nil {
			t.title, o.URL = o.Title, main.url
		}
	})
	if main.doc != doc || main.navigating && errors.Is(err, errHung) {
		return nil, page.ErrReplaced
	}
	return o, err
}

// readFrame reads a frame's document and, depth first, those that it embeds.
func (s *Session) readFrame(ctx context.Context, t *tab, at part, clip *page.Area) (*observe.Observation, error) {
	children := map[cdp.FrameID]frame{}
	s.locked(func() {
		for id, f := range t.frames {
			if f.parent == at.frame {
				children[id] = *f
			}
		}
	})
	at.doc.NameFrames(ctx, slices.Collect(maps.Keys(children)))
	reading, err := at.doc.Read(ctx, clip)
	if err != nil {
		return nil, err
	}
	index := len(s.parts)
	s.parts = append(s.parts, at)
	var notes []string
	contents := make([]*observe.Observation, len(reading.Frames))
	for i, place := range reading.Frames {
		f, why := children[place.ID], ""
		switch {
		case len(s.parts) > maxFrames:
			notes = append(notes, fmt.Sprintf("only the first %d frames were read", maxFrames))
			continue
		case f.unreachable != "":
			f.url, why = f.unreachable, cmp.Or(f.failure, "it did not load")
		case !s.guard.shows(f.url, false):
			why = "it is outside the allowed origins"
		case f.doc == nil || f.navigating && f.url == "about:blank":
			why = "it has not loaded"
		default:
			limited, cancel := context.WithTimeout(ctx, frameReadTimeout)
			contents[i], err = s.readFrame(limited, t, part{f.id, f.doc, index}, &place.Clip)
			cancel()
			if ctx.Err() != nil && clip == nil && !errors.Is(context.Cause(ctx), errHung) {
				return nil, context.Cause(ctx)
			} else if err != nil {
				why = "it did not answer"
			}
		}
		if why != "" {
			name := cmp.Or(reading.Groups[place.Group].Label, s.logs.cleanTo(f.url, 120))
			notes = append(notes, fmt.Sprintf("the frame %s is unread: %s", name, why))
		}
	}
	o := reading.Embed(contents)
	notes = slices.Compact(notes)
	o.Notes = append(o.Notes, notes[:min(len(notes), 5)]...)
	return o, nil
}

// Matches reports whether a CSS selector matches anything in the top document.
func (s *Session) Matches(ctx context.Context, selector string) (bool, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	t, err := s.ready(ctx)
	if err != nil {
		return false, err
	}
	doc, err := s.document(ctx, t)
	var r page.Result
	if err == nil {
		r, err = t.call(ctx, doc, "matchesSelector", selector)
	}
	if r.Refused != "" {
		err = fmt.Errorf("%w: %s", action.ErrRefused, r.Refused)
	}
	return r.Value == "true", s.mend(ctx, t, err)
}
