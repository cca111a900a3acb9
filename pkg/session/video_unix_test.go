//go:build unix

package session_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestEveryVideoThatIsNamedPlays(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{"/": `<body style="background:lime">`})
	for name, isKilled := range map[string]bool{"a short run": false, "a killed browser": true} {
		dir := t.TempDir()
		d := start(t, session.Options{VideoDir: dir})
		d.open(home.URL)
		_, err := d.Screenshot(t.Context())
		noError(t, err)
		if isKilled {
			until(t, "the file's first bytes", func() bool {
				paths, _ := filepath.Glob(filepath.Join(dir, "*.mp4"))
				content, _ := os.ReadFile(cmp.Or(paths...))
				return len(content) > 0
			})
			d.kill("browser")
		}
		noError(t, d.Close())
		paths, _ := filepath.Glob(filepath.Join(dir, "*"))
		same(t, "the files of "+name, paths, d.Videos())
		for _, path := range paths {
			frames := output(t, "ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0", path)
			count, _ := strconv.Atoi(strings.TrimSpace(string(frames)))
			same(t, "it has pictures", count > 0, true)
		}
		same(t, "a reason for no video of "+name, d.VideoErr() != nil, len(paths) == 0)
		same(t, "a video of "+name, len(paths) == 1 || isKilled, true)
	}
}
