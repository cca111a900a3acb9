package policy

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
)

// ScriptedModel is the model that Scripted reports.
const ScriptedModel = "scripted-1"

// Scripted is a Chooser for tests that gives fixed picks in order, and then
// repeats the last. It is safe for concurrent use.
type Scripted struct {
	picks []string
	calls atomic.Int64
}

// NewScripted returns a chooser for picks. Each is an option's id or else the
// name or label of the first option that has it; any other is answered as is.
func NewScripted(picks ...string) *Scripted { return &Scripted{picks: picks} }

// Calls is the number of questions asked so far.
func (s *Scripted) Calls() int { return int(s.calls.Load()) }

// Choose implements Chooser. Its answers have no probability.
func (s *Scripted) Choose(_ context.Context, q Question) (Answer, error) {
	a := Answer{Provider: "scripted", Model: ScriptedModel}
	call := int(s.calls.Add(1))
	if len(s.picks) == 0 {
		return a, errors.New("the script has no picks")
	}
	a.Choice = s.picks[min(call, len(s.picks))-1]
	if _, isID := find(q.Options, a.Choice); !isID && a.Choice != "" {
		if i := slices.IndexFunc(q.Options, func(o Option) bool { return o.Name == a.Choice || o.Label == a.Choice }); i >= 0 {
			a.Choice = q.Options[i].ID
		}
	}
	return a, nil
}
