package input

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// HomeDir returns the user's home folder, or the temporary folder for a user who has none.
func HomeDir() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	if u, err := user.Current(); err == nil && u.HomeDir != "" {
		return u.HomeDir
	}
	return os.TempDir()
}

// CacheDir returns the user's cache folder.
func CacheDir() string { return standard(os.UserCacheDir, "Library/Caches", "AppData/Local", ".cache") }

// ConfigDir returns the user's configuration folder.
func ConfigDir() string {
	return standard(os.UserConfigDir, "Library/Application Support", "AppData/Roaming", ".config")
}

// standard asks the environment, and failing that takes the system's usual place under HomeDir.
func standard(ask func() (string, error), darwin, windows, other string) string {
	if dir, err := ask(); err == nil {
		return dir
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(HomeDir(), darwin)
	case "windows":
		return filepath.Join(HomeDir(), windows)
	}
	return filepath.Join(HomeDir(), other)
}
