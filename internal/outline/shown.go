package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	// maxMenuLines is how many lines of menus are remembered.
	maxMenuLines = 5000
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
	// Same says that the reader's last result was of this document, and Moved that its address or title differs.
	Same, Moved bool

	shown *Shown
	// texts and known are by line. They are worked out only once two results are of one document.
	texts []string
	known []knowledge
	// gone holds the lines that the reader knew of, which went with nothing in their place.
	gone []string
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
	u.Same, u.Moved = true, last.URL != e.URL || last.Title != e.Title
	last.absorb()
	u.write()
	u.gone = last.gone
	from, to := 0, 0
	edits := append(lcs.DiffLines(last.texts, u.texts), lcs.Diff{Start: len(last.texts), End: len(last.texts), ReplEnd: len(u.texts)})
	for _, edit := range edits {
		for ; from < edit.Start; from, to = from+1, to+1 {
			cameIntoView := last.known[from] == passed && u.Lines[to].InView && !last.Lines[from].InView
			if !cameIntoView {
				u.known[to] = last.known[from]
			}
		}
		for i := edit.Start + (edit.ReplEnd - to); i < edit.End; i++ {
			if last.known[i] != unseen && last.texts[i] != "" {
				u.gone = append(u.gone, last.texts[i])
			}
		}
		from, to = edit.End, edit.ReplEnd
	}
	u.dropMoved()
	return u
}

// dropMoved takes the lines that only changed places from those that went.
func (u *Update) dropMoved() {
	present := make(map[string]bool, len(u.texts))
	for i, text := range u.texts {
		present[text] = present[text] || u.known[i] == unseen
	}
	u.gone = slices.DeleteFunc(slices.Clone(u.gone), func(text string) bool { return present[text] })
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
	for _, l := range u.Lines {
		if viewed && l.menu != none && len(s.menus) <= maxMenuLines {
			s.menus[u.withoutIDs(l)] = true
		}
	}
}

var anID = regexp.MustCompile(`\[e\d+`)

func (u *Update) withoutIDs(l Line) string { return anID.ReplaceAllLiteralString(u.Line(l), "[") }

// Changes returns, within limit bytes, the outline without what the reader has been shown:
// the lines of this document that are as they were, or the menus that it shares with an earlier one.
func (u *Update) Changes(limit int) string {
	rest := *u.Excerpt
	rest.omitted = make([]bool, len(u.Lines))
	familiar := u.hasKnown()
	for i, l := range u.Lines {
		switch {
		case u.Same && u.known[i] == seen:
			rest.omitted[i] = true
		case u.favoured[i]:
		case u.Same && u.known[i] == passed:
			rest.omitted[i] = true
		case l.menu != none && !familiar:
			rest.omitted[i] = u.shown.menus[u.withoutIDs(l)]
		}
	}
	if !familiar {
		note := ""
		if slices.Contains(rest.omitted, true) {
			note = "\n(menus as before)"
		}
		return strings.TrimPrefix(rest.Outline(limit-len(note), CutNote)+note, "\n")
	}
	const heading = "Changed:\n"
	gone := u.describeGone()
	changed := rest.Outline(limit-len(heading)-len(gone), CutNote)
	if changed == "" && gone == "" {
		return "The page is as last shown."
	}
	if changed != "" {
		changed = heading + changed
	}
	return strings.TrimPrefix(changed+gone, "\n")
}

// hasKnown reports whether the reader knows of any line.
func (u *Update) hasKnown() bool {
	return len(u.gone) > 0 || slices.ContainsFunc(u.known, func(k knowledge) bool { return k != unseen })
}

func (u *Update) describeGone() string {
	switch len(u.gone) {
	case 0:
		return ""
	case 1:
		return "\nGone: " + textkit.Line(u.gone[0], goneSize)
	}
	return fmt.Sprintf("\nGone, %d lines: %s", len(u.gone), textkit.Line(strings.Join(u.gone[:min(len(u.gone), 20)], " / "), goneSize))
}
