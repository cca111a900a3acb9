package outline

import (
	"reflect"
	"slices"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Cache holds the last document, so that paging through it renders it once.
// The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu       sync.Mutex
	page     observe.Observation
	ranges   []Range
	redactor *redact.Redactor
	// secrets counts those that were known, and so are hidden in the document.
	secrets  int
	document Document
}

// Document returns the outline of some ranges of a page, redacted.
func (c *Cache) Document(page *Page, ranges []Range, redactor *redact.Redactor) Document {
	shown := *page.Observation
	shown.Events, shown.Blocked = nil, ""
	secrets := redactor.Len()
	c.mu.Lock()
	defer c.mu.Unlock()
	holds := c.redactor == redactor && c.secrets == secrets && slices.Equal(c.ranges, ranges) && reflect.DeepEqual(c.page, shown)
	if !holds {
		c.page, c.ranges, c.redactor, c.secrets = shown, ranges, redactor, secrets
		c.document = page.Writer(redactor.String).Document(ranges...)
	}
	return c.document
}
