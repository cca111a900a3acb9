// Package cascade works out which of the declarations that match an element win, and writes them out.
package cascade

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
)

// Source is what a rule was written in.
type Source int

// The sources.
const (
	Sheet Source = iota
	Browser
	// Attribute is one such as an image's width, and Inline the style attribute.
	Attribute
	Inline
)

// Rule is a block of declarations that applies to an element.
type Rule struct {
	Source Source
	Sheet  cdp.StyleSheetID
	// Selector is the one of its list that matches.
	Selector   string
	Layer      string
	Conditions []string
	// tier is the same for the rules of one origin, tree and layer.
	tier string
}

// Declaration is a property and its value, as they were written.
type Declaration struct {
	Rule               *Rule
	Name, Value        string
	Important, Invalid bool
	// Line and Column count from 0, within the sheet.
	Line, Column int

	longhands []string
	// order is its place in its rule, and depth the number of steps up to the element that it is for.
	order, depth int
}

func (d *Declaration) isVariable() bool { return strings.HasPrefix(d.Name, "--") }

func (d *Declaration) sets(longhand string) bool {
	isReset := d.Name == "all" && !strings.HasPrefix(longhand, "--")
	return !d.Invalid && (isReset || slices.Contains(d.longhands, longhand))
}

// Cascade holds the declarations of an element and then those of each ancestor, the strongest first.
type Cascade [][]*Declaration

// New ranks what matches an element or, if pseudo is "before" or "after", that part of it.
func New(m Matched, pseudo string, longhands map[string][]string) Cascade {
	var c Cascade
	add := func(matches []match, attributes, inline *style) {
		level := rank(matches, attributes, inline, longhands)
		for _, d := range level {
			d.depth = len(c)
		}
		c = append(c, level)
	}
	for _, p := range m.Pseudos {
		if p.Type == pseudo {
			add(p.Matches, nil, nil)
		}
	}
	add(m.Matches, m.Attributes, m.Inline)
	for _, ancestor := range m.Ancestors {
		add(ancestor.Matches, nil, ancestor.Inline)
	}
	return c
}

// rank orders one element's declarations. The browser lists its rules from the weakest to the
// strongest, and importance turns the order of origins, trees and layers around.
func rank(matches []match, attributes, inline *style, longhands map[string][]string) []*Declaration {
	var browsers, authors []*Declaration
	for _, m := range matches {
		rule := m.rule()
		if rule.Source == Browser {
			browsers = append(browsers, m.Rule.Style.declarations(rule, longhands)...)
		} else {
			authors = append(authors, m.Rule.Style.declarations(rule, longhands)...)
		}
	}
	all := slices.Concat(browsers, attributes.declarations(&Rule{Source: Attribute}, longhands), authors, inline.declarations(&Rule{Source: Inline}, longhands))
	tiers := map[string]int{}
	for i, d := range all {
		tiers[d.Rule.tier] = i
	}
	weakness := func(d *Declaration) int {
		switch {
		case !d.Important:
			return len(all)
		case d.Rule.Source == Browser:
			return -2
		case d.Rule.Source == Inline:
			return -1
		}
		return tiers[d.Rule.tier]
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *Declaration) int { return cmp.Compare(weakness(a), weakness(b)) })
	return all
}

// inherited matches the inherited properties among those that are asked for.
var inherited = regexp.MustCompile(`^(--|color|font-|text-wrap|text-indent|visibility|pointer-events|-webkit-text-fill)`)

// strongest returns the declaration that wins a longhand on the element at a depth, or nil.
func (c Cascade) strongest(longhand string, depth int) *Declaration {
	at := slices.IndexFunc(c[depth], func(d *Declaration) bool { return d.sets(longhand) })
	if at < 0 {
		return nil
	}
	return c[depth][at]
}

// source returns the declaration that a longhand's value comes from, by way of inheritance, or nil.
func (c Cascade) source(longhand string, depth int) *Declaration {
	inherits := inherited.MatchString(longhand)
	for ; depth < len(c); depth++ {
		d := c.strongest(longhand, depth)
		passesOn := inherits && (d == nil || d.Value == "unset") || d != nil && d.Value == "inherit"
		if !passesOn {
			return d
		}
	}
	return nil
}

// Winners returns the declarations that some longhands have their values from.
// The browser's own are among them only if there is no other, and it gives no value for some.
func (c Cascade) Winners(longhands []string) []*Declaration {
	var found []*Declaration
	for _, longhand := range longhands {
		d := c.source(longhand, 0)
		if d != nil && d.Value != "" && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	authors := slices.DeleteFunc(slices.Clone(found), func(d *Declaration) bool { return d.Rule.Source == Browser })
	if len(authors) > 0 {
		return authors
	}
	return found
}

// Loss is a declaration that has no effect. Its winner is nil if it is not valid.
type Loss struct{ Loser, Winner *Declaration }

// Own sorts what authors declared for the element itself into what has an effect and what has none.
// Variables, other browsers' properties, fallbacks and losers with the winner's value are in neither.
func (c Cascade) Own() (winners []*Declaration, losses []Loss) {
	if len(c) == 0 {
		return nil, nil
	}
	for _, d := range c[0] {
		if d.Rule.Source == Browser || d.isVariable() {
			continue
		}
		wins := slices.ContainsFunc(d.longhands, func(longhand string) bool { return c.strongest(longhand, 0) == d })
		winner := c.strongest(d.longhands[0], 0)
		isPrefixed := vendorPrefix.MatchString(d.Name) || vendorPrefix.MatchString(d.Value)
		switch {
		case wins:
			winners = append(winners, d)
		case isPrefixed || winner != nil && (winner.Rule == d.Rule || winner.Value == d.Value):
		case d.Invalid:
			losses = append(losses, Loss{d, nil})
		default:
			losses = append(losses, Loss{d, winner})
		}
	}
	return winners, losses
}

var vendorPrefix = regexp.MustCompile(`^(-[a-z]+-|[*_])`)
