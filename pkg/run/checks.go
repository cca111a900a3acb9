package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/verdict"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// passes evaluates the task's checks once for each reading, or every time if one goes by the run's
// effects, which change between readings.
func (r *reader) passes(ctx context.Context) bool {
	usesHistory := func(c verify.Check) bool { return catalog.CheckOf(c.Kind()).History }
	if r.checked != r.Page || slices.ContainsFunc(r.Checks, usesHistory) {
		r.results, r.checked = r.evaluate(ctx, r.Checks), r.Page
	}
	return verify.Passed(r.results)
}

func (r *reader) revealedChecks() []verify.Check { return r.Vault.RevealChecks(r.Checks) }

// awaitsRequest reports whether a check needs a request or a download that is still open.
func (r *reader) awaitsRequest() bool {
	checks := r.revealedChecks()
	return slices.ContainsFunc(r.journal.ledger.Caused(), func(e observe.Effect) bool {
		return e.Open && slices.ContainsFunc(checks, func(c verify.Check) bool { return c.Names(e) || verdict.ReadsDownload(c, e) })
	})
}

func (r *reader) evaluate(ctx context.Context, checks []verify.Check) []verify.Result {
	checks = r.Vault.RevealChecks(checks)
	page := *r.Page.Observation
	if page.Fault == "" {
		page.Fault = r.detour(ctx, checks)
	}
	matcher, _ := r.surface.(verify.Matcher)
	if r.journal.ledger.witness != nil {
		matcher = history{r.surface, r.journal.ledger}
	}
	return verify.Evaluate(ctx, checks, &page, matcher)
}

// history is a surface's selectors and scripts together with a run's effects.
type history struct {
	surface Surface
	*ledger
}

func (h history) Matches(ctx context.Context, selector string) (bool, error) {
	matcher, hasSelectors := h.surface.(verify.Matcher)
	if !hasSelectors {
		return false, errors.New("this surface has no selectors")
	}
	return matcher.Matches(ctx, selector)
}

func (h history) Holds(ctx context.Context, expression string) (bool, string, error) {
	scripter, runsScripts := h.surface.(verify.Scripter)
	if !runsScripts {
		return false, "", errors.New("this surface runs no JavaScript")
	}
	return scripter.Holds(ctx, expression)
}

// detour says why the run's last input or navigation led off the app's content, or returns "".
// A sign-in page is no detour if a check asks for it by its own address.
func (r *reader) detour(ctx context.Context, checks []verify.Check) string {
	ledger := r.journal.ledger
	if len(ledger.deeds) == 0 {
		return ""
	}
	step := ledger.lastLead()
	reason, signIn := verdict.Detour(step, r.Page.Observation)
	if !signIn {
		return reason
	}
	bare := *r.Page.Observation
	bare.URL = origin.WithoutQuery(bare.URL)
	moved := step.Before == nil || step.Before.URL != r.Page.URL
	for i, result := range verify.Evaluate(ctx, checks, &bare, nil) {
		if moved && result.Passed && strings.HasPrefix(string(checks[i].Kind()), "url-") {
			return ""
		}
	}
	return reason
}

// verdicts returns the checks' results for the page as it last was. A check
// that could not be run on it has not passed.
func (r *reader) verdicts() []verify.Result {
	results := make([]verify.Result, len(r.Checks))
	for i, c := range vault.Respell(r.Checks, r.Vault.Hide) {
		results[i] = verify.Result{Spec: c.String(), Detail: "the page could not be read"}
		if r.fresh && r.checked == r.Page {
			results[i].Passed, results[i].Detail = r.results[i].Passed, r.Vault.Clean(r.results[i].Detail, 300)
		}
	}
	return results
}

// failing lists the checks that do not pass.
func (r *reader) failing() string {
	var failed []string
	for _, c := range r.verdicts() {
		if !c.Passed {
			failed = append(failed, c.Spec+" ("+c.Detail+")")
		}
	}
	return strings.Join(failed, "; ")
}
