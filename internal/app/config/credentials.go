package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// HTTPCredentials answer HTTP authentication on their origins.
type HTTPCredentials struct {
	Username string `json:"username" validate:"notblank"`
	// Password is what the variable Env held, if that is given.
	Password string   `json:"password"`
	Env      string   `json:"env"`
	Origins  []string `json:"origins" validate:"required,min=1"`
}

// Header is added to the requests to its origins.
type Header struct {
	Name string `json:"name" validate:"notblank"`
	// Value is what the variable Env held, if that is given.
	Value   string   `json:"value"`
	Env     string   `json:"env"`
	Origins []string `json:"origins" validate:"required,min=1"`
}

// readCredentials fills in the values that the environment holds, and warns of those that it lacks.
func (b *Browser) readCredentials(getenv func(string) string) (warnings []string, err error) {
	read := func(key, field, env string, value *string, origins []string) {
		_, badOrigins := origin.Parse(origins)
		switch {
		case badOrigins != nil:
			err = errors.Join(err, fmt.Errorf("%s.origins: %w", key, badOrigins))
		case (env == "") == (*value == ""):
			err = errors.Join(err, fmt.Errorf("%s: needs either %s or env, the variable that holds it", key, field))
		case env != "" && getenv(env) == "":
			warnings = append(warnings, fmt.Sprintf("%s is not sent, as the variable %s is not set", key, env))
		case env != "":
			*value = getenv(env)
		}
	}
	for i := range b.HTTPCredentials {
		c := &b.HTTPCredentials[i]
		read(fmt.Sprintf("browser.httpCredentials[%d]", i), "password", c.Env, &c.Password, c.Origins)
	}
	for i := range b.Headers {
		h, key := &b.Headers[i], fmt.Sprintf("browser.headers[%d]", i)
		read(key, "value", h.Env, &h.Value, h.Origins)
		h.Name, h.Value = strings.TrimSpace(h.Name), strings.TrimSpace(h.Value)
		if !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
			err = errors.Join(err, fmt.Errorf("%s: is not a valid header: its name must be one word with no colon, and its value one line", key))
		} else if isBrowsersOwn(h.Name) {
			err = errors.Join(err, fmt.Errorf("%s: only the browser may set %s; for cookies, use a login", key, h.Name))
		}
	}
	return warnings, err
}

// isBrowsersOwn reports whether Chromium refuses or ignores a header that is added to a request.
func isBrowsersOwn(name string) bool {
	const own = " host content-length trailer te upgrade cookie cookie2 keep-alive transfer-encoding connection set-cookie "
	name = strings.ToLower(name)
	return strings.Contains(own, " "+name+" ") || strings.HasPrefix(name, "proxy-")
}

func (b *Browser) sessionCredentials() (credentials []session.Credentials, headers []session.Header) {
	for _, c := range b.HTTPCredentials {
		if origins, err := origin.Parse(c.Origins); err == nil && c.Password != "" {
			credentials = append(credentials, session.Credentials{Username: c.Username, Password: c.Password, Allows: origins.Allows})
		}
	}
	for _, h := range b.Headers {
		if origins, err := origin.Parse(h.Origins); err == nil && h.Value != "" {
			headers = append(headers, session.Header{Name: h.Name, Value: h.Value, Allows: origins.Allows})
		}
	}
	return credentials, headers
}

// LoginDir returns the folder of saved logins. It is apart from the output folder, which users share and clear.
func LoginDir() string { return filepath.Join(input.ConfigDir(), "jev-mcp", "logins") }

// LoginPath returns the file of a saved login. If there is none, the error lists those that there are.
func LoginPath(name string) (string, error) {
	if !textkit.IsName(name) {
		return "", fmt.Errorf("%.70q %s", name, textkit.NameRule)
	}
	path := filepath.Join(LoginDir(), name+".json")
	if !missing(path) {
		return path, nil
	}
	var saved []string
	entries, _ := os.ReadDir(LoginDir()) // With no folder there are none.
	for _, entry := range entries {
		if other, isLogin := strings.CutSuffix(entry.Name(), ".json"); isLogin {
			saved = append(saved, other)
		}
	}
	others := "none is saved"
	if saved != nil {
		others = "there are " + textkit.Cut(strings.Join(saved, ", "), 300)
	}
	return "", fmt.Errorf("no login is named %s; %s. Keep one with the action save_login, or have the user run `jev-mcp login URL --name %[1]s`", name, others)
}
