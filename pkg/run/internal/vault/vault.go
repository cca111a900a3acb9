// Package vault holds what a run may type by name, and hides what must not be shown.
//
// Text travels through a run as a template, with {{name}} for a value or secret.
// It is filled in only for the surface.
package vault

import (
	"maps"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Secret is run.Secret, by its fields.
type Secret = struct {
	Name, Value string
	Allows      func(origin string) bool
}

type redactor interface {
	Add(name, value string)
	String(s string) string
}

// Vault holds one run's values, secrets and typed passwords.
type Vault struct {
	values   map[string]string
	secrets  []Secret
	redactor redactor
	// passwords names each text that went into a password field.
	passwords map[string]string
	typed     *Typed
	veiled    bool
}

// New returns a vault, and teaches the redactor its secrets. start is the
// address that the run opens, if any.
func New[S ~Secret](values map[string]string, secrets []S, redactor redactor, typed *Typed, start string) *Vault {
	v := &Vault{values: values, redactor: redactor, passwords: map[string]string{}, typed: typed}
	for _, given := range secrets {
		s := Secret(given)
		v.secrets = append(v.secrets, s)
		redactor.Add(s.Name, s.Value)
	}
	start = origin.WithoutLogin(start)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if PasswordName.MatchString(name) {
			v.protect(braced(name), start, start)
		}
	}
	return v
}

func braced(name string) string { return "{{" + name + "}}" }

// SoleName returns the name in a template that is one placeholder and no more.
func SoleName(template string) string {
	if names := action.Placeholders(template); len(names) == 1 && template == braced(names[0]) {
		return names[0]
	}
	return ""
}

// Hide returns s redacted.
func (v *Vault) Hide(s string) string { return v.redactor.String(s) }

// Clean returns text from a page or a caller redacted, on one line and within limit bytes.
func (v *Vault) Clean(s string, limit int) string { return textkit.Line(v.Hide(s), limit) }

// Quote is Clean in quotation marks.
func (v *Vault) Quote(s string, limit int) string { return `"` + v.Clean(s, limit) + `"` }

// Describe describes a control.
func (v *Vault) Describe(c *observe.Control) string { return match.Describe(c, v.Hide) }

// DescribeDialog describes a native dialog.
func (v *Vault) DescribeDialog(d *observe.Dialog) string {
	return d.Kind + " dialog " + v.Quote(d.Message, 300)
}

// Shown returns a template's text as it may be shown: a password by its name, however short it is.
func (v *Vault) Shown(template string) string {
	text, _ := v.Fill(template)
	name := v.passwords[text]
	if name != "" {
		return braced(name)
	}
	return v.Hide(text)
}

func (v *Vault) secret(name string) *Secret {
	if i := slices.IndexFunc(v.secrets, func(s Secret) bool { return s.Name == name }); i >= 0 {
		return &v.secrets[i]
	}
	return nil
}

func permits(s *Secret, origin string) bool { return s.Allows != nil && s.Allows(origin) }

// Fill returns a template's text and, if that holds secrets, the test for the
// origins that all of them allow.
func (v *Vault) Fill(template string) (text string, allows func(origin string) bool) {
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
		return !slices.ContainsFunc(used, func(s *Secret) bool { return !permits(s, origin) })
	}
}

// Reveal undoes redaction in text that is only compared with the page, so that
// a saved plan can name a control or a check that showed a secret.
// On a veiled page it redacts the text instead.
func (v *Vault) Reveal(s string) string {
	if v.IsVeiling() {
		return v.Hide(s)
	}
	if !strings.Contains(s, "{{") {
		return s
	}
	for _, secret := range v.known() {
		s = strings.ReplaceAll(s, braced(secret.Name), secret.Value)
	}
	return s
}

// RevealChecks is Reveal for checks. Code is left as it is, since it could send a secret anywhere.
func (v *Vault) RevealChecks(checks []verify.Check) []verify.Check {
	revealed := Respell(checks, v.Reveal)
	for i, c := range checks {
		if c.Kind() == verify.JS {
			revealed[i] = c
		}
	}
	return revealed
}

// Respell rewrites what follows the colon in some checks, and drops none: one that no longer
// parses is left with only its kind and a question mark, and so fails.
func Respell(checks []verify.Check, rewrite func(string) string) []verify.Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		if spec := RespellSpec(c.String(), rewrite); spec != c.String() {
			parsed, err := verify.ParseLenient(spec)
			if err != nil {
				parsed, _ = verify.ParseLenient(string(c.Kind()) + "?") // An unknown kind always parses.
			}
			checks[i] = parsed[0]
		}
	}
	return checks
}

// RespellSpec is Respell for a check as it is written.
func RespellSpec(spec string, rewrite func(string) string) string {
	kind, value, hasValue := strings.Cut(spec, ":")
	if !hasValue {
		return spec
	}
	return kind + ":" + rewrite(value)
}

// Public returns the values that hold no secret or password.
func (v *Vault) Public() map[string]string {
	values := maps.Clone(v.values)
	maps.DeleteFunc(values, func(_, text string) bool { return v.passwords[text] != "" || v.Hide(text) != text })
	return values
}
