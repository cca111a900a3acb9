package choosers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

const (
	scripted      = "scripted"
	scriptedModel = "scripted-1"
)

func buildScript(_ *Pool, _ config.Settings, f Flags) (Set, error) {
	if f.Model == "" {
		return Set{}, fmt.Errorf("the scripted provider takes its picks as the model, with commas between: set %s", f.Names.Model)
	}
	picks := strings.Split(f.Model, ",")
	for i := range picks {
		picks[i] = strings.TrimSpace(picks[i])
	}
	return Set{Chooser: Script(picks...), Model: scriptedModel}, nil
}

type script struct {
	picks []string
	calls atomic.Int64
}

// Script returns a chooser that gives picks in order, with no probability, and
// then repeats the last. Each is an option's id or else the name or label of the
// first option that has it; any other is answered as is. It is safe for
// concurrent use.
func Script(picks ...string) policy.Chooser { return &script{picks: picks} }

func (s *script) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	a := policy.Answer{Provider: scripted, Model: scriptedModel}
	if len(s.picks) == 0 {
		return a, errors.New("the script has no picks")
	}
	a.Choice = s.picks[min(int(s.calls.Add(1)), len(s.picks))-1]
	if a.Choice == "" || slices.ContainsFunc(q.Options, func(o policy.Option) bool { return o.ID == a.Choice }) {
		return a, nil
	}
	if i := slices.IndexFunc(q.Options, func(o policy.Option) bool { return o.Name == a.Choice || o.Label == a.Choice }); i >= 0 {
		a.Choice = q.Options[i].ID
	}
	return a, nil
}
