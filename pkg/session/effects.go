package session

import (
	"context"
	"slices"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	maxEffects = 5000
	// maxEffectURL is how much of an address is kept for checks to look in.
	maxEffectURL = 4000
	// maxConsoleLines is how many console lines that are no errors are kept.
	maxConsoleLines = 200
)

// ledger keeps what the session's pages did. It is guarded by the monitor's lock.
type ledger struct {
	list []*observe.Effect
	// console has the lines that are no errors, which must not push the rest out.
	console []observe.Effect
	lastID  int
}

func (l *ledger) addConsoleLine(text string) {
	l.lastID++
	l.console = textkit.Last(append(l.console, observe.Effect{ID: l.lastID, Kind: observe.ConsoleLine, Text: text}), maxConsoleLines)
}

// add keeps an effect, and returns it for its request or download to complete.
func (l *ledger) add(e observe.Effect) *observe.Effect {
	if len(l.list) == maxEffects {
		l.makeRoom()
	}
	l.lastID++
	e.ID = l.lastID
	l.list = append(l.list, &e)
	return &e
}

// makeRoom drops half of the effects: the oldest of those that are not writes, if there are enough.
func (l *ledger) makeRoom() {
	toDrop := maxEffects / 2
	l.list = slices.DeleteFunc(l.list, func(e *observe.Effect) bool {
		drops := toDrop > 0 && !e.Write && !e.IsError()
		if drops {
			toDrop--
		}
		return drops
	})
	l.list = slices.Delete(l.list, 0, toDrop)
}

// Effects returns what the session's pages did after the effect with an id, oldest first,
// and the id of the newest. Up to 5,000 are kept, writes and errors the longest.
// Addresses are not redacted.
func (s *Session) Effects(afterID int) (effects []observe.Effect, lastID int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from, _ := slices.BinarySearchFunc(s.ledger.list, afterID, func(e *observe.Effect, id int) int {
		if e.ID > id {
			return 1
		}
		return -1
	})
	for _, e := range s.ledger.list[from:] {
		effects = append(effects, *e)
	}
	return effects, s.ledger.lastID
}

// ConsoleLines is Effects for the newest 200 console lines that are no errors.
func (s *Session) ConsoleLines(afterID int) []observe.Effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.ledger.console), func(e observe.Effect) bool { return e.ID <= afterID })
}

// AwaitEffects waits until none of the effects with those ids is open, or until a deadline,
// and then lets the page draw what came of them.
func (s *Session) AwaitEffects(ctx context.Context, ids []int, deadline time.Time) error {
	defer s.takeTurn()()
	awaited := func(e *observe.Effect) bool { return e.Open && slices.Contains(ids, e.ID) }
	ended, err := s.await(ctx, deadline, func() bool { return !slices.ContainsFunc(s.ledger.list, awaited) })
	if ended {
		_, err = s.tabs.settle(ctx, nil)
	}
	return err
}
