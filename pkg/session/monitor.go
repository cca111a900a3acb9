package session

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// monitor is what the parts of a session share: their lock, their lifetime, and
// what they have to tell. Events are handled under the lock, one at a time.
type monitor struct {
	browser *Browser
	lane    *devtools.Lane
	logs    logBook
	// life ends when the session closes, and with it the workers.
	life    context.Context //nolint:containedctx // It is the session's own lifetime.
	end     context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// changed is closed and replaced whenever something that is waited on changes.
	changed chan struct{}
	// events and blocked are for the next observation.
	events  []string
	blocked string
	ledger  ledger
}

// lost is nil until the browser is lost or the session is closed.
func (m *monitor) lost() error {
	if m.life.Err() != nil {
		return fmt.Errorf("%w: the browser was closed", action.ErrLost)
	}
	return m.browser.Err()
}

func (m *monitor) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

// work runs job until it returns; Close waits for it. The lock must be held.
func (m *monitor) work(job func()) {
	if m.life.Err() == nil {
		m.workers.Go(job)
	}
}

// notify wakes whoever waits in await. The lock must be held.
func (m *monitor) notify() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// tell notes an event for the next observation. The lock must be held.
func (m *monitor) tell(format string, args ...any) {
	if event := fmt.Sprintf(format, args...); len(m.events) < maxEvents && !slices.Contains(m.events, event) {
		m.events = append(m.events, event)
	}
}

// await waits until done, which runs under the lock, reports true. It reports
// false if the deadline comes first.
func (m *monitor) await(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for {
		m.mu.Lock()
		finished, changed := done(), m.changed
		m.mu.Unlock()
		if finished {
			return true, nil
		}
		select {
		case <-changed:
		case <-timer.C:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-m.life.Done():
			return false, m.lost()
		case <-m.browser.conn.Done():
			return false, m.lost()
		}
	}
}
