package vault

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// PasswordName recognises a value or a field that is a password before it has been typed.
var PasswordName = regexp.MustCompile(`(?i)pass(word|wort|code|phrase)[^\pL]*$`)

// Typed remembers the passwords of a session's runs, so that a later run can name
// what shows one. The zero value is ready, and it is safe for concurrent use.
type Typed struct {
	mu   sync.Mutex
	list []Secret
}

func (t *Typed) keep(s Secret) {
	const most = 32
	t.mu.Lock()
	defer t.mu.Unlock()
	t.list = slices.DeleteFunc(t.list, func(old Secret) bool { return old.Name == s.Name })
	t.list = textkit.Last(append(t.list, s), most)
}

// known returns the secrets, and then the passwords that were typed.
func (v *Vault) known() []Secret {
	v.typed.mu.Lock()
	defer v.typed.mu.Unlock()
	return slices.Concat(v.secrets, v.typed.list)
}

// Protect hides a template's text from now on, as it is a password for a page,
// and returns the placeholder to save in its place.
func (v *Vault) Protect(template string, page *observe.Observation) string {
	words := []string{page.URL, page.Title, page.Text()}
	for i := range page.Controls {
		words = append(words, page.Controls[i].Name)
	}
	return v.protect(template, page.URL, strings.Join(words, "\n"))
}

// protect is Protect for the page at an address. An ordinary word that is among those
// which the page showed without being told it is left in the site's text.
func (v *Vault) protect(template, address, shown string) string {
	text, _ := v.Fill(template)
	name := SoleName(template)
	switch {
	case text == "" || v.secret(name) != nil:
		return template
	case v.passwords[text] != "":
		name = v.passwords[text]
	case name == "":
		name = v.freeName(text)
	}
	site := origin.Of(address)
	v.typed.keep(Secret{Name: name, Value: text, Allows: func(o string) bool { return o == site }})
	if v.passwords[text] != "" {
		return braced(name)
	}
	v.passwords[text] = name
	if ours, isOurs := v.redactor.(*redact.Redactor); isOurs && redact.IsWord(text) && strings.Contains(shown, text) {
		ours.AddCommon(name, text)
	} else {
		v.redactor.Add(name, text)
	}
	return braced(name)
}

// freeName returns PASSWORD, or the first of PASSWORD_2 and so on that stands for no other text.
func (v *Vault) freeName(text string) string {
	for n := 1; ; n++ {
		name := strings.TrimSuffix(fmt.Sprintf("PASSWORD_%d", n), "_1")
		_, isValue := v.values[name]
		secret := v.secret(name)
		taken := isValue || secret != nil && secret.Value != text || slices.Contains(slices.Collect(maps.Values(v.passwords)), name)
		if !taken {
			return name
		}
	}
}

// HideRemains also hides what a field kept of a template that holds a secret, as when it cut that short.
func (v *Vault) HideRemains(template, kept string) {
	const shortest = 4 // Less is no secret, and would riddle the page.
	text, _ := v.Fill(template)
	shown := v.Shown(template)
	names := action.Placeholders(shown)
	if shown != text && names != nil && len(kept) >= shortest && v.Hide(kept) == kept {
		v.redactor.Add(names[0], kept)
	}
}
