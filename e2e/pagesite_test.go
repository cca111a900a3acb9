package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"
)

// newPages serves pages by path, and records each request that is no GET. /reply answers with its
// query's status and body, after its ms. /never does not answer.
func newPages(t *testing.T, pages map[string]string) (*site, *http.ServeMux) {
	s, mux, over := &site{}, http.NewServeMux(), make(chan struct{})
	for path, page := range pages {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><meta charset=utf-8><script>const post = (query) => fetch("/reply?" + query, {method: "POST"})</script>`+page)
		})
	}
	mux.HandleFunc("/reply", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		ms, _ := strconv.Atoi(query.Get("ms"))
		time.Sleep(time.Duration(ms) * time.Millisecond)
		w.WriteHeader(must(strconv.Atoi(query.Get("status"))))
		_, _ = io.WriteString(w, query.Get("body"))
	})
	mux.HandleFunc("/never", func(http.ResponseWriter, *http.Request) { <-over })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			s.record("%s %s", r.Method, r.URL.RequestURI())
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { close(over); server.Close() })
	s.url = server.URL
	return s, mux
}

// textClient talks to a server whose results are in the text form.
func textClient(t *testing.T) *client {
	return newMachine(t, obj{"results": "text"}).stdio(host{})
}

// do runs a plan on a page, or with an empty path where the browser is.
func (s *site) do(c *client, path string, plan []obj, checks ...string) result {
	c.t.Helper()
	args := obj{"plan": plan, "verify": checks}
	if path != "" {
		args["url"] = s.url + path
	}
	return c.call("jev_run", args)
}

func (c *client) act(actions ...obj) result {
	c.t.Helper()
	return c.call("jev_actions", obj{"actions": actions})
}
