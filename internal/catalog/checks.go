package catalog

import "strings"

// Check describes one kind of check. pkg/verify has the code that evaluates it.
type Check struct {
	Kind string
	// Form is what follows the colon. If it has two parts, Separator is between them.
	Form, Separator string
	// Doc says when it passes.
	Doc string
	// Expects says so for a person, of one check. SUBJECT and VALUE stand for what is before the separator and after it.
	Expects string

	// Content says that it reads the page, which an open dialog prevents.
	Content bool
	// Words says that its value is text that the evidence should show.
	Words bool
	// Weak says that it also passes on a page that is broken, and so proves nothing there.
	Weak bool
	// History says that it goes by what the run caused, which changes between readings.
	History bool
	// Browser says that a desktop window cannot answer it.
	Browser bool
	// Local says that it reads the user's files, which only the command line may.
	Local bool
}

// Checks is the table of checks.
var Checks = []Check{
	{
		Kind: "url-contains", Form: "TEXT", Weak: true, Browser: true,
		Expects: `the address holds "VALUE"`,
		Doc:     "The address contains the text. Case matters.",
	}, {
		Kind: "url-regex", Form: "PATTERN", Weak: true, Browser: true,
		Expects: `the address matches VALUE`,
		Doc:     "The pattern matches anywhere in the address. The syntax is Go's, which has no lookarounds or backreferences.",
	}, {
		Kind: "text-contains", Form: "TEXT", Content: true, Words: true,
		Expects: `the page says "VALUE"`,
		Doc:     "The page's visible text contains it, in view or not. Case and extra whitespace are ignored. What was typed into a field does not count.",
	}, {
		Kind: "text-absent", Form: "TEXT", Content: true, Words: true, Weak: true,
		Expects: `the page does not say "VALUE"`,
		Doc:     "The page's visible text does not contain it.",
	}, {
		Kind: "selector", Form: "CSS", Content: true, Browser: true,
		Expects: `an element matches VALUE`,
		Doc:     "An element of the top document matches, even a hidden one.",
	}, {
		Kind: "field", Form: "NAME=VALUE", Separator: "=", Content: true,
		Expects: `the field "SUBJECT" holds "VALUE"`,
		Doc: "The one field with that label, or else with that `name`, has exactly that value. For a select or a radio group, give the chosen option's caption.  " +
			"For a checkbox, give `checked` or `unchecked` (or `true`, `false`, `on`, `off`). A password field never passes.",
	}, {
		Kind: "request", Form: "METHOD PART=STATUS", History: true, Browser: true,
		Expects: `the request SUBJECT gets the status VALUE`,
		Doc:     "The run caused a request with that method and with `PART` in its address, and the last such request got that status, such as `201` or `2xx`. A form that redirects gets `3xx`.",
	}, {
		Kind: "no-errors", History: true, Browser: true,
		Expects: `no exception, console error or failed request`,
		Doc:     "The run caused no uncaught exception, no console error, and no failed request to the page's own site.",
	}, {
		Kind: "download-contains", Form: "TEXT", History: true, Browser: true,
		Expects: `the download holds "VALUE"`,
		Doc:     "The run's last [download](debugging.md#downloads) contains the text. Case matters.",
	}, {
		Kind: "js", Form: "EXPRESSION", Content: true, Browser: true,
		Expects: `VALUE is true`,
		Doc:     "The expression is truthy in the page. It works only on [`devOrigins`](debugging.md#what-devorigins-allows), and may be run many times, for up to 3 s each.",
	}, {
		Kind: "file-contains", Form: "PATH::TEXT", Separator: "::", Local: true,
		Expects: `the file SUBJECT holds "VALUE"`,
		Doc:     "The file, of up to 256 MB, contains the text. Case matters. It works only on the command line, and waits up to 10 s for a download.",
	},
}

// CheckOf returns the row of a kind. That of an unknown kind is empty.
func CheckOf[T ~string](kind T) Check {
	return find(Checks, func(c Check) bool { return c.Kind == string(kind) })
}

// Usage shows how the check is written.
func (c Check) Usage() string { return strings.TrimSuffix(c.Kind+":"+c.Form, ":") }

// CheckHelp lists the checks that any caller may use.
func CheckHelp() string {
	return strings.Join(column(Checks, func(c Check) string {
		if c.Local {
			return ""
		}
		return c.Usage()
	}), ", ")
}
