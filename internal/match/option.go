package match

import (
	"fmt"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// OptionError says why no option was picked. Its words hold none of the page's, which may need redacting.
type OptionError struct {
	// Options are those that were seen, and Found indexes those that match.
	Options []observe.Option
	Found   []int
	// Limit names what ended the search, if there may be more.
	Limit string
}

func (e *OptionError) Error() string {
	if len(e.Found) == 1 {
		return "that option is disabled"
	}
	return fmt.Sprintf("%d of its options match", len(e.Found))
}

func (e *OptionError) Unwrap() error { return action.ErrRefused }

// Option returns the index of the one option that a select step names by a caption, an index or both.
func Option(options []observe.Option, caption *string, index *int) (int, *OptionError) {
	var found []int
	if caption != nil {
		found = Choices(options, *caption)
	}
	if index != nil && *index < len(options) && (caption == nil || options[*index].Caption == *caption) {
		found = []int{*index}
	}
	if len(found) == 1 && !options[found[0]].Disabled {
		return found[0], nil
	}
	return 0, &OptionError{Options: options, Found: found}
}
