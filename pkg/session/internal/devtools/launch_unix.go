//go:build !windows

package devtools

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// swapPipes gives the browser in and out, and returns copies of the ends that
// chromedp meant it to have. The browser also gets a process group of its own, so
// that Ctrl-C reaches only us and a recording can be finished first.
func swapPipes(cmd *exec.Cmd, in, out *os.File) (asked, answered *os.File, err error) {
	asked, errAsked := duplicate(cmd.ExtraFiles[0])
	answered, errAnswered := duplicate(cmd.ExtraFiles[1])
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return asked, answered, errors.Join(errAsked, errAnswered)
}

func duplicate(f *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return os.NewFile(uintptr(fd), f.Name()), err
}
