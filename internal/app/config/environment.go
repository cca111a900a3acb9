package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// variable is a setting's names in the environment. The first that is not
// blank wins.
type variable struct {
	names []string
	// field is a *string, *bool or *[]string.
	field      any
	credential bool
}

func (s *Settings) variables() []variable {
	return []variable{
		{names: []string{"JEV_MCP_POLICY"}, field: &s.Policy},
		{names: []string{"TYPESAFE_API_KEY"}, field: &s.TypeSafe.APIKey, credential: true},
		{names: []string{"TYPESAFE_MODEL"}, field: &s.TypeSafe.Model},
		{names: []string{"TYPESAFE_BASE_URL"}, field: &s.TypeSafe.BaseURL},
		{names: []string{"OPENAI_API_KEY", "OPENAI_COMPAT_API_KEY"}, field: &s.OpenAI.APIKey, credential: true},
		{names: []string{"OPENAI_MODEL"}, field: &s.OpenAI.Model},
		{names: []string{"OPENAI_BASE_URL"}, field: &s.OpenAI.BaseURL},
		{names: []string{"JEV_MCP_BROWSER", "JEV_PILOT_CHROME"}, field: &s.Browser.Path},
		{names: []string{"JEV_MCP_BROWSER_ARGS", "JEV_PILOT_CHROME_ARGS"}, field: &s.Browser.Args},
		{names: []string{"JEV_MCP_DOWNLOAD"}, field: &s.Browser.Download.Enabled},
		{names: []string{"JEV_MCP_DOWNLOAD_MIRROR"}, field: &s.Browser.Download.Mirror},
		{names: []string{"JEV_MCP_RESULTS"}, field: &s.Results},
		{names: []string{"JEV_MCP_IMAGE_INPUT"}, field: &s.ImageInput},
		{names: []string{"JEV_MCP_TOKEN"}, field: &s.Token, credential: true},
	}
}

func (s *Settings) readEnvironment(getenv func(string) string) error {
	for _, v := range s.variables() {
		i := slices.IndexFunc(v.names, func(name string) bool { return strings.TrimSpace(getenv(name)) != "" })
		if i < 0 {
			continue
		}
		err := set(v.field, strings.TrimSpace(getenv(v.names[i])))
		if err == nil {
			// The settings were valid before, so a fault is this variable's.
			err = input.Validate(s)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.names[i], err)
		}
	}
	for name, secret := range s.Secrets {
		secret.Value = getenv(secret.Env)
		s.Secrets[name] = secret
	}
	return nil
}

func set(field any, text string) (err error) {
	switch field := field.(type) {
	case *string:
		*field = text
	case *[]string:
		*field, err = shellquote.Split(text)
	case *bool:
		switch strings.ToLower(text) {
		case "1", "true", "yes", "on":
			*field = true
		case "0", "false", "no", "off":
			*field = false
		default:
			err = errors.New("must be true or false")
		}
	}
	return err
}

// Credentials names the environment variables that hold keys and secrets.
func (s *Settings) Credentials() []string {
	var names []string
	for _, v := range s.variables() {
		if v.credential {
			names = append(names, v.names...)
		}
	}
	for _, secret := range s.Secrets {
		names = append(names, secret.Env)
	}
	for _, c := range s.Browser.HTTPCredentials {
		names = append(names, c.Env)
	}
	for _, h := range s.Browser.Headers {
		names = append(names, h.Env)
	}
	return names
}

// ServerVariables names the variables that bear on a server on stdio with these settings.
func (s *Settings) ServerVariables() []string {
	names := s.Credentials()
	for _, v := range s.variables() {
		names = append(names, v.names...)
	}
	usesOpenAI := s.Policy == PolicyOpenAI || s.TextModel == PolicyOpenAI
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || name == "JEV_MCP_TOKEN" ||
			strings.HasPrefix(name, "OPENAI_") && !usesOpenAI ||
			strings.HasPrefix(name, "TYPESAFE_") && s.Policy != PolicyTypeSafe
	})
	slices.Sort(names)
	return slices.Compact(names)
}
