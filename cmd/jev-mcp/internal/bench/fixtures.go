// Package bench puts choosers to the same frozen states and scores them.
package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Fixtures is a file of cases.
type Fixtures struct {
	// Source says where the cases come from.
	Source any    `json:"source,omitempty"`
	Cases  []Case `json:"cases" validate:"required,min=1,dive"`
}

// Case is one frozen state and its right answer.
type Case struct {
	Name     string            `json:"name" validate:"notblank"`
	Category string            `json:"category,omitempty"`
	Notes    string            `json:"notes,omitempty"`
	Goal     string            `json:"goal" validate:"notblank"`
	State    *string           `json:"state" validate:"required"`
	Options  []choosers.Option `json:"options" validate:"max=10000,dive"`
	// Expect is a reserved id, "id:" and an id, an id, or a label. Also holds
	// other answers, in those forms, that are just as right.
	Expect string   `json:"expect" validate:"notblank"`
	Also   []string `json:"also,omitempty"`
	// Floor, unless zero, replaces the bench's confidence floor.
	Floor float64 `json:"floor,omitempty" validate:"min=0,max=1"`
	// Run is set for a question that a run asked. Options then holds the run's
	// own stop options, and the question is put again exactly as it was.
	Run *RunQuestion `json:"run,omitempty"`
}

// RunQuestion is the rest of a run's question.
type RunQuestion struct {
	Instructions string          `json:"instructions"`
	Values       []policy.Option `json:"values,omitempty"`
	AskDone      bool            `json:"ask_done,omitempty"`
}

// Load reads a fixture file: {"cases": [...]} or a bare list.
func Load(path string) (cases []Case, warnings []string, err error) {
	value, err := input.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if list, ok := value.([]any); ok {
		value = map[string]any{"cases": list}
	}
	var f Fixtures
	unknown, err := input.Decode(value, &f)
	warned := map[string]bool{}
	for _, key := range unknown {
		// A key that every case has is named once. Those at the top describe the file.
		if dot := strings.LastIndex(key, "."); dot >= 0 && !warned[key[dot:]] {
			warned[key[dot:]] = true
			warnings = append(warnings, fmt.Sprintf("%s: unknown key %q", path, key))
		}
	}
	if err != nil {
		return nil, warnings, fmt.Errorf("%s: %w", path, err)
	}
	for i, c := range f.Cases {
		if err := choosers.CheckOptions(fmt.Sprintf("cases[%d].options", i), c.Options); err != nil {
			return nil, warnings, fmt.Errorf("%s: %w", path, err)
		}
		if !c.answerable() {
			warnings = append(warnings, fmt.Sprintf("%s: cases[%d].expect: %q matches no option, so %q is always a miss", path, i, c.Expect, c.Name))
		}
	}
	return f.Cases, warnings, nil
}

// Freeze returns the case, still without a name or an answer, that asks q again.
func Freeze(q policy.Question) Case {
	c := Case{Goal: q.Goal, State: &q.State, Run: &RunQuestion{Instructions: q.Instructions, Values: q.Values, AskDone: q.AskDone}}
	for _, o := range q.Options {
		c.Options = append(c.Options, choosers.Option{ID: o.ID, Label: o.Label})
	}
	return c
}

// Question is what a chooser is asked for c.
func (c Case) Question() policy.Question {
	if c.Run == nil {
		return choosers.Request{Goal: c.Goal, State: *c.State, Options: c.Options}.Question()
	}
	q := policy.Question{ID: "action", Goal: c.Goal, State: *c.State, Instructions: c.Run.Instructions, Values: c.Run.Values, AskDone: c.Run.AskDone}
	for _, o := range c.Options {
		option := policy.Option{ID: o.ID, Label: o.Label}
		// An action's description has its name in quotes.
		if parts := strings.SplitN(o.Label, `"`, 3); len(parts) == 3 && !strings.HasPrefix(o.ID, "SCROLL_") {
			option.Name = parts[1]
		}
		q.Options = append(q.Options, option)
	}
	return q
}

// wantsStop reports that the right answer is to do nothing.
func (c Case) wantsStop() bool {
	expect := strings.TrimSpace(c.Expect)
	return expect == policy.ReservedDone || expect == policy.ReservedStuck
}

func (c Case) answerable() bool {
	return c.wantsStop() || slices.ContainsFunc(c.Options, func(o choosers.Option) bool { return c.names(c.Expect, o) })
}

// accepts reports whether d is right. An escalated pick is a miss.
func (c Case) accepts(d trace.Decision) bool {
	return slices.ContainsFunc(append([]string{c.Expect}, c.Also...), func(expect string) bool {
		switch outcome := policy.Outcome(d.Outcome); strings.TrimSpace(expect) {
		case policy.ReservedDone:
			return outcome == policy.OutcomeDone
		case policy.ReservedStuck:
			return outcome == policy.OutcomeStuck
		default:
			return outcome == policy.OutcomeAct && c.names(expect, c.option(*d.Pick))
		}
	})
}

func (c Case) option(id string) choosers.Option {
	if i := slices.IndexFunc(c.Options, func(o choosers.Option) bool { return o.ID == id }); i >= 0 {
		return c.Options[i]
	}
	return choosers.Option{}
}

// names reports whether expect stands for o.
func (c Case) names(expect string, o choosers.Option) bool {
	expect = strings.TrimSpace(expect)
	if id, ok := strings.CutPrefix(expect, "id:"); ok {
		return o.ID == strings.TrimSpace(id)
	}
	if c.option(expect).ID != "" {
		return o.ID == expect
	}
	return strings.EqualFold(plain(cmp.Or(o.Label, o.ID)), plain(expect))
}

var quotes = strings.NewReplacer(`"`, "", "'", "", "‘", "", "’", "", "“", "", "”", "")

func plain(label string) string {
	return textkit.Squeeze(quotes.Replace(norm.NFC.String(label)))
}
