package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// History is a [Matcher] that also answers request, no-errors and download-contains checks.
type History interface {
	// Caused returns what the pages did since the run began, oldest first.
	Caused() []observe.Effect
}

func (k Kind) usesHistory() bool { return catalog.CheckOf(k).History }

// requestForm matches "METHOD PART=STATUS". The part may hold an equals sign of its own.
var requestForm = regexp.MustCompile(`(?i)^\s*(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY)\s+(\S.*?)\s*=\s*([1-5](?:\d\d|xx))\s*$`)

func (c *Check) parseRequest() error {
	parts := requestForm.FindStringSubmatch(c.value)
	if parts == nil {
		return errors.New("write it as request:METHOD PART=STATUS, as in request:POST /api/orders=201 or request:DELETE /orders/=2xx")
	}
	c.method, c.subject, c.status = strings.ToUpper(parts[1]), parts[2], strings.ToLower(parts[3])
	return nil
}

// Names reports whether c is a request check with that effect's method and a part of its address.
func (c Check) Names(e observe.Effect) bool {
	if c.kind != Request || e.Method != c.method {
		return false
	}
	return strings.Contains(e.URL, c.subject) || strings.Contains(origin.Unescape(e.URL), c.subject)
}

// lastNamed returns the last request that c names. One that the page sent aside counts only
// if there is no other and it is no GET, as with a draft that a timer saves.
func (c Check) lastNamed(effects []observe.Effect) (last observe.Effect, found bool) {
	for _, e := range effects {
		if c.Names(e) && (!e.Aside || e.Method != "GET" && (!found || last.Aside)) {
			last, found = e, true
		}
	}
	return last, found
}

func (c Check) request(effects []observe.Effect) (bool, string) {
	last, found := c.lastNamed(effects)
	if found {
		return strings.HasPrefix(strconv.Itoa(last.Status), strings.TrimRight(c.status, "x")), receipt.Request(last, last.URL)
	}
	var writes []string
	for _, e := range effects {
		if e.Write {
			writes = append(writes, receipt.Request(e, receipt.Path(e.URL)))
		}
	}
	if writes == nil {
		return false, "the run caused no such request, and sent no write"
	}
	return false, "the run caused no such request; it sent " + strings.Join(textkit.Last(writes, 3), ", ")
}

func (c Check) download(effects []observe.Effect) (bool, string) {
	for _, e := range slices.Backward(effects) {
		switch {
		case e.Kind != observe.Download:
		case e.Open:
			return false, e.Text + " is still being downloaded"
		case e.File == "":
			return false, e.Text + " was not saved"
		default:
			passed, detail := c.file(e.File)
			return passed, detail + " " + e.Text
		}
	}
	return false, "the run downloaded nothing"
}

// noErrors also fails under a dev server's overlay, however long that has been there.
func noErrors(effects []observe.Effect, overlay string) (bool, string) {
	if overlay != "" {
		return false, receipt.Overlay(overlay)
	}
	errs := slices.DeleteFunc(slices.Clone(effects), func(e observe.Effect) bool { return !e.IsError() })
	if len(errs) == 0 {
		return true, "the run caused no error"
	}
	return false, fmt.Sprintf("%s, first %s", textkit.Count(len(errs), "error"), receipt.Error(errs[0], errs[0].URL))
}
