package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// exampleApps has the apps that the manual uses, by the address that it gives them.
var exampleApps = map[string]func(*testing.T) *exampleApp{
	"localhost:3000": accountApp,
	"localhost:5173": viteApp,
}

// exampleApp is a running copy of an app. It serves each source file at that file's path.
type exampleApp struct {
	site
	dir string
}

// viteApp serves testdata/devapp. It records nothing, as the manual only reads from it.
func viteApp(t *testing.T) *exampleApp {
	app := &exampleApp{dir: testkit.Project(t, "devapp")}
	app.url = testkit.Vite(t, app.dir)
	return app
}

// accountApp serves testdata/account, and records every write.
func accountApp(t *testing.T) *exampleApp {
	app := &exampleApp{dir: testkit.Project(t, "account")}
	page := func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(app.dir, r.URL.Path+".html"))
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(app.dir)))
	mux.HandleFunc("GET /profile", page)
	mux.HandleFunc("GET /login", page)
	mux.HandleFunc("GET /orders", func(w http.ResponseWriter, r *http.Request) {
		if userOf(r) != "ada@example.com" {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		page(w, r)
	})
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("email"), HttpOnly: true})
		http.Redirect(w, r, "/orders", http.StatusSeeOther)
	})
	mux.HandleFunc("POST /api/profile", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("DELETE /api/account", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /api/newsletter", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = io.WriteString(w, `{"error":"no such table: subscribers"}`)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			_ = r.ParseForm()
			app.record("%s", strings.TrimSpace(r.Method+" "+r.URL.Path+" "+r.PostForm.Encode()))
		}
		// The manual edits a page within the second in which it was copied.
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	app.url = server.URL
	return app
}

// edit applies a diff's one run of removed and added lines to a file, and waits until the app serves the change.
func (a *exampleApp) edit(t *testing.T, name, diff string) {
	t.Helper()
	lines := map[byte][]string{}
	for line := range strings.Lines(diff) {
		lines[line[0]] = append(lines[line[0]], line[1:])
	}
	removed, added := strings.Join(lines['-'], ""), strings.Join(lines['+'], "")
	path := filepath.Join(a.dir, name)
	source := string(must(os.ReadFile(path)))
	if strings.Count(source, removed) != 1 {
		t.Fatalf("%s does not have these lines exactly once:\n%s", name, removed)
	}
	before := get(a.url + "/" + name)
	err := os.WriteFile(path, []byte(strings.Replace(source, removed, added, 1)), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the edit to be served", func() bool { return get(a.url+"/"+name) != before })
}
