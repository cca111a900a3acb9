package devtools

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// attachPipes lets the browser inherit the pipes, and names their handles.
func attachPipes(cmd *exec.Cmd, in, out *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())},
	}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in.Fd(), out.Fd()))
}

// killTree ends the main process; its helpers leave with it.
func killTree(p *os.Process) {
	_ = p.Kill() // It may have just exited.
}
