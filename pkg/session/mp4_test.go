package session

import (
	"strings"
	"testing"
)

func TestPlayableLength(t *testing.T) {
	box := func(kind string) string { return "\x00\x00\x00\x0c" + kind + "data" }
	head, fragment := box("ftyp")+box("moov"), box("moof")+box("mdat")
	for file, want := range map[string]string{
		"":                                       "",
		box("ftyp"):                              "",
		head + box("mfra"):                       "",
		head + fragment[:23]:                     "",
		head + fragment + fragment[:15]:          head + fragment,
		head + fragment + "\x00\x00\x00\x00mdat": head + fragment,
		head + fragment + box("mfra"):            head + fragment + box("mfra"),
	} {
		got := file[:playableLength(strings.NewReader(file), int64(len(file)))]
		if got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}
