package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const maxMocks = 100

// mocks are a session's. They are guarded by the monitor's lock.
type mocks struct {
	// list has the newest last. used is set from the first on.
	list []*mock
	used bool
	// answered holds the ids of the requests that they answered, since the browser may tell of a request later.
	answered map[string]bool
}

type mock struct {
	method, contentType, body string
	pattern                   addressPart
	written                   action.Action
	status                    int
	delay                     time.Duration
	// onlyDelays says that the server still answers.
	aborts, onlyDelays bool
}

func init() { onBrowser((*act).mock, action.Mock) }

func (a *act) mock(ctx context.Context) (err error) {
	ts := a.tab.set
	part := strings.TrimSpace(a.URL)
	ts.locked(func() {
		// Where no page is open, a mock may be set for the one to come.
		hasPage := origin.Of(a.tab.main.url) != ""
		switch {
		case part == "":
			ts.mocks.list = nil
		case a.Before != "":
			err = ts.guard.needDev("mock", a.Before)
		case hasPage || ts.guard.dev == nil:
			err = ts.guard.needDev("mock", a.tab.main.origin)
		}
		if err == nil && part != "" {
			err = ts.mocks.add(newMock(action.Action{Type: action.Mock, URL: part, Text: a.Text, Options: a.Options}))
		}
	})
	if err == nil && (part != "" || ts.mocks.used) {
		a.tab.awaitInterception(ctx)
	}
	return err
}

// newMock takes an action that has been validated.
func newMock(written action.Action) *mock {
	options := written.Options
	status, _ := strconv.Atoi(options["status"])
	delayMS, _ := strconv.Atoi(options["delayMs"])
	m := &mock{
		pattern: newAddressPart(written.URL), method: strings.ToUpper(options["method"]), contentType: options["contentType"], body: deref(written.Text), written: written,
		status: cmp.Or(status, http.StatusOK), delay: time.Duration(delayMS) * time.Millisecond, aborts: options["abort"] == "true",
	}
	m.onlyDelays = delayMS > 0 && m.body == "" && status == 0 && !m.aborts
	return m
}

// add replaces a mock of the same requests.
func (all *mocks) add(m *mock) error {
	all.list = slices.DeleteFunc(all.list, func(old *mock) bool { return old.pattern.text == m.pattern.text && old.method == m.method })
	if len(all.list) == maxMocks {
		return fmt.Errorf("%w: the session has %d mocks, which is the limit; a mock with no url clears them", action.ErrRefused, maxMocks)
	}
	all.list, all.used = append(all.list, m), true
	return nil
}

// find returns the newest mock of a request, or nil.
func (all *mocks) find(e *pausedRequest) *mock {
	method := e.Request.Method
	if e.isPreflight() {
		method = e.header("Access-Control-Request-Method")
	}
	for _, m := range slices.Backward(all.list) {
		if (m.method == "" || m.method == method) && m.pattern.names(e.Request.URL, e.Kind) {
			return m
		}
	}
	return nil
}

func (all *mocks) noteAnswered(id string) {
	if all.answered == nil || len(all.answered) == maxRequests {
		all.answered = map[string]bool{}
	}
	all.answered[id] = true
}

var typeOfKind = map[string]string{"Document": "text/html", "Script": "text/javascript", "Stylesheet": "text/css", "EventSource": "text/event-stream"}

// answer lets any page that asks read the reply, as its real server is not there to say so.
func (m *mock) answer(from devtools.Target, e *pausedRequest) {
	if m.aborts && !e.isPreflight() {
		devtools.Post(from, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.ID, ErrorReason: network.ErrorReasonFailed})
		return
	}
	guessed := "text/plain"
	if json.Valid([]byte(m.body)) {
		guessed = "application/json"
	}
	reply := fetch.FulfillRequestParams{RequestID: e.ID, ResponseCode: int64(m.status), ResponsePhrase: cmp.Or(http.StatusText(m.status), "Mocked"), Body: []byte(m.body)}
	add := func(name, value string) {
		if value != "" {
			reply.ResponseHeaders = append(reply.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	add("Content-Type", cmp.Or(m.contentType, cmp.Or(typeOfKind[e.Kind], guessed)+"; charset=utf-8"))
	if asker := e.header("Origin"); asker != "" {
		add("Access-Control-Allow-Origin", asker)
		add("Access-Control-Allow-Credentials", "true")
	}
	if e.isPreflight() {
		reply.ResponseCode, reply.ResponsePhrase, reply.Body = http.StatusNoContent, "", nil
		add("Access-Control-Allow-Methods", e.header("Access-Control-Request-Method"))
		add("Access-Control-Allow-Headers", e.header("Access-Control-Request-Headers"))
		add("Access-Control-Max-Age", "0")
	}
	devtools.Post(from, fetch.FulfillRequest, reply)
}

// addressPart is a part of an address, in which a star stands for anything.
type addressPart struct {
	text    string
	pattern *regexp.Regexp
}

func newAddressPart(text string) addressPart {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, ""))
	return addressPart{text, regexp.MustCompile(strings.ReplaceAll(quoted, `\*`, ".*"))}
}

var sourceFile = regexp.MustCompile(`/src/|\.(jsx|tsx?|vue|svelte)$`)

// names reports whether the part is in an address. A dev server gives out the app's source under its folders'
// names, so "/api/orders" does not name the module /src/api/orders.js: that takes its extension.
func (p addressPart) names(address, kind string) bool {
	file := origin.WithoutQuery(address)
	isModule := kind == "Script" && (sourceFile.MatchString(file) || isLibrary(file))
	return p.isIn(address) && (!isModule || strings.Contains(p.text, path.Ext(file)))
}

func (p addressPart) isIn(address string) bool {
	return p.pattern.MatchString(address) || p.pattern.MatchString(origin.Unescape(address))
}
