package guardproxy

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/jev-mcp/jev-mcp/internal/origin"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, cfg Config) *Proxy {
	t.Helper()
	cfg.BrowserArgs = []string{"--host-resolver-rules=MAP mapped.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *localhost"}
	p := must(Start(cfg))
	t.Cleanup(p.Close)
	return p
}

// listen runs a server that hands each connection to handle, and returns its host and port.
func listen(t *testing.T, handle func(conn net.Conn, in *bufio.Reader)) string {
	t.Helper()
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() { defer conn.Close(); handle(conn, bufio.NewReader(conn)) }()
		}
	}()
	return l.Addr().String()
}

// mirror answers with the head that it got, and hangs up.
func mirror(conn net.Conn, in *bufio.Reader) {
	lines, _ := readHead(in)
	fmt.Fprint(conn, "HTTP/1.1 200 OK|", strings.Join(lines, "|"))
}

func open(t *testing.T, p *Proxy, lines ...string) net.Conn {
	t.Helper()
	conn := must(net.Dial("tcp", p.Addr()))
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprint(conn, strings.Join(lines, "\r\n"), "\r\n\r\n")
	return conn
}

func exchange(t *testing.T, p *Proxy, lines ...string) string {
	t.Helper()
	reply, _ := io.ReadAll(open(t, p, lines...))
	return string(reply)
}

func TestRequestAndReplyAreUntouched(t *testing.T) {
	_, port, _ := net.SplitHostPort(listen(t, mirror))
	p := start(t, Config{})
	for _, host := range []string{"127.0.0.1", "app.localhost", "mapped.test"} {
		got := exchange(t, p, "GET http://"+host+":"+port+"/100%|//?a;b HTTP/1.1", "x-odd: 1", "Proxy-Connection: keep-alive")
		if want := "HTTP/1.1 200 OK|GET /100%|//?a;b HTTP/1.1|x-odd: 1|Connection: keep-alive"; got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

func TestWhatPasses(t *testing.T) {
	var reached atomic.Int32
	count := func(conn net.Conn, in *bufio.Reader) { reached.Add(1); mirror(conn, in) }
	site, cdn, other := listen(t, count), listen(t, count), listen(t, count)
	blocks := make(chan string, 1)
	p := start(t, Config{
		Navigation: must(origin.Parse([]string{"http://" + site})),
		Resources:  must(origin.Parse([]string{"http://" + cdn})),
		OnBlock:    func(url, why string) { blocks <- url + " " + why },
	})
	for _, tc := range []struct{ request, header, block string }{
		{"GET http://" + site + "/", "Sec-Purpose: prefetch", ""},
		{"GET http://" + cdn + "/", "A: b", ""},
		{"CONNECT " + cdn, "\r\nGET / HTTP/1.1", ""},
		{"GET http://" + cdn + "/", "Sec-Purpose: prefetch;prerender", "http://" + cdn + "/ a prefetch"},
		{"GET http://" + other + "/x", "Host: " + site, "http://" + other + "/x a request"},
		{"CONNECT " + other, "A: b", other + " a request"},
	} {
		reply := exchange(t, p, tc.request+" HTTP/1.1", tc.header)
		passed := reached.Swap(0) == 1
		if passed != (tc.block == "") || passed != (reply != "") {
			t.Fatalf("%s: reached its server: %v; reply %q", tc.request, passed, reply)
		}
		if !passed {
			if got := <-blocks; !strings.HasPrefix(got, tc.block) {
				t.Errorf("%s: reported %q", tc.request, got)
			}
		}
	}
}

func TestEveryRequestOnAConnectionIsJudged(t *testing.T) {
	bodies := make(chan string, 3)
	cdn := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { bodies <- string(must(io.ReadAll(r.Body))) }))
	defer cdn.Close()
	post := "POST " + cdn.URL + "/ HTTP/1.1\r\nHost: a\r\nContent-Length: 3"
	conn := open(t, start(t, Config{Navigation: must(origin.Parse(nil))}), post)
	fmt.Fprint(conn, "one", post, "\r\n\r\ntwo")
	if got := <-bodies + <-bodies; got != "onetwo" {
		t.Errorf("got %q", got)
	}
	fmt.Fprint(conn, post, "\r\nSec-Purpose: prefetch\r\n\r\nbad")
	_, _ = io.ReadAll(conn)
	if cdn.Close(); len(bodies) > 0 {
		t.Error("a prefetch passed on a used connection")
	}
}

func TestStreamsFlowUntilClose(t *testing.T) {
	ended := make(chan struct{})
	site := listen(t, func(conn net.Conn, in *bufio.Reader) {
		fmt.Fprintln(conn, "first event")
		_, _ = io.ReadAll(in)
		close(ended)
	})
	p := start(t, Config{})
	if got := must(bufio.NewReader(open(t, p, "GET http://"+site+"/ HTTP/1.1")).ReadString('\n')); got != "first event\n" {
		t.Errorf("got %q", got)
	}
	p.Close()
	<-ended
}

func through(t *testing.T, setting string) *Proxy {
	t.Helper()
	return start(t, Config{Upstream: must(Upstream(setting, func(string) string { return "" }))})
}

func TestUpstreamGetsCredentialsButNeverLoopback(t *testing.T) {
	p := through(t, "http://ann:p%40ss@"+listen(t, func(conn net.Conn, in *bufio.Reader) {
		lines, _ := readHead(in)
		fmt.Fprint(conn, "HTTP/1.1 200 Fine\r\n\r\n", strings.Join(lines, "|"))
	}))
	const credentials = "Proxy-Authorization: Basic YW5uOnBAc3M="
	for request, want := range map[string]string{
		"GET http://site.test/a":                "HTTP/1.1 200 Fine\r\n\r\nGET http://site.test/a HTTP/1.1|" + credentials,
		"CONNECT site.test:443":                 "HTTP/1.1 200 OK\r\n\r\nCONNECT site.test:443 HTTP/1.1|Host: site.test:443|" + credentials,
		"GET http://" + listen(t, mirror) + "/": "HTTP/1.1 200 OK|GET / HTTP/1.1",
	} {
		if got := exchange(t, p, request+" HTTP/1.1"); got != want {
			t.Errorf("%s: got %q, want %q", request, got, want)
		}
	}
}

func TestSOCKSUpstreamResolvesTheName(t *testing.T) {
	p := through(t, "socks5://"+listen(t, func(conn net.Conn, in *bufio.Reader) {
		_, _ = in.Discard(3) // the greeting
		_, _ = conn.Write([]byte{5, 0})
		request := make([]byte, 5+len("site.test")+2)
		_, _ = io.ReadFull(in, request)
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		fmt.Fprintf(conn, "%s|", request[5:len(request)-2])
		mirror(conn, in)
	}))
	if got := exchange(t, p, "GET http://site.test/ HTTP/1.1"); got != "site.test|HTTP/1.1 200 OK|GET / HTTP/1.1" {
		t.Errorf("got %q", got)
	}
}

func TestFailureHangsUpAndIsRemembered(t *testing.T) {
	answer := func(status string) string {
		return "ann:hunter2@" + listen(t, func(conn net.Conn, in *bufio.Reader) {
			_, _ = readHead(in)
			fmt.Fprint(conn, "HTTP/1.1 ", status, "\r\n\r\n")
		})
	}
	const get, connect = "GET http://site.test:8/", "CONNECT site.test:8"
	for _, tc := range []struct{ upstream, request, want string }{
		{"", get, "no such host"},
		{"gone.test:1", get, "the proxy gone.test:1 failed"},
		{answer("407 No"), get, "user and password"},
		{answer("407 No"), connect, "user and password"},
		{answer("502 No"), connect, "answered 502"},
		{"https://" + listen(t, func(conn net.Conn, in *bufio.Reader) {
			fmt.Fprint(conn, "HTTP/1.1 400 Plain\r\n\r\n")
			_, _ = io.Copy(io.Discard, in)
		}), connect, "tls"},
		{listen(t, func(net.Conn, *bufio.Reader) {}), get, "hung up"},
	} {
		p := through(t, tc.upstream)
		reply := exchange(t, p, tc.request+" HTTP/1.1")
		why := fmt.Sprint(p.LastError("site.test:8"))
		if reply != "" || !strings.Contains(why, tc.want) || strings.Contains(why, "hunter2") || strings.Contains(why, "proxy") != (tc.upstream != "") {
			t.Errorf("%+v: reply %q, error %q", tc, reply, why)
		}
	}
}

func TestUpstream(t *testing.T) {
	for _, tc := range []struct {
		setting string
		env     map[string]string
		want    string // for http://a.test, https://a.test and https://b.test
	}{
		{"p.test:1", map[string]string{"HTTP_PROXY": "other", "no_proxy": "b.test"}, "http://p.test:1 http://p.test:1 <nil> "},
		{"", map[string]string{"https_proxy": "http://p.test:2"}, "<nil> http://p.test:2 http://p.test:2 "},
		{"", map[string]string{"HTTP_PROXY": "p.test:3", "ALL_PROXY": "socks5://p.test:4"}, "http://p.test:3 socks5://p.test:4 socks5://p.test:4 "},
	} {
		pick := must(Upstream(tc.setting, func(name string) string { return tc.env[name] }))
		got := ""
		for _, address := range []string{"http://a.test", "https://a.test", "https://b.test"} {
			got += fmt.Sprint(must(pick(must(url.Parse(address))))) + " "
		}
		if got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
	if pick, err := Upstream("", func(string) string { return "" }); pick != nil || err != nil {
		t.Errorf("with no proxy: got a function or %v", err)
	}
	_, err := Upstream("", func(string) string { return "http://ann:hunter2%@p.test" })
	if err == nil || !strings.Contains(err.Error(), "HTTP_PROXY") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
