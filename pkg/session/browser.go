package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Browser is one Chromium, which can hold several isolated sessions.
type Browser struct {
	opts BrowserOptions
	conn *devtools.Conn
	// profile is nil for a browser that we only attached to.
	profile *profile
	// notes say what it lacks of the user's machine. Each session tells them.
	notes []string
	// strays traces the requests, and lets go the targets, that no session knows for its own.
	strays  errgroup.Group
	closing sync.Once

	mu       sync.Mutex
	sessions []*Session
}

// Launch starts a browser, or attaches to the one at opts.CDPURL. ctx bounds
// only the start.
func Launch(ctx context.Context, opts BrowserOptions) (*Browser, error) {
	b := new(Browser)
	if err := b.launch(ctx, opts); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Browser) launch(ctx context.Context, opts BrowserOptions) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: no answer in %v", action.ErrTimeout, startTimeout))
	defer cancel()
	b.opts = opts
	b.strays.SetLimit(maxStrays)
	var err error
	if opts.CDPURL != "" {
		b.conn, err = devtools.Dial(ctx, opts.CDPURL, b.route)
	} else {
		err = b.startProcess(ctx)
	}
	if err != nil {
		return err
	}

	// New tabs wait for us, so that their guards and scripts come first.
	root := b.conn.Root()
	attach := devtools.Send(root, target.SetAutoAttach, autoAttach("page", "service_worker", "shared_worker"))
	devtools.Post(root, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: target.Filter{{Type: "page"}}})
	_, err = devtools.Call(ctx, root, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{
		{ResourceType: network.ResourceTypeDocument},
		{ResourceType: network.ResourceTypeOther}, // A service worker's script is one.
	}})
	_, attachErr := attach.Wait(ctx)
	err = cmp.Or(err, attachErr)
	if err != nil {
		return errors.Join(fmt.Errorf("starting the browser: %w", err), b.Close())
	}
	return nil
}

// autoAttach makes new targets of some kinds wait for us. Workers then wait as well,
// whatever the filter says, so they are attached, if only to be let go.
func autoAttach(kinds ...string) target.SetAutoAttachParams {
	filter := target.Filter{{Type: "worker"}, {Type: "worklet"}}
	for _, kind := range kinds {
		filter = append(filter, target.Filter{{Type: kind}}...)
	}
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter}
}

// Close closes the sessions and ends the browser, unless we only attached to it.
func (b *Browser) Close() (err error) {
	for _, s := range b.open() {
		s.closeContext(b.profile == nil)
	}
	b.closing.Do(func() {
		b.conn.Close(b.opts.ProfileDir != "")
		_ = b.strays.Wait() // None returns an error.
		if b.profile != nil {
			err = b.profile.release()
		}
	})
	return err
}

// Err is nil until the browser is lost or closed.
func (b *Browser) Err() error {
	select {
	case <-b.conn.Done():
		return fmt.Errorf("%w: %w, and its pages and cookies are gone", action.ErrLost, devtools.ErrClosed)
	default:
		return nil
	}
}

func (b *Browser) open() []*Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.sessions)
}

func (b *Browser) enrol(s *Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessions = append(b.sessions, s)
}

func (b *Browser) dismiss(s *Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessions = slices.DeleteFunc(b.sessions, func(other *Session) bool { return other == s })
}
