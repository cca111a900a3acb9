// Package machine finds what a browser with none of our environment must
// still know of its user's machine: the time zone, and whom they trust.
package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// certificates is the file of an NSS database that has certificates and their trust. Private keys are in another.
const certificates = "cert9.db"

// CopyTrust has a browser on Linux whose HOME is home trust what the user's own Chromium does.
// It replaces any database in home.
func CopyTrust(home string) error {
	// Every version of Chromium looks here first.
	ours := filepath.Join(home, ".pki", "nssdb")
	err := os.RemoveAll(ours)
	// For a user with no home, the database would be in a folder that anyone can write.
	if err != nil || input.HomeDir() == os.TempDir() {
		return err
	}
	content, err := os.ReadFile(filepath.Join(usersDatabase(), certificates))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return input.WriteFile(filepath.Join(ours, certificates), content)
}

// TrustCommand returns what a user runs for the browser to trust mkcert.
// On Linux, `mkcert -install` does that only if the database exists, and is in the older place.
func TrustCommand() string {
	if runtime.GOOS != "linux" {
		return "mkcert -install"
	}
	return fmt.Sprintf(`d=%s; mkdir -p "$d"; certutil -d "$d" -A -t C,, -n mkcert -i "$(mkcert -CAROOT)/rootCA.pem"`, shellquote.Join(usersDatabase()))
}

// usersDatabase returns the folder that Chromium picks: the older one, if that exists.
func usersDatabase() string {
	older := filepath.Join(input.HomeDir(), ".pki", "nssdb")
	_, err := os.Stat(older)
	if !errors.Is(err, fs.ErrNotExist) {
		return older
	}
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(input.HomeDir(), ".local", "share"))
	return filepath.Join(data, "pki", "nssdb")
}
