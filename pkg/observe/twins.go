package observe

import (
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

// NameTwins fills in Context for every control that has no name or shares it
// with another. A surface calls it once, before it returns the observation.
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
	captions := make(map[int][]string)
	for i := range o.Controls {
		c := &o.Controls[i]
		k := key{strings.ToLower(c.Name), c.Guessed && (c.Role == "checkbox" || c.Role == "radio")}
		byName[k] = append(byName[k], c)
		if c.Role == "button" && c.Name != "" && !c.Guessed {
			captions[c.Passage] = append(captions[c.Passage], c.Name)
		}
	}
	n := twinNamer{o: o, captions: captions, held: map[int]int{}}
	for k, twins := range byName {
		differ := slices.ContainsFunc(twins[1:], func(c *Control) bool { return !o.copies(c, twins[0]) })
		if k.name == "" || differ {
			n.name(twins)
		}
	}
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
	uses := make(map[string]int, len(twins))
	for i, c := range twins {
		kinds[i], pieces[i] = n.surroundings(c, len(twins) == 1)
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
// best first. The place is the nearest row or card that holds no other twin;
// failing that, the largest such box; failing that, the text before c.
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
			}
		default:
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
		add(n.prose(c, i))
	}
	return out
}

// before returns the nearest heading above c, or else the nearest text.
func (n *twinNamer) before(c *Control) string {
	nearest := ""
	for i := c.Passage - 1; i >= max(0, c.Passage-maxLookBack); i-- {
		if n.o.Passages[i].Heading > 0 {
			return n.prose(c, i)
		}
		if nearest == "" {
			nearest = n.prose(c, i)
		}
	}
	return nearest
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
