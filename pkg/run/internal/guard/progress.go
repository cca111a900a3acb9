package guard

import (
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
)

// The progress guard trips after stallLimit actions in a row that each end in
// one of the last statesKept states. A sweep through new pages never does.
const (
	stallLimit = 3
	statesKept = 12
)

// Progress notices a run that is getting nowhere. The zero value is ready.
type Progress struct {
	states        []uint64
	returns, idle int
}

// Record notes where an action led.
func (p *Progress) Record(before, after *observe.Observation) {
	from, to := evidence.Fingerprint(before), evidence.Fingerprint(after)
	if len(p.states) == 0 || p.states[len(p.states)-1] != from {
		p.states = append(p.states, from)
	}
	p.returns++
	if !slices.Contains(textkit.Last(p.states, statesKept), to) {
		p.returns = 0
	}
	p.idle++
	if from != to {
		p.idle, p.states = 0, textkit.Last(append(p.states, to), statesKept)
	}
}

// Returned reports whether the last action led to a state already seen.
func (p *Progress) Returned() bool { return p.returns > 0 }

// Stalled says how the run is getting nowhere, or returns "".
func (p *Progress) Stalled() string {
	switch {
	case p.idle >= stallLimit:
		return "No progress: three actions in a row changed nothing."
	case p.returns >= stallLimit:
		return "Going in circles: three actions in a row led back to a state already seen."
	}
	return ""
}

// Forgive gives a stalled run another chance.
func (p *Progress) Forgive() {
	if p.Stalled() != "" {
		p.returns, p.idle = 0, 0
	}
}
