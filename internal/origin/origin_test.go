package origin

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustParse(t rapid.TB, patterns ...string) *Set {
	t.Helper()
	s, err := Parse(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still override it
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestAllows(t *testing.T) {
	for _, tc := range []struct{ patterns, in, out string }{
		{"http://* https://*", "http://a.test:81/100% https://[::1]/ wss://a.test about:blank about:blank#x",
			"file:///etc/hosts data:text/html,x javascript:1 chrome://version blob:http://a.test/1 view-source:http://a.test about:blankx about:srcdoc null http:// http://a.test:99999"},
		{"*", "http://a.test https://b.test:8", "ftp://a.test"},
		{"", "about:blank", "http://a.test"},
		{"https://*.example.com", "https://a.example.com https://a.b.EXAMPLE.com:443/x https://u:p@a.example.com",
			`https://example.com https://evilexample.com https://a.example.com.evil.test https://a.example.com@evil.test https://evil.test\@a.example.com
			https://evil.test/.example.com https://evil.test?.example.com https://evil.test#.example.com https://a.example.com:8443 http://a.example.com
			https://a.exаmple.com https://.example.com https://a.example.com. https://evil.test%2f.example.com https://*.example.com`},
		{"HTTP://LocalHost:*", "http://localhost http://localhost:3000 ws://localhost:1", "https://localhost http://127.0.0.1 http://a.localhost"},
		{"http://127.0.0.1:8080/", "http://127.0.0.1:8080 http://127.0.0.1:08080/", "http://127.0.0.1 http://127.0.0.1:80800 http://127.0.0.10:8080"},
		{"http://*:8080", "http://a.test:8080", "http://a.test"},
		{"https://bücher.example https://faß.example", "https://xn--bcher-kva.example https://BÜCHER。example https://xn--fa-hia.example", "https://bucher.example https://fass.example"},
		{"http://[0:0::1]:*", "http://[::1] http://[::1]:9/", "http://[::2] http://[::1%25lo] http://[::1"},
		{"http://my_app.test http://a.test.", "http://my_app.test http://a.test./", "http://a.test"},
	} {
		s := mustParse(t, strings.Fields(tc.patterns)...)
		for want, urls := range map[bool]string{true: tc.in, false: tc.out} {
			for url := range strings.FieldsSeq(urls) {
				if s.Allows(url) != want {
					t.Errorf("%q allows %s: got %v", tc.patterns, url, !want)
				}
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for pattern, want := range map[string]string{
		"example.com": "http://", "*://a.test": "http://", "file://*": "http://", "": "http://",
		"https://*example.com": "* can only", "https://a.*.com": "* can only", "https://example.*": "* can only",
		"http://a.test:80*": "* can only", "http://*.0.0.1": "* can only", "https://*.*": "* can only",
		"https://a.test/app": "path", "https://a.test/*": "path", "https://u@a.test": "user",
		"http://a.test:x": "not a port", "http://": "not a host", "http://*.": "not a host", "http://a b": "not a host",
	} {
		if _, err := Parse([]string{pattern}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%q: got %v, want an error with %q", pattern, err, want)
		}
	}
}

func TestEverything(t *testing.T) {
	var none *Set
	if !none.Everything() || !none.Allows("http://a.test") || none.Allows("file:///") || !mustParse(t, "https://*:*", "http://*").Everything() {
		t.Error("a nil or full set must admit all of the web, and only that")
	}
	if mustParse(t).Everything() || mustParse(t, "https://*").Everything() || mustParse(t, "https://*", "http://*:80").Everything() {
		t.Error("a narrower set claims everything")
	}
}

func TestHostPatterns(t *testing.T) {
	for host, in := range map[string]string{
		"Example.com": "https://a.example.com:9", "https://example.com:1/x": "http://example.com", "*.example.com": "http://example.com",
		"127.0.0.1:80": "http://127.0.0.1:81", "::1": "https://[::1]:2", "[::1]:3": "http://[::1]",
	} {
		if s := mustParse(t, HostPatterns(host)...); !s.Allows(in) || s.Allows("http://notexample.com") {
			t.Errorf("%s gave %v", host, HostPatterns(host))
		}
	}
	for _, host := range []string{"", "a b", "a*b"} {
		if _, err := Parse(HostPatterns(host)); err == nil {
			t.Errorf("host %q was accepted", host)
		}
	}
}

var label = rapid.StringMatching(`[a-w][a-z0-9]{0,6}`)

// However an address is dressed up, only its real host, scheme and port count.
func TestOnlyTheOriginCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		site := label.Draw(t, "site") + ".example"
		sub, other := label.Draw(t, "sub"), label.Draw(t, "other")
		port := rapid.IntRange(1, 65535).Draw(t, "port")
		s := mustParse(t, fmt.Sprintf("https://*.%s:%d", site, port))

		good := sub + "." + site
		host := rapid.SampledFrom([]string{good, strings.ToUpper(good), other + "." + good, site, sub + site, sub + "-" + site, good + "." + other, other}).Draw(t, "host")
		scheme := rapid.SampledFrom([]string{"https", "HTTPS", "wss", "http", "ftp"}).Draw(t, "scheme")
		realPort := rapid.SampledFrom([]int{port, port%65535 + 1}).Draw(t, "real port")
		decoy := fmt.Sprintf("%s:%d", good, port)
		user := rapid.SampledFrom([]string{"", decoy + "@", "a@b@"}).Draw(t, "user")
		tail := rapid.SampledFrom([]string{"/", `\`, "?", "#"}).Draw(t, "end") + rapid.SampledFrom([]string{"", "@", "."}).Draw(t, "joint") + decoy + rapid.String().Draw(t, "rest")
		url := fmt.Sprintf("%s://%s%s:%d%s", scheme, user, host, realPort, tail)

		want := strings.HasSuffix(strings.ToLower(host), "."+site) && realPort == port && scheme != "http" && scheme != "ftp"
		if s.Allows(url) != want {
			t.Fatalf("Allows(%q) = %v", url, !want)
		}
	})
}

func TestOriginIsItsOwnPattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		url := rapid.StringMatching(`(https?|wss?)://[a-cA-CüÜß。.:@\[\]*%0-9_-]{1,8}(:[0-9]{0,5})?(/.*)?`).Draw(t, "url")
		o := Of(url)
		if (o != "") != (*Set)(nil).Allows(url) {
			t.Fatalf("Of and Allows disagree on %q", url)
		}
		if o != "" && (Of(o) != o || !mustParse(t, o).Allows(url)) {
			t.Fatalf("%q has the origin %q, which does not admit it", url, o)
		}
	})
}

func TestSameSite(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"http://localhost:5173/", "http://localhost:8000/api"}:   true,
		{"https://app.example.co.uk", "http://api.example.co.uk"}: true,
		{"https://ana.github.io", "https://bo.github.io"}:         false,
		{"http://127.0.0.1", "http://10.0.0.1"}:                   false,
		{"about:blank", "about:blank"}:                            false,
	} {
		if SameSite(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
