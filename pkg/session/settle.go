package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// frameTimeout is how long a document may take to draw. One whose scripts
	// are switched off never reports that it has.
	frameTimeout = 500 * time.Millisecond
	// recheck is how often expectations are looked at, since they lapse with no event.
	recheck = 100 * time.Millisecond
)

// documents returns the tab's own document and those of some frames. The lock
// must be held.
func (t *tab) documents() []*page.Document {
	var docs []*page.Document
	for _, f := range t.frames {
		if f.doc != nil && (f == t.main || len(docs) < maxFrames) {
			docs = append(docs, f.doc)
		}
	}
	return docs
}

// arm marks the start of an action in Go and in every document but one, which
// is armed by the call that prepares the target.
func (t *tab) arm(except *page.Document) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traffic.arm()
	t.set.downloads.arm()
	for _, f := range t.frames {
		f.navigating = f.navigating && f == t.main
	}
	for _, doc := range t.documents() {
		if doc != except {
			doc.Post("arm")
		}
	}
}

// waitingFor names what the browser says is still going on, or "". The lock
// must be held.
func (t *tab) waitingFor() string {
	now := time.Now()
	for _, f := range t.frames {
		if f.navigating || now.Before(f.expectedUntil) || f.doc == nil && now.Sub(f.committed) < expectFor {
			return "a navigation"
		}
	}
	if now.Before(t.set.popupDue) {
		return "a new tab"
	}
	if t.set.downloads.anyFresh() {
		return "a download"
	}
	return t.pending()
}

// settle waits until the work that the last action caused has ended, following
// it into new documents and tabs. acted is the document that got the input, if
// any. Reaching the cap is not an error: it returns a note that says so.
func (ts *tabSet) settle(ctx context.Context, acted *page.Document) (note string, err error) {
	var last *page.Document
	var deadline time.Time
	limit := time.Now().Add(navigationTimeout)
	for {
		t := ts.current()
		if t == nil {
			return "", nil
		}
		doc, err := t.document(ctx)
		var busy string
		if err == nil {
			// A server's time and a redirect's do not count toward the cap.
			if doc != last && time.Now().Before(limit) {
				last, deadline = doc, time.Now().Add(settleCap)
			}
			busy, err = t.round(ctx, doc, acted, deadline)
		}
		switch {
		case errors.Is(err, errDialog):
			return "", nil
		case errors.Is(err, errClosed):
			continue
		case err != nil:
			return "", ts.mend(ctx, t, err)
		case busy != "" && time.Now().Before(deadline):
			continue
		}
		t.locked(func() { t.main.settled, t.settledAt = true, time.Now() })
		if busy != "" {
			note = fmt.Sprintf("the page was still busy after %v (%s)", settleCap, busy)
		}
		return note, nil
	}
}

// round lets the browser's work end and a frame pass, and then names what is
// still going on, or "".
func (t *tab) round(ctx context.Context, main, acted *page.Document, deadline time.Time) (string, error) {
	var busy string
	var docs []*page.Document
	moved := func() bool {
		return t.set.active != t || t.main.doc != main || t.main.navigating || t.dialog != nil || t.gone != nil
	}
	var left, direct bool
	_, err := t.await(ctx, time.Now().Add(min(recheck, time.Until(deadline))), func() bool {
		busy, left, direct, docs = t.waitingFor(), moved(), t.traffic.direct, t.documents()
		t.traffic.stirred = false
		return busy == "" || left || direct
	})
	if err != nil || left {
		return "a navigation", err
	}
	if busy != "" && !direct {
		return busy, nil
	}
	inPage, err := t.ask(ctx, main, acted, docs)
	t.locked(func() {
		t.traffic.direct = false
		// A reply that came during the frame has yet to be drawn.
		busy = t.waitingFor()
		if busy == "" && t.traffic.stirred {
			busy = "requests"
		}
		if moved() {
			busy = "a navigation"
			if errors.Is(err, errHung) {
				err = nil // Calls are held while a navigation is.
			}
		}
	})
	if busy == "" {
		busy = inPage
	}
	return busy, err
}

// letDraw lets a frame pass in one document.
func (t *tab) letDraw(ctx context.Context, doc *page.Document) error {
	_, err := t.ask(ctx, doc, nil, []*page.Document{doc})
	return err
}

// ask lets a frame pass and asks each document what it is still doing.
func (t *tab) ask(ctx context.Context, main, acted *page.Document, docs []*page.Document) (busy string, err error) {
	drawing, done := t.bound(ctx, frameTimeout)
	defer done()
	calls := make([]page.Pending, len(docs))
	for i, doc := range docs {
		// A frame that is out of view may not be drawn at all.
		calls[i] = doc.Send("settle", doc == main || doc == acted)
	}
	for i, call := range calls {
		r, callErr := call.Wait(drawing)
		if errors.Is(callErr, errHung) && (docs[i] == main || docs[i] == acted) {
			r, callErr = t.call(ctx, docs[i], "settle", false)
		}
		switch {
		case errors.Is(callErr, page.ErrReplaced):
			busy = "a navigation"
		case errors.Is(callErr, errHung) && docs[i] != main:
			// One stuck frame does not hold up the page.
		case callErr != nil:
			err = callErr
		case r.Note != "":
			busy = r.Note
		}
	}
	return busy, err
}
