package desktop

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

const (
	// walkLimit is how long the driver may read one window. Its own default of a second cuts large ones short.
	walkLimit = 8 * time.Second
	// frameHost is the process that owns the windows of all of Windows' UWP applications.
	frameHost = "applicationframehost"
)

var (
	errNoWindow  = fmt.Errorf("%w: the application has no window on the screen; it has closed, or is minimised", action.ErrLost)
	errEmptyTree = errors.New("the accessibility tree is empty")
	emptyAdvice  = map[string]string{
		"linux":   "; unset NO_AT_BRIDGE, or try without --driver",
		"windows": ", and not run as an administrator",
	}
)

// driverBackend reaches an application through cua-driver.
type driverBackend struct {
	*driver
	// pid is the process whose windows are read, and launched those that it had at its start.
	pid      int
	launched []window
	// only is the application's one window, if the process holds those of others too.
	only uint64
	// mayKill holds for a process that the driver started.
	mayKill bool
	// typed holds the fields that were typed into, whose content is no longer the application's own text.
	typed map[ref]bool
	// last is the latest reading.
	last *tree
}

// window is an entry of list_windows.
type window struct {
	ID     uint64 `json:"window_id"`
	PID    int
	Title  string
	App    string `json:"app_name"`
	Z      int    `json:"z_index"`
	Bounds struct{ X, Y, Width, Height float64 }
}

func openDriver(ctx context.Context, opts Options) (backend, error) {
	d, err := startDriver(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &driverBackend{driver: d, typed: map[ref]bool{}}, nil
}

// acquire leaves the start to the driver, but for a program on Linux. Elsewhere
// the program of a name is often a stub that asks the system to start the application.
func (d *driverBackend) acquire(ctx context.Context, opts Options) (*process, error) {
	if opts.PID > 0 {
		return acquire(opts)
	}
	var refused error
	if opts.AppID != "" {
		key := "aumid"
		if !d.takes("launch_app", key) && d.takes("launch_app", "bundle_id") {
			key = "bundle_id"
		}
		p, err := d.launch(ctx, opts, opts.AppID, args{key: opts.AppID})
		if !isFault(err) || len(opts.Command) == 0 {
			return p, err
		}
		refused = err
	}
	name := opts.Command[0]
	_, err := exec.LookPath(name)
	if runtime.GOOS == "linux" && err == nil {
		return acquire(opts)
	}
	with := args{"name": name}
	if len(opts.Command) > 1 {
		with["additional_arguments"] = opts.Command[1:]
	}
	p, err := d.launch(ctx, opts, name, with)
	if err != nil {
		return nil, errors.Join(refused, err)
	}
	return p, nil
}

func (d *driverBackend) launch(ctx context.Context, opts Options, name string, with args) (*process, error) {
	var started struct {
		PID     int
		Windows []window
	}
	// macOS would otherwise hand over the copy that the user is working in.
	with["creates_new_application_instance"] = ifTaken{true}
	_, err := d.call(ctx, "launch_app", with, &started)
	if err == nil && started.PID <= 0 {
		err = errors.New("cua-driver named no process")
	}
	if err != nil {
		return nil, fmt.Errorf("%s did not start; check its name or id, or start it yourself and use --attach-pid: %w", name, err)
	}
	d.pid, d.launched = started.PID, started.Windows
	// In its standard mode the driver refuses to kill a process that was there before the launch.
	mode := cmp.Or(lookup(opts.Env, "CUA_DRIVER_DANGEROUSLY_BYPASS_APPROVALS"), lookup(opts.Env, "CUA_DRIVER_PERMISSION_MODE"), "standard")
	d.mayKill = mode == "standard"
	return &process{name: name, pid: d.pid}, nil
}

// listWindows lists the windows on the screen that pass a filter, the front one first.
func (d *driverBackend) listWindows(ctx context.Context, filter args) ([]window, error) {
	var list struct{ Windows []window }
	filter["on_screen_only"] = true
	_, err := d.call(ctx, "list_windows", filter, &list)
	slices.SortStableFunc(list.Windows, func(a, b window) int { return cmp.Compare(b.Z, a.Z) })
	return list.Windows, err
}

// windows lists the application's windows that are on the screen, the front one first. There is at least one.
func (d *driverBackend) windows(ctx context.Context) ([]window, error) {
	all, err := d.listWindows(ctx, args{"pid": d.pid})
	if err != nil {
		return nil, err
	}
	if d.only == 0 && len(all) > 0 && strings.HasPrefix(strings.ToLower(all[0].App), frameHost) {
		d.mayKill = false
		switch {
		case len(d.launched) == 1:
			d.only = d.launched[0].ID
		case len(all) == 1:
			d.only = all[0].ID
		default:
			return nil, fmt.Errorf("process %d holds the windows of several applications; name one with --aumid", d.pid)
		}
	}
	all = slices.DeleteFunc(all, func(w window) bool { return d.only != 0 && w.ID != d.only })
	if len(all) == 0 {
		return nil, errNoWindow
	}
	return all, nil
}

func (d *driverBackend) find(ctx context.Context, p *process) (string, error) {
	advice := "a window must be on the screen, not minimised"
	for _, d.pid = range p.members() {
		_, err := d.readOnce(ctx)
		switch {
		case errors.Is(err, errEmptyTree):
			advice = strings.TrimPrefix(err.Error(), errEmptyTree.Error()+": ")
		case !errors.Is(err, errNoWindow):
			return "", err
		}
	}
	return advice, nil
}

// read allows a window that is just opening or closing some time to do so. That time begins after
// the first reading, which takes long when the application has stopped answering.
func (d *driverBackend) read(ctx context.Context) (*tree, error) {
	t, err := d.readOnce(ctx)
	limit := time.Now().Add(settleLimit)
	for errors.Is(err, errEmptyTree) && time.Now().Before(limit) {
		_, err = wait(ctx, nil, startPoll)
		if err != nil {
			return nil, err
		}
		t, err = d.readOnce(ctx)
	}
	return t, err
}

func (d *driverBackend) readOnce(ctx context.Context) (*tree, error) {
	windows, err := d.windows(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]windowState, len(windows))
	var reason string
	for i, w := range windows {
		state := &states[i]
		_, err := d.call(ctx, "get_window_state", args{
			"pid": d.pid, "window_id": w.ID, "include_screenshot": false, "max_elements": maxNodes,
			"timeout_ms": ifTaken{walkLimit.Milliseconds()}, "full_output": ifTaken{true},
		}, state)
		if isFault(err) {
			state.Degraded = err.Error()
		} else if err != nil {
			return nil, err
		}
		state.window = &w
		reason = cmp.Or(reason, textkit.Line(state.Degraded, 200))
	}
	t := buildTree(states, d.typed)
	if !newView(t, new(idTable)).hasContent {
		return nil, fmt.Errorf("%w: the application must support accessibility%s (%s)",
			errEmptyTree, emptyAdvice[runtime.GOOS], cmp.Or(reason, "cua-driver lists nothing in its window"))
	}
	d.last = t
	return t, nil
}

func isFault(err error) bool {
	_, is := errors.AsType[*fault](err)
	return is
}

// The driver passes on no events, so a change is found by reading again.

func (d *driverBackend) awaitChange(ctx context.Context) (bool, error) {
	return d.awaitChangeFrom(ctx, d.last)
}

func (d *driverBackend) awaitChangeFrom(ctx context.Context, before *tree) (bool, error) {
	for limit := time.Now().Add(changeLimit); time.Now().Before(limit); {
		_, err := d.read(ctx)
		if err != nil || !alike(before.root, d.last.root) {
			return err == nil, err
		}
		_, err = wait(ctx, nil, quietTime)
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// settle waits for two readings that are alike, quietTime apart.
func (d *driverBackend) settle(ctx context.Context) (bool, error) {
	for limit := time.Now().Add(settleLimit); time.Now().Before(limit); {
		before := d.last
		_, err := wait(ctx, nil, quietTime)
		if err == nil {
			_, err = d.read(ctx)
		}
		if err != nil || alike(before.root, d.last.root) {
			return err == nil, err
		}
	}
	return false, nil
}

func alike(a, b *node) bool {
	return a.role == b.role && a.name == b.name && a.text == b.text && a.states == b.states && a.box == b.box &&
		slices.EqualFunc(a.children, b.children, alike)
}

func (d *driverBackend) screenshot(ctx context.Context) ([]byte, error) {
	windows, err := d.windows(ctx)
	if err != nil {
		return nil, err
	}
	result, err := d.call(ctx, "get_window_state", args{"pid": d.pid, "window_id": windows[0].ID, "include_accessibility_tree": ifTaken{false}}, nil)
	if err != nil {
		return nil, err
	}
	for _, content := range result.Content {
		image, ok := content.(mcp.ImageContent)
		if ok && image.MIMEType == "image/png" {
			return base64.StdEncoding.DecodeString(image.Data)
		}
	}
	return nil, errors.New("cua-driver took no picture; on macOS it needs the Screen Recording permission")
}

func (d *driverBackend) close() error {
	if d.mayKill {
		ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
		defer cancel()
		_, _ = d.call(ctx, "kill_app", args{"pid": d.pid}, nil) // It may have closed, or have been running before.
	}
	return d.driver.close()
}
