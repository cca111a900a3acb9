package origin

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Set is a list of origin patterns. A nil *Set admits every http and https
// origin; a parsed empty list admits none.
type Set struct{ patterns []origin }

// In a pattern, the host is a name, "*" or "*.name", and the port may be "*".
var everywhere = []origin{{"http", "*", "*"}, {"https", "*", "*"}}

// Parse reads patterns such as https://app.example, https://*.example.com,
// http://localhost:* and http://*. A star stands for a whole host, its leading
// labels, or a port; alone, it stands for every origin. No port means the
// default one, except after a host that is a star.
//
// The Set is never nil, so with no patterns it admits only about:blank.
func Parse(patterns []string) (*Set, error) {
	s := &Set{}
	for _, text := range patterns {
		switch text = strings.TrimSpace(text); {
		case text == "*":
			s.patterns = append(s.patterns, everywhere...)
		case !isBlank(text):
			p, err := parsePattern(text)
			if err != nil {
				return nil, fmt.Errorf("origin %q: %w", text, err)
			}
			s.patterns = append(s.patterns, p)
		}
	}
	return s, nil
}

var errWildcard = errors.New("* can only be a whole host (https://*), its leading labels (https://*.example.com) or a port (http://localhost:*)")

func parsePattern(text string) (p origin, err error) {
	scheme, rest, _ := strings.Cut(text, "://")
	var ok bool
	if p.scheme, ok = schemes[strings.ToLower(scheme)]; !ok {
		return p, errors.New("it must start with http:// or https://")
	}
	if rest = strings.TrimSuffix(rest, "/"); rest != hostPort(rest) {
		return p, errors.New("an origin is a scheme, a host and a port, with no user, path or query")
	}
	host, port := splitPort(rest)
	name, leading := strings.CutPrefix(host, "*.")
	if host != "*" && strings.Contains(name, "*") || port != "*" && strings.Contains(port, "*") {
		return p, errWildcard
	}

	if host == "*" {
		p.host = host
	} else if p.host, ok = canonicalHost(name); !ok {
		return p, fmt.Errorf("%q is not a host name or an IP address", name)
	}
	if leading {
		if isAddress(p.host) {
			return p, errWildcard
		}
		p.host = "*." + p.host
	}

	if port == "*" || port == "" && host == "*" {
		p.port = "*"
	} else if p.port, ok = canonicalPort(p.scheme, port); !ok {
		return p, fmt.Errorf("%q is not a port", port)
	}
	return p, nil
}

// Allows reports whether an address or origin is in the set. about:blank always
// is, ws and wss count as http and https, and no other scheme ever is.
func (s *Set) Allows(rawURL string) bool {
	o, ok := parse(rawURL)
	if !ok {
		return isBlank(rawURL)
	}
	return s == nil || slices.ContainsFunc(s.patterns, func(p origin) bool {
		suffix, wild := strings.CutPrefix(p.host, "*")
		return p.scheme == o.scheme && (p.port == "*" || p.port == o.port) &&
			(p.host == o.host || wild && strings.HasSuffix(o.host, suffix))
	})
}

// Everything reports whether the set admits every http and https origin.
func (s *Set) Everything() bool {
	return s == nil || slices.Contains(s.patterns, everywhere[0]) && slices.Contains(s.patterns, everywhere[1])
}

func isBlank(rawURL string) bool {
	rest, ok := strings.CutPrefix(rawURL, "about:blank")
	return ok && (rest == "" || rest[0] == '#' || rest[0] == '?')
}

// HostPatterns returns the patterns for a host and its subdomains, on both
// schemes and any port. A scheme, port or path around the host is ignored.
// Parse reports a host that is not valid.
func HostPatterns(host string) []string {
	host = strings.TrimSpace(host)
	if _, rest, ok := strings.Cut(host, "://"); ok {
		host = rest
	}
	if ip, err := netip.ParseAddr(host); err == nil && ip.Is6() {
		host = "[" + host + "]"
	}
	host, _ = splitPort(hostPort(host))
	host = strings.TrimPrefix(strings.TrimPrefix(host, "*."), ".")
	patterns := []string{"http://" + host + ":*", "https://" + host + ":*"}
	if name, ok := canonicalHost(host); ok && !isAddress(name) {
		patterns = append(patterns, "http://*."+host+":*", "https://*."+host+":*")
	}
	return patterns
}

// Loopback returns the patterns of this machine's own origins.
func Loopback() []string {
	return slices.Concat(HostPatterns("localhost"), HostPatterns("127.0.0.1"), HostPatterns("::1"))
}

var loopback, _ = Parse(Loopback()) // The patterns are valid.

// IsLoopback reports whether an address is on one of those.
func IsLoopback(address string) bool { return Of(address) != "" && loopback.Allows(address) }
