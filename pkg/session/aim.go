package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// coverWait is how long what covers a target, or keeps coming between it and the pointer, has to go.
	coverWait = time.Second
	// leastAims is how often a press that was withheld is aimed, however slow the page.
	leastAims = 3
)

// After these two the target has had no press or key, and may yet be reached.
var (
	errCovered  = fmt.Errorf("%w", action.ErrRefused)
	errWithheld = fmt.Errorf("%w", action.ErrStale)
)

// awaitUncovered lets a frame pass. A cover that stays may be a tooltip that the resting pointer holds open.
// Any failure is met again by the next aim.
func (a *act) awaitUncovered(ctx context.Context, waited time.Duration) {
	if waited > coverWait/3 {
		a.movePointerAway(ctx)
		return
	}
	_ = a.tab.letDraw(ctx, a.doc)
}

func (a *act) movePointerAway(ctx context.Context) {
	_ = a.tab.handle(ctx, batch{mouse{a: a}.send("mouseMoved", point{}, false, 0)})
	_ = a.tab.letDraw(ctx, a.doc)
}

// aimAt returns the point of an action: its target's, or its coordinates.
func (a *act) aimAt(ctx context.Context, purpose string) (point, error) {
	if a.Target == "" {
		at := point{deref(a.X), deref(a.Y)}
		var width, height int
		a.tab.locked(func() { width, height = a.tab.set.width, a.tab.set.height })
		if at.x < 0 || at.y < 0 || at.x > float64(width) || at.y > float64(height) {
			return at, fmt.Errorf("%w: (%g, %g) is outside the %d by %d viewport", action.ErrRefused, at.x, at.y, width, height)
		}
		return at, a.armPage(ctx)
	}
	r, err := a.approach(ctx, purpose)
	if err == nil && r.Watched && purpose != "hover" {
		a.guardOtherDocuments(ctx, "expectNoPress")
	}
	return point{r.X, r.Y}, err
}

// approach finds a point at which the browser delivers input to the action's
// target. Between processes it routes by what each last drew, which lags behind
// a scroll, so there the pointer is moved until the target's document sees it.
func (a *act) approach(ctx context.Context, purpose string) (page.Result, error) {
	for deadline := time.Now().Add(settleCap); ; {
		r, err := a.locate(ctx, a.Target, purpose)
		elsewhere := func(doc *page.Document) bool { return doc.Target != a.doc.Target }
		if err != nil || !r.Watched || !slices.ContainsFunc(a.documents(), elsewhere) {
			return r, err
		}
		if err := a.tab.handle(ctx, batch{mouse{a: a}.send("mouseMoved", point{r.X, r.Y}, false, 0)}); err != nil {
			return r, err
		}
		if seen, err := a.tab.call(ctx, a.doc, "pointerArrival"); err != nil || !seen.Missed {
			return r, err
		}
		if time.Now().After(deadline) {
			return r, fmt.Errorf("%w: the pointer did not reach it in %v", action.ErrRefused, settleCap)
		}
	}
}

// locate finds a point in the tab's viewport that hits a target.
func (a *act) locate(ctx context.Context, id, purpose string) (page.Result, error) {
	for revealed := false; ; revealed = true {
		phrase := a.Phrase
		if id != a.Target || a.Type == action.Drag {
			phrase = ""
		}
		r, at, err := a.onTarget(ctx, id, "locate", phrase, purpose, a.again)
		if err != nil || at == 0 {
			return r, err
		}
		r, err = a.outward(ctx, r, at, false)
		mayBeHidden := err == nil && r.Scrolled || errors.Is(err, action.ErrRefused)
		if revealed || !mayBeHidden {
			return r, err
		}
		if _, at, err = a.onTarget(ctx, id, "reveal"); err != nil {
			return r, err
		}
		// A scroll passes from each frame to the one that embeds it.
		for ; at >= 0; at = a.reader.parts[at].parent {
			if err := a.tab.letDraw(ctx, a.reader.parts[at].doc); err != nil {
				return r, err
			}
		}
		a.loseSight()
	}
}

// outward turns a point in a frame into one in the tab, if nothing covers it or a drag is under way.
func (a *act) outward(ctx context.Context, r page.Result, at int, dragging bool) (page.Result, error) {
	for parts := a.reader.parts; parts[at].parent >= 0; at = parts[at].parent {
		outer, err := a.tab.call(ctx, parts[parts[at].parent].doc, "through", parts[at].frame, r.X, r.Y, dragging)
		if err := verdict(outer, err); err != nil {
			return r, err
		}
		r.X, r.Y = outer.X, outer.Y
	}
	return r, nil
}

func (a *act) documents() (docs []*page.Document) {
	a.tab.locked(func() { docs = a.tab.documents() })
	return docs
}

func (a *act) tellDocuments(script string) {
	for _, doc := range a.documents() {
		doc.Post(script)
	}
}

// guardOtherDocuments runs the script that makes every document but the target's swallow
// the input, should it land there. One that does not answer is not waited for.
func (a *act) guardOtherDocuments(ctx context.Context, script string) {
	ctx, done := a.tab.bound(ctx, frameTimeout)
	defer done()
	var calls []page.Pending
	for _, doc := range a.documents() {
		if doc != a.doc {
			calls = append(calls, doc.Send(script))
		}
	}
	for _, call := range calls {
		_, _ = call.Wait(ctx)
	}
}

// releasePointer lifts the guards, and leaves what they saw to be collected once
// the page has settled: a navigation that the press began holds their answers.
func (a *act) releasePointer() {
	var calls []page.Pending
	for _, doc := range a.documents() {
		calls = append(calls, doc.Send("releasePointer"))
	}
	a.after = func(ctx context.Context) error {
		ctx, done := a.tab.bound(ctx, frameTimeout)
		defer done()
		var missed bool
		var obstacle string
		for _, call := range calls {
			// A document that is gone or stuck has nothing to tell.
			r, _ := call.Wait(ctx)
			missed, obstacle = missed || r.Missed, cmp.Or(obstacle, r.Refused)
			a.noteOf(r)
			if r.Missed && r.Relabelled {
				a.movePointerAway(ctx)
			}
		}
		switch {
		case missed && obstacle != "":
			return fmt.Errorf("%w: %s, so the click was withheld", errWithheld, obstacle)
		case missed:
			return errors.New("the click did not reach its target, and may have landed elsewhere")
		case obstacle != "":
			a.note("%s, so the second click was withheld", obstacle)
		}
		return nil
	}
}
