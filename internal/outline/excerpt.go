package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// What a line is worth by its place, where there is no room for all.
const (
	worthDialog  = 12
	worthAlert   = 8
	worthInView  = 4
	worthField   = 2 // it has a field or a form's button
	worthSubmit  = 3 // and that button sends the form
	worthHeading = 2 // in view; the others are listed after the excerpt
	worthMain    = 1
	worthMenu    = -8
	worthCovered = -8
)

const (
	// shortestCut is the least of a line that is worth showing.
	shortestCut = 40
	// foldSize is the most that a folded menu takes, and the least that is folded.
	foldSize = 110
	gapMark  = " …"
	// smallest is the least room in which a note on the cut is worth its bytes.
	smallest = 400
)

// Excerpt is a page with its lines in order of worth, to be cut to any size.
type Excerpt struct {
	*Writer
	worth, order []int
	// firstRow holds the line that each table begins with.
	firstRow map[int]int
	// favoured marks the lines that come first. omitted, unless it is nil, marks those that are left out with no sign.
	favoured map[int]bool
	omitted  []bool
	// foldsMenus says that long menus are folded even if there is room for them.
	foldsMenus bool
}

// CutNote ends an outline that a caller can read the rest of.
const CutNote = "(cut; a read step or jev_state shows the rest)"

// Favour puts the lines of some controls before all others but a dialog's.
func (e *Excerpt) Favour(ids []string) {
	e.favoured = map[int]bool{}
	for i, s := range e.Spans {
		if s.Kind == observe.ControlStart && slices.Contains(ids, e.Controls[s.Index].ID) {
			line := e.LineAt(i)
			e.favoured[line], e.worth[line] = true, max(e.worth[line], worthDialog)
		}
	}
	e.rank()
}

func (e *Excerpt) rank() {
	slices.SortStableFunc(e.order, func(a, b int) int { return cmp.Compare(e.worth[b], e.worth[a]) })
}

func (e *Excerpt) omits(line int) bool { return e.omitted != nil && e.omitted[line] }

// Excerpt ranks the lines. extra holds what each is worth to this reader, beyond its place.
func (w *Writer) Excerpt(extra []int) *Excerpt {
	e := &Excerpt{Writer: w, worth: make([]int, len(w.Lines)), order: make([]int, len(w.Lines)), firstRow: map[int]int{}}
	// Among equals, from the viewport on, and then upward from it.
	top := max(slices.IndexFunc(w.Lines, func(l Line) bool { return l.InView && l.menu == none }), 0)
	for n := range e.order {
		e.order[n] = top + n
		if top+n >= len(w.Lines) {
			e.order[n] = len(w.Lines) - 1 - n
		}
	}
	modal := w.IsBehindDialog()
	for i, l := range w.Lines {
		add := func(worth int, applies bool) {
			if applies {
				e.worth[i] += worth
			}
		}
		hasField := w.hasField(l)
		add(extra[i], true)
		add(worthDialog, l.dialog != none)
		add(worthAlert, l.alert)
		add(worthInView, l.InView)
		add(worthField, hasField && l.row == none && l.menu == none)
		add(worthSubmit, l.row == none && l.menu == none && !l.InView && w.hasControl(l, func(c *observe.Control) bool { return c.Submits }))
		add(worthHeading, l.Heading > 0 && l.InView)
		add(worthMain, l.main)
		add(worthMenu, l.menu != none && (!hasField || !l.InView))
		add(worthCovered, w.isCovered(l, modal))
		if _, known := e.firstRow[l.table]; !known && l.row != none {
			e.firstRow[l.table] = i
		}
	}
	e.rank()
	return e
}

// IsBehindDialog reports whether the page draws a dialog that covers it.
func (p *Page) IsBehindDialog() bool {
	return p.hasDialog && slices.ContainsFunc(p.Controls, func(c observe.Control) bool { return c.CoveredBy != "" })
}

// isCovered goes by a line's first control or, if it has none, by whether a dialog covers the page.
func (p *Page) isCovered(l Line, modal bool) bool {
	for _, s := range p.Spans[l.From:l.To] {
		if s.Kind == observe.ControlStart {
			return p.Controls[s.Index].CoveredBy != ""
		}
	}
	return modal && l.dialog == none && !l.popup
}

func (p *Page) hasField(l Line) bool {
	return p.hasControl(l, func(c *observe.Control) bool { return isField(c) || c.Submits })
}

func (p *Page) hasControl(l Line, wanted func(*observe.Control) bool) bool {
	return slices.ContainsFunc(p.Spans[l.From:l.To], func(s observe.Span) bool {
		return s.Kind == observe.ControlStart && wanted(&p.Controls[s.Index])
	})
}

// Outline returns the outline within limit bytes. If it is cut, menus are folded,
// an ellipsis marks each gap, and it ends with the headings further down and with cutNote.
func (e *Excerpt) Outline(limit int, cutNote string) string {
	var whole lines
	folds := map[int]string{}
	if e.foldsMenus {
		folds = e.folds(limit / 4)
	}
	for i, l := range e.Lines {
		whole.add(e.Writer, l, folds[i])
		if !e.omits(i) && (!e.foldsMenus || l.menu == none || e.standsOut(i)) {
			whole.add(e.Writer, l, e.Line(l))
		}
		if whole.Len() > limit {
			break
		}
	}
	if whole.Len() <= limit {
		return whole.String()
	}
	if limit < smallest {
		cutNote = ""
	}
	folds = e.folds(limit/4 - shortestCut)
	room := limit - len(cutNote) - min(limit/12, 100)
	for _, fold := range folds {
		room -= len(fold) + 1
	}
	kept := e.keep(room, func(i int) string {
		if l := e.Lines[i]; !e.omits(i) && (l.menu == none || e.standsOut(i)) {
			return e.Line(l)
		}
		return ""
	})
	var out lines
	last, gap := none, false
	for i, l := range e.Lines {
		out.add(e.Writer, l, folds[i])
		switch {
		case kept[i] != "":
			out.add(e.Writer, l, kept[i])
			gap = !strings.HasSuffix(kept[i], "…")
			if l.menu == none && l.dialog == none {
				last = i
			}
		case gap && l.menu == none && !e.omits(i):
			out.WriteString(gapMark)
			gap = false
		}
	}
	below := e.below(last, min(limit-out.Len()-len(cutNote)-1, 200))
	return textkit.Cut(strings.Trim(out.String()+below+"\n"+cutNote, "\n"), limit)
}

// below returns a line with as many of the headings after a line as there is room for.
func (e *Excerpt) below(line, room int) string {
	var headings []string
	room -= len("\nbelow: ")
	for i, l := range e.Lines[line+1:] {
		if e.omits(line+1+i) || l.Heading == 0 || l.menu != none || l.dialog != none {
			continue
		}
		heading := textkit.Line(e.headingText(l), 50)
		room -= len(heading) + len(", ")
		if room < 0 {
			break
		}
		headings = append(headings, heading)
	}
	if headings == nil {
		return ""
	}
	return "\nbelow: " + strings.Join(headings, ", ")
}

func (w *Writer) headingText(l Line) (text string) {
	for i := l.From; i < l.To; i++ {
		if s := &w.Spans[i]; s.Kind == observe.Words && w.Passages[s.Index].Heading > 0 {
			text += w.wordsAt(i)
		}
	}
	return text
}

// keep returns the texts of the worthiest lines that fit in room bytes, by line.
func (e *Excerpt) keep(room int, write func(line int) string) map[int]string {
	texts, sizes, left := map[int]string{}, map[int]int{}, room
	var taken []int
	dialogs := map[int]bool{none: true}
	take := func(i int) bool {
		if _, tried := texts[i]; tried {
			return true
		}
		text, cost := write(i), len(gapMark+"\n")
		texts[i] = text
		if dialog := e.Lines[i].dialog; !dialogs[dialog] {
			dialogs[dialog], cost = true, cost+len(e.title("dialog", dialog))+1
		}
		// One long paragraph must not crowd out the rest, so it gets the leftovers last.
		size := min(len(text), max(room/3, 3*shortestCut), left-cost)
		if text == "" || size < min(len(text), max(shortestCut, min(room/6, 160))) {
			return text == ""
		}
		sizes[i], left, taken = size, left-size-cost, append(taken, i)
		return true
	}
	for _, i := range e.order {
		if !take(i) {
			break
		}
		// A row says little without the one that names its columns.
		if l := e.Lines[i]; l.row != none && sizes[i] > 0 {
			take(e.firstRow[l.table])
		}
	}
	kept := map[int]string{}
	for _, i := range taken {
		more := min(len(texts[i])-sizes[i], left)
		kept[i], left = textkit.Cut(texts[i], sizes[i]+more), left-more
	}
	return kept
}

// Plain returns the text in view within limit bytes, a passage a line, with nothing added
// but an ellipsis at each gap.
func (e *Excerpt) Plain(limit int) string {
	view := e.hide(e.ViewText())
	if len(view) <= limit {
		return view
	}
	// A secret that spans passages is found only in the whole.
	if e.masked != nil {
		return textkit.Cut(view, limit)
	}
	kept := e.keep(limit, e.shown)
	var out []string
	for i, l := range e.Lines {
		if kept[i] != "" {
			out = append(out, kept[i])
		} else if n := len(out); n > 0 && l.InView && !strings.HasSuffix(out[n-1], "…") && e.shown(i) != "" {
			out[n-1] += gapMark
		}
	}
	return strings.Join(out, "\n")
}

// shown returns what is in view of the passages that begin on a line.
func (e *Excerpt) shown(line int) string {
	l := e.Lines[line]
	var passages []string
	last := none
	for i := l.From; i < l.To && l.InView; i++ {
		if s := &e.Spans[i]; s.Kind == observe.Words && s.Index != last && e.Passages[s.Index].Shown != "" {
			passages, last = append(passages, e.Passages[s.Index].Shown), s.Index
		}
	}
	return e.hide(strings.Join(passages, "\n"))
}
