package session

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// The functions of js/hook.js that run every timer, and that send the requests of timers which no action set.
const (
	timerFrame   = "jevTimer"
	routineFrame = "jevRoutine"
)

var digestSeed = maphash.MakeSeed()

// analytics matches a host and a path under which pages report on their own use. Past a record's
// id, as in /playlists/3/track, such a word is the app's own.
var analytics = regexp.MustCompile(`(?i)^[^/]*(/([a-z_-]+|v\d)){0,2}/_{0,2}(analytics|telemetry|insights|rum|beacon|track|collect|metrics|heartbeat|ping|pageview|(web-?)?vitals)(/(events?|view|batch|v\d))?/?$`)

func (e *networkEvent) isSentBy(function string) bool {
	return slices.ContainsFunc(e.Initiator.Stack.Frames, func(f stackFrame) bool { return f.Name == function })
}

// isReport reports whether a request is of a kind that a page sends whatever is done to it.
func (e *networkEvent) isReport() bool {
	_, path, _ := strings.Cut(origin.WithoutQuery(e.Request.URL), "://")
	return e.Kind == "Ping" || e.Kind == "EventSource" || e.Kind != "Document" && !isSafe(e.Request.Method) && analytics.MatchString(path)
}

var (
	searchPath = regexp.MustCompile(`(?i)/_?search[\w-]*/?$`)
	// graphQuery matches the body of a GraphQL request that only reads.
	graphQuery = regexp.MustCompile(`"query"\s*:\s*"(\s|\\n)*(query\b|\{)`)
)

// onlyAsks reports whether a request that a script posts is a search or a query.
func (e *networkEvent) onlyAsks() bool {
	isQuery := graphQuery.MatchString(e.Request.Body) && !strings.Contains(e.Request.Body, "mutation")
	return e.Kind != "Document" && e.Request.Method == "POST" && (isQuery || searchPath.MatchString(origin.WithoutQuery(e.Request.URL)))
}

// isSafe reports whether a method only reads.
func isSafe(method string) bool { return method == "GET" || method == "HEAD" || method == "OPTIONS" }

// recordRequest adds a request to the ledger, and works out whose doing it is. A poll
// is recorded only the first time, and after that gets an effect that nobody keeps.
func (t *tab) recordRequest(r *request, e *networkEvent) *observe.Effect {
	tr := &t.traffic
	isPage := e.Kind == "Document" && e.FrameID == t.main.id
	habitual := tr.habits[r.likeness]
	effect := observe.Effect{
		Kind: observe.Request, Method: r.method, URL: r.address(), Open: true, Page: isPage, Digest: maphash.String(digestSeed, e.Request.Body),
		Own:   isPage || origin.SameSite(r.url, t.main.url),
		Aside: r.routine || r.isFavicon(), Fetched: (e.Kind == "Fetch" || e.Kind == "XHR") && t.set.guard.isDev(r.by),
	}
	// What a page sends as it loads is no write of ours, nor is the same again, as in a long poll.
	// A poll's next turn may fall right after the input, and is known by its timer.
	prompted := tr.touched && (tr.direct && !e.isSentBy(timerFrame) || !habitual) || isPage
	effect.Write = prompted && !effect.Aside && !isSafe(r.method) && !e.onlyAsks()
	if isPage {
		tr.submitted = effect.Write
	}
	if tr.habits == nil || len(tr.habits) > maxRequests {
		tr.habits = map[string]bool{}
	}
	tr.habits[r.likeness] = habitual || !prompted || effect.Aside
	if r.routine && habitual {
		return &effect
	}
	return t.ledger.add(effect)
}

// recordRedirect ends a request's hop, and begins the next.
func (t *tab) recordRedirect(r *request, status int) {
	hop, next := r.effect, *r.effect
	hop.Open, hop.Status, hop.Location = false, status, r.address()
	next.Mocked = false
	next.Method, next.URL, next.Write = r.method, r.address(), hop.Write && !isSafe(r.method)
	r.effect = &next
	if hop.ID != 0 && r.relays == nil {
		r.effect = t.ledger.add(next)
	}
}

func (r *request) address() string { return strings.Clone(r.url[:min(len(r.url), maxEffectURL)]) }

func (r *request) isFavicon() bool { return strings.HasSuffix(r.url, "/favicon.ico") }
