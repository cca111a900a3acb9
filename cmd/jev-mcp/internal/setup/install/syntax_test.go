package install

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestOnlyTheEntryChanges compares whole files, with either line ending, and with and without the last one.
func TestOnlyTheEntryChanges(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/edits.txtar")
	must(t, err)
	s := Server{Command: "/bin/jev-mcp", Settings: "s.json"}
	for i := 0; i < len(archive.Files); i += 2 {
		name, _, _ := strings.Cut(archive.Files[i].Name, ":")
		before, want := string(archive.Files[i].Data), string(archive.Files[i+1].Data)
		t.Run(archive.Files[i].Name, func(t *testing.T) {
			wantEqual(t, installed(t, name, before, s), want)
			crlf := strings.NewReplacer("\n", "\r\n").Replace
			wantEqual(t, installed(t, name, crlf(before), s), crlf(want))
			wantEqual(t, strings.TrimSpace(installed(t, name, strings.TrimSpace(before), s)), strings.TrimSpace(want))
		})
	}
}
