package guard

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/guard/phrase"
)

const (
	// A check speaks in a line or two, near its control. Longer text is prose.
	maxName, maxAnnouncement = 160, 300
	nearby                   = 8
	// On a page with more passages than this, a link is navigation.
	maxInterstitial = 12
)

//go:embed humancheck.txt
var humanWordsFile string

var (
	humanWords = sync.OnceValue(func() map[string]phrase.List { return phrase.Sections(humanWordsFile) })
	quoted     = regexp.MustCompile(`"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」`)
)

// HumanCheck reports whether the page, or a frame in it, both announces a human
// check and offers a control that could pass it. Either alone is not enough.
func HumanCheck(obs *observe.Observation) (reason string, found bool) {
	w := humanWords()
	for i := range obs.Controls {
		c := &obs.Controls[i]
		if len(c.Name) > maxName || c.Role == "link" && len(obs.Passages) > maxInterstitial {
			continue
		}
		name := phrase.Of(quoted.ReplaceAllString(c.Name, " "))
		field := c.Can.Has(observe.Type)
		own := !w["about"].In(name) && (w["challenge"].In(name) || field && w["field"].In(name))
		switch {
		case own && slices.Contains(c.States, "checked"):
			return "", false // a person has passed it
		case found:
		case own, couldPass(c, name) && announced(obs, c):
			reason, found = fmt.Sprintf("the page has a human check (%s %q), which only a person may answer", c.Role, c.Name), true
		}
	}
	return reason, found
}

func couldPass(c *observe.Control, name phrase.Text) bool {
	switch {
	case c.Can.Has(observe.Type):
		return c.Role != "searchbox" && !c.Password && (name.Words() == 0 || humanWords()["answer"].In(name))
	case c.Role == "checkbox" && name.Words() == 0:
		return true
	}
	return humanWords()["pass"].Covers(name)
}

func announced(obs *observe.Observation, c *observe.Control) bool {
	texts := []string{obs.Title}
	for _, p := range obs.Passages[max(0, c.Passage-nearby):min(len(obs.Passages), c.Passage+nearby)] {
		texts = append(texts, p.Text)
	}
	for g := c.Group; g > 0 && g < len(obs.Groups); g = obs.Groups[g].Parent {
		texts = append(texts, obs.Groups[g].Label)
	}
	return slices.ContainsFunc(texts, func(s string) bool {
		if len(s) > maxAnnouncement {
			return false
		}
		// An article quotes the words; a check says them.
		text := phrase.Of(quoted.ReplaceAllString(s, " "))
		return humanWords()["challenge"].In(text) && !humanWords()["about"].Starts(text)
	})
}
