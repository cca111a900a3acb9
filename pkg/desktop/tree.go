package desktop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	maxNodes    = 20_000
	maxChildren = 5_000
	maxText     = 200_000 // characters of one node
	maxActions  = 8
	// inFlight is how many nodes are being asked about at once.
	inFlight = 32

	labelledBy   = uint32(2) // AtspiRelationType
	windowCoords = uint32(1) // AtspiCoordType
)

// tree is one reading of an application. The root's children are its windows.
type tree struct {
	root *node
	// cut reports that a limit was reached.
	cut atomic.Bool
	// notes say what else is missing from it.
	notes []string
}

// readTree reads what is showing, a level at a time so that calls overlap.
func readTree(ctx context.Context, b *bus, root ref) (*tree, error) {
	t := &tree{root: &node{ref: root}}
	if err := t.listChildren(ctx, b, t.root); err != nil {
		return nil, err
	}
	// A faulty application can list a node twice, or below itself.
	visited := map[ref]bool{root: true}
	for parents := []*node{t.root}; len(parents) > 0; {
		var level []*node
		for _, parent := range parents {
			for _, n := range parent.children {
				if len(visited) >= maxNodes {
					t.cut.Store(true)
				} else if !visited[n.ref] {
					visited[n.ref] = true
					level = append(level, n)
				}
			}
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(inFlight)
		for _, n := range level {
			group.Go(func() error {
				if err := t.readNode(ctx, b, n); fatal(err) {
					return err
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		for _, parent := range parents {
			parent.children = slices.DeleteFunc(parent.children, func(n *node) bool { return n.interfaces == nil })
		}
		parents = level
	}
	return t, nil
}

// readNode fills in n. A node that is hidden or has gone gets no interfaces.
func (t *tree) readNode(ctx context.Context, b *bus, n *node) error {
	words, err := call[[]uint32](ctx, b, n.ref, "Accessible.GetState")
	if err != nil || len(words) < 2 {
		return err
	}
	n.states = states(words[0]) | states(words[1])<<32
	// The options of a closed combo box, and scroll bars that fade out, count
	// although they are not showing.
	hidden := !n.is(stateShowing) && !n.parent.inDropDown() && n.parent.role != roleComboBox
	if hidden && n.parent.role != roleScrollPane {
		return nil
	}
	if n.role, err = call[role](ctx, b, n.ref, "Accessible.GetRole"); err != nil || hidden && n.role != roleScrollBar {
		return err
	}
	if n.interfaces, err = call[[]string](ctx, b, n.ref, "Accessible.GetInterfaces"); err != nil {
		return err
	}
	for _, read := range []func(context.Context, *bus, *node) error{
		readNames, readBox, t.readText, readActions, readLabel, readSpan, readRow, t.listChildren,
	} {
		if err := read(ctx, b, n); fatal(err) {
			return err
		}
	}
	return nil
}

func (t *tree) listChildren(ctx context.Context, b *bus, n *node) error {
	count, err := property[int32](ctx, b, n.ref, "Accessible", "ChildCount")
	if err != nil || count <= 0 || n.role == rolePassword {
		return err
	}
	var refs []ref
	if count <= maxChildren {
		refs, err = call[[]ref](ctx, b, n.ref, "Accessible.GetChildren")
	} else {
		// A spreadsheet would build each of its billion cells for GetChildren.
		t.cut.Store(true)
		refs = make([]ref, maxChildren)
		for i := int32(0); i < maxChildren && err == nil; i++ {
			refs[i], err = call[ref](ctx, b, n.ref, "Accessible.GetChildAtIndex", i)
		}
	}
	var index int32
	for _, r := range refs {
		// A node on another connection belongs to another application.
		if r.Name == n.ref.Name {
			n.children = append(n.children, &node{ref: r, parent: n, index: index})
		}
		index++
	}
	return err
}

func readNames(ctx context.Context, b *bus, n *node) error {
	name, err := property[string](ctx, b, n.ref, "Accessible", "Name")
	if n.name = textkit.Squeeze(name); err != nil || n.name != "" || ariaRoles[n.role] == "" && !n.isField() {
		return err
	}
	description, err := property[string](ctx, b, n.ref, "Accessible", "Description")
	n.description = textkit.Squeeze(description)
	return err
}

func readBox(ctx context.Context, b *bus, n *node) (err error) {
	if n.implements("Component") {
		n.box, err = call[box](ctx, b, n.ref, "Component.GetExtents", windowCoords)
	}
	return err
}

// readText is the only place where a node's content is asked for.
func (t *tree) readText(ctx context.Context, b *bus, n *node) error {
	if n.role == rolePassword || !n.implements("Text") {
		return nil
	}
	count, err := property[int32](ctx, b, n.ref, "Text", "CharacterCount")
	if err != nil || count <= 0 {
		return err
	}
	if count > maxText {
		t.cut.Store(true)
	}
	n.text, err = call[string](ctx, b, n.ref, "Text.GetText", int32(0), min(count, maxText))
	return err
}

func readActions(ctx context.Context, b *bus, n *node) error {
	if !n.implements("Action") {
		return nil
	}
	count, err := property[int32](ctx, b, n.ref, "Action", "NActions")
	// GetActions would take one call, but it gives translated names.
	for i := int32(0); i < min(count, maxActions) && err == nil; i++ {
		var name string
		name, err = call[string](ctx, b, n.ref, "Action.GetName", i)
		n.actions = append(n.actions, strings.ToLower(name))
	}
	return err
}

func readLabel(ctx context.Context, b *bus, n *node) error {
	if !n.isField() && (n.name != "" || ariaRoles[n.role] == "") {
		return nil
	}
	type relation struct {
		Kind    uint32
		Targets []ref
	}
	relations, err := call[[]relation](ctx, b, n.ref, "Accessible.GetRelationSet")
	if err != nil {
		return err
	}
	for _, r := range relations {
		if r.Kind == labelledBy && len(r.Targets) > 0 && r.Targets[0].Name == n.ref.Name {
			label, err := property[string](ctx, b, r.Targets[0], "Accessible", "Name")
			n.label = textkit.Squeeze(label)
			return err
		}
	}
	attributes, err := call[map[string]string](ctx, b, n.ref, "Accessible.GetAttributes")
	n.description = cmp.Or(textkit.Squeeze(attributes["placeholder-text"]), n.description)
	return err
}

func readSpan(ctx context.Context, b *bus, n *node) error {
	if n.role == rolePassword || !n.implements("Value") {
		return nil
	}
	var s span
	for name, into := range map[string]*float64{"MinimumValue": &s.min, "MaximumValue": &s.max, "CurrentValue": &s.now} {
		var err error
		if *into, err = property[float64](ctx, b, n.ref, "Value", name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	n.span = &s
	return nil
}

func readRow(ctx context.Context, b *bus, n *node) (err error) {
	if n.role == roleTableCell && n.parent.isTable() {
		n.row, err = call[int32](ctx, b, n.parent.ref, "Table.GetRowAtIndex", n.index)
	}
	return err
}
