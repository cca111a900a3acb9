package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// Browsers starts Chromium for workspaces, which share it if they launch it
// alike. It is safe for concurrent use.
type Browsers struct {
	finder browserfind.Finder
	// launching is held while a browser is picked or started.
	launching *semaphore.Weighted
	mu        sync.Mutex
	running   []*sharedBrowser
}

type sharedBrowser struct {
	*session.Browser
	opts  session.BrowserOptions
	users int
}

// NewBrowsers starts nothing yet. Close it when done.
func NewBrowsers() *Browsers { return &Browsers{launching: semaphore.NewWeighted(1)} }

// Options returns the settings' options for a session, with the browser found or
// downloaded. If ctx ends during a download, the error wraps browserfind.ErrPending.
func (b *Browsers) Options(ctx context.Context, settings config.Settings, report func(browserfind.Progress)) (opts session.Options, err error) {
	opts = settings.SessionOptions()
	if opts.Browser.CDPURL == "" {
		opts.Browser.Path, err = b.finder.Find(ctx, settings.BrowserRequest(), report)
	}
	return opts, err
}

// Launch starts a browser ahead of the workspaces that will share it.
func (b *Browsers) Launch(ctx context.Context, opts session.BrowserOptions) error {
	_, err := b.borrow(ctx, opts) // It is never given back, so it runs until Close.
	return err
}

// open returns a new session, and the function that closes it.
func (b *Browsers) open(ctx context.Context, opts session.Options) (*session.Session, func() error, error) {
	if opts.Browser.ProfileDir != "" { // A kept profile has room for one session.
		s, err := session.Open(ctx, opts)
		return s, s.Close, err
	}
	shared, err := b.borrow(ctx, opts.Browser)
	if err != nil {
		return nil, nil, err
	}
	s, err := shared.NewSession(ctx, opts)
	if err != nil && b.giveBack(shared) {
		err = errors.Join(err, shared.Close())
	}
	return s, func() error {
		if b.giveBack(shared) {
			return shared.Close()
		}
		return s.Close()
	}, err
}

func (b *Browsers) borrow(ctx context.Context, opts session.BrowserOptions) (*sharedBrowser, error) {
	if b.launching.Acquire(ctx, 1) != nil {
		return nil, fmt.Errorf("starting the browser: %w", context.Cause(ctx))
	}
	defer b.launching.Release(1)
	if shared := b.reuse(opts); shared != nil {
		return shared, nil
	}
	browser, err := session.Launch(ctx, opts)
	if err != nil {
		return nil, err
	}
	shared := &sharedBrowser{Browser: browser, opts: opts, users: 1}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running = append(b.running, shared)
	return shared, nil
}

func (b *Browsers) reuse(opts session.BrowserOptions) *sharedBrowser {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, shared := range b.running {
		if shared.Err() == nil && reflect.DeepEqual(shared.opts, opts) {
			shared.users++
			return shared
		}
	}
	return nil
}

// giveBack reports whether the browser is now the caller's to close.
func (b *Browsers) giveBack(shared *sharedBrowser) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	shared.users--
	if shared.users > 0 {
		return false
	}
	b.running = slices.DeleteFunc(b.running, func(other *sharedBrowser) bool { return other == shared })
	return true
}

// Close ends any download, and the browsers that Launch started. Close the workspaces first.
func (b *Browsers) Close() {
	b.finder.Close()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, shared := range b.running {
		_ = shared.Close() // A profile that is left is swept at the next start.
	}
	b.running = nil
}
