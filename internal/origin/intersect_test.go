package origin_test

import (
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/origin"
)

func TestIntersectAdmitsWhatBothAdmit(t *testing.T) {
	parse := func(patterns []string) *origin.Set {
		set, err := origin.Parse(patterns)
		if err != nil {
			t.Fatal(err)
		}
		return set
	}
	lists := [][]string{
		{}, {"*"}, {"https://*"}, {"https://*.example.com"}, {"https://*.eu.example.com:8443", "http://[::1]:*"},
		{"https://app.example.com", "http://other.test"}, origin.HostPatterns("example.com"),
	}
	addresses := []string{
		"https://example.com", "http://example.com:81", "https://app.example.com", "http://app.example.com",
		"https://a.eu.example.com:8443", "https://a.eu.example.com", "https://badexample.com", "http://other.test", "http://[::1]:5",
	}
	for _, first := range lists {
		for _, second := range lists {
			a, b := parse(first), parse(second)
			both := parse(origin.Intersect(a, b))
			for _, address := range addresses {
				if got, want := both.Allows(address), a.Allows(address) && b.Allows(address); got != want {
					t.Errorf("%v and %v admit %s: %t, want %t", first, second, address, got, want)
				}
			}
		}
	}
}
