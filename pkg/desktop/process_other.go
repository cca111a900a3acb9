//go:build !linux

package desktop

import "syscall"

// Open refuses other systems before it needs any of these.

func ownGroup() *syscall.SysProcAttr { return nil }

func exists(int) bool { return false }

func groupOf(int) int { return -1 }

func signalGroup(int, syscall.Signal) {}
