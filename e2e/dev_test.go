package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func evaluate(code string) obj { return obj{"type": "evaluate", "text": code} }

func TestAHardenedSetUpHasNoDevOriginsUntilItNamesThem(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<input type=hidden value=csrf-value-9><input type=password aria-label=Password value=typed-value-9>
		<a download=a.txt href="data:text/plain,made">Export</a><button onclick="navigator.serviceWorker.register('/sw.js').catch(() => this.after('No worker'))">Work</button>`})
	m := newMachine(t, obj{"results": "text"}, "P=hunter2")
	c := m.stdio(host{})
	for _, settings := range []obj{
		{"allowedOrigins": []string{s.url}},
		{"resourceOrigins": []string{}},
		{"secrets": obj{"P": obj{"env": "P", "origins": []string{"https://app.example"}}}},
		{"devOrigins": []string{"http://localhost:1"}},
	} {
		settings["results"] = "text"
		m.configure(settings)
		s.do(c, "/", []obj{evaluate("post('status=200')")}).is("blocked").says("devOrigins")
		c.act(obj{"type": "mock", "url": "/x"}).is("blocked").says("devOrigins")
		c.act(click("Export"), click("Work"), obj{"type": "wait", "check": "text-contains:No worker"}).ok().says("a download was refused", "devOrigins")
		c.act(obj{"type": "requests", "text": "/"}, obj{"type": "inspect", "target": "Password"}, obj{"type": "inspect", "target": "css:[type=hidden]"}).
			ok().says("GET / 200", "devOrigins").lacks("-value-9")
	}
	s.saw(t)
	m.configure(obj{"results": "text", "allowedOrigins": []string{s.url}, "devOrigins": []string{s.url}})
	s.do(c, "/", []obj{evaluate("post('status=200').then(r => r.status)"), click("Export")}, "download-contains:made").is("verified").says("downloads")
	s.saw(t, "POST /reply?status=200")
	m.configure(obj{"results": "text", "devOrigins": []string{}})
	s.do(c, "/", []obj{evaluate("1")}).is("blocked").says("devOrigins")
}

func TestOutputsAndPicturesInBothForms(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<body style="margin:0"><div id=box style="width:200px;height:100px">Box</div><div style="height:1400px"></div>`})
	c := newMachine(t, nil).stdio(host{})
	r := s.do(c, "/", []obj{evaluate("[1, 2]"), evaluate("'é'.repeat(15000)")}).is("done_unverified").says("more bytes were cut")
	if len(r.Outputs) != 2 || r.Outputs[0].Value != "[1,2]" {
		t.Errorf("outputs: %.300v", r.Outputs)
	}
	shots := []obj{{"type": "screenshot", "options": obj{"fullPage": true}}, {"type": "screenshot", "target": "css:#box"}}
	r = c.call("jev_actions", obj{"actions": shots, "imageInput": true}).ok().says("2 screenshots are attached")
	var sizes []string
	for _, content := range [][]byte{r.images[0].Data, r.images[1].Data, must(os.ReadFile(r.ArtifactPath))} {
		picture, _, _ := image.DecodeConfig(bytes.NewReader(content))
		sizes = append(sizes, fmt.Sprint(picture.Width, "x", picture.Height))
	}
	if got := strings.Join(sizes, " "); got != "1280x1500 200x100 200x100" {
		t.Errorf("the pictures are %s", got)
	}
}

func TestCodeNeitherShowsNorSavesATypedPassword(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<input id=p type=password aria-label=Password>`})
	plan := []obj{fill("Password", `hunter2"x`), evaluate("JSON.stringify(JSON.stringify({p: p.value}))")}
	r := s.do(textClient(t), "/", plan, `js:p.value == 'hunter2"x'`).is("verified").says("{{PASSWORD}}", "will not replay").lacks("hunter2")
	if strings.Contains(string(must(os.ReadFile(r.PlanPath))), "hunter2") {
		t.Error("the saved plan has the password")
	}
}

// signInPages has a sign-in that sets a cookie and a token, and a page that shows both.
func signInPages(t *testing.T) *site {
	s, mux := newPages(t, map[string]string{"/login": `<button autofocus onclick="localStorage.token = 'token-7'; location = '/enter'">Sign in</button><script>location.search && document.querySelector("button").click()</script>`})
	mux.HandleFunc("/enter", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "cookie-value-7", HttpOnly: true})
		http.Redirect(w, r, "/me", http.StatusFound)
	})
	mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		who := "guest"
		if cookie, err := r.Cookie("sid"); err == nil && cookie.Value == "cookie-value-7" {
			who = "ana"
		}
		_, _ = fmt.Fprintf(w, `<body><script>document.body.append("Hello %s, " + localStorage.token); navigator.sendBeacon("/reply?status=200&%[1]s")</script>`, who)
	})
	return s
}

const signedIn = "text-contains:Hello ana, token-7"

func TestALoginIsSavedAndStartsASession(t *testing.T) {
	t.Parallel()
	s, m := signInPages(t), newMachine(t, obj{"results": "text"})
	c := m.stdio(host{})
	save := func(name string) obj { return obj{"type": "save_login", "name": name} }
	s.do(c, "/login", []obj{save("ana")}).is("blocked").says("not signed in")
	for _, name := range []string{"../ana", "/tmp/ana", `a\b`, ".", ""} {
		c.act(save(name)).refused("actions[0].name")
	}
	c.call("jev_run", obj{"url": s.url, "login": "../config"}).refused("login", "is not a name")
	saved := c.act(click("Sign in"), obj{"type": "navigate", "url": "about:blank"}, save("ana")).ok().says("1 cookie", "1 origin").lacks("cookie-value")
	c.call("jev_run", obj{"url": s.url, "login": "bob"}).refused("no login is named bob; there are ana")

	path := regexp.MustCompile(`/\S+/ana\.json`).FindString(saved.text)
	var state struct{ Cookies, Origins []obj }
	if err := json.Unmarshal(must(os.ReadFile(path)), &state); err != nil || state.Cookies[0]["httpOnly"] != true || state.Origins[0]["origin"] != s.url {
		t.Errorf("the file is %v: %v", state, err)
	}
	if file, folder := must(os.Stat(path)).Mode().Perm(), must(os.Stat(filepath.Dir(path))).Mode().Perm(); file != 0o600 || folder != 0o700 {
		t.Errorf("the modes are %v and %v", file, folder)
	}

	me := func(session, login, check string) result {
		return c.call("jev_run", obj{"session": session, "login": login, "url": s.url + "/me", "verify": []string{check}}).is("verified")
	}
	me("other", "", "text-contains:Hello guest, undefined")
	plan := me("other", "ana", signedIn).says("started afresh").PlanPath
	for args, want := range map[string]int{plan: 0, plan + " --login nobody": 2} {
		if _, code := m.cli(strings.Fields("run " + args)...); code != want {
			t.Errorf("run %s exits with %d, want %d", args, code, want)
		}
	}
}

func TestConfiguredCredentialsAreSentAndNeverShown(t *testing.T) {
	t.Parallel()
	s, mux := newPages(t, nil)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if password != "password-value-5" || r.Header.Get("X-Gate") != "Pass header-value-5" {
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = fmt.Fprintf(w, "<p>Inside, with %s and %v<script>console.log(%[1]q)</script>", password, r.Header)
	})
	own := []string{s.url}
	m := newMachine(t, obj{"browser": obj{
		"httpCredentials": []obj{{"username": "ana", "env": "STAGING", "origins": own}},
		"headers":         []obj{{"name": "X-Gate", "value": "Pass header-value-5", "origins": own}},
	}}, "STAGING=password-value-5")
	c := m.stdio(host{})
	r := s.do(c, "/", []obj{{"type": "requests", "text": "/"}, evaluate("document.body.innerText")}, "request:GET /=200").is("verified").says("Inside, with {{HTTP_PASSWORD}}")
	c.call("jev_logs", nil)
	out, _ := m.cli("run", r.PlanPath)
	holds(t, out, "reached=true")
	all, _ := c.transcript()
	for _, secret := range []string{"-value-5", "YW5hOnBhc3N3b3Jk"} {
		if strings.Contains(all+out+string(must(os.ReadFile(r.TracePath)))+string(must(os.ReadFile(r.PlanPath))), secret) {
			t.Errorf("%s was shown", secret)
		}
	}
}
