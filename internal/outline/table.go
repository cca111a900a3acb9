package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxColumns is how many columns of a table are read.
const maxColumns = 500

// Table is a table's or a grid's content, which is not redacted.
type Table struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// Links has the address of each row's first link.
	Links []string `json:"links"`
	Range Range    `json:"-"`
	// InMenu says that it is a part of the page's navigation, and Named that it has headers.
	InMenu, Named bool `json:"-"`
	// MoreRows and MoreColumns say that it tells of more than it draws.
	MoreRows    bool `json:"-"`
	MoreColumns bool `json:"moreColumns"`
}

// grid is a table as it is drawn, with a text for each place in it.
type grid struct {
	head, body [][]string
	links      []string
	// hanging has, by column, the cells that reach down into the next rows.
	hanging map[int]hangingCell
}

type hangingCell struct {
	text string
	rows int
}

// Tables returns those of the page, in reading order. One that only lays out other tables is left out.
func (p *Page) Tables() (tables []Table) {
	ranges := p.GroupRanges()
	parts := map[int][]int{} // The rows of each table, and the cells of each row.
	holdsTable := map[int]bool{}
	for g, group := range p.Groups {
		switch group.Kind {
		case observe.Row:
			table := p.around(g, observe.Table)
			parts[table] = append(parts[table], g)
		case observe.Cell:
			row := p.around(g, observe.Row)
			parts[row] = append(parts[row], g)
		case observe.Table:
			holdsTable[p.around(g, observe.Table)] = true
		default:
		}
	}
	var loneHead [][]string
	for g, group := range p.Groups {
		if group.Kind != observe.Table {
			continue
		}
		drawn := grid{hanging: map[int]hangingCell{}}
		for _, row := range parts[g] {
			drawn.add(p, row, parts[row], ranges)
		}
		if drawn.head == nil && holdsTable[g] {
			continue
		}
		extent := ranges[g]
		// A header that stays in view is often a table of its own, just before that of the rows.
		if drawn.head == nil && loneHead != nil && tables[len(tables)-1].Range.To == extent.From {
			drawn.head, extent.From, tables = loneHead, tables[len(tables)-1].Range.From, tables[:len(tables)-1]
		}
		loneHead = nil
		if drawn.body == nil {
			loneHead = drawn.head
		}
		t := drawn.table(extent)
		t.InMenu, t.MoreRows, t.MoreColumns = p.InMenu(g), group.Rows > len(parts[g]), group.Columns > len(t.Columns)
		tables = append(tables, t)
	}
	return tables
}

// around returns the nearest group of a kind that holds g, or none.
func (p *Page) around(g int, kind observe.GroupKind) int {
	for g = p.Groups[g].Parent; g != none && p.Groups[g].Kind != kind; {
		g = p.Groups[g].Parent
	}
	return g
}

// add lays out a row. A header that spans columns stands over each, and a cell that spans rows in each.
func (d *grid) add(p *Page, group int, cells []int, ranges []Range) {
	heads := p.Groups[group].Heads && d.body == nil
	var row []string
	put := func(column int, text string) {
		if column < maxColumns {
			row = append(row, make([]string, max(column+1-len(row), 0))...)
			row[column] = text
		}
	}
	for column, cell := range d.hanging {
		put(column, cell.text)
		d.hanging[column] = hangingCell{cell.text, cell.rows - 1}
		if cell.rows == 1 {
			delete(d.hanging, column)
		}
	}
	for i, g := range cells {
		cell := &p.Groups[g]
		text, first := p.cellText(ranges[g], heads), cmp.Or(cell.Column, i)
		for column := first; column < first+max(cell.Columns, 1); column++ {
			put(column, text)
			if cell.Rows > 1 {
				d.hanging[column] = hangingCell{text, cell.Rows - 1}
			}
			if !heads {
				text = ""
			}
		}
	}
	// A title, a group's name or "No results" runs across the table, and is no row of it.
	isBanner := len(cells) == 1 && p.Groups[cells[0]].Columns > 1 && p.Groups[cells[0]].Columns == len(row)
	switch {
	case isBanner || p.Groups[group].Foots || !slices.ContainsFunc(row, func(text string) bool { return text != "" }):
	case heads && d.head != nil && p.Words(ranges[group]) == "": // A row of filters names nothing.
	case heads:
		d.head = append(d.head, row)
	case !d.repeatsHead(p, cells, ranges):
		d.body, d.links = append(d.body, row), append(d.links, p.firstLink(ranges[group]))
	}
}

// repeatsHead reports whether a row is the header once more, as at the foot of a long table.
func (d *grid) repeatsHead(p *Page, cells []int, ranges []Range) bool {
	return len(d.head) > 0 && slices.EqualFunc(cells, d.head[len(d.head)-1], func(cell int, header string) bool {
		return p.cellText(ranges[cell], true) == header
	})
}

func (p *Page) firstLink(r Range) string {
	for _, s := range p.Spans[r.From:r.To] {
		if s.Kind == observe.ControlStart && p.Controls[s.Index].Href != "" {
			return p.Controls[s.Index].Href
		}
	}
	return ""
}

// table names each column by the headers above it, and by its number where that is not enough.
func (d *grid) table(extent Range) Table {
	t := Table{Columns: []string{}, Rows: [][]string{}, Links: d.links, Range: extent, Named: d.head != nil}
	width := 0
	for _, row := range slices.Concat(d.head, d.body) {
		width = max(width, len(row))
	}
	for column := range width {
		var headers []string
		for _, row := range d.head {
			if column < len(row) {
				headers = append(headers, row[column])
			}
		}
		name := textkit.Squeeze(strings.Join(slices.Compact(headers), " "))
		if name == "" || slices.Contains(t.Columns, name) {
			name = fmt.Sprintf("%s %d", cmp.Or(name, "column"), column+1)
		}
		t.Columns = append(t.Columns, name)
	}
	for _, row := range d.body {
		t.Rows = append(t.Rows, append(row, make([]string, width-len(row))...))
	}
	return t
}

// cellText returns a cell's words, with the values of its fields and the texts of its images in their places.
// A cell with none of those has the names of its icons. A header has only its words, if it has any.
func (p *Page) cellText(r Range, isHeader bool) string {
	var all, words strings.Builder
	var icons []string
	field := none
	for _, s := range p.Spans[r.From:r.To] {
		if s.Gap != observe.NoGap {
			all.WriteByte(' ')
			words.WriteByte(' ')
		}
		switch {
		case s.Kind == observe.ControlEnd && s.Index == field:
			field = none
		case field != none:
		case s.Kind == observe.Words:
			all.WriteString(s.Text)
			words.WriteString(s.Text)
		case s.Kind == observe.Picture:
			all.WriteString(" " + strings.TrimPrefix(s.Text, "image: ") + " ")
		case s.Kind == observe.ControlStart && isField(&p.Controls[s.Index]):
			value := valueOf(&p.Controls[s.Index])
			if value != "" && !isTick(&p.Controls[s.Index]) {
				field = s.Index // Its words would repeat its value.
			}
			all.WriteString(" " + value + " ")
		case s.Kind == observe.ControlStart && !isCell(&p.Controls[s.Index]):
			icons = append(icons, p.Controls[s.Index].Name)
		}
	}
	if isHeader {
		return textkit.Squeeze(cmp.Or(strings.TrimSpace(words.String()), strings.Join(icons, " ")))
	}
	return textkit.Squeeze(cmp.Or(strings.TrimSpace(all.String()), strings.Join(icons, " ")))
}

// isCell reports whether a control is a grid's cell itself, whose name is borrowed if it is empty.
func isCell(c *observe.Control) bool {
	return slices.Contains([]string{"gridcell", "cell", "columnheader", "rowheader", "clickable", "text"}, c.Role)
}

func valueOf(c *observe.Control) string {
	switch {
	case !isTick(c):
		return c.Value
	case slices.Contains(c.States, "checked"):
		return "checked"
	}
	return "unchecked"
}
