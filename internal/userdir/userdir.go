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
func Cache() string { return standard(os.UserCacheDir, "Library/Caches", "AppData/Local", ".cache") }

// Config returns the user's configuration folder.
func Config() string {
	return standard(os.UserConfigDir, "Library/Application Support", "AppData/Roaming", ".config")
}

// standard asks the environment, and failing that takes the system's usual place under Home.
func standard(ask func() (string, error), darwin, windows, other string) string {
	if dir, err := ask(); err == nil {
		return dir
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(Home(), darwin)
	case "windows":
		return filepath.Join(Home(), windows)
	}
	return filepath.Join(Home(), other)
}
