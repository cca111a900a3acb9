package run

import (
	"context"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	defaultWaitMS      = 1000
	defaultCheckWaitMS = 10_000
	// untimedWait is about how long a surface waits for a change that does not come.
	untimedWait = time.Second
	// drawPatience is how long a page that is blank or loading may take to show its content.
	drawPatience = 5 * time.Second
)

// linger gives a page that looks settled about a second more to become ready, before a
// missing target or a failing check is taken for a fact. One that is blank or loading
// gets up to drawPatience, once.
func (e *executor) linger(ctx context.Context, ready func() bool) *ending {
	// A clock on the page ends every wait at once.
	const mostChanges, mostWhileLoading = 5, 200
	started := time.Now()
	for changes := 0; !ready(); changes++ {
		page, waited := e.reader.Page, time.Since(started)
		drawing := e.reader.isDrawing()
		if drawing && (waited >= drawPatience || changes >= mostWhileLoading) {
			e.reader.awaited, drawing = e.reader.identity(), false
		}
		patient := drawing || changes < mostChanges && waited < untimedWait*9/10
		if !patient || e.budget.late() || e.dryRun || page.Dialog != nil {
			break
		}
		if end := e.reader.idle(ctx, nil); end != nil {
			return end
		}
	}
	return nil
}

// awaitContent lingers on a page that is blank or loading.
func (e *executor) awaitContent(ctx context.Context) *ending {
	return e.linger(ctx, func() bool { return !e.reader.isDrawing() })
}

// isDrawing reports whether the page has no content yet, and has not had its time for that.
func (r *reader) isDrawing() bool {
	return r.Page.Unready() != "" && r.Page.URL != "about:blank" && r.awaited != r.identity()
}

func (r *reader) identity() string { return fmt.Sprint(r.Page.Document, r.Page.URL) }

// wait does as much of a wait step as must not be left to the surface: watching
// a check, and stopping in time for a pause. It keeps count across pauses.
func (e *executor) wait(ctx context.Context, s *step, m *move) (*trouble, *ending) {
	total := defaultWaitMS
	if s.Check != "" {
		total = defaultCheckWaitMS
	}
	if s.MS != nil && (*s.MS > 0 || s.Check == "") {
		total = *s.MS
	}
	end := time.Now().Add(time.Duration(int64(total)-s.waitedMS) * time.Millisecond)
	until := e.budget.within(end)
	left := func(t time.Time) *int { return new(max(int(time.Until(t).Round(time.Millisecond).Milliseconds()), 0)) }
	pause := func() *ending {
		s.waitedMS = int64(total - *left(end))
		return paused(false)
	}
	if s.Check == "" {
		m.MS = left(end)
		if until.Equal(end) {
			return nil, nil
		}
		if failed := e.reader.idle(ctx, left(until)); failed != nil {
			return nil, failed
		}
		return nil, pause()
	}

	checks, _ := verify.Parse(s.Check) // It was validated with its plan.
	for last := false; ; {
		result := e.reader.evaluate(ctx, checks)[0]
		switch {
		case result.Passed:
			m.idle = true
			return nil, nil
		case ctx.Err() != nil:
			return nil, interrupted(ctx, stageAction, ctx.Err())
		case e.reader.Page.Dialog != nil:
			return &trouble{reason: "the " + e.vault.DescribeDialog(e.reader.Page.Dialog) + " is open", page: e.reader.Page}, nil
		case last && !until.Equal(end):
			return nil, pause()
		case last:
			s.waitedMS = 0
			why := fmt.Sprintf("the check did not pass within %d ms (%s).", total, e.vault.Clean(result.Detail, 200))
			return nil, &ending{status: CheckFailed, resumable: true, message: s.describe(e.vault) + " failed: " + why, thrown: why}
		}
		var ms *int
		last = time.Until(until) < untimedWait
		if last {
			ms = left(until)
		}
		if failed := e.reader.idle(ctx, ms); failed != nil {
			return nil, failed
		}
	}
}
