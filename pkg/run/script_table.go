package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// maxTable is the most bytes of a table that a script is given.
const maxTable = 8 << 20

var errNoTable = errors.New("no table or grid matches")

// table returns the one table that a query names, redacted.
func (r *Run) table(q action.Action) (json.RawMessage, error) {
	all := r.reader.Page.Outline().Tables()
	named := r.tablesNamed(q, all)
	tables, index := named, 0
	if q.Index != nil {
		index = *q.Index
	} else {
		tables = outermost(prefer(named, func(t outline.Table) bool { return t.Named }))
	}
	switch {
	case len(all) == 0:
		return nil, fmt.Errorf("%w: the page has none. Use find(words) or read(target)", errNoTable)
	case len(tables) == 0:
		return nil, fmt.Errorf("%w; name one by its heading or a column, or give only {index}: %s", errNoTable, r.listTables(outsideMenus(all)))
	case index < 0 || index >= len(tables) || q.Index == nil && len(tables) > 1:
		return nil, fmt.Errorf("%d tables match; name one by its heading or a column, or give {index}: %s", len(named), r.listTables(named))
	}
	t := tables[index]
	if t.MoreRows {
		r.noteCall("the grid says that it has rows which are not drawn, and table() lacks them; scroll it or turn its pages")
	}
	for _, row := range append(t.Rows, t.Columns, t.Links) {
		for i := range row {
			row[i] = r.vault.Hide(row[i])
		}
	}
	encoded, err := json.Marshal(t)
	if len(encoded) > maxTable {
		err = fmt.Errorf("the table is over the limit of %d MB", maxTable>>20)
	}
	return encoded, err
}

// tablesNamed returns the tables that lie in what a read would take for the target or, if there are none, that have such a column.
func (r *Run) tablesNamed(q action.Action, all []outline.Table) []outline.Table {
	if q.Target == "" {
		return outsideMenus(all)
	}
	target := r.vault.Reveal(q.Target)
	regions := match.Extents(r.reader.Page.Regions(target, r.vault.Reveal(q.Within)))
	inRegion := only(all, func(t outline.Table) bool {
		return slices.ContainsFunc(regions, func(region outline.Range) bool { return region.From < t.Range.To && t.Range.From < region.To })
	})
	hasColumn := func(t outline.Table) bool {
		return slices.ContainsFunc(t.Columns, func(name string) bool { return strings.EqualFold(name, target) })
	}
	withColumn := only(all, func(t outline.Table) bool { return q.Within == "" && hasColumn(t) })
	if len(inRegion) == 0 || len(withColumn) > 0 && len(only(inRegion, isContent)) == 0 {
		return outsideMenus(withColumn)
	}
	return prefer(outsideMenus(inRegion), hasColumn)
}

func (r *Run) listTables(tables []outline.Table) string {
	var each []string
	for i, t := range tables[:min(len(tables), maxSuggestions)] {
		each = append(each, fmt.Sprintf("%d has %s", i, r.vault.Clean(strings.Join(t.Columns, ", "), 120)))
	}
	return strings.Join(each, "; ")
}

// outermost drops the tables that lie in a cell of the one before.
func outermost(tables []outline.Table) (kept []outline.Table) {
	for _, t := range tables {
		if kept == nil || t.Range.From >= kept[len(kept)-1].Range.To {
			kept = append(kept, t)
		}
	}
	return kept
}

func isContent(t outline.Table) bool { return !t.InMenu }

func outsideMenus(tables []outline.Table) []outline.Table { return prefer(tables, isContent) }

func only(tables []outline.Table, wanted func(outline.Table) bool) []outline.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(t outline.Table) bool { return !wanted(t) })
}

// prefer returns the wanted tables, or all if none is.
func prefer(tables []outline.Table, wanted func(outline.Table) bool) []outline.Table {
	kept := only(tables, wanted)
	if len(kept) == 0 {
		return tables
	}
	return kept
}
