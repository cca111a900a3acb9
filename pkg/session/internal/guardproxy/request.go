package guardproxy

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// maxHead is twice the longest address that Chromium sends.
const maxHead = 4 << 20

var errMalformed = errors.New("not a proxy request")

// request is the head of a request as the browser wrote it. net/http would
// refuse some addresses that browsers send ("/100%") and respell others.
type request struct {
	method, target, proto string
	hostport, path        string
	headers               []string
	length                int64
	speculative           bool
}

func (r *request) tunnel() bool { return r.method == http.MethodConnect }

func readRequest(in *bufio.Reader) (*request, error) {
	lines, err := readHead(in)
	if err != nil {
		return nil, err
	}
	first := strings.Split(lines[0], " ")
	if len(first) != 3 {
		return nil, errMalformed
	}
	r := &request{method: first[0], target: first[1], proto: first[2]}
	authority := r.target
	if !r.tunnel() {
		rest, ok := strings.CutPrefix(r.target, "http://")
		if !ok {
			return nil, errMalformed
		}
		authority, r.path, _ = strings.Cut(rest, "/")
	}
	u, err := url.Parse("http://" + authority)
	if err != nil || u.Host != authority {
		return nil, errMalformed
	}
	r.hostport = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))

	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ":")
		switch strings.ToLower(name) {
		case "proxy-connection":
			line = "Connection:" + value
		case "sec-purpose", "purpose":
			r.speculative = true
		case "content-length":
			if r.length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
				return nil, errMalformed
			}
		case "transfer-encoding": // browsers stream uploads only over HTTP/2, in a tunnel
			return nil, errMalformed
		}
		r.headers = append(r.headers, line)
	}
	return r, nil
}

// readHead returns the lines before the first empty one; there is at least one.
func readHead(in *bufio.Reader) ([]string, error) {
	var head []byte
	for len(head) < maxHead {
		part, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		head = append(head, part...)
		if n := len(head) - 4; n >= 0 && string(head[n:]) == "\r\n\r\n" {
			return strings.Split(string(head[:n]), "\r\n"), nil
		}
	}
	return nil, errMalformed
}

// write sends the request and its body to a server or, if relay is set, to that proxy.
func (r *request) write(w io.Writer, body io.Reader, relay *url.URL) error {
	target, credentials := "/"+r.path, ""
	if relay != nil {
		target, credentials = r.target, authorization(relay)
	}
	lines := append([]string{r.method + " " + target + " " + r.proto}, r.headers...)
	if _, err := io.WriteString(w, strings.Join(lines, "\r\n")+"\r\n"+credentials+"\r\n"); err != nil {
		return err
	}
	_, err := io.CopyN(w, body, r.length)
	return err
}
