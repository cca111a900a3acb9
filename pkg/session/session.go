package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Session is one isolated browser context. Observe, Act and Matches take turns;
// the other methods may be called at any time.
type Session struct {
	*monitor
	tabs   *tabSet
	reader reader
	// turn is held by the call that drives the page, and guards the reader.
	turn sync.Mutex

	ownsBrowser bool
	startedAt   time.Time
	closing     sync.Once
}

// Open starts a browser with one session. Closing the session ends the browser.
// ctx bounds only the start.
func Open(ctx context.Context, opts Options) (*Session, error) {
	s, stored, err := new(Browser).prepareSession(opts)
	if err != nil {
		return nil, err
	}
	launch, guard := opts.Browser, s.tabs.guard
	keepsProfile := launch.ProfileDir != "" && launch.CDPURL == ""
	if keepsProfile && guard.proxy != nil {
		// Only the default context is kept on disk, and only a flag sets its proxy.
		launch.Args = append(slices.Clone(launch.Args), "--proxy-server="+guard.proxy.Addr(), "--proxy-bypass-list="+proxyEverything)
	}
	if err := s.browser.launch(ctx, launch); err != nil {
		s.end()
		guard.close()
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
	m := &monitor{browser: b, logs: logBook{redact: opts.Redact}, changed: make(chan struct{})}
	guard, err := newGuard(opts, m.onResourceBlocked)
	if err != nil {
		return nil, nil, err
	}
	m.life, m.end = context.WithCancel(context.Background())
	tabs := &tabSet{
		monitor: m, guard: guard, width: cmp.Or(opts.Width, 1280), height: cmp.Or(opts.Height, 720), byTarget: map[target.SessionID]*tab{},
		workers: map[target.SessionID]*worker{}, welcomed: map[string]bool{}, loginDir: opts.LoginDir,
		credentials: credentials{headers: opts.Headers, given: opts.Credentials},
		downloads:   downloads{dir: opts.DownloadDir, devDir: opts.DevDownloadDir, pending: map[string]*download{}},
		audience:    audience{videoDir: opts.VideoDir, window: opts.Browser.Headful, showCursor: opts.ShowCursor, showClicks: opts.ShowClicks},
	}
	return &Session{monitor: m, tabs: tabs, reader: reader{tabs: tabs}, startedAt: time.Now()}, stored, nil
}

func (s *Session) start(ctx context.Context, defaultContext bool, stored *storageState) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	tabs := s.tabs
	s.locked(func() { s.events = append(s.events, s.browser.notes...) })
	s.lane = s.browser.conn.NewLane(tabs.onEvent)
	tabs.root = s.lane.Root()
	var made target.CreateBrowserContextResult
	var err error
	if !defaultContext {
		params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
		if tabs.guard.proxy != nil {
			params.ProxyServer, params.ProxyBypassList = tabs.guard.proxy.Addr(), proxyEverything
		}
		made, err = devtools.Call(ctx, tabs.root, target.CreateBrowserContext, params)
	}
	if err == nil {
		tabs.contextID = made.BrowserContextID
		s.browser.enrol(s)
		err = tabs.setDownloads(ctx)
	}
	if err == nil && stored != nil {
		err = stored.seed(ctx, tabs)
	}
	if err == nil {
		s.reader.seen, err = tabs.open(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening a browser context: %w", err), s.Close())
	}
	return s, nil
}

// Close finishes the recordings and closes the tabs. It is safe to call twice,
// and ends a call that is in progress.
func (s *Session) Close() error {
	if s.ownsBrowser {
		return s.browser.Close()
	}
	s.closeContext(true)
	return nil
}

// closeContext ends the session. A browser that is about to end need not dispose of its context.
func (s *Session) closeContext(dispose bool) {
	s.closing.Do(func() {
		// Workers start only under the lock and while life lasts.
		s.locked(s.end)
		s.workers.Wait()
		if s.tabs.contextID != "" && dispose {
			ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
			defer cancel()
			// If this fails, the context still goes with the connection.
			_, _ = devtools.Call(ctx, s.tabs.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: s.tabs.contextID})
		}
		s.tabs.guard.close()
		s.tabs.dropped.keepLast(0)
		s.locked(s.tabs.downloads.clearStage)
		s.browser.dismiss(s)
		// A request that the session has yet to disown would be held for ever.
		drained := make(chan struct{})
		s.lane.Do(func() { close(drained) })
		<-drained
		s.lane.Close()
	})
}

// Err is nil until the browser is lost or the session is closed.
func (s *Session) Err() error { return s.lost() }

// State returns what is known of the session, without waiting for the page.
func (s *Session) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := State{StartedAt: s.startedAt, Width: s.tabs.width, Height: s.tabs.height}
	for i, t := range s.tabs.list {
		state.Tabs = append(state.Tabs, TabInfo{Index: i, Title: t.title, URL: t.main.url})
	}
	if t := s.tabs.active; t != nil {
		state.URL, state.Title, state.Dialog, state.Crashed = t.main.url, t.title, t.dialog, errors.Is(t.gone, errCrashed)
	}
	return state
}

// takeTurn waits until no other call is using the pages. The session is in use until leave is called.
func (s *Session) takeTurn() (leave func()) {
	note := func(inUse bool) {
		s.locked(func() {
			s.tabs.audience.inUse, s.tabs.audience.usedAt = inUse, time.Now()
			s.notify()
		})
	}
	s.turn.Lock()
	note(true)
	return func() {
		note(false)
		s.turn.Unlock()
	}
}
