package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestASecretIsHiddenHoweverAFieldCutsOrQuotesIt(t *testing.T) {
	t.Parallel()
	secrets := map[string]string{"LONG": strings.Repeat("k3Yq9-zX", 3) + strings.Repeat("w7Rt2_mB", 5), "QUOTED": `pa"ss\w0rd'<&>-77x`}
	s, _ := newPages(t, map[string]string{"/keys": `<label>Key <input oninput="echo(this.value)"></label><label>Short <input maxlength=20></label>
		<label>Tiny <input maxlength=6></label><p id=halves></p><button id=named></button>
		<script>function echo(text) {
			halves.replaceChildren(text.slice(0, 9), Object.assign(document.createElement("a"), {href: "/x", textContent: text.slice(9)}));
			named.textContent = "Use " + "this key ".repeat(8) + text;
		}</script>`})
	settings, env := obj{}, []string{}
	for name, value := range secrets {
		settings[name], env = obj{"env": name, "origins": []string{s.url}}, append(env, name+"="+value)
	}
	m := newMachine(t, obj{"secrets": settings}, env...)
	c := m.stdio(host{})
	var traces string
	for name := range secrets {
		placeholder := "{{" + name + "}}"
		r := s.do(c, "/keys", []obj{fill("Key", placeholder), fill("Short", placeholder), fill("Tiny", placeholder), click("Use")}, "field:Key=x").says(placeholder)
		c.call("jev_state", obj{"read": true, "find": "key short tiny"}).says(placeholder)
		c.call("jev_state", obj{"find": "link"})
		c.act(obj{"type": "read", "target": "Short"}).says(placeholder)
		traces += string(must(os.ReadFile(r.TracePath)))
	}
	all, _ := c.transcript()
	for _, piece := range []string{"k3Yq9", "w7Rt2", "w0rd", "-77x", `pa\"ss`, "pa'ss"} {
		if i := strings.Index(all+traces, piece); i >= 0 {
			t.Errorf("%q leaks in: %s", piece, (all + traces)[max(i-200, 0):i+20])
		}
	}
}

func TestAPasswordThatIsAnOrdinaryWord(t *testing.T) {
	t.Parallel()
	const form = `<form method=post action=/home><label>Password <input type=password name=word></label><button>Enter</button></form>`
	for _, login := range []string{"/admin/login", "/login"} {
		t.Run(login, func(t *testing.T) {
			s, mux := newPages(t, map[string]string{login: form, "/admin/panel": `<h1>Panel</h1>`})
			mux.HandleFunc("POST /home", func(w http.ResponseWriter, r *http.Request) {
				s.record("password %s", r.FormValue("word"))
				_, _ = io.WriteString(w, `<!doctype html><a href=/admin/panel>Open admin panel</a>`)
			})
			m := newMachine(t, obj{"results": "text"})
			c, signIn := m.stdio(host{}), []obj{fill("Password", "admin"), click("Enter")}
			// The word is hidden only if the site had not used it before it was typed.
			label := map[string]string{"/admin/login": "Open admin panel", "/login": "Open {{PASSWORD}} panel"}[login]
			s.do(c, login, signIn).says(label)
			c.act(click(label)).ok().says("# Panel")

			r := s.do(c, login, append(signIn, click("Open admin panel"), obj{"type": "navigate", "url": s.url + "/admin/panel"}), "url-contains:/admin/panel").is("verified")
			plan := string(must(os.ReadFile(r.PlanPath)))
			holds(t, plan, `"start": "`+s.url+login+`"`, `"text": "{{PASSWORD}}"`, `"url": "`+s.url+`/admin/panel"`)
			m.env = append(m.env, "PASSWORD=admin")
			if _, code := m.cli("run", "--task-file", r.PlanPath); code != 0 {
				t.Errorf("the replay exits %d:\n%s", code, plan)
			}
			s.saw(t, strings.Split(strings.Repeat(",POST /home,password admin", 3), ",")[1:]...)
		})
	}
}

func TestWhatASavedPlanKeepsOfSecretsAndTheirLikes(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/": `<label>User <input></label><label>Password <input type=password></label>`})
	c := newMachine(t, obj{"secrets": obj{"KEY": obj{"env": "KEY", "origins": []string{s.url}}}}, "KEY=xkqzpwmrtvbn").stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/home/{{KEY}}"})
	r := s.do(c, "", []obj{fill("User", "testuser1"), fill("Password", "testuser1!")}, "field:User=testuser1").is("verified")
	holds(t, string(must(os.ReadFile(r.PlanPath))), "/home/{{KEY}}", `"text": "testuser1"`, `"text": "{{PASSWORD}}"`)
	c.call("jev_run", obj{"url": strings.Replace(s.url, "//", "//ana:Zq9#tPx77@", 1)}).lacks("tPx77").refused("%23")
}

func TestALoginInAnAddressIsASecret(t *testing.T) {
	t.Parallel()
	const secret, escaped = "s3same/open now", "s3same%2Fopen%20now"
	s, mux := newPages(t, nil)
	other, otherMux := newPages(t, nil)
	guarded := func(w http.ResponseWriter, r *http.Request) {
		user, word, _ := r.BasicAuth()
		if user != "ana" || word != secret {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			http.Error(w, "Who are you?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `<!doctype html><p>Staging</p><button onclick="fetch('/api', {method: 'POST'})">Send</button>`)
	}
	mux.HandleFunc("/", guarded)
	otherMux.HandleFunc("/", guarded)
	m := newMachine(t, nil)
	c := m.stdio(host{})
	withLogin := func(address, word string) string { return strings.Replace(address, "//", "//ana:"+word+"@", 1) }

	c.call("jev_run", obj{"url": withLogin(s.url, "wrong-guess")}).says("401")
	r := c.call("jev_run", obj{"url": withLogin(s.url, escaped) + "/app", "plan": []obj{click("Send")}, "verify": []string{"request:POST /api=200", "no-errors"}}).is("verified")
	c.call("jev_run", obj{"url": other.url}).says("Who are you?")
	c.act(obj{"type": "navigate", "url": other.url + "/?{{PASSWORD}}"}).is("blocked").says("not allowed")
	c.call("jev_logs", obj{})

	m.env = append(m.env, "PASSWORD="+secret)
	out, code := m.cli("run", "--task-file", r.PlanPath)
	if code != 0 {
		t.Errorf("the replay exits %d", code)
	}
	plan := string(must(os.ReadFile(r.PlanPath)))
	holds(t, plan, withLogin(s.url, "{{PASSWORD}}"))
	all, _ := c.transcript()
	if all += plan + out + string(must(os.ReadFile(r.TracePath))); strings.Contains(all, "s3same") || strings.Contains(all, "wrong-guess") {
		t.Errorf("the password leaks:\n%s", all)
	}
}
