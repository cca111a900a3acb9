package trace

import (
	"encoding/base64"
	"html/template"
	"net/http"
	"os"
	"path/filepath"
)

// albumBytes limits the pictures in a report, so that the page stays under the
// 25 MB that a pull request's attachment may have.
const albumBytes = 16 << 20

// album takes screenshots into a report.
type album struct {
	// dir is the trace's folder.
	dir     string
	used    int64
	leftOut int
}

// embed returns a screenshot as a data address, or nothing if it is gone, is
// not a picture, or does not fit.
func (a *album) embed(path string) template.URL {
	if path == "" {
		return ""
	}
	// A trace that was moved together with its pictures still finds them.
	moved := filepath.Join(a.dir, filepath.Base(filepath.Dir(path)), filepath.Base(path))
	for _, place := range []string{moved, path} {
		info, err := os.Stat(place)
		if err != nil || !info.Mode().IsRegular() || a.used+info.Size() > albumBytes {
			continue
		}
		data, err := os.ReadFile(place) //nolint:gosec // Only a picture is kept.
		if kind := http.DetectContentType(data); err == nil && (kind == "image/png" || kind == "image/jpeg") {
			a.used += info.Size()
			return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)) //nolint:gosec // Built here.
		}
	}
	a.leftOut++
	return ""
}
