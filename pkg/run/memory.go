package run

import (
	"slices"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
)

const goalsKept, pagesKept = 64, 64

// Memory remembers the last ten actions of recent goals, so that a second run at a
// goal, on a page that the first was on, does not repeat it. It also keeps what a read
// step last rendered, for the next to page through, and the passwords that were typed, so that a
// later run can name what shows one. With it, what comes late of a [Batch] is recorded by the next
// that has the same trace. The zero value is ready, and it is safe for concurrent use.
type Memory struct {
	mu        sync.Mutex
	goals     []remembered // oldest first
	lastRead  outline.Cache
	passwords vault.Typed
	lastBatch *recorder
}

type remembered struct {
	goal    string
	history []string
	// pages are the addresses that were seen on the way.
	pages []string
}

func (m *Memory) recall(goal, address string) remembered {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, r := range m.goals {
			if r.goal == goal && slices.Contains(r.pages, address) {
				return remembered{goal, slices.Clone(r.history), slices.Clone(r.pages)}
			}
		}
	}
	return remembered{goal: goal}
}

func (m *Memory) keep(r remembered) {
	if m == nil || r.goal == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.goals = slices.DeleteFunc(m.goals, func(old remembered) bool { return old.goal == r.goal })
	m.goals = textkit.Last(append(m.goals, remembered{r.goal, slices.Clone(r.history), slices.Clone(r.pages)}), goalsKept)
}

// recall takes up the goal's history on the run's first page. If the run opened that
// afresh, what earlier runs did may be undone, and a chooser must not take it for progress.
func (c *course) recall(address string) {
	const mark = "(before the page was opened again) "
	if len(c.pages) > 0 {
		return // A batch beside the run has looked first.
	}
	c.remembered = c.memory.recall(c.goal, address)
	for i, entry := range c.history {
		if c.reopened && !strings.HasPrefix(entry, mark) {
			c.history[i] = mark + entry
		}
	}
}

// wasOn notes the address of a page that was read.
func (c *course) wasOn(address string) {
	if !slices.Contains(c.pages, address) {
		c.pages = textkit.Last(append(c.pages, address), pagesKept)
	}
}
