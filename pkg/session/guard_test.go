package session_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestNavigationOffTheAllowedOrigins(t *testing.T) {
	t.Parallel()
	ways := map[string]string{
		"link":           `<a href="OUT/x">Go</a>`,
		"redirect":       `<a href="/redirect?to=OUT/x">Go</a>`,
		"form":           `<form method=post action="OUT/x"><button>Go</button></form>`,
		"script":         `<button onclick="location = 'OUT/x'">Go</button>`,
		"meta refresh":   `<a href="/refresh">Go</a>`,
		"new tab":        `<a target=_blank href="OUT/x">Go</a>`,
		"popup":          `<button onclick="window.open('OUT/x')">Go</button>`,
		"popup redirect": `<button onclick="window.open('/redirect?to=OUT/x', '', 'noopener')">Go</button>`,
		"from a frame":   `<iframe srcdoc="<a target=_top href='OUT/x'>Go</a>"></iframe>`,
		"prefetched":     `<script type=speculationrules>{"prefetch":[{"urls":["OUT/x"]}]}</script><a href="OUT/x">Go</a>`,
		"prerendered":    `<script type=speculationrules>{"prerender":[{"urls":["OUT/x"]}]}</script><a href="OUT/x">Go</a>`,
	}
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		for name, html := range ways {
			t.Run(name, func(t *testing.T) {
				out := newWitness(t)
				home := serve(t, map[string]string{
					"/":        out.in("<p>Inside</p>" + html),
					"/refresh": out.in(`<meta http-equiv=refresh content="0; url=OUT/x"><p>Inside</p>`),
				})
				d := enter(t, b, home, session.Options{AllowedOrigins: []string{home.URL}})
				// The check passes on the page that stays. The block outranks it.
				_, result := d.pursue(nil, taskOf(t, `{"type":"click","target":"Go"}`, "text-contains:Inside"), run.Options{})
				wantStatus(t, result, run.Blocked)
				has(t, result.Message, out.URL+"/x")
				has(t, d.logged("blocked"), out.URL+"/x")
				same(t, "the page afterwards", d.look().Passages[0].Text, "Inside")
				same(t, "tabs", len(d.State().Tabs), 1)
				requests, _ := out.seen()
				same(t, "requests outside", requests, nil)
			})
		}
	})
}

func TestBlockedFrameIsNamedAndTheRunGoesOn(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		out := newWitness(t)
		home := serve(t, map[string]string{
			"/": out.in(`<iframe src="OUT/frame"></iframe><object data="OUT/object"></object><iframe src="CROSS/inner"></iframe>
				<img src="OUT/image"><button onclick="this.after('Pressed')">Go</button>`),
			"/inner": out.in(`<iframe src="OUT/nested"></iframe>`),
		})
		d := enter(t, b, home, session.Options{AllowedOrigins: []string{home.URL, home.cross()}})
		until(t, "the nested frame", func() bool { return strings.Contains(d.logged("blocked"), "/nested") && out.got("/image") })
		_, result := d.pursue(nil, taskOf(t, `{"type":"click","target":"Go"}`, "text-contains:Pressed", "text-absent:Outside"), run.Options{})
		wantStatus(t, result, run.Verified)
		has(t, result.Notes, "a frame was blocked: "+out.URL+"/frame")
		has(t, d.logged("blocked"), "/frame", "/object")
		// Without resourceOrigins, a page may load an image from anywhere.
		requests, _ := out.seen()
		same(t, "requests outside", requests, []string{"/image"})
	})
}

func TestResourceOrigins(t *testing.T) {
	t.Parallel()
	const loads = `<img src="OUT/image"><script async src="OUT/script"></script><link rel=prefetch href="OUT/prefetch">
		<iframe src="CROSS/inner?OUT"></iframe><script>
		fetch("OUT/fetch", {mode: "no-cors"}).catch(() => {});
		navigator.sendBeacon("OUT/beacon");
		new EventSource("OUT/events");
		new WebSocket("OUT/socket".replace("http", "ws"));
		new Worker(URL.createObjectURL(new Blob(["fetch('OUT/worker').catch(() => {})"])));
		new SharedWorker(URL.createObjectURL(new Blob(["fetch('OUT/shared').catch(() => {})"])));
		</script>`
	paths := []string{"/image", "/script", "/prefetch", "/fetch", "/beacon", "/events", "/worker", "/shared", "/framed", "/socket"}
	eachBuild(t, func(t *testing.T, path string) {
		for name, profile := range map[string]string{"temporary profile": "", "kept profile": t.TempDir()} {
			t.Run(name, func(t *testing.T) {
				cdn, out := newWitness(t), newWitness(t)
				home := serve(t, map[string]string{
					"/": cdn.in(loads) + out.in(loads), "/inner": `<script>new Image().src = location.search.slice(1) + "/framed"</script>`,
				})
				d := start(t, session.Options{
					Browser:        session.BrowserOptions{Path: path, ProfileDir: profile},
					AllowedOrigins: []string{home.URL, home.cross()}, ResourceOrigins: []string{cdn.URL},
				})
				d.open(home.URL)
				for _, p := range paths {
					blocked := out.URL + p
					if p == "/socket" { // Only its host is known.
						blocked = ": " + strings.TrimPrefix(out.URL, "http://")
					}
					// A prefetch can become a page, so resourceOrigins does not admit it.
					until(t, p, func() bool { return (p == "/prefetch" || cdn.got(p)) && strings.Contains(d.logged("blocked"), blocked) })
				}
				has(t, d.look().Events, "a request was blocked: "+out.URL)
				_, connections := out.seen()
				same(t, "connections outside", connections, 0)
				has(t, d.try(`{"type":"navigate","url":%q}`, cdn.URL).Stopped, "outside the allowed origins")
			})
		}
	})
}

func TestOnlyWebAddressesOpen(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "private.html")
	noError(t, os.WriteFile(file, []byte("<p>Private words"), 0o600))
	fileURL := "file://" + filepath.ToSlash(file)
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": fmt.Sprintf(`<p>Inside</p><a href=%q>File</a> <a href="/redirect?to=%[1]s">Redirect</a><iframe src=%[1]q></iframe>`, fileURL)})
		d := enter(t, b, home, session.Options{})
		for _, address := range []string{
			fileURL, " " + fileURL, "FILE" + fileURL[4:], "view-source:" + home.URL, "data:text/html,x", "javascript:log('ran')",
			"chrome://version", "about:version", "blob:" + home.URL + "/x", "ws" + home.URL[4:],
		} {
			if _, err := d.Act(t.Context(), action.Action{Type: action.Navigate, URL: address}); !errors.Is(err, action.ErrBlocked) {
				t.Errorf("%s: %v", address, err)
			}
		}
		d.wantLog()
		for _, link := range []string{"File", "Redirect"} {
			d.open(home.URL)
			d.try(`{"type":"click","target":%q}`, link)
			lacks(t, d.look().Text(), "Private")
		}
		d.open("about:blank")

		d = enter(t, b, home, session.Options{AllowFiles: true})
		d.open(fileURL)
		has(t, d.look().Text(), "Private words")
	})
}

func TestDownloadsWorkersAndFileChoosers(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<a href="/report">Report</a> <a target=_blank href="/report">In a tab</a>
			<a download=made.txt href="data:text/plain,made">Made</a>
			<button onclick="navigator.serviceWorker.register('/worker.js').then(() => log('registered'), () => log('refused'))">Worker</button>
			<button onclick="f.click()">Attach</button><input id=f type=file hidden>`})
		home.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
			_, _ = io.WriteString(w, "a,b")
		})
		home.HandleFunc("/worker.js", func(http.ResponseWriter, *http.Request) { t.Error("the service worker was fetched") })
		d := enter(t, b, home, session.Options{})
		for _, c := range [][2]string{
			{"Report", "download refused: report.csv"}, {"Made", "download refused: made.txt"},
			{"Worker", "service worker refused"}, {"Attach", "file chooser refused"},
		} {
			d.click(c[0])
			until(t, c[1], func() bool { return strings.Contains(d.logged("blocked"), c[1]) })
		}
		var said []string
		until(t, "the worker's fate", func() bool { said = home.take(); return said != nil })
		same(t, "worker", said, []string{"refused"})
		has(t, d.try(`{"type":"navigate","url":%q}`, home.URL+"/report").Failure, "a download, which is refused")
		d.click("In a tab")
		until(t, "the download's tab to go", func() bool { return len(d.State().Tabs) == 1 })
		same(t, "address", d.look().URL, home.URL+"/")

		dir := t.TempDir()
		enter(t, b, home, session.Options{DownloadDir: dir}).click("Report")
		until(t, "the download", func() bool {
			saved, _ := os.ReadFile(filepath.Join(dir, "report.csv"))
			return string(saved) == "a,b"
		})
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for want, opts := range map[string]session.Options{
		"allowedOrigins: origin":  {AllowedOrigins: []string{"https://*example.com"}},
		"resourceOrigins: origin": {ResourceOrigins: []string{"cdn.example"}},
		"browser.insecureOrigins": {InsecureOrigins: []string{"https://a.test/path"}},
		"browser.proxy is not":    {Proxy: "ftp://a.test"},
		"browser.storageState":    {StorageState: filepath.Join(t.TempDir(), "missing.json")},
		"cannot be enforced":      {ResourceOrigins: []string{}, Browser: session.BrowserOptions{CDPURL: newWitness(t).URL}},
	} {
		_, err := session.Open(t.Context(), opts)
		has(t, err, want)
	}
}
