package guardproxy

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"
)

// hostRules dials names as the browser would have: by its
// --host-resolver-rules, and with *.localhost on loopback.
type hostRules struct {
	maps     []hostMap
	excludes []string
}

type hostMap struct{ pattern, to string }

func parseHostRules(browserArgs []string) (h hostRules) {
	var rules string
	for _, arg := range browserArgs {
		if value, ok := strings.CutPrefix(arg, "--host-resolver-rules="); ok {
			rules = value
		}
	}
	for rule := range strings.SplitSeq(strings.ToLower(rules), ",") {
		switch f := strings.Fields(rule); {
		case len(f) == 3 && f[0] == "map":
			h.maps = append(h.maps, hostMap{f[1], f[2]})
		case len(f) == 2 && f[0] == "exclude":
			h.excludes = append(h.excludes, f[1])
		}
	}
	return h
}

func (h hostRules) DialContext(ctx context.Context, network, hostport string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostport)
	if err != nil {
		return nil, err
	}
	matches := func(pattern string) bool {
		byHost, _ := path.Match(pattern, host)
		byPort, _ := path.Match(pattern, hostport)
		return byHost || byPort
	}
	i := slices.IndexFunc(h.maps, func(m hostMap) bool { return matches(m.pattern) })
	if i >= 0 && !slices.ContainsFunc(h.excludes, matches) {
		to := url.URL{Host: h.maps[i].to}
		if strings.HasSuffix(to.Host, "~notfound") || to.Host == "^notfound" {
			return nil, &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}
		}
		host, port = to.Hostname(), cmp.Or(to.Port(), port)
	}
	if isLocalhost(host) {
		host = "localhost"
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, port))
}

// Dial completes proxy.Dialer. The SOCKS client calls DialContext.
func (h hostRules) Dial(network, hostport string) (net.Conn, error) {
	return h.DialContext(context.Background(), network, hostport)
}

func isLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

func isLoopback(host string) bool {
	ip := net.ParseIP(host)
	return isLocalhost(host) || ip.IsLoopback() || ip.IsUnspecified()
}
