package page

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// As js/flow.js numbers them. Its other kinds of mark are those of observe.SpanKind.
const (
	embedMark = 5
	joinsLine = 1
	inView    = 2
)

// addSpans cuts each run's text at its marks.
func (r *Reading) addSpans(snap *snapshot) {
	r.Spans = make([]observe.Span, 0, len(snap.Texts)+4*len(snap.Controls))
	gap := observe.NewLine
	for run := range runsOf(snap.Runs) {
		group, passage, flags := run[0], run[1], run[2]
		// The gap before a run that proves empty is left for the next.
		if flags&joinsLine == 0 {
			gap = observe.NewLine
		}
		gap = max(gap, observe.Beside)
		var rest string
		shown := flags&inView != 0
		if passage >= 0 {
			rest, shown = snap.Texts[passage], r.Passages[passage].Shown != ""
		}
		add := func(s observe.Span) {
			s.Group, s.Gap, s.InView, gap = group, gap, shown, observe.NoGap
			r.Spans = append(r.Spans, s)
		}
		passed := 0
		for mark := range slices.Chunk(run[3:], 3) {
			s, kept := r.spanOf(snap, mark[0], mark[1])
			if !kept {
				continue
			}
			if words := prefix(rest, mark[2]-passed); words != "" {
				add(observe.Span{Kind: observe.Words, Text: words, Index: passage})
				rest, passed = rest[len(words):], mark[2]
			}
			add(s)
			if mark[0] == embedMark {
				r.frameAt(mark[1]).span = len(r.Spans) - 1
			}
		}
		if rest != "" {
			add(observe.Span{Kind: observe.Words, Text: rest, Index: passage})
		}
	}
}

// runsOf yields the numbers of each run in text such as "0,1,2;0,2,2". It reuses the slice.
func runsOf(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var run []int
		for numbers := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
			run = run[:0]
			for number := range strings.SplitSeq(numbers, ",") {
				n, _ := strconv.Atoi(number) // Our own script wrote it.
				run = append(run, n)
			}
			if !yield(run) {
				return
			}
		}
	}
}

// spanOf returns the span for a mark, unless what it marks was dropped.
func (r *Reading) spanOf(snap *snapshot, kind, value int) (observe.Span, bool) {
	switch kind {
	case embedMark:
		frame := r.frameAt(value)
		if frame == nil {
			return observe.Span{}, false
		}
		return observe.Span{Kind: observe.Picture, Text: describeFrame(r.Groups[frame.Group].Label)}, true
	case int(observe.Picture):
		picture := snap.Pictures[value]
		return observe.Span{Kind: observe.Picture, Text: picture.Text, At: (*observe.Point)(picture.At)}, true
	}
	return observe.Span{Kind: observe.SpanKind(kind), Index: value}, value >= 0
}

func (r *Reading) frameAt(mark int) *Frame {
	i, found := slices.BinarySearchFunc(r.Frames, mark, func(f Frame, mark int) int { return f.Mark - mark })
	if !found {
		return nil
	}
	return &r.Frames[i]
}

func describeFrame(label string) string {
	if label == "" {
		return "frame"
	}
	return "frame: " + label
}

// prefix returns the start of s that a script counts as so many units long.
func prefix(s string, units int) string {
	for i, r := range s {
		if units <= 0 {
			return s[:i]
		}
		units -= utf16.RuneLen(r)
	}
	return s
}
