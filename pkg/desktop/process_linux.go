package desktop

import (
	"os"
	"strconv"
	"syscall"
)

// endWithUs makes a process end with this one, however that ends.
func endWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }

func groupMembers(group int) []int {
	var members []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		its, _ := syscall.Getpgid(pid) // -1 if it is gone.
		if its == group {
			members = append(members, pid)
		}
	}
	return members
}

func askToEnd(group int) {
	_ = syscall.Kill(-group, syscall.SIGTERM) // It may have ended already.
}
