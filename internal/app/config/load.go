package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
)

// Load reads the settings afresh. flagPath is the --config flag, or empty. An
// error names the file or variable, the key and the cause; the settings that
// come with it are the defaults.
func Load(flagPath string, getenv func(string) string) (s Settings, warnings []string, err error) {
	s = Defaults()
	if s.Path, warnings = Locate(flagPath, getenv); s.Path != "" {
		unknown, err := s.readFile()
		if err != nil {
			return Defaults(), warnings, fmt.Errorf("settings: %w", err)
		}
		for _, key := range unknown {
			warnings = append(warnings, fmt.Sprintf("%s: unknown key %q is ignored", s.Path, key))
		}
	}
	if err := s.readEnvironment(getenv); err != nil {
		return Defaults(), warnings, fmt.Errorf("settings: %w", err)
	}
	unset, err := s.Browser.readCredentials(getenv)
	if err != nil {
		return Defaults(), warnings, fmt.Errorf("settings: %s: %w", s.Path, err)
	}
	s.normalize()
	return s, append(warnings, unset...), nil
}

// DefaultPath returns where the settings file belongs.
func DefaultPath() string { return filepath.Join(input.ConfigDir(), "jev-mcp", "config.json") }

func defaultOutputDir() string { return filepath.Join(input.CacheDir(), "jev-mcp") }

// NamedPath returns the settings file that the environment names, if any, and the variable that names it.
func NamedPath(getenv func(string) string) (path, variable string) {
	for _, name := range []string{"JEV_MCP_CONFIG", "PI_JEV_BROWSER_CONFIG"} {
		path = expandHome(strings.TrimSpace(getenv(name)))
		if path != "" {
			return path, name
		}
	}
	return "", ""
}

// Locate returns the file that Load reads, if any.
func Locate(flagPath string, getenv func(string) string) (path string, warnings []string) {
	if flagPath != "" {
		return expandHome(flagPath), nil
	}
	path, variable := NamedPath(getenv)
	if path != "" && missing(path) {
		return "", []string{fmt.Sprintf("%s names %s, which does not exist; the defaults apply", variable, path)}
	}
	if path != "" {
		return path, nil
	}
	for _, path := range []string{DefaultPath(), filepath.Join(input.HomeDir(), ".pi", "agent", "pi-jev-browser.config.json")} {
		if !missing(path) {
			return path, nil
		}
	}
	return "", nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Settings) readFile() (unknown []string, err error) {
	value, err := input.ReadFile(s.Path)
	if err != nil {
		return nil, err
	}
	if value == nil {
		return nil, fmt.Errorf("%s: must be an object, not null", s.Path)
	}
	unknown, err = input.DecodeExact(value, s)
	if err == nil {
		err = cmp.Or(checkUnknown(unknown), s.checkOrigins())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	return unknown, nil
}

// guards lists the settings that restrict what the browser may do, each with the
// words by which a key that was meant for it is known.
var guards = [][]string{
	{"resourceOrigins", "resourceOrigins"},
	{"browser.insecureOrigins", "insecureOrigins"},
	{"devOrigins", "devOrigins", "devHosts", "developmentOrigins"},
	{"allowedOrigins", "allowedOrigins", "origins", "allowedHosts", "allowedDomains", "allowedUrls", "allowedSites", "allowlist", "whitelist"},
	{"secrets", "secrets"},
	{"review", "review"},
	{"scripts", "scripts", "allowScripts"},
	{"browser.proxy", "proxy"},
	{"browser.download.sha256", "sha256"},
}

// checkUnknown refuses a key that was probably meant for a guard, since ignoring
// it would leave the guard off.
func checkUnknown(keys []string) error {
	for _, key := range keys {
		name := key[strings.LastIndex(key, ".")+1:]
		for _, guard := range guards {
			if slices.ContainsFunc(guard[1:], func(word string) bool { return input.Resembles(name, word) }) {
				return fmt.Errorf("the key %q is unknown, but resembles the guard %q; if that was meant, write it so and only once, and otherwise remove the key or begin it with _", key, guard[0])
			}
		}
	}
	return nil
}

func (s *Settings) checkOrigins() error {
	lists := map[string][]string{
		"allowedOrigins":          s.AllowedOrigins,
		"resourceOrigins":         s.ResourceOrigins,
		"devOrigins":              s.DevOrigins,
		"browser.insecureOrigins": s.Browser.InsecureOrigins,
	}
	for name, secret := range s.Secrets {
		lists["secrets["+name+"].origins"] = secret.Origins
	}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if _, err := origin.Parse(lists[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// normalize clamps numbers, and gives blank texts their defaults.
func (s *Settings) normalize() {
	s.Viewport.Width = min(max(s.Viewport.Width, 640), 2560)
	s.Viewport.Height = min(max(s.Viewport.Height, 480), 1600)
	s.Stream.IntervalMS = min(max(s.Stream.IntervalMS, 250), 10_000)
	s.CallBudgetMS = min(max(s.CallBudgetMS, 100), 3_600_000)
	for _, tokens := range []*int{&s.OpenAI.MaxTokens, &s.SamplingMaxTokens} {
		*tokens = min(max(*tokens, 0), 1_000_000)
	}
	for _, ms := range []*int{&s.OpenAI.TimeoutMS, &s.TypeSafe.TimeoutMS} {
		*ms = min(max(*ms, 0), 3_600_000)
	}
	if s.TypeSafe.MaxOptions != 0 {
		s.TypeSafe.MaxOptions = min(max(s.TypeSafe.MaxOptions, 8), 255)
	}
	if s.TypeSafe.Price != nil {
		s.TypeSafe.Price = new(max(*s.TypeSafe.Price, 0))
	}

	for _, text := range []*string{&s.TypeSafe.APIKey, &s.TypeSafe.Model, &s.OpenAI.APIKey, &s.OpenAI.Model, &s.OutputDir} {
		*text = strings.TrimSpace(*text)
	}
	defaults := Defaults()
	s.Policy, s.TextModel = cmp.Or(strings.ToLower(s.Policy), defaults.Policy), strings.ToLower(s.TextModel)
	s.Results = cmp.Or(strings.ToLower(s.Results), defaults.Results)
	s.TypeSafe.Model = cmp.Or(s.TypeSafe.Model, defaults.TypeSafe.Model)
	s.OutputDir = cmp.Or(s.OutputDir, defaults.OutputDir)
	for _, path := range []*string{&s.OutputDir, &s.Browser.Path, &s.Browser.StorageState} {
		*path = expandHome(*path)
	}
	// Results name files in it to callers that have another working folder.
	if abs, err := filepath.Abs(s.OutputDir); err == nil {
		s.OutputDir = abs
	}
}

func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	return filepath.Join(input.HomeDir(), rest)
}
