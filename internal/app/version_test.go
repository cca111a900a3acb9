package app

import "testing"

func TestVersionOfABuild(t *testing.T) {
	for recorded, want := range map[string]string{
		"":                                     sourceVersion,
		"(devel)":                              sourceVersion,
		"v1.2.3":                               "1.2.3",
		"v1.2.4-0.20260102030405-0123456789ab": "1.2.4-0.20260102030405-0123456789ab",
		"v0.0.0-20260102030405-0123456789ab":   sourceVersion + "-20260102030405-0123456789ab",
	} {
		got := versionOf(recorded)
		if got != want {
			t.Errorf("%q: got %q, want %q", recorded, got, want)
		}
	}
}
