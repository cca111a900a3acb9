package session

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/network"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const hiddenValue = "(hidden)"

var (
	// privateHeader matches the names of those whose values are never shown.
	privateHeader = regexp.MustCompile(`cookie|authorization|token|secret|password|key$|jwt|session|^x-auth`)
	// dullHeader matches those that the browser and any server add, which seldom explain a fault.
	dullHeader = regexp.MustCompile(`^(:|sec-)|^(user-agent|accept-encoding|connection|keep-alive|host|date|referer|content-length|transfer-encoding|upgrade-insecure-requests|priority|pragma|vary|etag)$`)
	// noValue matches what an app sends when it has lost its token, which is no secret.
	noValue = regexp.MustCompile(`^(\w+ +)?(undefined|null|\[object Object\])$|^(Bearer|Basic)?$`)
	scheme  = regexp.MustCompile(`(?i)^(Bearer|Basic|Digest|Token) +`)
)

// detailRequests shows the newest few requests whole. One that repeats a later one in every way is only counted.
func (t *tab) detailRequests(ctx context.Context, found []seenExchange, page string) (blocks []string) {
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	hider := &headerHider{configured: t.set.credentials.headers}
	var shown []string
	for _, x := range slices.Backward(textkit.Last(found, maxDetailed)) {
		detail := "Refused: " + notDev("showing headers and bodies", x.by)
		if t.set.guard.isDev(x.by) {
			detail = t.detail(ctx, x, hider)
		}
		if slices.Contains(shown, detail) {
			detail = "(headers and bodies as in one above)"
		}
		shown = append(shown, detail)
		blocks = append(blocks, t.requestLine(x, page)+"\n"+detail)
	}
	if more := len(found) - maxDetailed; more > 0 {
		blocks = slices.Insert(blocks, 0, fmt.Sprintf("%d requests match. The limit is %d, so these are the newest, newest first.", len(found), maxDetailed))
	} else if len(found) > 1 {
		blocks = slices.Insert(blocks, 0, "Newest first:")
	}
	for i := range blocks {
		blocks[i] = hider.scrub(blocks[i])
	}
	return blocks
}

func (t *tab) detail(ctx context.Context, x seenExchange, hider *headerHider) string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+text)
		}
	}
	sent, received := headersOf(x.wireSent.Headers, x.sent), headersOf(x.wireReceived.Headers, x.received)
	add("> ", hider.show(sent))
	add("> body: ", sentBody(ctx, x))
	if x.Status == 0 && x.wireReceived.Status != 0 {
		add("< ", fmt.Sprintf("the server answered %d", x.wireReceived.Status))
	}
	add("< ", hider.show(received))
	for _, cookie := range x.wireReceived.Refused {
		name, _, _ := strings.Cut(cookie.Line, "=")
		add("< ", fmt.Sprintf("the browser refused the cookie %s: %s", textkit.Cut(name, 40), strings.Join(cookie.Reasons, ", ")))
	}
	if t.set.guard.isDev(x.URL) || mayRead(x.by, sent, received) {
		add("< body: ", receivedBody(ctx, x))
	} else if x.Status != 0 {
		add("< ", "the body is not shown, as it is from outside devOrigins and the page may not read it either")
	}
	return strings.Join(lines, "\n")
}

// mayRead reports whether CORS lets an origin read the reply to a request with those headers.
func mayRead(asker string, sent, received map[string]string) bool {
	allowed := received["access-control-allow-origin"]
	if sent["cookie"] != "" {
		return allowed == asker && received["access-control-allow-credentials"] == "true"
	}
	return allowed == asker || allowed == "*"
}

// headersOf returns the first of some sets of headers that is there, by their names in lower case.
func headersOf(sets ...devtools.Raw) map[string]string {
	headers := map[string]string{}
	for _, set := range sets {
		var written map[string]string
		if len(headers) == 0 && devtools.Decode(set, &written) == nil {
			for name, value := range written {
				headers[strings.ToLower(name)] = value
			}
		}
	}
	return headers
}

func sentBody(ctx context.Context, x seenExchange) string {
	if x.body != "" || !x.hasBody {
		return x.body
	}
	res, err := devtools.Call(ctx, x.in, network.GetRequestPostData, network.GetRequestPostDataParams{RequestID: network.RequestID(x.id)})
	if err != nil {
		return "(not kept by the browser, as with a file)"
	}
	return asText(res.PostData)
}

func asText(body []byte) string {
	switch {
	case len(body) > maxBody:
		return tooLarge(int64(len(body)))
	case !utf8.Valid(body) || bytes.ContainsRune(body, 0):
		return "(not text)"
	}
	return strings.TrimSpace(string(body))
}

func receivedBody(ctx context.Context, x seenExchange) string {
	switch {
	case x.Status == 0 || x.Location != "":
		return ""
	case x.ended == 0:
		return "(still coming)"
	case x.size > maxBody:
		return tooLarge(x.size)
	case x.Status == http.StatusNoContent || x.Method == "HEAD":
		return "(empty)"
	}
	res, err := devtools.Call(ctx, x.in, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(x.id)})
	switch {
	case len(res.Body) > 0:
		return asText(res.Body)
	case err == nil && x.size == 0 && x.via == "":
		return "(empty)"
	}
	return fmt.Sprintf("(the browser has none: it keeps the newest %s of its present page, and not what is read as a blob or passed on)", textkit.Size(maxBodies))
}

func tooLarge(size int64) string {
	return fmt.Sprintf("(refused: it has %s, and the limit is %s)", textkit.Size(size), textkit.Size(maxBody))
}

// headerHider shows headers without their private values, and keeps those, since a body may repeat them.
type headerHider struct {
	configured []Header
	hidden     []string
}

func (h *headerHider) show(headers map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !dullHeader.MatchString(name) && headers[name] != "*/*" {
			for value := range strings.SplitSeq(headers[name], "\n") {
				parts = append(parts, name+": "+h.value(name, value))
			}
		}
	}
	return strings.Join(parts, " | ")
}

func (h *headerHider) value(name, value string) string {
	isConfigured := slices.ContainsFunc(h.configured, func(c Header) bool { return strings.EqualFold(c.Name, name) })
	switch {
	case isConfigured:
		return h.hide(value)
	case name == "set-cookie":
		cookie, attributes, _ := strings.Cut(value, ";")
		return strings.TrimSuffix(h.cookie(cookie)+";"+attributes, ";")
	case name == "cookie":
		cookies := strings.Split(value, "; ")
		for i := range cookies {
			cookies[i] = h.cookie(cookies[i])
		}
		return strings.Join(cookies, "; ")
	case privateHeader.MatchString(name) && !noValue.MatchString(value):
		kind := scheme.FindString(value)
		return kind + h.hide(value[len(kind):])
	}
	return value
}

func (h *headerHider) cookie(pair string) string {
	name, value, isNamed := strings.Cut(pair, "=")
	if !isNamed {
		return h.hide(pair)
	}
	return name + "=" + h.hide(value)
}

func (h *headerHider) hide(value string) string {
	const shortest = 6 // A shorter one would be found all over a body by chance.
	if len(value) >= shortest {
		h.hidden = append(h.hidden, value)
	}
	if value == "" {
		return ""
	}
	return hiddenValue
}

// hiderOf returns a hider that knows a request's private values. The lock must be held.
func (t *tab) hiderOf(x *exchange) *headerHider {
	h := &headerHider{configured: t.set.credentials.headers}
	h.show(headersOf(hopOf(t.exchanges.sent[x.id], x.hop).Headers, x.sent))
	h.show(headersOf(hopOf(t.exchanges.received[x.id], x.hop).Headers, x.received))
	return h
}

// scrub takes the values that were hidden out of a text, the longest first.
func (h *headerHider) scrub(text string) string {
	slices.SortFunc(h.hidden, func(a, b string) int { return len(b) - len(a) })
	for _, value := range h.hidden {
		text = strings.ReplaceAll(text, value, hiddenValue)
	}
	return text
}
