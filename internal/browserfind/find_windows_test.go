package browserfind

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWindowsPaths(t *testing.T) {
	root := filepath.Join(t.TempDir(), "Zoë & Co")
	env := map[string]string{
		"ProgramFiles":      root + `\Program Files`,
		"ProgramFiles(x86)": root + `\Program Files (x86)`,
		"PATH":              `.;"` + root + `\my;tools"`,
	}
	s := system{goos: "windows", home: root + `\Users\u`, getenv: func(name string) string { return env[name] }}
	_, err := s.find("", false)
	if !errors.Is(err, ErrNotFound) {
		t.Errorf("with nothing installed: %v", err)
	}
	// Each is preferred to those before it.
	for _, program := range []string{
		`\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
		`\Users\u\AppData\Local\Google\Chrome\Application\chrome.exe`,
		`\Program Files\Google\Chrome\Application\chrome.exe`,
		`\my;tools\chrome-headless-shell.exe`,
	} {
		want := root + program
		err := errors.Join(os.MkdirAll(filepath.Dir(want), 0o700), os.WriteFile(want, nil, 0o600))
		if err != nil {
			t.Fatal(err)
		}
		for _, explicit := range []string{"", filepath.ToSlash(want), strings.TrimSuffix(want, ".exe")} {
			got, err := s.find(explicit, false)
			if got != want {
				t.Errorf("asked for %q: got %q, %v; want %s", explicit, got, err, want)
			}
		}
	}
}
