package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	// maxListed is how many lines the list has, and maxDetailed how many requests show their headers and bodies.
	maxListed   = 60
	maxDetailed = 5
	// Up to maxFilesListed scripts, styles, images and fonts are listed. Past that, only those that failed or took slowFile.
	maxFilesListed = 8
	slowFile       = 1.0
)

func init() { onBrowser((*act).requests, action.Requests) }

// seenExchange is a copy of an exchange, which may be read without the lock.
type seenExchange struct {
	exchange
	observe.Effect
	wireSent, wireReceived wireHeaders
	// isLate says that the newest request to the same path, with another query, ended before it.
	isLate bool
}

func (a *act) requests(ctx context.Context) error {
	t, part := a.tab, strings.TrimSpace(deref(a.Text))
	var found []seenExchange
	var page, pageOrigin string
	var dropped int
	t.locked(func() {
		page, pageOrigin, dropped = t.main.url, t.main.origin, t.exchanges.dropped
		found = t.exchanges.matching(part)
	})
	var lines []string
	switch {
	case len(found) == 0 && part == "":
		lines = []string{"This page has made no request."}
	case len(found) == 0:
		lines = []string{"No request has that in its address."}
	case part == "":
		lines = t.listRequests(found, page, true)
	case origin.Of(page) != "" && !t.set.guard.isDev(pageOrigin):
		lines = append(t.listRequests(found, page, false), "Refused: "+notDev("showing headers and bodies", pageOrigin))
	default:
		lines = t.detailRequests(ctx, found, page)
	}
	if dropped > 0 {
		lines = append(lines, fmt.Sprintf("(%d older requests are no longer kept; a tab keeps %d)", dropped, maxExchanges))
	}
	a.outcome.Value = strings.Join(lines, "\n")
	return nil
}

// matching returns this page's requests that have a part in their address. Failing those, it returns
// any that a dev server answered with the app's source, and then those of the pages before.
func (all *exchanges) matching(text string) (found []seenExchange) {
	part, late := newAddressPart(text), all.late()
	for _, matches := range []func(*exchange) bool{
		func(x *exchange) bool { return !x.earlier && (text == "" || part.names(x.effect.URL, x.kind)) },
		func(x *exchange) bool { return text != "" && !x.earlier && part.isIn(x.effect.URL) },
		func(x *exchange) bool { return text != "" && part.names(x.effect.URL, x.kind) },
	} {
		for _, x := range all.list {
			if matches(x) {
				sent, received := hopOf(all.sent[x.id], x.hop), hopOf(all.received[x.id], x.hop)
				found = append(found, seenExchange{*x, *x.effect, sent, received, late[x]})
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// late returns the calls that were overtaken, which is how an old answer comes to replace a new one.
func (all *exchanges) late() map[*exchange]bool {
	late, newest := map[*exchange]bool{}, map[string]*exchange{}
	for _, x := range slices.Backward(all.list) {
		if x.earlier || x.isFile() || x.ended == 0 || x.effect.Status == 0 {
			continue
		}
		path := origin.WithoutQuery(x.effect.URL)
		later := newest[path]
		if later == nil {
			newest[path] = x
		} else {
			late[x] = later.ended < x.ended && later.effect.URL != x.effect.URL
		}
	}
	return late
}

func hopOf(hops []*wireHeaders, hop int) (none wireHeaders) {
	if hop < len(hops) {
		return *hops[hop]
	}
	return none
}

// listRequests gives a line to each request, and counts those that repeat one.
func (t *tab) listRequests(found []seenExchange, page string, folds bool) (lines []string) {
	isPlainFile := func(x seenExchange) bool {
		return x.isFile() && !x.Failed && !x.isMisfit && !x.Mocked && !x.Open && x.ended-x.began < slowFile
	}
	rest := slices.DeleteFunc(slices.Clone(found), isPlainFile)
	var folded string
	if folds && len(found)-len(rest) > maxFilesListed {
		folded = foldFiles(slices.DeleteFunc(found, func(x seenExchange) bool { return !isPlainFile(x) }))
		found = rest
	}
	key := func(x seenExchange) string { return fmt.Sprint(x.Method, x.URL, x.Status, x.Failed, x.via, x.Mocked) }
	times := map[string]int{}
	for _, x := range found {
		times[key(x)]++
	}
	for _, x := range slices.Backward(found) {
		line := t.requestLine(x, page)
		if x.Status >= 400 && x.Text != "" && t.set.guard.isDev(x.by) {
			line += ": " + t.logs.cleanTo(x.Text, 120)
		}
		switch count := times[key(x)]; {
		case count == 1:
			lines = append(lines, line)
		case count > 1:
			lines = append(lines, fmt.Sprintf("%s (the last of %d)", line, count))
		}
		delete(times, key(x))
	}
	if more := len(lines) - maxListed; more > 0 {
		lines = append(lines[:maxListed], fmt.Sprintf("(%d earlier ones are left out; name a part of an address)", more))
	}
	slices.Reverse(lines)
	if folded != "" {
		lines = append(lines, folded)
	}
	return lines
}

func foldFiles(files []seenExchange) string {
	counts := map[string]int{}
	var size int64
	for _, x := range files {
		counts[strings.ToLower(x.kind)]++
		size += x.size
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, textkit.Count(counts[kind], kind))
	}
	return fmt.Sprintf("and %s that loaded well, %s", strings.Join(parts, ", "), textkit.Size(size))
}

// requestLine gives a request's method, address, status, time and size, and the cause if it got no reply.
func (t *tab) requestLine(x seenExchange, page string) string {
	short := func(address string) string {
		if origin.Of(address) == origin.Of(page) {
			address = receipt.Path(address)
		}
		return t.logs.cleanTo(address, 200)
	}
	line := receipt.Request(x.Effect, short(x.URL))
	if x.Location != "" {
		line += " to " + short(x.Location)
	}
	var facts []string
	if x.ended > 0 {
		facts = append(facts, fmt.Sprintf("%.0f ms", max(x.ended-x.began, 0)*1000))
	}
	if x.ended > 0 && x.Status != 0 && x.Location == "" {
		facts = append(facts, textkit.Size(x.size))
	}
	if x.via != "" {
		facts = append(facts, x.via)
	}
	if x.isMisfit {
		facts = append(facts, "but an HTML page, and no "+strings.ToLower(x.kind))
	}
	if x.isLate {
		facts = append(facts, "answered after the newest request to this path")
	}
	if x.earlier {
		facts = append(facts, "on an earlier page")
	}
	line = strings.Join(append([]string{line}, facts...), ", ")
	if x.Failed && x.Status == 0 {
		line += ": " + t.logs.cleanTo(cmp.Or(x.Text, "no cause is known"), 300)
	}
	return line
}
