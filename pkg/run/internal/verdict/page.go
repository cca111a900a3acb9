package verdict

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

var (
	signInPath  = regexp.MustCompile(`(?i)\b(user)?(log|sign)[-_]?(in|on)\b|_sign_in\b|/(auth|sso|authorize)/?$`)
	signInTitle = regexp.MustCompile(`(?i)^(please )?(log|sign)[- ]?(in|on)\b`)
	// signInWords match what is meant to lead to a sign-in page.
	signInWords = regexp.MustCompile(`(?i)(\b|_)((log|sign)[-_ ]?(in|on|out|off|up)|register|(change|reset|set)[-_ ]password)(\b|_)`)
	dropJoiners = strings.NewReplacer("-", "", "_", "")
)

func isSignInAddress(address string) bool {
	return signInPath.MatchString(origin.WithoutQuery(receipt.Path(address)))
}

// asksToSignIn reports whether a page is little more than a request to sign in.
func asksToSignIn(page *observe.Observation) bool {
	const mostPassages, mostFields = 40, 3
	if page == nil || len(page.Passages) > mostPassages {
		return false
	}
	passwords, fields := 0, 0
	for i := range page.Controls {
		c := &page.Controls[i]
		if c.Password {
			passwords++
		}
		if c.Can.Has(observe.Type) {
			fields++
		}
	}
	headed := slices.ContainsFunc(page.Passages, func(p observe.Passage) bool { return p.Heading > 0 && signInTitle.MatchString(p.Text) })
	return passwords == 1 && fields <= mostFields || headed || isSignInAddress(page.URL)
}

// Step is an action, with the page before it if that was read.
type Step struct {
	Before *observe.Observation
	// Name is that of its target, and URL the address that it opened.
	Name, URL string
	Effects   []observe.Effect
}

// Detour returns why the page that a step led to is not the app's content though it looks sound, or "".
// signIn says that the reason is a request to sign in.
func Detour(step Step, page *observe.Observation) (reason string, signIn bool) {
	switch {
	case asksToSignIn(page) && !step.seeksSignIn(page):
		return "the app asks to sign in; if it should, check for its address or its words", true
	case step.crashed(page):
		return "an uncaught exception took most of the page away", false
	}
	if e, found := step.failedRead(); found {
		return "the page did not get its data: " + receipt.Request(e, receipt.Path(e.URL)), false
	}
	return "", false
}

func (s Step) seeksSignIn(page *observe.Observation) bool {
	if s.URL != "" {
		redirected := slices.ContainsFunc(s.Effects, func(e observe.Effect) bool { return e.Page && e.Location != "" })
		return isSignInAddress(s.URL) || signInWords.MatchString(receipt.Path(s.URL)) || !redirected && !isSignInAddress(page.URL)
	}
	signsOut := slices.ContainsFunc(s.Effects, func(e observe.Effect) bool {
		return e.Kind == observe.Request && strings.Contains(dropJoiners.Replace(strings.ToLower(e.URL)), "logout")
	})
	return s.Before == nil || asksToSignIn(s.Before) || signInWords.MatchString(s.Name) || signsOut
}

// failedRead returns a request for the site's own content that its server failed, and did not answer later.
func (s Step) failedRead() (failed observe.Effect, found bool) {
	for _, e := range s.Effects {
		switch {
		case e.Kind != observe.Request || e.Write || !e.Own || e.Aside:
		case e.Page || e.URL == failed.URL && e.Status/100 == 2:
			failed, found = observe.Effect{}, false
		case e.Status >= 500 && e.Method == "GET":
			failed, found = e, true
		}
	}
	return failed, found
}

func (s Step) crashed(page *observe.Observation) bool {
	threw := slices.ContainsFunc(s.Effects, func(e observe.Effect) bool { return e.Kind == observe.Exception && !e.Aside })
	before := cmp.Or(s.Before, page)
	return threw && before.Document == page.Document && 2*len(page.Text()) < len(before.Text())
}
