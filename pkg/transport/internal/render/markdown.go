package render

import (
	"net/url"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxAddress is the longest link address that is written out.
const maxAddress = 300

// Markdown returns the whole page as Markdown, with its headings, lists, links,
// tables and code. Fields appear in brackets with their state.
func Markdown(o *observe.Observation) string {
	w := writer{o: o, controls: map[int][]*observe.Control{}, row: -1, table: -1, item: -1, code: -1}
	w.base, _ = url.Parse(o.URL)
	for i := range o.Controls {
		c := &o.Controls[i]
		w.controls[c.Passage] = append(w.controls[c.Passage], c)
	}
	for i := range len(o.Passages) + 1 {
		w.passage(i)
	}
	w.endRow()
	w.endCode()
	return strings.TrimSpace(w.out.String())
}

type writer struct {
	o        *observe.Observation
	base     *url.URL
	controls map[int][]*observe.Control
	out      strings.Builder
	// The groups that are being written, or -1.
	row, table, item, code int
	cells                  []string
	// columns gives each cell's place in its row, so that empty cells keep theirs.
	columns map[int]int
}

// passage writes passage i, after the controls that stand alone before it.
func (w *writer) passage(i int) {
	var p observe.Passage
	if i < len(w.o.Passages) {
		p = w.o.Passages[i]
	}
	var line strings.Builder
	rest := p.Text
	inCode := w.enclosing(p.Group, observe.Code) >= 0
	for _, c := range w.controls[i] {
		before, after, found := strings.Cut(rest, c.Name)
		switch {
		case c.Href != "" && c.Name != "" && found:
			if !inCode {
				line.WriteString(before + w.link(c))
				rest = after
			}
		case c.Href != "":
			w.block(w.link(c), c.Group, 0)
		case c.Can.Has(observe.Type|observe.Select|observe.Upload) || len(c.States) > 0 || !found:
			plain := *c
			plain.Context = ""
			w.block("["+plain.Describe()+"]", c.Group, 0)
		}
	}
	if line.WriteString(rest); line.Len() > 0 {
		w.block(line.String(), p.Group, p.Heading)
	}
}

func (w *writer) link(c *observe.Control) string {
	address := c.Href
	if u, err := url.Parse(address); err == nil && w.base != nil && u.Scheme == w.base.Scheme && u.Host == w.base.Host {
		if u.Scheme, u.Host = "", ""; u.Fragment != "" && u.Path == w.base.Path && u.RawQuery == w.base.RawQuery {
			u.Path, u.RawPath, u.RawQuery = "", "", ""
		}
		address = u.String()
	}
	if len(address) > maxAddress {
		address = "…"
	}
	return "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(c.Name) + "](" + strings.NewReplacer("(", "%28", ")", "%29").Replace(address) + ")"
}

// block writes text in the form that its enclosing groups call for.
func (w *writer) block(text string, group, heading int) {
	if cell := w.enclosing(group, observe.Cell); cell >= 0 && heading == 0 && w.enclosing(cell, observe.Row) >= 0 {
		w.endCode()
		w.addToCell(text, cell)
		return
	}
	w.endRow()
	w.table = -1
	code, item := w.enclosing(group, observe.Code), w.enclosing(group, observe.Item)
	if code != w.code {
		w.endCode()
	}
	switch {
	case code >= 0 && code == w.code:
		w.out.WriteString("\n" + text)
	case code >= 0:
		w.out.WriteString("\n\n```\n" + text)
	case heading > 0:
		w.out.WriteString("\n\n" + strings.Repeat("#", heading) + " " + text)
	case item >= 0:
		if w.item < 0 {
			w.out.WriteString("\n")
		}
		w.out.WriteString("\n")
		for outer := item; outer >= 0; {
			if outer = w.enclosing(w.o.Groups[outer].Parent, observe.Item); outer >= 0 {
				w.out.WriteString("  ")
			}
		}
		if item == w.item {
			w.out.WriteString("  " + text)
		} else {
			w.out.WriteString("- " + text)
		}
	default:
		w.out.WriteString("\n\n" + text)
	}
	w.code, w.item = code, item
}

func (w *writer) addToCell(text string, cell int) {
	if w.columns == nil {
		w.columns = map[int]int{}
		counts := map[int]int{}
		for i, g := range w.o.Groups {
			if g.Kind == observe.Cell {
				row := w.enclosing(i, observe.Row)
				w.columns[i] = counts[row]
				counts[row]++
				w.columns[row] = counts[row] // For a row, its width.
			}
		}
	}
	if row := w.enclosing(cell, observe.Row); row != w.row {
		w.endRow()
		w.row, w.cells = row, make([]string, w.columns[row])
	}
	at := &w.cells[w.columns[cell]]
	*at = strings.TrimSpace(*at + " " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(text))
}

func (w *writer) endRow() {
	if w.row < 0 {
		return
	}
	line := "\n| " + strings.Join(w.cells, " | ") + " |"
	if table := max(0, w.enclosing(w.row, observe.Table)); table != w.table {
		line = "\n" + line + "\n|" + strings.Repeat(" --- |", len(w.cells))
		w.table = table
	}
	w.out.WriteString(line)
	w.row, w.item = -1, -1
}

func (w *writer) endCode() {
	if w.code >= 0 {
		w.out.WriteString("\n```")
		w.code = -1
	}
}

// enclosing returns the innermost group of a kind at or around group, or -1.
func (w *writer) enclosing(group int, kind observe.GroupKind) int {
	for ; group >= 0 && group < len(w.o.Groups); group = w.o.Groups[group].Parent {
		if w.o.Groups[group].Kind == kind {
			return group
		}
	}
	return -1
}
