// Package origin is the one matcher for allowedOrigins, resourceOrigins,
// insecureOrigins, a secret's origins and --allow-host.
//
// It compares parsed origins, never text, so https://*.example.com admits
// neither example.com.evil.test nor evil.test/.example.com.
package origin

import (
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// origin is in the form that a browser would give it. The port is always set,
// and an IPv6 host keeps its brackets.
type origin struct{ scheme, host, port string }

var (
	schemes      = map[string]string{"http": "http", "https": "https", "ws": "http", "wss": "https"}
	defaultPorts = map[string]string{"http": "80", "https": "443"}

	// Browsers map names as for a look-up, but allow underscores and any hyphens.
	names = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

// Of returns the origin of an http, https, ws or wss address as a browser
// writes it, with ws as http and wss as https. It is empty for any other.
func Of(rawURL string) string {
	o, ok := parse(rawURL)
	switch {
	case !ok:
		return ""
	case o.port == defaultPorts[o.scheme]:
		return o.scheme + "://" + o.host
	}
	return o.scheme + "://" + o.host + ":" + o.port
}

// SameSite reports whether two addresses have one registrable domain, whatever their schemes and ports.
func SameSite(a, b string) bool {
	site := siteOf(a)
	return site != "" && site == siteOf(b)
}

func siteOf(address string) string {
	o, ok := parse(address)
	if !ok {
		return ""
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(o.host)
	if err != nil || isAddress(o.host) {
		return o.host
	}
	return domain
}

// WithoutQuery returns an address or a path up to its question mark.
func WithoutQuery(address string) string {
	bare, _, _ := strings.Cut(address, "?")
	return bare
}

// parse does not use net/url, which rejects paths that browsers send ("/100%")
// and does not end the host at a backslash, as they do.
func parse(rawURL string) (o origin, ok bool) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(rawURL), "://")
	if o.scheme, ok = schemes[strings.ToLower(scheme)]; !ok {
		return o, false
	}
	host, port := splitPort(hostPort(rest))
	if o.host, ok = canonicalHost(host); !ok {
		return o, false
	}
	o.port, ok = canonicalPort(o.scheme, port)
	return o, ok
}

// hostPort takes what follows "://" and drops the user and the path.
func hostPort(rest string) string {
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	return rest[strings.LastIndexByte(rest, '@')+1:]
}

func splitPort(s string) (host, port string) {
	if i := strings.LastIndexByte(s, ':'); i > strings.LastIndexByte(s, ']') {
		return s[:i], s[i+1:]
	}
	return s, ""
}

// canonicalHost keeps a trailing dot: to a browser it makes another origin.
func canonicalHost(host string) (string, bool) {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		ip, err := netip.ParseAddr(inner)
		return "[" + ip.String() + "]", closed && err == nil && ip.Is6() && ip.Zone() == ""
	}
	host, err := names.ToASCII(host)
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	return host, err == nil && host != "" && host[0] != '.' && strings.Trim(host, allowed) == ""
}

func canonicalPort(scheme, port string) (string, bool) {
	if port == "" {
		return defaultPorts[scheme], true
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return strconv.FormatUint(n, 10), err == nil
}

// isAddress reports whether a canonical host is, or is the end of, an IP address.
func isAddress(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return host[0] == '[' || last != "" && strings.Trim(last, "0123456789") == ""
}
