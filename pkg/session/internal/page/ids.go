package page

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// node is what is known of an element that has an id.
type node struct {
	id string
	// row is the text that its row had, and rival that of a twin's row.
	row, rival string
	twin       bool
	// seen is the number of the last reading that held it.
	seen int
}

func (d *Document) node(local int) *node {
	n := d.nodes[local]
	if n == nil {
		n = &node{id: newID()}
		d.nodes[local] = n
	}
	n.seen = d.readings
	return n
}

// Local returns the scripts' number for an id of the latest reading.
func (d *Document) Local(id string) (int, bool) {
	for local, n := range d.nodes {
		if n.id == id {
			return local, n.seen == d.readings
		}
	}
	return 0, false
}

// ID is the reverse of Local, for a control.
func (d *Document) ID(local int) string { return d.node(local).id }

// identify gives controls and passages their ids. Lists reuse their nodes for
// other rows; such a node gets a new id, so that the old one goes stale instead
// of acting on the wrong row.
func (d *Document) identify(r *Reading, snap *snapshot) {
	if d.nodes == nil {
		d.nodes = make(map[int]*node, len(r.Controls)+len(r.Passages))
	}
	d.readings++
	type seenRow struct {
		node *node
		row  string
	}
	previous := map[string]seenRow{}
	for i := range r.Controls {
		c := &r.Controls[i]
		n := d.node(snap.Controls[i].ID)
		n.twin = n.twin || c.Context != "" || c.Which != ""
		row := rowText(&r.Observation, c, n.twin)
		if n.row != "" && row != "" && row != n.row && !sameRow(n.row, row, n.rival) {
			n.id = newID()
		}
		if row != "" {
			n.row = row
		}
		if c.ID = n.id; c.Context != "" {
			if twin, ok := previous[c.Name]; ok {
				n.rival, twin.node.rival = twin.row, row
			}
			previous[c.Name] = seenRow{n, row}
		}
	}
	for i, match := range snap.Matches {
		r.Matches[i].ID = d.node(match.ID).id
	}
	for _, g := range slices.Sorted(maps.Keys(snap.Details)) {
		if local := snap.Details[g].ID; local != 0 {
			r.Groups[g].ID = d.node(local).id
		}
	}
	for i := range r.Passages {
		r.Passages[i].ID = d.node(snap.Passages[3*i]).id
	}
	// Hidden elements keep their ids, until a page that never stops making
	// elements would make the record grow without end.
	if len(d.nodes) > 4*(len(r.Controls)+len(r.Passages))+10000 {
		maps.DeleteFunc(d.nodes, func(_ int, n *node) bool { return n.seen != d.readings })
	}
}

// rowText returns the text that says which row a control stands for, or "".
func rowText(o *observe.Observation, c *observe.Control, twin bool) string {
	switch kind, text, placed := strings.Cut(c.Context, ": "); {
	case kind == observe.RowWith:
		return "" // A change of value ends no id.
	case placed && kind != "section":
		return text
	}
	for g := c.Group; g >= 0; g = o.Groups[g].Parent {
		group := &o.Groups[g]
		if group.From < group.To && (group.Kind == observe.Row || group.Kind == observe.Item || twin && group.Kind == observe.Card) {
			return firstWords(o, c, group)
		}
	}
	if c.Can == observe.Click {
		return strings.TrimPrefix(c.Context, "section: ")
	}
	return ""
}

// firstWords returns the text that a row begins with. A number after a field
// may be worked out from that field, and so says nothing of which row it is.
func firstWords(o *observe.Observation, c *observe.Control, row *observe.Group) string {
	text := o.Passages[row.From].Text
	if c.Role == "button" {
		text = strings.TrimSpace(strings.Replace(text, c.Name, "", 1))
	}
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return text
	}
	first, _ := slices.BinarySearchFunc(o.Controls, row.From, func(c observe.Control, passage int) int { return c.Passage - passage })
	for _, field := range o.Controls[first:] {
		if field.Passage > row.From {
			break
		}
		g := field.Group
		for g >= 0 && &o.Groups[g] != row {
			g = o.Groups[g].Parent
		}
		if g >= 0 && field.Can.Has(observe.Type|observe.Select) {
			return ""
		}
	}
	return text
}

// sameRow reports whether a row's text changed only as a living row's does: it
// grew or shrank at its end, or a number moved after the words that tell it
// from its rival. Without a rival, a number after one word ("Item 5") is taken
// to name the row.
func sameRow(was, now, rival string) bool {
	a, b := strings.Fields(was), strings.Fields(now)
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared == min(len(a), len(b)) {
		return true
	}
	if clock.MatchString(a[shared]) {
		return rival == "" || shared > 0
	}
	other := strings.Fields(rival)
	named := rival != "" && shared > 0 && !slices.Equal(a[:shared], other[:min(shared, len(other))])
	return strings.ContainsFunc(a[shared], unicode.IsDigit) && (named || rival == "" && shared > 1)
}

var clock = regexp.MustCompile(`\d:\d\d|^\d{10,}`)

// lastID is shared by all sessions, so that an id from a browser that has
// closed names nothing in the next one.
var lastID atomic.Int64

func newID() string { return "e" + strconv.FormatInt(lastID.Add(1), 10) }
