package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/proctree"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	// stopLimit is how long an application has to end before it is killed.
	stopLimit = 3 * time.Second
	tailBytes = 400
)

// process is cua-driver's process or the application's, whether started or attached to.
type process struct {
	name string
	pid  int
	// The rest is set only for one that was started, which leads a process group.
	cmd    *exec.Cmd
	tree   *proctree.Tree
	exited chan struct{}
	stderr tail
}

// acquire starts opts.Command, or names the process opts.PID.
func acquire(opts Options) (*process, error) {
	if opts.PID > 0 {
		if !exists(opts.PID) {
			return nil, fmt.Errorf("there is no process %d", opts.PID)
		}
		return &process{name: fmt.Sprintf("process %d", opts.PID), pid: opts.PID}, nil
	}
	cmd := exec.Command(opts.Command[0], opts.Command[1:]...)
	cmd.Env = accessible(opts.Env)
	p, err := start(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting the application: %w", err)
	}
	return p, nil
}

// exists reports whether there is such a process, ours or not.
func exists(pid int) bool {
	p, err := os.FindProcess(pid) // On Windows, this tells.
	if err != nil {
		return errors.Is(err, os.ErrPermission)
	}
	defer func() { _ = p.Release() }()
	return !errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// accessible adds to env what Qt and Chromium need before they show their trees.
func accessible(env []string) []string {
	return slices.Concat([]string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1"}, env)
}

func start(cmd *exec.Cmd) (p *process, err error) {
	p = &process{name: cmd.Args[0], cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &p.stderr, cmp.Or(cmd.WaitDelay, stopLimit), endWithUs()
	p.tree, err = proctree.Start(cmd)
	if err != nil {
		return nil, err
	}
	p.pid = cmd.Process.Pid
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState has the result.
	}()
	return p, nil
}

// members returns the process and, since a command is often a wrapper script, those that it started.
func (p *process) members() []int {
	if p.cmd == nil {
		return []int{p.pid}
	}
	return groupMembers(p.pid)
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
		if len(p.members()) == 0 {
			return p.lastWords()
		}
	default:
	}
	return ""
}

// lastWords gives the status of a process that has exited, and the end of its standard error.
func (p *process) lastWords() string {
	return strings.TrimSuffix(p.cmd.ProcessState.String()+": "+p.stderr.String(), ": ")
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
func (p *process) stop() error {
	if p.cmd == nil {
		return nil
	}
	askToEnd(p.pid)
	p.await(context.Background())
	err := p.tree.End()
	if err == nil {
		<-p.exited
	}
	return err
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
