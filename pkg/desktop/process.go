package desktop

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	// stopLimit is how long an application has to end before it is killed.
	stopLimit = 3 * time.Second
	tailBytes = 400
)

// process is the application's process, whether started or attached to.
type process struct {
	name string
	pid  int
	// The rest is set only for one that was started, which leads a process group.
	cmd    *exec.Cmd
	exited chan struct{}
	stderr tail
}

func acquire(opts Options) (*process, error) {
	if opts.PID > 0 {
		if !exists(opts.PID) {
			return nil, fmt.Errorf("there is no process %d", opts.PID)
		}
		return &process{name: fmt.Sprintf("process %d", opts.PID), pid: opts.PID}, nil
	}
	p := &process{name: opts.Command[0], exited: make(chan struct{})}
	p.cmd = exec.Command(opts.Command[0], opts.Command[1:]...)
	// Qt and Chromium keep their trees to themselves unless asked.
	p.cmd.Env = slices.Concat([]string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1"}, opts.Env)
	p.cmd.Stderr, p.cmd.WaitDelay, p.cmd.SysProcAttr = &p.stderr, stopLimit, ownGroup()
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the application: %w", err)
	}
	p.pid = p.cmd.Process.Pid
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the result.
	}()
	return p, nil
}

// includes reports whether pid is the process or, since a command is often a
// wrapper script, one that it started.
func (p *process) includes(pid int) bool {
	return pid == p.pid || p.cmd != nil && groupOf(pid) == p.pid
}

// ended says how the process ended, or "" while it or its group runs.
func (p *process) ended() string {
	if p.cmd == nil {
		if exists(p.pid) {
			return ""
		}
		return "it is gone"
	}
	select {
	case <-p.exited:
		if !exists(-p.pid) {
			return strings.TrimSuffix(p.cmd.ProcessState.String()+": "+p.stderr.String(), ": ")
		}
	default:
	}
	return ""
}

// crashed reports whether a signal ended a started process that has left the bus.
func (p *process) crashed(ctx context.Context) bool {
	return p.cmd != nil && p.await(ctx) && !p.cmd.ProcessState.Exited()
}

func (p *process) await(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	select {
	case <-p.exited:
		return true
	case <-ctx.Done():
		return false
	}
}

// stop ends a started process and its group: politely, then by force.
func (p *process) stop() {
	if p.cmd == nil {
		return
	}
	signalGroup(p.pid, syscall.SIGTERM)
	p.await(context.Background())
	signalGroup(p.pid, syscall.SIGKILL)
	<-p.exited
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = textkit.Last(t.data, tailBytes)
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return textkit.Squeeze(strings.ToValidUTF8(string(t.data), ""))
}
