package devtools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// swapPipes gives the browser in and out, and returns copies of the ends that
// chromedp meant it to have. chromedp names those in the first argument.
func swapPipes(cmd *exec.Cmd, in, out *os.File) (asked, answered *os.File, err error) {
	handles := cmd.SysProcAttr.AdditionalInheritedHandles
	asked, errAsked := duplicate(handles[0])
	answered, errAnswered := duplicate(handles[1])
	handles[0], handles[1] = syscall.Handle(in.Fd()), syscall.Handle(out.Fd())
	cmd.Args[1] = fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in.Fd(), out.Fd())
	return asked, answered, errors.Join(errAsked, errAnswered)
}

func duplicate(h syscall.Handle) (*os.File, error) {
	self, err := syscall.GetCurrentProcess()
	if err == nil {
		err = syscall.DuplicateHandle(self, h, self, &h, 0, false, syscall.DUPLICATE_SAME_ACCESS)
	}
	return os.NewFile(uintptr(h), "pipe"), err
}
