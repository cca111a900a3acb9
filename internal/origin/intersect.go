package origin

import "strings"

// Intersect returns the patterns that admit what both a and b admit. The list
// is never nil.
func Intersect(a, b *Set) []string {
	both := []string{}
	for _, p := range a.patterns {
		for _, q := range b.patterns {
			host, port := narrower(p.host, q.host), narrower(p.port, q.port)
			if p.scheme == q.scheme && host != "" && port != "" {
				both = append(both, p.scheme+"://"+host+":"+port)
			}
		}
	}
	return both
}

// narrower returns whichever of two hosts or ports the other covers, or "".
func narrower(a, b string) string {
	covers := func(outer, inner string) bool {
		suffix, wild := strings.CutPrefix(outer, "*")
		return outer == inner || wild && strings.HasSuffix(inner, suffix)
	}
	switch {
	case covers(a, b):
		return b
	case covers(b, a):
		return a
	}
	return ""
}
