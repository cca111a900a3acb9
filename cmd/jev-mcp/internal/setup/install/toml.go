package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax is TOML, where a table may be written with a header, with dotted keys, or inline.
type tomlSyntax struct{}

// entryDepth is the length of an entry's path. A new entry gets a header.
const entryDepth = 2

// statement is a table's header, or a key with its value.
type statement struct {
	path []string
	// scope is how much of path the table around it supplies: for a header, all.
	scope      int
	start, end int
	value      int    // the offset of a key's value
	items      []span // of a value that is a list
	inline     bool   // it stands inside an inline table
}

func (s statement) isHeader() bool { return s.scope == len(s.path) }

// statements lists those of a valid file in order, with the members of an inline table after it.
func statements(text string) []statement {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var all []statement
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			all = append(all, keyStatements(text, node, table, false)...)
			continue
		}
		var end int
		table, end = keysOf(node)
		end = skip(text, end, " \t]")
		all = append(all, statement{path: table, scope: len(table), start: lineStart(text, end), end: end})
	}
	return all
}

func keyStatements(text string, node *unstable.Node, table []string, inline bool) []statement {
	keys, keysEnd := keysOf(node)
	path := slices.Concat(table, keys)
	all := []statement{{
		path: path, scope: len(table), inline: inline,
		start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length),
		value: skip(text, keysEnd, " \t="),
	}}
	for children := node.Value().Children(); children.Next(); {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			all = append(all, keyStatements(text, child, path, true)...)
		} else {
			all[0].items = append(all[0].items, span{int(child.Raw.Offset), int(child.Raw.Offset + child.Raw.Length), string(child.Data)})
		}
	}
	return all
}

// keysOf returns the parts of a dotted key, and where it ends.
func keysOf(node *unstable.Node) (keys []string, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		keys = append(keys, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return keys, end
}

// skip returns the first offset from this one whose character is not among these.
func skip(text string, offset int, characters string) int {
	return len(text) - len(strings.TrimLeft(text[offset:], characters))
}

// shared counts the keys with which two paths both begin.
func shared(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// firstUnder returns the first statement of the value at path.
func firstUnder(text string, path []string) (statement, bool) {
	for _, s := range statements(text) {
		if shared(s.path, path) == len(path) {
			return s, true
		}
	}
	return statement{}, false
}

func (tomlSyntax) decode(text string) (map[string]any, error) {
	values := map[string]any{}
	err := toml.Unmarshal([]byte(text), &values)
	if err == nil {
		return values, nil
	}
	located, isLocated := errors.AsType[*toml.DecodeError](err)
	if !isLocated {
		return nil, err
	}
	line, column := located.Position()
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	// The library names only the first byte of a curly quote or a no-break space.
	fromFault := strings.SplitAfter(text, "\n")[line-1][column-1:]
	character, size := utf8.DecodeRuneInString(fromFault)
	if size > 1 {
		problem = fmt.Sprintf("unexpected character %#U", character)
	}
	return nil, &NotEditableError{Line: line, Problem: "not valid TOML: " + problem}
}

func (tomlSyntax) line(text string, path []string) int {
	s, _ := firstUnder(text, path)
	return lineAt(text, s.start)
}

func (t tomlSyntax) set(text string, path []string, value any) string {
	old, isSet := firstUnder(text, path)
	if isSet && len(old.path) == len(path) && !old.isHeader() {
		return replaceValue(text, old.value, old.end, old.items, value)
	}
	text = t.remove(text, path)
	parent := path[:len(path)-1]
	near, depth := neighbour(text, parent)
	_, hasParent := firstUnder(text, parent)
	isEmptyInline := depth > 0 && depth == len(near.path) && !near.isHeader()
	pair := func(scope int) string { return strings.Join(path[scope:], ".") + " = " + literal(value) }

	switch {
	case depth < entryDepth && !near.inline && !isEmptyInline:
		return appendTable(text, parent, pair(len(parent)))
	case !hasParent:
		return t.set(t.set(text, parent, struct{}{}), path, value)
	case isEmptyInline:
		return text[:near.value+1] + " " + pair(depth) + " " + text[skip(text, near.value+1, " "):]
	case near.inline:
		return text[:near.end] + ", " + pair(near.scope) + text[near.end:]
	}
	rest, _, _ := strings.Cut(text[near.end:], "\n")
	end := near.end + len(strings.TrimSuffix(rest, "\r"))
	return text[:end] + newline(text) + indentAt(text, near.start) + pair(near.scope) + text[end:]
}

func appendTable(text string, path []string, pair string) string {
	eol := newline(text)
	text = endLine(text)
	if text != "" && !strings.HasSuffix(text, eol+eol) {
		text += eol
	}
	return text + "[" + strings.Join(path, ".") + "]" + eol + pair + eol
}

// neighbour returns the statement after which a key of the table is best written, and how much
// of the table's path it shares. It is an inline table itself only if that holds no better one.
func neighbour(text string, table []string) (best statement, depth int) {
	for _, s := range statements(text) {
		n := shared(s.path, table)
		if n >= s.scope && n >= depth && n > 0 {
			best, depth = s, n
		}
	}
	return best, depth
}

// remove keeps the comments around the value's statements.
func (t tomlSyntax) remove(text string, path []string) string {
	// From the end, since without its header a table's keys would join the one above.
	for _, s := range slices.Backward(statements(text)) {
		isWithinRemoved := s.inline && s.scope >= len(path)
		if shared(s.path, path) == len(path) && !isWithinRemoved {
			return t.remove(cut(text, s), path)
		}
	}
	return text
}

// cut takes out a statement, with its comma, and its line if nothing else is on it.
func cut(text string, s statement) string {
	before := text[:s.start]
	after := strings.TrimLeft(text[s.end:], " \t")
	if s.inline {
		rest, hasComma := strings.CutPrefix(strings.TrimLeft(after, " \t\r\n"), ",")
		if hasComma {
			return before + strings.TrimLeft(rest, " \t")
		}
		return strings.TrimSuffix(strings.TrimRight(before, " \t"), ",") + " " + after
	}
	if strings.HasPrefix(after, "#") {
		return before + after
	}
	_, after, _ = strings.Cut(after, "\n")
	return text[:lineStart(text, s.start)] + after
}
