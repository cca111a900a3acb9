package question

import (
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Admit adds a caller's choice to the options if it is for any control of the page, and returns
// it as an option's id with the text that is left. A bare id means typing or selecting if there
// is text, and otherwise the control's first option. SELECT may name its option by text.
func (o *Offer) Admit(choice string, text *string) (string, *string) {
	_, offered := o.Candidates[choice]
	if offered || choice == "" {
		return choice, text
	}
	all := o.scene.candidates()
	for i := range o.Page.Controls {
		c := &o.Page.Controls[i]
		if c.Can.Has(observe.Click) && !c.Disabled && c.CoveredBy == "" && o.scene.Dragged == nil {
			all = append(all, Candidate{Choice: Choice{Op: Click, Target: c.ID}, Control: c})
		}
	}
	hasText := text != nil && *text != ""
	i := slices.IndexFunc(all, func(c Candidate) bool {
		if c.Op == Select && hasText {
			named := choice == c.Target || choice == Select+":"+c.Target
			return named && slices.Equal(match.Choices(c.Control.Options, *text), []int{c.Index})
		}
		return choice == c.ID() || choice == c.Target && c.Op != Select && (c.Op == Type || !hasText)
	})
	if i < 0 {
		return choice, text
	}
	c := all[i]
	if _, offered := o.Candidates[c.ID()]; !offered {
		o.Candidates[c.ID()], o.Options = c, append(o.Options, o.scene.option(c))
	}
	if c.Op == Select {
		text = nil
	}
	return c.ID(), text
}

// Likeliest returns the ids of the few offered controls that best match the goal, or the step that is in trouble.
func (o *Offer) Likeliest() (ids []string) {
	const most = 4
	var offered []Candidate
	for _, option := range o.Options {
		if c := o.Candidates[option.ID]; c.Control != nil && !c.repeat {
			offered = append(offered, c)
		}
	}
	for _, i := range match.Best(o.scene.score(offered)) {
		if len(ids) < most && !slices.Contains(ids, offered[i].Target) {
			ids = append(ids, offered[i].Target)
		}
	}
	return ids
}

// Suggest says what a caller may have meant by a choice that cannot be taken.
func (o *Offer) Suggest(choice string) string {
	const most = 5
	var ids []string
	for _, c := range o.scene.candidates() {
		named := c.Control != nil && strings.EqualFold(c.Control.Name, choice) || strings.EqualFold(c.Op, choice)
		if named || c.Target != "" && strings.Contains(":"+choice+":", ":"+c.Target+":") {
			ids = append(ids, c.ID())
		}
	}
	if ids == nil {
		return "give an id from the page, or resume with a plan"
	}
	return "did you mean " + strings.Join(ids[:min(len(ids), most)], " or ") + "?"
}
