package vault

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// Seal protects the password of an address's login, or the token that stands there alone,
// and returns the address with a placeholder for it.
func (v *Vault) Seal(address string) string {
	bare, login, found := origin.CutLogin(address)
	secret := cmp.Or(login.Password, login.User)
	if !found || secret == "" || SoleName(secret) != "" {
		return address
	}
	sealed := v.protect(action.Escape(secret), bare, bare)
	if login.Password != "" {
		sealed = escape(login.User) + ":" + sealed
	}
	return strings.Replace(bare, "://", "://"+sealed+"@", 1)
}

// Open fills in an address's placeholders. It refuses to send a secret to an origin that it is not for.
func (v *Vault) Open(address string) (string, error) {
	for _, s := range v.known() {
		if !strings.Contains(address, braced(s.Name)) {
			continue
		}
		if to := origin.Of(address); !permits(&s, to) {
			return "", fmt.Errorf("%w: the secret {{%s}} is not allowed on the origin %s", action.ErrRefused, s.Name, to)
		}
		address = strings.ReplaceAll(address, braced(s.Name), escape(s.Value))
	}
	return address, nil
}

// HideAddress is Hide for an address that a plan will open. A secret that is an ordinary word
// stays in the host and the path, where it is the site's own word and a placeholder would give it away.
func (v *Vault) HideAddress(address string) string {
	hidden := v.Hide(address)
	bare := origin.WithoutLogin(address)
	place := bare[:strings.IndexAny(bare+"?", "?#")]
	_, place, _ = strings.Cut(place, "://")
	isOurs := func(s Secret) bool { return !redact.IsWord(s.Value) && strings.Contains(v.Hide(place), braced(s.Name)) }
	words := slices.DeleteFunc(v.known(), func(s Secret) bool { return !redact.IsWord(s.Value) || !strings.Contains(place, s.Value) })
	if len(words) == 0 || slices.ContainsFunc(v.known(), isOurs) {
		return hidden
	}
	return strings.Replace(hidden, v.Hide(place), place, 1)
}
