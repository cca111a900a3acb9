package run

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxOutput is how many bytes of a page one read returns.
const maxOutput = 1 << 20

// Output is what a step returned. It is redacted.
type Output struct {
	// Step counts the executed actions, from 1.
	Step   int         `json:"step"`
	Type   action.Kind `json:"type"`
	Target string      `json:"target,omitempty"`
	// Value is the outline that a read returned, the JSON of an evaluate, or the lines of another action.
	Value string `json:"value"`
	// NextOffset, unless it is 0, is the offset with which another read gives the rest.
	NextOffset int `json:"nextOffset,omitempty"`

	document outline.Document
	offset   int
	// cut says that the surface left out a part of the value.
	cut bool
}

// Within returns the output with at most size bytes of its value.
func (o Output) Within(size int) Output {
	if o.document != "" {
		o.Value, o.NextOffset = o.document.TextPage(o.offset, size)
	} else if len(o.Value) > size {
		o.Value = fmt.Sprintf("%s (%d more bytes were cut; ask for less)", textkit.Cut(o.Value, size), len(o.Value)-size)
	}
	return o
}

// Left returns about how many bytes of the outline lie past the output's cut.
func (o Output) Left() int {
	if o.NextOffset == 0 {
		return 0
	}
	return len(o.document[o.NextOffset:].Text())
}

// matcher is a surface that takes targets of the form "css:SELECTOR".
type matcher interface {
	ObserveMatching(ctx context.Context, selectors ...string) (*observe.Observation, error)
	Matches(ctx context.Context, selector string) (bool, error)
}

// selectorsOf returns the CSS selectors that an action names.
func selectorsOf(a action.Action) (selectors []string) {
	for _, target := range []string{a.Target, a.To} {
		if selector, isSelector := match.Selector(target); isSelector {
			selectors = append(selectors, selector)
		}
	}
	return selectors
}

// vetSelectors ends a run or batch before any of its steps if one has a selector that is not valid.
// Only the browser knows what is.
func (e *executor) vetSelectors(ctx context.Context, steps []*step) *ending {
	surface, hasSelectors := e.reader.surface.(matcher)
	for _, s := range steps {
		for _, selector := range selectorsOf(s.Action) {
			err := fmt.Errorf("%w: this surface has no selectors", action.ErrRefused)
			if hasSelectors {
				_, err = surface.Matches(ctx, selector)
			}
			if errors.Is(err, action.ErrRefused) {
				e.reader.lookAgain(ctx)
				return &ending{status: Blocked, message: s.describe(e.vault) + " was " + err.Error() + ". None of these steps was done.", thrown: err.Error()}
			}
		}
	}
	return nil
}

// renderer returns the outline of some ranges of a page, redacted.
type renderer func(page *outline.Page, ranges []outline.Range) outline.Document

// rendererOf returns one that keeps its last document, if it can. Another's redactor does not say when it learns a secret.
func rendererOf(opts Options) renderer {
	redactor, isOurs := opts.Redactor.(*redact.Redactor)
	return func(page *outline.Page, ranges []outline.Range) outline.Document {
		if isOurs && opts.Memory != nil {
			return opts.Memory.lastRead.Document(page, ranges, redactor)
		}
		return page.Writer(opts.Redactor.String).Document(ranges...)
	}
}

// read makes a move return the outline of its step's target, or of the page.
func (r resolver) read(s *step, m *move) *trouble {
	if r.page.Dialog != nil {
		return r.dialogOpen()
	}
	lines := r.page.Outline()
	ranges := []outline.Range{lines.All()}
	if s.Target != "" {
		found := r.page.Regions(r.vault.Reveal(s.Target), r.vault.Reveal(s.Within))
		if len(found) == 0 {
			return &trouble{page: r.page, final: true, absent: !anID.MatchString(s.Target), reason: r.missing(s.Target, s.Within), hint: r.page.ReadingHint(r.vault.Hide)}
		}
		found, t := r.nth(found, s.Index, s.Target, s.Within)
		if t != nil {
			return t
		}
		ranges = match.Extents(found)
	}
	offset, _ := strconv.Atoi(s.Options["offset"]) // It was validated with its plan.
	document := r.render(lines, ranges)
	if offset > len(document) {
		return &trouble{page: r.page, final: true, reason: fmt.Sprintf("offset %d is past the end, at %d", offset, len(document))}
	}
	output := Output{Type: s.Type, Target: r.vault.Clean(s.Target, 120), document: document, offset: offset}.Within(maxOutput)
	m.output, m.target.Name = &output, s.Target
	return nil
}
