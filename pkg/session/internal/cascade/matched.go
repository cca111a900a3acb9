package cascade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
)

// Matched is the part of CSS.getMatchedStylesForNode's answer that matters here.
type Matched struct {
	Inline     *style  `json:"inlineStyle"`
	Attributes *style  `json:"attributesStyle"`
	Matches    []match `json:"matchedCSSRules"`
	Pseudos    []struct {
		Type    string  `json:"pseudoType"`
		Matches []match `json:"matches"`
	} `json:"pseudoElements"`
	Ancestors []struct {
		Inline  *style  `json:"inlineStyle"`
		Matches []match `json:"matchedCSSRules"`
	} `json:"inherited"`
}

type match struct {
	Rule struct {
		Sheet      cdp.StyleSheetID     `json:"styleSheetId"`
		Selectors  css.SelectorList     `json:"selectorList"`
		Nesting    []string             `json:"nestingSelectors"`
		Origin     string               `json:"origin"`
		Style      style                `json:"style"`
		Tree       int                  `json:"originTreeScopeNodeId"`
		Media      []css.Media          `json:"media"`
		Containers []css.ContainerQuery `json:"containerQueries"`
		Layers     []css.Layer          `json:"layers"`
	} `json:"rule"`
	Matching []int `json:"matchingSelectors"`
}

type style struct {
	Properties []property `json:"cssProperties"`
}

type property struct {
	Name      string `json:"name"`
	Value     string `json:"value"`
	Important bool   `json:"important"`
	// Parsed is absent for one that is valid.
	Parsed *bool `json:"parsedOk"`
	// Disabled marks one that is in a comment.
	Disabled bool             `json:"disabled"`
	Range    *css.SourceRange `json:"range"`
}

func (m match) rule() *Rule {
	r := &Rule{Sheet: m.Rule.Sheet, Selector: m.Rule.Selectors.Text, tier: fmt.Sprint(m.Rule.Tree)}
	if m.Rule.Origin == "user-agent" {
		r.Source, r.tier = Browser, "browser"
	}
	if all := m.Rule.Selectors.Selectors; len(m.Matching) > 0 && m.Matching[len(m.Matching)-1] < len(all) {
		r.Selector = all[m.Matching[len(m.Matching)-1]].Text
	}
	for _, outer := range m.Rule.Nesting {
		if strings.Contains(outer, ",") {
			outer = ":is(" + outer + ")"
		}
		if !strings.Contains(r.Selector, "&") {
			r.Selector = "& " + r.Selector
		}
		r.Selector = strings.Replace(r.Selector, "&", outer, 1)
	}
	for _, layer := range m.Rule.Layers {
		// Layers with no name are told apart by their places.
		r.tier += " " + cmp.Or(layer.Text, fmt.Sprint(layer.StyleSheetID, layer.Range))
		r.Layer = strings.TrimPrefix(r.Layer+"."+cmp.Or(layer.Text, "(unnamed)"), ".")
	}
	for _, media := range m.Rule.Media {
		if media.Text != "all" && media.Text != "screen" && media.Text != "" {
			r.Conditions = append(r.Conditions, "@media "+media.Text)
		}
	}
	for _, container := range m.Rule.Containers {
		r.Conditions = append(r.Conditions, "@container "+container.ConditionText)
	}
	return r
}

// declarations returns a style's declarations as they were written. After those the browser lists their longhands, with no place.
func (s *style) declarations(rule *Rule, longhands map[string][]string) []*Declaration {
	if s == nil {
		return nil
	}
	hasSource := slices.ContainsFunc(s.Properties, func(p property) bool { return p.Range != nil })
	var list []*Declaration
	for _, p := range s.Properties {
		if p.Disabled || hasSource && p.Range == nil {
			continue
		}
		d := &Declaration{Rule: rule, Name: p.Name, Important: p.Important, Invalid: p.Parsed != nil && !*p.Parsed, order: len(list)}
		d.Value = strings.TrimSpace(strings.TrimSuffix(p.Value, "!important"))
		if !d.isVariable() {
			d.Name = strings.ToLower(d.Name)
		}
		d.longhands = longhands[d.Name]
		if d.longhands == nil {
			d.longhands = []string{d.Name}
		}
		if p.Range != nil {
			d.Line, d.Column = int(p.Range.StartLine), int(p.Range.StartColumn)
		}
		list = append(list, d)
	}
	return list
}
