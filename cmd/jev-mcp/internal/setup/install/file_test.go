package install

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const cursorFile = `{"mcpServers":{"jev":{"command":CMD,"args":[],"env":{"JEV_MCP_RESULTS":"text"}}}}`

func TestAnyEncodingWithAMarkIsSavedAsUTF8(t *testing.T) {
	for name, text := range map[string]string{"cursor": "{\r\n\t\"theme\": \"café\"\r\n}\r\n", "codex": "theme = 'café'\r\n"} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, content := range []string{"\ufeff" + text, little, big} {
			wantEqual(t, installed(t, name, content, server), installed(t, name, text, server))
		}
	}
}

func TestALaterInstallKeepsTheFirstBackup(t *testing.T) {
	path, h := fileWith(t, "{}"), host(t, "cursor")
	earlier, err := h.Register(path, Server{Command: "/bin/jev-mcp"})
	must(t, err)
	later, err := h.Register(path, server)
	must(t, err)
	wantEqual(t, read(t, earlier.Backup), "{}")
	wantEqual(t, read(t, later.Backup), earlier.Text)
}

func TestAReadOnlyFileIsLeftAlone(t *testing.T) {
	path := fileWith(t, "{}")
	must(t, os.Chmod(path, 0o444))
	_, err := host(t, "cursor").Register(path, server)
	files, _ := os.ReadDir(filepath.Dir(path))
	if err == nil || err.Error() != path+" is read-only" || read(t, path) != "{}" || len(files) != 1 {
		t.Errorf("got %v, %d files and %s", err, len(files), read(t, path))
	}
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	target, link := fileWith(t, ""), filepath.Join(t.TempDir(), "mcp.json")
	before, _ := os.Stat(target)
	must(t, os.Symlink(target, link))
	_, err := host(t, "cursor").Register(link, server)
	must(t, err)
	wantJSON(t, read(t, target), cursorFile)
	after, _ := os.Stat(target)
	wantEqual(t, after.Mode(), before.Mode())
}

func TestALinkToAMissingFileIsWrittenThrough(t *testing.T) {
	for name, links := range map[string]map[string]string{
		"a link":            {"host/mcp.json": "../dotfiles/mcp.json"},
		"a chain":           {"host/mcp.json": "next", "host/next": "../dotfiles/mcp.json"},
		"a folder's link":   {"host": "dotfiles"},
		"a link in another": {"host": "a/b", "a/b/mcp.json": "../../dotfiles/mcp.json"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			for link, target := range links {
				must(t, os.MkdirAll(filepath.Dir(filepath.Join(home, link)), 0o700))
				must(t, os.Symlink(filepath.FromSlash(target), filepath.Join(home, link)))
			}
			_, err := host(t, "cursor").Register(filepath.Join(home, "host", "mcp.json"), server)
			must(t, err)
			wantJSON(t, read(t, filepath.Join(home, "dotfiles", "mcp.json")), cursorFile)
			for link := range links {
				_, err := os.Readlink(filepath.Join(home, link))
				must(t, err)
			}
		})
	}
}
