package session

import (
	"maps"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const maxLogins = 100

// credentials are what a session sends to some origins alone. They are guarded by the monitor's lock.
type credentials struct {
	headers []Header
	given   []Credentials
	// byOrigin has the logins that stood in addresses.
	byOrigin map[string]origin.Login
	// answered holds the requests that were given a login, so that a wrong one is tried once.
	answered map[fetch.RequestID]bool
}

func (c *credentials) any() bool { return len(c.headers)+len(c.given)+len(c.byOrigin) > 0 }

// takeLogin keeps the login that an address has, if any, and returns the address without it.
// A page whose own address has one cannot use fetch, and would show it.
func (ts *tabSet) takeLogin(address string) string {
	bare, login, found := origin.CutLogin(address)
	if !found {
		return address
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	c := &ts.credentials
	if c.byOrigin == nil || len(c.byOrigin) == maxLogins {
		c.byOrigin = map[string]origin.Login{}
	}
	c.byOrigin[origin.Of(bare)] = login
	for _, to := range ts.targets() {
		ts.intercept(to)
	}
	return bare
}

// headersFor returns a request's headers with those for its origin, or nil if there are none for it.
// The browser holds each hop of a redirect anew, and without what was added to the last.
func (c *credentials) headersFor(e *pausedRequest) (entries []*fetch.HeaderEntry) {
	for _, h := range c.headers {
		if admits(h.Allows, e.Request.URL) {
			entries = append(entries, &fetch.HeaderEntry{Name: h.Name, Value: h.Value})
		}
	}
	added := entries
	for _, name := range slices.Sorted(maps.Keys(e.Request.Headers)) {
		replaced := slices.ContainsFunc(added, func(h *fetch.HeaderEntry) bool { return strings.EqualFold(h.Name, name) })
		if added != nil && !replaced {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: e.Request.Headers[name]})
		}
	}
	return entries
}

func admits(allows func(origin string) bool, address string) bool {
	return allows != nil && origin.Of(address) != "" && allows(origin.Of(address))
}

func (c *credentials) loginFor(address string) (origin.Login, bool) {
	if login, found := c.byOrigin[origin.Of(address)]; found {
		return login, true
	}
	for _, given := range c.given {
		if admits(given.Allows, address) {
			return origin.Login{User: given.Username, Password: given.Password}, true
		}
	}
	return origin.Login{}, false
}

type challenge struct {
	ID        fetch.RequestID `json:"requestId"`
	Challenge struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
	} `json:"authChallenge"`
}

func (c *credentials) answer(from devtools.Target, e *challenge) {
	response := &fetch.AuthChallengeResponse{Response: "CancelAuth"}
	login, known := c.loginFor(e.Challenge.Origin)
	if known && e.Challenge.Source != "Proxy" && !c.answered[e.ID] {
		response = &fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: login.User, Password: login.Password}
	}
	if c.answered == nil || len(c.answered) == maxRequests {
		c.answered = map[fetch.RequestID]bool{}
	}
	c.answered[e.ID] = true
	devtools.Post(from, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.ID, AuthChallengeResponse: response})
}
