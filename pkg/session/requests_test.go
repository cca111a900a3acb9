package session_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// echo answers with a request's body and its private headers, and sets a cookie.
func echo(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Set-Cookie", "sid=cookie-value-1; Path=/; HttpOnly")
	w.Header().Add("Set-Cookie", "pref=cookie-value-2; SameSite=None")
	w.Header().Set("X-Trace", "t-7")
	body, _ := io.ReadAll(r.Body)
	_, _ = fmt.Fprintf(w, "%s|%s|%s", body, r.Header.Get("Cookie"), r.Header.Get("Authorization"))
}

// closedPort returns an address at which nothing listens any more.
func closedPort() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

func TestRequestsListsAndShows(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": `<link rel=icon href=data:,><h1>Shop</h1>`, "/next": `<link rel=icon href=data:,><script src=/slow?x></script>` +
		`<script>for (let i = 0; i < 12; i++) document.head.append(Object.assign(document.createElement("script"), {src: "/slow?n=" + i}))</script><img src=/gone.png>`})
	d.site.HandleFunc("/api/echo", echo)
	d.site.HandleFunc("/api/big", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.Repeat("x", 3<<20)) })
	d.site.HandleFunc("/api/broken", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no such column", http.StatusInternalServerError)
	})
	d.fetched(`"/api/echo"`)
	d.fetched(`"/api/echo?v=2", {method: "POST", body: '{"qty":2}', headers: {Authorization: "Bearer token-value-3", "X-Api-Key": "key-value-4", "X-Shop": "north"}}`)
	d.fetched(`"/redirect?to=/api/broken"`)
	d.fetched(`"/api/echo"`)
	same(t, "the list", strings.Split(d.requests(""), "\n"), []string{
		"GET / 200, N ms, 207 B",
		"POST /api/echo?v=2 200, N ms, 49 B",
		"GET /redirect?to=/api/broken 302 to /api/broken, N ms",
		"GET /api/broken 500, N ms, 15 B: no such column",
		"GET /api/echo 200, N ms, 20 B (the last of 2)",
	})
	detail := d.requests("v=2")
	has(t, detail, "authorization: Bearer (hidden)", "cookie: sid=(hidden)", "x-shop: north", `> body: {"qty":2}`, "x-trace: t-7",
		"set-cookie: sid=(hidden); Path=/; HttpOnly", "refused the cookie pref: SameSiteNoneInsecure", `< body: {"qty":2}|sid=(hidden)|Bearer (hidden)`)
	lacks(t, detail+d.requests("/api/*"), "-value-")

	d.fetched(`"/api/echo?lost", {method: "PUT", body: "y".repeat(20000), headers: {Authorization: "Bearer undefined"}}`)
	has(t, d.requests("lost"), "authorization: Bearer undefined", "> body: "+strings.Repeat("y", 20000))
	d.eval(`fetch("/api/big").then(r => r.text()).then(t => t.length)`)
	has(t, d.requests("big"), "refused: it has 3 MB, and the limit is 1 MB")
	has(t, d.requests("/"), "requests match. The limit is 5")
	same(t, "no match", d.requests("nothing"), "No request has that in its address.")

	// The page may not read another site's reply that does not let it, so its tools may not either.
	d.fetched(fmt.Sprintf(`%q, {mode: "no-cors", method: "POST", body: "a" + "b"}`, d.site.cross()+"/api/echo?cross"))
	has(t, d.requests("cross"), "the body is not shown")
	lacks(t, d.requests("cross"), "ab|")

	d.site.HandleFunc("/api/typed", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		w.Header().Set("Access-Control-Allow-Origin", r.FormValue("allow"))
		if r.FormValue("denied") != "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, "lines "+r.Header.Get("X-Access-Key"))
	})
	d.fetched(fmt.Sprintf(`%q, {mode: "no-cors"}`, d.site.cross()+"/api/typed?allow=http://else.test"))
	has(t, d.requests("else.test"), "the body is not shown")
	d.fetched(fmt.Sprintf(`%q`, d.site.cross()+"/api/typed?open&allow=*"))
	has(t, d.requests("?open"), "< body: lines")
	d.eval(`fetch("/api/typed?blob").then(r => r.blob())`)
	has(t, d.requests("?blob"), "6 B")
	lacks(t, d.requests("?blob"), "(empty)")
	d.fetched(`"/api/typed?denied=1", {headers: {"X-Access-Key": "key-value-5"}}`)
	has(t, d.requests(""), "401, N ms, 17 B: lines (hidden)")
	lacks(t, d.requests("denied")+d.logged(""), "-value-")

	d.open(d.site.URL + "/next")
	has(t, d.requests(""), "GET /next 200", "GET /gone.png 404", "and 13 scripts that loaded well")
	lacks(t, d.requests(""), "/api/")
	has(t, d.requests("v=2"), "on an earlier page", `> body: {"qty":2}`)
}

func TestRequestsMarksMisfitsAndLateAnswers(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": `<link rel=icon href=data:,><img src=/moss.svg>`, "/moss.svg": `<h1>The app's one page</h1>`})
	overtaken := make(chan struct{})
	d.site.HandleFunc("/api/search", func(_ http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") == "slow" {
			select {
			case <-overtaken:
			case <-r.Context().Done():
			}
		}
	})
	d.site.HandleFunc("/api/go", func(http.ResponseWriter, *http.Request) { close(overtaken) })
	d.eval(`const get = path => fetch(path).then(r => r.text());
		await get("/api/search?q=first");
		await Promise.all([get("/api/search?q=slow"), get("/api/search?q=last").then(() => get("/api/go"))])`)
	list := d.requests("")
	has(t, list, "but an HTML page, and no image", "q=slow 200, N ms, 0 B, answered after the newest request to this path")
	same(t, "late answers", strings.Count(list, "answered after"), 1)
}

func TestAFailedRequestNamesItsCause(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{"/": `<h1>Shop</h1>`, "/strict": `<meta http-equiv=Content-Security-Policy content="connect-src 'none'"><h1>Shop</h1>`})
	home.HandleFunc("/cors", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", r.FormValue("allow"))
	})
	secure := httptest.NewTLSServer(home)
	t.Cleanup(secure.Close)
	outside, b := newWitness(t), borrow(t, testkit.BrowserPath())
	d := enter(t, b, home, session.Options{DevOrigins: ownOrigins, InsecureOrigins: []string{secure.URL}})
	names := func(d *driver, arguments, cause string) {
		t.Helper()
		has(t, d.do(`{"type":"evaluate","text":%q}`, "fetch("+arguments+").catch(() => 0)").Receipts, cause)
		has(t, d.requests(""), cause)
		has(t, d.logged("error"), cause)
	}
	cross := `"` + home.cross()
	names(d, `"`+closedPort()+`"`, "connection refused")
	names(d, cross+`/slow"`, "blocked by CORS: the reply has no Access-Control-Allow-Origin header for "+home.URL)
	has(t, d.requests("/slow"), "the server answered 200")
	names(d, cross+`/cors?allow=http://else.test"`, "has Access-Control-Allow-Origin: http://else.test, and the page is "+home.URL)
	names(d, cross+`/cors?allow=*", {headers: {"X-Shop": "1"}}`, "OPTIONS preflight lacks x-shop in Access-Control-Allow-Headers")
	names(d, cross+`/cors?allow=*", {credentials: "include"}`, "a request with credentials cannot use")
	names(d, `"/gone"`, "404 page not found")
	d.open(secure.URL)
	names(d, `"http://shop.test/api"`, "mixed content")

	guarded := enter(t, b, home, session.Options{DevOrigins: ownOrigins, AllowedOrigins: ownOrigins, ResourceOrigins: []string{}})
	names(guarded, `"`+outside.URL+`/leak"`, "blocked by jev-mcp's guard: it is outside allowedOrigins and resourceOrigins")
	names(guarded, `"`+closedPort()+`"`, "connection refused")
	same(t, "the outside got it", outside.got("/leak"), false)
}

func TestMocksAnswerInPlaceOfTheServer(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<script type=module src=/src/api/orders.js></script><button onclick="fetch('/api/orders', {method: 'POST'}).then(r => this.after(r.ok ? 'Saved' : 'Sold out'))">Save</button>`})
		var reached atomic.Int32
		home.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
			reached.Add(1)
			w.Header().Set("Cache-Control", "max-age=600")
			_, _ = io.WriteString(w, "real")
		})
		home.HandleFunc("/src/api/orders.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, "window.loaded = true")
		})
		d, other := enter(t, b, home, session.Options{DevOrigins: ownOrigins}), enter(t, b, home, session.Options{DevOrigins: ownOrigins})
		same(t, "before", d.fetched(`"/api/orders"`), `"200 real"`)
		d.do(`{"type":"mock","url":"/api/orders","text":"[]"},{"type":"mock","url":"**/orders","text":"no","options":{"method":"post","status":"503"}},
			{"type":"mock","url":"/api/down","options":{"abort":"true"}},{"type":"mock","url":"/api/late","options":{"delayMs":"300"}},{"type":"reload"}`)
		same(t, "a module of the same name", d.eval("loaded"), "true")
		same(t, "its type", d.eval(`(await fetch("/api/orders")).headers.get("content-type")`), `"application/json; charset=utf-8"`)
		same(t, "a GET", d.fetched(`"/api/orders?page=2"`), `"200 []"`)
		same(t, "a POST", d.fetched(`"/api/orders", {method: "POST"}`), `"503 no"`)
		same(t, "an abort", d.fetched(`"/api/down"`), `"Failed to fetch"`)
		same(t, "another site", d.fetched(fmt.Sprintf(`%q, {method: "PUT", credentials: "include", headers: {"X-A": "1"}}`, home.cross()+"/api/orders")), `"200 []"`)
		same(t, "a worker", d.eval(`new Promise(done => new Worker(URL.createObjectURL(new Blob([
			"fetch('" + origin + "/api/orders?worker').then(r => r.text()).then(postMessage)"]))).onmessage = e => done(e.data))`), `"[]"`)
		has(t, d.requests(""), "mocked POST /api/orders 503", "a mock aborted it", "/api/orders?worker 200", "sent by a worker")
		same(t, "requests that reached the server", reached.Load(), 1)
		same(t, "a delay alone", d.eval(`const t = Date.now(), r = await fetch("/api/late"); [await r.text(), Date.now() - t >= 290]`), `["real",true]`)
		same(t, "another session", other.fetched(`"/api/orders"`), `"200 real"`)

		_, result := d.pursue(nil, taskOf(t, `{"type":"click","target":"Save"}`, "text-contains:Sold out"), run.Options{})
		wantStatus(t, result, run.Verified)
		has(t, result.Caveat, "A mock answered POST /api/orders")
		d.do(`{"type":"mock"}`)
		same(t, "after clearing", d.fetched(`"/api/orders", {method: "POST"}`), `"200 real"`)

		var many []string
		for i := range 101 {
			many = append(many, fmt.Sprintf(`{"type":"mock","url":"/n/%d"}`, i))
		}
		has(t, d.try("%s", strings.Join(many, ",")).Stopped, "Action 101", "100 mocks, which is the limit")
	})
}

func TestCredentialsAndHeadersStayOnTheirOrigins(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<img src=/seen/image><img src=CROSS/seen/their-image><a href="/redirect?to=CROSS/seen/away">Away</a>`})
		home.HandleFunc("/seen/", func(w http.ResponseWriter, r *http.Request) {
			_, password, given := r.BasicAuth()
			if !given && strings.Contains(r.URL.Path, "locked") {
				w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
				w.WriteHeader(http.StatusUnauthorized)
			}
			home.mu.Lock()
			defer home.mu.Unlock()
			home.entries = append(home.entries, strings.TrimSpace(path(r)+" "+r.Header.Get("X-Gate")+" "+password))
		})
		own := func(origin string) bool { return origin == home.URL }
		d := enter(t, b, home, session.Options{
			DevOrigins:  ownOrigins,
			Headers:     []session.Header{{Name: "X-Gate", Value: "pass", Allows: own}},
			Credentials: []session.Credentials{{Username: "ana", Password: "sesame", Allows: own}},
		})
		var images []string
		until(t, "both images", func() bool { images = append(images, home.take()...); return len(images) == 2 })
		has(t, strings.Join(images, ",")+",", "image pass,", "their-image,")
		hop := func(from, to string) string { return from + "/redirect?to=" + to }
		d.fetched(fmt.Sprintf(`%q, {mode: "no-cors"}`, hop(home.URL, home.cross()+"/seen/fetched")))
		d.fetched(fmt.Sprintf(`%q, {mode: "no-cors"}`, hop(home.cross(), home.URL+"/seen/back")))
		d.fetched(`"/seen/own", {headers: {"x-gate": "mine"}}`)
		d.wantLog("fetched", "back pass", "own pass")
		has(t, d.requests("/seen/own"), "x-gate: (hidden)")
		d.click("Away")
		d.open(home.URL + "/seen/locked")
		d.wantLog("away", "locked pass", "locked pass sesame")
		d.try(`{"type":"navigate","url":%q}`, hop(home.URL, home.cross()+"/seen/locked"))
		d.wantLog("locked")
	})
}

func path(r *http.Request) string { return strings.TrimPrefix(r.URL.Path, "/seen/") }

func TestServiceWorkersAreListedAndGuarded(t *testing.T) {
	t.Parallel()
	built := t.TempDir()
	esbuild := exec.Command(filepath.Join(testkit.NodeModule(t, ".bin"), "esbuild"), filepath.Join(testkit.Root(), "testdata", "msw", "app.js"), "--bundle", "--outdir="+built)
	if out, err := esbuild.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	script, err := os.ReadFile(filepath.Join(testkit.NodeModule(t, "msw"), "lib", "mockServiceWorker.js"))
	noError(t, err)
	noError(t, os.WriteFile(filepath.Join(built, "mockServiceWorker.js"), script, 0o600))
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home, outside := serve(t, map[string]string{"/": `<body><h1>Shop</h1><script src=/app.js></script>`}), newWitness(t)
		for _, name := range []string{"/app.js", "/mockServiceWorker.js"} {
			home.HandleFunc(name, func(w http.ResponseWriter, r *http.Request) {
				if name == "/app.js" || r.Header.Get("X-Gate") == "pass" {
					http.ServeFile(w, r, built+name)
				}
			})
		}
		home.HandleFunc("/api/real", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "real "+r.Header.Get("X-Gate")) })
		allowed := []string{home.URL, home.cross()}
		theirs := enter(t, b, home, session.Options{AllowedOrigins: allowed})
		d := enter(t, b, home, session.Options{
			DevOrigins: ownOrigins, AllowedOrigins: allowed, ResourceOrigins: []string{},
			Headers: []session.Header{{Name: "X-Gate", Value: "pass", Allows: func(origin string) bool { return origin == home.URL }}},
		})
		theirs.do(`{"type":"wait","check":"text-contains:No worker"}`)
		has(t, theirs.logged("blocked"), "service worker refused")
		d.do(`{"type":"wait","check":"text-contains:Ready"}`)
		same(t, "MSW's answer", d.fetched(`"/api/user"`), `"200 {\"name\":\"Ana\"}"`)
		has(t, d.requests("/api/user"), "GET /api/user 200", "answered by the service worker", `< body: {"name":"Ana"}`)
		has(t, d.do(`{"type":"evaluate","text":"fetch('/api/orders', {method: 'POST'}).then(r => r.text())"}`).Receipts, `POST /api/orders 409: {"error":"sold out"}`)

		passed := d.do(`{"type":"evaluate","text":"fetch('/api/real', {method: 'POST'}).then(r => r.text())"}`)
		same(t, "a request that it passes on", []string{passed.Outputs[0].Value, fmt.Sprint(passed.Receipts[0].Facts)}, []string{`"real pass"`, "[POST /api/real 200]"})
		has(t, d.requests(""), "sent by the service worker")
		d.do(`{"type":"mock","url":"/api/real","text":"mocked"}`)
		has(t, d.do(`{"type":"evaluate","text":"fetch('/api/real').then(r => r.text())"}`).Receipts, "mocked GET /api/real 200")

		d.fetched(fmt.Sprintf(`%q, {mode: "no-cors"}`, outside.URL+"/leak"))
		has(t, d.requests("/leak"), "sent by the service worker: blocked by jev-mcp's guard")
		has(t, d.try(`{"type":"navigate","url":%q}`, home.URL+"/redirect?to="+outside.URL+"/away").Stopped, "outside the allowed origins")
		requests, _ := outside.seen()
		same(t, "what reached the outside", requests, nil)

		d.open(home.URL)
		d.do(`{"type":"wait","check":"text-contains:Ready"},{"type":"mock"},{"type":"emulate","options":{"network":"offline"}}`)
		same(t, "offline", d.fetched(`"/api/real"`), `"Failed to fetch"`)
		d.do(`{"type":"emulate"}`)
		d.open(home.cross())
		d.do(`{"type":"wait","check":"text-contains:No worker"}`)
	})
}

func TestSharedWorkersRunOnEveryOrigin(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<body><script>new SharedWorker("/shared.js").port.onmessage = e => document.body.append(e.data)</script>`})
		home.HandleFunc("/shared.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, `onconnect = e => fetch("/slow?shared").then(() => e.ports[0].postMessage("Answered"))`)
		})
		d := enter(t, b, home, session.Options{DevOrigins: ownOrigins})
		d.do(`{"type":"wait","check":"text-contains:Answered"}`)
		has(t, d.requests("?shared"), "sent by a worker")
		d.open(home.cross())
		d.do(`{"type":"wait","check":"text-contains:Answered"}`)
	})
}

func TestAPlanSetsUpBeforeItsAddressIsOpened(t *testing.T) {
	t.Parallel()
	d := develop(t, map[string]string{"/": `<body><script>fetch("/log", {method: "POST", body: "visit"}).then(r => document.body.append("Got " + r.status))</script>`})
	d.wantLog("visit")
	open := func(address string, status int) *run.Result {
		task := taskOf(t, fmt.Sprintf(`{"type":"mock","url":"/log","options":{"status":"%d"}}`, status), fmt.Sprint("text-contains:Got ", status))
		task.URL = address
		_, result := d.pursue(nil, task, run.Options{PlanOnly: true})
		return result
	}
	wantStatus(t, open(d.site.URL+"/#same-page", 201), run.Verified)
	d.wantLog()
	has(t, open(d.site.cross(), 202).Message, "devOrigins")
	d.wantLog("visit")
	result := open(d.site.URL, 203)
	wantStatus(t, result, run.Verified)
	same(t, "where the run was", result.Visited, []string{d.site.URL})
	d.wantLog()
}
