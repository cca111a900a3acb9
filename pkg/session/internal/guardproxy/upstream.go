package guardproxy

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Upstream returns the function that picks the user's proxy for an address:
// the browser.proxy setting, or else HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, in
// either case. NO_PROXY applies to both. It is nil if no proxy is set.
func Upstream(setting string, getenv func(string) string) (func(*url.URL) (*url.URL, error), error) {
	pick := func(variable string) (string, error) {
		source, address := "browser.proxy", strings.TrimSpace(setting)
		for _, name := range []string{variable, strings.ToLower(variable), "ALL_PROXY", "all_proxy"} {
			if address == "" {
				source, address = name, strings.TrimSpace(getenv(name))
			}
		}
		if address == "" {
			return "", nil
		}
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		// The parser's own error would quote the password.
		u, err := url.Parse(address)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
			return "", fmt.Errorf("%s is not a proxy address: write http://, https:// or socks5://, then [user:password@]host:port, with any special character in the password percent-encoded", source)
		}
		return address, nil
	}
	cfg := httpproxy.Config{NoProxy: cmp.Or(getenv("NO_PROXY"), getenv("no_proxy"))}
	var err error
	if cfg.HTTPProxy, err = pick("HTTP_PROXY"); err != nil {
		return nil, err
	}
	if cfg.HTTPSProxy, err = pick("HTTPS_PROXY"); err != nil {
		return nil, err
	}
	if cfg.HTTPProxy == "" && cfg.HTTPSProxy == "" {
		return nil, nil
	}
	return cfg.ProxyFunc(), nil
}
