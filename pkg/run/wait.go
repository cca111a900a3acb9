package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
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
func (r *Run) linger(ctx context.Context, ready func() bool) *ending {
	const mostChanges = 5 // A clock on the page ends every wait at once.
	deadline := time.Now().Add(untimedWait * 9 / 10)
	for changes := 0; !ready() && changes < mostChanges && time.Now().Before(deadline); changes++ {
		if r.late() || r.opts.DryRun || r.page.Dialog != nil {
			break
		}
		if end := r.idle(ctx, nil); end != nil {
			return end
		}
	}
	return nil
}

// idle waits for ms or, if that is nil, for a change, and reads the surface again.
func (r *Run) idle(ctx context.Context, ms *int) *ending {
	r.fresh = false
	if _, err := r.surface.Act(ctx, action.Action{Type: action.Wait, MS: ms}); err != nil && !errors.Is(err, action.ErrRefused) {
		return interrupted(ctx, stageAction, err)
	}
	return r.look(ctx, stageObservation)
}

// wait does as much of a wait step as must not be left to the surface: watching
// a check, and stopping in time for a pause. It keeps count across pauses.
func (r *Run) wait(ctx context.Context, s *step, m *move) (*trouble, *ending) {
	total := defaultWaitMS
	if s.Check != "" {
		total = defaultCheckWaitMS
	}
	if s.MS != nil && (*s.MS > 0 || s.Check == "") {
		total = *s.MS
	}
	end := time.Now().Add(time.Duration(int64(total)-s.waitedMS) * time.Millisecond)
	until := end
	if !r.pauseAt.IsZero() && r.pauseAt.Before(end) {
		until = r.pauseAt
	}
	left := func(t time.Time) *int { return new(max(int(time.Until(t).Round(time.Millisecond).Milliseconds()), 0)) }
	pause := func() *ending {
		s.waitedMS = int64(total - *left(end))
		return paused(false)
	}
	if s.Check == "" {
		if m.MS = left(end); until.Equal(end) {
			return nil, nil
		}
		if failed := r.idle(ctx, left(until)); failed != nil {
			return nil, failed
		}
		return nil, pause()
	}

	checks, _ := verify.Parse(s.Check) // It was validated with its plan.
	for last := false; ; {
		result := r.evaluate(ctx, checks)[0]
		switch {
		case result.Passed:
			m.idle = true
			return nil, nil
		case ctx.Err() != nil:
			return nil, interrupted(ctx, stageAction, ctx.Err())
		case r.page.Dialog != nil:
			return &trouble{reason: "the " + r.describeDialog(r.page.Dialog) + " is open", page: r.page}, nil
		case last && !until.Equal(end):
			return nil, pause()
		case last:
			s.waitedMS = 0
			return nil, &ending{status: CheckFailed, resumable: true, message: fmt.Sprintf(
				"%s failed: the check did not pass within %d ms (%s).", s.describe(r), total, r.clean(result.Detail, 200))}
		}
		var ms *int
		if last = time.Until(until) < untimedWait; last {
			ms = left(until)
		}
		if failed := r.idle(ctx, ms); failed != nil {
			return nil, failed
		}
	}
}
