package session_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// selfSigned starts an HTTPS server with a certificate of its own.
func selfSigned(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	noError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	noError(t, err)
	srv := httptest.NewUnstartedServer(handler)
	srv.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}, MinVersion: tls.VersionTLS12}
	srv.Config.ErrorLog = log.New(io.Discard, "", 0)
	srv.StartTLS()
	t.Cleanup(srv.Close)
	return srv.URL
}

func TestInsecureOrigins(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		var once sync.Once
		socket := make(chan bool)
		dev := selfSigned(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/socket" {
				once.Do(func() { close(socket) })
			}
			writePage(w, `<h1>Dev at `+r.URL.Path+`</h1><a target=_blank href="/second">Tab</a><script>new WebSocket("/socket")</script>`)
		})
		other := selfSigned(t, func(http.ResponseWriter, *http.Request) { t.Error("the untrusted server got a request") })
		home := serve(t, map[string]string{"/": fmt.Sprintf(`<iframe src="%s/framed"></iframe><a target=_blank href="%[1]s/popup">Popup</a><a href=%q>Other</a>`, dev, other)})
		refused := func(d *driver, address string) {
			t.Helper()
			result := d.try(`{"type":"navigate","url":%q}`, address)
			has(t, result.Failure, "ERR_CERT_", "add "+address+" to browser.insecureOrigins")
			lacks(t, describe(d.look()), "Advanced", "safety") // the browser's warning page
		}
		refused(enter(t, b, home, session.Options{}), dev)

		d := enter(t, b, home, session.Options{InsecureOrigins: []string{dev}})
		has(t, d.look().Text(), "Dev at /framed")
		has(t, d.click("Popup").Page.Text, "Dev at /popup")
		has(t, d.click("Tab").Page.Text, "Dev at /second")
		until(t, "the WebSocket", func() bool {
			select {
			case <-socket:
				return true
			default:
				return false
			}
		})
		refused(d, other)
		d.open(home.URL)
		has(t, d.click("Other").Notes, "browser.insecureOrigins")
	})
}

func TestProxy(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	credentials := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:hunter2"))
	// The stub answers for one made-up site, and forwards nothing.
	stub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch asked = append(asked, r.Host); {
		case r.Header.Get("Proxy-Authorization") != credentials:
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Host == "shop.test":
			writePage(w, "<h1>By proxy</h1>")
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer stub.Close()
	host := stub.Listener.Addr().String()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	home := serve(t, map[string]string{"/": "<h1>Local</h1>"})
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		works := func(d *driver) {
			t.Helper()
			has(t, d.look().Text(), "Local")
			d.open("http://shop.test/")
			has(t, d.look().Text(), "By proxy")
			has(t, d.try(`{"type":"navigate","url":"https://shop.test/"}`).Failure, "the proxy "+host+" failed", "502")
			lacks(t, d.logged(""), "hunter2")
		}
		works(enter(t, b, home, session.Options{Proxy: "ann:hunter2@" + host}))
		d := enter(t, b, home, session.Options{Proxy: host})
		has(t, d.try(`{"type":"navigate","url":"http://shop.test/"}`).Failure, "user and password")

		t.Setenv("http_proxy", "http://ann:hunter2@"+host)
		t.Setenv("HTTPS_PROXY", "http://ann:hunter2@"+host)
		t.Setenv("no_proxy", "direct.test")
		d = enter(t, b, home, session.Options{})
		works(d)
		has(t, d.try(`{"type":"navigate","url":"http://direct.test/"}`).Failure, "no such host")
	})
	mu.Lock()
	defer mu.Unlock()
	lacks(t, asked, "127.0.0.1", "localhost", "direct.test")
}

func TestAttachToARunningBrowser(t *testing.T) {
	eachBuild(t, func(t *testing.T, path string) {
		out, profile := newWitness(t), t.TempDir()
		home := serve(t, map[string]string{
			"/":    out.in(`<script>document.write("<p>cookies: " + document.cookie)</script><p><a href="OUT/x">Out</a>`),
			"/own": `<script>document.cookie = "owner=1"</script><h1>The owner's tab</h1>`,
		})
		owner := start(t, session.Options{Browser: session.BrowserOptions{Path: path, ProfileDir: profile, Args: []string{"--remote-debugging-port=0"}}})
		owner.open(home.URL + "/own")
		var port string
		until(t, "the DevTools port", func() (found bool) {
			text, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
			port, _, found = strings.Cut(string(text), "\n")
			return found
		})
		t.Setenv("HTTP_PROXY", out.URL)
		guest := start(t, session.Options{AllowedOrigins: []string{home.URL}, Browser: session.BrowserOptions{CDPURL: "http://127.0.0.1:" + port}})
		guest.open(home.URL)
		lacks(t, guest.look().Text(), "owner")
		same(t, "the guest's tabs", len(guest.State().Tabs), 1)
		has(t, guest.try(`{"type":"click","target":"Out"}`).Stopped, "outside the allowed origins")
		requests, _ := out.seen()
		same(t, "requests outside", requests, nil)

		// The guest's guard does not hold the browser's other tabs, which outlast it.
		owner.do(`{"type":"tab","index":0},{"type":"navigate","url":%q}`, out.URL)
		noError(t, guest.Close())
		has(t, owner.look().Text(), "Outside")
		until(t, "the guest's tab to close", func() bool { return len(owner.State().Tabs) == 1 })
	})
}
