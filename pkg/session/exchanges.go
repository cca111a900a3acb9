package session

import (
	"maps"
	"slices"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const (
	// maxExchanges is how many requests a tab keeps for the requests action.
	maxExchanges = 2000
	// maxHeaders is the most bytes of one set of headers that are kept.
	maxHeaders = 32 << 10
	// The browser keeps bodies of up to maxBody bytes, and maxBodies in all.
	maxBody   = 1 << 20
	maxBodies = 32 << 20
)

// exchange is one hop of a request, as a developer would see it.
type exchange struct {
	// effect has its method, address, status and failure.
	effect *observe.Effect
	// in is the target that has its bodies, under id.
	in               devtools.Target
	id, loader, kind string
	hop              int
	// by is the origin of the frame or worker that sent it or, for a page, its own.
	by string
	// began and ended are in the browser's seconds. ended is 0 until then.
	began, ended float64
	size         int64
	// via names what answered or sent it, if not the server and the page.
	via string
	// isMisfit says that it is a file which was answered with a page, as a dev server does for a wrong path.
	isMisfit bool
	// earlier says that it belongs to a page that the tab has left.
	earlier bool

	// The rest is kept only on the user's own origins.
	sent, received devtools.Raw
	body           string
	hasBody        bool
}

// wireHeaders is what the network really sent or got, cookies included. The browser tells of that apart, and in any order.
type wireHeaders struct {
	ID      string       `json:"requestId"`
	Headers devtools.Raw `json:"headers"`
	Status  int          `json:"statusCode"`
	Refused []struct {
		Reasons []string `json:"blockedReasons"`
		Line    string   `json:"cookieLine"`
	} `json:"blockedCookies"`
}

// exchanges are a tab's, oldest first. They are guarded by the monitor's lock.
type exchanges struct {
	list    []*exchange
	dropped int
	// sent and received have an entry for each hop of a request, by its id.
	sent, received map[string][]*wireHeaders
}

func (all *exchanges) add(x *exchange) {
	if len(all.list) == maxExchanges {
		all.makeRoom()
	}
	all.list = append(all.list, x)
}

// makeRoom drops half of them: the oldest files and polls that went well, if there are enough.
func (all *exchanges) makeRoom() {
	toDrop := maxExchanges / 2
	before := len(all.ofThisPage())
	all.list = slices.DeleteFunc(all.list, func(x *exchange) bool {
		drops := toDrop > 0 && (x.earlier || !x.effect.Failed && (x.isFile() || x.effect.Aside))
		if drops {
			toDrop--
		}
		return drops
	})
	all.list = slices.Delete(all.list, 0, toDrop)
	all.dropped += before - len(all.ofThisPage())
	all.dropStrayHeaders()
}

func (all *exchanges) dropStrayHeaders() {
	kept := map[string]bool{}
	for _, x := range all.list {
		kept[x.id] = true
	}
	for _, byID := range []map[string][]*wireHeaders{all.sent, all.received} {
		maps.DeleteFunc(byID, func(id string, _ []*wireHeaders) bool { return !kept[id] })
	}
}

func (all *exchanges) ofThisPage() []*exchange {
	return slices.DeleteFunc(slices.Clone(all.list), func(x *exchange) bool { return x.earlier })
}

// beginPage leaves to the earlier pages all but the requests of a new one's loader.
func (all *exchanges) beginPage(loader string) {
	first := slices.IndexFunc(all.list, func(x *exchange) bool { return x.loader == loader })
	for i, x := range all.list {
		// A service worker may have fetched the page itself.
		x.earlier = x.earlier || x.loader != loader && (x.loader != "" || first < 0 || i < first)
	}
	all.dropped = 0
}

func (all *exchanges) onWireHeaders(isReply bool, e *wireHeaders) {
	const maxHops = 21
	if all.sent == nil {
		all.sent, all.received = map[string][]*wireHeaders{}, map[string][]*wireHeaders{}
	}
	byID := all.sent
	if isReply {
		byID = all.received
	}
	if len(byID) >= 2*maxExchanges {
		all.dropStrayHeaders()
	}
	if len(e.Headers) > maxHeaders {
		e = &wireHeaders{ID: e.ID, Status: e.Status}
	}
	if len(byID[e.ID]) < maxHops {
		byID[e.ID] = append(byID[e.ID], e)
	}
}

// isFile reports whether it is one of the page's scripts, styles, images or fonts.
func (x *exchange) isFile() bool {
	return slices.Contains([]string{"Script", "Stylesheet", "Image", "Font", "Manifest"}, x.kind)
}

func boundedHeaders(headers devtools.Raw) devtools.Raw {
	if len(headers) > maxHeaders {
		return nil
	}
	return headers
}

// beginExchange records a hop of a request, whose effect is set.
func (t *tab) beginExchange(from devtools.Target, r *request, e *networkEvent) {
	x := &exchange{effect: r.effect, in: from, id: e.ID, loader: r.loader, kind: r.kind, by: r.by, began: e.Time}
	if last := r.exchange; last != nil {
		last.ended, x.hop, x.via = e.Time, last.hop+1, last.via
		t.keepReplyHeaders(last, e.Redirect.Headers)
	}
	if r.kind == "Document" {
		x.by = r.url
	}
	if t.set.guard.isDev(x.by) {
		x.sent, x.body, x.hasBody = boundedHeaders(e.Request.Headers), e.Request.Body, e.Request.HasBody
	}
	r.exchange = x
	t.exchanges.add(x)
}

func (t *tab) keepReplyHeaders(x *exchange, headers devtools.Raw) {
	if t.set.guard.isDev(x.by) {
		x.received = boundedHeaders(headers)
	}
}
