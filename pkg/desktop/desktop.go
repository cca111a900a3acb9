// Package desktop drives one native application through its accessibility tree.
// [Open] starts the application or attaches to it, and returns an [App], which is a run.Surface.
//
// On Linux the package speaks AT-SPI itself. On Windows and macOS, and on Linux if
// asked, it goes through cua-driver (https://github.com/trycua/cua).
// It has never been run on Windows or macOS.
//
// Over AT-SPI it sends no pointer or key events, so nothing that it does can reach
// another application's window. cua-driver is given the window with every action.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	startLimit = 20 * time.Second
	callLimit  = 30 * time.Second
	// Until an application is known, there is nobody whose events to wait for.
	startPoll = 50 * time.Millisecond
)

// Options name the application to drive: either PID, or Command or AppID.
type Options struct {
	// Command is the program to start, and its arguments. Close ends it. With
	// cua-driver the first word may also be an installed application's name.
	Command []string
	// AppID is the AUMID on Windows, or the bundle id on macOS, of the application
	// that cua-driver is to start. If it cannot, Command is tried.
	AppID string
	// PID is a running process to attach to. Close leaves it running.
	PID int
	// Driver is cua-driver's executable. If it is empty, Linux uses AT-SPI, and other
	// systems look at JEV_PILOT_CUA_DRIVER, the PATH and the places of its installers.
	Driver string
	// Env is the environment that names the bus, and that Command and cua-driver
	// get. Nil means this process's.
	Env []string
}

// UsesDriver reports whether Open would go through cua-driver.
func (o Options) UsesDriver() bool {
	return runtime.GOOS != "linux" || o.Driver != "" || o.AppID != ""
}

// backend is a way to reach an application: AT-SPI, or cua-driver.
type backend interface {
	// acquire starts the application, or names a running one.
	acquire(ctx context.Context, opts Options) (*process, error)
	// find looks once for a window with something to read. If there is none, it says what to check.
	find(ctx context.Context, p *process) (advice string, err error)
	read(ctx context.Context) (*tree, error)
	// checkKeys refuses a keypress that it cannot send.
	checkKeys(act action.Action) error
	do(ctx context.Context, act action.Action, n *node, c *observe.Control) (action.Outcome, error)
	// awaitChange reports whether the application changes within changeLimit.
	awaitChange(ctx context.Context) (bool, error)
	// settle waits until the application is still. It reports false if that takes over settleLimit.
	settle(ctx context.Context) (bool, error)
	connected() bool
	close() error
}

// App is an application's windows. Call one method at a time, but for Screenshot.
type App struct {
	backend backend
	process *process
	ids     idTable
	// seen is the last observation, which the ids in actions refer to.
	seen *view
	// mayClose holds from an action until a window is next seen. If the
	// application leaves in that time, the action closed it; otherwise it is lost.
	mayClose bool
	closing  sync.Once
}

// Open starts or attaches to an application and waits for its first window.
// ctx bounds only that wait.
func Open(ctx context.Context, opts Options) (*App, error) {
	if opts.PID < 0 || (len(opts.Command) > 0 || opts.AppID != "") == (opts.PID > 0) {
		return nil, errors.New("name either a command to start or the id of a process to attach to")
	}
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	open := openBus
	if opts.UsesDriver() {
		open = openDriver
	}
	b, err := open(ctx, opts)
	if err != nil {
		return nil, err
	}
	app := &App{backend: b}
	app.process, err = b.acquire(ctx, opts)
	if err == nil {
		err = app.awaitWindow(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return app, nil
}

// awaitWindow waits until the process shows something to read.
func (a *App) awaitWindow(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	tick := time.NewTicker(startPoll)
	defer tick.Stop()
	var last string
	for {
		advice, err := a.backend.find(ctx, a.process)
		switch {
		case err != nil && ctx.Err() != nil && last != "":
			advice = last // The time ran out in the middle of one more look.
		case err != nil:
			return err
		case advice == "":
			_, err := a.backend.settle(ctx)
			return err
		}
		last = advice
		if how := a.process.ended(); how != "" {
			return fmt.Errorf("the accessibility tree is empty: %s ended before it showed a window (%s); "+
				"if it handed over to a copy that was already running, attach to that one", a.process.name, how)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			return fmt.Errorf("the accessibility tree is empty: %s showed no window with anything to read; %s", a.process.name, advice)
		}
	}
}

// Observe reads the application's windows. If the last action closed the
// application, the observation is empty and says so.
func (a *App) Observe(ctx context.Context) (*observe.Observation, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	v, err := a.read(ctx)
	if errors.Is(err, action.ErrLost) && a.closedByAction(ctx) {
		return &observe.Observation{Notes: []string{"the application has closed"}}, nil
	}
	if err != nil {
		return nil, err
	}
	a.seen = v
	a.mayClose = a.mayClose && !v.hasContent
	return &v.Observation, nil
}

func (a *App) closedByAction(ctx context.Context) bool {
	return a.mayClose && a.backend.connected() && !a.process.crashed(ctx)
}

func (a *App) read(ctx context.Context) (*view, error) {
	t, err := a.backend.read(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", a.process.name, err)
	}
	return newView(t, &a.ids), nil
}

// Screenshot returns a PNG of the application's front window. It needs
// cua-driver, and otherwise returns an error that wraps errors.ErrUnsupported.
func (a *App) Screenshot(ctx context.Context) ([]byte, error) {
	d, ok := a.backend.(*driverBackend)
	if !ok {
		return nil, fmt.Errorf("%w: a picture of a window needs cua-driver", errors.ErrUnsupported)
	}
	return d.screenshot(ctx)
}

// Close ends cua-driver, and an application that Open started, with the processes
// that it started in turn. It leaves an attached one. It is safe to call twice.
func (a *App) Close() error {
	var err error
	a.closing.Do(func() {
		if a.process != nil {
			err = a.process.stop()
		}
		err = errors.Join(err, a.backend.close())
	})
	return err
}
