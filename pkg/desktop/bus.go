package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

const (
	atspi        = "org.a11y.atspi."
	registryName = atspi + "Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
)

// ref is AT-SPI's reference to a node: a connection's name and an object's path.
type ref struct {
	Name string
	Path dbus.ObjectPath
}

// bus is a connection that speaks AT-SPI.
type bus struct {
	conn   *dbus.Conn
	events events
}

// events holds a token if the application has sent an event since the last one
// was taken. What an event carries, such as inserted text, is dropped unread.
type events chan struct{}

// DeliverSignal makes events a dbus.SignalHandler.
func (e events) DeliverSignal(_, _ string, _ *dbus.Signal) {
	select {
	case e <- struct{}{}:
	default:
	}
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// connect joins the accessibility bus that env leads to.
func connect(ctx context.Context, env []string) (*bus, error) {
	address, err := busAddress(ctx, env)
	if err != nil {
		return nil, err
	}
	b := &bus{events: make(events, 1)}
	b.conn, err = dial(ctx, address, (*dbus.Conn).Hello, dbus.WithSignalHandler(b.events))
	return b, err
}

// busAddress never starts a session bus, as godbus would: it would be empty,
// and would outlive the run.
func busAddress(ctx context.Context, env []string) (string, error) {
	if address := lookup(env, "AT_SPI_BUS_ADDRESS"); address != "" {
		return address, nil
	}
	address := lookup(env, "DBUS_SESSION_BUS_ADDRESS")
	if address == "" {
		socket := filepath.Join(lookup(env, "XDG_RUNTIME_DIR"), "bus")
		if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
			return "", errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
		}
		address = "unix:path=" + dbus.EscapeBusAddressValue(socket)
	}
	session, err := dial(ctx, address, (*dbus.Conn).Hello)
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	err = session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address)
	return address, err
}

// dial connects and then runs greet, if there is one. ctx bounds both, but not
// the connection's life.
func dial(ctx context.Context, address string, greet func(*dbus.Conn) error, opts ...dbus.ConnOption) (*dbus.Conn, error) {
	conn, err := dbus.Dial(address, opts...)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = conn.Auth(nil); err == nil && greet != nil {
		err = greet(conn)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// applications returns the root of each application whose process is wanted.
// It asks the bus who they are, so that the others are never spoken to.
func (b *bus) applications(ctx context.Context, wanted func(pid int) bool) ([]ref, error) {
	all, err := call[[]ref](ctx, b, ref{registryName, rootPath}, "Accessible.GetChildren")
	return slices.DeleteFunc(all, func(r ref) bool {
		var pid uint32
		err := b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, r.Name).Store(&pid)
		return err != nil || !wanted(int(pid))
	}), err
}

// listen subscribes to one application's events, and to its leaving.
func (b *bus) listen(ctx context.Context, name string) error {
	registry := b.conn.Object(registryName, "/org/a11y/atspi/registry")
	return errors.Join(
		b.conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(name)),
		b.conn.AddMatchSignalContext(ctx, dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, name)),
		// Toolkits send only the events that someone has registered for.
		registry.CallWithContext(ctx, registryName+".RegisterEvent", 0, "object:", []string{}, name).Err,
		registry.CallWithContext(ctx, registryName+".RegisterEvent", 0, "window:", []string{}, name).Err,
	)
}

// call invokes an AT-SPI method, such as "Accessible.GetRole", that has one result.
func call[T any](ctx context.Context, b *bus, r ref, method string, args ...any) (T, error) {
	var result T
	err := b.conn.Object(r.Name, r.Path).CallWithContext(ctx, atspi+method, 0, args...).Store(&result)
	return result, b.classify(err)
}

// property reads an AT-SPI property.
func property[T any](ctx context.Context, b *bus, r ref, iface, name string) (T, error) {
	var result T
	err := b.conn.Object(r.Name, r.Path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, atspi+iface, name).Store(&result)
	return result, b.classify(err)
}

func (b *bus) setValue(ctx context.Context, r ref, value float64) error {
	return b.classify(b.conn.Object(r.Name, r.Path).CallWithContext(ctx,
		"org.freedesktop.DBus.Properties.Set", 0, atspi+"Value", "CurrentValue", dbus.MakeVariant(value)).Err)
}

// classify wraps the action error that err amounts to, if there is one.
func (b *bus) classify(err error) error {
	var reply dbus.Error
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: the application does not answer", action.ErrTimeout)
	case !b.conn.Connected():
		return fmt.Errorf("%w: the accessibility connection closed", action.ErrLost)
	case errors.As(err, &reply):
		switch strings.TrimPrefix(reply.Name, "org.freedesktop.DBus.Error.") {
		case "ServiceUnknown", "NameHasNoOwner", "NoReply":
			return fmt.Errorf("%w: the application is gone", action.ErrLost)
		}
	}
	return err
}

// fatal tells an error that ends a reading from one that concerns a single
// node, which may have gone meanwhile or may lack an optional method.
func fatal(err error) bool {
	return errors.Is(err, action.ErrLost) || errors.Is(err, action.ErrTimeout) || errors.Is(err, context.Canceled)
}
