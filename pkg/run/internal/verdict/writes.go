// Package verdict weighs what passing checks are worth, beside what the run caused and where it ended.
package verdict

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// What a check's words say that it is looking for.
var (
	failureWords = regexp.MustCompile(`(?i)error|fail|not\b|n['’]t\b|unable|unavailable|again|wrong|problem|oops|sorry|offline|invalid|denied|danger|retry|\b[45]\d\d\b`)
	successWords = regexp.MustCompile(`(?i)success|thank|\b(done|sent|saved|created|added|updated|changed|deleted|removed|published|submitted|placed)\b`)
)

// Awaited returns the ids of the open effects that a verdict must wait for: writes to the
// page's own site, requests that a check names, and downloads if a check reads a file.
func Awaited(effects []observe.Effect, checks []verify.Check) (ids []int) {
	for _, e := range effects {
		needs := func(c verify.Check) bool {
			return c.Names(e) && (!e.Aside || e.Method != "GET") || e.Kind == observe.Download && c.Kind() == verify.FileContains
		}
		if e.Open && (e.Write && e.Own || slices.ContainsFunc(checks, needs)) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// Unsettled returns the writes to the page's own site that did not succeed, then or when they were sent again.
func Unsettled(effects []observe.Effect) (writes []observe.Effect) {
	for _, e := range effects {
		switch {
		case !e.Write || !e.Own:
		case succeeded(e):
			writes = slices.DeleteFunc(writes, func(earlier observe.Effect) bool {
				return earlier.Method == e.Method && resource(earlier) == resource(e)
			})
		default:
			writes = append(writes, e)
		}
	}
	return writes
}

func resource(e observe.Effect) string {
	address, _, _ := strings.Cut(e.URL, "?")
	return address
}

func succeeded(e observe.Effect) bool { return e.Status != 0 && !e.Failed && !bounced(e) }

// bounced reports whether a script's write was sent on to sign in, which the script takes for success.
func bounced(e observe.Effect) bool {
	return !e.Page && isSignInAddress(e.Location) && !accountWords.MatchString(receipt.Path(e.URL))
}

// Describe says how an unsettled write ended.
func Describe(e observe.Effect, hide func(string) string) string {
	request := receipt.Request(e, receipt.Address(e, hide))
	if bounced(e) {
		return request + ", to sign in"
	}
	return request
}

// Refutes reports whether an unsettled write outweighs passing checks. siblings are the effects
// of its step. It does if it failed, no other write of that step succeeded, and no check expects the failure.
func Refutes(write observe.Effect, siblings []observe.Effect, checks []verify.Check) bool {
	failed := write.Failed || bounced(write)
	otherSucceeded := slices.ContainsFunc(siblings, func(e observe.Effect) bool { return e.Write && e.Own && succeeded(e) && e.Location != write.URL })
	return failed && !otherSucceeded && !slices.ContainsFunc(checks, func(c verify.Check) bool { return expects(c, write) })
}

// expects reports whether a check may be a test of how the page takes a write's failure.
func expects(c verify.Check, write observe.Effect) bool {
	switch {
	case c.Kind() == verify.Request:
		return c.Names(write)
	case catalog.CheckOf(c.Kind()).Weak || c.Kind() == verify.NoErrors:
		return false
	case failureWords.MatchString(c.Value()):
		return true
	case successWords.MatchString(c.Value()):
		return false
	}
	// An app explains a refusal in words of its own.
	isRefusal := write.Status/100 == 4
	return isRefusal || !write.Page && c.Value() != "" && strings.Contains(match.Fold(write.Text), match.Fold(c.Value()))
}
