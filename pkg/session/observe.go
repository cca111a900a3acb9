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

// reader reads the active tab, and remembers what the caller was shown.
type reader struct {
	tabs *tabSet
	// seen is the tab that the caller last read or acted on.
	seen *tab
	// shown is the last observation, and parts the frames that it came from.
	shown *observe.Observation
	parts []part
	// selectors are those that the last observation was asked to mark.
	selectors []string
}

// Observe reads the active tab and its frames. A read that a navigation cuts
// short is made again.
func (s *Session) Observe(ctx context.Context) (*observe.Observation, error) {
	return s.ObserveMatching(ctx)
}

// ObserveMatching is Observe, and also reports in Matches the visible elements that
// CSS selectors match in each document and shadow root. A selector that is not
// valid is [action.ErrRefused].
func (s *Session) ObserveMatching(ctx context.Context, selectors ...string) (*observe.Observation, error) {
	for _, selector := range selectors {
		// Any other failure is the page's, and the reading will tell of it.
		if _, err := s.Matches(ctx, selector); errors.Is(err, action.ErrRefused) {
			return nil, err
		}
	}
	defer s.takeTurn()()
	s.reader.selectors = selectors
	read, err := s.reader.look(ctx)
	if err != nil {
		return nil, err
	}
	s.reader.shown = read
	o := *read
	s.locked(func() { o.Events, o.Blocked, s.events, s.blocked = s.events, s.blocked, nil, "" })
	return &o, nil
}

func (r *reader) look(ctx context.Context) (*observe.Observation, error) {
	for attempt := 1; ; attempt++ {
		t, err := r.tabs.ready(ctx)
		if err != nil {
			return nil, err
		}
		o, err := r.readTab(ctx, t)
		if !isInterruption(err) || attempt == maxReads {
			r.seen = t
			return o, r.tabs.mend(ctx, t, err)
		}
	}
}

func (r *reader) readTab(ctx context.Context, t *tab) (*observe.Observation, error) {
	var main frame
	var dialog *observe.Dialog
	var title string
	var active bool
	peek := func() { main, dialog, title, active = *t.main, t.dialog, t.title, r.tabs.active == t }
	t.locked(peek)
	r.parts = nil
	if dialog != nil {
		return &observe.Observation{URL: main.url, Title: title, Dialog: dialog}, nil
	}
	// A page that arrived by itself, since the last action, is waited for too.
	if main.navigating || !main.settled && main.url != "about:blank" {
		note, err := r.tabs.settle(ctx, nil)
		if err != nil {
			return nil, err
		}
		if note != "" {
			t.locked(func() { t.tell("%s", note) })
		}
	}
	doc, err := t.document(ctx)
	if err != nil {
		return nil, err
	}
	t.locked(peek)
	if !active || main.doc != doc {
		return nil, page.ErrReplaced
	}
	if main.unreachable != "" {
		// The address is that of the error page, so no check passes on a page that did not load.
		note := fmt.Sprintf("%s did not load: %s", main.unreachable, main.failure)
		return &observe.Observation{URL: main.url, Fault: "the page did not load", Notes: []string{note}}, nil
	}
	if main.pdf {
		return &observe.Observation{URL: main.url, CanGoBack: t.opener == nil, Fault: "the page is a PDF", Notes: []string{"the page is a PDF, which is not read"}}, nil
	}
	reading, done := t.bound(ctx, answerTimeout)
	defer done()
	o, err := r.readFrame(reading, t, part{main.id, doc, -1}, nil)
	t.locked(func() {
		peek()
		if err == nil {
			t.title, o.URL = o.Title, main.url
		}
		if err == nil && main.status >= 400 {
			o.Fault = fmt.Sprintf("the server answered %d", main.status)
		} else if err == nil && o.Overlay != "" {
			o.Fault = "the dev server shows an error"
		}
	})
	if main.doc != doc || main.navigating && errors.Is(err, errHung) {
		return nil, page.ErrReplaced
	}
	return o, err
}

// readFrame reads a frame's document and, depth first, those that it embeds.
func (r *reader) readFrame(ctx context.Context, t *tab, at part, clip *page.Area) (*observe.Observation, error) {
	children := map[cdp.FrameID]frame{}
	t.locked(func() {
		for id, f := range t.frames {
			if f.parent == at.frame {
				children[id] = *f
			}
		}
	})
	at.doc.NameFrames(ctx, slices.Collect(maps.Keys(children)))
	reading, err := at.doc.Read(ctx, clip, r.selectors)
	if err != nil {
		return nil, err
	}
	index := len(r.parts)
	r.parts = append(r.parts, at)
	var notes []string
	contents := make([]*observe.Observation, len(reading.Frames))
	for i, place := range reading.Frames {
		f, why := children[place.ID], ""
		switch {
		case len(r.parts) > maxFrames:
			notes = append(notes, fmt.Sprintf("only the first %d frames were read", maxFrames))
			continue
		case f.unreachable != "":
			f.url, why = f.unreachable, cmp.Or(f.failure, "it did not load")
		case f.pdf:
			why = "it is a PDF"
		case !r.tabs.guard.shows(f.url, false):
			why = "it is outside the allowed origins"
		case f.doc == nil || f.navigating && f.url == "about:blank":
			why = "it has not loaded"
		default:
			limited, cancel := context.WithTimeout(ctx, frameReadTimeout)
			contents[i], err = r.readFrame(limited, t, part{f.id, f.doc, index}, &place.Clip)
			cancel()
			if ctx.Err() != nil && clip == nil && !errors.Is(context.Cause(ctx), errHung) {
				return nil, context.Cause(ctx)
			} else if err != nil {
				why = "it did not answer"
			}
		}
		if why != "" {
			name := cmp.Or(reading.Groups[place.Group].Label, t.logs.cleanTo(f.url, 120))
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
	defer s.takeTurn()()
	t, err := s.tabs.ready(ctx)
	if err != nil {
		return false, err
	}
	doc, err := t.document(ctx)
	var r page.Result
	if err == nil {
		r, err = t.call(ctx, doc, "matchesSelector", selector)
	}
	if r.Refused != "" {
		err = fmt.Errorf("%w: %s", action.ErrRefused, r.Refused)
	}
	return r.Value == "true", s.tabs.mend(ctx, t, err)
}
