package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Machine says where the user's files are.
type Machine struct {
	Home      string
	ConfigDir string // as os.UserConfigDir
	Getenv    func(string) string
}

// UserFile returns the file that holds the user's servers.
func (h Host) UserFile(m Machine) string { return h.userFile(m) }

// ProjectFile returns the file that holds the servers of the project in the working folder.
func (h Host) ProjectFile() (string, error) {
	if h.projectFile == nil {
		return "", fmt.Errorf("--project is not available for %s", h)
	}
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return h.projectFile(folder), nil
}

// in returns file in the folder that the variable names, or else in folder under the user's home.
func in(variable, folder, file string) func(Machine) string {
	return func(m Machine) string {
		if variable != "" && m.Getenv(variable) != "" {
			return filepath.Join(m.Getenv(variable), file)
		}
		return filepath.Join(m.Home, folder, file)
	}
}

func inConfig(file string) func(Machine) string {
	return func(m Machine) string { return filepath.Join(m.ConfigDir, file) }
}

func under(file string) func(string) string {
	return func(folder string) string { return filepath.Join(folder, file) }
}

// geminiFile takes GEMINI_CLI_HOME as Gemini CLI does: for the home folder, not for .gemini.
func geminiFile(m Machine) string {
	return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini", "settings.json")
}

// claudeDesktopFile allows for Windows' MSIX package, where a file in the package's folder hides
// the usual one. A new file there would hide the servers of a usual file that exists.
func claudeDesktopFile(m Machine) string {
	const file = "Claude/claude_desktop_config.json"
	var files []string
	local := m.Getenv("LOCALAPPDATA")
	if local != "" {
		packages, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*") // The pattern is valid.
		for _, folder := range packages {
			files = append(files, filepath.Join(local, folder, "LocalCache", "Roaming", file))
		}
	}
	files = append(files, filepath.Join(m.ConfigDir, file))
	return cmp.Or(first(files, exists), files[0])
}

func opencodeFile(m Machine) string {
	// opencode uses XDG's folders on every system.
	folder := filepath.Join(cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config")), "opencode")
	var files []string
	if m.Getenv("OPENCODE_CONFIG_DIR") != "" {
		files = opencodeFilesIn(m.Getenv("OPENCODE_CONFIG_DIR"))
	}
	if m.Getenv("OPENCODE_CONFIG") != "" {
		files = append(files, m.Getenv("OPENCODE_CONFIG"))
	}
	files = append(files, opencodeFilesIn(folder)...)
	files = append(files, filepath.Join(folder, "config.json"))
	return chooseForOpencode(files, folder)
}

func opencodeProjectFile(folder string) string {
	files := slices.Concat(opencodeFilesIn(filepath.Join(folder, ".opencode")), opencodeFilesIn(folder))
	return chooseForOpencode(files, folder)
}

func opencodeFilesIn(folder string) []string {
	return []string{filepath.Join(folder, "opencode.jsonc"), filepath.Join(folder, "opencode.json")}
}

// chooseForOpencode picks among files that opencode merges, of which the first wins. With none, it names one in folder.
func chooseForOpencode(files []string, folder string) string {
	hasEntry := func(path string) bool {
		_, text, err := readFile(path)
		if err != nil {
			return false
		}
		values, err := jsonSyntax{}.decode(text)
		return err == nil && lookup(values, "mcp", entryName) != nil
	}
	return cmp.Or(first(files, hasEntry), first(files, exists), filepath.Join(folder, "opencode.json"))
}

func first(files []string, fits func(string) bool) string {
	i := slices.IndexFunc(files, fits)
	if i < 0 {
		return ""
	}
	return files[i]
}

// exists is true of a link to a missing file too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
