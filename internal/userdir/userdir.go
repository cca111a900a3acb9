// Package userdir names the user's folders, also for a process that an MCP
// host started with an almost empty environment.
package userdir

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// Home returns the user's home folder, or the temporary folder for a user who has none.
func Home() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	if u, err := user.Current(); err == nil && u.HomeDir != "" {
		return u.HomeDir
	}
	return os.TempDir()
}

// Cache returns the user's cache folder.
func Cache() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return dir
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(Home(), "Library", "Caches")
	case "windows":
		return filepath.Join(Home(), "AppData", "Local")
	}
	return filepath.Join(Home(), ".cache")
}
