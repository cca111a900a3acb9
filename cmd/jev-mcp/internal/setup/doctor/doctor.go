// Package doctor checks what a run needs, and says how to mend what is wrong.
// It downloads nothing and asks no model.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
)

// Level says what a finding means for a run.
type Level string

// Only Fail keeps a run from starting.
const (
	OK      Level = "ok"
	Warn    Level = "warn"
	Fail    Level = "FAIL"
	Skipped Level = "skip"
)

// Finding is one thing that a check found. One that is not OK says what to do.
type Finding struct {
	Check string
	Level Level
	Text  string
}

// check is a check's name.
type check string

const (
	settings    check = "settings"
	browser     check = "browser"
	sandbox     check = "sandbox"
	credentials check = "credentials"
	output      check = "output"
)

func (c check) found(level Level, format string, args ...any) Finding {
	return Finding{string(c), level, fmt.Sprintf(format, args...)}
}

// Examine runs every check on the settings that config.Load finds.
func Examine(ctx context.Context, configPath string, getenv func(string) string) []Finding {
	s, warnings, err := config.Load(configPath, getenv)
	if err != nil {
		findings := []Finding{settings.found(Fail, "%v", err)}
		for _, c := range []check{browser, sandbox, credentials, output} {
			findings = append(findings, c.found(Skipped, "fix the settings first"))
		}
		return findings
	}
	return slices.Concat(checkSettings(s, warnings), checkBrowser(ctx, s), checkCredentials(s), []Finding{checkOutput(s.OutputDir)}, checkDriver(ctx, s))
}

func checkSettings(s config.Settings, warnings []string) []Finding {
	findings := []Finding{settings.found(OK, "read from %s", s.Path)}
	if s.Path == "" {
		findings[0] = settings.found(OK, "no file, and none is needed; one would go in %s", config.DefaultPath())
	}
	for _, w := range warnings {
		findings = append(findings, settings.found(Warn, "%s; correct the name or remove it", w))
	}
	if s.AllowedOrigins != nil && len(s.AllowedOrigins) == 0 {
		findings = append(findings, settings.found(Warn, "allowedOrigins is empty, so no page can be opened; add an origin, or remove the key to allow any"))
	}
	return findings
}

func checkCredentials(s config.Settings) []Finding {
	findings := []Finding{checkPolicy(s)}
	for _, name := range slices.Sorted(maps.Keys(s.Secrets)) {
		if secret := s.Secrets[name]; secret.Value == "" {
			findings = append(findings, credentials.found(Warn, "the secret {{%s}} cannot be typed; set the environment variable %s", name, secret.Env))
		}
	}
	return findings
}

func checkPolicy(s config.Settings) Finding {
	var pool choosers.Pool
	defer pool.Close()
	set, err := pool.ForPolicy(s)
	switch {
	case err != nil:
		return credentials.found(Fail, "under the policy %s: %v", s.Policy, err)
	case s.Policy == config.PolicyTypeSafe:
		return credentials.found(OK, "the policy typesafe is set up for %s; `jev-mcp selftest --live` tries the key", set.Model)
	case s.Policy == config.PolicyOpenAI:
		return credentials.found(OK, "the policy openai is set up for %s; its server was not asked", set.Model)
	case s.Policy == config.PolicyKeyword:
		return credentials.found(Warn, "the policy keyword only matches words, and is meant for tests; remove it to let the host's model decide")
	case s.TypeSafe.APIKey != "":
		return credentials.found(OK, "the host's model decides; to use your TypeSafe key, set policy or JEV_MCP_POLICY to typesafe")
	}
	return credentials.found(OK, "the host's model decides, which needs no key")
}

func checkOutput(dir string) Finding {
	if err := tryWriting(dir); err != nil {
		return output.found(Warn, "runs will save no trace, screenshot or plan (%v); set outputDir to a writable folder with free space", err)
	}
	return output.found(OK, "%s can be written", dir)
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	_, err = file.WriteString("A full disk still takes an empty file.")
	return err
}
