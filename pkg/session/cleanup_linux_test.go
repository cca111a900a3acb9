package session_test

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// obeyPermissions takes from the test's thread the power of root to ignore them. The thread ends with the test.
func obeyPermissions(t *testing.T) {
	t.Helper()
	runtime.LockOSThread()
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var powers [2]unix.CapUserData
	noError(t, unix.Capget(&header, &powers[0]))
	powers[0].Effective &^= 1 << unix.CAP_DAC_OVERRIDE
	noError(t, unix.Capset(&header, &powers[0]))
}
