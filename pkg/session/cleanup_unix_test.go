//go:build unix

package session_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func keepFromChildren(descriptors ...uintptr) {
	for _, fd := range descriptors {
		syscall.CloseOnExec(int(fd))
	}
}

// pin keeps the test's goroutine from deleting a file.
func pin(t *testing.T, path string) (letGo func()) {
	t.Helper()
	obeyPermissions(t)
	noError(t, os.Chmod(filepath.Dir(path), 0o500))
	return func() { noError(t, os.Chmod(filepath.Dir(path), 0o700)) }
}
