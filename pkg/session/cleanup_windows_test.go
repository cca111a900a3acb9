package session_test

import (
	"os"
	"testing"
)

// keepFromChildren has nothing to do, as Go gives a child only the handles that it names.
func keepFromChildren(...uintptr) {}

// pin keeps a file from being deleted, as a virus scanner does.
func pin(t *testing.T, path string) (letGo func()) {
	t.Helper()
	file, err := os.Open(path)
	noError(t, err)
	return func() { noError(t, file.Close()) }
}
