//go:build hosts

package hosts

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

const orderForm = `<!doctype html><title>Shop</title><h1>Woollens from Quito</h1>
<form method="post" action="/orders"><label>Product <input name="product"></label> <button>Add to list</button></form>
<a href="/hours">Opening hours</a>`

// shop is a site that records the forms and links that were used.
type shop struct {
	url    string
	mu     sync.Mutex
	events []string
}

func newShop(t *testing.T) *shop {
	s := new(shop)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, orderForm)
	})
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		s.record(r.FormValue("product"))
		fmt.Fprintf(w, "%s<p>Your list has %s.", orderForm, html.EscapeString(r.FormValue("product")))
	})
	mux.HandleFunc("GET /hours", func(w http.ResponseWriter, _ *http.Request) {
		s.record("hours")
		fmt.Fprint(w, "<!doctype html><title>Hours</title><p>We open at nine.")
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *shop) record(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, event)
}

// saw requires exactly these events since it was last asked.
func (s *shop) saw(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.events, want) {
		t.Errorf("the shop saw %q, want %q", s.events, want)
	}
	s.events = nil
}
