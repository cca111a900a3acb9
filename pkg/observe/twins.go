package observe

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxPieces is the most passages that a context quotes.
	maxPieces = 3
	// maxLookBack is how many passages before a control may name its section.
	maxLookBack = 30
)

// RowWith begins the Context of a control whose row has no words of its own, and
// is told by what its fields hold.
const RowWith = "row with"

// NameTwins fills in Context and Which for every control that has no name or
// shares it with another, so that no two are described alike. A surface calls it
// once, before it returns the observation.
func (o *Observation) NameTwins() {
	if len(o.Groups) == 0 {
		return
	}
	// A checkbox that borrows a row's words is no twin of that row.
	type key struct {
		name     string
		borrowed bool
	}
	byName := make(map[key][]*Control, len(o.Controls))
	n := twinNamer{o: o, captions: map[int][]string{}, fields: map[int][]*Control{}}
	for i := range o.Controls {
		c := &o.Controls[i]
		k := key{strings.ToLower(c.Name), c.Guessed && (c.Role == "checkbox" || c.Role == "radio")}
		if len(k.name) > maxShownName || strings.Contains(k.name, `"`) {
			k.name = brief(k.name, maxShownName)
		}
		byName[k], c.Which = append(byName[k], c), ""
		if c.Role == "button" && c.Name != "" && !c.Guessed {
			n.captions[c.Passage] = append(n.captions[c.Passage], c.Name)
		}
		if c.Can.Has(Type | Select) {
			row := o.rowAround(c.Group)
			n.fields[row] = append(n.fields[row], c)
		}
	}
	for k, twins := range byName {
		differ := slices.ContainsFunc(twins[1:], func(c *Control) bool { return !o.copies(c, twins[0]) })
		// A row's checkbox is often named alike in every row, of which a filter may leave one.
		rowBox := twins[0].Role == "checkbox" && !k.borrowed && o.inTableRow(twins[0])
		if k.name == "" || differ || rowBox {
			n.name(twins)
		}
		if len(twins) > 1 {
			number(twins, differ)
		}
	}
}

// number counts off the twins that their places do not tell apart.
func number(twins []*Control, differ bool) {
	alike := map[string][]*Control{}
	for _, c := range twins {
		key := c.Role + brief(c.Context, maxShownContext)
		alike[key] = append(alike[key], c)
	}
	for _, list := range alike {
		for i, c := range list {
			if differ && len(list) > 1 {
				c.Which = fmt.Sprintf("%d of %d", i+1, len(list))
			} else if i > 0 {
				c.Which = fmt.Sprintf("copy %d", i+1)
			}
		}
	}
}

func (o *Observation) inTableRow(c *Control) bool {
	row := o.rowAround(c.Group)
	return row >= 0 && o.Groups[row].Kind == Row
}

// rowAround returns the innermost row, item or card at or around a group, or -1.
func (o *Observation) rowAround(g int) int {
	for g >= 0 && o.Groups[g].Kind != Row && o.Groups[g].Kind != Item && o.Groups[g].Kind != Card {
		g = o.Groups[g].Parent
	}
	return g
}

// copies reports whether two controls of one name do the same: links to one
// address, or a search field at the top and the bottom of the page.
func (o *Observation) copies(a, b *Control) bool {
	if a.Href != "" {
		return a.Href == b.Href
	}
	for g := a.Group; g >= 0; g = o.Groups[g].Parent {
		if kind := o.Groups[g].Kind; kind == Row || kind == Card {
			return false
		}
	}
	return a.Can.Has(Type) && a.Field != "" && a.Field == b.Field && a.Form != b.Form &&
		a.Form != nil && b.Form != nil && a.Form.Method == "get" && a.Form.Action == b.Form.Action
}

type twinNamer struct {
	o *Observation
	// captions holds the buttons' names by passage: they say nothing of a row.
	captions map[int][]string
	// fields holds the fields of each row.
	fields map[int][]*Control
	// held counts, up to two, the twins at hand in each group.
	held map[int]int
}

// name gives each twin the fewest pieces of its surroundings that set it apart.
func (n *twinNamer) name(twins []*Control) {
	n.held = make(map[int]int, 4*len(twins))
	for _, c := range twins {
		for g := c.Group; g >= 0 && n.held[g] < 2; g = n.o.Groups[g].Parent {
			n.held[g]++
		}
	}
	kinds := make([]string, len(twins))
	pieces := make([][]string, len(twins))
	for i, c := range twins {
		kinds[i], pieces[i] = n.surroundings(c, len(twins) == 1)
	}
	// What all of them begin with tells none apart.
	differs := func(other []string) bool { return len(other) == 0 || other[0] != pieces[0][0] }
	for len(twins) > 1 && len(pieces[0]) > 0 && !slices.ContainsFunc(pieces, differs) {
		for i := range pieces {
			pieces[i] = pieces[i][1:]
		}
	}
	uses := make(map[string]int, len(twins))
	for i := range twins {
		for k := range pieces[i] {
			uses[strings.Join(pieces[i][:k+1], " · ")]++
		}
	}
	for i, c := range twins {
		for k := range pieces[i] {
			label := strings.Join(pieces[i][:k+1], " · ")
			c.Context = kinds[i] + ": " + label
			if uses[label] == 1 && strings.ContainsFunc(label, unicode.IsLetter) {
				break
			}
		}
	}
}

// surroundings returns what to call the place of c, and texts that name it,
// best first. The place is the nearest row, card or labelled section that holds
// no other twin; failing that, the largest such box; failing that, the text before c.
func (n *twinNamer) surroundings(c *Control, alone bool) (string, []string) {
	kind, own := "", -1
	for g := c.Group; g >= 0 && n.held[g] == 1 && kind == ""; g = n.o.Groups[g].Parent {
		if !alone {
			own = g
		}
		switch k := n.o.Groups[g].Kind; k {
		case Row, Item, Card, Modal:
			if len(n.texts(c, g)) > 0 {
				kind, own = strings.Replace(string(k), string(Item), string(Row), 1), g
			} else if values := n.values(c, g); values != nil {
				return RowWith, values
			}
		default:
			if !alone && n.o.Groups[g].Label != "" {
				kind = "section"
			}
		}
	}
	var pieces []string
	if own >= 0 {
		pieces = n.texts(c, own)
	}
	if before := n.before(c); before != "" && !slices.Contains(pieces, before) {
		pieces = append(pieces, before)
	}
	if kind == "" {
		kind = "section"
	}
	return kind, pieces
}

// values returns what the other fields of a row hold.
func (n *twinNamer) values(c *Control, row int) (values []string) {
	for _, field := range n.fields[row] {
		if field != c && field.Value != "" && len(values) < maxPieces {
			values = append(values, field.Value)
		}
	}
	return values
}

// texts returns the label, heading and first passages of a group.
func (n *twinNamer) texts(c *Control, group int) []string {
	g := &n.o.Groups[group]
	var out []string
	add := func(text string) {
		if text != "" && len(out) < maxPieces && !slices.Contains(out, text) {
			out = append(out, text)
		}
	}
	add(g.Label)
	end := min(g.To, g.From+maxLookBack)
	if i := slices.IndexFunc(n.o.Passages[g.From:end], func(p Passage) bool { return p.Heading > 0 }); i >= 0 && g.From+i <= c.Passage {
		add(n.prose(c, g.From+i))
	}
	for i := g.From; i < end && len(out) < maxPieces; i++ {
		text := n.prose(c, i)
		// A number after a field, such as a line's total, changes with that field.
		fields := n.fields[group]
		if len(fields) == 0 || i < fields[0].Passage || strings.ContainsFunc(text, unicode.IsLetter) {
			add(text)
		}
	}
	return out
}

// before returns the nearest heading above c, or else the nearest text.
func (n *twinNamer) before(c *Control) string {
	nearest := ""
	for i := c.Passage - 1; i >= max(0, c.Passage-maxLookBack); i-- {
		if n.o.Passages[i].Heading > 0 && n.heads(i, c) {
			return n.prose(c, i)
		}
		if nearest == "" {
			nearest = n.prose(c, i)
		}
	}
	return nearest
}

// heads reports whether the section that a heading begins still goes on at c.
func (n *twinNamer) heads(heading int, c *Control) bool {
	section := n.o.Passages[heading].Group
	for section > 0 && (n.o.Groups[section].Kind == Box || n.o.Groups[section].To <= heading+1) {
		section = n.o.Groups[section].Parent
	}
	g := c.Group
	for g > section {
		g = n.o.Groups[g].Parent
	}
	return g == section
}

// prose returns a passage without the captions of c and of the buttons in it.
func (n *twinNamer) prose(c *Control, passage int) string {
	text := n.o.Passages[passage].Text
	if len(text) > 400 {
		text = strings.ToValidUTF8(text[:400], "")
	}
	captions := n.captions[passage]
	for _, caption := range captions[:min(len(captions), 8)] {
		text = withoutWords(text, caption)
	}
	if !c.Guessed && (c.Role != "button" || passage != c.Passage) {
		text = withoutWords(text, c.Name)
	}
	return strings.Trim(text, " |·•,:-–—\n")
}

// withoutWords removes the last occurrence of words that stands by itself.
func withoutWords(text, words string) string {
	padded := " " + text + " "
	if i := strings.LastIndex(padded, " "+words+" "); i >= 0 && words != "" {
		return strings.TrimSpace(padded[:i] + padded[i+len(words)+1:])
	}
	return text
}
