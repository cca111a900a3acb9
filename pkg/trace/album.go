package trace

import (
	"encoding/base64"
	"html/template"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

// albumBytes limits the pictures in a report, so that the page stays under the
// 25 MB that a pull request's attachment may have.
const albumBytes = 16 << 20

// album takes screenshots into a report.
type album struct {
	// dir is the trace's folder.
	dir     string
	used    int64
	leftOut map[timeline.Path]bool
}

// fillAlbum gives the rows their pictures while there is room, and counts those that are left out. The row that
// tells most of each run comes first. Then come the runs in their order, each from its end.
func fillAlbum(dir string, runs []*timeline.Run) (leftOut int) {
	a := &album{dir: dir, leftOut: map[timeline.Path]bool{}}
	for _, r := range runs {
		a.embed(&telling(r).Picture)
	}
	for _, r := range runs {
		for _, row := range slices.Backward(r.Rows) {
			a.embed(&row.Picture)
		}
	}
	return len(a.leftOut)
}

// embed gives a picture a data address, unless it is gone, is not a picture, or does not fit.
func (a *album) embed(p *timeline.Picture) {
	if p.Path == "" || p.Address != "" {
		return
	}
	// A trace that was moved together with its pictures still finds them.
	path := string(p.Path)
	moved := filepath.Join(a.dir, filepath.Base(filepath.Dir(path)), filepath.Base(path))
	for _, place := range []string{moved, path} {
		info, err := os.Stat(place)
		if err != nil || !info.Mode().IsRegular() || a.used+info.Size() > albumBytes {
			continue
		}
		data, err := os.ReadFile(place) //nolint:gosec // Only a picture is kept.
		if kind := http.DetectContentType(data); err == nil && (kind == "image/png" || kind == "image/jpeg") {
			a.used += info.Size()
			p.Address = template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)) //nolint:gosec // Built here.
			return
		}
	}
	a.leftOut[p.Path] = true
}
