package session_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Each encoding leaves one of the password's words as it is.
const loginPassword = `zebra&"é <quokka>/9`

func secretFor(origin string) []run.Secret {
	return []run.Secret{{Name: "PW", Value: loginPassword, Allows: func(o string) bool { return o == origin }}}
}

func asJSON(t testing.TB, values ...any) string {
	t.Helper()
	data, err := json.Marshal(values)
	noError(t, err)
	return string(data)
}

func TestPrivateInputsAreNeverRead(t *testing.T) {
	t.Parallel()
	d := visit(t, `<form><input type=password id=p aria-label=Password value=zebra><input type=hidden name=csrf value=quokka>
		<input type=file id=f aria-label=Photo><label>PIN <input type=password value=zebra></label>
		<button type=button aria-labelledby="l p"><span id=l>Named</span></button>
		<button type=button onclick="p.type = 'text'">Show</button></form>
		<script>const files = new DataTransfer(); files.items.add(new File([""], "okapi.png")); f.files = files.files</script>`)
	lacks(t, asJSON(t, d.look()), "zebra", "quokka", "okapi")
	chooser := &picker{picks: []string{"Show"}}
	_, result := d.pursue(chooser, taskOf(t, "", "field:Password=zebra"), run.Options{})
	wantStatus(t, result, run.CheckFailed)
	lacks(t, asJSON(t, d.look()), "zebra") // A field that the page unmasks is still a password.
	lacks(t, chooser.asked[0].Options, "Password", "PIN", "Photo")
}

func TestPasswordsAreNeverEchoed(t *testing.T) {
	t.Parallel()
	home := serve(t, map[string]string{"/": `<h1>Sign in</h1><form action=/echo><input name=user aria-label=User>
		<input type=password name=pw aria-label=Key onchange="log(this.value); console.log(this.value, {pw: this.value})"><button>Sign in</button></form>`})
	home.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<meta charset=utf-8><title>%s</title><h1 style="text-transform: uppercase">Welcome %[1]s</h1><p>%s%[1]s</p>
			<input aria-label=Copy value="%[1]s"><select aria-label=Pick><option>%[1]s<option>b</select>
			<p>%[1]s <button onclick="alert(document.title)">Greet %[1]s</button>
			<script>fetch("/fail" + location.search); throw new Error(JSON.stringify(document.title))</script>`,
			html.EscapeString(r.FormValue("pw")), strings.Repeat("x", 110))
	})
	home.HandleFunc("/fail", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, asJSON(t, r.FormValue("pw")), http.StatusUnauthorized)
	})
	typed := func(text string) string {
		return fmt.Sprintf(`{"type":"type","target":"Key","text":%q,"submit":true}`, text)
	}
	for name, c := range map[string]struct {
		plan, shown string
		picks       []string
		secrets     []run.Secret
	}{
		"a secret that is picked": {"", "{{PW}}", []string{`"Key"=PW`, `button "Sign in"`}, secretFor(home.URL)},
		"a secret in a plan":      {typed("{{PW}}"), "{{PW}}", nil, secretFor(home.URL)},
		"a password in a plan":    {typed(loginPassword), "{{PASSWORD}}", nil, nil},
		"a password at the focus": {fmt.Sprintf(`{"type":"click","target":"Key"},{"type":"type","text":%q,"submit":true}`, loginPassword), "{{PASSWORD}}", nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			hide := redact.New()
			d := fresh(t, session.Options{Redact: hide.String})
			d.site = home
			var traced bytes.Buffer
			chooser := &picker{picks: append(c.picks, "Greet", "accept")}
			task := taskOf(t, c.plan, "text-contains:never")
			task.URL = home.URL
			_, result := d.pursue(chooser, task, run.Options{Secrets: c.secrets, Redactor: hide, Trace: trace.NewWriter(&traced, trace.Options{})})
			wantStatus(t, result, run.CheckFailed)
			d.wantLog(loginPassword)
			until(t, "the failed request", func() bool { return strings.Contains(d.logged("error"), "401: ") })
			for what, text := range map[string]string{
				"result": asJSON(t, result), "questions": asJSON(t, chooser.asked), "trace": traced.String(), "logs": d.logged(""),
			} {
				t.Run(what, func(t *testing.T) {
					has(t, text, c.shown)
					lacks(t, strings.ToLower(text), "zebra", "quokka")
				})
			}
		})
	}
}

func TestSecretStaysOnItsOrigins(t *testing.T) {
	t.Parallel()
	const field = `<input type=password aria-label=%s oninput="log(location.origin)">`
	d := visit(t, fmt.Sprintf(field, "Outer")+`<iframe src="CROSS/inner"></iframe><iframe sandbox=allow-scripts src="/boxed"></iframe>`+
		`<input type=password aria-label=Trap onfocus="frames[0].focus(); frames[0].postMessage('', '*')">`,
		"/inner", fmt.Sprintf(field, "Inner")+`<script>onmessage = () => document.querySelector("input").focus()</script>`, "/boxed", fmt.Sprintf(field, "Boxed"))
	enterInto := func(origin, target string) *run.Result {
		_, result := d.pursue(nil, taskOf(t, fmt.Sprintf(`{"type":"type","target":%q,"text":"{{PW}}"}`, target)),
			run.Options{Secrets: secretFor(origin), PlanOnly: true})
		return result
	}
	top, framed := d.site.URL, d.site.cross()
	has(t, enterInto(top, "Inner").Message, "not allowed on")
	has(t, enterInto(top, "Boxed").Message, "not allowed on")
	has(t, enterInto(framed, "Outer").Message, "not allowed on")
	d.click("Inner")
	has(t, enterInto(top, "").Message, "not allowed on "+framed)
	d.wantLog()

	chooser := &picker{}
	d.pursue(chooser, taskOf(t, ""), run.Options{Secrets: secretFor(framed)})
	has(t, chooser.asked[0].Options, "Inner")
	lacks(t, chooser.asked[0].Options, "Outer")

	// A field that hands the focus to another origin's frame does not take the secret along.
	enterInto(top, "Trap")
	d.wantLog()

	wantStatus(t, enterInto(framed, "Inner"), run.DoneUnverified)
	has(t, d.site.take(), framed)
}

func TestStorageState(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home, other := serve(t, nil), newWitness(t)
		home.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><p>sent: %s<script>document.write("<p>script: " + document.cookie + "<p>stored: " + localStorage.token)</script>`, r.Header.Get("Cookie"))
		})
		file := filepath.Join(t.TempDir(), "state.json")
		noError(t, os.WriteFile(file, fmt.Appendf([]byte("\ufeff"), `{"cookies": [
			{"name": "sid", "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "Lax"},
			{"name": "kept", "value": "2", "domain": "127.0.0.1", "path": "/", "expires": 4102444800.5, "httpOnly": false, "secure": false, "sameSite": "Strict"},
			{"name": "expired", "value": "3", "domain": "127.0.0.1", "path": "/", "expires": 1000, "httpOnly": false, "secure": false, "sameSite": "Lax"},
			{"name": "ad", "value": "4", "domain": ".ads.test", "path": "/", "expires": -1, "httpOnly": false, "secure": false, "sameSite": "None"}],
			"origins": [{"origin": %q, "localStorage": [{"name": "x", "value": "y"}]}, {"origin": %q, "localStorage": [{"name": "token", "value": "é\"'"}]}]}`,
			other.URL, home.URL), 0o600))
		d := enter(t, b, home, session.Options{StorageState: file, AllowedOrigins: []string{home.URL}})
		page := d.look()
		has(t, page.Text(), "sid=1", "script: kept=2\n", `stored: é"'`)
		lacks(t, page.Text(), "expired")
		same(t, "events", page.Events, []string{`left out of the storage state: 1 cookie that the browser refused ("ad")`})
		same(t, "tabs", len(d.State().Tabs), 1)
		requests, _ := other.seen()
		same(t, "requests to the other origin", requests, nil)
		has(t, enter(t, b, home, session.Options{}).look().Text(), "sent:\n", "stored: undefined")
	})
}

func TestStorageStateOfAnotherShape(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		`{"policy": "pi"}`:  "neither cookies nor origins",
		`[{"name": "sid"}]`: "browser.storageState",
		`{"cookies": [{"name": "sid", "value": "zebra"}]}`: "cookies[0]",
		`{"origins": [{"origin": "app.test"}]}`:            "origins[0].origin",
	} {
		file := filepath.Join(t.TempDir(), "state.json")
		noError(t, os.WriteFile(file, []byte(content), 0o600))
		s, err := session.Open(t.Context(), session.Options{StorageState: file, Browser: loopback.Browser()})
		if err == nil {
			noError(t, s.Close())
		}
		has(t, err, want)
		lacks(t, err, "zebra")
	}
}

func writePage(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/html")
	_, _ = io.WriteString(w, preamble+text)
}
