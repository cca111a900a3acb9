package desktop

import (
	"errors"
	"syscall"
)

// ownGroup makes a process lead a group, and end with this one however that ends.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// exists reports whether there is such a process or, for a negative id, group.
func exists(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func groupOf(pid int) int {
	group, _ := syscall.Getpgid(pid) // -1 if it is gone.
	return group
}

func signalGroup(group int, signal syscall.Signal) {
	_ = syscall.Kill(-group, signal) // It may have ended already.
}
