package install

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonSyntax is JSON, with comments and trailing commas.
type jsonSyntax struct{}

// parseJSON gives a file of nothing but comments an empty object. The tree
// ends in one more "\n" than the text, since hujson wants a comment's line ended.
func parseJSON(text string) (hujson.Value, error) {
	root, err := hujson.Parse([]byte(text + "\n"))
	if err == nil {
		return root, nil
	}
	empty, notEmpty := hujson.Parse([]byte(endLine(text) + "{}" + newline(text) + "\n"))
	if notEmpty == nil && empty.StartOffset >= len(text) {
		return empty, nil
	}
	return root, err
}

func packJSON(root hujson.Value) string { return strings.TrimSuffix(string(root.Pack()), "\n") }

// commentEndedByCR finds a comment that hosts end at a lone CR, and that hujson would carry on.
var commentEndedByCR = regexp.MustCompile(`//[^\n]*\r[^\n]`)

func (jsonSyntax) decode(text string) (map[string]any, error) {
	root, err := parseJSON(text)
	at := commentEndedByCR.FindStringIndex(text)
	if at != nil && (err != nil || !root.IsStandard()) {
		return nil, &NotEditableError{Line: lineAt(text, at[0]), Problem: "a comment's line ends in CR alone; save the file with LF or CRLF"}
	}
	if err != nil {
		return nil, jsonError(text, err)
	}
	if root.Value.Kind() != '{' {
		return nil, &NotEditableError{Line: lineAt(text, root.StartOffset), Problem: "it must hold an object"}
	}
	root.Standardize()
	var values map[string]any
	// JavaScript writes lone surrogates. A repeated key is refused, as we might edit the one that the host ignores.
	err = json.Unmarshal(root.Pack(), &values, jsontext.AllowInvalidUTF8(true))
	syntactic, isSyntactic := errors.AsType[*jsontext.SyntacticError](err)
	if isSyntactic {
		problem := fmt.Sprintf("the key %q is repeated", syntactic.JSONPointer.LastToken())
		return nil, &NotEditableError{Line: lineAt(text, int(syntactic.ByteOffset)), Problem: problem}
	}
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	if isSemantic {
		return nil, &NotEditableError{Line: lineAt(text, int(semantic.ByteOffset)), Problem: "a number is too large"}
	}
	return values, err
}

func isPlainJSON(text string) bool {
	root, _ := parseJSON(text)
	return root.IsStandard()
}

// jsonError rewords hujson's error, which has its line only in its text, and may quote a secret.
func jsonError(text string, err error) error {
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	problem := errors.Unwrap(err).Error()
	if strings.HasPrefix(problem, "invalid literal") {
		problem = `a value is not a number, true, false, null or a string. A string needs double quotes and one line, and its backslashes doubled`
	}
	lastLine := lineAt(text, len(strings.TrimRight(text, " \t\r\n")))
	return &NotEditableError{Line: min(line, lastLine), Problem: "not valid JSON: " + problem}
}

// findJSON follows path as far as it exists, and returns the value there and the keys that are left.
func findJSON(value *hujson.Value, path []string) (found *hujson.Value, rest []string) {
	for len(path) > 0 {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject {
			break
		}
		i := memberIndex(object, path[0])
		if i < 0 {
			break
		}
		value, path = &object.Members[i].Value, path[1:]
	}
	return value, path
}

func memberIndex(object *hujson.Object, key string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == key
	})
}

func (jsonSyntax) line(text string, path []string) int {
	root, _ := parseJSON(text)
	found, _ := findJSON(&root, path)
	return lineAt(text, found.StartOffset)
}

func (j jsonSyntax) set(text string, path []string, value any) string {
	root, _ := parseJSON(text)
	found, rest := findJSON(&root, path)
	if len(rest) == 0 {
		return replaceValue(text, found.StartOffset, found.EndOffset, itemsOf(found), value)
	}
	object, isObject := found.Value.(*hujson.Object)
	if isObject {
		addMember(object, rest[0], layoutOf(root, found))
	} else {
		found.Value = &hujson.Object{}
	}
	return j.set(packJSON(root), path, value)
}

func itemsOf(value *hujson.Value) []span {
	list, isList := value.Value.(*hujson.Array)
	if !isList {
		return nil
	}
	var items []span
	for _, element := range list.Elements {
		word, _ := element.Value.(hujson.Literal)
		items = append(items, span{element.StartOffset, element.EndOffset, word.String()})
	}
	return items
}

// layout is the space before an object's members, and before its closing brace.
type layout struct{ member, brace string }

// layoutOf follows the object's last member, or for an empty object the file's first.
func layoutOf(root hujson.Value, value *hujson.Value) layout {
	text := string(root.Pack())
	brace := newline(text) + indentAt(text, value.StartOffset)
	step := "  "
	top := root.Value.(*hujson.Object).Members
	if len(top) > 0 {
		step = cmp.Or(indentAt(text, top[0].Name.StartOffset), step)
	}
	members := value.Value.(*hujson.Object).Members
	if len(members) == 0 {
		return layout{member: brace + step, brace: brace}
	}
	last := members[len(members)-1].Name.StartOffset
	if lineStart(text, last) == lineStart(text, value.StartOffset) {
		return layout{member: " "}
	}
	return layout{member: newline(text) + indentAt(text, last), brace: brace}
}

// addMember adds a null at the object's end, below any comments there.
func addMember(object *hujson.Object, key string, space layout) {
	tail := string(object.AfterExtra)
	comments := strings.TrimRight(tail, " \t\r\n")
	closing := tail[len(comments):]
	if comments != "" && strings.Contains(closing, "\n") && !strings.Contains(space.member, "\n") {
		space.member = closing // A line comment would swallow the member.
	}
	if len(object.Members) == 0 && !strings.Contains(closing, "\n") {
		closing = space.brace
	}
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + space.member), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	}
	if hasTrailingComma(object) {
		member.Value.AfterExtra = hujson.Extra{}
	}
	object.Members = append(object.Members, member)
	object.AfterExtra = hujson.Extra(closing)
}

// hasTrailingComma reads hujson's sign for one: an AfterExtra on the last value that is not nil.
func hasTrailingComma(object *hujson.Object) bool {
	return len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

// remove keeps the comments around the member.
func (jsonSyntax) remove(text string, path []string) string {
	root, _ := parseJSON(text)
	parent, _ := findJSON(&root, path[:len(path)-1])
	object := parent.Value.(*hujson.Object)
	i := memberIndex(object, path[len(path)-1])
	hadComma := hasTrailingComma(object)
	gone := object.Members[i]
	object.Members = slices.Delete(object.Members, i, i+1)

	next := &object.AfterExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	}
	comments := slices.Concat(gone.Name.BeforeExtra, gone.Value.AfterExtra)
	if !comments.IsStandard() {
		*next = slices.Concat(comments, *next)
	}
	if hasTrailingComma(object) && !hadComma {
		last := &object.Members[len(object.Members)-1].Value
		object.AfterExtra = slices.Concat(last.AfterExtra, object.AfterExtra)
		last.AfterExtra = nil
	}
	return packJSON(root)
}
