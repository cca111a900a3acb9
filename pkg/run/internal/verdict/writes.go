// Package verdict weighs what passing checks are worth, beside what the run caused and where it ended.
package verdict

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// What a check's words say that it is looking for.
var (
	failureWords = regexp.MustCompile(`(?i)error|fail|not\b|n['’]t\b|unable|unavailable|again|wrong|problem|oops|sorry|offline|invalid|denied|danger|retry`)
	successWords = regexp.MustCompile(`(?i)success|thank|\b(done|sent|saved|created|added|updated|changed|deleted|removed|published|submitted|placed)\b`)
)

var reportPath = regexp.MustCompile(`(?i)/_?(events?|logs?|stats|hit|audit)/?$`)

// Awaited returns the ids of the open effects that a verdict must wait for: writes to the
// page's own site, requests that a check names, and downloads if a check reads a file.
func Awaited(effects []observe.Effect, checks []verify.Check) (ids []int) {
	for _, e := range effects {
		needs := func(c verify.Check) bool {
			return c.Names(e) && (!e.Aside || e.Method != "GET") || ReadsDownload(c, e)
		}
		if e.Open && (e.Write && e.Own || slices.ContainsFunc(checks, needs)) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// ReadsDownload reports whether an effect is a download that a check may read.
func ReadsDownload(c verify.Check, e observe.Effect) bool {
	return e.Kind == observe.Download && (c.Kind() == verify.FileContains || c.Kind() == verify.DownloadContains)
}

// NamesAny reports whether a check names one of some requests that was not sent aside.
func NamesAny(effects []observe.Effect, checks []verify.Check) bool {
	return slices.ContainsFunc(effects, func(e observe.Effect) bool {
		return !e.Aside && slices.ContainsFunc(checks, func(c verify.Check) bool { return c.Names(e) })
	})
}

// OnlyAside reports whether a request check names nothing but what the page sent aside.
func OnlyAside(effects []observe.Effect, checks []verify.Check) bool {
	return slices.ContainsFunc(checks, func(c verify.Check) bool { return c.Kind() == verify.Request && !NamesAny(effects, []verify.Check{c}) })
}

// Unsettled returns the writes to the page's own site that did not succeed, then or when they were sent again.
func Unsettled(effects []observe.Effect) (writes []observe.Effect) {
	for _, e := range effects {
		switch {
		case !e.Write || !e.Own:
		case succeeded(e):
			writes = slices.DeleteFunc(writes, func(earlier observe.Effect) bool { return repeats(e, earlier) })
		default:
			writes = append(writes, e)
		}
	}
	return writes
}

// repeats reports whether a write is another try at an earlier one: the very same, or the same with
// other content after that was refused.
func repeats(e, earlier observe.Effect) bool {
	mendable := slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusConflict, http.StatusUnprocessableEntity}, earlier.Status)
	return e.Method == earlier.Method && e.URL == earlier.URL && (e.Digest == earlier.Digest || mendable)
}

// mayBeReport reports whether a write's path is one that apps use both for their own data and for analytics.
func mayBeReport(e observe.Effect) bool {
	return !e.Page && e.Method == "POST" && reportPath.MatchString(origin.WithoutQuery(e.URL))
}

func succeeded(e observe.Effect) bool { return e.Status != 0 && !e.Failed && !bounced(e) }

// bounced reports whether a script's write was sent on to sign in, which the script takes for success.
func bounced(e observe.Effect) bool {
	return !e.Page && isSignInAddress(e.Location) && !signInWords.MatchString(receipt.Path(e.URL)) && !strings.Contains(e.URL, "/session")
}

// Describe says how an unsettled write ended.
func Describe(e observe.Effect, hide func(string) string) string {
	request := receipt.Request(e, receipt.Address(e, hide))
	if bounced(e) {
		return request + ", to sign in"
	}
	return request
}

// Refutes reports whether an unsettled write outweighs passing checks. siblings are the effects of its step, and typed
// is what the run has typed. It does if it failed, no other write of that step succeeded, and no check or mock expects the failure.
func Refutes(write observe.Effect, siblings []observe.Effect, checks []verify.Check, typed []string) bool {
	failed := write.Failed || bounced(write)
	otherSucceeded := slices.ContainsFunc(siblings, func(e observe.Effect) bool {
		return e.Write && e.Own && succeeded(e) && !mayBeReport(e) && e.Location != write.URL && e.URL != write.URL
	})
	expected := slices.ContainsFunc(checks, func(c verify.Check) bool { return expects(c, write, typed) })
	claimed := slices.ContainsFunc(checks, func(c verify.Check) bool { return claimsSuccess(c, typed) })
	return failed && !write.Mocked && !otherSucceeded && !expected && (claimed || !mayBeReport(write))
}

// claimsSuccess reports whether a check looks for words of success, or for what was typed to be on the page.
func claimsSuccess(c verify.Check, typed []string) bool {
	isTyped := func(text string) bool { return match.Fold(text) == match.Fold(c.Value()) }
	return c.Kind() == verify.TextContains && (successWords.MatchString(c.Value()) || slices.ContainsFunc(typed, isTyped))
}

// expects reports whether a check may be a test of how the page takes a write's failure.
func expects(c verify.Check, write observe.Effect, typed []string) bool {
	switch {
	case c.Kind() == verify.Request:
		return c.Names(write)
	case catalog.CheckOf(c.Kind()).Weak || c.Kind() == verify.NoErrors:
		return false
	case failureWords.MatchString(c.Value()):
		return true
	case claimsSuccess(c, typed):
		return false
	}
	// An app explains a refusal in words of its own.
	isRefusal := write.Status/100 == 4
	return isRefusal || c.Value() == strconv.Itoa(write.Status) || !write.Page && c.Value() != "" && strings.Contains(match.Fold(write.Text), match.Fold(c.Value()))
}
