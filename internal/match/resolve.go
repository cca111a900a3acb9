package match

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Target is a control, a passage or a pane.
type Target struct {
	ID string
	// Control is nil for a passage or a pane.
	Control *observe.Control
	// Phrase is the words that were matched in a passage.
	Phrase string
	// Name is the control's or pane's name, or the phrase.
	Name string
	// Partly says that it was named by only some of its words.
	Partly bool

	group, passage int
	extent         outline.Range
}

func controlTarget(c *observe.Control) Target {
	return Target{ID: c.ID, Control: c, Name: c.Name, group: c.Group, passage: c.Passage}
}

// needs holds the ability that a kind of target has.
var needs = map[catalog.Aim]observe.Ability{catalog.AimField: observe.Type, catalog.AimSelect: observe.Select, catalog.AimFile: observe.Upload}

// Resolve returns what a step of this kind means by target and within: nothing,
// one thing, or several that code must not choose between.
func (p *Page) Resolve(kind action.Kind, target, within string) []Target {
	if t, found := p.ByID(target); found {
		return []Target{t}
	}
	aim := catalog.ActionOf(kind).Aim
	need := needs[aim]
	if selector, isSelector := Selector(target); isSelector {
		return p.within(p.selected(selector, need), within)
	}
	if aim == catalog.AimPane {
		if panes := p.panes(target); len(panes) > 0 {
			return panes
		}
	}
	if aim == catalog.AimElement {
		if parts := p.partsWithIDs(target, within); len(parts) > 0 {
			return parts
		}
	}
	if need != 0 {
		if found := p.Named(target, within, func(c *observe.Control) bool { return c.Can.Has(need) }); len(found) > 0 {
			return found
		}
	}
	found := p.Named(target, within, func(*observe.Control) bool { return true })
	if aim == catalog.AimSelect {
		// An open menu often has the name of its button.
		opens := func(t Target) bool {
			return slices.Contains(t.Control.States, "expanded") || slices.Contains(t.Control.States, "collapsed")
		}
		if lists := p.lists(target, within); len(lists) > 0 && !slices.ContainsFunc(found, opens) {
			return lists
		}
	}
	if len(found) == 0 {
		if need == 0 || need == observe.Upload { // A drop zone may be only words.
			return p.texts(target, within)
		}
		return nil
	}
	// A checkbox borrows its name from the text beside it, and it is the text that one edits or drags.
	if aim == catalog.AimWords || aim == catalog.AimElement {
		if found = prefer(found, func(c *observe.Control) bool { return !c.Guessed }); found[0].Control.Guessed {
			if texts := p.texts(target, within); len(texts) > 0 {
				return texts
			}
		}
	}
	if aim == catalog.AimPress {
		found = prefer(found, func(c *observe.Control) bool { return c.Role != "text" })
	}
	// A search field and its button often share a name.
	return prefer(found, func(c *observe.Control) bool { return c.Can.Has(observe.Type) == (aim == catalog.AimFocus) })
}

// ResolveLoosely is Resolve, but text may also go to a field whose name has the target as whole words.
func (p *Page) ResolveLoosely(kind action.Kind, target, within string) []Target {
	found := p.Resolve(kind, target, within)
	need := needs[catalog.ActionOf(kind).Aim] &^ observe.Upload
	_, isID := p.ByID(target)
	_, isSelector := Selector(target)
	isField := func(c *observe.Control) bool {
		return c != nil && (c.Can.Has(need) || c.Role == "combobox" || c.Role == "textbox")
	}
	if need == 0 || isID || isSelector || slices.ContainsFunc(found, func(t Target) bool { return isField(t.Control) }) {
		return found
	}
	var partly []Target
	needle := plain(target)
	for i := range p.Controls {
		c := &p.Controls[i]
		takesText := c.Can.Has(need) || need == observe.Type && c.Role == "textbox" // A read-only one may be what is meant.
		if takesText && p.fitOf(c.Name, needle) != noFit {
			partly = append(partly, controlTarget(c))
		}
	}
	partly = p.merge(prefer(p.within(partly, within), isUncovered))
	for i := range partly {
		partly[i].Partly = true
	}
	if len(partly) == 0 {
		return found
	}
	return partly
}

func isUncovered(c *observe.Control) bool { return c.CoveredBy == "" }

// ByID returns the control, pane, passage or part of the page with an id.
func (p *Page) ByID(id string) (Target, bool) {
	if id == "" {
		return Target{}, false
	}
	if c := p.Control(id); c != nil {
		return controlTarget(c), true
	}
	for _, pane := range p.Panes {
		if pane.ID == id {
			return Target{ID: id, Name: pane.Name}, true
		}
	}
	for i := range p.Passages {
		if s := &p.Passages[i]; s.ID == id {
			return Target{ID: id, Name: s.Text, group: s.Group, passage: i}, true
		}
	}
	for g, group := range p.Groups {
		if group.ID == id {
			return Target{ID: id, Name: cmp.Or(group.Label, string(group.Part)), group: g, passage: group.From}, true
		}
	}
	return Target{}, false
}

// lists returns the listboxes and menus that have a name.
func (p *Page) lists(name, within string) (found []Target) {
	for g, group := range p.Groups {
		named := []observe.Option{{Caption: group.Label}}
		if group.Part == observe.MenuPart && len(Choices(named, name)) > 0 {
			found = append(found, Target{ID: group.ID, Name: group.Label, group: g, passage: group.From})
		}
	}
	return p.within(found, within)
}

func (p *Page) panes(name string) (found []Target) {
	name = plain(name)
	for _, pane := range p.Panes {
		if pane.ID != "" && plain(pane.Name) == name {
			found = append(found, Target{ID: pane.ID, Name: pane.Name})
		}
	}
	return found
}

// roleAndName is how options describe a control, which callers copy.
var roleAndName = regexp.MustCompile(`^([a-z]+) "(.*)"$`)

// Named returns the eligible controls that target names, by the first way of
// naming that fits any.
func (p *Page) Named(target, within string, eligible func(*observe.Control) bool) []Target {
	spelled, wanted := appendPlain(nil, target), newLabel(target)
	described := roleAndName.FindStringSubmatch(target)
	var buf []byte
	isSpelled := func(name string) bool {
		buf = appendPlain(buf[:0], name)
		return bytes.Equal(buf, spelled)
	}
	for _, fits := range []func(c *observe.Control) bool{
		func(c *observe.Control) bool { return c.Name == target },
		func(c *observe.Control) bool { return isSpelled(c.Name) },
		func(c *observe.Control) bool { return wanted.means(c.Name) },
		func(c *observe.Control) bool {
			return described != nil && c.Role == described[1] && (c.Name == described[2] || slices.Contains(c.Aliases, described[2]))
		},
		func(c *observe.Control) bool { return c.Role == string(spelled) },
		func(c *observe.Control) bool { return slices.ContainsFunc(c.Aliases, isSpelled) },
		func(c *observe.Control) bool { return slices.ContainsFunc(c.Aliases, wanted.means) },
	} {
		var found []Target
		for i := range p.Controls {
			if c := &p.Controls[i]; eligible(c) && fits(c) {
				found = append(found, controlTarget(c))
			}
		}
		if found = p.within(found, within); len(found) > 0 {
			return p.merge(prefer(found, isUncovered))
		}
	}
	return nil
}

// prefer keeps the good controls, if there are any.
func prefer(found []Target, good func(*observe.Control) bool) []Target {
	if !slices.ContainsFunc(found, func(t Target) bool { return good(t.Control) }) {
		return found
	}
	return slices.DeleteFunc(found, func(t Target) bool { return !good(t.Control) })
}

// texts returns the passages that are target or, failing that, hold it.
func (p *Page) texts(target, within string) []Target {
	needle := plain(target)
	var found [wholeFit + 1][]Target
	// A caption is matched as a name or not at all: "Delete" must not come to
	// mean the button "Delete account", nor one in a row that within ruled out.
	inName := map[int]fit{}
	for i := range p.Controls {
		if c := &p.Controls[i]; c.Role != "text" && !c.Guessed {
			// What is only part of a caption may seem whole in the passage around it.
			f := p.fitBy(holdsWords, c.Name, needle)
			if f != noFit {
				inName[c.Passage] = max(inName[c.Passage], f)
			}
		}
	}
	phrases := map[int]string{}
	p.occurrences(needle, func(first, last int, f fit) {
		s := &p.Passages[first]
		if first != last || s.ID == "" || inName[first] >= f {
			return
		}
		if phrases[first] == "" {
			phrases[first] = asWritten(s.Text, target)
		}
		found[f] = append(found[f], Target{ID: s.ID, Phrase: phrases[first], Name: target, group: s.Group, passage: first})
	})
	if whole := p.within(found[wholeFit], within); len(whole) > 0 {
		return whole
	}
	return p.within(found[wordsFit], within)
}

// identity is equal for controls that do the same thing.
type identity struct{ name, address, field string }

// identify returns what c shares with its copies: links of one name and address
// are one, as are fields of one name and form address. It is false for a
// control that stands alone.
func (p *Page) identify(c *observe.Control) (identity, bool) {
	switch {
	case c.Href != "":
		address, fragment, _ := strings.Cut(c.Href, "#")
		here, _, _ := strings.Cut(p.URL, "#")
		// A link that leads nowhere is a button, and each row's acts on its row.
		scripted := strings.HasPrefix(address, "javascript:") ||
			address == here && (len(fragment) < 2 || p.kindOf(p.record(c.Group)) == observe.Row)
		return identity{name: c.Name, address: c.Href}, !scripted
	case c.Can.Has(observe.Type) && c.Form != nil && c.Form.Action != "" && c.Field != "":
		kind := p.kindOf(p.record(c.Group))
		perRow := kind == observe.Row || kind == observe.Card || kind == observe.Item && !strings.EqualFold(c.Form.Method, http.MethodGet)
		return identity{name: c.Name, address: c.Form.Action, field: c.Field}, !perRow
	}
	return identity{}, false
}

// Same reports whether two controls are one, or copies of one.
func (p *Page) Same(a, b *observe.Control) bool {
	if a == nil || b == nil || a == b {
		return a != nil && a == b
	}
	idA, okA := p.identify(a)
	idB, okB := p.identify(b)
	// Two fields of one form are two fields, whatever they are called.
	return okA && okB && idA == idB && (idA.field == "" || a.Form != b.Form)
}

// Distinct keeps one of each set of copies: a filled one, or else one in view.
// It reuses the slice.
func (p *Page) Distinct(controls []*observe.Control) []*observe.Control {
	first := make(map[identity]int, len(controls))
	kept := controls[:0]
	for _, c := range controls {
		if id, shared := p.identify(c); shared {
			if i, seen := first[id]; seen && p.Same(kept[i], c) {
				if old := kept[i]; old.Value == "" && (c.Value != "" || c.InView && !old.InView) {
					kept[i] = c
				}
				continue
			}
			first[id] = len(kept)
		}
		kept = append(kept, c)
	}
	return kept
}

// WithCopies returns the page as one that counts each copy of a control, as an index does.
func (p *Page) WithCopies() *Page {
	page := *p
	page.keepsCopies = true
	return &page
}

func (p *Page) merge(found []Target) (merged []Target) {
	if p.keepsCopies {
		return found
	}
	controls := make([]*observe.Control, len(found))
	for i, t := range found {
		controls[i] = t.Control
	}
	for _, c := range p.Distinct(controls) {
		merged = append(merged, controlTarget(c))
	}
	return merged
}

// Choices returns the indexes of the options that a caption names. Twins are
// told apart as "Caption (Group)".
func Choices(options []observe.Option, caption string) []int {
	spelled := plain(caption)
	for _, fits := range []func(string) bool{
		func(s string) bool { return s == caption },
		func(s string) bool { return spelled != "" && plain(s) == spelled },
		newLabel(caption).means,
	} {
		var found []int
		for i, o := range options {
			if fits(o.Caption) || o.Group != "" && fits(Grouped(o)) {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			// A list often repeats its popular choices at the top.
			if !slices.ContainsFunc(found, func(i int) bool { return Grouped(options[i]) != Grouped(options[found[0]]) }) {
				return found[:1]
			}
			return found
		}
	}
	return nil
}

// Grouped returns an option's caption, with its group if it has one.
func Grouped(o observe.Option) string {
	if o.Group == "" {
		return o.Caption
	}
	return o.Caption + " (" + o.Group + ")"
}
