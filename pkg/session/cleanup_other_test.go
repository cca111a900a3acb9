//go:build unix && !linux

package session_test

import "testing"

// obeyPermissions has nothing to do, as only on Linux are the tests run as root.
func obeyPermissions(*testing.T) {}
