// Package desktop drives one native application through its accessibility
// tree, as a run.Surface. It works on Linux, through AT-SPI.
//
// It sends no pointer or key events, so nothing that it does can reach another
// application's window.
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

// Options name the application to drive. Exactly one of Command and PID is set.
type Options struct {
	// Command is the program to start, and its arguments. Close ends it.
	Command []string
	// PID is a running process to attach to. Close leaves it running.
	PID int
	// Env is the environment that names the bus and that Command gets. Nil
	// means this process's.
	Env []string
}

// App is an application's windows. Call one method at a time.
type App struct {
	bus     *bus
	process *process
	root    ref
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
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("the desktop surface works only on Linux, not on %s", runtime.GOOS)
	}
	if opts.PID < 0 || (len(opts.Command) > 0) == (opts.PID > 0) {
		return nil, errors.New("name either a command to start or the id of a process to attach to")
	}
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	b, err := connect(ctx, opts.Env)
	if err != nil {
		return nil, fmt.Errorf("no accessibility bus: %w; run inside a desktop session, or under dbus-run-session with at-spi2-core installed", err)
	}
	app := &App{bus: b}
	if app.process, err = acquire(opts); err == nil {
		err = app.awaitWindow(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return app, nil
}

// awaitWindow waits until the process shows something to read.
func (a *App) awaitWindow(ctx context.Context) error {
	tick := time.NewTicker(startPoll)
	defer tick.Stop()
	for {
		roots, err := a.bus.applications(ctx, a.process.includes)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("listing the applications on the accessibility bus: %w", err)
		}
		for _, a.root = range roots {
			if v, err := a.read(ctx); err == nil && v.hasContent {
				if err := a.bus.listen(ctx, a.root.Name); err != nil {
					return fmt.Errorf("listening to %s: %w", a.process.name, err)
				}
				_, err := a.settle(ctx)
				return err
			}
		}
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
			return fmt.Errorf("the accessibility tree is empty: %s showed no window with anything to read; "+
				"it must support AT-SPI, use this session's bus, and not have NO_AT_BRIDGE set", a.process.name)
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
	return a.mayClose && a.bus.conn.Connected() && !a.process.crashed(ctx)
}

func (a *App) read(ctx context.Context) (*view, error) {
	t, err := readTree(ctx, a.bus, a.root)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", a.process.name, err)
	}
	return newView(t, &a.ids), nil
}

// Close ends an application that Open started, with the processes that it
// started in turn, and leaves an attached one. It is safe to call twice.
func (a *App) Close() error {
	var err error
	a.closing.Do(func() {
		if a.process != nil {
			a.process.stop()
		}
		err = a.bus.conn.Close()
	})
	return err
}
