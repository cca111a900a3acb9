package run

import (
	"context"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// openURL goes to the task's address, which is no step of the run.
func (e *executor) openURL(ctx context.Context, url string) *ending {
	e.journal.visit(url)
	address, err := e.vault.Open(url)
	if err != nil {
		return &ending{status: Blocked, message: "Opening " + url + " was " + err.Error()}
	}
	e.journal.ref++
	e.journal.write(&trace.Opening{Ref: e.journal.ref, URL: e.vault.Clean(url, evidence.MaxURL)})
	d := e.journal.begin(&deed{kind: action.Navigate, label: "open", url: address})
	outcome, err := e.reader.act(ctx, action.Action{Type: action.Navigate, URL: address})
	// An address that differs only after its # loads nothing, and the page would not meet what was set up for it.
	if err == nil && e.journal.executed > 0 && strings.Contains(url, "#") && receipt.Arrival(e.journal.ledger.since(d.after)).Kind == "" {
		_, err = e.reader.act(ctx, action.Action{Type: action.Reload})
	}
	e.journal.note(outcome.Notes...)
	e.journal.ledger.confirm(d, nil)
	e.journal.recordEvidence()
	if err != nil {
		return e.failed(ctx, "Opening "+url, url, err)
	}
	e.leaving = d
	return nil
}

// stayed ends a run whose navigation the page before held back, so that no step runs on that page.
func (e *executor) stayed() *ending {
	if e.leaving == nil {
		return nil
	}
	effects := e.journal.ledger.since(e.leaving.after)
	i := slices.IndexFunc(effects, func(effect observe.Effect) bool {
		return effect.Kind == observe.Stay || effect.Kind == observe.Load || effect.Kind == observe.Reload
	})
	switch {
	case i >= 0 && effects[i].Kind == observe.Stay:
		return &ending{status: Blocked, message: origin.WithoutLogin(e.leaving.url) + " was not opened, as the page before it was not left. Nothing more was done."}
	case i >= 0 || e.reader.fresh && e.reader.Page.Dialog == nil:
		e.leaving = nil
	}
	return nil
}

// sealed returns steps with a placeholder for each password in their addresses.
func (e *executor) sealed(steps []action.Action) []action.Action {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].URL = e.vault.Seal(steps[i].URL)
	}
	return steps
}
