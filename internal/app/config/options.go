package config

import (
	"maps"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// RunSecrets returns the secrets whose variables are set, in order of name.
func (s *Settings) RunSecrets() []run.Secret {
	var secrets []run.Secret
	for _, name := range slices.Sorted(maps.Keys(s.Secrets)) {
		secret := s.Secrets[name]
		if origins, err := origin.Parse(secret.Origins); err == nil && secret.Value != "" {
			secrets = append(secrets, run.Secret{Name: name, Value: secret.Value, Allows: origins.Allows})
		}
	}
	return secrets
}

// OwnOrigins returns devOrigins. By default that is loopback, unless a guard is set whose guarantees it would weaken.
func (s *Settings) OwnOrigins() []string {
	isHardened := s.AllowedOrigins != nil || s.ResourceOrigins != nil || len(s.Secrets) > 0
	if s.DevOrigins != nil || isHardened {
		return s.DevOrigins
	}
	return origin.Loopback()
}

// BrowserRequest says which browser to find or download.
func (s *Settings) BrowserRequest() browserfind.Request {
	return browserfind.Request{Path: s.Browser.Path, Windowed: !s.Headless, Download: s.Browser.Download}
}

// SessionOptions returns the options of a session that records no video and
// takes no downloads.
func (s *Settings) SessionOptions() session.Options {
	credentials, headers := s.Browser.sessionCredentials()
	return session.Options{
		Credentials: credentials, Headers: headers, LoginDir: LoginDir(),
		Browser: session.BrowserOptions{Path: s.Browser.Path, Args: s.Browser.Args, CDPURL: s.Browser.CDPURL, Headful: !s.Headless},
		Width:   s.Viewport.Width, Height: s.Viewport.Height,
		AllowedOrigins: s.AllowedOrigins, ResourceOrigins: s.ResourceOrigins, InsecureOrigins: s.Browser.InsecureOrigins,
		DevOrigins: s.OwnOrigins(), Proxy: s.Browser.Proxy, StorageState: s.Browser.StorageState,
		ShowCursor: s.ShowCursor, ShowClicks: s.ShowClickIndicators,
	}
}
