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
func swapPipes(cmd *exec.Cmd, in, out *os.File) (asked patientReader, answered *os.File, err error) {
	handles := cmd.SysProcAttr.AdditionalInheritedHandles
	commands, errAsked := duplicate(handles[0])
	answered, errAnswered := duplicate(handles[1])
	handles[0], handles[1] = syscall.Handle(in.Fd()), syscall.Handle(out.Fd())
	cmd.Args[1] = fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in.Fd(), out.Fd())
	return patientReader{commands}, answered, errors.Join(errAsked, errAnswered)
}

func duplicate(h syscall.Handle) (*os.File, error) {
	self, err := syscall.GetCurrentProcess()
	if err == nil {
		err = syscall.DuplicateHandle(self, h, self, &h, 0, false, syscall.DUPLICATE_SAME_ACCESS)
	}
	return os.NewFile(uintptr(h), "pipe"), err
}

// patientReader reads on when its read is aborted. chromedp closes its handle to the pipe
// once the browser has started, and with that Go cancels the reads of our copy too.
type patientReader struct{ *os.File }

func (r patientReader) Read(p []byte) (int, error) {
	n, err := r.File.Read(p)
	if errors.Is(err, syscall.ERROR_OPERATION_ABORTED) {
		return r.File.Read(p)
	}
	return n, err
}
