package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// expectFor is how long a navigation or a tab that a page asked for may take to
// begin. Some never do, such as a mailto: link.
const expectFor = 700 * time.Millisecond

// frame is a tab's own frame or an embedded one. Its fields are guarded by the
// monitor's lock.
type frame struct {
	id, parent cdp.FrameID
	url        string
	// doc is nil between documents.
	doc *page.Document
	// pageContext and origin describe the page's own world in the current document.
	pageContext, origin string
	// navigating is set from a navigation's start to its commit or end.
	navigating    bool
	expectedUntil time.Time
	// committed is when the current document began; its scripts come a moment later.
	committed time.Time
	// settled is set once the document's loading has been waited for.
	settled bool
	// unreachable is the address that failed to load, and failure the reason.
	unreachable, failure string
	// asked is the address of its last navigation, and referrer that of the page that began it, if that was sent.
	asked, referrer string
	// pdf says that its document is a PDF, which only full Chromium shows.
	pdf bool
	// answer is the server's last for the frame, and status that of the document that it shows.
	answer answer
	status int
}

// answer is the start of a reply that may become a frame's document.
type answer struct {
	loader, method string
	status         int
}

// frame returns the frame with an id, adding it if it is new.
func (t *tab) frame(id, parent cdp.FrameID) *frame {
	f := t.frames[id]
	if f == nil {
		f = &frame{id: id, url: "about:blank"}
		t.frames[id] = f
	}
	f.parent = cmp.Or(parent, f.parent)
	return f
}

// originOf returns the origin of the document that a frame has now, or "".
func (t *tab) originOf(id cdp.FrameID) string {
	if f := t.frames[id]; f != nil {
		return f.origin
	}
	return ""
}

func (t *tab) dropChildren(of cdp.FrameID) {
	for id, f := range t.frames {
		if f.parent == of {
			delete(t.frames, id)
			t.dropChildren(id)
		}
	}
}

func (t *tab) dropDocuments(of devtools.Target) {
	for _, f := range t.frames {
		if f.doc != nil && f.doc.Target == of {
			f.doc = nil
		}
	}
}

// frameEvent holds the fields of the Page events that matter here.
type frameEvent struct {
	FrameID     cdp.FrameID `json:"frameId"`
	ParentID    cdp.FrameID `json:"parentFrameId"`
	URL         string      `json:"url"`
	Reason      string      `json:"reason"`
	Disposition string      `json:"disposition"`
	Navigation  string      `json:"navigationType"`
	Frame       struct {
		ID          cdp.FrameID `json:"id"`
		ParentID    cdp.FrameID `json:"parentId"`
		Loader      string      `json:"loaderId"`
		URL         string      `json:"url"`
		Fragment    string      `json:"urlFragment"`
		Unreachable string      `json:"unreachableUrl"`
		MIME        string      `json:"mimeType"`
	} `json:"frame"`
	Type          string `json:"type"`
	Message       string `json:"message"`
	DefaultPrompt string `json:"defaultPrompt"`
}

type contextEvent struct {
	Context struct {
		ID     runtime.ExecutionContextID `json:"id"`
		Unique string                     `json:"uniqueId"`
		Origin string                     `json:"origin"`
		Name   string                     `json:"name"`
		Aux    struct {
			Default bool        `json:"isDefault"`
			FrameID cdp.FrameID `json:"frameId"`
		} `json:"auxData"`
	} `json:"context"`
	Destroyed string `json:"executionContextUniqueId"`
}

// onEvent handles an event from the tab's target or one of its frames'.
func (t *tab) onEvent(from devtools.Target, msg *cdproto.Message) {
	switch msg.Method {
	case "Page.frameAttached", "Page.frameDetached", "Page.frameRequestedNavigation", "Page.frameStartedNavigating",
		"Page.frameNavigated", "Page.navigatedWithinDocument", "Page.frameStoppedLoading":
		decoded(msg, func(e *frameEvent) { t.onFrameEvent(msg.Method, e) })
	case "Runtime.executionContextCreated", "Runtime.executionContextDestroyed":
		decoded(msg, func(e *contextEvent) { t.onContext(from, e) })
	case "Runtime.executionContextsCleared":
		t.dropDocuments(from)
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed":
		decoded(msg, func(e *networkEvent) { t.onNetworkEvent(from, msg.Method, e) })
	case "Network.dataReceived":
		decoded(msg, func(e *networkEvent) { t.onNetworkEvent(from, msg.Method, e) })
		return
	case "Network.requestWillBeSentExtraInfo", "Network.responseReceivedExtraInfo":
		if t.set.guard.dev != nil {
			decoded(msg, func(e *wireHeaders) { t.exchanges.onWireHeaders(msg.Method == "Network.responseReceivedExtraInfo", e) })
		}
		return
	case "Runtime.consoleAPICalled", "Runtime.exceptionThrown":
		decoded(msg, func(e *consoleEvent) { t.onConsole(from, e) })
		return
	case "Debugger.scriptParsed":
		decoded(msg, t.sources.onScript)
		return
	case "Runtime.bindingCalled":
		decoded(msg, func(e *runtime.EventBindingCalled) {
			t.ledger.add(observe.Effect{Kind: observe.Message, Text: t.logs.clean(e.Payload)})
		})
		return
	case "Fetch.requestPaused":
		decoded(msg, func(e *pausedRequest) { t.set.onHeld(from, t.originOf(e.FrameID), e) })
	case "Fetch.authRequired":
		decoded(msg, func(e *challenge) { t.set.credentials.answer(from, e) })
	case "Security.certificateError":
		decoded(msg, func(e *certificateEvent) { t.onCertificateError(from, e) })
	case "Page.javascriptDialogOpening":
		decoded(msg, t.onDialog)
	case "Page.javascriptDialogClosed":
		t.dialog = nil
	case "Page.windowOpen":
		t.set.popupDue = time.Now().Add(expectFor)
	case "Page.fileChooserOpened":
		decoded(msg, t.onFileRequest)
	case "Page.screencastFrame":
		decoded(msg, t.cast.onFrame)
	case "Input.dragIntercepted":
		decoded(msg, func(e *dragData) { t.dragged = e })
	case "Inspector.targetCrashed":
		if from == t.target {
			t.fail(errCrashed)
		} else {
			from.Abort(page.ErrReplaced)
			t.dropDocuments(from)
		}
	default:
		return
	}
	t.notify()
}

func (t *tab) onFrameEvent(method cdproto.MethodType, e *frameEvent) {
	switch method {
	case "Page.frameAttached":
		t.frame(e.FrameID, e.ParentID)
		return
	case "Page.frameNavigated":
		t.onCommit(t.frame(e.Frame.ID, e.Frame.ParentID), e)
		return
	}
	f := t.frames[e.FrameID]
	if f == nil {
		return
	}
	switch method {
	case "Page.frameDetached":
		// A frame that is swapped lives on in another process.
		if e.Reason != "swap" && f != t.main {
			delete(t.frames, f.id)
			t.dropChildren(f.id)
		}
	case "Page.frameRequestedNavigation":
		if e.Disposition == "currentTab" {
			f.expectedUntil = time.Now().Add(expectFor)
		} else {
			t.set.popupDue = time.Now().Add(expectFor)
		}
	case "Page.frameStartedNavigating":
		f.navigating, f.expectedUntil = e.Navigation != "sameDocument" && e.Navigation != "historySameDocument", time.Time{}
		if f.navigating && f.doc != nil {
			// A download that is redirected to another origin goes on as a navigation, and the document is not told.
			f.doc.Post("forgetDownloads")
		}
	case "Page.navigatedWithinDocument":
		if f == t.main && e.URL != f.url {
			t.logs.add("navigation", "info", e.URL, e.URL)
		}
		f.url, f.expectedUntil = e.URL, time.Time{}
	case "Page.frameStoppedLoading":
		f.navigating = false
	}
}

func (t *tab) onCommit(f *frame, e *frameEvent) {
	f.pdf = e.Frame.MIME == "application/pdf"
	was := f.url
	if f.answer.loader != e.Frame.Loader {
		f.answer = answer{} // The document came from no server, or from the history's cache.
	}
	f.url, f.unreachable, f.status = e.Frame.URL+e.Frame.Fragment, e.Frame.Unreachable, f.answer.status
	f.navigating, f.settled, f.committed = false, false, time.Now()
	if f.url != "about:blank" {
		f.expectedUntil = time.Time{} // A popup is blank before its page begins.
	}
	t.dropChildren(f.id)
	t.traffic.forget(f.id, f == t.main, e.Frame.Loader)
	if f == t.main {
		t.exchanges.beginPage(e.Frame.Loader)
	}
	if f == t.main && !t.isScratch && f.url != "about:blank" && f.unreachable == "" {
		t.logs.add("navigation", "info", f.url, f.url)
		kind := observe.Load
		if f.url == was && f.answer.method != "POST" {
			kind = observe.Reload
		}
		t.ledger.add(observe.Effect{Kind: kind, URL: textkit.Cut(f.url, maxEffectURL)})
	}
	t.checkCommit(f)
}

func (t *tab) onContext(from devtools.Target, e *contextEvent) {
	c := &e.Context
	switch {
	case e.Destroyed != "":
		for _, f := range t.frames {
			if f.doc != nil && f.doc.Context == e.Destroyed {
				f.doc = nil
			}
		}
	case c.Aux.Default:
		f := t.frame(c.Aux.FrameID, "")
		f.pageContext, f.origin = c.Unique, c.Origin
		if f == t.main && !t.isScratch {
			t.set.noteVisit(f.origin)
		}
		t.set.welcome(f.origin)
	case c.Name == page.World:
		f := t.frame(c.Aux.FrameID, "")
		f.doc = &page.Document{Target: from, Origin: f.origin, PageContext: f.pageContext, Context: c.Unique, ContextID: c.ID}
		t.traffic.stirred = true
	}
}

func (t *tab) onDialog(e *frameEvent) {
	t.dialog, t.prompted = &observe.Dialog{Kind: e.Type, Message: t.logs.clean(e.Message)}, e.DefaultPrompt
	t.interrupt(errDialog)
	// A dialog also holds every other tab of its process.
	if t.set.active != t && t.gone == nil {
		t.tell("a dialog opened in tab %d, which is now the active one", slices.Index(t.set.list, t))
		t.set.activate(t)
	}
}
