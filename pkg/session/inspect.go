package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/cascade"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

const (
	// These are in bytes: a whole page's report, one sentence, and an element's winning and losing rules.
	maxFaultsText  = 4000
	maxFindingText = 400
	maxWinnersText = 500
	maxLosersText  = 250
	// rulesTimeout is how long the rules of a document, or an element's listeners, may take. The findings stand without them.
	rulesTimeout = 5 * time.Second

	soundPage = "no faults found: checked sideways overflow, contrast, covered and nameless controls, images and slow requests"
)

func init() { onBrowser((*act).inspect, action.Inspect) }

func (a *act) inspect(ctx context.Context) error {
	if a.reader.shown == nil || len(a.reader.parts) == 0 {
		return fmt.Errorf("%w: no page was read, so there is nothing to inspect", action.ErrRefused)
	}
	report := a.inspectElement
	if a.Target == "" {
		report = a.inspectPage
	}
	lines, err := report(ctx)
	a.outcome.Value = strings.Join(lines, "\n")
	return err
}

// inspectPage lists the faults of the page, and then those of its frames.
func (a *act) inspectPage(ctx context.Context) ([]string, error) {
	if err := a.armPage(ctx); err != nil {
		return nil, err
	}
	lines, err := a.tab.faultsOf(ctx, a.doc, false)
	if err != nil {
		return nil, err
	}
	framesCtx, cancel := context.WithTimeout(ctx, frameReadTimeout)
	defer cancel()
	unchecked := 0
	for _, frame := range a.reader.parts[1:] {
		more, err := a.tab.faultsOf(framesCtx, frame.doc, true)
		if err != nil {
			unchecked++
		}
		lines = append(lines, more...)
	}
	if len(lines) == 0 {
		lines = []string{soundPage}
	}
	lines = linesWithin(lines, maxFaultsText)
	if unchecked > 0 {
		lines = append(lines, fmt.Sprintf("frames that did not answer in time: %d", unchecked))
	}
	return lines, nil
}

func (t *tab) faultsOf(ctx context.Context, doc *page.Document, framed bool) ([]string, error) {
	findings, err := t.findings(ctx, doc, "findFaults", framed)
	if err != nil {
		return nil, err
	}
	ctx, done := t.bound(ctx, rulesTimeout)
	defer done()
	s := t.newStyles(doc)
	defer s.close()
	var lines []string
	for _, f := range findings {
		if framed {
			f.Text = "in a frame, " + f.Text
		}
		// With a writer of its own, each fault is told whole.
		lines = append(lines, s.explain(ctx, s.writer(ctx), f)...)
	}
	return append(lines, s.shortfall()...), nil
}

func (a *act) inspectElement(ctx context.Context) ([]string, error) {
	if _, err := a.chooseElement(ctx); err != nil {
		return nil, err
	}
	findings, err := a.tab.findings(ctx, a.doc, "describeSubject")
	if err != nil {
		return nil, err
	}
	if len(findings) == 0 {
		return nil, fmt.Errorf("%w: it is gone or has changed", action.ErrStale)
	}
	place, obstacle, text := findings[0], findings[1], findings[2:]
	// A frame cannot see what lies on it.
	control := a.reader.shown.Control(a.Target)
	if control != nil && control.CoveredBy != "" && obstacle.Rules == nil {
		obstacle.Text = "covered by " + control.CoveredBy
	}
	listeners := a.describeListeners(ctx)

	ctx, done := a.tab.bound(ctx, rulesTimeout)
	defer done()
	s := a.tab.newStyles(a.doc)
	defer s.close()
	w := s.writer(ctx)
	lines := s.explain(ctx, w, place, obstacle)
	lines = append(lines, ownRules(w, s.cascadeOf(ctx, cited{}))...)
	lines = append(lines, s.explain(ctx, w, text...)...)
	lines = append(lines, listeners)
	return append(lines, s.shortfall()...), nil
}

func (t *tab) findings(ctx context.Context, doc *page.Document, script string, args ...any) ([]page.Finding, error) {
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return doc.Findings(ctx, script, args...)
}

// explain writes findings, each with the rules that it cites below it.
func (s *styles) explain(ctx context.Context, w *cascade.Writer, findings ...page.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, s.tab.cleanLine(f.Text, maxFindingText)+s.tab.describeRequest(s.doc, f.Request))
		for _, citation := range f.Rules {
			c := s.cascadeOf(ctx, cited{citation.Element, citation.Pseudo})
			lines = append(lines, indented(w.Rules(c, c.Winners(citation.Properties)))...)
		}
	}
	return lines
}

func (s *styles) shortfall() []string {
	if s.failure == nil {
		return nil
	}
	return []string{"some rules could not be read in time, or the page changed meanwhile"}
}

// ownRules lists what authors declared for an element, beyond what w has written, and what of it has no effect.
func ownRules(w *cascade.Writer, c cascade.Cascade) []string {
	winners, losses := c.Own()
	var lost []string
	for _, loss := range losses {
		lost = append(lost, w.Loss(loss))
	}
	return slices.Concat(section("rules:", w.Rules(c, winners), maxWinnersText), section("no effect:", lost, maxLosersText))
}

// describeRequest gives a request's address and, for a broken image, why it gave none.
// A query may hold a form's hidden values, so it is shown only on the user's own origins.
func (t *tab) describeRequest(doc *page.Document, r *page.Request) string {
	if r == nil {
		return ""
	}
	address := r.Address
	if !t.set.guard.isDev(doc.Origin) {
		address = origin.WithoutQuery(address)
	}
	if strings.HasPrefix(address, doc.Origin+"/") {
		address = strings.TrimPrefix(address, doc.Origin)
	}
	text := ": " + t.cleanLine(address, 120)
	if r.Broken {
		text += " " + t.whyBroken(r)
	}
	return text
}

func (t *tab) whyBroken(r *page.Request) string {
	status, cause := r.Status, ""
	t.locked(func() {
		for _, e := range slices.Backward(t.ledger.list) {
			if e.URL == r.Address {
				status, cause = cmp.Or(status, e.Status), e.Text
				return
			}
		}
	})
	switch {
	case status >= 400:
		return fmt.Sprintf("answered %d", status)
	case status > 0:
		return fmt.Sprintf("answered %d with what is not an image", status)
	case cause != "":
		return "failed: " + t.cleanLine(cause, 120)
	}
	return "did not load"
}

func section(title string, lines []string, limit int) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{title}, indented(linesWithin(lines, limit))...)
}

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

// linesWithin returns the first line and those after it that fit in a number of bytes, and counts the rest.
func linesWithin(lines []string, limit int) []string {
	for i, line := range lines {
		limit -= len(line) + 1
		if limit < 0 && i > 0 {
			return append(lines[:i], "("+textkit.Count(len(lines)-i, "more line")+")")
		}
	}
	return lines
}
