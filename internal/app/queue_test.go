package app

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func join(t *testing.T, q *queue, tool, key string) (context.Context, *Turn) {
	t.Helper()
	ctx, turn, err := q.join(t.Context(), tool, key)
	if err != nil {
		t.Fatal(err)
	}
	return ctx, turn
}

// wantBehind waits a second for the turn. An empty tool says that it must come.
func wantBehind(t *testing.T, turn *Turn, tool string) {
	t.Helper()
	if busy, _ := turn.Wait(t.Context(), time.Now().Add(time.Second)); busy != tool {
		t.Errorf("%s is behind %q, want %q", turn.tool, busy, tool)
	}
}

func TestTurnsComeInOrderPastOneThatGaveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		_, a := join(t, &q, "a", "")
		_, b := join(t, &q, "b", "")
		_, c := join(t, &q, "c", "")
		_, d := join(t, &q, "d", "")
		wantBehind(t, a, "")
		b.Leave()
		wantBehind(t, c, "a")
		a.Leave()
		wantBehind(t, c, "")
		wantBehind(t, d, "c")
	})
}

func TestAFullQueueRefusesAndStopEmptiesIt(t *testing.T) {
	var q queue
	stop := errors.New("stopped")
	causes := make(chan error, maxQueued)
	for range maxQueued {
		ctx, turn := join(t, &q, "a", "")
		context.AfterFunc(ctx, func() {
			causes <- context.Cause(ctx)
			turn.Park("round") // A call that was stopped does not come back.
		})
	}
	if _, _, err := q.join(t.Context(), "b", ""); err == nil || !strings.Contains(err.Error(), "32 calls") {
		t.Errorf("one call too many: %v", err)
	}
	q.take(stop).Await()
	for range maxQueued {
		if cause := <-causes; !errors.Is(cause, stop) {
			t.Errorf("a call ended with %v", cause)
		}
	}
}

func TestAParkedTurnIsKeptForItsCallButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		_, first := join(t, &q, "first", "")
		_, later := join(t, &q, "later", "")
		first.Park("round 1")
		wantBehind(t, later, "first")
		_, back := join(t, &q, "back", "round 1")
		wantBehind(t, back, "")
		back.Park("round 2")
		<-time.After(maxParked)
		wantBehind(t, later, "")

		later.Park("nobody waits yet")
		_, next := join(t, &q, "next", "")
		wantBehind(t, next, "later")
	})
}

func TestAFullServerRefusesCallsButNotStop(t *testing.T) {
	all := NewSessions(slog.New(slog.DiscardHandler))
	for i := range maxCalls {
		ctx, _, turn, err := all.Join(t.Context(), Arrival{Session: string(rune('a' + i%4))})
		if err != nil {
			t.Fatal(err)
		}
		context.AfterFunc(ctx, turn.Leave)
	}
	if _, _, _, err := all.Join(t.Context(), Arrival{Session: "e"}); err == nil || !strings.Contains(err.Error(), "90 calls") {
		t.Errorf("one call too many: %v", err)
	}
	_, turn, _ := all.Stop("a", errors.New("stopped"))
	turn.Await()
	if _, _, _, err := all.Join(t.Context(), Arrival{Session: "e"}); err != nil {
		t.Errorf("after a stop: %v", err)
	}
}

type endedJob struct{ ended bool }

func (j *endedJob) End() { j.ended = true }

// A call that is refused for its settings holds a turn and does not restart the timer.
func TestIdleTimeThatEndsDuringACallStillCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := NewSessions(slog.New(slog.DiscardHandler))
		_, s, turn, _ := all.Join(t.Context(), Arrival{Tool: "jev_run"})
		var job endedJob
		s.Stopped.Hold(&job)
		s.Rest()
		<-time.After(2 * all.IdleLimit)
		if job.ended {
			t.Error("the session was shut under a call")
		}
		turn.Leave()
		synctest.Wait()
		if !job.ended {
			t.Error("nothing was shut once the call was over")
		}
	})
}

func TestNamesThatAreOnlyLookedAtAreForgotten(t *testing.T) {
	all := NewSessions(slog.New(slog.DiscardHandler))
	_, busy, _, _ := all.Join(t.Context(), Arrival{Session: "busy"})
	for i := range 2 * maxKnown {
		_, _, turn, _ := all.Join(t.Context(), Arrival{Session: string(rune('一' + i))})
		turn.Leave()
	}
	if _, again, _, _ := all.Join(t.Context(), Arrival{Session: " busy "}); again != busy || len(all.known) != maxKnown {
		t.Errorf("%d sessions are known, and the busy one was kept: %v", len(all.known), again == busy)
	}
}
