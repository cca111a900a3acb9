package guard

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

//go:embed review.txt
var wordsFile string

var words = sync.OnceValue(func() map[string]phrase.List { return phrase.Sections(wordsFile) })

// list returns a list of review.txt.
func list(name string) phrase.List { return words()[name] }

// effect is what an action may do. Its value names its lists in review.txt.
type effect string

const (
	none    effect = ""
	pay     effect = "pay"
	erase   effect = "delete"
	permit  effect = "permit"
	send    effect = "send"
	operate effect = "operate"
	// unsaid is what a page warns of, or asks about, without naming it.
	unsaid effect = "unsaid"
)

// effects are those that have lists, in the order in which they are tried.
var effects = []effect{erase, permit, pay, send, operate}

var meanings = map[effect]string{
	pay:     "pay, order or book something",
	erase:   "delete or cancel something",
	permit:  "change permissions or credentials",
	send:    "send or post something",
	operate: "do something costly or hard to undo",
	unsaid:  "do something that the page warns of without saying what",
}

// list returns the effect's list of a kind, such as "verbs".
func (e effect) list(kind string) phrase.List { return list(string(e) + " " + kind) }

// find returns the first effect whose list of the given kind passes the test.
func find(kind string, test func(phrase.List, phrase.Text) bool, t phrase.Text) effect {
	for _, e := range effects {
		if test(e.list(kind), t) {
			return e
		}
	}
	return none
}

// because words the reason for a stop. It is empty for no effect.
func (e effect) because(evidence string) string {
	if e == none {
		return ""
	}
	return fmt.Sprintf("it may %s, going by %s", meanings[e], evidence)
}

// effectOf reads the effect back from a reason. It looks at the end, since a
// button's name may be quoted before it.
func effectOf(reason string) effect {
	const lead = "it may "
	tail := reason[max(0, strings.LastIndex(reason, lead)):]
	for e, meaning := range meanings {
		if strings.HasPrefix(tail, lead+meaning) {
			return e
		}
	}
	return none
}
