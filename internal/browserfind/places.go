package browserfind

import (
	"cmp"
	"path/filepath"
)

// brand is one kind of browser: its command names, and where it is installed.
// MCP hosts pass on few variables, so no place depends on PATH.
type brand struct {
	shell  bool
	names  []string
	places []string
}

var shellNames = []string{"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell"}

// brands lists the browsers in order of preference. A headless shell starts in
// less than half the time of a full browser, and takes half the memory.
func (s system) brands() []brand {
	switch s.goos {
	case "darwin":
		return s.macBrands()
	case "windows":
		return s.windowsBrands()
	}
	return []brand{
		{shell: true, names: shellNames, places: []string{
			"/usr/bin/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell",
			"/usr/local/bin/chrome-headless-shell", "/headless-shell/headless-shell",
		}},
		{names: []string{"chromium", "chromium-browser"}, places: []string{
			"/usr/bin/chromium", "/usr/bin/chromium-browser", "/usr/local/bin/chromium", "/run/current-system/sw/bin/chromium",
		}},
		{names: []string{"google-chrome-stable", "google-chrome", "chrome"}, places: []string{
			"/opt/google/chrome/chrome", "/usr/bin/google-chrome",
		}},
		{names: []string{"microsoft-edge-stable", "microsoft-edge"}, places: []string{"/opt/microsoft/msedge/msedge"}},
		{places: []string{"/snap/bin/chromium"}},
	}
}

func (s system) macBrands() []brand {
	app := func(name string) brand {
		inside := filepath.Join("Applications", name+".app", "Contents", "MacOS", name)
		return brand{places: []string{filepath.Join("/", inside), filepath.Join(s.home, inside)}}
	}
	return []brand{
		{shell: true, names: shellNames, places: []string{"/opt/homebrew/bin/chrome-headless-shell", "/usr/local/bin/chrome-headless-shell"}},
		app("Chromium"), app("Google Chrome"), app("Microsoft Edge"),
	}
}

func (s system) windowsBrands() []brand {
	drive := cmp.Or(s.getenv("SystemDrive"), "C:") + string(filepath.Separator)
	roots := []string{
		cmp.Or(s.getenv("ProgramFiles"), drive+"Program Files"),
		cmp.Or(s.getenv("ProgramFiles(x86)"), drive+"Program Files (x86)"),
		cmp.Or(s.getenv("LOCALAPPDATA"), filepath.Join(s.home, "AppData", "Local")),
	}
	app := func(folder, file string) (b brand) {
		for _, root := range roots {
			b.places = append(b.places, filepath.Join(root, folder, "Application", file))
		}
		return b
	}
	return []brand{
		{shell: true, names: []string{"chrome-headless-shell.exe"}},
		app("Chromium", "chrome.exe"), app("Google/Chrome", "chrome.exe"), app("Microsoft/Edge", "msedge.exe"),
	}
}
