package install

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	entryName            = "jev"
	configFlag           = "--config"
	resultsVariable      = "JEV_MCP_RESULTS"
	imagesVariable       = "JEV_MCP_IMAGE_INPUT"
	configVariable       = "JEV_MCP_CONFIG"
	configFolderVariable = "XDG_CONFIG_HOME"
)

// Server is the command that a host starts.
type Server struct {
	Command string
	// Settings is the settings file in use, if any. An entry that names its own keeps that, unless Insist is set.
	Settings string
	Insist   bool
	// Env is added to the entry's variables.
	Env map[string]string
	// Shell names the variables that the server reads and that the user's shell sets.
	Shell []string
	// Ambient names the shell's variables for its proxy, display and trusted roots, which a host is asked to pass on if it needs asking.
	Ambient []string
}

// entry is a host's decoded entry for a server.
type entry struct {
	fields  map[string]any
	command string
	args    []string
	env     map[string]any
}

func (h Host) entryIn(values map[string]any) entry {
	var e entry
	e.fields, _ = lookup(values, h.key, entryName).(map[string]any)
	e.env, _ = e.fields[h.env].(map[string]any)
	words := wordsOf(e.fields["command"])
	if len(words) > 0 {
		e.command, e.args = words[0], words[1:]
	}
	if !h.commandList {
		e.args = append(e.args, wordsOf(e.fields["args"])...)
	}
	return e
}

// wordsOf returns a list's strings, or a string as the only one.
func wordsOf(value any) []string {
	var words []string
	switch value := value.(type) {
	case string:
		words = append(words, value)
	case []any:
		for _, item := range value {
			word, isString := item.(string)
			if isString {
				words = append(words, word)
			}
		}
	}
	return words
}

// ownArgs returns the arguments that the entry gives this program, which may since have been
// moved or renamed, or may be started by a launcher. isOurs is false for another server's entry.
func (e entry) ownArgs(command string) (args []string, isOurs bool) {
	if namesUs(e.command) || baseName(e.command) == baseName(command) {
		return e.args, true
	}
	launched := slices.IndexFunc(e.args, namesUs)
	hasOurVariable := e.env[resultsVariable] != nil || e.env[imagesVariable] != nil
	switch {
	case e.command == "":
		// With no address either, it holds options for an entry in another of the host's files.
		return nil, !e.hasAddress()
	case hasOurVariable && (len(e.args) == 0 || isOurArg(e.args[0])):
		return e.args, true
	case launched >= 0:
		args = e.args[launched+1:]
		for len(args) > 0 && !isOurArg(args[0]) {
			args = args[1:]
		}
		return args, true
	}
	return nil, false
}

func (e entry) hasAddress() bool { return e.fields["url"] != nil || e.fields["httpUrl"] != nil }

// startsOther reports whether the entry has an address, or a command of another name.
func (e entry) startsOther(command string) bool {
	return e.hasAddress() || e.command != "" && baseName(e.command) != baseName(command)
}

func namesUs(word string) bool { return strings.Contains(word, "jev-mcp") }

func isOurArg(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{"serve", configFlag, "--results"}, name)
}

// baseName reads a path of any system.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// settings returns the settings file that the entry names, if any.
func (e entry) settings() string {
	own, _ := e.env[configVariable].(string)
	priorArts, _ := e.env["PI_JEV_BROWSER_CONFIG"].(string)
	return cmp.Or(e.settingsFlag(), own, priorArts, e.folderSettings())
}

func (e entry) configFolder() string {
	folder, _ := e.env[configFolderVariable].(string)
	return folder
}

// folderSettings returns the settings file in the entry's own config folder, if one is there.
func (e entry) folderSettings() string {
	file := filepath.Join(e.configFolder(), "jev-mcp", "config.json")
	if e.configFolder() == "" || !exists(file) {
		return ""
	}
	return file
}

func (e entry) settingsFlag() string {
	i, prefix := settingsArg(e.args)
	if i < 0 {
		return ""
	}
	return strings.TrimPrefix(e.args[i], prefix)
}

// settingsArg finds the argument that holds the settings file, or -1, and what stands before the file in it.
func settingsArg(args []string) (index int, prefix string) {
	for i, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, configFlag+"=") {
			return i, configFlag + "="
		}
		if i > 0 && args[i-1] == configFlag {
			return i, ""
		}
	}
	return -1, ""
}

func withSettings(args []string, file string) []string {
	i, prefix := settingsArg(args)
	if i < 0 {
		return slices.Concat(args, []string{configFlag, file})
	}
	return slices.Concat(args[:i], []string{prefix + file}, args[i+1:])
}

// change sets the value at a path within the entry, or with nil removes it.
type change struct {
	path  []string
	value any
}

// changes returns what makes the old entry start the server. It leaves what the user has chosen.
func (h Host) changes(old entry, s Server) []change {
	var all []change
	args, isOurs := old.ownArgs(s.Command)
	old.args = args
	if !isOurs {
		// Another program's address or arguments would break ours.
		for _, key := range slices.Sorted(maps.Keys(old.fields)) {
			if key != h.env {
				all = append(all, change{path: []string{key}})
			}
		}
		old = entry{env: old.env}
	}
	set := func(key string, value any) {
		// A list is compared item by item as it is set.
		if old.fields[key] != value {
			all = append(all, change{[]string{key}, value})
		}
	}

	hasOwnSettings := old.settings() != "" && old.settings() != s.Settings
	if s.Settings != "" && (s.Insist || !hasOwnSettings) {
		args = withSettings(args, s.Settings)
	}
	if h.kind != "" {
		set("type", h.kind)
	}
	if h.commandList {
		set("command", append([]string{s.Command}, args...))
	} else {
		set("command", s.Command)
		set("args", args)
	}
	for _, o := range h.options {
		if old.fields[o.key] == nil {
			set(o.key, o.value)
		}
	}
	forwarded := wordsOf(old.fields[h.forwards])
	items, _ := old.fields[h.forwards].([]any)
	missing := slices.DeleteFunc(slices.Clone(s.Ambient), func(name string) bool { return slices.Contains(forwarded, name) })
	// A list that holds more than names is the user's to edit.
	if h.forwards != "" && len(missing) > 0 && len(items) == len(forwarded) {
		set(h.forwards, append(forwarded, missing...))
	}

	setVariable := func(name, value string) {
		if value != "" && old.env[name] == nil {
			all = append(all, change{[]string{h.env, name}, value})
		}
	}
	setVariable(resultsVariable, "text")
	setVariable(imagesVariable, h.images)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name != configVariable || !hasOwnSettings {
			setVariable(name, s.Env[name])
		}
	}
	return all
}

// notes says what the user should know about the finished entry.
func (h Host) notes(e entry, s Server) []string {
	var notes []string
	named := e.settings()
	switch {
	case named != "" && s.Settings != "" && named != s.Settings:
		notes = append(notes, fmt.Sprintf("The entry keeps its settings file, %s, though this shell uses %s. To change it, install with --config.", named, s.Settings))
	case named != "":
		notes = append(notes, "The server takes its settings from "+named)
	}
	if e.fields["enabled"] == false || e.fields["disabled"] == true {
		notes = append(notes, "The entry is turned off, and was left so.")
	}
	for _, o := range h.options {
		if o.note != "" && e.fields[o.key] == o.value {
			notes = append(notes, o.note)
		}
	}
	return notes
}

// variableReference is what hosts expand in their files. They share no way to escape it.
var variableReference = regexp.MustCompile(`\$\{?\w+|\{(env|file):`)

// warnings says what the server may not get.
func (h Host) warnings(e entry, s Server) []string {
	var warnings []string
	named, folder := e.settings(), e.configFolder()
	isMissing := filepath.IsAbs(named) && !exists(named)
	switch {
	case isMissing && e.settingsFlag() != "":
		warnings = append(warnings, fmt.Sprintf("the entry's settings file, %s, does not exist, so every call will fail. Install with --config, or take --config out of the entry", named))
	case isMissing && named != s.Env[configVariable]:
		warnings = append(warnings, fmt.Sprintf("the entry's settings file, %s, does not exist, so the server runs with no guards of yours. Install with --config", named))
	case named == "" && folder != "" && folder != s.Env[configFolderVariable]:
		warnings = append(warnings, fmt.Sprintf("the entry's %s, %s, is not this shell's, so the server will not find a settings file that you write later. Take it out of the entry, and install again", configFolderVariable, folder))
	}
	for _, path := range append(slices.Sorted(maps.Values(s.Env)), s.Command, s.Settings) {
		reference := variableReference.FindString(path)
		if reference != "" {
			warnings = append(warnings, fmt.Sprintf("a host may take %q in %s for a variable, and so look in another place. Use a path without it", reference, path))
		}
	}
	forwarded := wordsOf(e.fields[h.forwards])
	lost := slices.DeleteFunc(slices.Clone(s.Shell), func(name string) bool {
		return e.env[name] != nil || slices.Contains(forwarded, name)
	})
	if len(lost) > 0 {
		warnings = append(warnings, fmt.Sprintf("this shell sets %s, but the entry does not. %s %s. Put what the server needs in the settings file or in the entry's %q",
			strings.Join(lost, ", "), h, h.shell, h.env))
	}
	return warnings
}
