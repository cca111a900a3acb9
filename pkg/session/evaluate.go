package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// checkTimeout is how long a js check may take. It is short, as one is run several times.
const checkTimeout = 3 * time.Second

func init() { onPage((*act).evaluate, action.Evaluate) }

func (a *act) evaluate(ctx context.Context) (err error) {
	if a.Target == "" {
		err = a.armPage(ctx)
	} else {
		_, err = a.chooseElement(ctx)
	}
	if err != nil {
		return err
	}
	// The code is sent to this very document, so it runs in no other that has taken its place.
	if err := a.tab.set.guard.needDev("evaluate", a.doc.Origin); err != nil {
		return err
	}
	node, err := a.chosenNode(ctx)
	if err != nil {
		return err
	}
	a.sent = true
	limit := cmp.Or(time.Duration(deref(a.MS))*time.Millisecond, answerTimeout)
	a.tab.locked(func() { a.tab.traffic.awaitsCode = true })
	value, err := a.tab.runCode(ctx, a.doc, deref(a.Text), node, limit)
	a.tab.locked(func() { a.tab.traffic.awaitsCode = false })
	a.outcome.Value, a.outcome.Cut = value.JSON, value.Cut
	if isInterruption(err) {
		a.note("the code gave no value: a dialog opened, or the page was left, before it ended")
	}
	return err
}

// chosenNode returns the element that chooseElement found, or 0 for an action with no target.
func (a *act) chosenNode(ctx context.Context) (cdp.BackendNodeID, error) {
	if a.Target == "" {
		return 0, nil
	}
	ctx, done := a.tab.bound(ctx, answerTimeout)
	defer done()
	return a.doc.Node(ctx, "chosen")
}

// Holds reports whether an expression is truthy in the top document, and gives its value as JSON.
// Off [Options.DevOrigins] it is [action.ErrRefused].
func (s *Session) Holds(ctx context.Context, expression string) (truthy bool, value string, err error) {
	defer s.takeTurn()()
	t, err := s.tabs.ready(ctx)
	if err != nil {
		return false, "", err
	}
	doc, err := t.document(ctx)
	if err == nil {
		err = s.tabs.guard.needDev("a js check", doc.Origin)
	}
	var result page.Value
	if err == nil {
		result, err = t.runCode(ctx, doc, expression, 0, checkTimeout)
	}
	return result.Truthy, result.JSON, s.tabs.mend(ctx, t, err)
}

// runCode runs the caller's code in a document, and leaves the page usable however that ends.
func (t *tab) runCode(ctx context.Context, doc *page.Document, code string, node cdp.BackendNodeID, limit time.Duration) (page.Value, error) {
	running, done := t.bound(ctx, limit)
	defer done()
	if running.Err() != nil {
		return page.Value{}, context.Cause(running)
	}
	value, err := doc.Run(running, code, node)
	value.JSON = jsonText.ReplaceAllStringFunc(value.JSON, t.redactQuoted)
	thrown, threw := errors.AsType[*page.Thrown](err)
	switch {
	case threw:
		return value, t.explainThrown(ctx, doc, thrown)
	case ctx.Err() != nil:
		t.stopCode(doc)
	case errors.Is(err, errHung) && t.stopCode(doc):
		return value, fmt.Errorf("%w: it was still running after %v, and was stopped", action.ErrScript, limit)
	case errors.Is(err, errHung):
		return value, fmt.Errorf("%w: what it awaits had not settled after %v", action.ErrScript, limit)
	}
	return value, err
}

var jsonText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// redactQuoted redacts a JSON string as the page had it, since our own quoting may be one layer more than a secret is known in.
func (t *tab) redactQuoted(quoted string) string {
	var text string
	if t.logs.redact == nil || !strings.Contains(quoted, `\`) || json.Unmarshal([]byte(quoted), &text) != nil {
		return quoted
	}
	hidden := t.logs.redact(text)
	if hidden == text {
		return quoted
	}
	requoted, _ := json.Marshal(hidden) // A text always encodes.
	return string(requoted)
}

// stopCode ends a script that holds a document, and reports whether there was one. With none
// running, the browser would end the page's next script instead.
func (t *tab) stopCode(doc *page.Document) bool {
	probe, done := t.bound(t.life, frameTimeout)
	defer done()
	_, err := doc.Call(probe, "matchesSelector", ":root")
	if errors.Is(err, errHung) {
		devtools.Post(doc.Target, runtime.TerminateExecution, cdp.Empty{})
	}
	return errors.Is(err, errHung)
}

// explainThrown gives the message and the line of the code, and the place in the app if it was thrown there.
func (t *tab) explainThrown(ctx context.Context, doc *page.Document, thrown *page.Thrown) error {
	text, _, _ := strings.Cut(thrown.Message, "\n    at ")
	isOurs := func(line string) bool { return strings.Contains(line, "jev-evaluate:") }
	if top := stackPlace.FindString(thrown.Message); top != "" && !isOurs(top) {
		text = receipt.WithPlace(t.withOriginals(ctx, doc.Target, thrown.Message))
	}
	text = t.logs.cleanTo(text, 600)
	if thrown.Line > 0 {
		text += fmt.Sprintf(", at line %d", thrown.Line)
	}
	if thrown.Unparsed {
		return fmt.Errorf("%w: %s; none of it ran", action.ErrRefused, text)
	}
	return fmt.Errorf("%w: it threw %s", action.ErrScript, text)
}
