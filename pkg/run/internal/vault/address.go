package vault

import (
	"cmp"
	"fmt"
	"net/url"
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

// HideAddress is Hide for an address that a plan will open. A secret that is an ordinary word stays in the
// host, and in a path that the caller wrote. It is the site's own word there, and a placeholder would give it away.
func (v *Vault) HideAddress(address string, written bool) string {
	ends := "/?#"
	if written {
		ends = "?#"
	}
	_, place, _ := strings.Cut(origin.WithoutLogin(address), "://")
	place = place[:strings.IndexAny(place+"?", ends)]
	restored := v.Hide(place)
	for _, s := range v.known() {
		if redact.IsWord(s.Value) && strings.Contains(place, s.Value) {
			restored = strings.ReplaceAll(restored, braced(s.Name), s.Value)
		}
	}
	if restored != place {
		return v.Hide(address)
	}
	return strings.Replace(v.Hide(address), v.Hide(place), place, 1)
}
