package session_test

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

var linger = flag.Duration("linger", 0, "how long to go on listening for a browser's own requests")

// recordingProxy forwards nothing. Its function returns the hosts that it was asked for.
func recordingProxy(t *testing.T) (address string, asked func() []string) {
	t.Helper()
	var mu sync.Mutex
	var hosts []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		hosts = append(hosts, r.Host)
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(hosts)))
	}
}

func TestBrowserMakesNoRequestOfItsOwn(t *testing.T) {
	useDisplay(t)
	full, err := browserfind.FindWindowed("")
	noError(t, err)
	home := serve(t, map[string]string{
		"/": `<form action=/in method=post><input name=email aria-label=User><input name=pw type=password aria-label=Key>
			<textarea aria-label=Note></textarea><button>Sign in</button></form>`,
		"/in": `<h1>Welcome</h1><img src="http://asked-for.test/logo.png">`,
	})
	untrusted := httptest.NewTLSServer(nil)
	t.Cleanup(untrusted.Close)
	used := t.TempDir()
	preferences := filepath.Join(used, "Default", "Preferences")
	noError(t, input.WriteFile(preferences, []byte(`{"spellcheck": {"dictionaries": ["en-US"]}, "homepage": "http://mine.test/"}`)))
	t.Cleanup(func() {
		kept, err := os.ReadFile(preferences)
		noError(t, err)
		has(t, string(kept), "http://mine.test/")
	})
	for name, opts := range map[string]session.BrowserOptions{
		"shell": {},
		"full":  {Path: full, Args: []string{"--disable-features=WebUSB"}},
		// Only a kept profile has a password manager.
		"window": {Path: full, Headful: true, ProfileDir: t.TempDir()},
		"used":   {Path: full, ProfileDir: used},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy, asked := recordingProxy(t)
			opts.Args = append(opts.Args, "--proxy-server="+proxy)
			d := start(t, session.Options{Browser: opts})
			d.open(home.URL)
			d.do(`{"type":"type","target":"User","text":"ana@example.com"}, {"type":"type","target":"Key","text":"password123"},
				{"type":"type","target":"Note","text":"zzyx qwfp "}, {"type":"click","target":"Sign in"}`)
			until(t, "the page's own request", func() bool { return slices.Contains(asked(), "asked-for.test") })
			has(t, d.try(`{"type":"navigate","url":%q}`, untrusted.URL).Failure, "ERR_CERT_")
			d.open(home.URL)
			time.Sleep(*linger)
			noError(t, d.Close())
			same(t, "hosts", asked(), []string{"asked-for.test"})
		})
	}
}
