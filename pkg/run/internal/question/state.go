package question

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/evidence"
)

// state is the evidence for a decision, one fact a line. The page's own lines are
// indented, and nothing else from it has a line break, so it cannot pass for one of ours.
func (s *Scene) state(size brevity) string {
	var lines []string
	add := func(heading, text string, limit int) {
		text = s.Vault.Clean(text, limit)
		if text != "" {
			lines = append(lines, heading+text)
		}
	}
	add("URL: ", s.Page.URL, evidence.MaxURL)
	add("TITLE: ", s.Page.Title, 160)
	switch {
	case s.Stuck != nil:
		add("THE STEP FAILED: ", s.Stuck.Reason, 300)
		add("THE PLAN IS FOR: ", s.Goal, 300)
	case s.Failing != "":
		add("NOT DONE YET, a check fails: ", s.Failing, 600)
	case s.Claimed:
		add("NOTE: ", "DONE was picked, but the page may not show it. Look again.", 100)
	}
	if d := s.Page.Dialog; d != nil {
		add("OPEN: ", s.Vault.DescribeDialog(d), 400)
	}
	if s.Dragged != nil {
		add("PICK WHERE TO DROP: ", s.Vault.Describe(s.Dragged), 200)
	}
	if page := s.View().Outline(size.pageText, ""); page != "" {
		lines = append(lines, "PAGE:\n "+strings.ReplaceAll(page, "\n", "\n "))
	} else if s.Page.Dialog == nil {
		lines = append(lines, "PAGE: (empty; it may still be loading)")
	}
	s.unavailable(add)
	add("NOTE: ", strings.Join(s.Page.Notes, "; "), 200)
	if !s.NoTyping {
		add("VALUES TO TYPE: ", strings.Join(slices.Sorted(maps.Keys(s.Vault.Public())), ", "), 200)
	}
	lines = append(lines, "ACTIONS ALREADY TAKEN:")
	if len(s.History) == 0 {
		lines[len(lines)-1] += " (none)"
	}
	for _, entry := range textkit.Last(s.History, size.actions) {
		add("- ", entry, size.actionSize)
	}
	for _, line := range s.ExtraLines {
		lines = append(lines, s.Vault.Hide(line))
	}
	return strings.Join(lines, "\n")
}

// unavailable tells of the controls that are on the page but not on offer.
func (s *Scene) unavailable(add func(heading, text string, limit int)) {
	const most = 5
	var disabled, withheld []string
	cover := ""
	for i := range s.Page.Controls {
		switch c := &s.Page.Controls[i]; {
		case c.CoveredBy != "":
			cover = cmp.Or(cover, c.CoveredBy)
		case c.Disabled && c.InView && len(disabled) < most:
			disabled = append(disabled, c.Role+` "`+c.Name+`"`)
		case (c.Can.Has(observe.Upload) || c.Password && !s.mayType(c)) && len(withheld) < most:
			withheld = append(withheld, `"`+c.Name+`"`)
		}
	}
	add("SOME CONTROLS ARE COVERED BY: ", cover, 100)
	add("DISABLED: ", strings.Join(disabled, ", "), 200)
	add("ONLY A WRITTEN PLAN CAN FILL: ", strings.Join(withheld, ", "), 160)
}
