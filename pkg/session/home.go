package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/sjson"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/machine"
)

// homeName is the browser's HOME, inside its profile. The profile itself may be a folder that has the user's own files.
const homeName = "jev-mcp-home"

// newPreferences turn off Safe Browsing. A profile that has preferences
// may be one that its user browses with, so it keeps that protection.
const newPreferences = `{"safebrowsing": {"enabled": false}}`

// quietPreferences turn off, in every profile, the requests that no flag does: for a dictionary,
// leaked passwords and suggestions, and the probes that follow a failed look-up or a bad certificate.
var quietPreferences = map[string]any{
	"browser.enable_spellchecking":            false,
	"spellcheck.dictionaries":                 []string{},
	"spellcheck.dictionary":                   "",
	"profile.password_manager_leak_detection": false,
	"search.suggest_enabled":                  false,
	"alternate_error_pages.enabled":           false,
}

// furnish puts into a profile what the browser reads as it starts.
func furnish(dir string) error {
	err := os.MkdirAll(filepath.Join(dir, homeName), 0o700)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "Default", "Preferences")
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content, err = []byte(newPreferences), nil
	}
	// The browser puts a broken file aside.
	if err != nil || !json.Valid(content) {
		return err
	}
	for key, value := range quietPreferences {
		content, err = sjson.SetBytes(content, key, value)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return input.WriteFile(path, content)
}

// inherit gives the browser of a profile the user's time zone and trusted roots.
// It returns the variables for that, and a note on what could not be passed on.
func inherit(dir string) (env, notes []string) {
	tz, isSet := os.LookupEnv("TZ")
	if isSet && runtime.GOOS != "windows" {
		zone, err := machine.ZoneName(tz)
		if err != nil {
			notes = append(notes, err.Error())
		}
		if zone != "" {
			env = append(env, "TZ="+zone)
		}
	}
	// Elsewhere the browser asks the system.
	if runtime.GOOS == "linux" {
		err := machine.CopyTrust(filepath.Join(dir, homeName))
		if err != nil {
			notes = append(notes, fmt.Sprintf("your own certificate authorities are not trusted: %v", err))
		}
	}
	return env, notes
}

// environment returns what else the browser of a profile gets. It holds none of our keys.
func environment(dir string, headful bool) []string {
	// Without a character set, the browser on Linux can open no file whose name is past ASCII.
	env := []string{"HOME=" + filepath.Join(dir, homeName), "LC_CTYPE=C.UTF-8"}
	// Chrome makes a socket under TMPDIR, and a socket's path is short.
	if len(dir) < 56 {
		env = append(env, "TMPDIR="+dir)
	}
	var passed []string
	switch {
	case runtime.GOOS == "windows":
		env = append(env, "TEMP="+dir, "TMP="+dir)
		passed = []string{"LOCALAPPDATA", "USERPROFILE", "SystemDrive", "ProgramData"}
	case headful:
		passed = []string{"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}
		env = append(env, "XAUTHORITY="+cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority")))
	}
	for _, name := range passed {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
