package cascade

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxText bounds a selector, a condition or a value.
	maxText = 80
	// maxVariables is how many variables are traced for one call, and maxPerRule how many declarations a line has.
	maxVariables = 4
	maxPerRule   = 12
)

// Writer writes declarations as lines such as ".route { min-width: 610px } app.css:1", and none of them twice.
type Writer struct {
	// Place says where a declaration of a sheet was written.
	Place func(*Declaration) string
	// Clean makes a page's text fit to show, within a limit.
	Clean func(text string, limit int) string

	written map[*Declaration]bool
}

// Rules returns a line for each rule among some declarations of c, and then for the variables that they use.
func (w *Writer) Rules(c Cascade, declarations []*Declaration) []string {
	if w.written == nil {
		w.written = map[*Declaration]bool{}
	}
	declarations = slices.DeleteFunc(slices.Clone(declarations), func(d *Declaration) bool { return w.written[d] })
	declarations, unset := w.withVariables(c, declarations)
	var rules []*Rule
	byRule := map[*Rule][]*Declaration{}
	for _, d := range declarations {
		if byRule[d.Rule] == nil {
			rules = append(rules, d.Rule)
		}
		byRule[d.Rule] = append(byRule[d.Rule], d)
		w.written[d] = true
	}
	var lines []string
	for _, rule := range rules {
		lines = append(lines, w.rule(byRule[rule]))
	}
	return append(lines, unset...)
}

// variableUse matches a variable's name, and the comma before its fallback.
var variableUse = regexp.MustCompile(`var\(\s*(--[^\s,)]+)\s*(,?)`)

// withVariables adds the declarations of the variables that some use, and has a line for each that nothing sets.
func (w *Writer) withVariables(c Cascade, declarations []*Declaration) (all []*Declaration, unset []string) {
	all = declarations
	for i := 0; i < len(all); i++ {
		for _, use := range variableUse.FindAllStringSubmatch(all[i].Value, maxVariables) {
			if len(all)-len(declarations)+len(unset) == maxVariables {
				return all, unset
			}
			set := c.source(use[1], all[i].depth)
			missing := w.Clean(use[1], maxText) + " is not set"
			if set == nil && use[2] == "" && !slices.Contains(unset, missing) {
				unset = append(unset, missing)
			}
			if set != nil && !w.written[set] && !slices.Contains(all, set) {
				all = append(all, set)
			}
		}
	}
	return all, unset
}

// Loss returns a line that says why a declaration has no effect.
func (w *Writer) Loss(l Loss) string {
	line := w.rule([]*Declaration{l.Loser})
	switch {
	case l.Winner == nil:
		return line + " is not valid"
	case l.Winner.Important:
		return line + " loses to !important in " + w.selector(l.Winner.Rule)
	case l.Winner.Rule.Layer != l.Loser.Rule.Layer && l.Loser.Rule.Layer != "":
		return line + ", in @layer " + w.Clean(l.Loser.Rule.Layer, maxText) + ", loses to " + w.selector(l.Winner.Rule)
	}
	return line + " loses to " + w.selector(l.Winner.Rule)
}

func (w *Writer) selector(r *Rule) string {
	switch r.Source {
	case Inline:
		return "style attribute"
	case Attribute:
		return "HTML attribute"
	default:
		return w.Clean(r.Selector, maxText)
	}
}

// rule writes some declarations of one rule, with the place of the first.
func (w *Writer) rule(declarations []*Declaration) string {
	slices.SortFunc(declarations, func(a, b *Declaration) int { return cmp.Compare(a.order, b.order) })
	var parts []string
	for _, d := range declarations[:min(len(declarations), maxPerRule)] {
		part := w.Clean(d.Name, maxText) + ": " + w.Clean(d.Value, maxText)
		if d.Important {
			part += " !important"
		}
		parts = append(parts, part)
	}
	if len(declarations) > maxPerRule {
		parts = append(parts, fmt.Sprintf("%d more", len(declarations)-maxPerRule))
	}
	first := declarations[0]
	line := w.selector(first.Rule) + " { " + strings.Join(parts, "; ") + " }"
	if first.Rule.Source == Browser {
		return line + " the browser's default"
	}
	if first.Rule.Source == Sheet {
		line += " " + w.Clean(w.Place(first), 2*maxText)
	}
	if len(first.Rule.Conditions) > 0 {
		line += " under " + w.Clean(strings.Join(first.Rule.Conditions, " "), maxText)
	}
	if first.depth > 0 && !first.isVariable() {
		line += ", inherited"
	}
	return line
}
