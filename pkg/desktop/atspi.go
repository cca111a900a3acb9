package desktop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// busBackend reaches an application over AT-SPI.
type busBackend struct {
	bus  *bus
	root ref
	last *input
}

func openBus(ctx context.Context, opts Options) (backend, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	b, err := connect(ctx, opts.Env)
	if err != nil {
		return nil, fmt.Errorf("no accessibility bus: %w; %s", err, busAdvice)
	}
	return &busBackend{bus: b}, nil
}

const busAdvice = "run inside a desktop session, or under dbus-run-session with at-spi2-core installed"

func (*busBackend) acquire(_ context.Context, opts Options) (*process, error) { return acquire(opts) }

func (b *busBackend) find(ctx context.Context, p *process) (string, error) {
	members := p.members()
	roots, err := b.bus.applications(ctx, func(pid int) bool { return slices.Contains(members, pid) })
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("listing the applications on the accessibility bus: %w", err)
	}
	for _, b.root = range roots {
		t, err := b.read(ctx)
		if err != nil || !newView(t, new(idTable)).hasContent {
			continue
		}
		err = b.bus.listen(ctx, b.root.Name)
		if err != nil {
			return "", fmt.Errorf("listening to %s: %w", p.name, err)
		}
		return "", nil
	}
	return "it must support AT-SPI, use this session's bus, and not have NO_AT_BRIDGE set", nil
}

func (b *busBackend) read(ctx context.Context) (*tree, error) { return readTree(ctx, b.bus, b.root) }

func (*busBackend) checkKeys(act action.Action) error {
	if len(act.Keys) != 1 || !strings.EqualFold(act.Keys[0], "Enter") && !strings.EqualFold(act.Keys[0], "Return") {
		return refuse("the only key that a desktop window takes without cua-driver is Enter; click the menu item instead")
	}
	if act.Target == "" {
		return refuse("on a desktop window, %s needs a target", act.Type)
	}
	return nil
}

func (b *busBackend) do(ctx context.Context, act action.Action, n *node, c *observe.Control) (action.Outcome, error) {
	b.release()
	b.last = &input{bus: b.bus, node: n, control: c}
	err := b.last.do(ctx, act)
	return action.Outcome{Notes: b.last.notes}, err
}

// release closes the last action's own connection, which has to outlast the settling.
func (b *busBackend) release() {
	if b.last != nil {
		b.last.close()
	}
}

func (b *busBackend) awaitChange(ctx context.Context) (bool, error) {
	return wait(ctx, b.bus.events, changeLimit)
}

func (b *busBackend) connected() bool { return b.bus.conn.Connected() }

func (b *busBackend) close() error {
	b.release()
	return b.bus.conn.Close()
}
