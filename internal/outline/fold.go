package outline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// standsOut reports whether a line of a menu is worth a place of its own. Being new is not enough if the whole page is.
func (e *Excerpt) standsOut(line int) bool {
	l := e.Lines[line]
	return e.worth[line] > 0 && (!e.foldsMenus || e.favoured[line] || l.popup || e.hasField(l))
}

// folds returns a line for each menu, by the line that the menu begins on, within room bytes in all.
func (e *Excerpt) folds(room int) map[int]string {
	folds := map[int]string{}
	for _, inView := range []bool{true, false} {
		for from := 0; from < len(e.Lines); {
			first, to := e.Lines[from], from+1
			for to < len(e.Lines) && e.Lines[to].menu == first.menu {
				to++
			}
			if first.menu != none && first.InView == inView && room >= shortestCut {
				folds[from] = e.fold(from, to, min(room, foldSize))
				room -= len(folds[from]) + 1
			}
			from = to
		}
	}
	return folds
}

// fold sums up those lines of a menu that are not worth a place of their own.
func (e *Excerpt) fold(from, to, room int) string {
	var names, whole []string
	size := 0
	for i, l := range e.Lines[from:to] {
		if e.standsOut(from+i) || e.omits(from+i) {
			continue
		}
		if size <= room {
			whole = append(whole, e.run(l.Range, " "))
			size += len(whole[len(whole)-1]) + 1
		}
		for _, s := range e.Spans[l.From:l.To] {
			if s.Kind == observe.ControlStart && e.Controls[s.Index].Role != "text" {
				names = append(names, e.Controls[s.Index].Name)
			}
		}
	}
	group := e.Lines[from].menu
	title := strings.TrimSpace(string(cmp.Or(e.Groups[group].Part, observe.NavPart))+" "+e.Groups[group].ID) + ": "
	if size == len(whole) {
		return ""
	}
	if len(title)+size <= room || names == nil || e.masked != nil {
		return textkit.Line(title+strings.Join(whole, " "), room)
	}
	for i, name := range names {
		name = textkit.Line(e.clean(name), 30) + ", "
		if len(title)+len(name)+len("+999") > room {
			return title + fmt.Sprintf("+%d", len(names)-i)
		}
		title += name
	}
	return strings.TrimSuffix(title, ", ")
}
