package vault

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// SecretsFor returns the names of the secrets that a chooser may type into c:
// those for its origin, if it is a password field or in a form with one.
func (v *Vault) SecretsFor(c *observe.Control) (names []string) {
	if c == nil || !c.Password && (c.Form == nil || c.Form.Passwords == 0) {
		return nil
	}
	for _, s := range v.secrets {
		if permits(&s, c.Origin) {
			names = append(names, s.Name)
		}
	}
	return names
}

// Admits reports whether a chooser may put a template into c, which is nil for a dialog.
func (v *Vault) Admits(template string, c *observe.Control) bool {
	allowed, hasSecret := v.SecretsFor(c), false
	for _, name := range action.Placeholders(template) {
		if v.secret(name) != nil {
			hasSecret = true
			if !slices.Contains(allowed, name) {
				return false
			}
		}
	}
	return hasSecret || c == nil || !c.Password
}

// quotedSpan matches text in any common quotation marks. A single quote counts
// only at the edge of a word, where it is no apostrophe.
var quotedSpan = regexp.MustCompile(`"([^"]+)"|“([^“”]+)”|„([^“”]+)[“”]|«\s*([^«»]+?)\s*»|「([^」]+)」|『([^』]+)』|` +
	"`([^`]+)`|" + `\B['‘]((?:[^'’]|\b['’]\b)+)['’]\B`)

// Typable is a text that a chooser may pick.
type Typable struct {
	policy.Option
	Template string
}

// Typables lists the values, the goal's quoted spans, and the secrets for any of the fields.
func (v *Vault) Typables(goal string, fields []*observe.Control) (list []Typable) {
	const mostSpans, shownSize = 20, 100
	add := func(id, label, name, template string) {
		if !slices.ContainsFunc(list, func(t Typable) bool { return t.ID == id }) {
			list = append(list, Typable{policy.Option{ID: id, Label: label, Name: name}, template})
		}
	}
	values := v.Public()
	texts := slices.Collect(maps.Values(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		template := braced(name)
		if SoleName(template) != name {
			template = action.Escape(values[name])
		}
		add(name, name+`: "`+textkit.Line(values[name], shownSize)+`"`, name, template)
	}
	for i, groups := range quotedSpan.FindAllStringSubmatch(goal, mostSpans) {
		span := strings.Join(groups[1:], "")
		if v.Hide(span) == span && SoleName(span) == "" && !slices.Contains(texts, span) {
			texts = append(texts, span)
			add(fmt.Sprintf("quote%d", i+1), `"`+textkit.Line(span, shownSize)+`"`, span, action.Escape(span))
		}
	}
	for _, c := range fields {
		for _, name := range v.SecretsFor(c) {
			add(name, `the secret "`+braced(name)+`"`, name, braced(name))
		}
	}
	return list
}

// Written turns a model's own words into a template for c. They are plain text,
// unless all of them name something that was offered.
func (v *Vault) Written(text string, offered []Typable, c *observe.Control) (template string, ok bool) {
	template = action.Escape(text)
	if name := SoleName(text); slices.ContainsFunc(offered, func(t Typable) bool { return t.Template == text }) {
		template = text
	} else if name != "" {
		return "", false
	}
	return template, strings.TrimSpace(text) != "" && v.Admits(template, c)
}
