// Package verify holds the checks that decide, in code, whether a run reached its goal.
//
// [Parse] turns texts such as "text-contains:Saved" into the checks of a run.Task.
// [Evaluate] tests checks against a page outside a run. docs/plans.md lists the kinds of check.
package verify

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
)

// Kind is the part of a check's spec before the colon.
type Kind string

// The kinds of check.
const (
	URLContains  Kind = "url-contains"
	URLRegex     Kind = "url-regex"
	TextContains Kind = "text-contains"
	TextAbsent   Kind = "text-absent"
	Selector     Kind = "selector"
	Field        Kind = "field"
	FileContains Kind = "file-contains"
	Request      Kind = "request"
	NoErrors     Kind = "no-errors"

	DownloadContains Kind = "download-contains"
	JS               Kind = "js"
)

// Check is a parsed postcondition.
type Check struct {
	spec  string
	kind  Kind
	value string
	// subject is a field's name, a file's path or a part of a request's address.
	subject string
	// method and status are a request's.
	method, status string
	pattern        *regexp.Regexp
	// flaw is why the check can never pass.
	flaw string
}

// Result is the outcome of one check.
type Result struct {
	Spec   string `json:"spec"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// String returns the spec as it was written.
func (c Check) String() string { return c.spec }

// Kind returns the check's kind.
func (c Check) Kind() Kind { return c.kind }

// Value returns what the check looks for.
func (c Check) Value() string { return c.value }

// Parse reads specs such as "text-contains:Saved", and refuses any that could
// never pass.
func Parse(specs ...string) ([]Check, error) {
	checks, err := ParseLenient(specs...)
	if err != nil {
		return nil, err
	}
	for _, c := range checks {
		if c.flaw != "" {
			return nil, fmt.Errorf("check %.200q: %s", c.spec, c.flaw)
		}
	}
	return checks, nil
}

// ParseLenient is Parse, except that an unknown kind or a missing value makes a
// check that fails and says why. A bad regular expression, request or no-errors check is still an error.
func ParseLenient(specs ...string) ([]Check, error) {
	checks := make([]Check, len(specs))
	for i, spec := range specs {
		var err error
		if checks[i], err = parse(spec); err != nil {
			return nil, fmt.Errorf("check %.200q: %w", spec, err)
		}
	}
	return checks, nil
}

func parse(spec string) (Check, error) {
	kind, value, _ := strings.Cut(spec, ":")
	c := Check{spec: spec, kind: Kind(strings.ToLower(strings.TrimSpace(kind))), value: value}
	row := catalog.CheckOf(c.kind)
	complete := true
	if row.Separator != "" {
		subject, want, found := strings.Cut(value, row.Separator)
		c.subject, c.value = strings.TrimSpace(subject), want
		// A file with no text to look for has only to exist.
		complete = c.subject != "" && (found || c.kind == FileContains)
	}
	switch {
	case row.Kind == "":
		c.flaw = "unknown kind; use " + catalog.CheckHelp()
	case c.kind == Request:
		err := c.parseRequest()
		return c, err
	case c.kind == NoErrors && strings.TrimSpace(value) != "":
		return c, errors.New("it takes no value; write it as no-errors")
	case c.kind == NoErrors:
	case !complete:
		c.flaw = "write it as " + row.Usage()
	case strings.TrimSpace(value) == "":
		c.flaw = "empty value after the colon"
	case c.kind == URLRegex:
		pattern, err := regexp.Compile(value)
		if err != nil {
			return c, errors.New(err.Error() + " (the syntax is Go's: no lookarounds or backreferences)")
		}
		c.pattern = pattern
	}
	return c, nil
}

// Passed reports whether there are results and all of them passed.
func Passed(results []Result) bool {
	for _, r := range results {
		if !r.Passed {
			return false
		}
	}
	return len(results) > 0
}
