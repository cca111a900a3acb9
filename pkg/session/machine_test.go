//go:build linux

package session_test

import (
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// filesIn returns the content of each file in a folder.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range namesIn(t, dir) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		noError(t, err)
		files[name] = string(content)
	}
	return files
}

// mkcertUser makes a home whose user has run mkcert, and has a client certificate. It returns
// their database, and the address of a server of theirs that asks for that certificate.
func mkcertUser(t *testing.T) (database, address string) {
	t.Helper()
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("CAROOT", filepath.Join(home, "ca"))
	t.Setenv("TRUST_STORES", "nss") // Never this machine's own.
	database = filepath.Join(home, ".pki", "nssdb")
	noError(t, os.MkdirAll(database, 0o700))
	output(t, "certutil", "-N", "--empty-password", "-d", database)
	output(t, "mkcert", "-install", "-ecdsa", "localhost")
	output(t, "mkcert", "-client", "-ecdsa", "-pkcs12", "ana")
	output(t, "pk12util", "-i", "ana-client.p12", "-W", "changeit", "-d", database)

	certificate, err := tls.LoadX509KeyPair("localhost.pem", "localhost-key.pem")
	noError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writePage(w, fmt.Sprintf("<p>client certificates: %d", len(r.TLS.PeerCertificates)))
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequestClientCert, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	t.Cleanup(server.Close)
	return database, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

func TestUsersCertificateAuthority(t *testing.T) {
	database, address := mkcertUser(t)
	refusal := func(d *driver, address string) any { return d.try(`{"type":"navigate","url":%q}`, address).Failure }
	stranger := httptest.NewTLSServer(nil)
	t.Cleanup(stranger.Close)
	before := filesIn(t, database)
	eachBuild(t, func(t *testing.T, path string) {
		// The list of origins puts the guard's proxy in between.
		d := start(t, session.Options{Browser: session.BrowserOptions{Path: path}, AllowedOrigins: []string{"https://localhost:*", "https://127.0.0.1:*"}})
		d.open(address)
		has(t, d.look().Text(), "client certificates: 0")
		has(t, refusal(d, stranger.URL), "ERR_CERT_AUTHORITY_INVALID", "browser.insecureOrigins")
		has(t, refusal(d, strings.Replace(address, "localhost", "127.0.0.1", 1)), "ERR_CERT_COMMON_NAME_INVALID", "another host name")
	})
	same(t, "the user's database is as it was", maps.Equal(filesIn(t, database), before), true)

	// A kept profile does not go on trusting what its user no longer does.
	kept := session.Options{Browser: session.BrowserOptions{ProfileDir: t.TempDir()}}
	d := start(t, kept)
	d.open(address)
	noError(t, d.Close())
	noError(t, os.RemoveAll(database))
	d = start(t, kept)
	refused := d.try(`{"type":"navigate","url":%q}`, address)
	advice := strings.Split(fmt.Sprint(refused.Failure, refused.Notes), "`")
	noError(t, d.Close())

	// The advice works, and leads to the newer place.
	if len(advice) != 3 {
		t.Fatalf("want one whole command in %q", advice)
	}
	output(t, "sh", "-c", advice[1])
	has(t, namesIn(t, ".local/share/pki/nssdb"), "cert9.db")
	start(t, kept).open(address)
}

func TestUsersTimeZone(t *testing.T) {
	home := serve(t, map[string]string{"/": `<script>document.write("<p>" + new Date("2026-07-01T12:00Z").toTimeString())</script>`})
	t.Setenv("TZ", ":/usr/share/zoneinfo/Asia/Kolkata")
	eachBuild(t, func(t *testing.T, path string) {
		d := start(t, session.Options{Browser: session.BrowserOptions{Path: path}})
		d.open(home.URL)
		has(t, d.look().Text(), "17:30:00 GMT+0530")
		d.do(`{"type":"emulate","options":{"timezone":"Asia/Tokyo"}}, {"type":"emulate"}`)
		d.open(home.URL)
		has(t, d.look().Text(), "17:30:00 GMT+0530")
	})
}
