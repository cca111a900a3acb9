package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const (
	maxScriptQueries = 10_000
	maxFound         = 5000
)

// queryNames are a script's functions that only ask about the page, and are no steps.
var queryNames = []string{"check", "find", "table", "url"}

// queryForms gives their arguments the names that an action's have.
var queryForms = map[string]catalog.Action{
	"check": {Type: "check", Takes: []string{"check"}, Needs: []string{"check"}},
	"find":  {Type: "find", Takes: []string{"text"}, Needs: []string{"text"}},
	"table": {Type: "table", Takes: []string{"target", "within", "index"}},
	"url":   {Type: "url"},
	"log":   {Type: "log", Takes: []string{"text"}},
	"note":  {Type: "note", Takes: []string{"text"}},
}

// serveQuery answers a call that is no action.
func (r *Run) serveQuery(ctx context.Context) *ending {
	s := r.script
	name := s.call.Function
	q, err := s.bindUnmarked(queryForms[name])
	text := *cmp.Or(q.Text, new(""))
	switch {
	case s.queries == maxScriptQueries:
		return r.scriptFailed(ctx, fmt.Sprintf("%s: it has called %s %d times in all, which is the limit", s.place(), strings.Join(queryNames, ", "), maxScriptQueries))
	case r.budget.late() && s.queries+s.actions > 0:
		return paused(false)
	case err != nil:
	case name == "log":
		s.logs = append(s.logs, text)
	case name == "note":
		r.noteCall(text)
	default:
		return r.askPage(ctx, q)
	}
	s.queries++
	if err != nil {
		r.refuseCall(err.Error())
	} else {
		s.answer(nil)
	}
	return nil
}

// askPage answers a query from the page's newest reading.
func (r *Run) askPage(ctx context.Context, q action.Action) *ending {
	s := r.script
	// A script that asks the same again is waiting for the page to change.
	asked := s.call.Function + string(s.call.Arguments)
	isPolling := s.asked[asked]
	r.reader.fresh = r.reader.fresh && !isPolling
	if s.asked == nil {
		s.asked = map[string]bool{}
	}
	s.asked[asked] = true
	invalid := r.vetSelectors(ctx, []*step{{Action: q, label: s.place()}})
	if invalid != nil {
		r.refuseCall(invalid.thrown)
		return nil
	}
	r.reader.lookFor(selectorsOf(q))
	defer r.reader.lookFor(nil)
	end := r.reader.look(ctx, stageObservation)
	if end == nil && q.Type != "url" {
		end = r.awaitContent(ctx)
	}
	if end != nil {
		return end
	}
	if r.reader.Page.Dialog != nil && q.Type != "url" {
		r.stepFor(action.Action{Type: action.Read}) // It stops at the dialog, and the query is put again after it.
		return nil
	}
	s.queries++
	var value any
	var err error
	switch q.Type {
	case "check":
		value, err = r.holds(ctx, q.Check)
	case "find":
		value = r.find(*cmp.Or(q.Text, new("")))
	case "table":
		end = r.linger(ctx, func() bool {
			value, err = r.table(q)
			return !errors.Is(err, errNoTable)
		})
	default:
		value = r.vault.Hide(r.reader.Page.URL)
	}
	switch {
	case end != nil:
	case err != nil:
		r.throw(fmt.Sprintf("%s (%s) failed: %v", s.place(), q.Type, err))
	case isPolling && value == true && s.step == nil:
		r.stepFor(action.Action{Type: action.Wait, Check: q.Check}) // The saved plan must wait here too.
	default:
		s.answer(value)
	}
	return end
}

func (r *Run) holds(ctx context.Context, spec string) (bool, error) {
	checks, err := verify.Parse(spec)
	if err == nil {
		err = admit(checks[0], r.opts)
	}
	if err != nil {
		return false, err
	}
	return r.reader.evaluate(ctx, checks)[0].Passed, nil
}

// found is a control or a line that has the words that a script looks for.
type found struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// The rest is a control's.
	Role     string `json:"role,omitempty"`
	Value    string `json:"value,omitempty"`
	Href     string `json:"href,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
}

// find returns only what holds the words, in reading order, since a script acts on all that it is given.
func (r *Run) find(words string) []found {
	all := []found{}
	page, hide := r.reader.Page, r.vault.Hide
	for _, hit := range page.FindExactly(words, maxFound, hide) {
		f := found{ID: hit.ID, Text: hit.Text}
		if c := page.Control(hit.ID); c != nil {
			f.Role, f.Value, f.Href = c.Role, hide(c.Value), hide(c.Href)
			f.Disabled, f.Checked = c.Disabled, slices.Contains(c.States, "checked")
		}
		all = append(all, f)
	}
	if len(all) == maxFound {
		r.noteCall(fmt.Sprintf("find stopped at its limit of %d matches", maxFound))
	}
	return all
}
