package outline

import "github.com/jev-mcp/jev-mcp/pkg/observe"

// A row with more passages than this, or with a heading and more than the fewer, is a page laid out as a table.
const mostInRow, mostInRowWithHeading = 60, 12

// place holds the groups that matter around a group, or none for each.
type place struct {
	table, row, cell, item, code, dialog int
	// menu is the outermost navigation, header, footer or side bar.
	menu int
	// column is the cell's place in its row, and depth counts the list items around.
	column, depth int
	// columns is a row's width.
	columns     int
	main, alert bool
	// popup says that it is in a menu or a list of options.
	popup bool
}

var nowhere = place{table: none, row: none, cell: none, item: none, code: none, dialog: none, menu: none}

func (p *Page) placeOf(group int) *place {
	if group < 0 || group >= len(p.places) {
		return &nowhere
	}
	return &p.places[group]
}

func placesOf(obs *observe.Observation) []place {
	layout := layoutRows(obs)
	places := make([]place, len(obs.Groups))
	for i, g := range obs.Groups {
		at := nowhere
		if g.Parent >= 0 && g.Parent < i {
			at = places[g.Parent]
		}
		switch {
		case g.Kind == observe.Table:
			at.table = i
		case g.Kind == observe.Row && !layout[i]:
			at.row = i
		case g.Kind == observe.Cell && at.row != none && at.cell == none:
			row := &places[at.row]
			at.cell, at.column = i, max(g.Column, row.columns)
			row.columns = at.column + 1
		case g.Kind == observe.Item:
			at.item, at.depth = i, at.depth+1
		case g.Kind == observe.Code:
			at.code = i
		case g.Kind == observe.Modal:
			at = nowhere
			at.dialog = i
		case g.Part == observe.MainPart:
			at.main, at.menu = true, none
		}
		isMenu := g.Kind == observe.Nav || g.Part == observe.HeaderPart || g.Part == observe.FooterPart || g.Part == observe.AsidePart && !at.main
		if isMenu && at.menu == none && at.dialog == none {
			at.menu = i
		}
		at.alert = at.alert || g.Part == observe.AlertPart
		at.popup = at.popup || g.Part == observe.MenuPart
		places[i] = at
	}
	return places
}

// layoutRows marks the rows that do not read as one line.
func layoutRows(obs *observe.Observation) []bool {
	layout := make([]bool, len(obs.Groups))
	for i := len(obs.Groups) - 1; i > 0; i-- {
		g := &obs.Groups[i]
		if g.Kind == observe.Row && g.To-g.From > mostInRowWithHeading {
			for _, passage := range obs.Passages[g.From:g.To] {
				layout[i] = layout[i] || passage.Heading > 0 || g.To-g.From > mostInRow
			}
		}
		if g.Parent >= 0 && (layout[i] || g.Kind == observe.Row || g.Kind == observe.Frame || g.Kind == observe.Code || g.Kind == observe.Modal) {
			layout[g.Parent] = true
		}
	}
	return layout
}

// InMenu reports whether a group is in navigation, a header, a footer or a side bar.
func (p *Page) InMenu(group int) bool { return p.placeOf(group).menu != none }

// InPopup reports whether a group is in a dialog, a menu or a list of options.
func (p *Page) InPopup(group int) bool {
	at := p.placeOf(group)
	return at.dialog != none || at.popup && at.menu == none
}

// Column returns the table and the column that a group is in, or false.
func (p *Page) Column(group int) (table, column int, inTable bool) {
	at := p.placeOf(group)
	return at.table, at.column, at.cell != none
}

// Depth counts the list items around a group.
func (p *Page) Depth(group int) int { return p.placeOf(group).depth }
