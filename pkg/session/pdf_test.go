package session_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const emptyPDF = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj
trailer<</Root 1 0 R>>`

// The shell takes a PDF for a download, and full Chromium shows it.
func TestAPDFIsCalledOne(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<a href=/terms>Terms</a> <a target=_blank href=/terms>In a tab</a>`, "/framed": `<p>Read this<iframe src=/terms></iframe>`})
		home.HandleFunc("/terms", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/pdf")
			_, _ = io.WriteString(w, emptyPDF)
		})
		for _, step := range []string{`"click","target":"Terms"`, `"click","target":"In a tab"`, `"navigate","url":"` + home.URL + `/framed"`} {
			d := enter(t, b, home, session.Options{})
			result := d.do(`{"type":%s}`, step)
			told := fmt.Sprint(result.Notes, result.Receipts, d.look().Notes)
			has(t, strings.ToUpper(told), "PDF")
			lacks(t, told+d.logged("blocked"), "chrome-extension", "blank")
		}
	})
}
