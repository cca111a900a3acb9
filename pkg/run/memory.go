package run

import (
	"slices"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const goalsKept = 64

// Memory remembers the last ten actions of recent goals, so that a second run
// at a goal does not repeat the first. The zero value is ready, and it is safe
// for concurrent use.
type Memory struct {
	mu    sync.Mutex
	goals []remembered // oldest first
}

type remembered struct {
	goal    string
	history []string
}

func (m *Memory) recall(goal string) []string {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.goals, func(r remembered) bool { return r.goal == goal }); i >= 0 {
		return slices.Clone(m.goals[i].history)
	}
	return nil
}

func (m *Memory) keep(goal string, history []string) {
	if m == nil || goal == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.goals = slices.DeleteFunc(m.goals, func(r remembered) bool { return r.goal == goal })
	m.goals = textkit.Last(append(m.goals, remembered{goal, slices.Clone(history)}), goalsKept)
}

// recalled returns the goal's history. If the run opens its page afresh, what
// earlier runs did may be undone, and a chooser must not take it for progress.
func recalled(m *Memory, t Task) []string {
	const mark = "(before the page was opened again) "
	history := m.recall(t.Goal)
	for i := range history {
		if t.URL != "" && !strings.HasPrefix(history[i], mark) {
			history[i] = mark + history[i]
		}
	}
	return history
}
