package devtools

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	// maxOutput is how much of the browser's output is kept to explain a failed start.
	maxOutput = 16 << 10
	// exitGrace is how long a browser may take to leave once its pipe is closed.
	exitGrace = 3 * time.Second
)

// Process is a browser that we started. It is tied to us by its DevTools pipe:
// when that closes the browser exits, so it cannot outlive us however we end.
type Process struct {
	Transport chromedp.Transport
	cmd       *exec.Cmd
	exited    chan struct{}
	output    headBuffer
}

// Start runs the browser at path with exactly the environment env.
func Start(path string, args, env []string) (*Process, error) {
	childIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ourIn, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childIn.Close(), ourOut.Close())
	}
	p := &Process{Transport: chromedp.NewPipeConn(ourIn, ourOut), exited: make(chan struct{})}
	p.cmd = exec.Command(path, append([]string{"--remote-debugging-pipe"}, args...)...)
	p.cmd.Env = append([]string{}, env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.WaitDelay = time.Second // A helper process may keep the output open.
	attachPipes(p.cmd, childIn, childOut)
	if err := errors.Join(p.cmd.Start(), childIn.Close(), childOut.Close()); err != nil {
		return nil, errors.Join(err, p.Transport.Close())
	}
	go func() {
		_ = p.cmd.Wait() // The exit status says less than the output.
		close(p.exited)
	}()
	return p, nil
}

// PID returns the id of the browser's main process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stop ends the browser and its helpers and waits for them. A graceful stop
// lets it write its profile first.
func (p *Process) Stop(graceful bool) {
	_ = p.Transport.Close()
	if graceful {
		select {
		case <-p.exited:
			return
		case <-time.After(exitGrace):
		}
	}
	select {
	case <-p.exited:
	default:
		killTree(p.cmd.Process)
		<-p.exited
	}
}

// Output returns the start of what the browser printed.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

type headBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *headBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text.Write(p[:min(len(p), maxOutput-b.text.Len())])
	return len(p), nil
}
