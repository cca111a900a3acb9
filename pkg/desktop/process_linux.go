package desktop

import (
	"syscall"

	"github.com/jev-mcp/jev-mcp/internal/proctree"
)

// endWithUs makes a process end with this one, however that ends.
func endWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }

func groupMembers(group int) []int { return proctree.GroupMembers(group) }

func askToEnd(group int) {
	_ = syscall.Kill(-group, syscall.SIGTERM) // It may have ended already.
}
