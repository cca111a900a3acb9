// Package receipt puts what a page did into words.
package receipt

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// The most bytes of an address, a message and an error, and the most of each in one receipt.
const (
	addressSize = 70
	messageSize = 160
	errorSize   = 280
	mostOfAKind = 3
)

// Path returns an address without its origin.
func Path(address string) string {
	path, isWeb := strings.CutPrefix(address, origin.Of(address))
	if !isWeb || path == "" {
		return address
	}
	return path
}

// Request says what a request was and how it ended, under a form of its address.
func Request(e observe.Effect, address string) string {
	request := e.Method + " " + address
	if e.Mocked {
		request = "mocked " + request
	}
	switch {
	case e.Open && e.Status == 0:
		return request + " is still open"
	case e.Status != 0:
		return fmt.Sprintf("%s %d", request, e.Status)
	case e.Failed:
		return request + " failed"
	}
	return request + " was abandoned before its reply"
}

// Error describes an exception, a console error, or a failed request with its cause.
func Error(e observe.Effect, address string) string {
	switch {
	case e.Kind == observe.Exception:
		return "uncaught " + WithPlace(e.Text)
	case e.Kind == observe.ConsoleError:
		return "console error: " + WithPlace(e.Text)
	case e.Text == "" || e.Page && e.Status != 0: // The page shows its own reply.
		return Request(e, address)
	}
	return Request(e, address) + ": " + Plain(e.Text)
}

// Overlay tells of the error that a development server has drawn over the page.
func Overlay(text string) string { return "the dev server shows an error: " + text }

var (
	// frame matches a line of a stack: its address, its line, and any code that is quoted after it.
	frame = regexp.MustCompile(`\n\s+at (?:.*?[( ])??([^\s(?]*)(?:\?\S*?)?(:\d+):\d+\)?( \x60.*)?`)
	title = regexp.MustCompile(`(?is)<title>(.+?)</title>`)
	tags  = regexp.MustCompile(`(?s)<style.*?(</style>|$)|<[^>]*>?`)
)

// WithPlace returns an error's message with the first place of its stack that is in no library.
// The message is cut, so that the place is not.
func WithPlace(text string) string {
	frames := frame.FindAllStringSubmatch(text, -1)
	if frames == nil {
		return text
	}
	message, _, _ := strings.Cut(text, frames[0][0])
	first := frames[max(slices.IndexFunc(frames, func(f []string) bool { return !strings.Contains(f[1], "node_modules/") }), 0)]
	file := first[1]
	if strings.Contains(file, "://") {
		file = file[strings.LastIndexByte(file, '/')+1:]
	}
	return textkit.Line(message, messageSize) + " (" + file + first[2] + ")" + first[3]
}

// Plain returns the title or else the words of a reply that is HTML, and any other as it is.
func Plain(body string) string {
	if !strings.HasPrefix(body, "<") {
		return body
	}
	if found := title.FindStringSubmatch(body); found != nil {
		body = found[1]
	}
	return textkit.Squeeze(html.UnescapeString(tags.ReplaceAllString(body, " ")))
}

// IsBad reports whether an effect is one that a caller should hear of first.
func IsBad(e observe.Effect) bool {
	return e.IsError() || e.Fetched && e.Failed && !e.Aside || e.Write && (e.Failed || e.Own && e.Status == 0)
}

// Facts lists the writes, the errors and the messages among some effects, each redacted and then cut.
func Facts(effects []observe.Effect, hide func(string) string) []string {
	var writes, errors, messages, asides []string
	var failedURLs []string
	for _, e := range effects {
		// A page often logs a failed request once more itself.
		echoes := e.Kind == observe.ConsoleError && slices.ContainsFunc(textkit.Last(failedURLs, mostOfAKind), func(url string) bool { return strings.Contains(e.Text, url) })
		switch {
		case e.Aside && e.Own && e.Failed && e.Method != "GET":
			asides = append(asides, "aside, "+Request(e, Address(e, hide)))
		case e.Aside || echoes:
		case e.Write && e.Failed:
			writes = slices.Insert(writes, 0, textkit.Line(hide(Error(e, Address(e, hide))), errorSize))
		case e.IsError() || e.Fetched && e.Failed:
			errors = append(errors, textkit.Line(hide(Error(e, Address(e, hide))), errorSize))
		case e.Write && e.Own || e.Mocked:
			writes = append(writes, Request(e, Address(e, hide)))
		case e.Kind == observe.Message:
			messages = withMessage(messages, hide(e.Text))
		}
		if e.Failed {
			failedURLs = append(failedURLs, e.URL)
		}
	}
	for i, text := range messages {
		messages[i] = `message "` + textkit.Line(text, messageSize) + `"`
	}
	return slices.Concat(few(writes, "write"), few(errors, "error"), few(messages, "message"), asides[:min(len(asides), 1)])
}

// Address returns a request's address, redacted and short.
func Address(e observe.Effect, hide func(string) string) string {
	address := e.URL
	if e.Own {
		address = Path(address)
	}
	return textkit.Line(hide(address), addressSize)
}

// withMessage adds a message, unless a box around it has said the same. It replaces those within it.
func withMessage(messages []string, text string) []string {
	if slices.ContainsFunc(messages, func(other string) bool { return strings.Contains(other, text) }) {
		return messages
	}
	return append(slices.DeleteFunc(messages, func(other string) bool { return strings.Contains(text, other) }), text)
}

// few says each fact once, with how often it happened, and counts those past the first few.
func few(facts []string, noun string) (kept []string) {
	counts := map[string]int{}
	for _, fact := range facts {
		if counts[fact]++; counts[fact] == 1 {
			kept = append(kept, fact)
		}
	}
	more := len(kept) - mostOfAKind
	kept = kept[:min(len(kept), mostOfAKind)]
	for i, fact := range kept {
		if counts[fact] > 1 {
			kept[i] = fmt.Sprintf("%s (%d times)", fact, counts[fact])
		}
	}
	if more > 0 {
		kept = append(kept, textkit.Count(more, "more "+noun))
	}
	return kept
}

// Arrival returns the last load or reload among some effects.
func Arrival(effects []observe.Effect) (last observe.Effect) {
	for _, e := range effects {
		if e.Kind == observe.Load || e.Kind == observe.Reload {
			// What follows a load of another page is no reload of the one that the step began on.
			e.Kind = cmp.Or(last.Kind, e.Kind)
			last = e
		}
	}
	return last
}
