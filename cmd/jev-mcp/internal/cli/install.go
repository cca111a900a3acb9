package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/setup/install"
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
			"Where the file is not plain JSON it changes nothing, and prints what to add.\n\nHOST is one of " + hosts + ".",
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
	file := flags.file
	if flags.project {
		if file, err = host.ProjectFile(); err != nil {
			return err
		}
	} else if file == "" {
		file = host.UserFile(install.Machine{Home: input.HomeDir(), ConfigDir: input.ConfigDir(), Getenv: a.getenv})
	}

	advice := fmt.Sprintf("Add this to %s:", file)
	if !flags.print {
		outcome, err := host.Register(file, server)
		if err == nil {
			a.printInstalled(host, file, outcome)
			return nil
		}
		if !errors.Is(err, install.ErrNotEditable) {
			return fmt.Errorf("%w; --print shows the entry to add by hand", err)
		}
		advice = fmt.Sprintf("%s was not changed, since %v.\nAdd this to it:", file, err)
	}
	snippet, err := host.Snippet(server)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, advice)
	fmt.Fprint(a.stdout, snippet)
	return nil
}

func (a *process) printInstalled(host install.Host, file string, outcome install.Outcome) {
	if !outcome.Changed {
		fmt.Fprintf(a.stdout, "%s already has this entry in %s\n", host, file)
		return
	}
	fmt.Fprintf(a.stdout, "Registered \"jev\" with %s in %s\n", host, file)
	if outcome.Backup != "" {
		fmt.Fprintf(a.stdout, "The earlier file is saved as %s\n", outcome.Backup)
	}
	fmt.Fprintf(a.stdout, "Restart %s to load it. `jev-mcp doctor` checks the set-up.\n", host)
}

// thisServer names this program by absolute paths, since a host has its own PATH and working folder.
func (a *process) thisServer() (s install.Server, err error) {
	if s.Command, err = os.Executable(); err != nil {
		return s, err
	}
	if a.configPath != "" {
		settings, err := a.settings()
		if err != nil {
			return s, err
		}
		path, err := filepath.Abs(settings.Path)
		if err != nil {
			return s, err
		}
		s.Args = []string{"--config", path}
	}
	if strings.Contains(s.Command, string(filepath.Separator)+"go-build") {
		a.warn("this program was built by `go run` and will not stay at " + s.Command + "; use `go install ./cmd/jev-mcp`")
	}
	return s, nil
}
