package desktop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

const (
	driverVariable = "JEV_PILOT_CUA_DRIVER"
	driverAdvice   = "run `jev-mcp doctor`, and update cua-driver if it is older than 0.34"
)

// CheckDriver starts cua-driver as Open would, on any system, checks that it may read
// windows, and ends it. It returns the driver's path and version. Only opts.Driver and
// opts.Env matter. If no driver is named or installed, the error wraps exec.ErrNotFound.
func CheckDriver(ctx context.Context, opts Options) (path, version string, err error) {
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	d, err := startDriver(ctx, opts)
	if err != nil {
		return "", "", err
	}
	return d.process.name, d.version, d.close()
}

// driver is a running cua-driver, and the one connection to it. Its methods but close may be called at once.
type driver struct {
	process *process
	client  *client.Client
	version string
	// arguments holds the names that each tool takes. They differ by system and
	// version, and the driver refuses a call with any other.
	arguments map[string]map[string]any
}

// args are a tool's arguments.
type args map[string]any

// ifTaken is an argument that is left out for a driver that does not have it.
type ifTaken struct{ value any }

func findDriver(opts Options) (string, error) {
	named := cmp.Or(opts.Driver, lookup(opts.Env, driverVariable))
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("cua-driver cannot be run (%s); give its executable's path to --driver or %s", err.Error(), driverVariable)
		}
		return path, nil
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{
		"cua-driver",
		filepath.Join(home, ".local", "bin", "cua-driver"),
		"/Applications/CuaDriver.app/Contents/MacOS/cua-driver",
		filepath.Join(os.Getenv("LOCALAPPDATA"), "Programs", "Cua", "cua-driver", "bin", "cua-driver"),
		filepath.Join(os.Getenv("PUBLIC"), "Cua", "cua-driver", "bin", "cua-driver"),
	} {
		// A place whose variable is not set would lie in the working folder.
		path, err := exec.LookPath(name)
		if err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("cua-driver: %w; install it from https://github.com/trycua/cua, or give its path to --driver or %s", exec.ErrNotFound, driverVariable)
}

func startDriver(ctx context.Context, opts Options) (*driver, error) {
	path, err := findDriver(opts)
	if err != nil {
		return nil, err
	}
	// Without --direct, the work may go to a daemon that outlives us and lacks this environment.
	cmd := exec.Command(path, "mcp", "--direct")
	cmd.Env = append(accessible(opts.Env), "CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false")
	cmd.WaitDelay = time.Second // What it starts may keep its pipes open.
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	d := new(driver)
	err = errors.Join(inErr, outErr)
	if err == nil {
		d.process, err = start(cmd)
	}
	if err != nil {
		return nil, fmt.Errorf("starting cua-driver: %w; give its executable's path to --driver or %s", err, driverVariable)
	}
	d.client = client.NewClient(transport.NewIO(stdout, stdin, nil))
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	err = d.explain(ctx, d.greet(ctx))
	if err == nil {
		err = d.checkPermissions(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *driver) greet(ctx context.Context) error {
	err := d.client.Start(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	hello, err := d.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: "2025-06-18", ClientInfo: mcp.Implementation{Name: "jev-mcp", Version: "1"},
	}})
	if err != nil {
		return err
	}
	list, err := d.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return err
	}
	d.version, d.arguments = hello.ServerInfo.Version, map[string]map[string]any{}
	for _, tool := range list.Tools {
		d.arguments[tool.Name] = tool.InputSchema.Properties
	}
	return nil
}

func (d *driver) checkPermissions(ctx context.Context) error {
	// Each system reports only what it needs.
	has := struct {
		Accessibility, ATSPI, X11, Wayland bool
	}{Accessibility: true, ATSPI: true, X11: true}
	_, err := d.call(ctx, "check_permissions", args{"prompt": ifTaken{false}}, &has)
	switch {
	case err != nil:
		return err
	case !has.Accessibility:
		return errors.New("cua-driver lacks the Accessibility permission; in System Settings, under Privacy & Security, " +
			"allow Accessibility for the terminal or program that runs jev-mcp, and start that again")
	case !has.ATSPI:
		return errors.New("cua-driver finds no accessibility bus; " + busAdvice)
	case !has.X11 && !has.Wayland:
		return errors.New("cua-driver finds no display; set DISPLAY, or run under xvfb-run")
	}
	return nil
}

func (d *driver) takes(tool, argument string) bool { return d.arguments[tool][argument] != nil }

// call runs a tool once, and decodes its structured result into reply unless that is nil.
func (d *driver) call(ctx context.Context, tool string, given args, reply any) (*mcp.CallToolResult, error) {
	sent := args{}
	for name, value := range given {
		optional, isOptional := value.(ifTaken)
		if !isOptional {
			sent[name] = value
		} else if d.takes(tool, name) {
			sent[name] = optional.value
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	// No context ends a write to a driver that has stopped reading.
	watchdog := time.AfterFunc(callLimit+time.Second, func() { _ = d.process.tree.End() })
	defer watchdog.Stop()
	result, err := d.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: sent}})
	if err != nil {
		return nil, d.explain(ctx, err)
	}
	data, err := json.Marshal(result.StructuredContent)
	if err == nil {
		err = faultOf(tool, result, data)
	}
	if err != nil || reply == nil {
		return result, err
	}
	err = json.Unmarshal(data, reply)
	if err != nil {
		return nil, fmt.Errorf("cua-driver's answer to %s cannot be read: %w; %s", tool, err, driverAdvice)
	}
	return result, nil
}

// explain says why a request got no answer.
func (d *driver) explain(ctx context.Context, err error) error {
	_, broken := errors.AsType[*transport.Error](err)
	switch {
	case err == nil || errors.Is(ctx.Err(), context.Canceled):
		return err
	case ctx.Err() != nil:
		return fmt.Errorf("%w: cua-driver does not answer; close any prompt that the system shows, or %s", action.ErrTimeout, driverAdvice)
	case broken && d.process.await(ctx):
		return fmt.Errorf("%w: cua-driver ended (%s); %s", action.ErrLost, d.process.lastWords(), driverAdvice)
	}
	return fmt.Errorf("talking to cua-driver: %w; %s", err, driverAdvice)
}

func (d *driver) connected() bool {
	select {
	case <-d.process.exited:
		return false
	default:
		return true
	}
}

func (d *driver) close() error {
	_ = d.client.Close() // Its pipes are closed already if the driver has ended.
	return d.process.stop()
}

// fault is a tool's own report of a failure.
type fault struct {
	tool, code, message string
	// kind is action.ErrStale or action.ErrRefused if the driver says that it sent no input.
	kind error
}

func (f *fault) Error() string {
	return fmt.Sprintf("cua-driver's %s failed: %s", f.tool, textkit.Line(f.message, 1000))
}

func (f *fault) Unwrap() error { return f.kind }

const needsForeground = "background_unavailable"

func faultOf(tool string, result *mcp.CallToolResult, structured []byte) error {
	var told struct {
		Code, Status, Effect, Cause string
		Event                       string `json:"event_kind"`
		Class                       string `json:"target_class"`
		Refusal, Error              struct{ Code string }
	}
	_ = json.Unmarshal(structured, &told) // A failure may come with any shape, or none.
	if !result.IsError && told.Effect != "refused" {
		return nil
	}
	f := &fault{tool: tool, code: cmp.Or(told.Code, told.Refusal.Code, told.Error.Code)}
	if len(result.Content) > 0 {
		text, _ := result.Content[0].(mcp.TextContent)
		f.message = text.Text
	}
	f.message = cmp.Or(f.message, f.code, "it gave no reason")
	switch {
	case f.code == "stale_element_token":
		f.kind = action.ErrStale
	case told.Cause != "", told.Event == "mouse_click" && told.Class != "":
		// Windows asks for the foreground also after an injection that failed, or one invocation of a double click's two.
	case told.Status == "refused", told.Effect == "refused", told.Effect == "none", f.code == needsForeground && told.Effect == "":
		f.kind = action.ErrRefused
	}
	return f
}
