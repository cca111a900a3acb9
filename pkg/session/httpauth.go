package session

import (
	"maps"
	"slices"

	"github.com/chromedp/cdproto/fetch"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const maxLogins = 100

// logins answers HTTP authentication, each login on its own origin. It is guarded by the monitor's lock.
type logins struct {
	byOrigin map[string]origin.Login
	// answered holds the requests that were given a login, so that a wrong one is tried once.
	answered map[fetch.RequestID]bool
}

// takeLogin keeps the login that an address has, if any, and returns the address without it.
// A page whose own address has one cannot use fetch, and would show it.
func (ts *tabSet) takeLogin(address string) string {
	bare, login, found := origin.CutLogin(address)
	if !found {
		return address
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.logins.byOrigin == nil || len(ts.logins.byOrigin) == maxLogins {
		ts.logins.byOrigin = map[string]origin.Login{}
	}
	ts.logins.byOrigin[origin.Of(bare)] = login
	for session := range ts.byTarget {
		ts.logins.prepare(ts.root.Child(session))
	}
	return bare
}

// prepare has a target ask us when one of the origins wants a login.
func (l *logins) prepare(to devtools.Target) {
	var patterns []*fetch.RequestPattern
	for _, o := range slices.Sorted(maps.Keys(l.byOrigin)) {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: o + "/*"})
	}
	if patterns != nil {
		devtools.Post(to, fetch.Enable, fetch.EnableParams{Patterns: patterns, HandleAuthRequests: new(true)})
	}
}

type challenge struct {
	ID        fetch.RequestID `json:"requestId"`
	Challenge struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
	} `json:"authChallenge"`
}

func (l *logins) answer(from devtools.Target, e *challenge) {
	response := &fetch.AuthChallengeResponse{Response: "CancelAuth"}
	login, known := l.byOrigin[origin.Of(e.Challenge.Origin)]
	if known && e.Challenge.Source != "Proxy" && !l.answered[e.ID] {
		response = &fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: login.User, Password: login.Password}
	}
	if l.answered == nil || len(l.answered) == maxRequests {
		l.answered = map[fetch.RequestID]bool{}
	}
	l.answered[e.ID] = true
	devtools.Post(from, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.ID, AuthChallengeResponse: response})
}
