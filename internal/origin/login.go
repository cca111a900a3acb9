package origin

import (
	"net/url"
	"strings"
)

// Login is the name and password in an address such as http://name:password@host/.
type Login struct{ User, Password string }

// CutLogin returns an http or https address without its login, and the login with its escapes undone.
func CutLogin(address string) (bare string, login Login, found bool) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	end := strings.IndexAny(rest+"/", `/\?#`)
	at := strings.LastIndexByte(rest[:end], '@')
	if at < 0 || Of(address) == "" {
		return address, Login{}, false
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	return scheme + "://" + rest[at+1:], Login{Unescape(user), Unescape(password)}, true
}

// HasBrokenLogin reports whether a web address seems to have a login with a character that ends its host early.
func HasBrokenLogin(address string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(address)), "http") && strings.Contains(address, "@") && Of(address) == ""
}

// BrokenLogin says how to mend such an address, which must not be quoted.
const BrokenLogin = "is not a valid address; in its login, write / as %2F, ? as %3F and # as %23"

// WithoutLogin returns an address as it may be shown.
func WithoutLogin(address string) string {
	bare, _, _ := CutLogin(address)
	return bare
}

// Unescape undoes percent escapes. It leaves a text with a stray percent sign as it is, as browsers do.
func Unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}
