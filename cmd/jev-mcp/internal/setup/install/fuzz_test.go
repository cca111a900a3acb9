package install

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
)

// FuzzMerge holds that a file is either refused, or gets the entry and keeps every other value.
func FuzzMerge(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/edits.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		name, _, _ := strings.Cut(archive.Files[i].Name, ":")
		f.Add(name, string(archive.Files[i].Data))
	}
	s := Server{Command: server.Command, Settings: "s.json"}
	f.Fuzz(func(t *testing.T, name, text string) {
		h, err := Lookup(name)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		once, err := h.merge(text, s)
		if err != nil {
			return
		}
		twice, err := h.merge(once.Text, s)
		must(t, err)
		wantEqual(t, twice.Text, once.Text)

		before, _ := h.syntax.decode(text)
		after, _ := h.syntax.decode(once.Text)
		wantEqual(t, h.entryIn(after).command, s.Command)
		wantEqual(t, others(h, after), others(h, before))
	})
}

// others prints all but the entry. As text, a NaN equals itself.
func others(h Host, values map[string]any) string {
	servers, _ := values[h.key].(map[string]any)
	delete(servers, entryName)
	delete(values, h.key)
	return fmt.Sprint(values, servers)
}
