//go:build !windows

package devtools

import (
	"os"
	"os/exec"
	"syscall"
)

// attachPipes hands over the pipes as descriptors 3 and 4. The browser gets a
// process group of its own, so that Ctrl-C reaches only us and a recording can
// be finished first.
func attachPipes(cmd *exec.Cmd, in, out *os.File) {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func killTree(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // It may have just exited.
}
