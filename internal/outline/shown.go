package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

const (
	// maxMenuLines is how many lines of menus are remembered.
	maxMenuLines = 5000
	// longMenus is the bytes past which a page's menus are folded.
	longMenus = 200
	// behindDialog is the room for the rest of a page that a dialog covers.
	behindDialog = 550
	// maxGone is how many lines that went are carried past results which do not show the page.
	maxGone = 1000
	// goneSize is the most bytes that quote the lines which went.
	goneSize = 130
)

// Shown is what one reader has been shown, so that the next result can leave that out.
// The zero value has been shown nothing.
type Shown struct {
	last *Update
	// menus holds the lines of earlier pages' menus, without their ids.
	menus map[string]bool
}

// knowledge is what a reader knows of a line.
type knowledge uint8

const (
	unseen knowledge = iota
	passed           // it was there when the page was shown, but did not fit
	seen
)

// Update is a page, beside what its reader knows of it.
type Update struct {
	*Excerpt
	// Moved says that the reader's last result was of another document, address or title.
	Moved bool

	shown *Shown
	// texts and known are by line. They are worked out only once two results are of one document.
	texts []string
	known []knowledge
	// gone holds the lines that the reader knew of, which went. reordered says that some changed places.
	gone      []string
	reordered bool
	// shownBefore says that some result has held this document's outline.
	shownBefore bool
	// told is the text of the result, and viewed says that this held the outline.
	told   string
	viewed bool
}

// Update compares a page with the last that was kept.
func (s *Shown) Update(e *Excerpt) *Update {
	u := &Update{Excerpt: e, shown: s, Moved: true}
	last := s.last
	if last == nil || e.Observation.Document == 0 || last.Observation.Document != e.Observation.Document {
		return u
	}
	u.Moved = last.URL != e.URL || last.Title != e.Title
	last.absorb()
	u.write()
	u.gone, u.shownBefore = textkit.Last(last.gone, maxGone), last.shownBefore || last.viewed
	from, to := 0, 0
	edits := append(lcs.DiffLines(last.texts, u.texts), lcs.Diff{Start: len(last.texts), End: len(last.texts), ReplEnd: len(u.texts)})
	for _, edit := range edits {
		for ; from < edit.Start; from, to = from+1, to+1 {
			cameIntoView := last.known[from] == passed && u.Lines[to].InView && !last.Lines[from].InView
			if !cameIntoView {
				u.known[to] = last.known[from]
			}
		}
		for i := edit.Start; i < edit.End; i++ {
			if last.known[i] != unseen && last.texts[i] != "" {
				u.gone = append(u.gone, last.texts[i])
			}
		}
		from, to = edit.End, edit.ReplEnd
	}
	u.dropMoved()
	return u
}

var anID = regexp.MustCompile(`\[e\d+\b`)

// dropMoved takes from the lines that went those that only changed places, and those whose control is in a new line.
func (u *Update) dropMoved() {
	fresh := map[string]bool{}
	for i, text := range u.texts {
		if u.known[i] == unseen && text != "" {
			fresh[text] = true
			for _, id := range anID.FindAllString(text, -1) {
				fresh[id] = true
			}
		}
	}
	u.gone = slices.DeleteFunc(slices.Clone(u.gone), func(text string) bool {
		u.reordered = u.reordered || fresh[text]
		return fresh[text] || fresh[anID.FindString(text)]
	})
}

// anchor shows the heading above each new line that has no id to place it by, if the page has several.
func (u *Update) anchor(omitted []bool) {
	heading, headings := none, 0
	var needed []int
	for i, l := range u.Lines {
		switch {
		case l.Heading > 0:
			heading, headings = i, headings+1
		case !omitted[i] && heading != none && u.texts[i] != "" && l.dialog == none && !anID.MatchString(u.texts[i]):
			needed = append(needed, heading)
		}
	}
	for _, i := range needed {
		omitted[i] = omitted[i] && headings < 2
	}
}

// write puts every line into words.
func (u *Update) write() {
	if u.texts != nil {
		return
	}
	u.texts, u.known = make([]string, len(u.Lines)), make([]knowledge, len(u.Lines))
	for i, l := range u.Lines {
		u.texts[i] = u.Line(l)
	}
}

// absorb works out what the reader learnt from the result.
func (u *Update) absorb() {
	u.write()
	told := map[string]bool{}
	for line := range strings.Lines(u.told) {
		told[strings.TrimSuffix(strings.TrimSpace(line), gapMark)] = true
	}
	for i, text := range u.texts {
		first, _, _ := strings.Cut(text, "\n")
		switch {
		case told[strings.TrimSpace(first)]:
			u.known[i] = seen
		case u.viewed:
			u.known[i] = max(u.known[i], passed)
		}
	}
	if u.viewed {
		u.gone = nil
	}
}

// Keep notes that the reader was sent a result's text. viewed says that this held the Changes.
func (u *Update) Keep(text string, viewed bool) {
	s := u.shown
	s.last, u.told, u.viewed = u, text, viewed
	if s.menus == nil || len(s.menus) > maxMenuLines {
		s.menus = map[string]bool{}
	}
	for i, l := range u.Lines {
		if viewed && u.isMenu(i) && len(s.menus) <= maxMenuLines {
			s.menus[u.withoutIDs(l)] = true
		}
	}
}

// isMenu also takes a line of links or buttons at the top of the page for one, as many sites mark no header.
func (u *Update) isMenu(line int) bool {
	const topLines = 4
	l := u.Lines[line]
	atTop := line < topLines && !l.main && !l.alert && l.dialog == none && l.row == none && len(u.Lines) > 4*topLines
	return l.menu != none || atTop && !u.hasField(l) && u.hasControl(l, func(*observe.Control) bool { return true })
}

// varying matches what differs in one menu from page to page.
var varying = regexp.MustCompile(`\[e\d+|, (current|marked)\b`)

func (u *Update) withoutIDs(l Line) string { return varying.ReplaceAllLiteralString(u.Line(l), "") }

// Changes returns, within limit bytes, the outline without what the reader has been shown:
// the lines of this document that are as they were, or the menus that it shares with an earlier one.
// It also leaves out lastRead, a text in the same result, if the page still has all of that.
func (u *Update) Changes(limit int, lastRead string) string {
	const note = "\n(the last read still holds)"
	var from, to int
	if len(lastRead) >= 2*len(note) {
		from, to = u.linesOf(lastRead)
	}
	if from == to {
		return u.changesBeside(limit, 0, 0)
	}
	return strings.TrimPrefix(u.changesBeside(limit-len(note), from, to)+note, "\n")
}

// linesOf returns the run of lines that makes up a text, which is empty if there is none.
func (u *Update) linesOf(text string) (from, to int) {
	u.write()
	text += "\n"
	for from := range u.texts {
		rest, matches := text, u.texts[from] != ""
		for to := from; matches && to < len(u.texts); to++ {
			if u.texts[to] != "" {
				rest, matches = strings.CutPrefix(rest, u.texts[to]+"\n")
			}
			if rest == "" {
				return from, to + 1
			}
		}
	}
	return 0, 0
}

// changesBeside is Changes without a run of lines.
func (u *Update) changesBeside(limit, from, to int) string {
	rest := *u.Excerpt
	rest.omitted = make([]bool, len(u.Lines))
	familiar := u.hasKnown()
	for i, l := range u.Lines {
		switch {
		case familiar && u.known[i] == seen:
			rest.omitted[i] = true
		case u.favoured[i]:
		case familiar && u.known[i] == passed:
			rest.omitted[i] = true
		case !familiar && u.isMenu(i):
			rest.omitted[i] = u.shown.menus[u.withoutIDs(l)]
		}
	}
	hasSameMenus := slices.Contains(rest.omitted, true)
	for i := from; i < to; i++ {
		rest.omitted[i] = true
	}
	if u.IsBehindDialog() {
		limit = min(limit, u.dialogSize(limit)+behindDialog)
	}
	rest.foldsMenus = (!familiar || u.Moved) && rest.menuSize() > longMenus
	if !familiar {
		note := ""
		if hasSameMenus {
			note = "\n(menus as before)"
		}
		return strings.TrimPrefix(rest.Outline(limit-len(note), CutNote)+note, "\n")
	}
	heading := "Changed:\n"
	if !u.shownBefore {
		heading = "Changed, or not shown before:\n"
	} else if u.reordered {
		heading = "Changed or moved:\n"
	}
	u.anchor(rest.omitted)
	gone := u.describeGone()
	changed := rest.Outline(limit-len(heading)-len(gone), CutNote)
	if changed == "" && gone == "" && from == to {
		return "The page is as last shown."
	}
	if changed != "" {
		changed = heading + changed
	}
	return strings.TrimPrefix(changed+gone, "\n")
}

// dialogSize returns the bytes of the lines in dialogs and their lists of options, up to about limit.
func (e *Excerpt) dialogSize(limit int) (size int) {
	for _, l := range e.Lines {
		if (l.dialog != none || l.popup) && size < limit {
			size += len(e.Line(l)) + len(gapMark+"\n  ")
		}
	}
	return size
}

// menuSize returns the bytes of the menus' lines that are not omitted, as far as they matter.
func (e *Excerpt) menuSize() (size int) {
	for i, l := range e.Lines {
		if l.menu != none && !e.omits(i) && size <= longMenus {
			size += len(e.Line(l))
		}
	}
	return size
}

// hasKnown reports whether the reader knows of any line.
func (u *Update) hasKnown() bool {
	return len(u.gone) > 0 || slices.ContainsFunc(u.known, func(k knowledge) bool { return k != unseen })
}

func (u *Update) describeGone() string {
	switch {
	case len(u.gone) == 0:
		return ""
	case len(u.gone) > 3 && u.Moved:
		return fmt.Sprintf("\nGone: %d lines", len(u.gone))
	case len(u.gone) == 1:
		return "\nGone: " + textkit.Line(u.gone[0], goneSize)
	}
	return fmt.Sprintf("\nGone, %d lines: %s", len(u.gone), textkit.Line(strings.Join(u.gone[:min(len(u.gone), 20)], " / "), goneSize))
}
