// Package proctree owns a command's process together with all that it starts.
//
// On Windows the tree is a job object, which also ends when we do, however we end.
// Elsewhere it is a process group: a process may leave that, and nothing ends it if
// we are killed, so the command should exit when a pipe from us closes.
// On both, Ctrl-C in the terminal reaches only us.
package proctree

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"
)

const (
	// endLimit is how long killed processes may take to go.
	endLimit = 5 * time.Second
	// pollEvery paces the wait for them. No system sends a sure word of it.
	pollEvery = 2 * time.Millisecond
)

// Tree is a command's process and its descendants.
type Tree struct {
	cmd *exec.Cmd

	mu    sync.Mutex
	group group
	ended bool
}

// Start starts cmd at the head of a tree. The caller still calls cmd.Wait.
func Start(cmd *exec.Cmd) (*Tree, error) {
	t := Prepare(cmd)
	err := cmd.Start()
	if err != nil {
		return nil, err
	}
	err = t.Adopt()
	if err != nil {
		return nil, errors.Join(err, t.End(), cmd.Wait())
	}
	return t, nil
}

// Prepare is for a command that other code starts. Adopt must follow the start.
// If the command has a context, the end of that ends the tree.
func Prepare(cmd *exec.Cmd) *Tree {
	t := &Tree{cmd: cmd}
	prepare(cmd)
	if cmd.Cancel != nil {
		cmd.Cancel = t.End
	}
	return t
}

// Adopt takes hold of the started command. On Windows it runs only from now on,
// so that none of its children can start outside the tree.
func (t *Tree) Adopt() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil
	}
	err := t.group.adopt(t.cmd.Process)
	if err != nil {
		return fmt.Errorf("taking hold of the processes of %s: %w", t.cmd.Path, err)
	}
	return nil
}

// End kills what is left of the tree, and waits until none of it can touch a file.
// Only the first call does anything. Make it soon after the command has exited,
// since Unix may give the number of an empty group to another.
func (t *Tree) End() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended || t.cmd.Process == nil {
		return nil
	}
	t.ended = true
	defer t.group.release()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	deadline := time.Now().Add(endLimit)
	for t.group.kill(t.cmd.Process) {
		if time.Now().After(deadline) {
			return fmt.Errorf("a process of %s still runs %v after it was killed", t.cmd.Path, endLimit)
		}
		<-poll.C
	}
	return nil
}
