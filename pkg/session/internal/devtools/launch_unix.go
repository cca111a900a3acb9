//go:build !windows

package devtools

import (
	"errors"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// swapPipes gives the browser in and out, and returns copies of the ends that
// chromedp meant it to have.
func swapPipes(cmd *exec.Cmd, in, out *os.File) (asked, answered *os.File, err error) {
	asked, errAsked := duplicate(cmd.ExtraFiles[0])
	answered, errAnswered := duplicate(cmd.ExtraFiles[1])
	cmd.ExtraFiles = []*os.File{in, out}
	return asked, answered, errors.Join(errAsked, errAnswered)
}

func duplicate(f *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return os.NewFile(uintptr(fd), f.Name()), err
}
