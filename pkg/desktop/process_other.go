//go:build !linux

package desktop

import "syscall"

// Here the only process that we start is cua-driver, which ends when its input does.

func endWithUs() *syscall.SysProcAttr { return nil }

func groupMembers(int) []int { return nil }

func askToEnd(int) {}
