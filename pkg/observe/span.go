package observe

import "fmt"

// Span is one thing that the eye meets in reading a page.
type Span struct {
	// Text is the words, or what the picture shows.
	Text string
	// Index is that of the passage, the control or the match, by Kind.
	Index int
	// Group indexes the innermost group around the span.
	Group int
	// At is the middle of a picture that is only a coloured shape.
	At   *Point
	Kind SpanKind
	// Gap says what lies between the span and the one before it.
	Gap    Gap
	InView bool
}

// SpanKind says what a span is. Starts and ends nest, as elements do.
type SpanKind uint8

// The kinds of span.
const (
	ControlStart SpanKind = iota
	ControlEnd
	MatchStart
	MatchEnd
	Picture
	Words // a passage, or the part of it between two other spans
)

// Gap is what lies between two spans.
type Gap uint8

// The gaps.
const (
	NoGap   Gap = iota
	Beside      // the edge of a box, with both on one line
	NewLine     // the end of a line
)

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y int }

func (p Point) String() string { return fmt.Sprintf("x %d, y %d", p.X, p.Y) }

// Match is a visible element that CSS selectors picked.
type Match struct {
	// ID can be an action's target. It is that of the control, if the element is one.
	ID        string
	Selectors []string
}
