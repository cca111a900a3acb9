//go:build unix

package proctree

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// group is the process group that has its leader's id.
type group struct{}

func prepare(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid = true
}

func (group) adopt(*os.Process) error { return nil }

func (group) release() {}

// kill kills the group, and reports whether any of it has yet to go.
func (group) kill(leader *os.Process) bool {
	err := syscall.Kill(-leader.Pid, syscall.SIGKILL)
	if err != nil {
		return false
	}
	// Linux counts the dead until they are reaped, which in a container may be never.
	return runtime.GOOS != "linux" || slices.ContainsFunc(GroupMembers(leader.Pid), isLive)
}

// GroupMembers lists a process group, with those of it that have ended but are not yet reaped.
// It needs Linux's /proc, and elsewhere lists none.
func GroupMembers(id int) []int {
	var members []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		its, _ := syscall.Getpgid(pid) // -1 if it is gone.
		if its == id {
			members = append(members, pid)
		}
	}
	return members
}

// isLive is false once all threads have gone. The first can be a zombie before that.
func isLive(pid int) bool {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	status := string(data)
	dead := strings.Contains(status, "\nState:\tZ") && strings.Contains(status, "\nThreads:\t1\n")
	return err == nil && !dead
}
