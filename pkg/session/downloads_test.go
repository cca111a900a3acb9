package session_test

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// contents returns every file under a folder, by its path there.
func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	noError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func TestDownloadsAreSavedOnlyFromOwnOrigins(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{
			"/": `<a href="/file?name=orders.csv&text=id,total%0A7,12">Export</a> <a href="/file?name=orders.csv&text=second" target=_blank>Again</a>
				<a href="/file?name=../../.bashrc&text=escape">Escape</a> <a download="my report.json" href="data:application/json,{}">Data</a>
				<button onclick="Object.assign(document.createElement('a'), {download: 'pic.bin', href: window.URL.createObjectURL(new Blob([new Uint8Array(3)]))}).click()">Blob</button>
				<a href="/redirect?to=CROSS/file?name=redirected.txt">Redirected</a> <a href="/file?name=huge.bin&length=200000000">Huge</a>
				<button onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: '/file?name=hidden.txt&text=h', hidden: true}))">Hidden</button><iframe src=CROSS/frame></iframe>`,
			"/frame": `<a href="SAME/file?name=framed.txt">Framed</a> <a href="SAME/file?name=top.txt" target=_top>Top</a>
				<a href="SAME/file?name=blank.txt" target=_blank rel=noreferrer>Blank</a>`,
		})
		home.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="`+r.FormValue("name")+`"`)
			if r.FormValue("length") != "" {
				w.Header().Set("Content-Length", r.FormValue("length"))
				_, _ = io.WriteString(w, strings.Repeat("x", 1<<20))
				<-r.Context().Done()
			}
			_, _ = io.WriteString(w, r.FormValue("text"))
		})
		root := t.TempDir()
		dir := filepath.Join(root, "out", "downloads")
		d := enter(t, b, home, session.Options{DevOrigins: ownOrigins, DevDownloadDir: func() (string, error) { return dir, os.MkdirAll(dir, 0o700) }})
		download := func(link, check string) *run.Result {
			_, result := d.pursue(nil, taskOf(t, `{"type":"click","target":"`+link+`"}`, "download-contains:"+check), run.Options{PlanOnly: true})
			return result
		}
		first := download("Export", "7,12")
		wantStatus(t, first, run.Verified)
		has(t, first.Notes, "download completed: orders.csv, 13 B, in "+filepath.Join(dir, "orders.csv"), `it starts: id,total\n7,12`)
		wantStatus(t, download("Again", "7,12"), run.CheckFailed)
		has(t, d.check("download-contains:second").Checks, "the run downloaded nothing")
		d.click("Escape", "Data")
		lacks(t, d.click("Blob").Notes, "it starts")
		has(t, d.do(`{"type":"navigate","url":%q}`, home.URL+"/file?name=direct.txt&text=direct").Notes, "download completed: direct.txt")

		refused := download("Redirected", "x")
		wantStatus(t, refused, run.CheckFailed)
		has(t, []any{refused.Notes, refused.Checks}, "refused: redirected.txt", "devOrigins", "redirected.txt was not saved")
		for _, link := range []string{"Framed", "Top", "Blank"} {
			d.click(link)
			until(t, "the refusal", func() bool {
				return strings.Contains(d.logged("blocked"), strings.ToLower(link)+".txt; downloading works only")
			})
		}
		d.click("Hidden")
		has(t, d.click("Huge").Notes, "refused: huge.bin", "over the limit of 100 MB")
		same(t, "the files", contents(t, root), map[string]string{
			"out/downloads/orders.csv": "id,total\n7,12", "out/downloads/orders-2.csv": "second", "out/downloads/bashrc": "escape",
			"out/downloads/my_report.json": "{}", "out/downloads/pic.bin": "\x00\x00\x00", "out/downloads/direct.txt": "direct", "out/downloads/hidden.txt": "h",
		})
	})
}

func TestASessionSavesAHundredDownloads(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := fresh(t, session.Options{DevOrigins: ownOrigins, DevDownloadDir: func() (string, error) { return dir, nil }})
	d.open(serve(t, map[string]string{"/": `<a download=a.txt href="data:text/plain,a">Get</a>`}).URL)
	// The browser drops any past ten a second.
	d.eval(`setInterval(() => document.links[0].click(), 50)`)
	until(t, "the limit", func() bool {
		return strings.Contains(d.logged("blocked"), "the session has saved 100, which is the limit")
	})
	until(t, "the files", func() bool { return len(contents(t, dir)) == 100 })
}

// The browser says nothing of a link with the download attribute until its reply begins.
func TestAClickWaitsForTheDownloadThatItAskedFor(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{
			"/": `<script>const get = (download, href) => Object.assign(document.createElement("a"), {download, href}).click()</script>
				<a download=link.txt href="/file?ms=400">Link</a>
				<button onclick="get('script.txt', '/file?ms=400')">Script</button>
				<button onclick="get('quick.txt', '/file'); get('slow.txt', '/file?ms=400')">Both</button>
				<a download=missing.txt href="/missing?ms=400">Missing</a>
				<a download href="/file" onclick="navigation.addEventListener('navigate', (e) => e.preventDefault(), {once: true})">Cancelled</a>
				<a download href="/file" onclick="navigation.addEventListener('navigate', (e) => e.intercept(), {once: true})">Routed</a>
				<a download href="/redirect?to=CROSS/empty">Elsewhere</a>
				<a download=stalled.txt href="/stalled">Stalled</a> <a download=next.txt href="/next?ms=400">Next</a> <button>Idle</button>
				<iframe src=/frame></iframe>`,
			"/frame": `<a download=framed.txt href="/file?ms=400">Framed</a>`,
		})
		home.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
			hold(r)
			_, _ = io.WriteString(w, "id,total")
		})
		home.HandleFunc("/missing", func(w http.ResponseWriter, r *http.Request) {
			hold(r)
			http.NotFound(w, r)
		})
		home.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		stall, release := context.WithCancel(t.Context())
		defer release()
		home.HandleFunc("/stalled", func(w http.ResponseWriter, _ *http.Request) {
			<-stall.Done()
			_, _ = io.WriteString(w, "id,total")
		})
		home.HandleFunc("/next", func(w http.ResponseWriter, r *http.Request) {
			release()
			hold(r)
			_, _ = io.WriteString(w, "id,total")
		})
		dir := t.TempDir()
		d := enter(t, b, home, session.Options{DevOrigins: ownOrigins, DevDownloadDir: func() (string, error) { return dir, nil }})
		for _, c := range []struct {
			control string
			notes   []string
		}{
			{"Link", []string{"download completed: link.txt"}},
			{"Script", []string{"download completed: script.txt"}},
			{"Both", []string{"download completed: quick.txt", "download completed: slow.txt"}},
			{"Framed", []string{"download completed: framed.txt"}},
			{"Missing", []string{"download canceled: missing.txt"}},
		} {
			result := d.click(c.control)
			has(t, result.Notes, c.notes...)
			lacks(t, []any{result.Notes, result.Receipts}, "nothing changed", "still busy")
		}
		has(t, d.click("Stalled").Notes, "still busy", "a download")
		for _, control := range []string{"Idle", "Cancelled", "Routed", "Elsewhere"} {
			lacks(t, d.click(control).Notes, "download")
		}
		same(t, "the number of files", len(contents(t, dir)), 5)
		// The stalled one begins while this click waits for its own.
		has(t, d.click("Next").Notes, "download completed: next.txt")
	})
}
