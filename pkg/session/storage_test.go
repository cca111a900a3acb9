package session_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func storageFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "storage", name))
	noError(t, err)
	return string(content)
}

// storageSite serves the page that fills and shows an origin's storage, and at /outer a frame that shows its cookies.
func storageSite(t *testing.T) *site {
	t.Helper()
	home := serve(t, map[string]string{"/": storageFile(t, "index.html"), "/outer": `<iframe src="CROSS/cookies"></iframe>`})
	home.HandleFunc("/cookies", func(w http.ResponseWriter, r *http.Request) {
		writePage(w, "<p>sent: ["+r.Header.Get("Cookie")+"]")
	})
	return home
}

// from returns the options of a session that starts from a storage state, moved to the site.
func (s *site) from(t *testing.T, state string) session.Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	noError(t, os.WriteFile(path, []byte(strings.ReplaceAll(state, "http://127.0.0.1:8123", s.URL)), 0o600))
	return session.Options{StorageState: path, LoginDir: t.TempDir(), DevOrigins: []string{s.URL}}
}

// inPage returns the value of some code, as JSON.
func (d *driver) inPage(code string) string {
	d.t.Helper()
	return d.act(action.Action{Type: action.Evaluate, Text: &code}).Value
}

func TestPlaywrightsFileIsLoadedWhole(t *testing.T) {
	t.Parallel()
	home, b := storageSite(t), borrow(t, testkit.BrowserPath())
	for file, query := range map[string]string{"playwright-1.66.json": "", "playwright-1.56.json": "?earlier"} {
		original := join(t, b, session.Options{DevOrigins: []string{home.URL}})
		original.open(home.URL + "/" + query)
		want := original.inPage("fill().then(show)")
		has(t, want, "database auth 3", "Date:0")

		d := enter(t, b, home, home.from(t, storageFile(t, file)))
		same(t, "events", d.look().Events, nil)
		same(t, "the storage of "+file, d.inPage("show()"), want)
		// A partitioned cookie is sent only beneath its own top-level site.
		d.open(home.URL + "/outer")
		has(t, d.look().Text(), "sent: [chip=1]")
		d.open(home.cross() + "/cookies")
		has(t, d.look().Text(), "sent: []")
	}
}

func TestSavedLoginKeepsDatabases(t *testing.T) {
	t.Parallel()
	home, b := storageSite(t), borrow(t, testkit.BrowserPath())
	opts := home.from(t, storageFile(t, "playwright-1.66.json"))
	d := enter(t, b, home, opts)
	before := d.inPage("show().then(text => text.replace(/^file .*\\n/gm, ''))")
	d.inPage(`async () => {
		const put = async (database, store, value) => {
			const opening = indexedDB.open(database);
			opening.onupgradeneeded = () => opening.result.createObjectStore(store);
			await result((await result(opening)).transaction(store, "readwrite").objectStore(store).add(value, "more"));
		};
		await put("auth", "values", {picture: new Blob(["x"])});
		await put("cache", "pages", "x".repeat(5e6));
		await put("media", "films", new Uint8Array(8e7));
	}`)
	saved := d.act(action.Action{Type: action.SaveLogin, Name: "ana"})
	has(t, saved.Notes, "left out", `1 of the records in the database "auth"`, `"cache" (over 4 MB)`, `"media" (over 4 MB)`, "private files")

	opts.StorageState = filepath.Join(opts.LoginDir, "ana.json")
	next := enter(t, b, home, opts)
	same(t, "the storage", next.inPage("show()"), before)
	next.open(home.URL + "/outer")
	has(t, next.look().Text(), "sent: [chip=1]")
}

func TestStorageStateSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	home := storageSite(t)
	opts := home.from(t, `{"credentials": [{"rpId": "localhost", "privateKey": "zebra"}], "origins": [
		{"origin": "http://127.0.0.1:8123", "sessionStorage": [{"name": "a", "value": "zebra"}], "indexedDB": [
			{"name": "broken", "version": 1, "stores": [{"name": "twice"}, {"name": "twice"}]},
			{"name": "mixed", "version": 1, "stores": [{"name": "s", "records": [
				{"key": 1, "valueEncoded": {"zebra": "zebra"}}, {"key": 2, "valueEncoded": {"bi": "7"}}]}]}]}]}`)
	d := enter(t, borrow(t, testkit.BrowserPath()), home, opts)
	events := d.look().Events
	has(t, events, "left out of the storage state", `the database "broken"`, `1 of the records in the database "mixed"`, "1 passkey", "origins[0].sessionStorage")
	lacks(t, events, "zebra")
	same(t, "errors", d.logged("error"), "")
	shown := d.inPage("show()")
	has(t, shown, "database mixed", "bigint:7")
	lacks(t, shown, "broken")
}

func TestStorageStateLeavesOutAnItemOverTheQuota(t *testing.T) {
	t.Parallel()
	home := storageSite(t)
	opts := home.from(t, `{"origins": [{"origin": "http://127.0.0.1:8123", "localStorage": [
		{"name": "cache", "value": "`+strings.Repeat("x", 6<<20)+`"}, {"name": "theme", "value": "dark"}]}]}`)
	d := enter(t, borrow(t, testkit.BrowserPath()), home, opts)
	has(t, d.look().Events, `the local storage item "cache" (QuotaExceededError)`)
	has(t, d.inPage("localStorage.theme"), "dark")
}

func TestStorageStateKeepsWhatAProfileHas(t *testing.T) {
	t.Parallel()
	home, profile := storageSite(t), t.TempDir()
	var shown string
	var events []string
	for _, databases := range []string{
		`{"name": "app", "version": 1, "stores": [{"name": "s", "records": [{"key": "token", "value": "stale"}, {"key": "draft", "value": "unsent"}]}]},
		 {"name": "older", "version": 1, "stores": [{"name": "s", "records": [{"key": 1, "value": "unmoved"}]}]}`,
		`{"name": "app", "version": 1, "stores": [{"name": "s", "records": [{"key": "token", "value": "fresh"}]}]},
		 {"name": "older", "version": 2, "stores": []}`,
	} {
		opts := home.from(t, `{"origins": [{"origin": "http://127.0.0.1:8123", "indexedDB": [`+databases+`]}]}`)
		opts.Browser.ProfileDir = profile
		d := start(t, opts)
		events = d.look().Events
		d.open(home.URL)
		shown = d.inPage("show()")
		noError(t, d.Close())
	}
	has(t, shown, "fresh", "unsent", "database older 1", "unmoved")
	lacks(t, shown, "stale")
	has(t, events, `the database "older"`)
}

func TestOddCookiesDoNotStopASession(t *testing.T) {
	t.Parallel()
	home := storageSite(t)
	d := enter(t, borrow(t, testkit.BrowserPath()), home, home.from(t, `{"cookies": [
		{"name": "insecure", "value": "zebra", "domain": "127.0.0.1", "path": "/", "partitionKey": "http://127.0.0.1"},
		{"name": "plain", "value": "1", "domain": "127.0.0.1", "path": "/"},
		{"name": "chip", "value": "1", "domain": "localhost", "path": "/", "secure": true, "sameSite": "None",
			"partitionKey": {"topLevelSite": "http://127.0.0.1", "hasCrossSiteAncestor": true}}]}`))
	same(t, "events", d.look().Events, []string{`left out of the storage state: 1 cookie that the browser refused ("insecure")`})
	for address, want := range map[string]string{home.URL + "/cookies": "[plain=1]", home.URL + "/outer": "[chip=1]", home.cross() + "/cookies": "[]"} {
		d.open(address)
		has(t, d.look().Text(), "sent: "+want)
	}
}

// Escaped, this much markup is more than the browser takes in one message.
func TestStorageStateFullOfMarkup(t *testing.T) {
	t.Parallel()
	home := storageSite(t)
	d := start(t, home.from(t, `{"origins": [{"origin": "http://127.0.0.1:8123", "indexedDB": [
		{"name": "mail", "version": 1, "stores": [{"name": "s", "records": [{"key": 1, "value": "`+strings.Repeat("<", 18e6)+`"}]}]}]}]}`))
	d.open(home.URL)
	length := d.inPage(`result(indexedDB.open("mail")).then(mail => result(mail.transaction("s").objectStore("s").get(1))).then(text => text.length)`)
	same(t, "the record's length", length, "18000000")
}
