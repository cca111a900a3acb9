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
)

// linger gives a page that looks settled about a second more to become ready,
// before a missing target or a failing check is taken for a fact.
func (e *executor) linger(ctx context.Context, ready func() bool) *ending {
	const mostChanges = 5 // A clock on the page ends every wait at once.
	deadline := time.Now().Add(untimedWait * 9 / 10)
	for changes := 0; !ready() && changes < mostChanges && time.Now().Before(deadline); changes++ {
		if e.budget.late() || e.dryRun || e.reader.Page.Dialog != nil {
			break
		}
		if end := e.reader.idle(ctx, nil); end != nil {
			return end
		}
	}
	return nil
}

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
	until := end
	if !e.budget.pauseAt.IsZero() && e.budget.pauseAt.Before(end) {
		until = e.budget.pauseAt
	}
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
			return nil, &ending{status: CheckFailed, resumable: true, message: fmt.Sprintf(
				"%s failed: the check did not pass within %d ms (%s).", s.describe(e.vault), total, e.vault.Clean(result.Detail, 200))}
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
