package run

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
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// vault holds what a run may type by name, and hides what must not be shown.
//
// Text travels through a run as a template, with {{name}} for a value or secret.
// It is filled in only for the surface.
type vault struct {
	values   map[string]string
	secrets  []Secret
	redactor Redactor
	// passwords names each text that went into a password field.
	passwords map[string]string
}

func newVault(values map[string]string, opts Options) *vault {
	for _, s := range opts.Secrets {
		opts.Redactor.Add(s.Name, s.Value)
	}
	v := &vault{values: values, secrets: opts.Secrets, redactor: opts.Redactor, passwords: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if passwordName.MatchString(name) {
			v.protect(braced(name))
		}
	}
	return v
}

// passwordName recognises a value or a field that is a password before it has been typed.
var passwordName = regexp.MustCompile(`(?i)pass(word|wort|code|phrase)[^\pL]*$`)

func braced(name string) string { return "{{" + name + "}}" }

// soleName returns the name in a template that is one placeholder and no more.
func soleName(template string) string {
	if names := action.Placeholders(template); len(names) == 1 && template == braced(names[0]) {
		return names[0]
	}
	return ""
}

func (v *vault) hide(s string) string { return v.redactor.String(s) }

func (v *vault) secret(name string) *Secret {
	if i := slices.IndexFunc(v.secrets, func(s Secret) bool { return s.Name == name }); i >= 0 {
		return &v.secrets[i]
	}
	return nil
}

func (s *Secret) allows(origin string) bool { return s.Allows != nil && s.Allows(origin) }

// fill returns a template's text and, if that holds secrets, the test for the
// origins that all of them allow.
func (v *vault) fill(template string) (text string, allows func(origin string) bool) {
	var used []*Secret
	text = action.Fill(template, func(name string) string {
		if s := v.secret(name); s != nil {
			used = append(used, s)
			return s.Value
		}
		return v.values[name]
	})
	if used == nil {
		return text, nil
	}
	return text, func(origin string) bool {
		return !slices.ContainsFunc(used, func(s *Secret) bool { return !s.allows(origin) })
	}
}

// reveal undoes redaction in text that is only compared with the page, so that
// a saved plan can name a control or a check that showed a secret.
func (v *vault) reveal(s string) string {
	for _, secret := range v.secrets {
		s = strings.ReplaceAll(s, braced(secret.Name), secret.Value)
	}
	return s
}

func (v *vault) revealChecks(checks []verify.Check) []verify.Check { return respell(checks, v.reveal) }

// respell rewrites the specs of checks, and drops none: one that no longer
// parses is left with only its kind, and so fails.
func respell(checks []verify.Check, rewrite func(string) string) []verify.Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		if spec := rewrite(c.String()); spec != c.String() {
			parsed, err := verify.ParseLenient(spec)
			if err != nil {
				parsed, _ = verify.ParseLenient(string(c.Kind())) // A bare kind always parses.
			}
			checks[i] = parsed[0]
		}
	}
	return checks
}

// protect hides a template's text from now on, as it is a password, and returns
// the placeholder to save in its place.
func (v *vault) protect(template string) string {
	text, _ := v.fill(template)
	name := soleName(template)
	switch {
	case text == "" || v.secret(name) != nil:
		return template
	case v.passwords[text] != "":
		return braced(v.passwords[text])
	}
	for n := 1; name == ""; n++ {
		if name = "PASSWORD"; n > 1 {
			name = fmt.Sprintf("PASSWORD_%d", n)
		}
		_, isValue := v.values[name]
		if s := v.secret(name); isValue || s != nil && s.Value != text || slices.Contains(slices.Collect(maps.Values(v.passwords)), name) {
			name = ""
		}
	}
	v.passwords[text] = name
	v.redactor.Add(name, text)
	return braced(name)
}

// public returns the values that hold no secret or password.
func (v *vault) public() map[string]string {
	values := maps.Clone(v.values)
	maps.DeleteFunc(values, func(_, text string) bool { return v.passwords[text] != "" || v.hide(text) != text })
	return values
}

// secretsFor returns the names of the secrets that a chooser may type into c:
// those for its origin, if it is a password field or in a form with one.
func (v *vault) secretsFor(c *observe.Control) (names []string) {
	if c == nil || !c.Password && (c.Form == nil || c.Form.Passwords == 0) {
		return nil
	}
	for _, s := range v.secrets {
		if s.allows(c.Origin) {
			names = append(names, s.Name)
		}
	}
	return names
}

// admits reports whether a chooser may put a template into c, which is nil for a dialog.
func (v *vault) admits(template string, c *observe.Control) bool {
	allowed, hasSecret := v.secretsFor(c), false
	for _, name := range action.Placeholders(template) {
		if v.secret(name) != nil {
			if hasSecret = true; !slices.Contains(allowed, name) {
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

// typable is a text that a chooser may pick.
type typable struct {
	policy.Option
	template string
}

// typables lists the values, the goal's quoted spans, and the secrets for any of the fields.
func (v *vault) typables(goal string, fields []*observe.Control) (list []typable) {
	const mostSpans, shownSize = 20, 100
	add := func(id, label, name, template string) {
		if !slices.ContainsFunc(list, func(t typable) bool { return t.ID == id }) {
			list = append(list, typable{policy.Option{ID: id, Label: label, Name: name}, template})
		}
	}
	values := v.public()
	texts := slices.Collect(maps.Values(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		template := braced(name)
		if soleName(template) != name {
			template = action.Escape(values[name])
		}
		add(name, name+`: "`+textkit.Line(values[name], shownSize)+`"`, name, template)
	}
	for i, groups := range quotedSpan.FindAllStringSubmatch(goal, mostSpans) {
		span := strings.Join(groups[1:], "")
		if v.hide(span) == span && soleName(span) == "" && !slices.Contains(texts, span) {
			texts = append(texts, span)
			add(fmt.Sprintf("quote%d", i+1), `"`+textkit.Line(span, shownSize)+`"`, span, action.Escape(span))
		}
	}
	for _, c := range fields {
		for _, name := range v.secretsFor(c) {
			add(name, `the secret "`+braced(name)+`"`, name, braced(name))
		}
	}
	return list
}

// written turns a model's own words into a template for c. They are plain text,
// unless all of them name something that was offered.
func (v *vault) written(text string, offered []typable, c *observe.Control) (template string, ok bool) {
	template = action.Escape(text)
	if name := soleName(text); slices.ContainsFunc(offered, func(t typable) bool { return t.template == text }) {
		template = text
	} else if name != "" {
		return "", false
	}
	return template, strings.TrimSpace(text) != "" && v.admits(template, c)
}
