package run

import (
	"context"
	"fmt"
	"time"
)

// budget is the time and the picks that a run may spend.
type budget struct {
	// work limits the run's time, unless it is negative.
	work time.Duration
	// worked is the time spent before since, which is zero while the run is stopped.
	worked         time.Duration
	since, pauseAt time.Time
	// picks counts the chooser's actions, and evaluations its choices.
	maxSteps, picks, evaluations int
}

func (b *budget) startClock() {
	if b.since.IsZero() {
		b.since = time.Now()
	}
}

func (b *budget) stopClock() (worked time.Duration) {
	b.worked, b.since = b.worked+time.Since(b.since), time.Time{}
	return b.worked
}

// late reports whether it is time to pause.
func (b *budget) late() bool { return !b.pauseAt.IsZero() && !time.Now().Before(b.pauseAt) }

// within returns a time, or the time to pause if that comes first.
func (b *budget) within(t time.Time) time.Time {
	if !b.pauseAt.IsZero() && b.pauseAt.Before(t) {
		return b.pauseAt
	}
	return t
}

// bound returns a context that ends when the run's time is spent.
func (b *budget) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.work < 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, b.since.Add(b.work-b.worked), fmt.Errorf("the run's %s of work are spent", b.work))
}

// spent ends a run that may ask no more. Healing a step is not one of its steps.
func (b *budget) spent(healing bool) *ending {
	switch {
	case !healing && b.picks >= b.maxSteps:
		return &ending{status: StepLimit, message: fmt.Sprintf("The limit of %d steps was reached.", b.maxSteps)}
	case b.evaluations >= 2*b.maxSteps:
		return &ending{status: EvaluationLimit, message: fmt.Sprintf("The limit of %d decisions was reached.", 2*b.maxSteps)}
	case b.late():
		return paused(true)
	}
	return nil
}
