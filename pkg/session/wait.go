package session

import (
	"context"
	"errors"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// idleWait is the longest that a wait with no duration lasts on a still page.
const idleWait = time.Second

func init() { onBrowser((*act).wait, action.Wait) }

func (a *act) wait(ctx context.Context) error {
	a.sent = true
	if a.MS != nil {
		_, err := a.tab.await(ctx, time.Now().Add(time.Duration(*a.MS)*time.Millisecond), func() bool { return false })
		if err == nil {
			// What was too slow for the last action is not waited for again.
			err = a.armPage(ctx)
		}
		return err
	}
	doc, err := a.tab.document(ctx)
	if err != nil {
		return err
	}
	waiting, done := a.tab.bound(ctx, idleWait+frameTimeout)
	defer done()
	if _, err = doc.Call(waiting, "awaitChange", idleWait.Milliseconds()); errors.Is(err, errHung) {
		return nil // Settling tells a hung page from one that runs no timers.
	}
	return err
}
