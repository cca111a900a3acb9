package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Session is one isolated browser context. Observe, Act and Matches take turns;
// the other methods may be called at any time.
type Session struct {
	b           *Browser
	opts        Options
	guard       *guard
	ownsBrowser bool
	startedAt   time.Time
	// life ends when the session closes, and with it the workers.
	life    context.Context //nolint:containedctx // It is the session's own lifetime.
	end     context.CancelFunc
	workers sync.WaitGroup
	closing sync.Once
	logs    logBook

	// turn is held by the call that drives the page, and guards the next fields.
	turn sync.Mutex
	// seen is the tab that the caller last read or acted on.
	seen *tab
	// shown is the last observation, and parts the frames that it came from.
	shown *observe.Observation
	parts []part

	// The rest is guarded by the browser's mu.
	contextID     cdp.BrowserContextID // empty for the default context of a kept profile
	width, height int
	tabs          []*tab
	active        *tab
	tabsOpened    int
	// changed is closed and replaced whenever something that is waited on changes.
	changed chan struct{}
	events  []string
	blocked string
	// popupDue is when a tab that a page asked for stops being expected.
	popupDue time.Time
	// seeding is set while local storage is filled, and no page really loads.
	seeding   bool
	downloads map[string]string
	watchers  map[chan []byte]bool
	videos    []string
	// noVideo is set once recording has failed and that was said.
	noVideo bool
}

// Open starts a browser with one session. Closing the session ends the browser.
// ctx bounds only the start.
func Open(ctx context.Context, opts Options) (*Session, error) {
	s, stored, err := new(Browser).prepareSession(opts)
	if err != nil {
		return nil, err
	}
	launch := opts.Browser
	keepsProfile := launch.ProfileDir != "" && launch.CDPURL == ""
	if keepsProfile && s.guard.proxy != nil {
		// Only the default context is kept on disk, and only a flag sets its proxy.
		launch.Args = append(slices.Clone(launch.Args), "--proxy-server="+s.guard.proxy.Addr(), "--proxy-bypass-list="+proxyEverything)
	}
	if err = s.b.launch(ctx, launch); err != nil {
		s.end()
		s.guard.close()
		return nil, err
	}
	s.ownsBrowser = true
	return s.start(ctx, keepsProfile, stored)
}

// NewSession opens a session that shares nothing with the browser's others.
// opts.Browser is ignored.
func (b *Browser) NewSession(ctx context.Context, opts Options) (*Session, error) {
	opts.Browser = b.opts
	s, stored, err := b.prepareSession(opts)
	if err != nil {
		return nil, err
	}
	return s.start(ctx, false, stored)
}

// prepareSession does all that can fail on bad settings before a browser starts.
// The session's proxy may be called on at once: Chrome makes requests as it starts.
func (b *Browser) prepareSession(opts Options) (*Session, *storageState, error) {
	stored, err := loadStorageState(opts.StorageState)
	if err != nil {
		return nil, nil, err
	}
	s := &Session{
		b: b, opts: opts, startedAt: time.Now(), width: cmp.Or(opts.Width, 1280), height: cmp.Or(opts.Height, 720),
		changed: make(chan struct{}), downloads: map[string]string{}, watchers: map[chan []byte]bool{},
	}
	s.logs.redact = opts.Redact
	if s.guard, err = newGuard(opts, s.onResourceBlocked); err != nil {
		return nil, nil, err
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, stored, nil
}

func (s *Session) start(ctx context.Context, defaultContext bool, stored *storageState) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var made target.CreateBrowserContextResult
	var err error
	if !defaultContext {
		params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
		if s.guard.proxy != nil {
			params.ProxyServer, params.ProxyBypassList = s.guard.proxy.Addr(), proxyEverything
		}
		made, err = devtools.Call(ctx, s.b.root, target.CreateBrowserContext, params)
	}
	if err == nil {
		s.locked(func() {
			s.contextID = made.BrowserContextID
			s.b.sessions = append(s.b.sessions, s)
		})
		err = s.setDownloads(ctx)
	}
	if err == nil && stored != nil {
		err = s.importStorage(ctx, stored)
	}
	if err == nil {
		s.seen, err = s.openTab(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening a browser context: %w", err), s.Close())
	}
	return s, nil
}

// Close finishes the recordings and closes the tabs. It is safe to call twice,
// and ends a call that is in progress.
func (s *Session) Close() error {
	s.closeContext()
	if s.ownsBrowser {
		return s.b.Close()
	}
	return nil
}

func (s *Session) closeContext() {
	s.closing.Do(func() {
		// Workers start only under the lock and while life lasts.
		s.locked(s.end)
		s.workers.Wait()
		if s.contextID != "" && (!s.ownsBrowser || s.b.process == nil) {
			ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
			defer cancel()
			// If this fails, the context still goes with the connection.
			_, _ = devtools.Call(ctx, s.b.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: s.contextID})
		}
		s.guard.close()
		s.locked(func() {
			s.b.sessions = slices.DeleteFunc(s.b.sessions, func(other *Session) bool { return other == s })
		})
	})
}

// Err is nil until the browser is lost or the session is closed.
func (s *Session) Err() error {
	if s.life.Err() != nil {
		return fmt.Errorf("%w: the browser was closed", action.ErrLost)
	}
	select {
	case <-s.b.conn.Done():
		return fmt.Errorf("%w: %w, and its pages and cookies are gone", action.ErrLost, devtools.ErrClosed)
	default:
		return nil
	}
}

// State returns what is known of the session, without waiting for the page.
func (s *Session) State() State {
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	state := State{StartedAt: s.startedAt, Width: s.width, Height: s.height}
	for i, t := range s.tabs {
		state.Tabs = append(state.Tabs, TabInfo{Index: i, Title: t.title, URL: t.main.url})
	}
	if t := s.active; t != nil {
		state.URL, state.Title, state.Dialog = t.main.url, t.title, t.dialog
	}
	return state
}

func (s *Session) locked(do func()) {
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	do()
}

// work runs job until it returns; Close waits for it. The lock must be held.
func (s *Session) work(job func()) {
	if s.life.Err() == nil {
		s.workers.Go(job)
	}
}

// notify wakes whoever waits in await. The lock must be held.
func (s *Session) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// tell notes an event for the next observation. The lock must be held.
func (s *Session) tell(format string, args ...any) {
	if event := fmt.Sprintf(format, args...); len(s.events) < maxEvents && !slices.Contains(s.events, event) {
		s.events = append(s.events, event)
	}
}

// await waits until done, which runs under the lock, reports true. It reports
// false if the deadline comes first.
func (s *Session) await(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for {
		s.b.mu.Lock()
		finished, changed := done(), s.changed
		s.b.mu.Unlock()
		if finished {
			return true, nil
		}
		select {
		case <-changed:
		case <-timer.C:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-s.life.Done():
			return false, s.Err()
		case <-s.b.conn.Done():
			return false, s.Err()
		}
	}
}
