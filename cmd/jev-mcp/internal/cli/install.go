package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/setup/install"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/input"
)

func init() { register(newInstallCommand) }

type installFlags struct {
	file           string
	project, print bool
}

func newInstallCommand(a *process) *cobra.Command {
	var flags installFlags
	hosts := strings.Join(install.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Register the server with an MCP host",
		Long: "Install adds the entry \"jev\" to a host's configuration, after backing the file up.\n" +
			"The rest of the file stays as it is. Where the file has an error, install\n" +
			"names the line, changes nothing, and prints what to add.\n\nHOST is one of " + hosts + ".",
		ValidArgs: install.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("install takes one host: %s", hosts)
			}
			host, err := install.Lookup(args[0])
			if err != nil {
				return err
			}
			return a.install(host, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.print, "print", false, "print the entry and change nothing")
	cmd.Flags().BoolVar(&flags.project, "project", false, "use the project's file in the working folder, not the user's")
	cmd.Flags().StringVar(&flags.file, "file", "", "edit this `file` instead")
	cmd.MarkFlagsMutuallyExclusive("project", "file")
	return cmd
}

func (a *process) install(host install.Host, flags installFlags) error {
	server, err := a.thisServer()
	if err != nil {
		return err
	}
	file, err := a.hostFile(host, flags)
	if err != nil {
		return err
	}

	advice := fmt.Sprintf("Add this to %s:", file)
	if !flags.print {
		result, err := host.Register(file, server)
		if err == nil {
			a.printInstalled(host, file, result)
			a.printNotes(a.stdout, result, host.Trust(flags.project))
			return nil
		}
		fault, isFault := errors.AsType[*install.NotEditableError](err)
		if !isFault {
			return fmt.Errorf("%w; --print shows the entry to add by hand", err)
		}
		advice = fmt.Sprintf("%s was not changed: %v.\nMend it and install again, or add this to it:", file, fault)
	}
	snippet, err := host.Snippet(server)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, advice)
	fmt.Fprint(a.stdout, snippet.Text)
	a.printNotes(a.stderr, snippet, host.Trust(flags.project))
	return nil
}

func (a *process) hostFile(host install.Host, flags installFlags) (string, error) {
	switch {
	case flags.project:
		return host.ProjectFile()
	case flags.file != "":
		return flags.file, nil
	}
	return host.UserFile(install.Machine{Home: input.HomeDir(), ConfigDir: input.ConfigDir(), Getenv: a.getenv}), nil
}

func (a *process) printInstalled(host install.Host, file string, result install.Result) {
	if !result.Changed {
		fmt.Fprintf(a.stdout, "%s already has this entry in %s\n", host, file)
		return
	}
	fmt.Fprintf(a.stdout, "Registered \"jev\" with %s in %s\n", host, file)
	if result.Backup != "" {
		fmt.Fprintf(a.stdout, "The earlier file is saved as %s\n", result.Backup)
		fmt.Fprintln(a.stdout, "That copy holds any keys that the file did, so keep it out of version control.")
	}
	fmt.Fprintf(a.stdout, "Restart %s to load it. `jev-mcp doctor` checks the set-up.\n", host)
}

func (a *process) printNotes(w io.Writer, result install.Result, trust string) {
	for _, note := range result.Notes {
		fmt.Fprintln(w, note)
	}
	if trust != "" {
		fmt.Fprintln(w, trust)
	}
	a.warn(result.Warnings...)
}

// ambientVariables lead the browser to the user's proxy, display and trusted roots.
var ambientVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XAUTHORITY",
	"XDG_DATA_HOME",
}

// thisServer names this program and its files by absolute paths, since a host has its own
// environment and working folder.
func (a *process) thisServer() (install.Server, error) {
	command, err := os.Executable()
	if err != nil {
		return install.Server{}, err
	}
	if strings.Contains(command, string(filepath.Separator)+"go-build") {
		a.warn("this program was built by `go run` and will not stay at " + command + "; use `go install ./cmd/jev-mcp`")
	}
	s := install.Server{Command: command, Insist: a.configPath != "", Env: map[string]string{}}

	settings, err := a.settings()
	if err != nil && s.Insist {
		return s, err
	}
	if err != nil {
		a.warn(err.Error())
	}
	for _, name := range settings.ServerVariables() {
		if strings.TrimSpace(a.getenv(name)) != "" {
			s.Shell = append(s.Shell, name)
		}
	}
	s.Ambient = slices.DeleteFunc(slices.Clone(ambientVariables), func(name string) bool { return a.getenv(name) == "" })
	// These folders hold the saved logins, the downloaded browser, and a settings file that is written later.
	for name, folder := range map[string]string{"XDG_CONFIG_HOME": input.ConfigDir(), "XDG_CACHE_HOME": input.CacheDir()} {
		if a.getenv(name) == folder {
			s.Env[name] = folder
		}
	}

	inUse, _ := config.Locate(a.configPath, a.getenv)
	named, _ := config.NamedPath(a.getenv)
	switch {
	case inUse != "":
		s.Settings, err = filepath.Abs(inUse)
		return s, err
	case named != "":
		// Unlike --config, the variable may name a file that is not written yet.
		s.Env["JEV_MCP_CONFIG"], err = filepath.Abs(named)
		return s, err
	}
	return s, nil
}
