package desktop

import (
	"cmp"
	"slices"
)

// readingOrder sorts siblings into lines, top to bottom and left to right.
// Toolkits list them in the order of their making, or its reverse. If some have
// no place, that order is kept.
func readingOrder(nodes []*node) []*node {
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.box.Width <= 0 || n.box.Height <= 0 }) {
		return nodes
	}
	nodes = slices.Clone(nodes)
	// A line is measured by its shortest node, since a tall one spans several.
	slices.SortStableFunc(nodes, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.box.Y, b.box.Y), cmp.Compare(a.box.Height, b.box.Height))
	})
	for rest := nodes; len(rest) > 0; {
		end := 1
		for end < len(rest) && sameLine(rest[0].box, rest[end].box) {
			end++
		}
		slices.SortStableFunc(rest[:end], func(a, b *node) int { return cmp.Compare(a.box.X, b.box.X) })
		rest = rest[end:]
	}
	return nodes
}

// sameLine reports whether the boxes share at least half the shorter one's height.
func sameLine(a, b box) bool {
	shared := min(a.Y+a.Height, b.Y+b.Height) - max(a.Y, b.Y)
	return 2*shared >= min(a.Height, b.Height)
}

// labelBefore returns the label that a person reads just before n, beside it or
// above it. Many applications never tie the two together.
func labelBefore(n *node) string {
	siblings := readingOrder(n.parent.children)
	i := slices.Index(siblings, n)
	if i > 0 && siblings[i-1].role == roleLabel {
		return siblings[i-1].name
	}
	if i == 0 && n.parent.parent != nil && n.parent.name == "" && n.parent.role != rolePageTab {
		return labelBefore(n.parent)
	}
	return ""
}

// inView reports whether n lies within the scroll pane around it, if it has
// one. GTK calls every row of a list showing, however far it is scrolled.
func inView(n *node) bool {
	if n.token != "" {
		return n.is(stateShowing)
	}
	pane := n.parent.closest(func(p *node) bool { return p.role == roleScrollPane })
	return pane == nil || n.box.Y < pane.box.Y+pane.box.Height && n.box.Y+n.box.Height > pane.box.Y
}
