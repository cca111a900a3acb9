package session

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

var holdEverything = fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}, HandleAuthRequests: new(true)}

// targets returns those of the session's tabs, frames and workers. The lock must be held.
func (ts *tabSet) targets() (all []devtools.Target) {
	for session := range ts.byTarget {
		all = append(all, ts.root.Child(session))
	}
	for session := range ts.workers {
		all = append(all, ts.root.Child(session))
	}
	return all
}

// intercept has a target hold its requests for us, if there is anything to add to them or to answer.
// That is never turned off: the browser would send on a request that a mock is delaying. The lock must be held.
func (ts *tabSet) intercept(to devtools.Target) {
	if ts.mocks.used || ts.credentials.any() {
		devtools.Post(to, fetch.Enable, holdEverything)
	}
	if ts.mocks.used {
		devtools.Post(to, network.SetCacheDisabled, ts.mocks.caching())
	}
}

// caching turns the cache off while there are mocks, as what comes from a page's memory is not held.
func (all *mocks) caching() network.SetCacheDisabledParams {
	return network.SetCacheDisabledParams{CacheDisabled: len(all.list) > 0}
}

// awaitInterception returns once the targets hold their requests for the mocks.
func (t *tab) awaitInterception(ctx context.Context) {
	var replies []awaited
	t.locked(func() {
		for _, to := range t.set.targets() {
			devtools.Post(to, network.SetCacheDisabled, t.set.mocks.caching())
			replies = append(replies, awaitable(devtools.Send(to, fetch.Enable, holdEverything)))
		}
	})
	awaitAll(ctx, replies)
}

// awaited is a command's reply, of whatever type.
type awaited func(context.Context) error

func awaitable[R any](reply devtools.Reply[R]) awaited {
	return func(ctx context.Context) error {
		_, err := reply.Wait(ctx)
		return err
	}
}

// awaitAll waits for commands to several targets, any of which may be gone or stuck.
func awaitAll(ctx context.Context, replies []awaited) {
	ctx, cancel := context.WithTimeout(ctx, settleCap)
	defer cancel()
	for _, wait := range replies {
		_ = wait(ctx)
	}
}

// onHeld answers a request that a target holds, or sends it on. by is the origin of the frame or worker that made it.
func (ts *tabSet) onHeld(from devtools.Target, by string, e *pausedRequest) {
	onward := fetch.ContinueRequestParams{RequestID: e.ID, Headers: ts.credentials.headersFor(e)}
	send := func() { devtools.Post(from, fetch.ContinueRequest, onward) }
	if e.Kind == "Document" {
		by = e.Request.URL // The answer would be a page of that origin.
	}
	m := ts.mocks.find(e)
	if m == nil || !ts.guard.isDev(by) {
		send()
		return
	}
	if !m.onlyDelays {
		send = func() { m.answer(from, e) }
		ts.mocks.noteAnswered(e.NetworkID)
	}
	if m.delay == 0 || e.isPreflight() {
		send()
		return
	}
	time.AfterFunc(m.delay, send) // Once the session has ended, it sends nothing.
}
