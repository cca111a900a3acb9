package flow

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// secrets returns those of the settings, and one for each other {{NAME}} in
// the plan that is not a value. That is read from the variable NAME, and is
// typed only on the flow's hosts.
func (f *Flow) secrets(t run.Task, opts Options) ([]run.Secret, error) {
	secrets := opts.Settings.RunSecrets()
	if n := len(f.tasks); n > 0 {
		// A later task may check for what an earlier one typed.
		secrets = slices.Clone(f.tasks[n-1].opts.Secrets)
	}
	for _, name := range placeholders(t, opts.Settings.Secrets, opts.Getenv) {
		_, isValue := t.Values[name]
		if isValue || slices.ContainsFunc(secrets, func(s run.Secret) bool { return s.Name == name }) {
			continue
		}
		if secret, ok := opts.Settings.Secrets[name]; ok {
			return nil, fmt.Errorf("the plan needs the secret {{%s}}: set the environment variable %s", name, secret.Env)
		}
		if slices.Contains(opts.Settings.Credentials(), name) {
			return nil, fmt.Errorf("the plan asks for {{%s}}, but that variable holds a key or a secret of another name", name)
		}
		value := opts.Getenv(name)
		if value == "" {
			return nil, fmt.Errorf("the plan needs the secret {{%s}}: set the environment variable %[1]s, or add it to secrets in the settings", name)
		}
		hosts, err := origin.Parse(hostPatterns(f.hosts))
		if err != nil {
			return nil, fmt.Errorf("hosts: %w", err)
		}
		// Windows and local files have no origin.
		local := opts.Desktop || slices.Contains(f.hosts, "file")
		secrets = append(secrets, run.Secret{Name: name, Value: value, Allows: func(o string) bool {
			if origin.Of(o) == "" {
				return local
			}
			return hosts.Allows(o)
		}})
	}
	return secrets, nil
}

// Environ returns the environment for an application or cua-driver: ours, without
// the keys and secrets of the settings and without the other variables named.
func Environ(s config.Settings, others ...string) []string {
	hidden := append(s.Credentials(), others...)
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// Windows ignores a name's case.
		return name != "" && slices.ContainsFunc(hidden, func(h string) bool { return strings.EqualFold(h, name) })
	})
}

// typedPassword matches the names that saved plans give to typed passwords.
var typedPassword = regexp.MustCompile(`^PASSWORD(_\d+)?$`)

// placeholders returns the names that a task types or signs in with, and those of the known secrets
// and typed passwords that stand in its checks, targets and addresses. Other braces there are text.
func placeholders(t run.Task, known map[string]config.Secret, getenv func(string) string) []string {
	names, compared := inLogin(t.URL), []string{t.URL}
	for _, check := range t.Checks {
		compared = append(compared, check.String())
	}
	for _, step := range t.Plan {
		if step.Text != nil && catalog.ActionOf(step.Type).Text != catalog.TextPlain {
			names = append(names, action.Placeholders(*step.Text)...)
		}
		names = append(names, inLogin(step.URL)...)
		compared = append(compared, step.Target, step.Within, step.To, step.Check, step.URL)
	}
	// A script has braces of its own, so there only a name in capitals that the environment has is one.
	for _, name := range action.Placeholders(t.Script) {
		if name == strings.ToUpper(name) && getenv(name) != "" {
			names = append(names, name)
		}
	}
	for _, name := range action.Placeholders(strings.Join(append(compared, t.Script), "\n")) {
		_, isKnown := known[name]
		if isKnown || typedPassword.MatchString(name) && getenv(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

func inLogin(address string) []string {
	_, login, _ := origin.CutLogin(address)
	return action.Placeholders(login.User + " " + login.Password)
}
