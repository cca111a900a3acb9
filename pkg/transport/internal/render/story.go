package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// The most bytes of a text, apart from what its steps returned. docs/tools.md has the table.
const (
	verifiedSize = 500
	// goalSize is for a verified run whose steps a chooser picked.
	goalSize = 700
	// briefSize is for a verified plan with something amiss, and a step that did not match on a small page.
	briefSize = 900
	storySize = 2500
	// failedSize is for a plan whose step or check fails. The receipts and the nearest controls say most of why.
	failedSize = 1400
	// pageRoom is the most that the page takes, and smallPage the outline of a small one.
	pageRoom  = 1700
	smallPage = 900
)

// story is the text of a run or a batch: the status, what the steps caused, and what is new on the page.
type story struct {
	// head is in our own words. tail has the token and the files.
	head string
	tail prose
	// facts may quote the page.
	facts    []string
	receipts []run.Receipt
	notes    []string
	state    State

	page *run.Page
	// update is nil if there is no page. viewed says that it is shown, and not only named.
	update *outline.Update
	viewed bool
	size   int
}

// name adds a file, if that is of use to a model. Beside structuredContent every file is named, on top of the size.
func (s *story) name(label, path string, ofUse bool, form Form) {
	if path == "" || !ofUse && form.TextOnly {
		return
	}
	s.tail.add(label, path)
	if !ofUse {
		s.size += len(label + path + "\n")
	}
}

// look has the story end on a page, which may be nil.
func (s *story) look(page *run.Page, shown *outline.Shown, viewed bool) {
	s.page, s.viewed = page, viewed
	if page != nil && outline.Held(page) != nil && page.Dialog == "" {
		s.update = shown.Update(outline.Held(page))
	}
}

// isSmall reports whether the page's whole outline is short.
func (s *story) isSmall() bool {
	return s.update == nil || !strings.HasSuffix(s.update.Outline(smallPage, outline.CutNote), outline.CutNote)
}

// storyData returns the structuredContent beside a story, with the last so many of its steps.
type storyData func(r room, steps int, outputs []run.Output) any

// fit returns the story and its data, and notes what the client is thereby sent. The long list that
// gives way is the bytes of the outputs or, if there are none, the steps, and only then does limit hold.
func (s *story) fit(form Form, outputs []run.Output, limit, steps int, data storyData) reply {
	withData := func(out reply, r room, steps int, outputs []run.Output) reply {
		if !form.TextOnly {
			out.data = data(r, steps, outputs)
		}
		return out
	}
	var out reply
	if len(outputs) == 0 {
		told := s.tell(form, nil)
		out = form.fit(limit, 5, steps, func(r room) reply { return withData(told, r, r.items, nil) })
	} else {
		total := 0
		for _, output := range outputs {
			total += len(output.Value)
		}
		out = form.fit(resultLimit, 1000, min(total, resultLimit), func(r room) reply {
			cut := r.outputs(outputs, r.items)
			return withData(s.tell(form, cut), r, min(steps, 3), cut)
		})
	}
	if s.update != nil {
		// What a short result or a dialog left out is still to be shown.
		s.update.Keep(out.text, s.viewed && s.size >= storySize && !s.update.IsBehindDialog())
	}
	return out
}

// tell returns the story within its size. The facts come first for room, then the receipts, then the page.
func (s *story) tell(form Form, outputs []run.Output) reply {
	const leastForReceipts = 120
	r := room{hide: form.Redactor.String, percent: 100}
	tail := s.tail.String()
	left := s.size - len(tail) - len(s.head) - fenceSize
	take := func(lines []string, most int) (kept []string) {
		for _, line := range lines {
			const shortest = 30
			line = textkit.Line(strings.ToValidUTF8(r.hide(line), "\uFFFD"), min(most, left-1))
			if line != "" && left > shortest {
				kept, left = append(kept, line), left-len(line)-1
			}
		}
		return kept
	}
	left -= leastForReceipts
	facts := take(s.facts, s.size*2/5)
	left += leastForReceipts
	place := take(s.place(r), s.size/3)

	notes := slices.DeleteFunc(slices.Clone(s.notes), func(note string) bool {
		return slices.ContainsFunc(s.receipts, func(receipt run.Receipt) bool { return slices.Contains(receipt.Facts, note) })
	})
	for i := range notes {
		notes[i] = "Note: " + notes[i]
	}
	receipts := take(receiptLines(s.receipts, min(briefSize, max(left-len(strings.Join(notes, "\n")), left/2)), r.hide), s.size)
	notes = take(notes, 310)

	var out, page prose
	page.add("", receipts...)
	page.add("", facts...)
	page.add("", notes...)
	page.outputs(outputs)
	page.add("", place...)
	if s.viewed && s.update != nil && left > 100 {
		page.add("", strings.ToValidUTF8(s.update.Changes(min(left-1, pageRoom), lastRead(outputs)), "\uFFFD"))
	}
	out.add("", s.head)
	out.fence(page)
	return reply{text: out.String(), tail: tail}
}

// lastRead returns what the last read step gave.
func lastRead(outputs []run.Output) string {
	for _, output := range slices.Backward(outputs) {
		if output.Type == action.Read {
			return output.Value
		}
	}
	return ""
}

// place says where the browser is, unless the client knows.
func (s *story) place(r room) []string {
	var out prose
	if p := s.page; p != nil && (s.update == nil || s.update.Moved) {
		title := r.line(p.Title, 60)
		if !s.viewed {
			title = ""
		}
		out.add("Page: ", sentences(title, "<"+r.line(p.URL, s.size/5)+">"))
		out.add("Dialog: ", p.Dialog)
	}
	out.tabs(r.state(s.state, 4, 80))
	return out.lines
}

// receiptLines returns the receipts that fit in so many bytes, in order. Those of steps with the same
// facts share a line. Trouble has first claim, then writes and messages, and among equals the newest.
func receiptLines(all []run.Receipt, size int, hide func(string) string) []string {
	const countSize = len("(999 more receipts; see the trace)")
	type entry struct {
		run.Receipt
		steps int
	}
	var entries []entry
	said := map[string]bool{}
	for _, receipt := range all {
		if receipt.Minor && receipt.Line > 0 {
			continue // A script has gone on from there.
		}
		// A long error is quoted in full only once.
		receipt.Facts = slices.Clone(receipt.Facts)
		for i, fact := range receipt.Facts {
			if receipt.Trouble && said[fact] {
				receipt.Facts[i], _, _ = strings.Cut(fact, ": {")
			}
			said[fact] = true
		}
		i := slices.IndexFunc(entries, func(e entry) bool { return e.Facts != nil && !e.Trouble && isLike(e.Receipt, receipt) })
		if i < 0 {
			entries = append(entries, entry{receipt, 1})
		} else {
			entries[i].steps++
		}
	}
	lines, left, omitted := make([]string, len(entries)), size-countSize, 0
	for _, claims := range []func(entry) bool{
		func(e entry) bool { return e.Trouble },
		func(e entry) bool { return !e.Trouble && !e.Minor },
		func(e entry) bool { return e.Minor },
	} {
		for i, e := range slices.Backward(entries) {
			if !claims(e) {
				continue
			}
			line := strings.TrimSuffix(fmt.Sprintf("%d. %s: %s", e.Step, e.Action, strings.Join(e.Facts, "; ")), ": ")
			if e.steps > 1 && e.Line > 0 {
				line += fmt.Sprintf(" (and %d like it)", e.steps-1)
			} else if e.steps > 1 {
				line += " (and " + textkit.Count(e.steps-1, "later step") + ")"
			}
			if len(line) > left && left < size-countSize {
				if !e.Minor {
					omitted += e.steps
				}
				continue
			}
			lines[i] = textkit.Cut(hide(line), max(left, 60))
			left -= len(lines[i]) + 1
		}
	}
	if omitted > 0 {
		lines = append(lines, "("+textkit.Count(omitted, "more receipt")+"; see the trace)")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// incidental matches what differs between a loop's turns: the row that was hit, and any number but a request's status.
var incidental = regexp.MustCompile(`^hit .*|( \d{3}$)|\d+`)

// isLike reports whether two steps had the same facts or, if one line of a script asked for both, facts of one pattern.
func isLike(a, b run.Receipt) bool {
	return slices.EqualFunc(a.Facts, b.Facts, func(x, y string) bool {
		return x == y || a.Line > 0 && a.Line == b.Line && incidental.ReplaceAllString(x, "$1") == incidental.ReplaceAllString(y, "$1")
	})
}

// receipts returns the newest receipts, and any earlier that tell of trouble, for structuredContent.
func (r room) receipts(all []run.Receipt) (kept []run.Receipt) {
	most := max(r.scale(5), 1)
	for i, receipt := range all {
		newest := i >= len(all)-most && (!receipt.Minor || i >= len(all)-2)
		if receipt.Facts != nil && (newest || receipt.Trouble && len(kept) < most) {
			receipt.Facts = r.lines(receipt.Facts, 6, 220)
			kept = append(kept, receipt)
		}
	}
	return kept
}
